import { curvilinear, rectilinear } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';
import { python } from '../support/index.ts';
import { cross, dot, largestGap, tuples } from '../support/meshes.ts';
import {
  CUBE,
  cubeAs,
  distance,
  evenly,
  farthest,
  imageOver,
  latticePoints,
  linesIn,
  pointsOf,
  sampled,
  seriesOf,
  valuesOf,
} from './fields.ts';

const TIMES = [0, 0.1, 0.5, 0.6, 1.3, 2];
/** It starts at rest, and is linear in space and time, so that the series holds it exactly. */
const spinUp = (t) => (x, y) => [-t * y, t * x, 0];
const spun = (radius, from, to) => [
  radius * Math.cos((to * to - from * from) / 2),
  radius * Math.sin((to * to - from * from) / 2),
  0,
];
const spinning = (made) => seriesOf(TIMES, (time) => imageOver([5, 5, 5], CUBE, spinUp(time)), {}, made);

onEachDevice(() => {
  test('pathlines follow uneven times, and sample fields between them', async () => {
    const paths = await spinning().pathlines([0.5, 0, 0], { dt: 0.03 });
    const [points, times] = [await pointsOf(paths), await valuesOf(paths, 'IntegrationTime')];
    expect([times[0], times.at(-1), paths.times]).toEqual([0, 2, undefined]);
    expect(
      farthest(
        points,
        times.map((time) => spun(0.5, 0, time)),
      ),
    ).toBeLessThan(2e-6);
    expect(
      farthest(
        tuples(await paths.values('velocity')),
        points.map((point, at) => spinUp(times[at])(...point)),
      ),
    ).toBeLessThan(2e-6);
    expect(await valuesOf(paths, 'ReasonForTermination')).toEqual([7]);
  });

  test('a streakline joins what was released at each time, and breaks where particles have left', async () => {
    const streaks = await spinning().streaklines(
      [
        [0.5, 0, 0],
        [0.9, 0.9, 0],
        [7, 0, 0],
      ],
      { dt: 0.03, releases: 41 },
    );
    const [whole, cut] = await linesIn(streaks);
    expect(
      farthest(
        whole,
        evenly(41, 2, 0).map((released) => spun(0.5, released, 2)),
      ),
    ).toBeLessThan(2e-6);
    expect(cut.length).toBe(2);
    expect(await valuesOf(streaks, 'SeedIds')).toEqual([0, 1]);
    expect(largestGap((await valuesOf(streaks, 'Age')).slice(0, 41), evenly(41, 0, 2))).toBeLessThan(1e-6);
    expect(streaks.notes[1]).toMatch(/^1 of 3 seeds/);
  });
});

test('only the steps in use are held, and only those needed are made', async () => {
  const made = [];
  let most = 0;
  const stepAt = (time) => {
    most = Math.max(most, made.filter(({ currentOnHost }) => currentOnHost).length + 1);
    return imageOver([5, 5, 5], CUBE, spinUp(time));
  };
  await seriesOf(evenly(21, 0, 2), stepAt, {}, made).pathlines([0.5, 0, 0], { dt: 0.03, start: 0.55, time: 1 });
  expect([made.length, most]).toEqual([12, 3]);
});

test('adaptive steps go backward from between two times, and forward from rest on a mesh', async () => {
  const [back] = await pointsOf(spinning().advect([0.5, 0, 0], { start: 1.7, time: 1.4, direction: 'backward' }));
  expect(distance(back, spun(0.5, 1.7, 0.3))).toBeLessThan(1e-4);
  const [path] = await linesIn(
    await seriesOf(TIMES, (time) => cubeAs('tetrahedra', spinUp(time))).pathlines([0.5, 0, 0]),
  );
  expect(distance(path.at(-1), spun(0.5, 0, 2))).toBeLessThan(1e-3);
});

test('what a series cannot do is refused', async () => {
  await expect(spinning().pathlines([0, 0, 0], { time: 3 })).rejects.toThrow(/only 2 is left from 0/);
  await expect(spinning().pathlines([0, 0, 0], { start: -1 })).rejects.toThrow(/runs from 0 to 2/);
  await expect(spinning().atTime(1).pathlines([0, 0, 0])).rejects.toThrow(/needs a series/);
  const moving = seriesOf([0, 1], (time) => cubeAs('tetrahedra', spinUp(time), [-1, time / 2, 1]));
  await expect(moving.pathlines([0, 0, 0])).rejects.toThrow(/one grid throughout/);
});

describe('FTLE', () => {
  function doubleGyre(t) {
    const a = 0.25 * Math.sin((Math.PI * t) / 5);
    return (x, y) => {
      const f = Math.PI * (a * x * x + (1 - 2 * a) * x);
      return [
        -0.1 * Math.PI * Math.sin(f) * Math.cos(Math.PI * y),
        0.1 * Math.PI * Math.cos(f) * Math.sin(Math.PI * y) * (2 * a * x + 1 - 2 * a),
      ];
    };
  }
  let reference;
  const REFERENCE = `
    import numpy as np
    def velocity(p, t):
        a = 0.25 * np.sin(np.pi * t / 5)
        f = np.pi * (a * p[0] ** 2 + (1 - 2 * a) * p[0])
        return 0.1 * np.pi * np.array([-np.sin(f) * np.cos(np.pi * p[1]), np.cos(f) * np.sin(np.pi * p[1]) * (2 * a * p[0] + 1 - 2 * a)])
    p, h = np.array(np.meshgrid(np.linspace(0, 2, 81), np.linspace(0, 1, 41))), 0.05
    for t in np.arange(200) * h:
        a = velocity(p, t); b = velocity(p + h / 2 * a, t + h / 2); c = velocity(p + h / 2 * b, t + h / 2)
        p = p + h / 6 * (a + 2 * b + 2 * c + velocity(p + h * c, t + h))
    jacobian = np.moveaxis(np.array([np.gradient(part, 0.025) for part in p]), (0, 1), (2, 3))
    output = (np.log(np.linalg.svd(jacobian, compute_uv=False)[..., 0]) / 10).ravel()
  `;
  const steps = new Map();
  const stepAt = (time) =>
    steps.get(time) ?? steps.set(time, imageOver([129, 65, 1], [0, 2, 0, 1, 0, 0], doubleGyre(time))).get(time);

  onEachDevice(() =>
    test("the double gyre's ridge lies where a float64 reference has it", async () => {
      reference ??= await python(REFERENCE);
      const rates = await valuesOf(
        seriesOf(evenly(51, 0, 10), stepAt).ftle({ time: 10, dt: 0.1, size: [81, 41] }),
        'FTLE',
      );
      const errors = rates.map((rate, at) => Math.abs(rate - reference[at]));
      expect(Math.max(...errors)).toBeLessThan(0.05);
      expect(errors.reduce((sum, error) => sum + error) / errors.length).toBeLessThan(1e-3);
      const ridge = (values) =>
        tuples(values, 81)
          .slice(1, 21)
          .map((row) => row.indexOf(Math.max(...row.slice(20, 60))));
      expect(largestGap(ridge(rates), ridge(reference))).toBeLessThanOrEqual(1);
    }),
  );

  test('a steady strain gives its rates in 3D, forward and backward, on a curvilinear grid', async () => {
    const strain = cubeAs('curvilinear', (x, y, z) => [-0.5 * x, -0.2 * y, -0.9 * z]);
    expect(
      Math.max(...(await valuesOf(strain.ftle({ time: 1, dt: 0.1 }), 'FTLE')).map((rate) => Math.abs(rate + 0.2))),
    ).toBeLessThan(1e-4);
    const backward = await strain.ftle({ time: 1, dt: 0.1, direction: 'backward', size: 11 });
    const rates = await valuesOf(backward, 'FTLE');
    expect([rates[0], +rates[665].toFixed(4)]).toEqual([NaN, 0.9]);
    expect(backward.notes[1]).toMatch(/values are NaN/);
    const stopped = await strain.ftle({ time: 1, dt: 0.1, direction: 'backward', size: 11, exits: 'stop' });
    expect((await valuesOf(stopped, 'FTLE')).filter(Number.isFinite).length).toBe(11 ** 3);
  });
});

describe('winds on the sphere', () => {
  const [RADIUS, DAY, DEGREE] = [6371000, 86400, Math.PI / 180];
  const unit = ([lon, lat]) => [
    Math.cos(lat * DEGREE) * Math.cos(lon * DEGREE),
    Math.cos(lat * DEGREE) * Math.sin(lon * DEGREE),
    Math.sin(lat * DEGREE),
  ];
  const kilometres = (a, b) => (distance(unit(a), unit(b)) * RADIUS) / 1000;

  /** One turn in twelve days, about an axis that is tilted from the pole. */
  function globe(tilt, y = evenly(91, 90, -90), speed = 1) {
    const x = evenly(180, 0, 358);
    const points = latticePoints(x, y, [500]);
    const along = (direction) => ({
      ...sampled(points, (lon, lat) => [
        speed *
          dot(cross(unit([180, 90 - tilt]), unit([lon, lat])), direction(lon, lat)) *
          ((2 * Math.PI * RADIUS) / (12 * DAY)),
      ]),
      units: 'm s**-1',
    });
    const pointData = { u: along((lon) => unit([lon + 90, 0])), v: along((lon, lat) => unit([lon, lat + 90])) };
    return rectilinear({ x, y, z: [500], axisUnits: ['degrees_east', 'degrees_north', 'hPa'], pointData });
  }
  const field = ['u', 'v'];
  const starts = [
    [-90, 0, 500],
    [10, 50, 500],
    [200, -80, 500],
  ];

  onEachDevice(() =>
    test('solid-body rotation returns to its start, straight over the poles too', async () => {
      for (const tilt of [0, 45, 90]) {
        const ends = await pointsOf(globe(tilt).advect(starts, { field, dt: 3600, steps: 12 * 24 }));
        expect(Math.max(...ends.map((end, at) => kilometres(end, starts[at])))).toBeLessThan(tilt === 0 ? 6 : 12);
        expect(ends.every(([lon, , level]) => lon >= 0 && lon <= 360 && level === 500)).toBe(true);
      }
    }),
  );

  test('a grid with no row at the poles is crossed there, and a step of a few metres counts', async () => {
    const [end] = await pointsOf(globe(90, evenly(90, -89, 89)).advect(starts[0], { field, dt: 3600, steps: 6 * 24 }));
    expect(kilometres(end, [90, 0])).toBeLessThan(6);
    const [near] = await pointsOf(globe(0).advect([301, 0, 500], { field, dt: 0.05, steps: 6000 }));
    expect((near[0] - 301) / ((360 * 300) / (12 * DAY))).toBeCloseTo(1, 3);
  });

  test("a series' days count as seconds, and rigid rotation has no stretch", async () => {
    const series = seriesOf([10, 12, 16], (day) => globe(0, undefined, (day - 10) / 3), {
      timeUnits: 'days since 2000-1-1',
    });
    const [path] = await linesIn(await series.pathlines([0, 40, 500], { field }));
    expect(kilometres(path.at(-1), [180, 40])).toBeLessThan(5);
    const rates = await valuesOf(globe(60).ftle({ field, time: 2 * DAY, dt: 7200, size: [73, 37] }), 'FTLE');
    expect(
      Math.max(
        ...tuples(rates, 73)
          .slice(1, -1)
          .flatMap((row) => row.slice(1, -1).map(Math.abs)),
      ) *
        2 *
        DAY,
    ).toBeLessThan(0.01);
  });

  test('pressure is not a length', async () => {
    const velocity = { values: new Float32Array(24), components: 3 };
    const levels = rectilinear({
      x: [0, 1],
      y: [0, 1],
      z: [850, 500],
      axisUnits: ['degrees_east', 'degrees_north', 'hPa'],
      pointData: { velocity },
    });
    await expect(levels.advect([0, 0, 500])).rejects.toThrow(/'hPa' and not a length/);
  });
});

test('winds on a curvilinear grid use the sphere too', async () => {
  const points = latticePoints(evenly(31, 100, 220), evenly(21, -50, 50), [0]).map(([x, y, z]) => [x + 0.1 * y, y, z]);
  const degreesPerDay = (_, latitude) => [
    ((6371000 * Math.PI) / 180 / 86400) * 10 * Math.cos((latitude * Math.PI) / 180),
    0,
  ];
  const axisUnits = ['degrees_east', 'degrees_north', ''];
  const winds = curvilinear({
    dimensions: [31, 21, 1],
    points,
    axisUnits,
    pointData: { wind: sampled(points, degreesPerDay) },
  });
  const ends = await pointsOf(
    winds.advect(
      [
        [120, 30, 0],
        [-170, 0, 0],
      ],
      { time: 2 * 86400 },
    ),
  );
  expect(
    farthest(ends, [
      [140, 30, 0],
      [210, 0, 0],
    ]),
  ).toBeLessThan(1e-3);
});
