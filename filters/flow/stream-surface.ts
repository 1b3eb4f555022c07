'use worklets';
// Neighbouring streamlines are stitched together, always by the shorter diagonal. Where two drift apart a seed is put
// between them, and where that does not help, as at an obstacle, the surface tears.
import { intervalsOf } from '../data/bounds.ts';
import type { Compute } from '../device/compute.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { parameter } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { i32 } from '../worklet/intrinsics.ts';
import { subtract } from '../worklet/lanes.ts';
import { loadVec3, magnitude } from '../worklet/vectors.ts';
import { countOfSeeds, seedsFor } from './clouds.ts';
import { steadyJourney, workloadOf } from './integrator/journey.ts';
import type { Seeds } from './integrator/release.ts';
import { notesOn } from './notes.ts';
import { limits, motion, refused, seedsParameter, terminalSpeed } from './options.ts';
import { type Trails, trailsOf } from './trails.ts';

/** Without `connectivity` it counts each strip's triangles, and with it `counts` have been scanned. */
const stitch = trustedWorklet(
  { offsets: 'gather', starts: 'gather', gap: 'number', counts: 'scatter', torn: 'element', connectivity: 'scatter' },
  ({ offsets, starts, gap, counts, torn, connectivity }, strip) => {
    const distance = (from: number, to: number) => magnitude(subtract(loadVec3(offsets, from), loadVec3(offsets, to)));
    const next = strip + 2 < starts.length ? strip + 1 : 0;
    const [lastA, lastB] = [starts[strip + 1] - 1, starts[next + 1] - 1];
    let [a, b, made] = [starts[strip], starts[next], i32(0)];
    let isTorn = a > lastA !== b > lastB;
    while (a <= lastA && b <= lastB && (a < lastA || b < lastB)) {
      const takesA = b === lastB || (a < lastA && distance(a + 1, b) <= distance(a, b + 1));
      const [from, across] = takesA ? [a, b] : [b, a];
      // The second pass follows the count of the first, however it rounds.
      isTorn = connectivity
        ? made === counts[strip + 1] - counts[strip]
        : distance(from + 1, across) > gap + distance(from + 1, from);
      if (isTorn) break;
      if (connectivity) {
        const first = 3 * (counts[strip] + made);
        [connectivity[first], connectivity[first + 1], connectivity[first + 2]] = [a, from + 1, b];
      }
      made++;
      if (takesA) a++;
      else b++;
    }
    if (!connectivity) [counts[strip], torn[strip]] = [made, isTorn ? 1 : 0];
  },
);

async function measureStrips(compute: Compute, { points, starts }: Trails, strips: number, gap: number) {
  const [counts, torn] = [compute.allocate('int32', strips + 1), compute.allocate('int32', strips)];
  const args = { offsets: points.offsets, starts, gap, counts, torn };
  await compute.map(stitch, strips, { ...args, connectivity: undefined });
  return args;
}

/** With a seed halfway along each strip that is torn. */
async function refined(compute: Compute, seeds: Seeds, torn: Int32Array): Promise<Seeds> {
  const values = Array.from((await seeds.values.read()) as Float32Array);
  const at = (seed: number) => values.slice(3 * (seed % seeds.count), 3 * (seed % seeds.count) + 3);
  const curve = Array.from({ length: seeds.count }, (_, seed) =>
    torn[seed] ? [...at(seed), ...at(seed + 1).map((value, axis) => (value + at(seed)[axis]) / 2)] : at(seed),
  ).flat();
  const column = compute.copyOf(seeds.values.type === 'float64' ? Float64Array.from(curve) : Float32Array.from(curve));
  return { ...seeds, count: curve.length / 3, values: column };
}

/**
 * The surface that a curve sweeps out as it follows a velocity field.
 *
 * @example
 * const sheet = await flow.streamSurface(seeds.line([0, 0, 0], [0, 1, 0], 20), { length: 10 });
 */
export const streamSurface = datasetFilter({
  name: 'streamSurface',
  doc: 'The surface that a curve sweeps out as it follows a velocity field. The curve joins the seeds in their order.',
  positional: ['seeds'],
  parameters: {
    seeds: seedsParameter,
    closed: parameter.boolean('Joins the last seed to the first.', { default: false }),
    gap: parameter.positive("How far apart neighbouring lines may be. Default: 1/50 of the grid's diagonal.", {
      optional: true,
    }),
    refinements: parameter.count('How often the curve between two seeds may be halved.', { default: 6 }),
    ...motion,
    ...limits,
    terminalSpeed,
  },
  refused,
  workload: (input, options) => workloadOf(input, options, countOfSeeds(options.seeds), 'streamSurface'),

  async run(input, { compute, parameters: options }) {
    const journey = await steadyJourney(compute, input, options, 'streamSurface');
    const { snapshot } = journey;
    const { gap = Math.hypot(...intervalsOf(input.grid).map(([low, high]) => high - low)) / 50 } = options;
    const stripsOf = ({ count }: Seeds) => Math.max(options.closed && count > 2 ? count : count - 1, 0);
    let seeds = await seedsFor(compute, snapshot, options.seeds);
    if (seeds.count === 1) throw new RangeError('streamSurface needs a curve of two or more seeds.');

    for (let level = 0; level < options.refinements; level++) {
      const trial = compute.child();
      try {
        const trails = await trailsOf(trial, [journey], seeds, { wrap: false, sampled: false });
        const torn = (await (await measureStrips(trial, trails, stripsOf(seeds), gap)).torn.read()).slice();
        if (!torn.includes(1)) break;
        seeds = await refined(compute, seeds, torn);
      } finally {
        trial.release();
      }
    }

    const trails = await trailsOf(compute, [journey], seeds, { wrap: false, sampled: true });
    const strips = await measureStrips(compute, trails, stripsOf(seeds), gap);
    const count = await scanTotal(compute, strips.counts);
    const connectivity = compute.allocate('uint32', 3 * count);
    if (count > 0) await compute.map(stitch, stripsOf(seeds), { ...strips, connectivity });
    const notes = await notesOn(`Stream surface with ${seeds.count} lines of`, snapshot, trails);
    if (seeds.count > 0 && count === 0) notes.push('Empty: no two neighbouring seeds moved together.');
    return {
      grid: { kind: 'polydata', points: trails.points, polygons: { count, size: 3, connectivity } },
      fields: trails.fields,
      notes,
    };
  },
});
