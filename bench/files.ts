// Reading and writing beside VTK, at 1 MB and 1 GB. Each side writes a file of its own, and both read the one from VTK.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { type Dataset, gyroid, read } from 'isoflux';
import type { SaveOptions } from '../filters/io/options.ts';
import type { Bench } from './harness/bench.ts';

interface Format {
  readonly name: string;
  readonly extension: string;
  readonly options?: SaveOptions;
  /** VTK's classes, with the writer's settings. Without a writer, both read our file. */
  readonly reader: string;
  readonly writer?: string;
  readonly readOnly?: boolean;
}

const xml = (kind: string, extension: string): Format[] => {
  const [reader, writer] = [`vtkXML${kind}Reader()`, (settings: string) => `vtkXML${kind}Writer(${settings})`];
  const appended = 'encode_appended_data=False, header_type=64';
  return [
    { name: 'raw', reader, extension, writer: writer(`${appended}, compressor_type=0`) },
    // Both compress at level 2.
    {
      name: 'zlib',
      reader,
      extension,
      writer: writer(`${appended}, compression_level=2`),
      options: { compress: true },
    },
    { name: 'zlib base64', reader, extension, writer: writer('compression_level=2'), readOnly: true },
    { name: 'lz4', reader, extension, writer: writer(`${appended}, compressor_type=2`), readOnly: true },
    { name: 'text', reader, extension, writer: writer('data_mode=0'), options: { ascii: true } },
  ];
};

const binaryAndText = (extension: string, kind: string): Format[] => [
  { name: 'binary', extension, reader: `vtk${kind}Reader()`, writer: `vtk${kind}Writer(file_type=2)` },
  {
    name: 'text',
    extension,
    reader: `vtk${kind}Reader()`,
    writer: `vtk${kind}Writer(file_type=1)`,
    options: { ascii: true },
  },
];

const volumeFormats: Format[] = [
  ...xml('ImageData', 'vti'),
  ...binaryAndText('vtk', 'StructuredPoints'),
  { name: 'raw', extension: 'vtkhdf', reader: 'vtkHDFReader()', writer: 'vtkHDFWriter()' },
  { name: 'raw', extension: 'nrrd', reader: 'vtkNrrdReader()', readOnly: true },
  {
    name: 'raw',
    extension: 'mha',
    reader: 'vtkMetaImageReader()',
    writer: 'vtkMetaImageWriter(compression=False)',
    readOnly: true,
  },
];

const surfaceFormats: Format[] = [
  ...xml('PolyData', 'vtp').filter(({ readOnly }) => !readOnly),
  ...binaryAndText('vtk', 'PolyData'),
  ...binaryAndText('ply', 'PLY'),
  ...binaryAndText('stl', 'STL'),
  { name: 'text', extension: 'obj', reader: 'vtkOBJReader()', writer: 'vtkOBJWriter()', readOnly: true },
];

const WRITE = `
writer = eval('vtk.' + writer_class)
writer.SetFileName(file)
writer.SetInputData(data)
writer.Write()`;

async function timeFormats(
  bench: Bench,
  size: string,
  formats: Format[],
  make: () => PromiseLike<Dataset>,
): Promise<void> {
  const { vtk } = bench;
  const nameOf = (verb: string, { extension, name }: Format): string => `${verb} .${extension} ${name}, ${size}`;
  const wanted = formats.filter((format) => bench.wants(nameOf('read', format), nameOf('write', format)));
  if (wanted.length === 0 || !vtk) return;
  const data = await make();
  await vtk.load('data', data);
  await vtk.run(
    'data.GetPointData().SetActiveScalars(data.GetPointData().GetArrayName(0)) if data.IsA("vtkImageData") else 0',
  );

  for (const format of wanted) {
    const { extension, options, reader, writer, readOnly } = format;
    const [ours, theirs] = ['ours', 'theirs'].map((name) => path.join(bench.folder, `${name}.${extension}`));
    // Every write makes a new file, since replacing one makes the file system flush it.
    const writeTheirs = async () => {
      await rm(theirs, { force: true });
      return vtk.time(WRITE, { writer_class: writer, file: theirs }, 'None');
    };
    if (!readOnly) {
      await bench.row({
        name: nameOf('write', format),
        ours: () => data.save(ours, options),
        peers: { VTK: writeTheirs },
        summary: () => rm(ours).then(() => null),
      });
    }
    await (writer ? writeTheirs() : data.save(theirs, options));
    await bench.row({
      name: nameOf('read', format),
      ours: () => read(theirs),
      peers: { VTK: () => vtk.time(`result = run(vtk.${reader}, FileName=file)`, { file: theirs }) },
    });
    await rm(theirs);
  }
}

export default async function (bench: Bench): Promise<void> {
  const isText = ({ name }: Format): boolean => name === 'text';
  const volume = (size: number) => () => gyroid({ size, k: 2 });
  const surface = (size: number) => () => gyroid({ size, k: size / 64 }).contour(0.1);
  await timeFormats(bench, '1 MB', volumeFormats, volume(63));
  await timeFormats(bench, '1 MB', surfaceFormats, surface(68));
  await timeFormats(bench, '100 MB', surfaceFormats, surface(300));
  // As text, a third of the values make a file of 1 GB.
  await timeFormats(
    bench,
    '1 GB',
    volumeFormats.filter((format) => !isText(format)),
    volume(630),
  );
  await timeFormats(bench, '1 GB', volumeFormats.filter(isText), volume(450));
}
