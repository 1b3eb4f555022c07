import {
  abcFlow,
  configure,
  image,
  multiblock,
  polydata,
  ReasonForTermination as Reason,
  rectilinear,
  seeds,
} from 'isoflux';
import { describe, expect, test } from 'vitest';
import { hostMemory, takePeak } from '../../filters/device/arenas.ts';
import { prefersGpu } from '../../filters/device/choose.ts';
import { advect } from '../../filters/flow/advect.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { onBothDevices, onEachDevice } from '../support/devices.ts';
import { largestGap } from '../support/meshes.ts';
import {
  alongHelix,
  CUBE,
  cubeAs,
  distance,
  evenly,
  farthest,
  helix,
  imageOver,
  latticePoints,
  pointsOf,
  sampled,
  valuesOf,
} from './fields.ts';

const cube = (velocity = helix, options = {}) => imageOver([9, 9, 9], CUBE, velocity, options);
const starts = [
  [0.5, 0, -0.5],
  [-0.2, 0.7, -0.8],
  [0.1, -0.3, -0.1],
];
const errorAfter = async (ends, time) =>
  farthest(
    await pointsOf(ends),
    starts.map((start) => alongHelix(start, time)),
  );
const reasonsOf = (ends) => valuesOf(ends, 'ReasonForTermination');

onEachDevice((device) => {
  test('RK4 converges at fourth order, and a closed orbit closes', async () => {
    const errors = [];
    for (const steps of [10, 20, 40, 1500])
      errors.push(await errorAfter(cube().advect(starts, { dt: (2 * Math.PI) / steps, steps }), 2 * Math.PI));
    expect(Math.log2(errors[0] / errors[1])).toBeCloseTo(4, 0.7);
    expect(Math.log2(errors[1] / errors[2])).toBeCloseTo(4, 0.7);
    expect(errors[3]).toBeLessThan(1e-5);
  });

  test('each particle says why it stopped, and one that leaves ends on the wall', async () => {
    const field = cube((x, y) => (y > 0.7 ? [0, 0, 0] : y < -0.7 && x > 0 ? [NaN, 0, 0] : [1, 0, 0]));
    const given = [
      [-1, 0, 0],
      [0.63, 0, 0.2],
      [0, 0.9, 0],
      [-0.5, -0.9, 0],
      [3, 0, 0],
      [1, 0, 0],
    ];
    const ends = await field.advect(given, { dt: 0.1, steps: 10 });
    expect(ends.device).toBe(device);
    const { outOfSteps, outOfDomain, stagnation, notANumber } = Reason;
    expect(await reasonsOf(ends)).toEqual([outOfSteps, outOfDomain, stagnation, notANumber, outOfDomain, outOfDomain]);
    const points = await pointsOf(ends);
    expect(farthest(points.toSpliced(3, 1), [[0, 0, 0], [1, 0, 0.2], given[2], given[4], given[5]])).toBeLessThan(1e-6);
    expect(points[3][0]).toBeGreaterThan(-0.11);
    expect(points[3][0]).toBeLessThan(1e-6);
    expect((await valuesOf(ends, 'Steps')).toSpliced(3, 1)).toEqual([10, 4, 0, 0, 0]);
    expect((await valuesOf(ends, 'IntegrationTime'))[1]).toBeCloseTo(0.37, 4);
    expect(ends.notes[1]).toBe('1 of 6 seeds are outside the grid, whose bounds are [-1, 1, -1, 1, -1, 1].');
  });

  test('steps far smaller than the spacing of float32 move a particle at index 2000, far from the origin', async () => {
    const field = imageOver([2049, 2, 2], [6e6, 6e6 + 2048, 0, 1, 0, 1], () => [1, 0, 0]);
    const [end] = await pointsOf(field.advect([6e6 + 2000.75, 0.5, 0.5], { dt: 5e-7, steps: 2e4 }));
    expect(Math.abs(end[0] - 6e6 - 2000.76)).toBeLessThan(4e-5);
  });

  test.each(['rectilinear', 'tetrahedra'])('a grid of kind %s', async (kind) => {
    const ends = await cubeAs(kind, helix).advect([...starts, [0.9, 0.9, 0], [0, 0, 2]], { dt: 0.05, steps: 150 });
    const points = await pointsOf(ends);
    expect(
      farthest(
        points.slice(0, 3),
        starts.map((start) => alongHelix(start, 7.5)),
      ),
    ).toBeLessThan(1e-5);
    // A mesh has no velocity beyond its wall, which leaves the last step of first order.
    const exit = alongHelix([0.9, 0.9, 0], Math.asin(1 / Math.hypot(0.9, 0.9)) - Math.PI / 4);
    expect(distance(points[3], exit)).toBeLessThan(kind === 'rectilinear' ? 1e-5 : 0.05 ** 2 / 4);
    expect(points[3][1]).toBeCloseTo(1, 5);
    expect(await reasonsOf(ends)).toEqual([5, 5, 5, 1, 1]);
  });
});

test('sorted seeds come back in their order, alike on both devices and with any number of threads', async () => {
  const field = await abcFlow({ size: 24 });
  const options = { dt: 0.002, steps: 300 };
  const given = Float32Array.from(await (await seeds.random(6000, { bounds: field.bounds })).points());
  const [ours, theirs] = await onBothDevices(async () => (await field.advect(given, options)).points());
  expect(largestGap(ours, theirs)).toBeLessThan(1e-4);
  const { threads } = configure();
  configure({ threads: 1, device: 'workers' });
  try {
    expect(largestGap(await (await field.advect(given, options)).points(), ours)).toBe(0);
    expect(largestGap(await (await field.advect(given.slice(0, 300), options)).points(), ours.slice(0, 300))).toBe(0);
  } finally {
    configure({ threads, device: 'auto' });
  }
});

test('reading ahead in a large field changes nothing, and a particle takes under 64 bytes', async () => {
  const field = await abcFlow({ size: 128 });
  const start = await seeds.random(2e5, { bounds: [2.5, 3, 2.5, 3, 2.5, 3] });
  const options = { dt: 0.01, steps: 8 };
  const part = await field.crop([30, 90, 30, 90, 30, 90]);
  takePeak();
  const before = hostMemory().inUse;
  const ends = await field.advect(start, options);
  expect((takePeak() - before) / 2e5 + 12).toBeLessThan(64);
  expect(largestGap(await ends.points(), await (await part.advect(start, options)).points())).toBeLessThan(1e-5);
});

test('auto keeps a hundred seeds off a GPU that lacks the field, however often they run', () => {
  const workload = (count) => advect.workload(cube()[NODE].data, { seeds: new Float32Array(3 * count), steps: 2000 });
  const few = workload(100);
  expect(Array.from({ length: 500 }, () => prefersGpu(few, true))).not.toContain(true);
  expect(prefersGpu(workload(1e5), true)).toBe(true);
});

describe('methods and limits', () => {
  test('float64 keeps its precision: Euler is of first order, and RK4 of fourth down to 1e-11', async () => {
    const field = cube(helix, { Type: Float64Array });
    const error = (method, steps) => errorAfter(field.advect(starts, { method, dt: 2 / steps, steps }), 2);
    expect(Math.log2((await error('euler', 200)) / (await error('euler', 400)))).toBeCloseTo(1, 1);
    expect(Math.log2((await error('rk4', 200)) / (await error('rk4', 400)))).toBeCloseTo(4, 1);
    expect(await error('rk4', 400)).toBeLessThan(1e-11);
  });

  test('RK45 follows its tolerance, backward too, and ends exactly on time', async () => {
    const run = (tolerance) => cube().advect(starts, { time: 1.5, tolerance, cellsPerStep: 20, direction: 'backward' });
    const [loose, tight] = [await run(1e-2), await run(1e-6)];
    expect(await errorAfter(loose, -1.5)).toBeLessThan(1e-2);
    expect(await errorAfter(tight, -1.5)).toBeLessThan(2e-6);
    expect((await valuesOf(tight, 'Steps'))[0]).toBeGreaterThan(2 * (await valuesOf(loose, 'Steps'))[0]);
    expect(await valuesOf(tight, 'IntegrationTime')).toEqual([-1.5, -1.5, -1.5]);
    expect(await reasonsOf(tight)).toEqual([7, 7, 7]);
  });

  test('a time that is no multiple of dt, and a length, cut the last step short', async () => {
    expect(await errorAfter(cube().advect(starts, { dt: 0.1, time: 1.234 }), 1.234)).toBeLessThan(2e-6);
    const ends = await cube().advect(starts[0], { dt: 0.02, length: 1 });
    expect(distance((await pointsOf(ends))[0], alongHelix(starts[0], 1 / Math.hypot(0.5, 0.1)))).toBeLessThan(5e-5);
    expect(await reasonsOf(ends)).toEqual([Reason.outOfLength]);
  });

  test('a particle stops in a sink, or at the terminal speed', async () => {
    const sink = cube((x, y, z) => [0.1 - x, -y, -z]);
    const ends = await sink.advect(starts);
    expect(await reasonsOf(ends)).toEqual([6, 6, 6]);
    expect(
      farthest(
        await pointsOf(ends),
        starts.map(() => [0.1, 0, 0]),
      ),
    ).toBeLessThan(1e-3);
    const [slow] = await pointsOf(sink.advect([0.9, 0, 0], { dt: 0.01, terminalSpeed: 0.2 }));
    expect(slow[0]).toBeCloseTo(0.3, 2);
  });
});

describe('grids', () => {
  const options = { dt: 0.05, steps: 40 };

  test('a rotated, mirrored image with unequal spacing', async () => {
    const geometry = {
      dimensions: [9, 13, 5],
      origin: [-2.8, 0.4, 1],
      spacing: [0.5, 1 / 3, -0.5],
      direction: [0.8, 0.6, 0, 0.6, -0.8, 0, 0, 0, 1],
    };
    const field = image({ ...geometry, pointData: { velocity: sampled(await pointsOf(image(geometry)), helix) } });
    expect(await errorAfter(field.advect(starts, options), 2)).toBeLessThan(5e-6);
  });

  test('a curvilinear grid, and blocks of different kinds that meet', async () => {
    expect(await errorAfter(cubeAs('curvilinear', helix).advect(starts, options), 2)).toBeLessThan(1e-5);
    const blocks = multiblock([
      imageOver([3, 4, 4], [-1, 0, -1, 1, -1, 1], helix),
      cubeAs('rectilinear', helix, [0, 0.3, 1]),
    ]);
    expect(await errorAfter(blocks.advect(starts, { dt: 0.05, steps: 130 }), 6.5)).toBeLessThan(1e-5);
  });

  test('a 2D field from two scalars of any type stays in its plane', async () => {
    const points = latticePoints(evenly(21, -10, 10), [0], evenly(21, -10, 10));
    const pointData = { u: sampled(points, (x, y, z) => [-z], Int16Array), w: sampled(points, (x) => [x], Int8Array) };
    const field = image({ dimensions: [21, 1, 21], origin: [-10, 3, -10], pointData });
    const ends = await field.advect(
      [
        [5, 3, 0],
        [5, 4, 0],
      ],
      { field: ['u', 'w'], ...options },
    );
    expect(distance((await pointsOf(ends))[0], [5 * Math.cos(2), 3, 5 * Math.sin(2)])).toBeLessThan(1e-5);
    expect(await reasonsOf(ends)).toEqual([5, 1]);
  });

  test('periodic axes wrap, with or without a repeated point', async () => {
    const drift = (x) => [1, -0.5, 0.1 * Math.cos(Math.PI * x)];
    const run = async (field, periodic, wrap) =>
      (await pointsOf(field.advect([2.25, 0, 0], { dt: 0.025, steps: 250, periodic, wrap })))[0];
    const closed = await run(cube(drift), 'xy', false);
    expect(distance(closed.slice(0, 2), [8.5, -3.125])).toBeLessThan(1e-4);
    const wrapped = [0.5, 0.875, closed[2]];
    expect(
      distance(await run(imageOver([8, 9, 9], [-1, 0.75, -1, 1, -1, 1], drift), { x: 2, y: true }, true), wrapped),
    ).toBeLessThan(1e-4);
    const [x, y] = [evenly(8, 0.75, -1), [-1, 0.2, 1]];
    const uneven = rectilinear({ x, y, z: y, pointData: { velocity: sampled(latticePoints(x, y, y), drift) } });
    expect(distance(await run(uneven, { x: 2, y: true }, true), wrapped)).toBeLessThan(1e-4);
  });

  test('a blanked cell is a wall', async () => {
    const vtkGhostType = Uint8Array.from({ length: 512 }, (_, cell) => (cell % 8 === 6 ? 32 : 0));
    const ends = await cube(() => [1, 0, 0], { cellData: { vtkGhostType } }).advect(
      [
        [-0.33, 0.1, 0.1],
        [0.6, 0, 0],
      ],
      options,
    );
    expect(
      farthest(await pointsOf(ends), [
        [0.5, 0.1, 0.1],
        [0.6, 0, 0],
      ]),
    ).toBeLessThan(1e-6);
    expect(await reasonsOf(ends)).toEqual([1, 1]);
  });

  test('metres per second move along axes in kilometres', async () => {
    const velocity = { ...sampled(latticePoints([0, 1], [0, 1], [0, 1]), () => [10, 0, 0.01]), units: 'm s-1' };
    const field = image({ dimensions: [2, 2, 2], axisUnits: ['km', 'km', 'm'], pointData: { velocity } });
    expect(distance((await pointsOf(field.advect([0, 0, 0], { dt: 5, steps: 10 })))[0], [0.5, 0, 0.5])).toBeLessThan(
      1e-6,
    );
  });
});

describe('wrong input', () => {
  test('no seeds give an empty result that says so, and seeds keep their fields', async () => {
    const ends = await cube().advect(new Float32Array(), { dt: 1, steps: 1 });
    expect([ends.pointCount, ends.notes[1]]).toEqual([0, 'Empty: there are no seeds.']);
    const labelled = polydata({ points: starts, pointData: { id: Int32Array.of(7, 8, 9) } });
    expect(await valuesOf(cube().advect(labelled, { dt: 0.1, steps: 1 }), 'id')).toEqual([7, 8, 9]);
    expect(await reasonsOf(cube().advect(Float32Array.of(NaN, 0, 0, 1e30, 0, 0), { dt: 0.1, steps: 1 }))).toEqual([
      1, 1,
    ]);
  });

  test('errors name their cause', async () => {
    const scalar = image({
      dimensions: [2, 2, 2],
      pointData: { heat: new Float32Array(8) },
      cellData: { wind: { values: new Float32Array(3), components: 3 } },
    });
    await expect(scalar.advect(starts, { field: 'heat' })).rejects.toThrow(/needs a whole vector field, not 'heat'/);
    await expect(scalar.advect(starts, { field: 'wind' })).rejects.toThrow(/cellDataToPointData/);
    await expect(cube().advect(starts, { periodic: { x: 5 } })).rejects.toThrow(
      /must be 2, or 2.25 with one more cell, not 5/,
    );
    await expect(cubeAs('curvilinear', helix).advect(starts, { periodic: 'x' })).rejects.toThrow(
      /image or a rectilinear/,
    );
    expect(() => cube().advect([1, 2])).toThrow(/x, y and z of each point/);
    expect(() => cube().advect(starts, { dt: -1 })).toThrow(/'dt' must be a positive number/);
  });
});
