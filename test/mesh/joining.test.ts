import { configure, image, multiblock, polydata, unstructured, wavelet } from 'isoflux';
import { beforeAll, describe, expect, test } from 'vitest';
import { cubes, grids, latticePoints, upTo } from '../extract/grids.ts';
import { onBothDevices, onEachDevice } from '../support/devices.ts';
import { python, seededRandom } from '../support/index.ts';
import { areaOf, areaVector, meshOf, tuples } from '../support/meshes.ts';
import { ball, fromMesh, isWatertight } from './shapes.ts';

const valuesOf = async (pipeline, field) => [...(await (await pipeline).values(field))];

/** Renumbers by first occurrence, so that two labellings of one partition are equal. */
function partition(labels) {
  const numbers = new Map([[-1, -1]]);
  return Array.from(labels, (label) => numbers.get(label) ?? numbers.set(label, numbers.size).get(label));
}

beforeAll(() => void configure({ device: 'workers' }));

describe('clean', () => {
  test('welds loose triangles, exactly or within a tolerance', async () => {
    const { points, cells } = await meshOf(await ball());
    const random = seededRandom(1);
    const loose = (jitter) =>
      fromMesh({
        points: cells.flat().map((id) => points[id].map((x) => x + jitter * random())),
        cells: tuples(upTo(3 * cells.length)),
      });
    expect((await loose(1e-12).clean()).pointCount).toBe(3 * cells.length);
    for (const welded of [await loose(0).clean(), await loose(1e-6).clean({ tolerance: 1e-5 })])
      expect([welded.pointCount, isWatertight(await meshOf(welded))]).toEqual([points.length, true]);
  });

  test('removes the triangles without area that ties leave', async () => {
    const values = Int32Array.from(
      latticePoints([9, 9, 9], (x, y, z) => -((x - 4) ** 2 + (y - 4) ** 2 + (z - 4) ** 2)),
    );
    const tied = image({ dimensions: [9, 9, 9], pointData: values }).contour(-9);
    const [before, after] = [await meshOf(await tied), await meshOf(await tied.clean())];
    const slivers = (mesh) => mesh.cells.filter((cell) => Math.hypot(...areaVector(mesh, cell)) === 0).length;
    expect(slivers(before)).toBeGreaterThan(0);
    expect([slivers(after), isWatertight(after)]).toEqual([0, true]);
    expect(areaOf(after)).toBeCloseTo(areaOf(before), 6);
  });

  test('shortens or drops what collapses, with its values', async () => {
    const points = Float32Array.of(0, 0, 0, 9, 9, 9, 1, 0, 0, -0, 0, 0, 1, 1, 0, 1, 0, 0);
    const lists = {
      lines: [
        [0, 3],
        [0, 3, 2, 5, 4],
      ],
      polygons: [
        [0, 2, 5],
        [0, 2, 4, 3],
      ],
    };
    const cleaned = await polydata({ points, ...lists, pointData: { p: upTo(6) }, cellData: { c: upTo(4) } }).clean();
    expect((await meshOf(cleaned)).cells).toEqual([
      [0, 1, 2],
      [0, 1, 2],
    ]);
    expect([await valuesOf(cleaned, 'p'), await valuesOf(cleaned, 'c')]).toEqual([
      [0, 2, 4],
      [1, 3],
    ]);
  });
});

describe('merge', () => {
  test('and clean make blocks of different kinds one solid', async () => {
    const beside = cubes([3, 3, 3], ['polyhedron', 'pyramid'], { place: (x, y, z) => [x + 2, y, z] });
    const further = cubes([3, 3, 3], ['polyhedron'], { place: (x, y, z) => [x + 4, y, z] });
    const whole = multiblock([image({ dimensions: [3, 3, 3] }), beside, further]).merge();
    expect(await valuesOf(whole.connectivity(), 'RegionSizes')).toEqual([28, 8, 8]);
    const skin = await meshOf(await whole.clean().surface());
    expect([isWatertight(skin), areaOf(skin)]).toEqual([true, 56]);
  });

  test('keeps each cell with its values, on both devices', async () => {
    const points = Float32Array.from(latticePoints([2, 2, 1]).flat());
    const a = polydata({
      points,
      lines: [[0, 1]],
      polygons: [[0, 1, 2]],
      cellData: { v: Uint8Array.of(1, 2), only: Int16Array.of(5, 6), name: ['x', 'y'] },
    });
    const tag = { values: Uint8Array.of(7, 8), categorical: true };
    const b = polydata({
      points,
      vertices: [[3]],
      polygons: [[0, 1, 3, 2]],
      cellData: { v: Float32Array.of(3.5, 4.5), tag },
    });
    await onBothDevices(async () => {
      const both = await a.merge(b);
      expect((await meshOf(both)).cells).toEqual([[7], [0, 1], [0, 1, 2], [4, 5, 7, 6]]);
      expect(await valuesOf(both, 'v')).toEqual([3.5, 1, 2, 4.5]);
      expect(await valuesOf(both, 'only')).toEqual([NaN, 5, 6, NaN]);
      expect(await valuesOf(both, 'tag')).toEqual([7, -1, -1, 8]);
      expect(both.strings('name')).toEqual(['', 'x', 'y', '']);
      const { types } = await (await a.merge([grids.wedges(), b])).cells();
      expect(types.slice(0, 3)).toEqual(Uint8Array.of(3, 5, 13));
    });
  });

  test('keeps positions far from the origin', async () => {
    const at = (x) => image({ dimensions: [2, 2, 2], origin: [x, 0, 0], spacing: 0.125 });
    const both = at(6e6).merge(at(6e6 + 0.125));
    expect((await both).bounds).toEqual([6e6, 6e6 + 0.25, 0, 0.125, 0, 0.125]);
    expect(areaOf(await meshOf(await both.clean().surface()))).toBe(10 / 64);
  });

  test('refuses inputs that disagree', async () => {
    const withUnits = (units) => polydata({ points: [[0, 0, 0]], pointData: { t: { values: [1], units } } });
    await expect(withUnits('K').merge(withUnits('°C'))).rejects.toThrow("field 't' differs in its units: K and °C");
    expect(() => withUnits('K').merge(3)).toThrow("'others' must be a Dataset");
  });
});

describe('connectivity', () => {
  let labels;
  onEachDevice(() => {
    test('finds the regions of SciPy, largest first', async () => {
      const random = seededRandom(2);
      const mask = Uint8Array.from(upTo(30 ** 3), () => random() < 0.1);
      const kept = image({ dimensions: [31, 31, 31], cellData: mask }).threshold([1, 1]);
      labels ??= await python(
        'import numpy as np, scipy.ndimage\nlabels = scipy.ndimage.label(np.reshape(input, (30,) * 3), np.ones((3,) * 3))[0]\noutput = labels[labels > 0]',
        mask,
      );
      const found = await kept.connectivity();
      const [ids, sizes] = [
        await valuesOf(found, { name: 'RegionId', association: 'cell' }),
        await valuesOf(found, 'RegionSizes'),
      ];
      expect(partition(ids)).toEqual(partition(labels));
      expect(sizes).toEqual(sizes.map((_, region) => ids.filter((id) => id === region).length).sort((a, b) => b - a));
      const [{ cells }, ofPoints] = [await meshOf(found), await found.values('RegionId')];
      expect(cells.map((cell) => ofPoints[cell[7]])).toEqual(ids);
      expect((await kept.largestRegion()).cellCount).toBe(sizes[0]);
    });
  });

  test('is split by blanked cells, and gives unused points no region', async () => {
    const row = image({ dimensions: [7, 2, 2], cellData: { vtkGhostType: Uint8Array.of(0, 32, 32, 0, 0, 0) } });
    expect(await valuesOf(row.connectivity(), { name: 'RegionId', association: 'cell' })).toEqual([1, -1, -1, 0, 0, 0]);
    expect((await valuesOf(row.connectivity(), 'RegionId')).slice(0, 7)).toEqual([1, 1, -1, 0, 0, 0, 0]);
    expect((await row.largestRegion()).bounds).toEqual([3, 6, 0, 1, 0, 1]);
  });
});

describe('halos', () => {
  test('are those of SciPy, with and without a periodic box, on both devices', async () => {
    const random = seededRandom(3);
    // Multiples of 1/1024, so that float32 and float64 measure alike.
    const cloud = (count, scale) =>
      Float32Array.from(upTo(3 * count), (at) => Math.floor(1024 * scale[at % 3] * random()) / 1024);
    const cases = [
      { points: cloud(6000, [1, 1, 1]), length: 0.045 },
      { points: cloud(6000, [1, 1, 1]), length: 0.045, period: 1 },
      { points: cloud(3000, [1, 2, 0]), length: 1 / 64, period: [1, 2, 1] },
      { points: cloud(300, [1, 0.01, 0.05]), length: 0.02 },
      { points: cloud(12, [1, 1, 1]), length: 0.37, period: 1 },
      { points: cloud(40, [1, 1, 1]), length: 0.26, period: 1 },
      { points: Float32Array.of(...cloud(2000, [1, 1, 1]), 1e4, -1e4, 1e4), length: 0.06 },
    ];
    const expected = await python(
      `
      import numpy as np
      from scipy.sparse import coo_array, csgraph
      from scipy.spatial import cKDTree
      output = []
      for case in input:
          points = np.reshape(case['points'], (-1, 3))
          pairs = cKDTree(points, boxsize=case.get('period')).query_pairs(case['length'], output_type='ndarray')
          labels = csgraph.connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(points),) * 2))[1]
          output.append(np.where(np.bincount(labels)[labels] >= 3, labels, -1))`,
      cases,
    );
    const [first, second] = await onBothDevices(() =>
      Array.fromAsync(cases, ({ points, length, period }) =>
        valuesOf(polydata({ points }).halos(length, { minSize: 3, period }), 'HaloId'),
      ),
    );
    expect(first.map(partition)).toEqual(expected.map(partition));
    expect(second).toEqual(first);
  });

  test('leave out NaN and ghost points, and work far from the origin', async () => {
    const points = [0, 0.125, 0.25, 0.375, NaN, 0.5, 0.625, 0.75].map((x) => [6e6 + x, 0, 0]);
    const found = polydata({ points, pointData: { vtkGhostType: Uint8Array.of(0, 0, 1, 0, 0, 0, 0, 0) } }).halos(
      0.125,
      { minSize: 2 },
    );
    expect(await valuesOf(found, 'HaloId')).toEqual([1, 1, -1, 0, -1, 0, 0, 0]);
    expect(await valuesOf(found, 'HaloSizes')).toEqual([4, 2]);
  });
});

test('every operator takes every kind of grid, and an empty one', async () => {
  const empties = [
    await wavelet().contour(1000),
    await wavelet().threshold([1000, 1001]),
    unstructured({ points: [], cells: [], types: 12 }),
  ];
  const operators = {
    smooth: [],
    normals: [],
    clean: [],
    decimate: [0.5],
    merge: [],
    checkMesh: [],
    connectivity: [],
    largestRegion: [],
    halos: [1],
  };
  for (const [name, args] of Object.entries(operators)) {
    for (const empty of empties) expect((await empty[name](...args)).pointCount, name).toBe(0);
    for (const kind of ['flat image', 'curvilinear', 'mixed cells', 'polydata']) {
      const result = await grids[kind]()[name](...args);
      const { connectivity } = await result.cells();
      expect(
        connectivity.every((id) => id < result.pointCount),
        `${name} of ${kind}`,
      ).toBe(true);
      expect([(await result.values('level')).length, (await result.values('id')).length], `${name} of ${kind}`).toEqual(
        [result.pointCount, result.cellCount],
      );
    }
  }
  for (const empty of empties) expect((await empty.cap()).pointCount).toBe(0);
});
