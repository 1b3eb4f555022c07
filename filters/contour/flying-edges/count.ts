'use worklets';
// Passes 2 and 3: how many vertices and pieces each word makes, and so where they go.
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { type Expansion, expansionOf } from '../../device/primitives/expand.ts';
import { checkedTotal, scan } from '../../device/primitives/scan.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant, popCount } from '../../worklet/intrinsics.ts';
import { shapeOf } from './classify.ts';
import { type BitGrid, cutCells, cutEdges, type Row, rowsAround } from './words.ts';

/** A number below 8 for each of 32 cells, as one word for each of its bits. */
type Tally = readonly [ones: number, twos: number, fours: number];

const plusOne = ([ones, twos, fours]: Tally, where: number): Tally => [
  ones ^ where,
  twos ^ (ones & where),
  fours ^ (twos & ones & where),
];
const minusTwo = ([ones, twos, fours]: Tally, where: number): Tally => [ones, twos ^ where, fours ^ (~twos & where)];

/**
 * What the case table would add up to, for all of a word's cells at once. By Euler's formula a cube has as many
 * triangles as corners above, less two for each face that is wholly above, and less four if just two opposite corners
 * are below.
 */
function trianglesIn([a, b, c, d]: readonly Row[], cells: number): number {
  let tally: Tally = [0, 0, 0];
  for (const corner of [...a, ...b, ...c, ...d]) tally = plusOne(tally, corner);
  const hasSix = ~tally[0] & tally[1] & tally[2];
  const edge = ([here, ahead]: Row) => here & ahead;
  const across = (end: number) => a[end] & b[end] & c[end] & d[end];
  let anyFace = 0;
  for (const face of [
    across(0),
    across(1),
    edge(a) & edge(b),
    edge(c) & edge(d),
    edge(a) & edge(c),
    edge(b) & edge(d),
  ]) {
    tally = minusTwo(tally, face);
    anyFace |= face;
  }
  const [ones, twos, fours] = tally;
  return popCount(ones & cells) + 2 * popCount(twos & cells) + 4 * popCount((fours ^ (hasSix & ~anyFace)) & cells);
}

/** A square has two segments where its corners alternate. */
function segmentsIn([[a, b], [c, d]]: readonly Row[], cells: number): number {
  return popCount(cells) + popCount(cells & (a ^ b) & (a ^ c) & (b ^ d));
}

const countPerWord = trustedWorklet(
  { grid: uniform<BitGrid>(), vertexCounts: 'element', pieceCounts: 'element' },
  ({ grid, vertexCounts, pieceCounts }, id, at) => {
    const word = { id, ...at };
    const rank = constant(grid.rank);
    const rows = rowsAround(grid, grid.above, word);
    const [alongX, alongY, alongZ] = cutEdges(grid, word, rows);
    const cells = cutCells(grid, word, rows);
    vertexCounts[id] = pieceCounts[id] = 0;
    if ((alongX | alongY | alongZ | cells) === 0) return;
    vertexCounts[id] = popCount(alongX) + popCount(alongY) + popCount(alongZ);
    pieceCounts[id] = rank === 3 ? trianglesIn(rows, cells) : rank === 2 ? segmentsIn(rows, cells) : popCount(cells);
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
  await compute.map(countPerWord, shapeOf(grid.size), { grid, vertexCounts, pieceCounts });
  await scan(compute, offsets);
  await compute.map(collectTotals, 2, { offsets, totals, words });
  const [vertices, both, metNaN] = await totals.read();
  return {
    vertices: expansionOf(compute, vertexCounts, vertices),
    pieces: expansionOf(compute, pieceCounts, checkedTotal(both) - vertices),
    metNaN: metNaN === 1,
  };
}
