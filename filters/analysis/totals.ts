'use worklets';
// Sums of terms that are computed on the way. The tree is fixed, so a device repeats its result with any threads.
import { indexOf, xyz } from '../data/coordinates.ts';
import { columnsIn } from '../data/data.ts';
import { product, type Triple } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { listOf } from '../locate/elements.ts';
import { type Inside, type Position, trustedWorklet, uniform } from '../worklet/define.ts';
import { constant, f32, f64, i32, real } from '../worklet/intrinsics.ts';
import { storeTuple } from '../worklet/tuples.ts';

/** Adds one number to each sum, or to the first few. */
export type Add = (terms: readonly number[]) => void;

/** Converts to the type that the sums are kept in. */
export type Widen = (value: number) => number;

export interface Sums<Source> {
  readonly shape: Triple;
  readonly width: number;
  readonly source: Source;
  /** Runs within worklets, once for each item. */
  readonly terms: (source: Inside<Source>, item: number, at: Position, add: Add, widen: Widen) => void;
}

interface Level {
  readonly size: Position;
  readonly count: number;
  readonly chunks: number;
  readonly fanIn: number;
  readonly double: boolean;
}

const addChunk = trustedWorklet(
  { sums: uniform<Sums<unknown>>(), level: uniform<Level>(), partials: 'element' },
  ({ sums, level, partials }, chunk) => {
    const { size, count, chunks, fanIn } = level;
    const widen = level.double ? f64 : f32;
    const width = constant(sums.width);
    let totals = listOf(width, () => widen(0));
    const add: Add = (terms) => {
      totals = listOf(width, (k) => (k < terms.length ? totals[k] + widen(terms[k]) : totals[k]));
    };
    if (level.double) {
      const end = chunk * fanIn + Math.min(fanIn, count - chunk * fanIn);
      let { x, y, z } = indexOf(size, chunk * fanIn);
      for (let item = chunk * fanIn; item < end; [x, y] = [0, y + 1]) {
        if (y === size.y) [y, z] = [0, z + 1];
        for (const stop = Math.min(end, item + size.x - x); item < stop; item++, x++)
          sums.terms(sums.source, item, { x, y, z }, add, widen);
      }
    } else {
      // A GPU's neighbouring threads should read neighbouring values.
      for (let item = chunk; item < count; item += chunks)
        sums.terms(sums.source, item, indexOf(size, item), add, widen);
    }
    storeTuple(partials, chunk, totals);
  },
);

interface Partials {
  readonly partials: Column;
  readonly width: number;
}

const addPartials: Sums<Partials>['terms'] = ({ partials, width }, item, _, add) =>
  add(listOf(constant(width), (k) => partials[constant(width) * item + k]));

/** The host finishes this many partial sums sooner than another level would. */
const FEW = 2048;

export const addsInFloat64 = (compute: Compute, source: unknown): boolean =>
  compute.deviceName === 'workers' || columnsIn(source).some(({ type }) => type.endsWith('64'));

/** Workers add in float64. A GPU adds 32 terms at a time in float32, and the top of its tree is finished in float64. */
export async function totalsOf<Source>(compute: Compute, sums: Sums<Source>): Promise<number[]> {
  const { shape, width } = sums;
  const [count, double] = [product(shape), addsInFloat64(compute, sums.source)];
  const fanIn = double ? 1024 : 32;
  const chunks = Math.ceil(count / fanIn);
  const partials = compute.allocate(double ? 'float64' : 'float32', width * chunks);
  const level = { size: xyz(shape), count, chunks, fanIn, double };
  await compute.map(addChunk, chunks, { sums: sums as Sums<unknown>, level, partials });
  if (chunks > FEW)
    return totalsOf(compute, { shape: [chunks, 1, 1], width, source: { partials, width }, terms: addPartials });
  const totals = Array<number>(width).fill(0);
  (await partials.read()).forEach((partial, at) => (totals[at % width] += partial));
  return totals;
}

const addColumns = trustedWorklet(
  { table: 'gather', totals: 'element', rows: 'number', whole: 'boolean' },
  ({ table, totals, rows, whole }, column) => {
    let total = whole ? i32(0) : real(0);
    for (let row = 0; row < rows; row++) total += table[row * totals.length + column];
    totals[column] = total;
  },
);

/** The sum of the rows of a table. */
export async function sumOfRows(compute: Compute, table: Column, width: number): Promise<Float64Array> {
  const totals = compute.allocate(table.type, width);
  await compute.map(addColumns, width, { table, totals, rows: table.length / width, whole: table.type === 'int32' });
  return Float64Array.from((await totals.read()) as Float64Array);
}
