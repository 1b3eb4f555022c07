'use worklets';
// Pass 6: the triangles, or in fewer dimensions the segments. A vertex's id comes from counting bits: no map is kept.
import { idAt, isMirrored } from '../../data/coordinates.ts';
import { expand, type Expansion } from '../../device/primitives/expand.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { constant, popCount, trailingZeros } from '../../worklet/intrinsics.ts';
import { CASE_ROW } from '../cases.ts';
import { inDataset, type Lattice } from './lattice.ts';
import {
  type BitGrid,
  caseOf,
  cutCells,
  edgesOfRow,
  type Row,
  rowsAround,
  type Word,
  wordAt,
  wordBeside,
} from './words.ts';

/** One of a cell's twelve edges, for all the cells of a word: which are cut, and the id of the first vertex on them. */
type Run = readonly [start: number, mask: number];

const NEAR_EDGES = 8;

/** The eight edges that start on a cell's first face along x, in the order of the case tables. */
function nearRuns(grid: Inside<BitGrid>, offsets: Readonly<Values>, word: Word, rows: readonly Row[]): readonly Run[] {
  const run = (row: number, axis: number): Run => {
    const { id, masks } = edgesOfRow(grid, word, rows, row);
    const start =
      axis === 0 ? offsets[id] : axis === 1 ? offsets[id] + popCount(masks[0]) : offsets[id + 1] - popCount(masks[2]);
    return [start, masks[axis]];
  };
  return [run(0, 0), run(1, 0), run(2, 0), run(3, 0), run(0, 1), run(2, 1), run(0, 2), run(1, 2)];
}

/** The other four, given the near edges of the same word or, for its last cell, of the next. */
function farRuns(near: readonly Run[], ofNextWord: boolean): readonly Run[] {
  const far = ([start, mask]: Run): Run => (ofNextWord ? [start, 0] : [start + (mask & 1), mask >>> 1]);
  return [far(near[4]), far(near[5]), far(near[6]), far(near[7])];
}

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
    // An item that makes many pieces keeps a word's runs in a table. One that makes a single piece picks among them.
    const table = constant(pieces.outputsPerItem) > 1 ? new Int32Array(24) : undefined;
    const remember = (runs: readonly Run[], first: number) => {
      for (let k = 0; k < runs.length; k++) [table![2 * (first + k)], table![2 * (first + k) + 1]] = runs[k];
    };

    expand(pieces, item, (id, skipped, first, end) => {
      const position = wordAt(grid, id);
      // A word with pieces is at no wall along y or z, and saying so spares a division.
      const word = { ...position, y: 0, z: 0 };
      const rows = rowsAround(grid, grid.above, word);
      const near = nearRuns(grid, vertexOffsets, word, rows);
      const farOfLastCell = () => {
        const next = wordBeside(grid, word, 1, 0, 0);
        return farRuns(nearRuns(grid, vertexOffsets, next, rowsAround(grid, grid.above, next)), true);
      };
      if (table) remember([...near, ...farRuns(near, false)], 0);

      let cells = cutCells(grid, word, rows);
      let [bit, below, entry, count, next] = [0, 0, 0, 0, skipped];
      for (let piece = first; piece < end; piece++) {
        while (next >= count) {
          next -= count;
          bit = trailingZeros(cells);
          below = ~(-1 << bit);
          cells &= cells - 1;
          entry = constant(CASE_ROW) * caseOf(grid, rows, bit);
          count = cases[entry];
          if (table && bit === 31) remember(farOfLastCell(), constant(NEAR_EDGES));
        }
        const runs = table ? undefined : [...near, ...(bit === 31 ? farOfLastCell() : farRuns(near, false))];
        const edges = cases[entry + ++next];
        const cell = inDataset(lattice, lattice.cells, { ...position, x: 32 * word.x + bit });
        const flipped = rank === 3 && isMirrored(lattice.coordinates, cell);
        for (let corner = 0; corner < rank; corner++) {
          const edge = (edges >> (8 * (flipped ? 2 - corner : corner))) & 15;
          const [start, mask] = table ? [table[2 * edge], table[2 * edge + 1]] : runs![edge];
          connectivity[rank * piece + corner] = start + popCount(mask & below);
        }
        if (cellIds) cellIds[piece] = idAt(lattice.cells, cell);
      }
    });
  },
);
