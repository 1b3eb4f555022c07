import { cross, dot, image, multiblock, polydata, rectilinear, slider, vec3 } from 'isoflux';
import { expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';
import { python, seededRandom } from '../support/index.ts';
import { gridOf, range, triples, worst } from './grids.ts';

const random = seededRandom(11);
const noise = (length) => Float32Array.from(range(length, () => 2 * random() - 1));
const row = (pointData, length) => image({ dimensions: [length], pointData });
const names = (data) => data.fields.map(({ name }) => name);

const volume = noise(13 * 9 * 7 * 2);
const holed = volume.slice(0, 13 * 9 * 7).map((value, at) => (at % 17 ? value : NaN));
const tensors = Float32Array.from([
  ...noise(6 * 40),
  2,
  2,
  2,
  0,
  0,
  0,
  1,
  1,
  1,
  1,
  1,
  1,
  5e25,
  0,
  0,
  0,
  0,
  0,
  ...range(6, () => 0),
]);
const reference = await python(
  `
import numpy as np
from scipy.ndimage import gaussian_filter
def blur(values, sigma):
    smooth = lambda part: gaussian_filter(part, sigma, mode='constant', truncate=3)
    valid = ~np.isnan(values)
    return np.where(valid, smooth(np.nan_to_num(values)) / smooth(valid * 1.0), np.nan).ravel()
tensors = np.reshape(input['tensors'], (-1, 6))[:, [0, 3, 5, 3, 1, 4, 5, 4, 2]].reshape(-1, 3, 3)
values = np.linalg.eigvalsh(tensors)[:, ::-1]
output = dict(
    vector=blur(np.reshape(input['volume'], (7, 9, 13, 2)), (0.7, 2, 1, 0)),
    holed=blur(np.reshape(input['holed'], (7, 9, 13)), 1),
    long=blur(np.array(input['volume']), 20),
    principal=values.ravel(),
    mises=np.sqrt(((values - np.roll(values, 1, 1)) ** 2).sum(1) / 2))`,
  { volume, holed, tensors },
);

onEachDevice((device) => {
  test('calculate reads fields, position and captured values', async () => {
    const gain = 3;
    for (const kind of ['image', 'rectilinear', 'tetrahedra']) {
      const grid = await gridOf(kind, { f: (x) => x, v: (x, y, z) => [y, z, x] }, { c: (cell) => cell });
      const result = await grid.calculate('g', ({ f, v, position, z }) => gain * f + dot(v, position) - z, {
        units: 'K',
      });
      const expected = triples(await grid.points()).map(([x, y, z]) => 3 * x + x * y + y * z + z * x - z);
      expect(worst(await result.values('g'), expected)).toBeLessThan(1e-5);
      expect(result.fields.at(-1)).toMatchObject({
        association: 'point',
        type: 'float32',
        units: 'K',
        role: 'scalars',
      });
      expect(result.device).toBe(device);
    }
  });

  test('calculate is decided only by the fields that it reads, and its integers do not wrap', async () => {
    const data = row({ wide: Float64Array.of(1, 2), 'ct value': Int16Array.of(3000, -3000) }, 2);
    const cubed = await data.calculate('cubed', (at) => at['ct value'] * at['ct value'] * at['ct value']);
    expect(await cubed.values('cubed')).toEqual(Float32Array.of(27e9, -27e9));
    const mask = await data.calculate('mask', (at) => at['ct value'] / 10, { type: 'uint8' });
    expect(await mask.values('mask')).toEqual(Uint8Array.of(255, 0));
  });

  test('blur agrees with SciPy, at walls and around NaN too', async () => {
    const grid = image({ dimensions: [13, 9, 7], pointData: { vector: { values: volume, components: 2 }, holed } });
    expect(
      worst(await (await grid.blur([1, 2, 0.7], { field: 'vector' })).values('vector'), reference.vector),
    ).toBeLessThan(1e-6);
    expect(worst(await (await grid.blur({ field: 'holed' })).values('holed'), reference.holed)).toBeLessThan(1e-6);
    expect(worst(await (await row(volume, volume.length).blur(20)).values(), reference.long)).toBeLessThan(1e-6);
  });

  test('principal values and von Mises agree with NumPy, where values coincide too', async () => {
    const result = await row({ stress: { values: tensors, components: 6 } }, 44)
      .principalValues()
      .vonMises();
    const scaled = (values) => Array.from(values, (value) => (value > 1e20 ? value / 5e25 : value));
    expect(worst(scaled(await result.values('principalValues')), scaled(reference.principal))).toBeLessThan(2e-6);
    expect(worst(scaled(await result.values('vonMises')), scaled(reference.mises))).toBeLessThan(2e-6);
  });

  test('averaging leaves out NaN and hidden cells, and never blends labels', async () => {
    const cellData = {
      f: Float32Array.of(1, NaN, 3, 100),
      label: { values: Uint8Array.of(2, 8, 4, 6), categorical: true },
      vtkGhostType: Uint8Array.of(0, 0, 1, 32),
    };
    const result = await image({ dimensions: [5], cellData }).cellDataToPointData();
    expect([...(await result.values('f'))]).toEqual([1, 1, 3, 3, NaN]);
    expect(await result.values('label')).toEqual(Uint8Array.of(2, 2, 8, 4, 0));
    const mesh = await (
      await gridOf('mixed', { f: () => 7 })
    )
      .pointDataToCellData()
      .cellDataToPointData({ keep: true });
    expect(mesh.fields.map(({ association }) => association)).toEqual(['cell', 'point']);
    expect(await mesh.range('f')).toEqual([7, 7]);
  });

  test('components come apart and go together again', async () => {
    const data = row({ v: { values: Int16Array.of(3, 4, 12, -1, 0, 0), components: 3, units: 'm/s' } }, 2);
    const result = await data.magnitude().component('x').component(2, { name: 'up' }).vector(['up', 'v_x']);
    expect([...(await result.values('v_magnitude'))]).toEqual([13, 1]);
    expect([...(await result.values('vectors'))]).toEqual([12, 3, 0, 0, -1, 0]);
    expect(result.fields.at(-1)).toMatchObject({ units: 'm/s', role: 'vectors' });
    const extreme = row({ v: { values: Float32Array.of(3e30, 4e30, 0, 3e-30, 0, 4e-30), components: 3 } }, 2);
    const [huge, tiny] = await (await extreme.magnitude()).values('v_magnitude');
    expect(worst([huge / 1e30, tiny * 1e30], [5, 5])).toBeLessThan(1e-5);
  });

  test('cast truncates and saturates', async () => {
    const data = row(
      { f: Float32Array.of(-1e20, -1.9, NaN, 300.7, 1e20), label: { values: new Int8Array(5), categorical: true } },
      5,
    );
    expect(await (await data.cast('uint8')).values('f')).toEqual(Uint8Array.of(0, 0, 0, 255, 255));
    expect(await (await data.cast('int32')).values('f')).toEqual(Int32Array.of(-(2 ** 31), -1, 0, 300, 2 ** 31 - 1));
    expect(await (await data.cast('uint32').cast('int16')).values('f')).toEqual(Int16Array.of(0, 0, 0, 300, 32767));
    expect((await data.cast('float64')).fields.map(({ type }) => type)).toEqual(['float64', 'int8']);
    const wide = row(BigInt64Array.of(-(2n ** 40n), 7n), 2);
    expect(await (await wide.cast('float32')).values()).toEqual(Float32Array.of(-(2 ** 40), 7));
    expect(await (await wide.cast('uint64')).values()).toEqual(BigUint64Array.of(0n, 7n));
    expect(await (await data.cast('int64')).values('f')).toEqual(
      BigInt64Array.of(-(2n ** 63n), -1n, 0n, 300n, 2n ** 63n - 1n),
    );
  });
});

test('calculate gives vectors, works on cells, keeps float64, and is exact far away', async () => {
  const cells = image({ dimensions: [3], origin: [6e6 + 0.1], cellData: { c: Float32Array.of(1, 2) } });
  const turned = await cells.calculate('v', ({ c, x }) => cross(vec3(0, 0, c), vec3(x - 6e6, 0, 0)));
  expect(worst(await turned.values({ name: 'v', association: 'cell' }), [0, 0.6, 0, 0, 3.2, 0])).toBeLessThan(1e-6);
  const fine = await row(Float64Array.of(1 + 1e-12), 1).calculate('d', ({ values }) => values * 0.1);
  expect((await fine.values('d'))[0]).toBe((1 + 1e-12) * 0.1);
  const mesh = await gridOf('curvilinear');
  const centres = await mesh.calculate('p', ({ position }) => position).pointDataToCellData();
  const direct = await mesh.calculate('p', ({ position }) => position, { association: 'cell' });
  expect(worst(await direct.values('p'), await centres.values('p'))).toBeLessThan(1e-6);
});

test('calculate follows a control that it captures', async () => {
  const gain = slider(0, 9, { value: 2 });
  const scaled = row(Float32Array.of(1), 1).calculate('g', ({ values }) => gain.value * values);
  expect([...(await (await scaled).values('g'))]).toEqual([2]);
  gain.value = 5;
  expect([...(await (await scaled).values('g'))]).toEqual([5]);
});

test('calculate names what is wrong', async () => {
  const grid = await gridOf('image', { f: (x) => x }, { c: (cell) => cell });
  await expect(grid.calculate('g', ({ h }) => 2 * h)).rejects.toThrow(/The function is given: f, c, x, y, z, position/);
  await expect(grid.calculate('g', ({ f, c }) => f * c)).rejects.toThrow(
    /'c' is cell data. Convert it with .cellDataToPointData/,
  );
  expect(() => grid.calculate('', () => 1)).toThrow(/'name' must be a name/);
});

test('blur wraps around the globe, and refuses meshes', async () => {
  const pointData = Float32Array.from(range(8, (at) => +(at === 0)));
  const ring = rectilinear({
    x: range(8, (at) => 45 * at),
    pointData,
    axisUnits: ['degrees_east', 'degrees_north', ''],
  });
  const values = await (await ring.blur()).values();
  expect(values[7]).toBeCloseTo(values[1], 7);
  expect(values.reduce((sum, value) => sum + value)).toBeCloseTo(1, 6);
  await expect((await gridOf('mixed', { f: () => 1 })).blur()).rejects.toThrow(/structured grid, not unstructured/);
});

test('tensors may be full, or name their components in another order', async () => {
  const full = row({ t: { values: Float64Array.of(1, 4, 0, 0, 1, 0, 0, 0, 7), components: 9 } }, 1);
  expect(worst(await (await full.principalValues()).values('principalValues'), [7, 3, -1])).toBeLessThan(1e-14);
  const componentNames = ['S11', 'S12', 'S13', 'S22', 'S23', 'S33'];
  const named = row({ t: { values: Float64Array.of(1, 2, 0, 1, 0, 7), components: 6, componentNames } }, 1);
  expect(worst(await (await named.principalValues()).values('principalValues'), [7, 3, -1])).toBeLessThan(1e-14);
  await expect(row(Float32Array.of(1), 1).vonMises()).rejects.toThrow(/6 or 9 components, and 'values' has 1/);
});

test('fields are chosen, renamed and marked, in every block', async () => {
  const block = await gridOf('image', { a: () => 1, b: () => 2, vtkGhostType: () => 0 });
  const both = multiblock([block, await block.drop('a')]);
  expect(names(await both.select('a'))).toEqual(['a', 'vtkGhostType']);
  expect(names(await both.rename({ a: 'b', b: 'constructor' }))).toEqual(['b', 'constructor', 'vtkGhostType']);
  const marked = await both.mark('a', { units: 'Pa', categorical: true });
  expect(marked.fields[0]).toMatchObject({ name: 'a', units: 'Pa', categorical: true });
  expect((await block.mark('b', { role: 'scalars' }).stats()).mean).toBe(2);
  await expect(both.rename({ a: 'b' })).rejects.toThrow(/two point fields called 'b'/);
  await expect(both.select('c')).rejects.toThrow(/no field 'c'. The fields are: 'a', 'b'/);
  await expect(block.mark('a', { role: 'vectors' })).rejects.toThrow(/cannot be vectors with 1 components/);
});

test('join takes one grid, however it was made, and refuses another', async () => {
  for (const kind of ['image', 'mixed']) {
    const [first, second] = [await gridOf(kind, { t: () => 1 }), await gridOf(kind, { t: () => 5, u: () => 0 })];
    const change = await first.join(second, { suffix: '2' }).calculate('change', ({ t, t2 }) => t2 - t);
    expect(names(change)).toEqual(['t', 't2', 'u', 'change']);
    expect(await change.range('change')).toEqual([4, 4]);
    await expect(first.join(second)).rejects.toThrow(/two point fields called 't'. Give a 'suffix'/);
    await expect(first.join(await gridOf(kind, {}, {}, { shift: 0.01 }))).rejects.toThrow(/points or cells differ/);
  }
  const points = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0];
  await expect(
    polydata({ points, polygons: [[0, 1, 2]] }).join(polydata({ points, polygons: [[0, 1, 3]] })),
  ).rejects.toThrow(/differ/);
});
