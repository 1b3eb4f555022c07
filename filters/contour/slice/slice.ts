import { intervalsOf } from '../../data/bounds.ts';
import { mapLeavesOf } from '../../data/blocks.ts';
import { type Data, leavesOf } from '../../data/data.ts';
import { cellCountOf, type Grid, triple } from '../../data/grids.ts';
import { isVolume } from '../../extract/marks.ts';
import { parameter, parameterKind } from '../../graph/parameters.ts';
import { datasetFilter } from '../../graph/plugin.ts';
import {
  along,
  describeBounds,
  describeKnife,
  directionsParameter,
  type Implicit,
  type Knife,
  knivesOf,
  needsBounds,
  parseImplicit,
  shapeParameters,
  SHAPES,
  type ShapeValues,
} from '../implicit.ts';
import { sliceOf, type Stroke } from './strokes.ts';

/** In the middles of equal slabs of the bounds. */
function evenLevels(knife: Knife, count: number, grid: Grid): number[] {
  if (knife.kind !== 'plane') throw new TypeError("slice: 'count' is for planes. Give other shapes 'offsets'.");
  const intervals = intervalsOf(grid);
  const middle = triple((axis) => (intervals[axis][0] + intervals[axis][1]) / 2 - knife.origin[axis] || 0);
  const length =
    intervals.reduce((sum, [low, high], axis) => sum + Math.abs((high - low) * knife.normal[axis]), 0) || 0;
  return Array.from({ length: count }, (_, at) => along(middle, knife.normal) + length * ((at + 0.5) / count - 0.5));
}

const hasHeights = (grid: Grid) => isVolume(grid) && grid.kind !== 'curvilinear';

const wholeNumber = parameterKind<number>('integer', 'a whole number, 1 or more', (given) =>
  Number.isInteger(given) && (given as number) > 0 ? (given as number) : undefined,
);

/**
 * Cuts through a dataset with a plane or another shape, and maps the fields onto the cut.
 *
 * @example
 * const middle = volume.slice({ normal: 'z' });
 * const three = volume.slice({ normal: ['x', 'y', 'z'], origin: [0, 0, 5] });
 * const shells = volume.slice(implicit.sphere([0, 0, 0], 1), { offsets: [0, 1, 2] });
 */
export const slice = datasetFilter({
  name: 'slice',
  doc: 'Cuts through a dataset with a plane or another shape, and maps the fields onto the cut.',
  positional: ['by'],
  parameters: {
    by: parameterKind<Implicit, ShapeValues>(
      'implicit',
      SHAPES,
      parseImplicit,
    )('The shape, if the options do not give it.', { optional: true }),
    normal: directionsParameter("A plane's normal, or several for as many planes.", { optional: true }),
    ...shapeParameters,
    offsets: parameter.numbers('One slice at each of these distances from the shape, or values of the function.', {
      optional: true,
    }),
    count: wholeNumber('That many parallel planes, spread evenly over the bounds.', { optional: true }),
  },
  reach: 'local',
  ghosts: 1,
  request: (request, { by, count, ...options }) =>
    count || needsBounds(by ?? options) ? { ...request, region: undefined, ghosts: 0 } : request,

  workload(input, { by, offsets, count, ...options }) {
    const { normal } = by ?? options;
    const parts = (normal?.length ?? 1) * (count ?? offsets?.length ?? 1);
    const leaves = leavesOf(input);
    const costOf = ({ grid }: Data) =>
      40 * cellCountOf(grid) ** (2 / 3) + (normal && hasHeights(grid) ? 0 : 4 * cellCountOf(grid));
    // Fields are only carried, but where they are decides whether the GPU is worth it.
    const columns = leaves.flatMap(({ grid, fields }) => [
      ...('points' in grid ? [grid.points.offsets] : []),
      ...fields.map(({ column }) => column).filter(({ type }) => !type.endsWith('64')),
    ]);
    return {
      columns,
      nanoseconds: parts * leaves.reduce((sum, leaf) => sum + costOf(leaf), 0),
      parts: parts * leaves.length,
    };
  },

  async run(input, { compute, parameters: { by, offsets, count, ...options } }) {
    if (offsets && count) throw new TypeError("slice takes 'offsets' or 'count', not both.");
    const knives = knivesOf('slice', by, options, input.grid);
    const strokes = knives.flatMap((knife) =>
      (count ? evenLevels(knife, count, input.grid) : (offsets ?? [0])).map((level): Stroke => [knife, level]),
    );
    const result = await mapLeavesOf(compute, input, (work, leaf) => sliceOf(work, leaf, strokes));
    const where = count ? `, ${count} across the bounds` : offsets ? `, at offsets ${offsets.join(', ')}` : '';
    const notes = [`Slice by ${knives.map(describeKnife).join(' and ')}${where}.`];
    if (cellCountOf(result.grid) === 0)
      notes.push(`Empty: it meets no cell. The bounds are ${describeBounds(input.grid)}.`);
    return { ...result, notes };
  },
});
