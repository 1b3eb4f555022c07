'use worklets';
// Passes 2 and 3: how many vertices and pieces each word makes, and so where they go.
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { type Expansion, expansionOf } from '../../device/primitives/expand.ts';
import { checkedTotal, scan } from '../../device/primitives/scan.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant, popCount, trailingZeros } from '../../worklet/intrinsics.ts';
import { CASE_ROW } from '../cases.ts';
import { shapeOf } from './classify.ts';
import { type BitGrid, caseOf, casesFor, cutCells, cutEdges, rowsAround } from './words.ts';

const countPerWord = trustedWorklet(
  { grid: uniform<BitGrid>(), cases: 'gather', vertexCounts: 'element', pieceCounts: 'element' },
  ({ grid, cases, vertexCounts, pieceCounts }, id, at) => {
    const word = { id, ...at };
    const rows = rowsAround(grid, grid.above, word);
    const [alongX, alongY, alongZ] = cutEdges(grid, word);
    vertexCounts[id] = popCount(alongX) + popCount(alongY) + popCount(alongZ);
    let pieces = 0;
    for (let cells = cutCells(grid, word, rows); cells !== 0; cells &= cells - 1) {
      pieces += cases[constant(CASE_ROW) * caseOf(grid, rows, trailingZeros(cells))];
    }
    pieceCounts[id] = pieces;
  },
);

const collectTotals = trustedWorklet(
  { offsets: 'gather', totals: 'element', words: 'number' },
  ({ offsets, totals, words }, i) => {
    totals[i] = offsets[(i + 1) * words];
  },
);

export interface Counts {
  readonly vertices: Expansion;
  readonly pieces: Expansion;
  readonly metNaN: boolean;
}

/** `totals` has three values, the last of which says whether a NaN was met. They are all that is read back. */
export async function count(compute: Compute, grid: BitGrid, totals: Column<'int32'>): Promise<Counts> {
  const words = grid.above.length;
  // One scan serves both counts: the pieces' offsets go on from the number of vertices.
  const offsets = compute.allocate('int32', 2 * words + 1);
  const [vertexCounts, pieceCounts] = [offsets.slice(0, words + 1), offsets.slice(words)];
  await compute.map(countPerWord, shapeOf(grid.size), { grid, cases: casesFor(grid.rank), vertexCounts, pieceCounts });
  await scan(compute, offsets);
  await compute.map(collectTotals, 2, { offsets, totals, words });
  const [vertices, both, metNaN] = await totals.read();
  return {
    vertices: expansionOf(compute, vertexCounts, vertices),
    pieces: expansionOf(compute, pieceCounts, checkedTotal(both) - vertices),
    metNaN: metNaN === 1,
  };
}
