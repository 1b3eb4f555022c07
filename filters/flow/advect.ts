import type { Data } from '../data/data.ts';
import { fieldsOn, withFields } from '../data/fields.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { parameter } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { cloudOf, countOfSeeds, seedsFor } from './clouds.ts';
import { type Journey, requestAtStart, steadyJourney, unsteadyJourney, workloadOf } from './integrator/journey.ts';
import { labelField, readOut, type ReadOut, timeField } from './integrator/read-out.ts';
import { release, type Released, type Seeds } from './integrator/release.ts';
import { strideFor, travel } from './integrator/travel.ts';
import { notesOn } from './notes.ts';
import { limits, motion, refused, seedsParameter, terminalSpeed, wrap } from './options.ts';

export type Ends = ReadOut & Pick<Released, 'count' | 'outside'>;

/** Where a journey takes each seed. */
export async function endsOf(
  compute: Compute,
  journey: Journey,
  seeds: Seeds,
  { times, ...options }: { times?: Column; wrap: boolean; stray?: number },
): Promise<Ends> {
  const { snapshot, stepping } = journey;
  const particles = await release(compute, snapshot, seeds, {
    stride: strideFor(journey),
    sorted: true,
    times,
  });
  await travel(compute, journey, particles);
  const ends = await readOut(compute, snapshot.flow, particles, { ...options, sign: stepping.sign, seeds });
  compute.drop(particles.words, particles.rows);
  return { ...ends, count: particles.count, outside: particles.outside };
}

/** For a result that spans the times of a series. */
export const TIMELESS = { times: undefined, time: undefined } satisfies Partial<Data>;

/**
 * Moves particles through a velocity field, and gives where they end, in the order of their seeds.
 *
 * @example
 * const ends = await flow.advect(seeds.random(1e6), { dt: 0.01, steps: 100 });
 * const reasons = await ends.values('ReasonForTermination');
 */
export const advect = datasetFilter({
  name: 'advect',
  doc: 'Moves particles through a velocity field, and gives where they end, in the order of their seeds.',
  positional: ['seeds'],
  parameters: {
    seeds: seedsParameter,
    ...motion,
    ...limits,
    terminalSpeed,
    wrap,
    start: parameter.number('Follows a series from this time on. Default: each step is a steady field.', {
      optional: true,
    }),
  },
  refused,
  request: (request, options) => (options.start === undefined ? request : requestAtStart(request, options)),
  workload: (input, options) => workloadOf(input, options, countOfSeeds(options.seeds), 'advect'),

  async run(input, context) {
    const { compute, parameters: options } = context;
    const isSteady = options.start === undefined;
    const journey = await (isSteady
      ? steadyJourney(compute, input, options, 'advect')
      : unsteadyJourney(context, input, options, 'advect'));
    const ends = await endsOf(compute, journey, await seedsFor(compute, journey.snapshot, options.seeds), {
      wrap: options.wrap,
    });
    const given = ArrayBuffer.isView(options.seeds) ? undefined : options.seeds;
    return {
      ...(isSteady ? {} : TIMELESS),
      grid: cloudOf(compute, ends.points),
      fields: withFields(
        given ? fieldsOn(given, 'point') : [],
        { name: 'Steps', association: 'point', components: 1, column: ends.steps },
        labelField('ReasonForTermination', 'point', ends.reasons),
        timeField(ends.times),
      ),
      texts: given?.texts?.filter(({ association }) => association === 'point'),
      notes: await notesOn('Advected by', journey.snapshot, ends),
    };
  },
});
