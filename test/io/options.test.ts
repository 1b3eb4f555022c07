// The options of read, on every path that they take, against plain loops.
import { closeSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import path from 'node:path';
import { image, inspect, read } from 'isoflux';
import { afterAll, describe, expect, test } from 'vitest';
import { hostMemory, takePeak } from '../../filters/device/arenas.ts';
import { Scope } from '../../filters/device/scope.ts';
import { seededRandom, temporaryFolder } from '../support/index.ts';
import { expectNear } from './corpus-checks.ts';
import { extensions, randomData } from './random-data.ts';
import { load, positionsOf, ramp, reference, saveData, snapshot, withData, withFile } from './support.ts';

const scope = new Scope();
afterAll(() => scope.release());

const flatten = ([is, js, ks], [nx, ny]) => ks.flatMap((k) => js.flatMap((j) => is.map((i) => i + nx * (j + ny * k))));
const picked = (fields, items) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, field]) => {
      const { components, values } = field;
      return [
        name,
        { ...field, values: items.flatMap((item) => values.slice(item * components, (item + 1) * components)) },
      ];
    }),
  );

describe('regions and strides', () => {
  test.for([
    ['xml', {}],
    ['xml', { compress: true }],
    ['xml', { ascii: true }],
    ['.vtk', {}],
    ['.vtkhdf', {}],
  ])('%s %o', async ([format, options]) => {
    const [folder, random] = [temporaryFolder(), seededRandom(5)];
    for (let trial = 0; trial < 12; trial++) {
      const kind = ['image', 'rectilinear', 'curvilinear'][trial % 3];
      const data = randomData(scope, random, kind, { aligned: format === '.vtk', solid: format === '.vtkhdf' });
      if (format === '.vtkhdf') data.texts = [];
      const file = path.join(folder, `a${format === 'xml' ? extensions[kind] : format}`);
      await saveData(file, data, options);

      const { dimensions, start } = data.grid;
      const ends = dimensions.map((length) => ramp(2, () => random.integer(0, length - 1)).sort((a, b) => a - b));
      const stride = ramp(3, () => random.pick([1, 1, 2, 3]));
      const points = ends.map(([low, high], axis) =>
        ramp(high + 1).filter((at) => at >= low && (at - low) % stride[axis] === 0),
      );
      const cellSizes = dimensions.map((length) => Math.max(length - 1, 1));
      const cells = points.map((kept, axis) =>
        kept.length > 1 ? kept.slice(0, -1) : [Math.min(kept[0], cellSizes[axis] - 1)],
      );
      const [whole, positionOf] = [await snapshot(data), await positionsOf(data.grid)];
      const region = ends.flatMap((pair, axis) => pair.map((end) => end + (format === '.vtkhdf' ? 0 : start[axis])));
      await withFile(file, { region, stride }, async (part) => {
        const { point, cell, dataset } = await snapshot(part);
        const items = flatten(points, dimensions);
        expect({ point, cell, dataset }).toEqual({
          point: picked(whole.point, items),
          cell: picked(whole.cell, flatten(cells, cellSizes)),
          dataset: whole.dataset,
        });
        expectNear(ramp(items.length, await positionsOf(part.grid)), items.map(positionOf), 'positions');
      });
    }
  });

  test('a part of a file over 4 GiB is read without the rest', async () => {
    const file = path.join(temporaryFolder(), 'big.nrrd');
    const header = 'NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2000 2000 1500\nencoding: raw\n\n';
    const descriptor = openSync(file, 'w');
    writeSync(descriptor, header);
    ftruncateSync(descriptor, header.length + 6e9);
    writeSync(descriptor, Uint8Array.of(7, 8), 0, 2, header.length + 6e9 - 2);
    closeSync(descriptor);

    takePeak();
    const before = hostMemory().inUse;
    expect(await inspect(file)).toMatchObject({ dimensions: [2000, 2000, 1500], fieldBytes: 6e9 });
    const corner = await load(file, { region: [1998, 9999, 1999, 1999, 1498, 1499] });
    expect(corner).toMatchObject({ start: [1998, 1999, 1498], point: { values: { values: [0, 0, 7, 8] } } });
    expect((await load(file, { stride: [1999, 1999, 1499] })).point.values.values).toEqual([0, 0, 0, 0, 0, 0, 0, 8]);
    expect((await load(file, {}, { region: [1999, 1999, 1999, 1999, 1499, 1499], ghosts: 1 })).dimensions).toEqual([
      2, 2, 2,
    ]);
    expect(takePeak() - before).toBeLessThan(1e6);
    await expect(load(file)).rejects.toThrow('points at most');
  });
});

test('fields are picked by name, and wrong options name the choices', async () => {
  const file = path.join(temporaryFolder(), 'Größe 1.VTI');
  await image({ dimensions: [2], pointData: { a: [1, 2], b: [3, 4] }, cellData: { c: [5] } }).save(file);
  expect((await read(file, { fields: ['c', 'b'] })).fields.map(({ name }) => name)).toEqual(['b', 'c']);
  await expect(load(file, { fields: 'd' })).rejects.toThrow("no point or cell field 'd'. It has: a, b, c");
  await expect(load(file, { region: [5, 6, 0, 0, 0, 0] })).rejects.toThrow('along x run from 0 to 1');
  await expect(load(file, { time: 1 })).rejects.toThrow('no steps');
  await expect(load(file, { frame: 'RAS' })).rejects.toThrow('medical');
  await expect(load(file, { axes: 'zyx' })).rejects.toThrow("'axes' does not apply");
  expect(() => read(file, { stride: 0 })).toThrow("'stride' must be");
  await expect(inspect(file, { feilds: 'a' })).rejects.toThrow("no parameter 'feilds'");
});

test('NRRD and .npy hold one field, which NumPy and VTK read', async () => {
  const folder = temporaryFolder();
  const values = Int16Array.from(ramp(48, (at) => 100 * at - 7));
  const original = image({
    dimensions: [4, 3, 2],
    origin: [6e6, 2, 3],
    spacing: [1, 2, 4],
    direction: [0, -1, 0, 1, 0, 0, 0, 0, 1],
    pointData: { 'vitesse: é\n%': { values, components: 2, units: 'm/s', componentNames: ['u', 'v'] } },
    fieldData: { run: BigInt64Array.of(2n ** 60n + 1n) },
    axisUnits: ['m', 'm', 'km'],
  });
  for (const options of [{ ascii: true }, { compress: true }, {}]) {
    await original.save(path.join(folder, 'a.nrrd'), options);
    expect(await load(path.join(folder, 'a.nrrd'))).toEqual(await withData(original, snapshot));
  }
  const two = image({ dimensions: [3, 2], pointData: { a: ramp(6) }, cellData: { b: [7, 8] } });
  await expect(two.save(path.join(folder, 'b.nrrd'))).rejects.toThrow("'field' to one of: a, b");
  await two.save(path.join(folder, 'b.nrrd'), { field: 'b' });
  expect(await load(path.join(folder, 'b.nrrd'))).toMatchObject({
    origin: [0.5, 0.5, 0],
    point: { b: { values: [7, 8] } },
  });

  await original.save(path.join(folder, 'a.npy'));
  const script = `
    from vtkmodules.vtkIOImage import vtkNrrdReader
    array = np.load('a.npy')
    volume = read('b.nrrd', vtkNrrdReader())
    output = [array.shape, array.dtype.name, array.ravel(), volume.GetOrigin(), vtk_to_numpy(volume.GetPointData().GetScalars()).ravel()]`;
  expect(await reference('vtk_reference', folder, script)).toEqual([
    [2, 3, 4, 2],
    'int16',
    [...values],
    [0.5, 0.5, 0],
    [7, 8],
  ]);
});

test.for([
  ['a.vti', {}],
  ['a.vti', { compress: true }],
  ['a.vti', { ascii: true }],
  ['a.vtk', {}],
  ['a.nrrd', { compress: true }],
  ['a.vtkhdf', {}],
])('an array of many blocks survives %s %o', async ([name, options]) => {
  const file = path.join(temporaryFolder(), name);
  const [nx, ny, nz] = options.ascii ? [101, 103, 7] : [211, 103, 109];
  const values = Float64Array.from({ length: nx * ny * nz }, (_, at) => at / 7);
  await image({ dimensions: [nx, ny, nz], pointData: values }).save(file, options);
  expect(Buffer.from((await (await read(file)).values()).buffer).equals(Buffer.from(values.buffer))).toBe(true);
  const column = await load(file, { region: [3, 3, 5, 5, 0, 999] });
  expect(column.point.values.values).toEqual(ramp(nz, (k) => values[3 + nx * (5 + ny * k)]));
});
