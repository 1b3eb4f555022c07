import path from 'node:path';
import { configure, curvilinear, image, multiblock, polydata, read, rectilinear, unstructured, wavelet } from 'isoflux';
import { beforeAll, describe, expect, test } from 'vitest';
import { sample } from '../../bench/harness/samples.ts';
import { hostMemory, takePeak } from '../../filters/device/arenas.ts';
import { borrow } from '../../filters/internal.ts';
import { onEachDevice } from '../support/devices.ts';
import { temporaryFolder } from '../support/index.ts';
import { areaOf, edgeFaults, meshOf, tuples, volumeOf } from '../support/meshes.ts';
import { cubes, grids, latticePoints, upTo } from './grids.ts';

const ids = async (pipeline) => [...(await (await pipeline).values('id'))];

/** A row of cubes, as a volume and as listed cells. */
async function rows(count, { pointData = {}, cellData = {} }) {
  const fields = { pointData, cellData: { id: Int32Array.from(upTo(count)), ...cellData } };
  const dimensions = [count + 1, 2, 2];
  const { connectivity } = await image({ dimensions }).cells();
  return [
    image({ dimensions, ...fields }),
    unstructured({ points: latticePoints(dimensions), cells: connectivity, types: 'hexahedron', ...fields }),
  ];
}

const alongRow = (Type, values) => Type.from([...values, ...values, ...values, ...values]);

beforeAll(() => void configure({ device: 'workers' }));

describe('threshold', () => {
  test('includes both ends, exactly for each type', async () => {
    const below = (value) => value * (1 - 2 ** -53);
    for (const [values, range, expected] of [
      [Uint8Array.of(0, 1, 2, 255), [1, 255], [1, 2, 3]],
      [Int16Array.of(-3, -2, -1, 0), [-2.5, -1], [1, 2]],
      [Float32Array.of(-0, 0.1, 0.5, Infinity), [0, 0.1], [0]],
      [Float32Array.of(-Infinity, 0, 1, Infinity), [1, Infinity], [2, 3]],
      [Float32Array.of(-Infinity, -3e38, 1, 2), [-Infinity, -Infinity], [0]],
      [Float64Array.of(below(1), 1, 2, 2 + 2 ** -51), [1, 2], [1, 2]],
      [BigInt64Array.of(2n ** 53n - 1n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 60n), [2 ** 53, 2 ** 53], [1]],
    ]) {
      for (const data of await rows(4, { cellData: { values } }))
        expect(await ids(data.threshold(range, { field: 'values' })), String(values)).toEqual(expected);
    }
  });

  test('passes no cell with a NaN corner, however it is asked', async () => {
    for (const data of await rows(5, { pointData: { level: alongRow(Float32Array, [1, 1, NaN, 1, 9, 9]) } })) {
      const kept = (options) => ids(data.threshold([0, 2], { field: 'level', ...options }));
      expect(await kept({})).toEqual([0]);
      expect(await kept({ corners: 'any' })).toEqual([0, 3]);
      expect(await kept({ invert: true })).toEqual([3, 4]);
      expect(await kept({ corners: 'any', invert: true })).toEqual([4]);
    }
  });

  test('carries text, labels and 64-bit values, and keeps positions far from the origin', async () => {
    const data = image({
      dimensions: [4, 2, 2],
      origin: [6e6, 0, 0],
      spacing: 0.125,
      pointData: { big: BigInt64Array.from(upTo(16), (id) => 2n ** 60n + BigInt(id)) },
      cellData: {
        name: ['a', '<b>', 'c'],
        tissue: { values: Uint8Array.of(1, 2, 3), categorical: true, units: 'kind' },
      },
    });
    const kept = await data.threshold([2, 2], { field: 'tissue' });
    expect(kept.bounds).toEqual([6e6 + 0.125, 6e6 + 0.25, 0, 0.125, 0, 0.125]);
    expect(kept.strings('name')).toEqual(['<b>']);
    expect(kept.fields).toEqual(data.fields);
    expect([...(await kept.values('big'))]).toEqual([1, 2, 5, 6, 9, 10, 13, 14].map((id) => 2n ** 60n + BigInt(id)));
  });

  test('keeps the float64 positions of a mesh', async () => {
    const points = latticePoints([2, 2, 2], (x, y, z) => [x + 0.1, y / 3, z + 1e-12]);
    const block = curvilinear({ dimensions: [2, 2, 2], points, cellData: [1] });
    expect(tuples(await (await block.threshold([1, 1]).surface()).points())).toEqual(points);
  });

  test('takes points without cells as vertices', async () => {
    const cloud = polydata({ points: latticePoints([4, 1, 1]), vertices: [], pointData: [1, 2, 3, 4] });
    expect((await cloud.threshold([2, 3])).bounds).toEqual([1, 2, 0, 0, 0, 0]);
  });

  test('an empty result says why, saves, and feeds other filters', async () => {
    const empty = await wavelet().threshold([1000, 2000]);
    expect(empty.notes.at(-1)).toMatch(/^Empty: .* range is 37.35\d* to 276.8\d*\.$/);
    const file = path.join(temporaryFolder(), 'empty.vtu');
    await empty.save(file);
    expect((await read(file)).cellCount).toBe(0);
    for (const name of ['surface', 'edges', 'outline'])
      expect((await empty[name]()).notes, name).toContain(empty.notes.at(-1));
  });

  test('its surface never builds the cells', async () => {
    const volume = await wavelet({ size: 64 });
    takePeak();
    const before = hostMemory().inUse;
    const skin = await volume.threshold([-Infinity, Infinity]).surface();
    expect(skin.cellCount).toBe(6 * 63 ** 2);
    expect(takePeak() - before).toBeLessThan((32 * volume.cellCount) / 4);
  });

  test('a view is lent only its surface, and other filters are not asked for one', async () => {
    const kindOf = (source) => borrow(source, { exterior: true }, ({ grid }) => grid.kind);
    const kept = wavelet().threshold([100, 200]);
    expect([await kindOf(kept), await kindOf(kept.cast('float32')), (await kept).kind]).toEqual([
      'polydata',
      'unstructured',
      'unstructured',
    ]);
  });

  test('names what is wrong with its parameters', async () => {
    const data = grids.image();
    expect(() => data.threshold([2, 1])).toThrow("'range' must be [low, high]");
    expect(() => data.threshold([0, NaN])).toThrow("'range' must be [low, high]");
    expect(() => data.threshold([0, 1], { corners: 'some' })).toThrow("one of 'all', 'any'");
    await expect(data.threshold([0, 1])).rejects.toThrow("needs 'field': one of 'level' (point), 'id' (cell)");
  });
});

describe('surface', () => {
  const mirror = (x, y, z) => [-x, y, z];

  test.each([
    ['a mirrored image', () => image({ dimensions: [4, 3, 3], spacing: [1, -1, 1] })],
    ['descending axes', () => rectilinear({ x: [3, 2, 1, 0], y: [0, 1, 2], z: [0, 1, 2] })],
    ['a left-handed block', () => curvilinear({ dimensions: [4, 3, 3], points: latticePoints([4, 3, 3], mirror) })],
    ['inverted tetrahedra', () => cubes([4, 3, 3], ['tetrahedron'], { place: mirror })],
    ['wedges', () => cubes([4, 3, 3], ['wedge'])],
    ['inverted mixed cells', () => cubes([4, 3, 3], ['pyramid', 'polyhedron', 'hexahedron'], { place: mirror })],
  ])('of %s is closed and faces outwards', async (_, make) => {
    const mesh = await meshOf(await make().surface());
    expect(edgeFaults(mesh)).toEqual({ open: 0, repeated: 0 });
    expect(volumeOf(mesh)).toBeCloseTo(12, 5);
  });

  test('of a concave polyhedron, and of one whose faces disagree, faces outwards', async () => {
    const outline = [
      [0, 0],
      [5, 0],
      [5, 1],
      [1, 1],
      [1, 5],
      [0, 5],
    ];
    const points = [0, 1].flatMap((z) => outline.map(([x, y]) => [x, y, z]));
    const faces = [
      upTo(6).reverse(),
      upTo(6).map((at) => at + 6),
      ...upTo(6).map((at) => [at, (at + 1) % 6, ((at + 1) % 6) + 6, at + 6]),
    ];
    const solid = (points, faces) =>
      unstructured({
        points,
        cells: [upTo(points.length)],
        types: 'polyhedron',
        polyhedra: { faces, cellFaces: [upTo(faces.length)] },
      });
    expect(volumeOf(await meshOf(await solid(points, faces).surface()))).toBeCloseTo(9, 5);
    const corner = [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 6],
    ];
    const mesh = await meshOf(
      await solid(corner, [
        [0, 1, 2],
        [0, 1, 3],
        [0, 2, 3],
        [1, 2, 3],
      ]).surface(),
    );
    expect([edgeFaults(mesh), volumeOf(mesh)]).toEqual([{ open: 0, repeated: 0 }, 1]);
  });

  test('matches the faces of hexahedra that have collapsed to wedges', async () => {
    const points = [0, 1, 2].flatMap((z) => [
      [0, 0, z],
      [1, 0, z],
      [0, 1, z],
    ]);
    const cells = [
      [0, 1, 2, 2, 3, 4, 5, 5],
      [3, 4, 4, 5, 6, 7, 7, 8],
    ];
    const skin = await unstructured({ points, cells, types: 'hexahedron' }).surface();
    expect(skin.cellCount).toBe(8);
    expect(volumeOf(await meshOf(skin))).toBeCloseTo(1, 6);
  });

  test('keeps the faces around a pole, and finds a few among many on every thread', async () => {
    const around = (at, z) => [Math.cos((at * Math.PI) / 3), Math.sin((at * Math.PI) / 3), z];
    const points = [0, 1].flatMap((z) => [...upTo(6).map((at) => around(at, z)), [0, 0, z]]);
    const cells = upTo(6).map((at) => [0, 7].flatMap((layer) => [at, (at + 1) % 6, 6, 6].map((id) => id + layer)));
    expect((await unstructured({ points, cells, types: 'hexahedron' }).surface()).cellCount).toBe(18);
    const block = await sample('tetrahedra', 48);
    for (let run = 0; run < 5; run++) expect((await block.surface()).cellCount).toBe(12 * 47 ** 2);
  });

  test('has a wall against a blanked cell, and none against a ghost', async () => {
    const area = async (data) => areaOf(await meshOf(await data.surface()));
    for (const data of await rows(4, { cellData: { vtkGhostType: Uint8Array.of(1, 0, 0, 32) } })) {
      expect(await area(data)).toBe(9);
      expect(await ids(data.threshold([0, 9], { field: 'id' }))).toEqual([1, 2]);
      expect((await data.edges()).cellCount).toBe(20);
    }
    for (const data of await rows(4, { pointData: { vtkGhostType: alongRow(Uint8Array, [0, 0, 0, 2, 0]) } }))
      expect(await area(data)).toBe(10);
  });

  test('works on each block, and names a cell type that it cannot handle', async () => {
    const blocks = await multiblock({
      a: image({ dimensions: [2, 2, 2] }),
      b: cubes([2, 2, 2], ['tetrahedron']),
    }).surface();
    expect(blocks.blocks.map(({ dataset }) => dataset.cellCount)).toEqual([6, 12]);
    const prism = unstructured({ points: latticePoints([5, 2, 1]), cells: [upTo(10)], types: 15 });
    await expect(prism.surface()).rejects.toThrow(/surface cannot handle .*15/);
  });
});

describe('crop', () => {
  onEachDevice(() => {
    test.each(['image', 'rectilinear', 'curvilinear'])('takes every nth point of %s', async (name) => {
      const data = grids[name]();
      const [nx, ny] = data.dimensions;
      const part = await data.crop([1, 5, 0, 99, 1, 3], { stride: [2, 3, 1] });
      expect([part.kind, part.dimensions]).toEqual([data.kind, [3, 2, 3]]);
      const [points, levels] = [tuples(await data.points()), await data.values('level')];
      const sources = latticePoints([3, 2, 3], (x, y, z) => 1 + 2 * x + nx * (3 * y + ny * (1 + z)));
      expect(tuples(await part.points())).toEqual(sources.map((id) => points[id]));
      expect([...(await part.values('level'))]).toEqual(sources.map((id) => levels[id]));
      expect(await ids(part)).toEqual(latticePoints([2, 1, 2], (x, _, z) => 1 + 2 * x + (nx - 1) * (ny - 1) * (1 + z)));
    });
  });

  test('keeps indices, so that crops compose and a source makes only the region', async () => {
    const region = [5, 9, 6, 7, 20, 20];
    const whole = await wavelet();
    const [once, twice, asked] = [
      await whole.crop(region),
      await whole.crop([2, 15, 2, 15, 2, 20]).crop(region),
      await wavelet().crop(region),
    ];
    expect(once.bounds).toEqual([-5, -1, -4, -3, 10, 10]);
    for (const other of [twice, asked])
      expect([other.geometry, await other.values()]).toEqual([once.geometry, await once.values()]);
  });

  test('takes world bounds on any grid', async () => {
    const bounds = [0.3, 0.7, -Infinity, -1, -9, 9];
    const turned = image({ dimensions: [4, 11, 2], spacing: [-1, 0.1, 1], direction: [0, 1, 0, 1, 0, 0, 0, 0, 1] });
    expect((await turned.crop({ bounds })).dimensions).toEqual([3, 5, 2]);
    expect(await ids(cubes([4, 2, 2], ['voxel']).crop({ bounds: [0.5, 3, 0, 1, 0, 1] }))).toEqual([1, 2]);
    const text = image({ dimensions: [4, 1, 1], pointData: { name: ['a', 'b', 'c', 'd'] } });
    expect((await text.crop({ bounds: [1, 9, 0, 0, 0, 0], stride: 2 })).strings('name')).toEqual(['b', 'd']);
  });

  test('explains an empty result and refuses what it cannot do', async () => {
    const empty = await grids.image().crop([90, 99, 0, 1, 0, 1]);
    expect([empty.pointCount, empty.notes]).toEqual([0, ['Empty: the region misses the grid.']]);
    await empty.save(path.join(temporaryFolder(), 'empty.vti'));
    for (const name of ['surface', 'edges', 'outline', 'connectivity']) expect((await empty[name]()).cellCount).toBe(0);
    expect(() => grids.image().crop({ stride: 0 })).toThrow("'stride' must be a whole number");
    expect(() => grids.image().crop([3, 1, 0, 1, 0, 1])).toThrow("'region' must be [i0, i1");
    await expect(grids.wedges().crop({ stride: 2 })).rejects.toThrow("needs 'bounds' for unstructured");
  });
});

test('edges lists those of lines, polygons and strips once', async () => {
  const data = polydata({
    points: latticePoints([3, 2, 1]),
    lines: [[3, 0, 1]],
    polygons: [[0, 1, 4, 3]],
    strips: [[1, 2, 4, 5]],
  });
  const { cells } = await meshOf(await data.edges());
  expect(cells.map((ends) => ends.toSorted((a, b) => a - b).join(''))).toEqual([
    '03',
    '01',
    '14',
    '34',
    '12',
    '24',
    '25',
    '45',
  ]);
  // Four of lines, ten more of polygons, and eight more of the strip.
  expect((await grids.polydata().edges()).cellCount).toBe(22);
  // Cubes have 5·5·4 + 6·4·4 + 6·5·3 edges, and each that is cut into pyramids has eight more.
  expect((await cubes([6, 5, 4], ['hexahedron', 'pyramid', 'voxel', 'polyhedron']).edges()).cellCount).toBe(
    286 + 8 * 15,
  );
});

test('outline turns with an image, follows a block, and bounds a mesh', async () => {
  const [c, s] = [0.6, 0.8];
  const turned = await meshOf(
    await image({ dimensions: [6, 2, 3], direction: [c, -s, 0, s, c, 0, 0, 0, 1] }).outline(),
  );
  const lengths = turned.cells.map(
    ([a, b]) => Math.round(1e6 * Math.hypot(...turned.points[a].map((x, axis) => x - turned.points[b][axis]))) / 1e6,
  );
  expect(lengths.sort((a, b) => a - b)).toEqual([1, 1, 1, 1, 2, 2, 2, 2, 5, 5, 5, 5]);
  expect((await grids['flat image']().outline()).cellCount).toBe(4);
  expect((await grids.curvilinear().outline()).cellCount).toBe(4 * (5 + 4 + 3));
  const mesh = grids.tetrahedra();
  expect((await mesh.outline()).bounds).toEqual(mesh.bounds);
});
