import path from 'node:path';
import { configure, fromFunction, image, polydata, read } from 'isoflux';
import { beforeAll, describe, expect, test } from 'vitest';
import { latticePoints, upTo } from '../extract/grids.ts';
import { onBothDevices } from '../support/devices.ts';
import { corpus, python, seededRandom, temporaryFolder } from '../support/index.ts';
import { areaOf, areaVector, dot, edgeFaults, largestGap, meshOf, tuples, volumeOf } from '../support/meshes.ts';
import { ball, eulerOf, fromMesh, isWatertight, partOf, torus } from './shapes.ts';

const VTK = `
import numpy as np, vtk
from vtk.util.numpy_support import vtk_to_numpy

def run(algorithm, data=None, **settings):
    if data is not None:
        algorithm.SetInputData(data)
    for name, value in settings.items():
        getattr(algorithm, 'Set' + name)(value)
    algorithm.Update()
    return algorithm.GetOutput()
`;

const countsOf = async (surface) => {
  const report = await surface.checkMesh();
  return Promise.all(
    ['OpenEdges', 'NonManifoldEdges', 'FlippedEdges'].map(async (name) => (await report.values(name))[0]),
  );
};

/** A ball from a mask, and so with steps. */
const roughBall = () => fromFunction((x, y, z) => (Math.hypot(x, y, z) < 0.8 ? 1 : 0), { size: 32 }).contour(0.5);

const spreadOf = ({ points }) => {
  const radii = points.map((point) => Math.hypot(...point));
  const mean = radii.reduce((a, b) => a + b) / radii.length;
  return Math.sqrt(radii.reduce((sum, radius) => sum + (radius - mean) ** 2, 0) / radii.length);
};

const noise = (seed, size = 9) => {
  const random = seededRandom(seed);
  return image({ dimensions: [size, size, size], pointData: Float32Array.from(upTo(size ** 3), () => random()) });
};

beforeAll(() => void configure({ device: 'workers' }));

test('smoothing, normals and the error of decimation agree with VTK', async () => {
  const [rough, ring] = [await roughBall(), await torus(48)];
  const files = ['rough', 'ring', 'light'].map((name) => path.join(temporaryFolder(), `${name}.vtp`));
  for (const [at, surface] of [rough, ring, ring.decimate(0.9)].entries()) await surface.save(files[at]);
  const expected = await python(
    `${VTK}
rough, ring, light = (run(vtk.vtkXMLPolyDataReader(), FileName=file) for file in input)
def error(mesh):
    distance = vtk.vtkImplicitPolyDataDistance()
    distance.SetInput(mesh)
    return np.sqrt(np.mean([distance.EvaluateFunction(point) ** 2 for point in vtk_to_numpy(ring.GetPoints().GetData())]))
rough.GetPointData().SetNormals(None)
output = dict(
    smooth=vtk_to_numpy(run(vtk.vtkWindowedSincPolyDataFilter(), rough).GetPoints().GetData()).ravel(),
    laplacian=vtk_to_numpy(run(vtk.vtkConstrainedSmoothingFilter(), rough, NumberOfIterations=5, RelaxationFactor=0.5, ConstraintDistance=9).GetPoints().GetData()).ravel(),
    normals=vtk_to_numpy(run(vtk.vtkPolyDataNormals(), rough, Splitting=False).GetPointData().GetNormals()).ravel(),
    errors=[error(light), error(run(vtk.vtkDecimatePro(), ring, TargetReduction=0.9, PreserveTopology=True))])`,
    files,
  );
  // A cell is 0.065 wide. VTK's weights add up to 1 only within 0.1%.
  expect(largestGap(await (await rough.smooth()).points(), expected.smooth)).toBeLessThan(2e-3);
  expect(
    largestGap(await (await rough.smooth({ method: 'laplacian', iterations: 5 })).points(), expected.laplacian),
  ).toBeLessThan(1e-5);
  expect(largestGap(await (await rough.normals()).values('Normals'), expected.normals)).toBeLessThan(1e-5);
  expect(expected.errors[0]).toBeLessThan(expected.errors[1]);
});

describe('smooth', () => {
  test('takes out the steps and keeps the volume', async () => {
    const [before, after] = [await meshOf(await roughBall()), await meshOf(await roughBall().smooth())];
    expect(spreadOf(after)).toBeLessThan(0.6 * spreadOf(before));
    expect(volumeOf(after) / volumeOf(before)).toBeCloseTo(1, 2);
    expect(volumeOf(await meshOf(await roughBall().smooth({ method: 'laplacian' }))) / volumeOf(before)).toBeLessThan(
      0.96,
    );
  });

  test('does not depend on winding or position, and leaves open edges', async () => {
    const half = await partOf(roughBall(), (x) => x > 0);
    const smoothed = async (mesh) => (await fromMesh(mesh).smooth()).points();
    const expected = await smoothed(half);
    const mixed = { ...half, cells: half.cells.map((cell, at) => (at % 3 ? cell : cell.toReversed())) };
    expect(largestGap(await smoothed(mixed), expected)).toBeLessThan(1e-5);
    const far = await smoothed({ ...half, points: half.points.map(([x, y, z]) => [x + 6e6, y, z]) });
    expect(
      largestGap(
        far.map((value, at) => value - (at % 3 ? 0 : 6e6)),
        expected,
      ),
    ).toBeLessThan(1e-5);
    const rim = async (surface) => (await surface.checkMesh()).points();
    expect(await rim(fromMesh(half).smooth())).toEqual(await rim(fromMesh(half)));
  });

  test('straightens a zigzag between its ends', async () => {
    const points = upTo(41).map((at) => [at, at % 2 ? 0.25 : -0.25, 0]);
    const after = tuples(await (await polydata({ points, lines: [upTo(41)] }).smooth()).points());
    expect([after[0], after[40]]).toEqual([points[0], points[40]]);
    expect(Math.abs(after[20][1])).toBeLessThan(0.01);
    const pinned = await polydata({ points, lines: [upTo(41)], polygons: [[19, 20, 21]] }).smooth();
    expect(tuples(await pinned.points())[20]).toEqual(points[20]);
  });
});

describe('normals', () => {
  test('orient restores the winding of each piece, and flip reverses it', async () => {
    const mesh = await meshOf(await noise(1).contour(0.5, { cap: true }).clean().largestRegion());
    const mixed = fromMesh({ ...mesh, cells: mesh.cells.map(([a, b, c], at) => (at % 4 ? [a, b, c] : [a, c, b])) });
    expect((await meshOf(await mixed.normals({ orient: true }))).cells).toEqual(mesh.cells);
    expect(volumeOf(await meshOf(await mixed.normals({ orient: true, flip: true })))).toBeCloseTo(-volumeOf(mesh), 4);
  });

  test('are those of strips and concave polygons, and zero for other cells', async () => {
    const points = [...latticePoints([2, 3, 1]), [0.9, 0.5, 0]];
    const flat = await polydata({
      points,
      lines: [[0, 1]],
      polygons: [[0, 6, 2, 3, 1]],
      strips: [[0, 1, 2, 3, 4]],
      cellData: [7, 8, 9],
    }).normals({ association: 'cell' });
    expect(tuples(await flat.values('Normals')).map(([, , z]) => z)).toEqual([0, -1, 1, 1, 1]);
    expect([...(await flat.values('values'))]).toEqual([7, 8, 9, 9, 9]);
  });
});

test('checkMesh counts and shows each kind of fault', async () => {
  const { points, cells } = await meshOf(await ball());
  expect((await ball().checkMesh()).notes[0]).toMatch(/^The surface is watertight/);
  expect(await countsOf(fromMesh({ points, cells: cells.slice(1) }))).toEqual([3, 0, 0]);
  expect(await countsOf(fromMesh({ points, cells: [cells[0].toReversed(), ...cells.slice(1)] }))).toEqual([0, 0, 3]);
  const finned = fromMesh({
    points: [...points, [0, 0, 0]],
    cells: [...cells, [cells[0][0], cells[0][1], points.length]],
  });
  expect(await countsOf(finned)).toEqual([2, 1, 0]);
  expect([...(await (await finned.checkMesh()).values('Fault'))]).toEqual([2, 1, 1]);
});

describe('decimate', () => {
  test('reaches its target and keeps the shape, the genus and the fields', async () => {
    const before = await meshOf(await torus(48));
    const fields = {
      pointData: { x: before.points.map(([x]) => x) },
      cellData: { id: Int32Array.from(upTo(before.cells.length)) },
    };
    const light = await fromMesh(before, fields).decimate(0.8);
    const after = await meshOf(light);
    expect(Math.abs(after.cells.length - 0.2 * before.cells.length)).toBeLessThan(2);
    expect([isWatertight(after), eulerOf(after)]).toEqual([true, 0]);
    expect(volumeOf(after) / volumeOf(before)).toBeGreaterThan(0.97);
    expect([...(await light.values('x'))]).toEqual(after.points.map(([x]) => x));
    const ids = await light.values('id');
    expect(
      after.cells.every((cell, at) => dot(areaVector(after, cell), areaVector(before, before.cells[ids[at]])) > 0),
    ).toBe(true);
  });

  test.each([1, 2, 3, 4])('keeps the topology of random surface %i, however far it goes', async (seed) => {
    const surface = await noise(seed, 12)
      .contour(0.3 + 0.1 * seed, { cap: true })
      .clean();
    const light = await surface.decimate(0.999);
    const [before, after] = [await meshOf(surface), await meshOf(light)];
    expect(after.cells.length).toBeLessThan(0.7 * before.cells.length);
    expect([isWatertight(after), eulerOf(after)]).toEqual([true, eulerOf(before)]);
    const sizes = await (await light.connectivity()).values('RegionSizes');
    expect(sizes.length).toBe((await (await surface.connectivity()).values('RegionSizes')).length);
    expect(sizes.at(-1)).toBeGreaterThanOrEqual(4);
    expect(light.notes[0]).toContain('No more can go');
  });

  test('keeps the corners of a box, and the rim of an open surface', async () => {
    const box = await meshOf(await image({ dimensions: [12, 12, 12] }).decimate(0.9));
    expect([isWatertight(box), box.cells.length]).toEqual([true, 144]);
    expect([areaOf(box), volumeOf(box)].map((value) => +value.toFixed(6))).toEqual([6 * 11 ** 2, 11 ** 3]);
    const half = fromMesh(await partOf(ball(), (x) => x > 0));
    const rim = async (surface) => (await surface.checkMesh()).points();
    expect(await rim(half.decimate(0.7))).toEqual(await rim(half));
    expect(() => half.decimate(1)).toThrow("'reduction' must be a number from 0");
  });
});

describe('cap', () => {
  const hasNoSliver = (mesh) => mesh.cells.every((cell) => Math.hypot(...areaVector(mesh, cell)) > 1e-9);

  test('closes a cut through a hollow shape with rings, and so adds up to the whole', async () => {
    const onion = fromFunction(
      (x, y, z) => Math.cos(9 * Math.hypot(x, y, z)) - 9 * Math.max(Math.hypot(x, y, z) - 0.8, 0),
      { size: 40 },
    ).contour(0.1);
    const plane = { normal: [1, 2, 3], origin: [0.02, 0, 0] };
    const halves = await Promise.all(
      ['below', 'above'].map(async (keep) => meshOf(await onion.clip({ ...plane, keep }).cap())),
    );
    expect(halves.map(isWatertight)).toEqual([true, true]);
    const whole = await meshOf(await onion);
    expect(volumeOf(halves[0]) + volumeOf(halves[1])).toBeCloseTo(volumeOf(whole), 5);
    const [inner, middle, outer] = [Math.acos(0.1) / 9, (2 * Math.PI - Math.acos(0.1)) / 9, 0.828];
    const section = (areaOf(halves[0]) + areaOf(halves[1]) - areaOf(whole)) / 2;
    expect(section / (Math.PI * (outer ** 2 - middle ** 2 + inner ** 2))).toBeCloseTo(1, 1);
  });

  test('uses every point of straight and concave rims', async () => {
    const mask = latticePoints([7, 7, 2], (x, y) => +(x < 2 || y < 2 || (x > 3 && y > 3 && (x !== 5 || y !== 5))));
    const solid = await meshOf(
      await image({ dimensions: [8, 8, 3], cellData: mask })
        .threshold([1, 1])
        .surface(),
    );
    const cells = solid.cells.filter((cell) => cell.some((id) => solid.points[id][2] < 2));
    const closed = await fromMesh({ ...solid, cells }, { cellData: { side: cells.map(() => 5) } }).cap();
    const mesh = await meshOf(closed);
    expect([isWatertight(mesh), hasNoSliver(mesh)]).toEqual([true, true]);
    expect([areaOf(mesh), volumeOf(mesh)].map((value) => +value.toFixed(6))).toEqual([
      areaOf(solid),
      Math.round(volumeOf(solid)),
    ]);
    expect(new Set(await closed.values('side'))).toEqual(new Set([5]));
  });

  test.each([1, 2, 3, 4, 5, 6])('makes random surface %i watertight', async (seed) => {
    const random = seededRandom(seed);
    const mesh = await meshOf(await noise(seed).contour(0.5));
    const torn = fromMesh({ ...mesh, cells: mesh.cells.filter(() => random() > 0.05 * (seed - 1)) });
    expect(edgeFaults(await meshOf(await torn.cap()))).toEqual({ open: 0, repeated: 0 });
  });

  test('asks for one winding', async () => {
    const { points, cells } = await partOf(ball(), (x) => x > 0);
    await expect(fromMesh({ points, cells: [cells[0].toReversed(), ...cells.slice(1)] }).cap()).rejects.toThrow(
      'normals({ orient: true })',
    );
  });
});

test('both devices give the same meshes', async () => {
  const open = fromMesh(await partOf(torus(), (x) => x > -0.3));
  const [first, second] = await onBothDevices(async () => {
    const closed = await open.clean().cap().largestRegion().normals({ orient: true }).smooth();
    return {
      closed: await meshOf(closed),
      normals: await closed.values('Normals'),
      light: await meshOf(await closed.decimate(0.7)),
      counts: await countsOf(open),
    };
  });
  expect([second.closed.cells, second.counts]).toEqual([first.closed.cells, first.counts]);
  expect(largestGap(second.closed.points.flat(), first.closed.points.flat())).toBeLessThan(1e-5);
  expect(largestGap(second.normals, first.normals)).toBeLessThan(1e-3);
  expect([isWatertight(second.light), second.light.cells.length]).toEqual([true, first.light.cells.length]);
  expect(volumeOf(second.light) / volumeOf(first.light)).toBeCloseTo(1, 2);
});

test.skipIf(!corpus.present)('a head CT becomes an STL file that a printer accepts', async () => {
  const bone = read(corpus.file('nrrd/headsq/quarter.nhdr')).contour(1150.5, { cap: true }).clean().largestRegion();
  const file = path.join(temporaryFolder(), 'skull.stl');
  await bone.smooth().decimate(0.5).save(file);
  const found = await python(
    `${VTK}
mesh = run(vtk.vtkSTLReader(), FileName=input)
corners = vtk_to_numpy(mesh.GetPolys().GetConnectivityArray()).reshape(-1, 3)
a, b, c = vtk_to_numpy(mesh.GetPoints().GetData()).astype(float)[corners.T]
edges = {(p, q) for p, q in zip(corners.ravel(), np.roll(corners, -1, 1).ravel())}
regions = vtk.vtkPolyDataConnectivityFilter()
run(regions, mesh, ExtractionMode=5)
output = dict(
    facets=[len(corners), int(np.fromfile(input, np.uint32, 1, offset=80)[0])],
    faults=run(vtk.vtkFeatureEdges(), mesh, FeatureEdges=False).GetNumberOfCells(),
    wound=len(edges) == corners.size and all((q, p) in edges for p, q in edges),
    smallest=np.linalg.norm(np.cross(b - a, c - a), axis=1).min(),
    shells=regions.GetNumberOfExtractedRegions(),
    volume=np.einsum('ij,ij', a, np.cross(b, c)) / 6)`,
    file,
  );
  expect(found).toMatchObject({ faults: 0, wound: true, shells: 1, facets: [found.facets[1], found.facets[1]] });
  expect(found.smallest).toBeGreaterThan(0);
  expect(Math.abs(found.volume / volumeOf(await meshOf(await bone)) - 1)).toBeLessThan(0.03);
});
