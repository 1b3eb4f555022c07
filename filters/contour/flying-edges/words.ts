'use worklets';
// The grid as one bit per point, 32 along x to a word. A word stands for those points, their edges and their cells.
import { indexOf } from '../../data/coordinates.ts';
import type { Column } from '../../device/column.ts';
import type { Inside, Position, Values } from '../../worklet/define.ts';
import { constant } from '../../worklet/intrinsics.ts';
import { caseTable } from '../cases.ts';

export interface BitGrid {
  /** How many axes have more than one point. Here those come first. */
  readonly rank: number;
  readonly rowLength: number;
  /** Words along x, and points along y and z. */
  readonly size: Position;
  readonly above: Column<'int32'>;
  /** Only where some cells give no surface: those that may, and the cut edges beside them, three words to a word. */
  readonly validCells?: Column<'int32'>;
  readonly validEdges?: Column<'int32'>;
}

type Grid = Inside<BitGrid>;

/** A word's index, and its position in the grid of words. */
export interface Word extends Position {
  readonly id: number;
}

export const wordAt = (grid: Grid, id: number): Word => ({ id, ...indexOf(grid.size, id) });

export const wordBeside = ({ size }: Grid, word: Word, dx: number, dy: number, dz: number): Word => ({
  id: word.id + dx + size.x * (dy + size.y * dz),
  x: word.x + dx,
  y: word.y + dy,
  z: word.z + dz,
});

/** How far the next word along y and z is, or 0 at a wall, where a word then differs in nothing from its next. */
const stepsFrom = ({ size }: Grid, word: Word): Omit<Position, 'x'> => ({
  y: word.y < size.y - 1 ? size.x : 0,
  z: word.z < size.z - 1 ? size.x * size.y : 0,
});

/** The bits of the points that have another after them along x. */
const beforeLastPoint = ({ size, rowLength }: Grid, word: Word): number =>
  word.x < size.x - 1 ? -1 : ~(-1 << (rowLength - 1));

/** A row of points, and the same row one point further along x. */
export type Row = readonly [here: number, ahead: number];

const rowAt = (bits: Readonly<Values>, id: number): Row => {
  const here = bits[id];
  return [here, (here >>> 1) | (bits[id + 1] << 31)];
};

/** The four rows around a word's cells, with y varying fastest. */
export function rowsAround(grid: Grid, bits: Readonly<Values>, word: Word): readonly Row[] {
  const { y, z } = stepsFrom(grid, word);
  return [rowAt(bits, word.id), rowAt(bits, word.id + y), rowAt(bits, word.id + z), rowAt(bits, word.id + y + z)];
}

export const atAllCorners = ([a, b, c, d]: readonly Row[]): number =>
  a[0] & a[1] & b[0] & b[1] & c[0] & c[1] & d[0] & d[1];
const atAnyCorner = ([a, b, c, d]: readonly Row[]): number => a[0] | a[1] | b[0] | b[1] | c[0] | c[1] | d[0] | d[1];

export function existingCells(grid: Grid, word: Word): number {
  const rank = constant(grid.rank);
  const { y, z } = stepsFrom(grid, word);
  return (rank < 2 ? 1 : y) === 0 || (rank < 3 ? 1 : z) === 0 ? 0 : beforeLastPoint(grid, word);
}

/** The cells that the surface passes through. */
export const cutCells = (grid: Grid, word: Word, rows: readonly Row[]): number =>
  atAnyCorner(rows) & ~atAllCorners(rows) & (grid.validCells ? grid.validCells[word.id] : existingCells(grid, word));

type Masks = readonly [x: number, y: number, z: number];

/**
 * One of the rows around a word, and its edges that hold a vertex, as far as those rows tell. A word's vertices are
 * numbered along x first, then y, then z.
 */
export function edgesOfRow(grid: Grid, word: Word, rows: readonly Row[], row: number): { id: number; masks: Masks } {
  const { y, z } = stepsFrom(grid, word);
  const id = word.id + (row & 1) * y + (row >> 1) * z;
  const { validEdges } = grid;
  if (validEdges) return { id, masks: [validEdges[3 * id], validEdges[3 * id + 1], validEdges[3 * id + 2]] };
  const [here, ahead] = rows[row];
  return {
    id,
    masks: [(here ^ ahead) & beforeLastPoint(grid, word), here ^ rows[row | 1][0], here ^ rows[row | 2][0]],
  };
}

export const cutEdges = (grid: Grid, word: Word, rows = rowsAround(grid, grid.above, word)): Masks =>
  edgesOfRow(grid, word, rows, 0).masks;

export function caseOf(grid: Grid, rows: readonly Row[], bit: number): number {
  let corners = 0;
  for (let row = 0; row < 1 << (constant(grid.rank) - 1); row++) {
    const [here, ahead] = rows[row];
    // One of the two holds both of this cell's corners, even for the last bit.
    corners |= (((bit & 1 ? ahead : here) >> (bit & 30)) & 3) << (2 * row);
  }
  return corners;
}

/** The four along x come first, then those along y and z on the near face, and then those on the far face. */
const EDGES = ['0,1', '2,3', '4,5', '6,7', '0,2', '4,6', '0,4', '2,6', '1,3', '5,7', '1,5', '3,7'];

// oxfmt-ignore
const facesByRank = [[], [[0, 1, 3, 2]], [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]];

const tables = facesByRank.map((faces, at) => {
  const corners = Array.from({ length: 2 << at }, (_, corner) => [corner & 1, (corner >> 1) & 1, corner >> 2]);
  return caseTable({ corners, faces }, (edge) => EDGES.indexOf(String(edge)));
});

export const casesFor = (rank: number): Column<'int32'> => tables[rank - 1]();
