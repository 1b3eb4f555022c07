import { intervalsOf } from '../data/bounds.ts';
import type { Data } from '../data/data.ts';
import {
  IDENTITY,
  type Grid,
  isStructured,
  pointCountOf,
  type StructuredGrid,
  type Triple,
  triple,
} from '../data/grids.ts';
import { parameter } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { boundsParameter, sizeParameter } from '../source/generate.ts';
import { endsOf, TIMELESS } from './advect.ts';
import { seedsFor } from './clouds.ts';
import { requestAtStart, steadyJourney, unsteadyJourney, workloadOf } from './integrator/journey.ts';
import { STRAY } from './integrator/particles.ts';
import { notesOn } from './notes.ts';
import { motion, start } from './options.ts';
import { stretchRatesOf } from './stretch.ts';

const DEFAULT_SIZE = 64;

function gridFor(input: Grid, { size, bounds }: { size?: Triple; bounds?: readonly number[] }): StructuredGrid {
  if (!size && !bounds && isStructured(input)) return input;
  const box = bounds ?? intervalsOf(input).flat();
  const extent = triple((axis) => box[2 * axis + 1] - box[2 * axis]);
  const dimensions = triple((axis) => (extent[axis] > 0 ? (size?.[axis] ?? DEFAULT_SIZE) : 1));
  return {
    kind: 'image',
    dimensions,
    start: [0, 0, 0],
    origin: triple((axis) => box[2 * axis] + (dimensions[axis] > 1 ? 0 : extent[axis] / 2)),
    spacing: triple((axis) => (dimensions[axis] > 1 ? extent[axis] / (dimensions[axis] - 1) : 1)),
    direction: IDENTITY,
  };
}

const isSeries = ({ times = [] }: Data): boolean => times.length > 1;

/**
 * The finite-time Lyapunov exponent: how fast particles that start side by side separate.
 *
 * @example
 * const ridges = await read('gyre.pvd').ftle({ time: 15, size: [1024, 512] });
 */
export const ftle = datasetFilter({
  name: 'ftle',
  doc: 'The finite-time Lyapunov exponent: how fast particles that start side by side separate.',
  parameters: {
    time: parameter.positive('For how long particles move.'),
    ...motion,
    start,
    size: sizeParameter("Points along each axis of the result. Default: the input's own points.", { optional: true }),
    bounds: boundsParameter("Of the result. Default: the input's.", { optional: true }),
    exits: parameter.choice('nan', 'stop')(
      'Whether a particle that leaves makes the result NaN, or stays on the wall.',
      { default: 'nan' },
    ),
  },
  request: requestAtStart,
  workload: (input, options) => workloadOf(input, options, pointCountOf(gridFor(input.grid, options)), 'ftle'),

  async run(input, context) {
    const { compute, parameters: options } = context;
    const grid = gridFor(input.grid, options);
    if (pointCountOf(grid) < 2) throw new RangeError('ftle needs at least two points to compare.');
    const journey = await (isSeries(input)
      ? unsteadyJourney(context, input, options, 'ftle')
      : steadyJourney(compute, input, options, 'ftle'));
    const { snapshot } = journey;
    const seeds = { ...(await seedsFor(compute, snapshot, { grid, fields: [] })), isOrdered: true };
    const ends = await endsOf(compute, journey, seeds, { wrap: false, stray: STRAY });
    const { rates, undefinedCount } = await stretchRatesOf(compute, snapshot, grid.dimensions, seeds, ends, options);
    const notes = await notesOn(`FTLE ${options.direction} over ${options.time} of`, snapshot, ends);
    if (undefinedCount > 0) {
      const advice = options.exits === 'nan' ? " exits: 'stop' keeps them on the wall." : '';
      notes.push(`${undefinedCount} values are NaN, where particles did not stay in the field.${advice}`);
    }
    return {
      ...TIMELESS,
      grid,
      fields: [{ name: 'FTLE', association: 'point', components: 1, column: rates, role: 'scalars' }],
      notes,
    };
  },
});
