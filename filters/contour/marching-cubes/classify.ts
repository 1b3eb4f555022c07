'use worklets';
// Pass 1: which cells the value passes through, as one bit for each cell.
import { idAt, indexOf } from '../../data/coordinates.ts';
import type { Data } from '../../data/data.ts';
import { ghostFlagsOf, SKIPPED } from '../../data/ghosts.ts';
import { isStructured, type SingleGrid, triple, type UnstructuredGrid } from '../../data/grids.ts';
import { rankOfType } from '../../data/shapes.ts';
import { cellAt, type CellRun, cellRunsOf } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { pack, wordsFor } from '../../device/primitives/pack.ts';
import type { SimpleGrid } from '../../subdivide/irregular.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { isFloatType } from '../../worklet/element-types.ts';
import { atomicOr, constant, trailingZeros } from '../../worklet/intrinsics.ts';
import { type Probe, sideOfBox } from '../depth.ts';

/** Bits for each point, and what else decides whether a cell takes part. */
export interface Marks {
  readonly above: Column<'int32'>;
  /** Only where some points are NaN or hidden. */
  readonly valid?: Column<'int32'>;
  readonly cellFlags?: Column;
}

/** Sets bits of a word that many items set, most of which find it done. */
export function note(word: Values, bits: number): void {
  if ((bits & ~word[0]) !== 0) atomicOr(word, 0, bits);
}

/** `bits` without those whose flags have a `skipped` bit. */
function unflagged(bits: number, word: number, flags: Readonly<Values>, skipped: number): number {
  let kept = bits;
  for (let left = bits; left !== 0; left &= left - 1) {
    if (flags[32 * word + trailingZeros(left)] & skipped) kept &= ~(left & -left);
  }
  return kept;
}

const dropHiddenPoints = trustedWorklet({ pointFlags: 'gather', valid: 'element' }, ({ pointFlags, valid }, word) => {
  valid[word] = unflagged(valid[word], word, pointFlags, constant(SKIPPED.point));
});

export async function markPoints(compute: Compute, input: Data, values: Column, value: number): Promise<Marks> {
  const metNaN = compute.zeros('int32', 1);
  const marks = { above: await pack(compute, values, value, { metNaN }), cellFlags: ghostFlagsOf(input, 'cell') };
  const pointFlags = ghostFlagsOf(input, 'point');
  if (!pointFlags && !(isFloatType(values.type) && (await metNaN.read())[0])) return marks;
  const valid = await pack(compute, values, -Infinity);
  if (pointFlags) await compute.map(dropHiddenPoints, valid.length, { pointFlags, valid });
  return { ...marks, valid };
}

/** The one run of a grid of simple cells. Axes with one point are left out, which changes no id. */
export function runOf(grid: SingleGrid): CellRun {
  if (!isStructured(grid)) return cellRunsOf(grid)[0];
  const sizes = grid.dimensions.filter((size) => size > 1);
  return cellRunsOf({ ...grid, dimensions: triple((axis) => sizes[axis] ?? 1) })[0];
}

export function typesOf(grid: SimpleGrid): readonly number[] {
  const run = runOf(grid);
  if (run.count === 0) return [];
  return run.kind === 'lattice' ? [run.type] : (grid as UnstructuredGrid).distinctTypes;
}

export const ranksOf = (types: readonly number[]): number[] => [...new Set(types.map(rankOfType))];

/** For a word's cells: whether all of their corners have their bit set, and whether any has. `most` limits a lattice's corners. */
export function overCorners(
  run: Inside<CellRun>,
  bits: Readonly<Values>,
  word: number,
  most = 8,
): readonly [all: number, any: number] {
  const end = Math.min(32 * word + 32, run.count);
  let [all, any] = [0, 0];
  for (let id = 32 * word; id < end;) {
    let [every, some, length] = [-1, 0, 1];
    if (run.kind === 'lattice') {
      // The cells of one row have their corners side by side, so they are done together.
      const at = indexOf(run.cells, id);
      length = Math.min(run.cells.x - at.x, end - id);
      for (let corner = 0; corner < Math.min(1 << constant(run.rank), most); corner++) {
        const start = idAt(run.points, {
          x: at.x + (corner & 1),
          y: at.y + ((corner >> 1) & 1),
          z: at.z + (corner >> 2),
        });
        const [low, high] = [bits[start >> 5], bits[(start + length - 1) >> 5]];
        const row = (low >>> start) | ((high << 1) << ~start);
        every &= row;
        some |= row;
      }
    } else {
      const { size, point } = cellAt(run, id);
      for (let corner = 0; corner < size; corner++) {
        const start = point(corner);
        const row = bits[start >> 5] >> start;
        every &= row;
        some |= row;
      }
    }
    const mask = ~(-2 << (length - 1));
    all |= (every & mask) << id;
    any |= (some & mask) << id;
    id += length;
  }
  return [all, any];
}

/** Within a worklet: the cells of a word that are of that rank, and are not ghosts and have no invalid corner. */
export function validAmong(cells: number, word: number, run: Inside<CellRun>, marks: Inside<Marks>, rank?: number) {
  let kept = cells;
  if (marks.valid && kept !== 0) kept &= overCorners(run, marks.valid, word)[0];
  if (marks.cellFlags) kept = unflagged(kept, word, marks.cellFlags, constant(SKIPPED.cell));
  if (rank === undefined) return kept;
  for (let left = kept; left !== 0; left &= left - 1) {
    if (rankOfType(cellAt(run, 32 * word + trailingZeros(left)).type) !== rank) kept &= ~(left & -left);
  }
  return kept;
}

export type Side = 'above' | 'below';

export interface Wanted {
  /** Leaves out the cells of other ranks. */
  readonly rank?: number;
  /** Also finds the cells that are wholly on this side. */
  readonly side?: Side;
  /** Skips the words whose boxes the knife misses. Not for use with `side`. */
  readonly near?: { readonly probe: Probe; readonly boxes: Column<'float32'> };
}

const classifyWords = trustedWorklet(
  { run: uniform<CellRun>(), marks: uniform<Marks>(), wanted: uniform<Wanted>(), cut: 'element', whole: 'element' },
  ({ run, marks, wanted: { rank, side, near }, cut, whole }, word) => {
    cut[word] = 0;
    if (near && sideOfBox(near.probe, near.boxes, word) !== 0) return;
    const [all, any] = overCorners(run, marks.above, word);
    const existing = ~(-2 << Math.min(run.count - 32 * word - 1, 31));
    const met = side === 'below' ? existing & ~all : side === 'above' ? any : any & ~all;
    const valid = validAmong(met, word, run, marks, rank);
    cut[word] = valid & any & ~all;
    if (side) whole[word] = valid & (all | ~any);
  },
);

export async function classifyCells(compute: Compute, run: CellRun, marks: Marks, wanted: Wanted) {
  const words = wordsFor(run.count);
  const [cut, whole] = [compute.allocate('int32', words), compute.allocate('int32', wanted.side ? words : 0)];
  await compute.map(classifyWords, words, { run, marks, wanted, cut, whole });
  return { cut, whole };
}
