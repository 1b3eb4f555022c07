import { writeFile } from 'node:fs/promises';
import { CellType, curvilinear, image, multiblock, polydata, read, rectilinear, slider, unstructured } from 'isoflux';
import { expect, test } from 'vitest';
import { gridOf, notched, range, sheets, solids, worst } from '../field/grids.ts';
import { onEachDevice } from '../support/devices.ts';
import { python, seededRandom, temporaryFolder } from '../support/index.ts';

const random = seededRandom(5);
const row = (pointData, length = pointData.length) => image({ dimensions: [length], pointData });
const noise = Float32Array.from(range(100_003, (at) => (at % 97 ? 1000 + Math.round(random() * 100) / 1000 : NaN)));
const sizes = [
  [16, 8, 4],
  [15, 17, 7],
  [48, 26, 1],
  [1, 1, 1],
];
const signals = sizes.map(([x, y, z]) => Float32Array.from(range(3 * x * y * z, () => random() - 0.3)));

const reference = await python(
  `
import numpy as np
values = np.array(input['noise'])
values = values[~np.isnan(values)]
output = dict(stats=[len(values), values.min(), values.max(), values.mean(), values.std(), values.sum()],
    counts=np.histogram(values, 50)[0], cut=np.histogram(values, 7, (1000.01, 1000.08))[0], fft=[], power=[])
for size, signal in zip(input['sizes'], input['signals']):
    field = np.reshape(signal, size[::-1] + [3])
    spectrum = np.fft.fftn(field, axes=(0, 1, 2))
    first = np.fft.fftshift(spectrum[..., 0])
    output['fft'].append(np.stack([first.real, first.imag], -1).ravel())
    k = np.sqrt(sum(f ** 2 for f in np.meshgrid(*[np.fft.fftfreq(n) for n in size[::-1]], indexing='ij')))
    output['power'].append(np.bincount((k * max(size) + 0.5001).astype(int).ravel(), (abs(spectrum) ** 2).sum(-1).ravel()) / k.size ** 2)`,
  { noise, sizes, signals },
);

const linear = (x, y, z) => 1 + 2 * x - 3 * y + 5 * z;
const onSphere = ['degrees_east', 'degrees_north', ''];
const EARTH = 4 * Math.PI * 6371000 ** 2;

onEachDevice((device) => {
  test('stats agree with NumPy, for a spread that is tiny beside the mean', async () => {
    const found = Object.values(await row(noise).stats());
    expect(
      worst(
        found.map((value, at) => value / reference.stats[at]),
        range(6, () => 1),
      ),
    ).toBeLessThan(device === 'workers' ? 1e-11 : 1e-6);
  });

  test("a histogram has NumPy's counts, for values on its edges too", async () => {
    expect([...(await row(noise).histogram({ bins: 50 })).count]).toEqual(reference.counts);
    expect([...(await row(noise).histogram({ bins: 7, range: [1000.01, 1000.08] })).count]).toEqual(reference.cut);
    const { centre, count } = await row(Uint8Array.of(0, 1, 1, 4)).histogram({ bins: 2 });
    expect([...centre, ...count]).toEqual([1, 3, 3, 1]);
  });

  test.each(Object.keys({ ...solids, ...sheets }))('a linear field integrates exactly over %s', async (kind) => {
    const { area, volume, integrals, coverage } = await (await gridOf(kind, { f: linear })).integrate();
    const expected = kind in solids ? [0, 1, 3, 1] : [1, 0, 0.5, 1];
    expect(worst([area, volume, integrals.f, coverage.f], expected)).toBeLessThan(2e-6);
  });

  test('the sphere has its area, and weighs by it', async () => {
    const globe = rectilinear({ x: range(90, (at) => 4 * at), y: range(91, (at) => 90 - 2 * at), axisUnits: onSphere });
    const data = globe.calculate('f', ({ y }) => Math.sin((y * Math.PI) / 180) ** 2);
    const { area, units } = await data.integrate();
    expect([area / EARTH, units]).toEqual([expect.closeTo(1, 6), 'm']);
    const { mean, std } = await data.stats({ weighted: true });
    expect(worst([mean, std], [1 / 3, Math.sqrt(4 / 45)])).toBeLessThan(3e-4);
  });

  test.each(sizes.map((size, at) => [size, at]).slice(0, device === 'workers' ? 4 : 2))(
    'the FFT and the spectrum of %j agree with NumPy',
    async (size, at) => {
      const data = image({ dimensions: size, pointData: { v: { values: signals[at], components: 3 } } });
      const spectrum = await data.fft({ name: 'v', component: 0 });
      expect(worst(await spectrum.values(), reference.fft[at])).toBeLessThan(1e-4);
      expect(worst((await data.powerSpectrum()).power, reference.power[at])).toBeLessThan(1e-6);
    },
  );
});

test('a wave shows at its own frequency, in float64 too', async () => {
  const wave = image({ dimensions: [38, 6], spacing: 0.5, axisUnits: ['mm', 'mm', ''] }).calculate(
    'f',
    ({ x }) => Math.cos((2 * Math.PI * 3 * x) / 19),
    { type: 'float64' },
  );
  const peak = await wave
    .fft()
    .magnitude()
    .sample([3 / 19, 0, 0]);
  expect((await peak.values('f_magnitude'))[0]).toBeCloseTo(114, 3);
  expect(peak.axisUnits).toEqual(['1/mm', '1/mm', '']);
  const { frequency, power } = await wave.powerSpectrum();
  expect(worst([frequency[3], power[3], power[4]], [3 / 19, 0.5, 0])).toBeLessThan(1e-14);
  await expect(row(noise.slice(0, 8)).fft()).rejects.toThrow(/needs finite values/);
  await expect((await gridOf('mixed', { f: linear })).fft()).rejects.toThrow(/takes an image, not unstructured/);
});

test('integrals skip NaN, ghosts and nothing else, and say what they cover', async () => {
  const data = image({
    dimensions: [5],
    pointData: { f: Float32Array.of(1, 3, NaN, 2, 2) },
    cellData: { f: Float32Array.of(1, 2, 3, 4), vtkGhostType: Uint8Array.of(0, 0, 0, 1) },
  });
  expect(await data.integrate()).toEqual({
    length: 3,
    area: 0,
    volume: 0,
    integrals: { f: 2, 'f (cell)': 6 },
    coverage: { f: 1 / 3, 'f (cell)': 1 },
  });
  const cells = { name: 'f', association: 'cell' };
  expect(await multiblock([data, data]).stats(cells)).toMatchObject({ count: 6, max: 3, sum: 12 });
  expect([...(await data.histogram(cells, { bins: 3 })).count]).toEqual([1, 1, 1]);
});

test('measures hold when mirrored, huge, tiny or far away', async () => {
  for (const kind of ['image', 'mixed', 'polyhedra']) {
    for (const place of [{ scale: -1 }, { scale: 1e20 }, { scale: 1e-15 }, { shift: 6e6 }]) {
      const { volume } = await (await gridOf(kind, {}, {}, place)).integrate();
      expect(volume / Math.abs(place.scale ?? 1) ** 3, `${kind} ${JSON.stringify(place)}`).toBeCloseTo(1, 5);
    }
  }
});

test('concave cells have their own measure, however their faces are wound', async () => {
  const points = [0, 2].flatMap((z) => notched.map(([x, y]) => [x, y, z]));
  const flat = await polydata({ points, polygons: [range(8)], lines: [[0, 1, 2]] }).integrate();
  expect(worst([flat.length, flat.area], [6, 7])).toBeLessThan(1e-5);
  const faces = [
    range(8).reverse(),
    range(8, (at) => 8 + at),
    ...range(8, (at) => [at, (at + 1) % 8, 8 + ((at + 1) % 8), 8 + at]),
  ];
  const solid = (given, own) =>
    unstructured({
      points: own,
      cells: [range(own.length)],
      types: CellType.polyhedron,
      polyhedra: { faces: given, cellFaces: [range(given.length)] },
    });
  expect((await solid(faces, points).integrate()).volume).toBeCloseTo(14, 5);
  const careless = [
    [0, 1, 2],
    [0, 1, 3],
    [0, 2, 3],
    [1, 2, 3],
  ];
  expect(
    (
      await solid(careless, [
        [0, 0, 0],
        [6, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
      ]).integrate()
    ).volume,
  ).toBeCloseTo(1, 5);
});

test('a curvilinear sphere is measured across its seam, and pressure is refused', async () => {
  const points = range(19 * 37, (at) => [((10 * (at % 37) + 100) % 360) - 180, 10 * Math.floor(at / 37) - 90, 0]);
  expect(
    (await curvilinear({ dimensions: [37, 19], points, axisUnits: onSphere }).integrate()).area / EARTH,
  ).toBeCloseTo(1, 5);
  const equator = polydata({ points: range(37, (at) => [10 * at, 0, 0]), lines: [range(37)], axisUnits: onSphere });
  expect((await equator.integrate()).length / (2 * Math.PI * 6371000)).toBeCloseTo(1, 5);
  const levels = rectilinear({
    x: [0, 1],
    y: [0, 1],
    z: [1000, 500],
    axisUnits: ['degrees_east', 'degrees_north', 'hPa'],
  });
  await expect(levels.integrate()).rejects.toThrow("integrate needs lengths, and z is in 'hPa'");
});

test('empty data, infinities and large integers have answers', async () => {
  const empty = row(Float32Array.of(0, 1)).contour(5);
  expect(await empty.stats()).toEqual({ count: 0, min: NaN, max: NaN, mean: NaN, std: NaN, sum: 0 });
  expect((await empty.integrate()).area).toBe(0);
  expect((await empty.histogram()).count.every((count) => count === 0)).toBe(true);
  expect(await row(Float32Array.of(1, Infinity)).stats()).toMatchObject({ max: Infinity, mean: Infinity });
  expect(await row(Uint32Array.of(4e9 + 1, 4e9 + 3)).stats()).toMatchObject({ mean: 4e9 + 2, std: 1 });
  await expect(row(Float32Array.of(1, Infinity)).histogram()).rejects.toThrow(/needs 'range'/);
  await expect(empty.histogram({ bins: 0 })).rejects.toThrow(/'bins' must be from 1/);
});

test('an analysis follows controls, and gives a copy', async () => {
  const bins = slider(1, 9, { value: 2, step: 1 });
  const histogram = row(Float32Array.of(0, 1, 2)).histogram({ bins });
  (await histogram).count.fill(9);
  expect([...(await histogram).count]).toEqual([1, 2]);
  bins.value = 1;
  expect([...(await histogram).count]).toEqual([3]);
  await expect(histogram.run({ signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
});

onEachDevice(() => {
  test('a series has statistics for each step, for each point, and a history', async () => {
    const folder = temporaryFolder();
    const steps = { 0: [1, 2, NaN], 0.5: [3, NaN, NaN], 4: [8, 6, NaN] };
    for (const [time, values] of Object.entries(steps))
      await row({ t: Float32Array.from(values) }, 3).save(`${folder}/${time}.vti`);
    const entries = Object.keys(steps).map((time) => `<DataSet timestep="${time}" file="${time}.vti"/>`);
    await writeFile(
      `${folder}/run.pvd`,
      `<VTKFile type="Collection"><Collection>${entries.join('')}</Collection></VTKFile>`,
    );
    const series = read(`${folder}/run.pvd`).calculate('t', ({ t }) => 2 * t);

    const { time, mean } = await series.statsOverTime();
    expect([...time, ...mean]).toEqual([0, 0.5, 4, 3, 6, 14]);
    expect([...(await series.history([0.5, 0, 0])).t]).toEqual([3, NaN, 14]);
    const anomaly = series
      .temporalStats()
      .join(series)
      .calculate('d', ({ t, t_average }) => t - t_average);
    expect([...(await anomaly.history([0, 0, 0])).d]).toEqual([-6, -2, 8]);
    const overall = await series.temporalStats();
    expect(overall.times).toBeUndefined();
    expect([...(await overall.values('t_average')), ...(await overall.values('t_minimum'))]).toEqual([
      8,
      8,
      NaN,
      2,
      4,
      NaN,
    ]);
    expect(worst(await overall.values('t_stddev'), [Math.sqrt(104 / 3), 4, NaN])).toBeLessThan(1e-5);
    await expect(series.atTime(1).history([0, 0, 0])).rejects.toThrow(/needs a series/);
  });
});
