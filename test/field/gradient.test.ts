import { curvilinear, image, rectilinear } from 'isoflux';
import { expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';
import { python, temporaryFolder } from '../support/index.ts';
import { gridOf, range, saveAll, sheets, solids, triples, VTK, worst } from './grids.ts';

const J = [1, 2, 3, -4, 5, 6, 7, -8, 0.5];
const flow = (...point) => range(3, (row) => point.reduce((sum, part, axis) => sum + J[3 * row + axis] * part, 10));
const all = { vorticity: true, divergence: true, qCriterion: true };
const repeat = (count, tuple) => range(count, () => tuple).flat();

const R = 6371000;
const radians = (degrees) => (degrees * Math.PI) / 180;
const axisUnits = ['degrees_east', 'degrees_north', 'hPa'];
const [x, y] = [range(180, (at) => 2 * at), range(81, (at) => 80 - 2 * at)];
const places = y.flatMap((latitude) => x.map((longitude) => [radians(longitude), radians(latitude)]));
/** Rotation about an axis in the plane of the equator, plus a flow that diverges. */
const wind = {
  components: 2,
  values: Float32Array.from(
    places.flatMap(([lon, lat]) => [20 * Math.sin(lat) * Math.cos(lon), 5 * Math.cos(lat) - 20 * Math.sin(lon)]),
  ),
};

onEachDevice(() => {
  test.each(Object.keys(solids))('a linear flow on %s has its exact derivatives', async (kind) => {
    const result = await (await gridOf(kind, { flow })).gradient(all);
    const count = result.pointCount;
    expect(worst(await result.values('Gradients'), repeat(count, J))).toBeLessThan(1e-4);
    expect(worst(await result.values('Vorticity'), repeat(count, [-14, -4, -6]))).toBeLessThan(1e-4);
    expect(worst(await result.values('Divergence'), repeat(count, 6.5))).toBeLessThan(1e-4);
    expect(worst(await result.values('Q-criterion'), repeat(count, -26.25 / 2 + 8 - 21 + 48))).toBeLessThan(2e-3);
  });

  test('on the sphere, vorticity and divergence are analytic, across the seam too', async () => {
    const result = await rectilinear({ x, y, z: [500], axisUnits, pointData: { wind } }).gradient(all);
    // The first and the last latitude are one-sided.
    const inner = async (field) => (await result.values(field)).slice(180, -180).map((value) => value * R);
    const exact = (at) => places.slice(180, -180).map(([lon, lat]) => at(lon, lat));
    expect(
      worst(
        await inner({ name: 'Vorticity', component: 2 }),
        exact((lon, lat) => -40 * Math.cos(lat) * Math.cos(lon)),
      ),
    ).toBeLessThan(0.03);
    expect(
      worst(
        await inner('Divergence'),
        exact((_, lat) => -10 * Math.sin(lat)),
      ),
    ).toBeLessThan(0.03);
  });
});

test.each(Object.keys(sheets))('%s has derivatives within its plane', async (kind) => {
  const result = await (await gridOf(kind, { f: (x, y) => 2 * x - 3 * y }, {}, { shift: 6e6 })).gradient();
  expect(worst(await result.values('Gradients'), repeat(result.pointCount, [2, -3, 0]))).toBeLessThan(1e-4);
});

test('curved fields agree with VTK, on points and on cells', async () => {
  const curved = (x, y, z) => [Math.sin(3 * x + y), x * y * z, Math.cos(2 * z - x)];
  const grids = {};
  for (const kind of ['rectilinear', 'curvilinear', 'tetrahedra'])
    grids[kind] = await gridOf(kind, { v: curved }, { c: Math.sin });
  grids.hexahedra = await grids.curvilinear.threshold([-9, 9], { field: 'c' });
  const reference = await python(
    `${VTK}
def gradient(grid, association, name):
    made = vtk.vtkGradientFilter()
    made.SetInputArrayToProcess(0, 0, 0, association, name)
    return run(made, grid, ComputeQCriterion=name == 'v')
output = {kind: [flat(gradient(grid, 0, 'v').GetPointData(), name) for name in ['Gradients', 'Q-criterion']] + [
    flat(gradient(grid, 1, 'c').GetCellData(), 'Gradients'),
    flat(run(vtk.vtkCellDataToPointData(), grid).GetPointData(), 'c'),
    flat(run(vtk.vtkPointDataToCellData(), grid).GetCellData(), 'v')] for kind, grid in grids.items()}`,
    { files: await saveAll(temporaryFolder(), grids) },
  );
  for (const [kind, grid] of Object.entries(grids)) {
    const onPoints = await grid.gradient('v', { qCriterion: true });
    const ours = [
      await onPoints.values('Gradients'),
      await onPoints.values('Q-criterion'),
      await (await grid.gradient('c')).values('Gradients'),
      await (await grid.cellDataToPointData()).values('c'),
      await (await grid.pointDataToCellData()).values('v'),
    ];
    ours.forEach((values, at) => expect.soft(worst(values, reference[kind][at]), `${kind} ${at}`).toBeLessThan(1e-4));
  }
});

test('a curvilinear or unstructured sphere gives what a rectilinear one does', async () => {
  const lattice = rectilinear({ x, y, axisUnits, pointData: { wind } });
  const points = triples(await lattice.points()).map(([lon, lat]) => [lon > 180 ? lon - 360 : lon, lat, 0]);
  const bent = curvilinear({ dimensions: [180, 81], points, axisUnits, pointData: { wind } });
  const inner = async (data) =>
    (await (await data.gradient(all)).values('Divergence')).filter((_, at) => at % 180 > 0 && at % 180 < 179);
  expect(worst(await inner(bent), await inner(lattice)) * R).toBeLessThan(1e-3);
  expect(worst(await inner(bent.surface()), await inner(lattice)) * R).toBeLessThan(1e-3);
});

test('pressure is not a length, and mixed lengths are converted', async () => {
  const pointData = { f: { values: Float32Array.from(range(8, (at) => (at & 1) + 10 * (at >> 2))), units: 'K' } };
  const levels = await image({ dimensions: [2, 2, 2], pointData, axisUnits: ['m', 'm', 'hPa'] }).gradient();
  expect([...(await levels.values('Gradients'))].slice(0, 3)).toEqual([1, 0, 0]);
  expect(levels.notes.join()).toMatch(/z is not a length/);
  const mixed = await levels.mark({ axisUnits: ['km', 'km', 'm'] }).gradient('f');
  expect([...(await mixed.values('Gradients'))].slice(0, 3)).toEqual([1, 0, 10000]);
  expect(mixed.fields.at(-1).units).toBe('K/km');
  await expect(levels.mark({ axisUnits: ['degrees_east', 'm', 'm'] }).gradient('f')).rejects.toThrow(/x is in/);
  await expect(levels.warp({ field: 'f' }).gradient('f')).rejects.toThrow(/z is in 'hPa'/);
});

test('float64 keeps its digits, integers do not wrap, and a blanked point is a wall', async () => {
  const line = (values, more) => image({ dimensions: [values.length], spacing: 0.1, pointData: { values, ...more } });
  const slope = async (data) => (await data.gradient('values')).values({ name: 'Gradients', component: 0 });
  expect(
    worst(await slope(line(Float64Array.of(1, 1 + 2 ** -40, 1 + 2 ** -39))), repeat(3, 10 * 2 ** -40)),
  ).toBeLessThan(1e-26);
  expect([...(await slope(line(Uint32Array.of(4e9 + 2, 4e9 + 1, 4e9))))]).toEqual([-10, -10, -10]);
  const blanked = await slope(line(Float32Array.of(0, 1, 99, 3, 5), { vtkGhostType: Uint8Array.of(0, 0, 2, 0, 0) }));
  expect([blanked[1], blanked[3]]).toEqual([10, 20]);
});

test('a tensor has 27 derivatives, and wrong input is named', async () => {
  const grid = await gridOf('image', { t: (x) => range(9, (k) => k * x), label: () => 1 });
  expect(
    worst((await (await grid.gradient('t')).values('Gradients')).slice(0, 27), range(9, (k) => [k, 0, 0]).flat()),
  ).toBeLessThan(1e-5);
  await expect(grid.gradient('t', { vorticity: true })).rejects.toThrow(/needs a whole vector field/);
  await expect(grid.gradient('label')).rejects.toThrow(/would blend the labels in 'label'/);
});
