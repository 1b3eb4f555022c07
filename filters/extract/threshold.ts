import { type ChosenField, chooseField, labelOf } from '../data/fields.ts';
import { cellCountOf, isStructured, pointCountOf } from '../data/grids.ts';
import { rangeOf, scalarsOf } from '../data/scalars.ts';
import type { Compute } from '../device/compute.ts';
import { parameter, parameterKind } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { cellsMarked, surfaceMarked } from './extract.ts';
import { withVertices } from './listed/cells.ts';
import { inRange } from './marks.ts';

const NEEDS = { owner: 'threshold', shape: 'scalar' } as const;

const interval = parameterKind<ArrayLike<number>, [number, number]>(
  'numbers',
  '[low, high] with low at most high. Either may be infinite',
  (given) => {
    const ends = Array.from(given as ArrayLike<number>);
    const fits = ends.length === 2 && ends.every((end) => typeof end === 'number') && ends[0] <= ends[1];
    return fits ? [ends[0], ends[1]] : undefined;
  },
);

/**
 * The cells in which a field lies within a range, both ends included.
 *
 * @example
 * const bone = await head.threshold([1150, Infinity]);
 * const rest = await mesh.threshold([2, 2], { field: 'material', invert: true });
 */
export const threshold = blockFilter({
  name: 'threshold',
  doc: 'The cells in which a field lies within a range, both ends included.',
  positional: ['range'],
  parameters: {
    range: interval('The lowest and the highest value.'),
    field: parameter.field('A point or cell field. Default: the only scalar one, or the one that the file marks.', {
      optional: true,
    }),
    corners: parameter.choice('all', 'any')("Which of a cell's points must be within the range.", { default: 'all' }),
    invert: parameter.boolean('Keeps the other cells. A cell with a NaN is never kept.', { default: false }),
  },
  reach: 'local',
  ghosts: 1,
  givesExterior: true,

  workload: (input, { field }) => ({
    columns: [chooseField(input, field, NEEDS).field.column],
    nanoseconds: (isStructured(input.grid) ? 3 : 15) * cellCountOf(input.grid),
  }),

  async run(given, { compute, parameters: { range, field, corners, invert }, request }) {
    const input = await withVertices(compute, given);
    const chosen = chooseField(input, field, NEEDS);
    const values = await scalarsOf(compute, chosen);
    const place = chosen.field.association as 'point' | 'cell';
    const marks = await inRange(compute, input, { values, place, range, any: corners === 'any', invert });
    const result = await (request.exterior ? surfaceMarked : cellsMarked)(compute, input, marks);
    const notes = [`Threshold of ${labelOf(chosen)} ${invert ? 'outside' : 'within'} ${range.join(' to ')}.`];
    if (pointCountOf(result.grid) === 0) notes.push(await whyEmpty(compute, chosen));
    return { ...result, notes };
  },
});

async function whyEmpty(compute: Compute, chosen: ChosenField): Promise<string> {
  const ends = await rangeOf(compute, chosen);
  if (Number.isNaN(ends[0])) return 'Empty: the field holds no number.';
  return `Empty: no valid cell passes. The field's range is ${ends.map((end) => +end.toPrecision(7)).join(' to ')}.`;
}
