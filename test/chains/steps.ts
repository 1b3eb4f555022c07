// Arguments for each filter, given data that has the point fields `f` and `v`. A filter that is not here gets none.
import { range } from '../field/grids.ts';

/** At odd fractions, so that nothing falls exactly on a grid plane. */
export async function argumentsFor(name, data) {
  const { bounds } = data;
  const [low, high] = await data.range('f');
  const within = (...parts) =>
    range(3, (axis) => bounds[2 * axis] + parts[axis] * (bounds[2 * axis + 1] - bounds[2 * axis]));
  const [near, middle, far] = [within(0.21, 0.33, 0.27), within(0.53, 0.47, 0.56), within(0.77, 0.69, 0.83)];
  const size = Math.hypot(...range(3, (axis) => far[axis] - near[axis])) || 1;
  const level = low + 0.437 * (high - low) || 0;
  const plane = { origin: middle, normal: [1, 0.31, 0.17] };
  const seeds = [...near, ...middle];
  const flow = { field: 'v', dt: size / 50, method: 'rk4' };
  const table = {
    advect: [seeds, { ...flow, steps: 8 }],
    atTime: [1],
    blur: [0.7, { field: 'f' }],
    calculate: ['f', ({ f, x }) => f + x / 4],
    cast: ['float32'],
    clip: [plane],
    component: ['y', { field: 'v' }],
    contour: [level, { field: 'f' }],
    contourLabels: [{ field: 'label' }],
    crop: [{ stride: 2 }],
    decimate: [0.3],
    drop: ['v'],
    fft: ['f'],
    ftle: [{ ...flow, time: size / 10 }],
    glyph: ['cone', { orient: 'v', count: 20 }],
    gradient: ['v', { gradient: false, divergence: true }],
    halos: [size / 2.7, { minSize: 1 }],
    histogram: ['f', { bins: 5 }],
    history: [middle],
    integrate: ['f'],
    join: [data.select('f').rename({ f: 'joined' }), { suffix: '2' }],
    magnitude: ['v'],
    mark: ['f', { units: 'K' }],
    merge: [data.transform({ translate: [3 * size, 0, 0] })],
    pathlines: [seeds, { ...flow, steps: 8 }],
    poincare: [seeds, { ...flow, ...plane, steps: 40 }],
    powerSpectrum: ['f'],
    principalValues: ['t'],
    rename: [{ f: 'renamed' }],
    resample: [5],
    sample: [[near, middle, far]],
    sampleOverLine: [near, far, { count: 9 }],
    select: ['f'],
    slice: [plane],
    stats: ['f', { weighted: true }],
    statsOverTime: ['f'],
    streaklines: [seeds, { ...flow, releases: 3, time: size / 10 }],
    streamlines: [seeds, { ...flow, steps: 8 }],
    streamSurface: [seeds, { ...flow, steps: 4, refinements: 0 }],
    temporalStats: ['f'],
    threshold: [[level, Infinity], { field: 'f', corners: 'any' }],
    transform: [{ scale: [-1, 2, 1], rotate: [0, 0, 30] }],
    vector: [['f', 'f']],
    vonMises: ['t'],
    warp: [size / 50, { field: 'v' }],
  };
  return table[name] ?? [];
}

const needs = { principalValues: 't', vonMises: 't', contourLabels: 'label' };

/** Adds the fields that a filter's arguments name, where an earlier one has dropped them. */
export function withFieldsFor(name, data) {
  const has = (wanted, count) =>
    data.fields.some(
      ({ name, association, components }) => name === wanted && association === 'point' && components === count,
    );
  let ready = data;
  if (!has('f', 1)) ready = ready.calculate('f', ({ x, y, z }) => x * x + 0.7 * y - 0.4 * z);
  if (!has('v', 3)) ready = ready.calculate('v', ({ x, y }) => [1 + y / 9, x / 7, 0]);
  if (needs[name] === 't') ready = ready.calculate('t', ({ f, x, y }) => [f, x, y, 1, x * y, 0]);
  if (needs[name] === 'label')
    ready = ready
      .calculate('label', ({ f }) => (f > 0.437 ? 2 : 1), { type: 'uint8' })
      .mark('label', { categorical: true });
  return ready;
}
