'use worklets';
import type { Column } from '../device/column.ts';
import { compact } from '../device/primitives/compact.ts';
import { take } from '../device/primitives/copy.ts';
import { parameter } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { quotient, real } from '../worklet/intrinsics.ts';
import { endsOf, TIMELESS } from './advect.ts';
import { countOfSeeds, seedsFor } from './clouds.ts';
import { requestAtStart, unsteadyJourney, workloadOf } from './integrator/journey.ts';
import { Reason } from './integrator/particles.ts';
import { notesOn } from './notes.ts';
import { limits, motion, refused, seedsParameter, start, wrap } from './options.ts';
import { jumpIn, linesOf } from './polylines.ts';

/** Each seed's particles follow each other, from the youngest. */
const schedule = trustedWorklet(
  { releases: 'number', duration: 'number', owners: 'element', ages: 'element', times: 'element' },
  ({ releases, duration, owners, ages, times }, i) => {
    const part = real(i % releases) / (releases - 1);
    owners[i] = quotient(i, releases);
    ages[i] = part * duration;
    times[i] = (1 - part) * duration;
  },
);

const markPresent = trustedWorklet({ reasons: 'element', flags: 'element' }, ({ reasons, flags }, i) => {
  flags[i] = reasons[i] === Reason.outOfTime ? 1 : 0;
});

/**
 * The lines that dye would show at the end of a time, had it been let out at each seed throughout.
 *
 * @example
 * const dye = await read('wake.pvd').streaklines(seeds.line([0, -1, 0], [0, 1, 0], 9), { releases: 500 });
 */
export const streaklines = datasetFilter({
  name: 'streaklines',
  doc: 'The lines that dye would show at the end of a time, had it been let out at each seed throughout.',
  positional: ['seeds'],
  parameters: {
    seeds: seedsParameter,
    releases: parameter.count('How many particles leave each seed, at even intervals.', { default: 200 }),
    ...motion,
    start,
    time: limits.time,
    wrap,
  },
  refused: { maxTime: refused.maxTime, stepSize: refused.stepSize },
  request: requestAtStart,
  workload: (input, options) =>
    workloadOf(input, options, countOfSeeds(options.seeds) * options.releases, 'streaklines'),

  async run(input, context) {
    const { compute, parameters: options } = context;
    const { releases } = options;
    if (releases < 2) throw new RangeError(`streaklines: 'releases' must be 2 or more, not ${releases}.`);
    const journey = await unsteadyJourney(context, input, options, 'streaklines');
    const { snapshot } = journey;
    const seeds = await seedsFor(compute, snapshot, options.seeds);
    const count = seeds.count * releases;
    const type = snapshot.flow.wide ? 'float64' : 'float32';
    const [owners, ages, times] = [
      compute.allocate('int32', count),
      compute.allocate(type, count),
      compute.allocate(type, count),
    ];
    await compute.map(schedule, count, { releases, duration: journey.stepping.time!, owners, ages, times });
    const repeated = { ...seeds, count, values: await take(compute, seeds.values, owners, 3), isOrdered: true };
    const ends = await endsOf(compute, journey, repeated, { wrap: options.wrap, times });

    const flags = compute.allocate('int32', count);
    await compute.map(markPresent, count, { reasons: ends.reasons, flags });
    const serials = await compact(compute, flags);
    const kept = <T extends Column['type']>(column: Column<T>, components = 1) =>
      take(compute, column, serials, components);
    const { origin, offsets, exact } = ends.points;
    const points = {
      count: serials.length,
      origin,
      offsets: await kept(offsets, 3),
      exact: exact && (await kept(exact, 3)),
    };
    const jump = options.wrap ? jumpIn(snapshot.flow) : 0;
    const { grid, cellFields } = await linesOf(compute, {
      points,
      owners: await kept(owners),
      serials,
      seeds: seeds.count,
      jump,
    });
    const outside = (await ends.outside.read()).map((strays) => strays / releases);
    return {
      ...TIMELESS,
      grid,
      fields: [{ name: 'Age', association: 'point', components: 1, column: await kept(ages) }, ...cellFields],
      notes: await notesOn('Streaklines of', snapshot, { count: seeds.count, outside: compute.copyOf(outside) }),
    };
  },
});
