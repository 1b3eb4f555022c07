import { image, polydata, read, seeds } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { hostMemory, takePeak } from '../../filters/device/arenas.ts';
import { onEachDevice } from '../support/devices.ts';
import { corpus, python } from '../support/index.ts';
import { areaOf, areaVector, dot, edgeFaults, largestGap, meshOf, minus, tuples, volumeOf } from '../support/meshes.ts';
import {
  alongHelix,
  CUBE,
  cubeAs,
  distance,
  farthest,
  helix,
  imageOver,
  linesIn,
  pointsOf,
  valuesOf,
} from './fields.ts';

const cube = (velocity = helix, options = {}) => imageOver([9, 9, 9], CUBE, velocity, options);

onEachDevice(() => {
  test('streamlines need no step size, go both ways, and carry fields', async () => {
    const given = [
      [0.5, 0, -0.5],
      [5, 5, 5],
      [0, 0.2, 0.9],
    ];
    const layer = { values: Int32Array.from({ length: 729 }, (_, id) => 10 * Math.floor(id / 81)), categorical: true };
    const lines = await cube(helix, { pointData: { layer } }).streamlines(given, { direction: 'both' });
    expect(await valuesOf(lines, 'SeedIds')).toEqual([0, 2, 0, 2]);
    expect(await valuesOf(lines, 'ReasonForTermination')).toEqual([1, 1, 1, 1]);
    const [points, times, { offsets }] = [
      await pointsOf(lines),
      await valuesOf(lines, 'IntegrationTime'),
      await lines.cells(),
    ];
    expect(
      largestGap(
        Array.from(offsets.slice(1), (end) => times[end - 1]),
        [15, 1, -5, -19],
      ),
    ).toBeLessThan(1e-3);
    const seedOf = (at) => given[offsets.findLastIndex((first) => first <= at) % 2 === 0 ? 0 : 2];
    expect(
      farthest(
        points,
        times.map((time, at) => alongHelix(seedOf(at), time)),
      ),
    ).toBeLessThan(1e-4);
    expect(
      farthest(
        tuples(await lines.values('velocity')),
        points.map((point) => helix(...point)),
      ),
    ).toBeLessThan(1e-6);
    const layers = await valuesOf(lines, 'layer');
    expect(layers.every((value, at) => value % 10 === 0 && Math.abs(value / 40 - 1 - points[at][2]) < 0.1251)).toBe(
      true,
    );
  });

  test('a tube is closed, faces outward and has the volume of its polygon times its length', async () => {
    const points = Array.from({ length: 60 }, (_, at) => alongHelix([1, 0, 0], at / 10));
    const input = polydata({
      points,
      vertices: [[3]],
      lines: [[...points.keys()].toSpliced(5, 0, 5)],
      pointData: { index: Int32Array.from(points.keys()) },
      cellData: { id: Int32Array.of(4, 5) },
    });
    const tubes = await input.tube({ radius: 0.05, sides: 6 });
    const mesh = await meshOf(tubes);
    expect(Object.values(edgeFaults(mesh)).filter(Boolean)).toEqual([]);
    expect(volumeOf(mesh) / (1.5 * Math.sqrt(3) * 0.05 ** 2 * 5.9 * Math.hypot(1, 0.1))).toBeCloseTo(1, 2);
    const [indices, normals] = [await valuesOf(tubes, 'index'), tuples(await tubes.values('Normals'))];
    expect(
      farthest(
        mesh.points.map((point, at) => minus(point, points[indices[at]]).map((value) => value / 0.05)),
        normals,
      ),
    ).toBeLessThan(1e-4);
    expect(new Set(await valuesOf(tubes, 'id'))).toEqual(new Set([5]));
  });
});

test('memory follows the points that are made, and not seeds times steps', async () => {
  const field = cube(() => [1, 0, 0]);
  takePeak();
  const before = hostMemory().inUse;
  const lines = await field.streamlines(seeds.random(5000, { bounds: [-1, 0.9, -1, 1, -1, 1] }), { steps: 1e8 });
  expect(lines.cellCount).toBe(5000);
  expect(takePeak() - before).toBeLessThan(20e6);
});

test('a line is broken at a periodic seam, unless it is not wrapped', async () => {
  const run = async (wrap) =>
    linesIn(await cube(() => [1, 0, 0]).streamlines([0.05, 0, 0], { dt: 0.1, steps: 30, periodic: 'x', wrap }));
  expect((await run(true)).map(({ length }) => length)).toEqual([10, 20, 2]);
  expect((await run(false)).map((line) => +line.at(-1)[0].toFixed(4))).toEqual([3.05]);
});

test('seeds that all miss give an empty result that says why, and so does its tube', async () => {
  const lines = await cube().streamlines([9, 9, 9]);
  expect(lines.fields.map(({ name }) => name)).toEqual([
    'velocity',
    'IntegrationTime',
    'SeedIds',
    'ReasonForTermination',
  ]);
  expect(lines.notes.join(' ')).toMatch(/1 of 1 seeds are outside.*Empty/);
  expect((await lines.tube()).notes.at(-1)).toBe('Empty: the input has no lines.');
  expect((await cube().streamlines([])).notes.at(-1)).toBe('Empty: there are no seeds.');
  await expect(cube().tube()).rejects.toThrow(/takes polydata with lines/);
});

test('a ribbon lies flat, or twists at half the vorticity', async () => {
  const spin = {
    values: Float32Array.from({ length: 3 * 729 }, (_, at) => (at % 3 === 0 ? Math.PI : 0)),
    components: 3,
  };
  const lines = cube((x, y, z) => [1, (-z * Math.PI) / 2, (y * Math.PI) / 2], { pointData: { spin } }).streamlines(
    [-0.5, 0, 0],
    { field: 'velocity', dt: 0.1, steps: 10 },
  );
  const flat = await meshOf(await lines.ribbon({ width: 0.2 }));
  expect(areaOf(flat)).toBeCloseTo(0.2, 5);
  expect(flat.cells.every((cell) => areaVector(flat, cell)[2] > 0.0199)).toBe(true);
  const twisted = await pointsOf(lines.ribbon({ width: 0.2, vorticity: 'spin' }));
  expect(
    farthest(
      [twisted[0], twisted.at(-2)],
      [
        [-0.5, 0.1, 0],
        [0.5, 0, 0.1],
      ],
    ),
  ).toBeLessThan(1e-5);
});

describe('Poincaré sections', () => {
  const slowHelix = (x, y) => [-y, x, 0.01];
  onEachDevice(() =>
    test('find each turn of a helix, and not the seed that lies on the plane', async () => {
      const section = await cube(slowHelix).poincare(
        [
          [0.5, 0, 0],
          [0, -0.3, 0.9],
        ],
        { normal: 'y', crossings: 3 },
      );
      const turns = [1, 2, 3].map((turn) => [0.5, 0, 0.02 * Math.PI * turn]);
      expect(
        farthest(await pointsOf(section), [...turns, [0.3, 0, 0.9 + 0.005 * Math.PI], [0.3, 0, 0.9 + 0.025 * Math.PI]]),
      ).toBeLessThan(1e-4);
      expect(await valuesOf(section, 'SeedIds')).toEqual([0, 0, 0, 1, 1]);
      expect((await valuesOf(section, 'IntegrationTime'))[2]).toBeCloseTo(6 * Math.PI, 3);
    }),
  );

  test('count the seam of a periodic axis, from the side that is asked for', async () => {
    const options = { normal: 'z', origin: [0, 0, -1], periodic: 'z', crossings: 4, dt: 0.1, steps: 1000 };
    const crossed = await pointsOf(cube().poincare([0.5, 0, 0], options));
    const expected = [10, 30, 50, 70].map((time) => [...alongHelix([0.5, 0, 0], time).slice(0, 2), -1]);
    expect(farthest(crossed, expected)).toBeLessThan(1e-3);
    expect((await cube().poincare([0.5, 0, 0], { ...options, side: 'negative' })).notes.at(-1)).toMatch(
      /no particle crossed/,
    );
  });
});

describe('stream surfaces', () => {
  onEachDevice(() =>
    test('a curve in a widening flow gains lines, and sweeps the area that it should', async () => {
      const sheet = await cube((x, y) => [1, 2 * y, 0]).streamSurface(seeds.line([-1, -0.04, 0], [-1, 0.04, 0], 2), {
        time: 1.5,
        gap: 0.1,
      });
      const mesh = await meshOf(sheet);
      expect(areaOf(mesh) / (0.04 * (Math.exp(3) - 1))).toBeCloseTo(1, 1.7);
      expect(mesh.cells.every((cell) => areaVector(mesh, cell)[2] > 0)).toBe(true);
      expect(mesh.points.filter(([x]) => x === -1).length).toBeGreaterThanOrEqual(9);
    }),
  );

  test('it tears at a saddle, and a closed curve gives a sleeve', async () => {
    const torn = await meshOf(
      await cube((x, y) => [-x, y, 0]).streamSurface(
        [
          [0.9, -0.1, 0],
          [0.9, 0.13, 0],
        ],
        { gap: 0.1 },
      ),
    );
    expect(torn.cells.length).toBeGreaterThan(50);
    expect(
      Math.max(
        ...torn.cells.flatMap((cell) =>
          cell.map((id, at) => distance(torn.points[id], torn.points[cell[(at + 1) % 3]])),
        ),
      ),
    ).toBeLessThan(0.25);
    const square = [
      [0, 0, -1],
      [0.5, 0, -1],
      [0.5, 0.5, -1],
      [0, 0.5, -1],
    ];
    expect(areaOf(await meshOf(await cube(() => [0, 0, 1]).streamSurface(square, { closed: true })))).toBeCloseTo(4, 4);
  });
});

describe('seeds', () => {
  test('lie where they are asked to', async () => {
    expect(await pointsOf(seeds.line([6e6, 0, 0], [6e6 + 0.5, 1, 0], 3))).toEqual([
      [6e6, 0, 0],
      [6e6 + 0.25, 0.5, 0],
      [6e6 + 0.5, 1, 0],
    ]);
    expect(await pointsOf(seeds.points([[1, 2, 3]]))).toEqual([[1, 2, 3]]);
    const plane = await pointsOf(seeds.plane({ center: [1, 2, 3], normal: [1, 1, 2], width: 2, size: 3 }));
    expect(Math.max(...plane.map((point) => Math.abs(dot(minus(point, [1, 2, 3]), [1, 1, 2]))))).toBeLessThan(1e-5);
    expect(
      largestGap(
        [2, 6, 8].map((at) => distance(plane[0], plane[at])),
        [2, 2, Math.sqrt(8)],
      ),
    ).toBeLessThan(1e-5);
    const radii = async (options) =>
      (await pointsOf(seeds.sphere([1, 1, 1], 2, 800, options))).map((point) => distance(point, [1, 1, 1]));
    expect((await radii({ surface: true })).every((radius) => Math.abs(radius - 2) < 1e-5)).toBe(true);
    expect(Math.abs((await radii({})).filter((radius) => radius < 1).length - 100)).toBeLessThan(5);
  });

  test('without bounds they fill the field, and any dataset is seeds', async () => {
    const still = (given) => pointsOf(cube().advect(given, { dt: 1, steps: 0 }));
    expect(await still(seeds.grid([2, 1, 2]))).toEqual([
      [-1, 0, -1],
      [1, 0, -1],
      [-1, 0, 1],
      [1, 0, 1],
    ]);
    expect(await still(image({ dimensions: [2, 1, 1], spacing: [0.5, 1, 1] }))).toEqual([
      [0, 0, 0],
      [0.5, 0, 0],
    ]);
    const octants = Array(8).fill(0);
    for (const [x, y, z] of await still(seeds.random(8000))) octants[(x > 0) + 2 * (y > 0) + 4 * (z > 0)]++;
    expect(Math.max(...octants.map((count) => Math.abs(count - 1000)))).toBeLessThan(120);
    expect(await pointsOf(seeds.random(5, { seed: 3 }))).toEqual(await pointsOf(seeds.random(5, { seed: 3 })));
    expect(await pointsOf(seeds.random(5, { seed: 3 }))).not.toEqual(await pointsOf(seeds.random(5, { seed: 4 })));
  });
});

test('default steps on a mesh follow its cells', async () => {
  const [line] = await linesIn(await cubeAs('tetrahedra', helix).streamlines([0.5, 0, -0.5], { time: 6 }));
  expect(distance(line.at(-1), alongHelix([0.5, 0, -0.5], 6))).toBeLessThan(1e-3);
  expect(line.length).toBeGreaterThan(8);
  expect(line.length).toBeLessThan(40);
});

const TRACER = `
  import vtk
  from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy
  import numpy as np
  output = []
  for case in input:
      reader = vtk.vtkDataSetReader()
      reader.SetFileName(case['file'])
      reader.ReadAllScalarsOn()
      reader.ReadAllVectorsOn()
      reader.Update()
      seeds = vtk.vtkPolyData()
      seeds.SetPoints(vtk.vtkPoints())
      seeds.GetPoints().SetData(numpy_to_vtk(np.reshape(case['seeds'], (-1, 3)), deep=True))
      tracer = vtk.vtkStreamTracer()
      tracer.SetInputData(reader.GetOutput())
      tracer.SetSourceData(seeds)
      tracer.SetInputArrayToProcess(0, 0, 0, 0, case['field'])
      tracer.SetInterpolatorTypeToCellLocator()
      tracer.SetIntegratorTypeToRungeKutta4()
      tracer.SetIntegrationStepUnit(vtk.vtkStreamTracer.LENGTH_UNIT)
      tracer.SetInitialIntegrationStep(case['length'] / 4000)
      tracer.SetMaximumPropagation(case['length'])
      tracer.SetMaximumNumberOfSteps(100000)
      tracer.Update()
      lines = tracer.GetOutput()
      last = vtk_to_numpy(lines.GetLines().GetOffsetsArray())[1:] - 1
      result = {name: vtk_to_numpy(lines.GetCellData().GetArray(name)) for name in ['SeedIds', 'ReasonForTermination']}
      result.update({name: vtk_to_numpy(lines.GetPointData().GetArray(name))[last].ravel() for name in ['IntegrationTime', case['scalar']]})
      output.append({**result, 'ends': vtk_to_numpy(lines.GetPoints().GetData())[last].ravel()})
`;

test.runIf(corpus.present)(
  'streamlines agree with vtkStreamTracer on the carotid, the office and the kitchen',
  async () => {
    const cases = [];
    for (const [name, field, scalar, center, radius, length] of [
      ['carotid', 'vectors', 'scalars', [133.1, 116.3, 5], 1, 10],
      ['office.binary', 'vectors', 'scalars', [0.3, 2.1, 0.5], 0.2, 5],
      ['kitchen', 'velocity', 'p1', [1.5, 2.5, 1.5], 0.3, 5],
    ]) {
      const given = await (await seeds.sphere(center, radius, 12)).points();
      cases.push({ file: corpus.file(`vtk-legacy/${String(name)}.vtk`), field, scalar, length, seeds: given });
    }
    const references = await python(TRACER, cases);
    for (const [at, { file, field, scalar, length, seeds: given }] of cases.entries()) {
      const [reference, data] = [references[at], await read(file)];
      const lines = await data.streamlines(given, { field, length, cellsPerStep: 0.05, tolerance: 1e-5 });
      expect(await valuesOf(lines, 'SeedIds')).toEqual(reference.SeedIds);
      expect(await valuesOf(lines, 'ReasonForTermination')).toEqual(reference.ReasonForTermination);
      const ends = Array.from((await lines.cells()).offsets.slice(1), (end) => end - 1);
      const last = (values) => ends.map((end) => values[end]);
      expect(farthest(last(await pointsOf(lines)), tuples(reference.ends)), file).toBeLessThan(length / 1000);
      const ratios = last(await lines.values('IntegrationTime')).map(
        (time, line) => time / reference.IntegrationTime[line],
      );
      expect(
        largestGap(
          ratios,
          ends.map(() => 1),
        ),
        file,
      ).toBeLessThan(0.01);
      const [low, high] = await data.range(scalar);
      expect(largestGap(last(await lines.values(scalar)), reference[scalar]), file).toBeLessThan((high - low) / 500);
    }
  },
);

test('fields of any width and type are sampled along a line, and cell fields and labels are not blended', async () => {
  const ramp = (Type, components, scale = 1) => ({
    values: Type.from(
      { length: 729 * components },
      (_, at) => scale * ((Math.floor(at / components) % 9) + (at % components)),
    ),
    components,
  });
  const pointData = { wide: ramp(Uint8Array, 50), exact: ramp(Float64Array, 2, 1e300) };
  const cellData = { zone: BigInt64Array.from({ length: 512 }, (_, cell) => 2n ** 60n + BigInt(cell % 8)) };
  const line = await cube(() => [1, 0, 0], { pointData, cellData }).streamlines([-0.9375, 0.1, 0.1], {
    field: 'velocity',
    dt: 0.25,
    steps: 1,
  });
  expect(
    largestGap(
      await line.values('wide'),
      [0.25, 1.25].flatMap((x) => Array.from({ length: 50 }, (_, at) => x + at)),
    ),
  ).toBeLessThan(1e-4);
  expect(
    largestGap(
      (await valuesOf(line, 'exact')).map((value) => value / 1e300),
      [0.25, 1.25, 1.25, 2.25],
    ),
  ).toBeLessThan(1e-6);
  expect(await valuesOf(line, 'zone')).toEqual([2n ** 60n, 2n ** 60n + 1n]);
});
