import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { image, polydata, read } from 'isoflux';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { columnsIn, leavesOf } from '../../filters/data/data.ts';
import { polyCellKinds } from '../../filters/data/grids.ts';
import { hostMemory, takePeak } from '../../filters/device/arenas.ts';
import { Scope } from '../../filters/device/scope.ts';
import { useFileSystem } from '../../filters/io/files/file-system.ts';
import { nodeFiles } from '../../filters/io/files/node-files.ts';
import { readPath } from '../../filters/io/read.ts';
import { seededRandom, temporaryFolder } from '../support/index.ts';
import { extensions, kinds, randomData } from './random-data.ts';
import { load, ramp, reference, saveData, writeParts } from './support.ts';

const vti = (extent, array, more = '') =>
  `${more}<VTKFile type="ImageData"><ImageData WholeExtent="${extent}"><Piece Extent="${extent}"><PointData>${array}</PointData></Piece></ImageData></VTKFile>`;
const legacy = '# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET POLYDATA\n';
const nrrd = 'NRRD0004\ntype: float\ndimension: 3\nsizes: 1000 1000 1000\nendian: little\nencoding: ';
const ply =
  'ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n';
const packed = gzipSync(new Uint8Array(8));

test.for([
  ['empty.vti', [''], 'empty'],
  ['what.abc', ['text'], "tells its 'format'"],
  ['huge.vti', [vti('0 999 0 999 0 999', '<DataArray type="Float32" format="ascii">1</DataArray>')], 'too short'],
  [
    'entity.vti',
    [vti('0 0 0 0 0 0', '<DataArray type="Int8" Name="&a;">1</DataArray>', '<!DOCTYPE x [<!ENTITY a "b">]>')],
    'entity',
  ],
  ['long.vti', [vti('0 0 0 0 0 0', '<DataArray type="Int8">1 2</DataArray>')], 'more than the 1 values'],
  ['wide.vti', [vti('0 0 0 0 0 0', '<DataArray type="Int8">300</DataArray>')], '300 does not fit'],
  ['self.pvd', ['<VTKFile type="Collection"><Collection><DataSet file="self.pvd"/></Collection></VTKFile>'], 'circle'],
  ['huge.vtk', [`${legacy}POINTS 700000000 float\n0 0 0\n`], 'too short'],
  ['index.vtk', [`${legacy}POINTS 1 float\n0 0 0\nPOLYGONS 1 4\n3 0 0 1\n`], 'refers to point 1'],
  ['comma.vtk', [`${legacy}POINTS 1 float\n0 0,5 0\n`], "Line 6: A number is expected, not '0,5'"],
  ['huge.nrrd', [`${nrrd}raw\n\n1234`], 'too short'],
  ['bomb.nrrd', [`${nrrd}gzip\n\n`, packed], 'too short'],
  ['checksum.nrrd', [`${nrrd.replace(/1000 .*/, '2 1 1')}gzip\n\n`, packed.subarray(0, -8), '12345678'], 'damaged'],
  ['lost.nhdr', [`${nrrd}raw\ndata file: gone.raw\n`], /gone\.raw.*no such file/],
  ['index.ply', [`${ply}0 0\n3 0 0 5\n`], 'refers to point 5'],
  ['index.obj', ['v 0 0 0\nf 1 1 2\n'], 'refers to point 1'],
  ['huge.stl', [' '.repeat(80), Uint32Array.of(4e9), '12'], 'too short'],
  ['short.h5', [Uint8Array.of(0x89), 'HDF\r\n\x1a\n', new Uint8Array(40)], 'HDF5 failed'],
  ['short.tif', ['II*\0', Uint32Array.of(9999)], 'too short'],
  ['short.dcm', [new Uint8Array(128), 'DICM'], 'damaged or truncated'],
  ['short.arrow', ['ARROW1\0\0'], 'truncated'],
])('%s is refused by name and cause, with nothing large allocated', async ([name, parts, cause]) => {
  const file = writeParts(temporaryFolder(), name, parts);
  const before = hostMemory().inUse;
  takePeak();
  const failure = load(file);
  await expect(failure).rejects.toThrow(`Cannot read '${file}'`);
  await expect(failure).rejects.toThrow(cause);
  expect(takePeak() - before).toBeLessThan(1e6);
});

describe('mutated files', () => {
  const folder = temporaryFolder();

  beforeAll(async () => {
    const [scope, random] = [new Scope(), seededRandom(6)];
    const place = (name) => path.join(folder, name);
    for (const kind of kinds) {
      const data = randomData(scope, random, kind);
      for (const option of ['raw', 'ascii', 'compress']) {
        const options = option === 'raw' ? {} : { [option]: true };
        await saveData(place(option + extensions[kind]), data, options);
        if (option !== 'compress') await saveData(place(`${option}-${kind}.vtk`), data, options);
      }
    }
    scope.release();
    const volume = image({ dimensions: [4, 3, 2], pointData: Int16Array.from(ramp(24)) });
    const mesh = polydata({
      points: Float32Array.from(ramp(15)),
      polygons: [
        [0, 1, 2],
        [1, 2, 3, 4],
      ],
      pointData: ramp(5),
    });
    for (const name of ['raw.nrrd', 'raw.npy']) await volume.save(place(name));
    await volume.save(place('compress.nrrd'), { compress: true });
    for (const name of ['raw.stl', 'raw.ply', 'ascii.csv']) await mesh.save(place(name));
    for (const name of ['ascii.stl', 'ascii.ply']) await mesh.save(place(name), { ascii: true });
    writeParts(folder, 'ascii.obj', 'v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\ng a\nf 1//1 2//1 -1//1\nl 1 2\n');
    writeParts(folder, 'raw.mha', 'NDims = 2\nDimSize = 3 2\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n123456');
    const script = `
      import nibabel
      cube = np.arange(24, dtype='f4').reshape(2, 3, 4)
      nibabel.save(nibabel.Nifti1Image(cube, np.eye(4)), 'raw.nii')
      netcdf('raw.nc', {'x': ('x', cube[0, 0], {}), 'v': ('time y x', cube, dict(scale_factor=2.0))}, 'NETCDF3_CLASSIC')
      plot3d('raw.xyz', [np.stack([cube] * 3)], '<', 4, True, True)
      plot3d('ascii.xyz', [np.stack([cube] * 3)], '', 4, False, True)`;
    await reference('simulation_files', folder, script);
  });

  /** Gives the error, or checks that what was read is safe to compute on. */
  async function attempt(file) {
    const scope = new Scope();
    try {
      const data = await readPath(file, { scope, options: {} });
      for (const { grid } of leavesOf(data)) {
        const lists = [grid.cells, grid.polyhedra?.faces, ...polyCellKinds.map((kind) => grid[kind])].filter(Boolean);
        for (const { connectivity } of lists)
          expect(connectivity.view().every((id) => id < grid.points.count)).toBe(true);
      }
      for (const column of columnsIn(data)) column.view();
      return undefined;
    } catch (error) {
      if (!error.message.startsWith(`Cannot read '${file}'`)) throw error;
      return error;
    } finally {
      scope.release();
    }
  }

  test('each gives a dataset or an explained error, and leaks nothing', async () => {
    const [random, scratch] = [seededRandom(7), temporaryFolder()];
    const before = hostMemory().inUse;
    const mutations = [
      (bytes, at) => bytes.with(at, random.integer(0, 255)),
      (bytes, at) => Buffer.from(bytes).fill(255, at, Math.min(at + 4, bytes.length)),
      (bytes, at) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + random.integer(1, 20))]),
      (bytes, at) => {
        const rest = bytes
          .subarray(at)
          .toString('latin1')
          .replace(/\d+/, random.pick(['0', '-1', '99999999', '4294967296', '1e300', '1.5', 'nan']));
        return Buffer.concat([bytes.subarray(0, at), Buffer.from(rest, 'latin1')]);
      },
    ];
    takePeak();
    for (const name of readdirSync(folder)) {
      const file = path.join(scratch, name);
      const unpadded = readFileSync(path.join(folder, name), 'latin1').replace(/ +(?=<AppendedData)/, '');
      const bytes = Buffer.from(unpadded, 'latin1');
      for (let trial = 0; trial < Number(process.env.ISOFLUX_MUTATIONS ?? 25); trial++) {
        writeFileSync(file, random.pick(mutations)(bytes, Math.floor(random() ** 2 * bytes.length)));
        const error = await attempt(file);
        // These come from the engine, and would mean that a check is missing.
        expect(error?.message ?? '', name).not.toMatch(
          /Cannot read properties|is not a function|not iterable|Invalid (typed )?array|bounds|allocation failed|call stack/,
        );
      }
    }
    expect(takePeak() - before).toBeLessThan(1e7);
    expect(hostMemory().inUse).toBeLessThanOrEqual(before);
  });

  test('a file that lost its end is an error', async () => {
    const scratch = temporaryFolder();
    // In the other formats a shorter file is a valid one.
    for (const name of readdirSync(folder).filter((found) => !/\.(csv|obj|vtk)$/.test(found))) {
      const bytes = readFileSync(path.join(folder, name));
      for (const share of [0.1, 0.5, 0.9]) {
        const file = writeParts(scratch, name, bytes.subarray(0, share * bytes.length));
        expect(await attempt(file), `${name} ${share}`).toBeInstanceOf(Error);
      }
    }
  });
});

describe('a save that fails leaves the old file as it was', () => {
  afterEach(() => useFileSystem(undefined));
  const volume = (value) => image({ dimensions: [40, 40, 40], pointData: new Float32Array(64000).fill(value) });
  const contentsOf = (folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(path.join(folder, name)).isFile())
      .map((name) => [name, readFileSync(path.join(folder, name), 'latin1')]);

  /** A disk on which `onWrite` runs after each part. It hides the paths, as a browser's would. */
  const watchedDisk = (onWrite) => ({
    ...nodeFiles,
    draft(file) {
      const draft = nodeFiles.draft(file);
      return { ...draft, nativePath: undefined, append: (bytes) => (draft.append(bytes), onWrite()) };
    },
  });

  test.for(['a.vti', 'a.vtm', 'a.pvd', 'a.vtkhdf', 'a.nrrd', 'a.arrow'])('%s', async (name) => {
    const folder = temporaryFolder();
    const file = path.join(folder, name);
    await volume(1).save(file);
    const before = contentsOf(folder);

    useFileSystem(
      watchedDisk(() => {
        throw new Error('ENOSPC: no space left on device');
      }),
    );
    await expect(volume(2).save(file)).rejects.toThrow(`Cannot save '${file}': ENOSPC`);
    const controller = new AbortController();
    useFileSystem(watchedDisk(() => controller.abort()));
    await expect(volume(2).save(file, { signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' });
    expect(contentsOf(folder)).toEqual(before);

    useFileSystem(watchedDisk(() => {}));
    await volume(3).save(file);
    expect((await read(file)).pointCount).toBe(64000);
    expect(contentsOf(folder)).not.toEqual(before);
  });
});
