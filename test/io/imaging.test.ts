import path from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import { inspect, read } from 'isoflux';
import { beforeAll, describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { expectNear } from './corpus-checks.ts';
import { load, ramp, reference, writeParts } from './support.ts';

const folder = temporaryFolder();
const open = (name, options, request) => load(path.join(folder, name), options, request);
const valuesOf = async (name, options, request) => (await open(name, options, request)).point.values.values;
const write = (name, ...parts) => writeParts(folder, name, ...parts);

describe('NRRD', () => {
  const header = (...lines) =>
    ['NRRD0005', 'type: short', 'dimension: 3', 'sizes: 4 3 2', ...lines.flat(), '', ''].join('\n');
  const shorts = Int16Array.from(ramp(24, (at) => 300 * at - 900));
  const bytes = Buffer.from(shorts.buffer);

  test.for([
    ['raw, big-endian', ['encoding: raw', 'endian: big'], Buffer.from(bytes).swap16()],
    [
      'gzip with skips',
      ['encoding: gz', 'endian: little', 'line skip: 1', 'byte skip: 2'],
      'x\n',
      gzipSync(Buffer.concat([Buffer.from('ab'), bytes])),
    ],
    ['hex', ['encoding: hex', 'endian: little'], bytes.toString('hex').replaceAll(/.{10}/g, '$&\n')],
    ['text', ['Encoding: TEXT', '# note: a comment', 'key:=value: more'], shorts.join(' ')],
  ])('%s', async ([, lines, ...data]) => {
    write('Tête 1.NRRD', header(lines).replaceAll('\n', '\r\n'), data);
    expect(await valuesOf('Tête 1.NRRD')).toEqual([...shorts]);
  });

  test('data in numbered or listed files', async () => {
    for (const slice of [0, 1]) write(`s 0${slice}.raw`, shorts.subarray(12 * slice, 12 * slice + 12));
    const plain = ['encoding: raw', 'endian: little'];
    write('numbered.nhdr', header(...plain, 'data file: s %02d.raw 1 0 -1'));
    write('listed.nhdr', header(...plain, 'datafile: LIST', 's 00.raw', './s 01.raw'));
    expect(await valuesOf('numbered.nhdr')).toEqual([...shorts.subarray(12), ...shorts.subarray(0, 12)]);
    expect(await valuesOf('listed.nhdr')).toEqual([...shorts]);
  });

  test('RAS becomes LPS, unless RAS is asked for', async () => {
    const space = ['space: RAS', 'space directions: (0, 2, 0) (3,0,0) (0,0,-4)', 'space origin: (1,2,3)'];
    write('ras.nrrd', header('encoding: raw', 'endian: little', ...space, 'space units: "mm" "mm" "mm"'), shorts);
    const grid = { spacing: [2, 3, 4], axisUnits: ['mm', 'mm', 'mm'] };
    expect(await open('ras.nrrd')).toMatchObject({
      ...grid,
      frame: 'LPS',
      origin: [-1, -2, 3],
      direction: [0, -1, 0, -1, 0, 0, 0, 0, -1],
    });
    expect(await open('ras.nrrd', { frame: 'RAS' })).toMatchObject({
      ...grid,
      frame: 'RAS',
      origin: [1, 2, 3],
      direction: [0, 1, 0, 1, 0, 0, 0, 0, -1],
    });
    expect(String(await read(path.join(folder, 'ras.nrrd')).contour(0))).toContain('LPS frame');
  });

  test('components on the slowest axis, a time axis, and axis limits', async () => {
    write('v.nrrd', header('encoding: text', 'kinds: domain domain 2-vector'), ramp(24).join(' '));
    expect((await open('v.nrrd')).point.values).toMatchObject({
      components: 2,
      values: ramp(12).flatMap((at) => [at, at + 12]),
    });
    write(
      't.nrrd',
      header(
        'encoding: text',
        'kinds: space space time',
        'spacings: nan nan 0.5',
        'axis mins: 0 1 nan',
        'axis maxs: 8 5 nan',
        'centers: cell node ???',
      ),
      ramp(24).join(' '),
    );
    expect(await open('t.nrrd', {}, { time: 0.5 })).toMatchObject({
      times: [0, 0.5],
      origin: [1, 1, 0],
      spacing: [2, 2, 1],
      point: { values: { values: ramp(12, (at) => at + 12) } },
    });
  });
});

describe('MetaImage', () => {
  test('a rotated image with channels, compressed', async () => {
    const lines = [
      'NDims = 3',
      'DimSize = 2 3 2',
      'ElementNumberOfChannels = 2',
      'ElementType = MET_FLOAT',
      'CompressedData = True',
      'Offset = 1 2 3',
      'TransformMatrix = 0 1 0 -1 0 0 0 0 1',
      'ElementSpacing = 1 2 3',
      'ElementDataFile = LOCAL',
    ];
    write('a.MHA', `${lines.join('\r\n')}\r\n`, deflateSync(Float32Array.from(ramp(24))));
    expect(await open('a.MHA')).toMatchObject({
      origin: [1, 2, 3],
      spacing: [1, 2, 3],
      direction: [0, -1, 0, 1, 0, 0, 0, 0, 1],
      point: { values: { components: 2, values: ramp(24) } },
    });
  });

  test('steps, in a list of big-endian files with headers', async () => {
    for (const step of [0, 1]) write(`m${step}.raw`, 'head', Uint8Array.of(0, step, 1, step));
    write(
      'b.mhd',
      'NDims = 4\nDimSize = 2 1 1 2\nElementType = MET_USHORT\nElementByteOrderMSB = True\nHeaderSize = -1\nElementDataFile = LIST 3D\nm0.raw\nm1.raw\n',
    );
    expect(await valuesOf('b.mhd', { time: 1 })).toEqual([1, 257]);
  });
});

describe('files from reference libraries', () => {
  const volume = ramp(60, (at) => (at * 997) % 4096);
  let expected;

  beforeAll(async () => {
    expected = await reference(
      'imaging_files',
      folder,
      `
      import nibabel, tifffile
      volume = np.array(input, 'u2').reshape(3, 4, 5)
      output = {}

      turn = np.array([[0, -2, 0, 10], [1.2, 0, -2.4, 20], [1.6, 0, 1.8, 30], [0, 0, 0, 1]]) * [1, 1, -1, 1]
      output['affine'] = turn
      for name, kind in [('q.nii.gz', nibabel.Nifti1Image), ('q2.nii', nibabel.Nifti2Image), ('pair.img', nibabel.Nifti1Pair)]:
          image = kind(volume.T, None)
          image.set_qform(turn, 1)
          image.set_sform(None, 0)
          nibabel.save(image, name)
      nibabel.save(nibabel.AnalyzeImage(volume.T.astype('>i2'), np.diag([2, 3, 4, 1])), 'old.img')
      nibabel.save(nibabel.Nifti1Image(np.stack([volume.T, volume.T + 1], -1)[:, :, :, None], np.eye(4)), 'vector.nii')

      for syntax in ['ImplicitVRLittleEndian', 'ExplicitVRBigEndian', 'DeflatedExplicitVRLittleEndian', 'RLELossless', 'JPEGLSLossless', 'JPEG2000Lossless', 'JPEGLosslessSV1']:
          dicom(f'{syntax}.dcm', volume, getattr(uid, syntax), fragments=2)
      dicom('baseline.dcm', np.full((1, 8, 8), 77, 'u1'), uid.JPEGBaseline8Bit)
      colours = (volume % 256).astype('u1').reshape(1, 4, 5, 3)
      dicom('planar.dcm', colours, PlanarConfiguration=1)
      dicom('runs.dcm', colours // 64, uid.RLELossless)
      dicom('signed.dcm', (volume | 0x7000).astype('i2'), BitsStored=12, RescaleSlope=2, RescaleIntercept=-1000)
      groups = [item(PlanePositionSequence=[item(ImagePositionPatient=[1, 2, -3 * at])], PixelValueTransformationSequence=[item(RescaleSlope=at + 0.5, RescaleIntercept=0)]) for at in range(3)]
      shared = item(PixelMeasuresSequence=[item(PixelSpacing=[4, 5])], PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])])
      dicom('enhanced.dcm', volume, PerFrameFunctionalGroupsSequence=groups, SharedFunctionalGroupsSequence=[shared])
      series('uneven', volume, [(1, 2, z) for z in (0, 1, 5)])
      series('tilted/DICOM/A', volume, [(1, 2, z) for z in (0, 1, 5)], (1, 0, 0, 0, 0.8, -0.6))
      series('two', volume, [(0, 0, z) for z in range(3)], SeriesNumber=1)
      series('two', volume[:2], [(0, 0, 0)] * 2, name='{}.IMA', SeriesNumber=2, SeriesInstanceUID='1.2.4', SeriesDescription='cine')
      open('two/notes.txt', 'w').write('not an image')

      grey = dict(photometric='minisblack')
      for name, options in dict(lzw=dict(compression='lzw', predictor=True), deflate=dict(compression='zlib', tile=(16, 16)), packbits=dict(compression='packbits', rowsperstrip=1), zstd=dict(compression='zstd'), big=dict(bigtiff=True, byteorder='>'), swapped=dict(compression='lzw', byteorder='>', predictor=True)).items():
          tifffile.imwrite(f'{name}.tif', volume, **grey, **options)
      tifffile.imwrite('float.tif', volume.astype('f4'), compression='zlib', predictor=True, **grey)
      tifffile.imwrite('swapped-float.tif', volume.astype('f4'), compression='zlib', predictor=True, byteorder='>', **grey)
      hyper = np.arange(240, dtype='u2').reshape(2, 3, 2, 4, 5)
      meta = dict(axes='TZCYX', spacing=3, unit='um', finterval=0.5)
      tifffile.imwrite('imagej.tif', hyper, imagej=True, resolution=(2, 4), metadata=meta)
      tifffile.imwrite('first-page.tif', hyper, imagej=True, truncate=True, resolution=(2, 4), metadata=meta)
      meta = dict(axes='CTZYX', PhysicalSizeX=0.5, PhysicalSizeY=0.25, PhysicalSizeZ=3, TimeIncrement=0.5, Channel=dict(Name=['DAPI', 'GFP']))
      tifffile.imwrite('c.ome.tif', np.moveaxis(hyper, 2, 0), metadata=meta, **grey)
      tifffile.imwrite('planes.tif', np.moveaxis(colours[0], 2, 0), photometric='rgb', planarconfig='separate')
      os.mkdir('slices')
      for number, frame in zip((2, 10, 11), volume): tifffile.imwrite(f'slices/s{number}.TIF', frame)
      `,
      volume,
    );
  });

  test.for(['q.nii.gz', 'q2.nii', 'pair.img', 'pair.hdr'])('NIfTI with a quaternion: %s', async (name) => {
    const { origin, spacing, direction, point } = await open(name, { frame: 'RAS' });
    const rows = ramp(3, (row) => [...ramp(3, (axis) => direction[3 * row + axis] * spacing[axis]), origin[row]]);
    expectNear(rows, expected.affine.slice(0, 3), 'affine', 1e-6);
    expect(point.values.values).toEqual(volume);
  });

  test('Analyze, and NIfTI vectors', async () => {
    expect(await open('old.hdr')).toMatchObject({ spacing: [2, 3, 4], point: { values: { values: volume } } });
    expect(await valuesOf('vector.nii')).toEqual(volume.flatMap((value) => [value, value + 1]));
  });

  test.for([
    'ImplicitVRLittleEndian',
    'ExplicitVRBigEndian',
    'DeflatedExplicitVRLittleEndian',
    'RLELossless',
    'JPEGLSLossless',
    'JPEG2000Lossless',
    'JPEGLosslessSV1',
  ])('DICOM as %s', async (name) => {
    expect(await open(`${name}.dcm`)).toMatchObject({
      dimensions: [5, 4, 3],
      spacing: [0.5, 2, 1],
      point: { values: { values: volume } },
    });
  });

  test('DICOM with baseline JPEG, colours, spare bits and rescaling', async () => {
    expect(await valuesOf('baseline.dcm')).toEqual(ramp(64, () => 77));
    expect(await valuesOf('planar.dcm')).toEqual(volume.map((value) => value % 256));
    expect(await valuesOf('runs.dcm')).toEqual(volume.map((value) => (value % 256) >> 6));
    const rescaled = volume.map((value) => 2 * (value < 2048 ? value : value - 4096) - 1000);
    expect((await open('signed.dcm')).point.values).toMatchObject({ type: 'int16', values: rescaled });
  });

  test('enhanced DICOM has a position and a scale for each frame', async () => {
    const values = [2, 1, 0].flatMap((frame) =>
      volume.slice(20 * frame, 20 * frame + 20).map((value) => value * (frame + 0.5)),
    );
    expect(await open('enhanced.dcm')).toMatchObject({
      origin: [1, 2, -6],
      spacing: [5, 4, 3],
      point: { values: { values } },
    });
  });

  test('uneven and tilted slices lie where their headers put them', async () => {
    expect(await open('uneven')).toMatchObject({
      axes: [
        [1, 1.5, 2, 2.5, 3],
        [2, 4, 6, 8],
        [0, 1, 5],
      ],
      point: { values: { values: volume } },
    });
    const { points, point } = await open('tilted');
    const positionOf = (at) => [
      1 + 0.5 * (at % 5),
      2 + 1.6 * (Math.floor(at / 5) % 4),
      [0, 1, 5][Math.floor(at / 20)] - 1.2 * (Math.floor(at / 5) % 4),
    ];
    expectNear(points, ramp(60, positionOf), 'points', 1e-6);
    expect(point.values.values).toEqual(volume);
  });

  test('a folder with two series asks which, and repeated positions are steps', async () => {
    await expect(open('two')).rejects.toThrow(/'series'.*'2' \(cine, 2 images\)/);
    expect(await valuesOf('two', { series: '1' })).toEqual(volume);
    expect((await inspect(path.join(folder, 'two'), { series: 'cine' })).times).toEqual([0, 1]);
    expect(await valuesOf('two', { series: 'cine', time: 1 })).toEqual(volume.slice(20, 40));
  });

  test.for([
    'lzw.tif',
    'deflate.tif',
    'packbits.tif',
    'zstd.tif',
    'big.tif',
    'swapped.tif',
    'float.tif',
    'swapped-float.tif',
    'slices',
  ])('TIFF: %s', async (name) => {
    expect(await open(name)).toMatchObject({ dimensions: [5, 4, 3], point: { values: { values: volume } } });
  });

  test.for([
    ['imagej.tif', 'channel 1'],
    ['first-page.tif', 'channel 1'],
    ['c.ome.tif', 'GFP'],
  ])("a hyperstack's channels are fields, and its frames are steps: %s", async ([name, channel]) => {
    const data = await open(name, {}, { time: 0.5 });
    expect(data).toMatchObject({
      dimensions: [5, 4, 3],
      spacing: [0.5, 0.25, 3],
      times: [0, 0.5],
      axisUnits: ['um', 'um', 'um'],
    });
    expect(Object.keys(data.point)).toHaveLength(2);
    expect(data.point[channel].values).toEqual(ramp(60, (at) => 140 + 40 * Math.floor(at / 20) + (at % 20)));
  });

  test('colours in separate planes', async () => {
    expect((await open('planes.tif')).point.values).toMatchObject({
      components: 3,
      values: volume.map((value) => value % 256),
    });
  });
});
