import { CellType, image, multiblock, polydata, rectilinear, unstructured } from 'isoflux';
import { expect, test } from 'vitest';
import { gridOf, notched, range, saveAll, sheets, solids, triples, VTK, worst } from '../field/grids.ts';
import { onEachDevice } from '../support/devices.ts';
import { python, seededRandom, temporaryFolder } from '../support/index.ts';

const linear = (x, y, z) => 1 + 2 * x - 3 * y + 5 * z;
const random = seededRandom(3);
const scattered = range(300, () => range(3, () => 1.2 * random() - 0.1));
const walls = range(27, (at) => [at % 3, Math.floor(at / 3) % 3, Math.floor(at / 9)].map((index) => index / 2));
const isInside = (point) => point.every((part) => part >= 0 && part <= 1);
const expected = (points) => points.map((point) => (isInside(point) ? linear(...point) : NaN));
const valuesAt = async (data, points, name = 'f') => (await data.sample(points)).values(name);

onEachDevice(() => {
  test.each(Object.keys({ ...solids, ...sheets }))('%s gives a linear field back, and NaN outside', async (kind) => {
    const grid = await gridOf(kind, { f: linear });
    let points = [
      ...scattered,
      ...walls,
      ...triples(await grid.points()).map((point) => point.map((x) => +x.toFixed(9))),
    ];
    if (kind in sheets) points = points.map(([x, y]) => [x, y, 0]).concat([[0.5, 0.5, -0.01]]);
    expect(worst(await valuesAt(grid, points), expected(points))).toBeLessThan(1e-5);
  });

  test.each(['image', 'rectilinear', 'curvilinear'])('%s is as exact far away, tiny or huge', async (kind) => {
    for (const [shift, scale] of [
      [6e6 + 0.3, 1],
      [0, 1e-12],
      [0, 1e20],
    ]) {
      const grid = await gridOf(kind, { f: linear }, {}, { shift, scale });
      const points = scattered.map((point) => point.map((part) => shift + scale * part));
      expect(worst(await valuesAt(grid, points), expected(scattered))).toBeLessThan(1e-5);
    }
  });

  test('labels take the nearest value, cell data its cell, and a NaN spoils only where it has weight', async () => {
    const grid = image({
      dimensions: [3, 2],
      pointData: {
        f: Float32Array.of(1, 2, NaN, 1, 2, 3),
        label: { values: Int16Array.of(1, 9, 4, 1, 9, 4), categorical: true },
      },
      cellData: { f: Float32Array.of(10, 20), kind: ['sand', 'clay'] },
    });
    const result = await grid.sample([
      [0.4, 0, 0],
      [0.6, 1, 0],
      [1.5, 0.5, 0],
      [1.5, 1, 0],
      [9, 0, 0],
    ]);
    expect(worst(await result.values('f'), [1.4, 1.6, NaN, 2.5, NaN])).toBeLessThan(1e-6);
    expect(await result.values('f (cell)')).toEqual(Float32Array.of(10, 10, 20, 20, NaN));
    expect(await result.values('label')).toEqual(Int16Array.of(1, 9, 9, 9, 0));
    expect(await result.values('vtkValidPointMask')).toEqual(Uint8Array.of(1, 1, 1, 1, 0));
    expect(result.strings('kind')).toEqual(['sand', 'sand', 'clay', 'clay', '']);
  });

  test('a multiblock is sampled as one, and a blanked cell is outside', async () => {
    const far = await gridOf(
      'curvilinear',
      { f: linear },
      { vtkGhostType: (cell) => (cell === 0 ? 32 : 0) },
      { shift: 1 },
    );
    const both = multiblock({ near: await gridOf('image', { f: linear }), far });
    const values = await valuesAt(both, [
      [0.5, 0.5, 0.5],
      [1.5, 1.5, 1.5],
      [1.05, 1.05, 1.05],
      [0.5, 1.5, 0.5],
    ]);
    expect(worst(values, [3, 3, NaN, NaN])).toBeLessThan(1e-5);
  });

  test('longitude wraps, across the seam too', async () => {
    const axisUnits = ['degrees_east', 'degrees_north', ''];
    const pointData = { f: Float32Array.of(0, 1, 2, 3, 0, 1, 2, 3) };
    const globe = rectilinear({ x: [0, 90, 180, 270], y: [10, -10], axisUnits, pointData });
    expect(
      worst(
        await valuesAt(globe, [
          [-90, 0, 0],
          [315, 0, 0],
          [405, 0, 0],
        ]),
        [3, 1.5, 0.5],
      ),
    ).toBeLessThan(1e-6);
  });
});

test('interpolation agrees with VTK for a field that is not linear', async () => {
  const curved = { f: (x, y, z) => Math.sin(3 * x + y) * Math.cos(2 * z) };
  const grids = {};
  for (const kind of ['image', 'curvilinear', 'tetrahedra', 'mixed']) grids[kind] = await gridOf(kind, curved);
  const points = scattered.filter(isInside);
  const reference = await python(
    `${VTK}
at = vtk.vtkPolyData()
at.SetPoints(vtk.vtkPoints())
at.GetPoints().SetData(numpy_to_vtk(np.array(input['points'])))
output = {kind: flat(run(vtk.vtkProbeFilter(), at, SourceData=grid, ComputeTolerance=False, Tolerance=1e-9).GetPointData(), 'f') for kind, grid in grids.items()}`,
    { files: await saveAll(temporaryFolder(), grids), points },
  );
  for (const [kind, grid] of Object.entries(grids))
    expect(worst(await valuesAt(grid, points), reference[kind]), kind).toBeLessThan(2e-4);
});

test('a mesh graded over five decades is searched correctly', async () => {
  const ticks = range(24, (at) => (at === 0 ? 0 : 10 ** (-5 + (5 * at) / 23)));
  const lattice = rectilinear({ x: ticks, y: ticks, z: ticks });
  const cells = await lattice.cells();
  const cellData = { id: Float32Array.from(range(lattice.cellCount)) };
  const mesh = unstructured({
    points: await lattice.points(),
    cells: cells.connectivity,
    types: CellType.hexahedron,
    cellData,
  });
  const middles = range(500, () => range(3, () => random.integer(0, 22)));
  const points = middles.map((index) => index.map((at) => (ticks[at] + ticks[at + 1]) / 2));
  expect([...(await valuesAt(mesh, points, 'id'))]).toEqual(middles.map(([i, j, k]) => i + 23 * (j + 23 * k)));
});

test('the notch of a concave polygon is outside, and lines and vertices are found', async () => {
  const corners = [...notched, [5, 0], [6, 1], [7, 1], [9, 9]];
  const points = corners.map(([x, y]) => [x, y, 0]);
  const pointData = { f: Float32Array.from(points, (point) => linear(...point)) };
  const data = polydata({ points, vertices: [[11]], lines: [[8, 9, 10]], polygons: [range(8)], pointData });
  const inside = [
    [0.4, 2.7, 0],
    [1.4, 0.3, 0],
    [5.5, 0.5, 0],
    [6.25, 1, 0],
    [9, 9, 0],
  ];
  const values = await valuesAt(data, [...inside, [1.3, 2.1, 0], [5.5, 0.6, 0]]);
  expect(worst(values, [...inside.map((point) => linear(...point)), NaN, NaN])).toBeLessThan(1e-5);
});

test('along a line and onto a grid, with float64 and with many components', async () => {
  const wide = (...point) => range(11, (k) => k + linear(...point));
  const grid = await gridOf('tetrahedra', { f: linear, wide }, {}, { Type: Float64Array });
  const line = await grid.sampleOverLine([0, 0, 0], [1, 1, 1], { count: 5 });
  expect([line.pointCount, line.cellCount]).toEqual([5, 1]);
  expect(await line.values('f')).toBeInstanceOf(Float64Array);
  expect(worst(await line.values('wide'), range(5, (at) => wide(at / 4, at / 4, at / 4)).flat())).toBeLessThan(1e-5);
  const volume = await grid.resample([3, 4, 5], { fields: 'f' });
  expect(volume.fields.map(({ name }) => name)).toEqual(['f']);
  expect(
    worst(
      await volume.values(),
      triples(await volume.points()).map((point) => linear(...point)),
    ),
  ).toBeLessThan(1e-5);
});

test('empty inputs give NaN or nothing, and mistakes are named', async () => {
  const grid = await gridOf('image', { f: linear });
  const empty = await grid.contour(1e9, { normals: false });
  expect(await valuesAt(empty, [0, 0, 0])).toEqual(Float32Array.of(NaN));
  expect((await grid.sample(empty)).pointCount).toBe(0);
  expect(() => grid.sample([1, 2])).toThrow(/'at' must be a Dataset, a Pipeline, or positions/);
  await expect(grid.sample([0, 0, 0], { fields: 'g' })).rejects.toThrow("no field 'g'. The fields are: 'f'.");
});
