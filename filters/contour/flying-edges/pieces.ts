'use worklets';
// Pass 6: the triangles, or in fewer dimensions the segments. A vertex's id comes from counting bits: no map is kept.
import { idAt, isMirrored } from '../../data/coordinates.ts';
import { expand, type Expansion } from '../../device/primitives/expand.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { constant, popCount, trailingZeros } from '../../worklet/intrinsics.ts';
import { CASE_ROW } from '../cases.ts';
import { inDataset, type Lattice } from './lattice.ts';
import { type BitGrid, caseOf, cutCells, cutEdges, rowsAround, type Word, wordAt, wordBeside } from './words.ts';

/** A word's cut edges along each axis, and the id of the first vertex on them. */
function runsOf(grid: Inside<BitGrid>, vertexOffsets: Readonly<Values>, word: Word) {
  const masks = cutEdges(grid, word);
  const first = vertexOffsets[word.id];
  return { masks, starts: [first, first + popCount(masks[0]), first + popCount(masks[0]) + popCount(masks[1])] };
}

const idInRun = (start: number, mask: number, bit: number): number => start + popCount(mask & ((1 << bit) - 1));

export const connectPieces = trustedWorklet(
  {
    grid: uniform<BitGrid>(),
    lattice: uniform<Lattice>(),
    pieces: uniform<Expansion>(),
    cases: 'gather',
    vertexOffsets: 'gather',
    connectivity: 'scatter',
    cellIds: 'scatter',
  },
  ({ grid, lattice, pieces, cases, vertexOffsets, connectivity, cellIds }, item) => {
    const rank = constant(grid.rank);
    // An item that makes all of a word's pieces works out the runs of its four rows once.
    const remembered =
      constant(pieces.outputsPerItem) > 1 ? { starts: new Int32Array(12), masks: new Int32Array(12) } : undefined;

    expand(pieces, item, (id, skipped, first, end) => {
      const word = wordAt(grid, id);
      const runsInRow = (row: number, dx: number) =>
        runsOf(grid, vertexOffsets, wordBeside(grid, word, dx, row & 1, row >> 1));
      if (remembered) {
        for (let row = 0; row < 1 << (rank - 1); row++) {
          const { starts, masks } = runsInRow(row, 0);
          for (let axis = 0; axis < rank; axis++) {
            if (axis & row) continue;
            remembered.starts[4 * axis + row] = starts[axis];
            remembered.masks[4 * axis + row] = masks[axis];
          }
        }
      }
      const vertexOn = (edge: number, cell: number): number => {
        const bit = cell + ((edge >> 4) & 1);
        if (remembered && bit < 32) return idInRun(remembered.starts[edge & 15], remembered.masks[edge & 15], bit);
        const { starts, masks } = runsInRow(edge & 3, bit >> 5);
        return idInRun(starts[(edge >> 2) & 3], masks[(edge >> 2) & 3], bit);
      };

      const rows = rowsAround(grid, grid.above, word);
      let cells = cutCells(grid, word, rows);
      let [bit, entry, count, next] = [0, 0, 0, skipped];
      for (let piece = first; piece < end; piece++) {
        while (next >= count) {
          next -= count;
          bit = trailingZeros(cells);
          cells &= cells - 1;
          entry = constant(CASE_ROW) * caseOf(grid, rows, bit);
          count = cases[entry];
        }
        const edges = cases[entry + ++next];
        const cell = inDataset(lattice, lattice.cells, { ...word, x: 32 * word.x + bit });
        const flipped = rank === 3 && isMirrored(lattice.coordinates, cell);
        for (let corner = 0; corner < rank; corner++) {
          connectivity[rank * piece + corner] = vertexOn(edges >> (8 * (flipped ? 2 - corner : corner)), bit);
        }
        if (cellIds) cellIds[piece] = idAt(lattice.cells, cell);
      }
    });
  },
);
