'use worklets';
import { xyz } from '../data/coordinates.ts';
import { withFields } from '../data/fields.ts';
import { type Triple, triple } from '../data/grids.ts';
import { parameter } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import type { Vec3 } from '../worklet/lanes.ts';
import { storeVec3 } from '../worklet/vectors.ts';
import { cloudOf, countOfSeeds, seedsFor } from './clouds.ts';
import { steadyJourney, STEPS_WITH_OTHER_LIMIT, workloadOf } from './integrator/journey.ts';
import { labelField } from './integrator/read-out.ts';
import { notesOn } from './notes.ts';
import { directionParameter, limits, motion, refused, seedsParameter, terminalSpeed } from './options.ts';
import { lapsOf } from './polylines.ts';
import type { Flow } from './sampler/flow.ts';
import { addScaled, dot, lifted, subtract, vector } from './sampler/precision.ts';
import { trailsOf } from './trails.ts';

/** The distance at which a plane repeats in a periodic grid, or 0. */
function periodAlong(normal: Triple, flow: Flow): number {
  const periods = lapsOf(flow).flatMap((lap) => {
    const along = Math.abs(lap.reduce((sum, value, row) => sum + value * normal[row], 0));
    return along > 1e-9 * Math.hypot(...lap) ? along : [];
  });
  if (periods.length > 1) throw new RangeError("poincare: 'normal' may have a part along only one periodic axis.");
  return periods[0] ?? 0;
}

/** A plane that lies on a periodic seam is crossed at both ends of the axis. */
const flatten = trustedWorklet(
  { points: 'element', origin: uniform<Vec3>(), normal: uniform<Vec3>(), wide: 'boolean' },
  ({ points, origin, normal, wide }, i) => {
    const point = vector(wide, points[3 * i], points[3 * i + 1], points[3 * i + 2]);
    storeVec3(points, i, addScaled(point, lifted(wide, normal), -dot(subtract(point, origin), normal)));
  },
);

const SIDES = { positive: 1, negative: -1, both: 0 };

/**
 * The points at which streamlines cross a plane, again and again.
 *
 * @example
 * const section = await abcFlow().poincare(seeds.random(100), { normal: 'z', periodic: 'xyz', crossings: 500 });
 */
export const poincare = datasetFilter({
  name: 'poincare',
  doc: 'The points at which streamlines cross a plane, again and again.',
  positional: ['seeds'],
  parameters: {
    seeds: seedsParameter,
    normal: directionParameter("The plane's normal."),
    origin: parameter.vector('A point on the plane.', { default: [0, 0, 0] }),
    crossings: parameter.positive('How many to find for each seed.', { default: 100 }),
    side: parameter.choice(
      'positive',
      'negative',
      'both',
    )('Which count: those towards the normal, against it, or both.', { default: 'positive' }),
    ...motion,
    ...limits,
    terminalSpeed,
  },
  refused,
  workload: (input, options) => workloadOf(input, options, countOfSeeds(options.seeds), 'poincare'),

  async run(input, { compute, parameters: options }) {
    const { normal, origin, crossings, steps = STEPS_WITH_OTHER_LIMIT } = options;
    const journey = await steadyJourney(compute, input, { ...options, steps }, 'poincare');
    const { snapshot } = journey;
    const section = {
      origin: xyz(triple((axis) => origin[axis] - snapshot.flow.domain.origin[axis])),
      normal: xyz(normal),
      period: periodAlong(normal, snapshot.flow),
      side: SIDES[options.side],
      crossings,
    };
    const seeds = await seedsFor(compute, snapshot, options.seeds);
    const trails = await trailsOf(compute, [journey], seeds, { wrap: true, section, sampled: true });
    const { count, offsets, exact } = trails.points;
    await compute.map(flatten, count, { ...section, points: offsets, wide: false });
    if (exact) await compute.map(flatten, count, { ...section, origin: xyz(origin), points: exact, wide: true });
    const notes = await notesOn('Poincaré section of', snapshot, trails);
    if (seeds.count > 0 && trails.points.count === 0) notes.push('Empty: no particle crossed the plane.');
    return {
      grid: cloudOf(compute, trails.points),
      fields: withFields(trails.fields, labelField('SeedIds', 'point', trails.owners)),
      notes,
    };
  },
});
