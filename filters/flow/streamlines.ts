// The paths of particles, in a field that is steady or that changes.
import type { Data } from '../data/data.ts';
import type { Compute } from '../device/compute.ts';
import { parameter } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { TIMELESS } from './advect.ts';
import { countOfSeeds, seedsFor, type SeedsValue } from './clouds.ts';
import { type Journey, requestAtStart, steadyJourney, unsteadyJourney, workloadOf } from './integrator/journey.ts';
import { notesOn } from './notes.ts';
import { limits, motion, refused, seedsParameter, start, terminalSpeed, wrap } from './options.ts';
import { jumpIn, linesOf } from './polylines.ts';
import { trailsOf } from './trails.ts';

async function pathsOf(
  compute: Compute,
  title: string,
  journeys: Journey[],
  options: { seeds: SeedsValue; wrap: boolean },
): Promise<Data> {
  const [{ snapshot }] = journeys;
  const seeds = await seedsFor(compute, snapshot, options.seeds);
  const trails = await trailsOf(compute, journeys, seeds, { wrap: options.wrap, sampled: true });
  const { grid, cellFields } = await linesOf(compute, {
    ...trails,
    seeds: seeds.count,
    jump: options.wrap ? jumpIn(snapshot.flow) : 0,
  });
  const notes = await notesOn(title, snapshot, trails);
  if (seeds.count > 0 && grid.points.count === 0)
    notes.push("Empty: no particle moved. advect gives each seed's reason.");
  return { grid, fields: [...trails.fields, ...cellFields], notes };
}

/**
 * Lines that follow a velocity field from seeds, with the input's fields along them.
 *
 * @example
 * const lines = await flow.streamlines(seeds.line([0, 0, 0], [0, 1, 0], 200), { direction: 'both' });
 */
export const streamlines = datasetFilter({
  name: 'streamlines',
  doc: "Lines that follow a velocity field from seeds, with the input's fields along them.",
  positional: ['seeds'],
  parameters: {
    seeds: seedsParameter,
    ...motion,
    direction: parameter.choice(
      'forward',
      'backward',
      'both',
    )("'both' gives two lines for each seed.", { default: 'forward' }),
    ...limits,
    terminalSpeed,
    wrap,
  },
  refused,
  workload: (input, options) =>
    workloadOf(input, { ...options, direction: 'forward' }, countOfSeeds(options.seeds), 'streamlines'),

  async run(input, { compute, parameters: options }) {
    const directions = options.direction === 'both' ? (['forward', 'backward'] as const) : [options.direction];
    const journeys: Journey[] = [];
    for (const direction of directions) {
      journeys.push(
        await steadyJourney(compute, journeys[0]?.snapshot.data ?? input, { ...options, direction }, 'streamlines'),
      );
    }
    return pathsOf(compute, 'Streamlines of', journeys, options);
  },
});

/**
 * The paths of particles through a series, whose velocity is taken as linear between its times.
 *
 * @example
 * const paths = await read('winds.nc').pathlines([10, 50, 0], { field: ['u', 'v'], time: 5 * 86400 });
 */
export const pathlines = datasetFilter({
  name: 'pathlines',
  doc: 'The paths of particles through a series, whose velocity is taken as linear between its times.',
  positional: ['seeds'],
  parameters: { seeds: seedsParameter, ...motion, start, ...limits, wrap },
  refused,
  request: requestAtStart,
  workload: (input, options) => workloadOf(input, options, countOfSeeds(options.seeds), 'pathlines'),

  async run(input, context) {
    const journey = await unsteadyJourney(context, input, context.parameters, 'pathlines');
    return { ...TIMELESS, ...(await pathsOf(context.compute, 'Pathlines of', [journey], context.parameters)) };
  },
});
