import { needsOf } from '../contour/cut.ts';
import { depthsIn } from '../contour/depth.ts';
import {
  describeBounds,
  describeKnife,
  directionParameter,
  type Implicit,
  knivesOf,
  needsBounds,
  parseImplicit,
  partsIn,
  shapeParameters,
  SHAPES,
  type ShapeValues,
} from '../contour/implicit.ts';
import { ranksOf } from '../contour/marching-cubes/classify.ts';
import { counted, shareVertices } from '../contour/marching-cubes/edges.ts';
import { ROW } from '../contour/marching-cubes/recipes.ts';
import { onSimpleCells } from '../contour/methods.ts';
import { mapLeavesOf } from '../data/blocks.ts';
import { type Data, leavesOf } from '../data/data.ts';
import { type ChosenField, chooseField, labelOf } from '../data/fields.ts';
import { cellCountOf, polyCellKinds, type SingleGrid, type UnstructuredGrid } from '../data/grids.ts';
import { rangeOf } from '../data/scalars.ts';
import type { Compute } from '../device/compute.ts';
import { setBitsOf } from '../device/primitives/compact.ts';
import { geometryWorkload, surfaceOf } from '../extract/extract.ts';
import { withVertices } from '../extract/listed/cells.ts';
import { parameter, parameterKind } from '../graph/parameters.ts';
import { datasetFilter, type ValuesOf } from '../graph/plugin.ts';
import { type SimpleGrid, simpleCellsOf } from '../subdivide/irregular.ts';
import { connect } from './cells.ts';
import { classify, type Criterion } from './classify.ts';
import { cellIdsOf, fieldsOf, pointsOf } from './fields.ts';

async function clipCells(
  compute: Compute,
  input: Data<SimpleGrid>,
  criterion: Criterion,
): Promise<Data<UnstructuredGrid>> {
  const { whole, kept, types, ...classified } = await classify(compute, input, criterion);
  const cut = await counted(compute, classified.cut, ROW.centreIds + 1);
  const { blend, onEdges } = await shareVertices(compute, [cut], criterion.values.length, criterion);
  const { indices, offsets: ranks } = await setBitsOf(compute, kept);

  const numbering = { kept, ranks, firstOnEdge: indices.length, firstCentre: indices.length + blend.weights.length };
  const { around, ...cells } = await connect(compute, { whole, cut, types, onEdges: onEdges[0] }, numbering);
  const cellIds = needsOf(input).cellIds ? await cellIdsOf(compute, whole, cut) : undefined;
  compute.drop(whole, cut.ids, cut.rows, cut.counts.offsets, onEdges[0]);

  const origins = { kept: indices, blend, centres: { count: around.count, lists: around } };
  const points = await pointsOf(compute, input.grid, origins);
  const grid = { kind: 'unstructured', points, ...cells } as const;
  return { ...input, grid, ...(await fieldsOf(compute, input, origins, cellIds)), notes: undefined };
}

async function asPolydata(compute: Compute, data: Data<UnstructuredGrid>): Promise<Data> {
  const { points, cells, distinctTypes } = data.grid;
  const ranks = ranksOf(distinctTypes);
  if (ranks.length > 1) return surfaceOf(compute, data);
  return { ...data, grid: { kind: 'polydata', points, ...(cells.count > 0 && { [polyCellKinds[ranks[0]]]: cells }) } };
}

type Prepare = (compute: Compute, leaf: Data<SingleGrid>) => Promise<Criterion & { input: Data<SimpleGrid> }>;

const clipEach = (outer: Compute, data: Data, prepare: Prepare): Promise<Data> =>
  mapLeavesOf(outer, data, async (compute, given) => {
    const leaf = await withVertices(compute, given);
    const { input, ...criterion } = await prepare(compute, leaf);
    const result = await clipCells(compute, input, criterion);
    return leaf.grid.kind === 'polydata' ? asPolydata(compute, result) : result;
  });

const parameters = {
  by: parameterKind<number | Implicit, number | ShapeValues>('implicit', `a number, ${SHAPES}`, (given) =>
    Number.isFinite(given) ? (given as number) : parseImplicit(given),
  )('A value of the field or a shape, if the options do not give it.', { optional: true }),
  value: parameter.number('A value of the field. A point that equals it counts as above.', { optional: true }),
  field: parameter.field('The point field that a value belongs to. Default: as for contour.', { optional: true }),
  normal: directionParameter("A plane's normal.", { optional: true }),
  ...shapeParameters,
  keep: parameter.choice('below', 'above')("'below' is behind a plane, and inside the other shapes.", {
    default: 'below',
  }),
};

/** The value, if it is a clip by a field, and otherwise the shape. */
function wayOf({ by, value, field, normal, ...rest }: ValuesOf<typeof parameters>) {
  const options = { ...rest, normal: normal && [normal] };
  const first = typeof by === 'number' ? undefined : by;
  if (typeof by !== 'number' && value === undefined) {
    if (field !== undefined) throw new TypeError("clip: 'field' needs 'value', and no shape.");
    if (first?.normal && first.normal.length > 1)
      throw new TypeError("clip takes one 'normal'. Clip again for another.");
    return { first, options };
  }
  if (partsIn(options).length > 0 || (by !== undefined && value !== undefined))
    throw new TypeError('clip takes one value or one shape. Clip again for another.');
  return (value ?? by) as number;
}

async function whyEmpty(compute: Compute, fields: readonly ChosenField[]): Promise<string> {
  const ends: number[] = [];
  for (const chosen of fields) ends.push(...(await rangeOf(compute, chosen)).filter((end) => !Number.isNaN(end)));
  const range = [Math.min(...ends), Math.max(...ends)].map((end) => +end.toPrecision(7)).join(' to ');
  return `Empty: no valid cell is on that side.${ends.length > 0 ? ` The range is ${range}.` : ''}`;
}

const NEEDS = { owner: 'clip', shape: 'scalar', association: 'point' } as const;

/**
 * Keeps what is on one side of a shape, or of a field's value, and cuts the cells there.
 *
 * @example
 * const half = volume.clip({ normal: 'x' });
 * const hollow = volume.clip(implicit.sphere([0, 0, 0], 2), { keep: 'above' });
 * const hot = volume.clip(400, { field: 'temperature', keep: 'above' });
 */
export const clip = datasetFilter({
  name: 'clip',
  doc: "Keeps what is on one side of a shape, or of a field's value, and cuts the cells there.",
  positional: ['by'],
  parameters,
  refused: { invert: "Choose the side with keep: 'below' (the default) or 'above'." },
  reach: 'local',
  ghosts: 0,
  request(request, values) {
    const way = wayOf(values);
    return typeof way !== 'number' && needsBounds(way.first ?? way.options)
      ? { ...request, region: undefined }
      : request;
  },

  workload(input, values) {
    const workload = geometryWorkload(15)(input);
    if (typeof wayOf(values) !== 'number') return workload;
    return { ...workload, columns: leavesOf(input).map((leaf) => chooseField(leaf, values.field, NEEDS).field.column) };
  },

  async run(data, { compute, parameters: values }) {
    const [way, { keep, field }] = [wayOf(values), values];
    if (typeof way === 'number') {
      const result = await clipEach(compute, data, async (work, leaf) => ({
        ...(await onSimpleCells(work, leaf, field, NEEDS)),
        value: way,
        side: keep,
      }));
      const leaves = leavesOf(data).map((leaf) => chooseField(leaf, field, NEEDS));
      const notes = [`Clip that keeps ${leaves[0] ? labelOf(leaves[0]) : 'the field'} ${keep} ${way}.`];
      if (cellCountOf(result.grid) === 0) notes.push(await whyEmpty(compute, leaves));
      return { ...result, notes };
    }

    const [knife] = knivesOf('clip', way.first, way.options, data.grid);
    const result = await clipEach(compute, data, async (work, leaf) => {
      const input = await simpleCellsOf(work, leaf, 'clip');
      // Depth rises where the function falls.
      return {
        input,
        values: await depthsIn(work, input.grid, knife),
        value: 0,
        side: keep === 'below' ? 'above' : 'below',
      };
    });
    const notes = [`Clip that keeps what is ${keep} ${describeKnife(knife)}.`];
    if (cellCountOf(result.grid) === 0)
      notes.push(`Empty: no cell is on that side. The bounds are ${describeBounds(data.grid)}.`);
    return { ...result, notes };
  },
});
