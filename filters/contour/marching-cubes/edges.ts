'use worklets';
// Passes 3 and 4: how much each cut cell makes, and one vertex for each cut edge, however many cells have it.
import { allocateBlend, type Blend } from '../../data/carry.ts';
import { type Coordinates, pointAt } from '../../data/coordinates.ts';
import { floatTypeFor } from '../../data/scalars.ts';
import { cellAt } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { distinctPairs } from '../../device/primitives/pairs.ts';
import { offsetIn, type Tally, tally } from '../../device/primitives/tally.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant, f32 } from '../../worklet/intrinsics.ts';
import { mix, storeVec3 } from '../../worklet/vectors.ts';
import { crossing, type Level, levelOf } from '../crossing.ts';
import type { CutCells } from './cases.ts';
import { ROW } from './recipes.ts';

const countPerCell = trustedWorklet(
  { table: 'gather', rows: 'gather', counts: 'scatter', sections: 'constant' },
  ({ table, rows, counts, sections }, item) => {
    for (let section = 0; section < sections; section++)
      counts[section * rows.length + item] = table[rows[item] + section];
  },
);

export interface CountedCells extends CutCells {
  /** Its sections are the first numbers of a row. */
  readonly counts: Tally;
}

export async function counted(compute: Compute, cells: CutCells, sections: number): Promise<CountedCells> {
  const { table, rows } = cells;
  const count = ([counts]: Column<'int32'>[]) =>
    compute.map(countPerCell, rows.length, { table, rows, counts, sections });
  return { ...cells, counts: await tally(compute, rows.length, sections, count) };
}

const listEdges = trustedWorklet({ cells: uniform<CountedCells>(), pairs: 'scatter' }, ({ cells, pairs }, item) => {
  const { point } = cellAt(cells.run, cells.ids[item]);
  const [row, first] = [cells.rows[item], offsetIn(cells.counts, constant(ROW.edges), item)];
  const count = cells.table[row + constant(ROW.edges)];
  for (let at = 0; at < count; at++) {
    const edge = cells.table[row + constant(ROW.first) + at];
    pairs[2 * (first + at)] = point(edge & 15);
    pairs[2 * (first + at) + 1] = point(edge >> 4);
  }
});

const listBlends = trustedWorklet(
  {
    pairs: 'gather',
    firsts: 'element',
    values: 'gather',
    level: uniform<Level | undefined>(),
    from: 'element',
    to: 'element',
    weights: 'element',
  },
  ({ pairs, firsts, values, level, from, to, weights }, vertex) => {
    const [below, above] = [pairs[2 * firsts[vertex]], pairs[2 * firsts[vertex] + 1]];
    from[vertex] = below;
    to[vertex] = above;
    weights[vertex] = level ? crossing(level, values[below], values[above]) : 0.5;
  },
);

export interface Vertices {
  readonly blend: Blend;
  /** For each group of cells, the vertex on each edge of each cell's row. */
  readonly onEdges: readonly Column<'int32'>[];
}

/** Without a field and a value, each vertex is in the middle of its edge. */
export async function shareVertices(
  compute: Compute,
  groups: readonly CountedCells[],
  field?: { readonly values: Column; readonly value: number },
): Promise<Vertices> {
  let uses = 0;
  const spans = groups.map(({ counts }) => [uses, (uses += counts.totals[ROW.edges])]);
  const pairs = compute.allocate('int32', 2 * uses);
  for (const [at, cells] of groups.entries())
    await compute.map(listEdges, cells.rows.length, { cells, pairs: pairs.slice(2 * spans[at][0]) });
  const { ids, firsts } = await distinctPairs(compute, pairs);

  const blend = allocateBlend(compute, firsts.length, field ? floatTypeFor(field.values) : 'float32');
  const level = field && levelOf(field.values.type, field.value);
  await compute.map(listBlends, firsts.length, { pairs, firsts, values: field?.values, level, ...blend });
  compute.drop(pairs, firsts);
  return { blend, onEdges: spans.map(([start, end]) => ids.slice(start, end)) };
}

export const placeVertices = trustedWorklet(
  { coordinates: uniform<Coordinates>(), from: 'element', to: 'element', weights: 'element', points: 'element' },
  ({ coordinates, from, to, weights, points }, vertex) => {
    const [start, end] = [pointAt(coordinates, from[vertex]), pointAt(coordinates, to[vertex])];
    // Vertices that tie with a sample must land on it exactly.
    storeVec3(points, vertex, weights[vertex] === 1 ? end : mix(start, end, f32(weights[vertex])));
  },
);
