// The rules for results, on images.
import { configure, fromFunction, gyroid, image } from 'isoflux';
import { expect, test } from 'vitest';
import { elementTypes, typedArrayOf } from '../../filters/worklet/element-types.ts';
import { onBothDevices, onEachDevice } from '../support/devices.ts';
import { areaOf, areaVector, dot, edgeFaults, largestGap, meshOf, minus, tuples, volumeOf } from '../support/meshes.ts';
import { seededRandom } from '../support/random.ts';

function sampled([nx, ny, nz], at, Type = Float32Array) {
  return Type.from({ length: nx * ny * nz }, (_, id) =>
    at(id % nx, Math.floor(id / nx) % ny, Math.floor(id / nx / ny)),
  );
}

const volume = (dimensions, at, rest = {}) => image({ dimensions, pointData: sampled(dimensions, at), ...rest });
const ball = (i, j, k) => -Math.hypot(i - 9.1, j - 9.2, k - 9.3);
const WATERTIGHT = { open: 0, repeated: 0 };

onEachDevice((device) => {
  test('one corner gives one triangle', async () => {
    const surface = await volume([2, 2, 2], (i, j, k) => (i + j + k ? 0 : 4)).contour(1);
    const mesh = await meshOf(surface);
    expect(mesh.points).toEqual([
      [0.75, 0, 0],
      [0, 0.75, 0],
      [0, 0, 0.75],
    ]);
    expect(areaVector(mesh, mesh.cells[0])).toEqual([0.5625, 0.5625, 0.5625]);
    expect([...(await surface.values('values'))]).toEqual([1, 1, 1]);
    expect([surface.device, surface.notes]).toEqual([device, ["Contour of 'values' at 1."]]);
    expect(surface.bounds).toEqual([0, 0.75, 0, 0.75, 0, 0.75]);
  });

  test.each([
    [2, 2, 2],
    [30, 5, 4],
    [31, 4, 4],
    [32, 3, 5],
    [33, 6, 3],
    [62, 3, 3],
    [65, 7, 6],
    [3, 40, 9],
  ])('capped noise with ties on %i × %i × %i is watertight, and adds up with its complement', async (...dimensions) => {
    const random = seededRandom(dimensions[0]);
    const surface = await volume(dimensions, () => random.integer(0, 4)).contour(2, { cap: true });
    const mesh = await meshOf(surface);
    expect(edgeFaults(mesh)).toEqual(WATERTIGHT);
    expect(new Set(mesh.cells.flat()).size).toBe(surface.pointCount);
    expect(
      largestGap(
        tuples(await surface.values('Normals')).map((normal) => Math.hypot(...normal)),
        mesh.points.map(() => 1),
      ),
    ).toBeLessThan(1e-5);

    const ramp = (sign) => volume(dimensions, (i, j, k) => sign * (i + 2 * j + 3 * k - 2.7)).contour(0, { cap: true });
    const volumes = [volumeOf(await meshOf(await ramp(1))), volumeOf(await meshOf(await ramp(-1)))];
    expect(Math.min(...volumes)).toBeGreaterThan(0);
    expect(volumes[0] + volumes[1]).toBeCloseTo(
      dimensions.reduce((product, count) => product * (count - 1), 1),
      3,
    );
  });

  test.each([
    ['unequal spacing', { spacing: [1, 2, 0.5] }, 1],
    ['negative spacing', { spacing: [1, -2, 1] }, 2],
    ['a rotation', { direction: [0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, 1], origin: [3, 4, 5] }, 1],
    ['a mirror', { direction: [0, 1, 0, 1, 0, 0, 0, 0, 1] }, 1],
    ['a shear', { direction: [1, 0.5, 0, 0, 1, 0, 0, 0, 1] }, 1],
    ['a far origin', { origin: [6e6, -6e6, 100], spacing: 0.01 }, 1e-6],
  ])('with %s, the points move with the grid and the surface faces outwards', async (_, geometry, scale) => {
    const [plain, surface] = [
      await volume([20, 20, 20], ball).contour(-7),
      await volume([20, 20, 20], ball, geometry).contour(-7),
    ];
    const { origin = [0, 0, 0], spacing = 1, direction = [1, 0, 0, 0, 1, 0, 0, 0, 1] } = geometry;
    const steps = [0, 1, 2].map((axis) => spacing[axis] ?? spacing);
    const toWorld = (index) =>
      tuples(direction).map(
        (row, axis) =>
          origin[axis] +
          dot(
            row,
            index.map((value, at) => value * steps[at]),
          ),
      );
    const mesh = await meshOf(surface);
    expect(largestGap(mesh.points.flat(), tuples(await plain.points()).flatMap(toWorld))).toBeLessThan(
      1e-5 * Math.abs(steps[1]),
    );
    expect(volumeOf(mesh) / scale / ((4 / 3) * Math.PI * 7 ** 3)).toBeCloseTo(0.99, 1.7);
    const normals = tuples(await surface.values('Normals'));
    const cosines = mesh.cells.flatMap((cell) =>
      cell.map((id) => dot(normals[id], areaVector(mesh, cell)) / Math.hypot(...areaVector(mesh, cell))),
    );
    expect(Math.min(...cosines)).toBeGreaterThan(0.85);
  });

  test.each(elementTypes.filter((type) => device === 'workers' || !type.endsWith('64')))(
    '%s keeps its precision',
    async (type) => {
      const base =
        {
          int8: -100,
          uint8: 200,
          int16: -30000,
          uint16: 60000,
          float32: 2 ** 23,
          int32: -(2 ** 31),
          uint32: 2 ** 32 - 9,
        }[type] ?? 2 ** 50;
      const values = sampled(
        [5, 2, 2],
        (i) => (type.endsWith('int64') ? BigInt(base + i) : base + i),
        typedArrayOf[type],
      );
      const surface = await image({ dimensions: [5, 2, 2], pointData: values }).contour(base + 2.25);
      expect(surface.bounds).toEqual([2.25, 2.25, 0, 1, 0, 1]);
      expect(largestGap(await surface.values('Normals'), [-1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0])).toBeLessThan(1e-6);
    },
  );

  test('a value is compared exactly, and one that equals a sample is above', async () => {
    const step = volume([2, 2, 2], (i) => i * Math.fround(0.1));
    expect((await step.contour(Math.fround(0.1))).cellCount).toBe(2);
    expect((await step.contour(Math.fround(0.1) + 1e-12)).cellCount).toBe(0);
    expect((await step.contour(1e-50)).cellCount).toBe(2);
    expect((await step.contour(0)).cellCount).toBe(0);
  });

  test.each([1e-30, 1e30])('normals hold up for values near %d', async (size) => {
    const [plain, scaled] = await Promise.all(
      [1, size].map((by) => volume([20, 20, 20], (...at) => by * ball(...at)).contour(-7 * by)),
    );
    expect(largestGap(await scaled.values('Normals'), await plain.values('Normals'))).toBeLessThan(1e-4);
  });

  test('infinite samples give finite points and normals', async () => {
    const random = seededRandom(5);
    const surface = await volume([9, 9, 9], () => random.pick([-Infinity, Infinity, -1, 1])).contour(0);
    expect(surface.cellCount).toBeGreaterThan(1000);
    expect([...(await surface.points()), ...(await surface.values('Normals'))].every(Number.isFinite)).toBe(true);
  });

  test.each(['NaN', 'hidden point', 'ghost cell'])(
    'a cell with a %s gives no surface, and the others give theirs',
    async (kind) => {
      const [dimensions, cells] = [
        [40, 6, 5],
        [39, 5, 4],
      ];
      const random = seededRandom(6);
      const values = sampled(dimensions, random);
      const [badPoints, badCells] = [dimensions, cells].map((size, at) =>
        sampled(size, () => (random() < 0.08 && at === +(kind === 'ghost cell') ? 2 - at : 0), Uint8Array),
      );
      const ids = sampled(cells, (i, j, k) => i + 39 * (j + 5 * k), Int32Array);
      const isValid = (id) => {
        const corner = (id % 39) + 40 * ((Math.floor(id / 39) % 5) + 6 * Math.floor(id / 195));
        return !badCells[id] && [0, 1, 40, 41, 240, 241, 280, 281].every((step) => !badPoints[corner + step]);
      };
      const trianglesOf = async (surface) => {
        const [mesh, from] = [await meshOf(surface), await surface.values('ids')];
        return mesh.cells.map((cell, at) => [from[at], cell.map((id) => mesh.points[id])]);
      };
      const spoiled = {
        NaN: { pointData: { values: values.map((value, id) => (badPoints[id] ? NaN : value)) }, cellData: { ids } },
        'hidden point': { pointData: { values, vtkGhostType: badPoints }, cellData: { ids } },
        'ghost cell': { pointData: { values }, cellData: { ids, vtkGhostType: badCells } },
      };
      const whole = await image({ dimensions, pointData: { values }, cellData: { ids } }).contour(0.5);
      const surface = await image({ dimensions, ...spoiled[kind] }).contour(0.5);
      const expected = (await trianglesOf(whole)).filter(([id]) => isValid(id));
      expect(expected.length).toBeGreaterThan(500);
      expect(await trianglesOf(surface)).toEqual(expected);
      expect(new Set((await surface.cells()).connectivity).size).toBe(surface.pointCount);
      expect((await surface.values('Normals')).every(Number.isFinite)).toBe(true);
      expect(surface.fields.map(({ name }) => name)).toEqual(['values', 'ids', 'Normals']);
    },
  );

  test('other fields are carried: interpolated, nearest for labels, and in full for 64 bits', async () => {
    const dimensions = [4, 2, 2];
    const surface = await image({
      dimensions,
      pointData: {
        x: sampled(dimensions, (i) => i),
        bytes: sampled(dimensions, (i) => 200 - 50 * i, Uint8Array),
        doubles: sampled(dimensions, (i) => 1e12 + i, Float64Array),
        pairs: { values: Float32Array.from([...sampled(dimensions, (i) => i)].flatMap((i) => [i, -i])), components: 2 },
        labels: { values: sampled(dimensions, (i) => 10 * i, Int16Array), categorical: true },
      },
      cellData: { big: BigInt64Array.of(1n, 2n ** 60n + 1n, 3n) },
    }).contour([1.75, 0.25], { field: 'x' });
    const twice = (a, b, count = 4) => [...Array(count).fill(a), ...Array(count).fill(b)].flat();
    expect(await surface.values('x')).toEqual(Float32Array.from(twice(1.75, 0.25)));
    expect(await surface.values('bytes')).toEqual(Float32Array.from(twice(112.5, 187.5)));
    expect(await surface.values('doubles')).toEqual(Float64Array.from(twice(1e12 + 1.75, 1e12 + 0.25)));
    expect(await surface.values('pairs')).toEqual(Float32Array.from(twice([1.75, -1.75], [0.25, -0.25])));
    expect(await surface.values('labels')).toEqual(Int16Array.from(twice(20, 0)));
    expect(await surface.values('big')).toEqual(BigInt64Array.from(twice(2n ** 60n + 1n, 1n, 2)));
    expect(areaOf(await meshOf(surface))).toBe(2);
  });

  test.each([
    [0, 1],
    [0, 2],
    [1, 2],
  ])('a flat grid along axes %i and %i gives closed lines', async (u, v) => {
    const dimensions = [0, 1, 2].map((axis) => (axis === u || axis === v ? 40 : 1));
    const disc = volume(dimensions, (...at) => -Math.hypot(at[u] - 20.1, at[v] - 19.3));
    for (const [value, cap, length] of [
      [-15, false, 30 * Math.PI],
      [-99, true, 4 * 39],
    ]) {
      const { points, cells } = await meshOf(await disc.contour(value, { cap }));
      expect([0, 1].map((end) => new Set(cells.map((cell) => cell[end])).size)).toEqual([points.length, cells.length]);
      expect(cells.reduce((sum, [a, b]) => sum + Math.hypot(...minus(points[a], points[b])), 0) / length).toBeCloseTo(
        1,
        2,
      );
      expect(points.every((point) => point[3 - u - v] === 0)).toBe(true);
    }
  });

  test('a row of points gives vertices', async () => {
    const { points, cells } = await meshOf(await volume([1, 70, 1], (_, j) => Math.abs(j - 40)).contour(8.5));
    expect([points, cells]).toEqual([
      [
        [0, 31.5, 0],
        [0, 48.5, 0],
      ],
      [[0], [1]],
    ]);
  });

  test('a magnitude or a component can be contoured', async () => {
    const position = fromFunction((x, y, z) => [x, y, z], { size: 24, name: 'position' });
    const sphere = await position.contour(0.8, { field: { component: 'magnitude' } });
    expect(areaOf(await meshOf(sphere)) / (4 * Math.PI * 0.64)).toBeCloseTo(1, 1.7);
    expect(largestGap(await sphere.values('position'), await sphere.points())).toBeLessThan(1e-6);
    const plane = await position.contour(0.3, { field: { name: 'position', component: 'y' }, normals: false });
    expect(largestGap(plane.bounds, [-1, 1, 0.3, 0.3, -1, 1])).toBeLessThan(1e-6);
    expect(plane.fields.map(({ name }) => name)).toEqual(['position']);
  });

  test('an empty result says why', async () => {
    const empty = await volume([3, 3, 3], (i) => i + 1).contour(9);
    expect([empty.kind, empty.pointCount, empty.cellCount]).toEqual(['polydata', 0, 0]);
    expect(String(empty)).toContain('outside the range 1 to 3');
    expect(await empty.values('Normals')).toHaveLength(0);
  });
});

test('both devices, and any number of threads, give the same surface', async () => {
  const field = await gyroid({ size: [101, 67, 45], k: 4 });
  const contents = async () => {
    const surface = await field.contour([0.1, 0.9]);
    return [(await surface.cells()).connectivity, await surface.points(), await surface.values('Normals')];
  };
  const [onWorkers, onGpu] = await onBothDevices(contents);
  expect(onWorkers[0].length).toBeGreaterThan(400_000);
  expect(largestGap(onGpu[0], onWorkers[0])).toBe(0);
  for (const part of [1, 2]) expect(largestGap(onGpu[part], onWorkers[part])).toBeLessThan(1e-5);
  for (const threads of [1, 3, 2]) {
    configure({ threads, device: 'workers' });
    for (const [part, values] of (await contents()).entries()) expect(largestGap(values, onWorkers[part])).toBe(0);
  }
});

test('a field larger than a software GPU binding', async () => {
  // 138 MB, with the surface across the point where its first 128 MiB end.
  const large = () => fromFunction((x, y, z) => -Math.hypot(x, y, z - 0.94), { size: [410, 290, 290] });
  const [onWorkers, onGpu] = await onBothDevices(async () => meshOf(await large().contour(-0.05)));
  expect(edgeFaults(onGpu)).toEqual(WATERTIGHT);
  expect(onGpu.cells).toEqual(onWorkers.cells);
  expect(largestGap(onGpu.points.flat(), onWorkers.points.flat())).toBeLessThan(1e-5);
  expect(areaOf(onGpu) / (4 * Math.PI * 0.05 ** 2)).toBeCloseTo(1, 1.5);
});

test('the field is named where there is a choice', async () => {
  const values = new Float32Array(8);
  const several = image({
    dimensions: [2, 2, 2],
    pointData: { a: values, b: values, v: { values: new Float32Array(24), components: 3 } },
    cellData: { c: Float32Array.of(1) },
  });
  await expect(several.contour(0).run()).rejects.toThrow("needs 'field': one of 'a' (point), 'b' (point)");
  await expect(several.contour(0, { field: 'z' }).run()).rejects.toThrow("no field 'z'. The fields are: 'a'");
  await expect(several.contour(0, { field: 'c' }).run()).rejects.toThrow('.cellDataToPointData()');
  await expect(several.contour(0, { field: 'v' }).run()).rejects.toThrow("component: 'magnitude'");
  await expect(several.contour(0, { field: { name: 'v', component: 3 } }).run()).rejects.toThrow('0 to 2');
  expect(() => several.contour(NaN)).toThrow("'value' must be a finite number");
  expect(() => several.contour(0, { normal: true })).toThrow("no parameter 'normal'");
});
