// Arrays of any rank that are still in their file, and of which any regular part can be read.
import type { Column } from '../../device/column.ts';
import { nextTask } from '../../device/platform.ts';
import type { Scope } from '../../device/scope.ts';
import { byteSizeOf, bytesOf, type ElementType, type TypedArray } from '../../worklet/element-types.ts';
import { copyStrided, productOf, stridesOf } from './strides.ts';

export interface Slice {
  readonly start: number;
  readonly count: number;
  readonly step: number;
}

export interface StoredArray {
  readonly type: ElementType;
  /** The last axis varies fastest. */
  readonly shape: readonly number[];
  /** Fills `into` with a part that is not empty. */
  read(slices: readonly Slice[], into: TypedArray): Promise<void>;
}

export const range = (count: number, start = 0): Slice => ({ start, count, step: 1 });
export const countsOf = (slices: readonly Slice[]): number[] => slices.map(({ count }) => count);
export const lastOf = ({ start, count, step }: Slice): number => start + (count - 1) * step;

export async function readPart(
  scope: Scope,
  array: StoredArray,
  slices = array.shape.map((length) => range(length)),
): Promise<Column> {
  const column = scope.allocate(array.type, productOf(countsOf(slices)));
  if (column.length > 0) await array.read(slices, column.write());
  return column;
}

/** A small array, such as coordinates. */
export async function readNumbers(scope: Scope, array: StoredArray, slices?: Slice[]): Promise<Float64Array> {
  const column = await readPart(scope, array, slices);
  const numbers = Float64Array.from(column.view() as Float64Array, Number);
  scope.drop(column);
  return numbers;
}

/** An array whose values arrive all at once. */
export function decodedArray(
  type: ElementType,
  shape: readonly number[],
  decode: () => TypedArray | Promise<TypedArray>,
): StoredArray {
  const strides = stridesOf(shape);
  return {
    type,
    shape,
    async read(slices, into) {
      const first = slices.reduce((sum, { start }, axis) => sum + start * strides[axis], 0);
      const steps = slices.map(({ step }, axis) => step * strides[axis]);
      copyStrided((await decode()).subarray(first), countsOf(slices), steps, into);
    },
  };
}

/** An array made of smaller ones, such as a file for each slice. `partAt` counts through the `outer` axes. */
export function stackedArray(
  type: ElementType,
  outer: readonly number[],
  inner: readonly number[],
  partAt: (index: number) => Pick<StoredArray, 'read'>,
): StoredArray {
  return {
    type,
    shape: [...outer, ...inner],
    async read(slices, into) {
      const within = slices.slice(outer.length);
      const size = productOf(countsOf(within));
      let at = 0;
      for (const index of offsetsOf(slices.slice(0, outer.length), stridesOf(outer))) {
        await partAt(index).read(within, into.subarray(at, (at += size)));
      }
    },
  };
}

/** The same array, running the other way along one axis. */
export const reversedArray = (array: StoredArray, axis: number): StoredArray => ({
  ...array,
  async read(slices, into) {
    await array.read(slices.with(axis, { ...slices[axis], start: array.shape[axis] - 1 - lastOf(slices[axis]) }), into);
    const size = stridesOf(countsOf(slices))[axis];
    for (let at = 0, run = size * slices[axis].count; at < into.length; at += run) {
      into.subarray(at, at + run).reverse();
      for (let row = at; row < at + run; row += size) into.subarray(row, row + size).reverse();
    }
  },
});

/** Where each item of a part lies, in order. */
export function* offsetsOf(slices: readonly Slice[], strides: readonly number[], axis = 0): Generator<number> {
  if (axis === slices.length) return yield 0;
  const { start, count, step } = slices[axis];
  for (let at = 0; at < count; at++) {
    for (const rest of offsetsOf(slices, strides, axis + 1)) yield (start + at * step) * strides[axis] + rest;
  }
}

const SLAB_BYTES = 2 ** 24;

/** An array from a library that returns copies. It is asked for slabs of whole chunks, which keeps those small. */
export function slabbedArray(
  { type, shape }: Omit<StoredArray, 'read'>,
  chunks: readonly number[] | undefined,
  signal: AbortSignal | undefined,
  fetch: (slices: readonly Slice[]) => TypedArray | Promise<TypedArray>,
): StoredArray {
  async function read(slices: readonly Slice[], into: TypedArray): Promise<void> {
    signal?.throwIfAborted();
    const axis = slices.findIndex(({ count }) => count > 1);
    const layer = into.length / (slices[axis]?.count ?? 1);
    const chunk = Math.ceil((chunks?.[axis] ?? 1) / (slices[axis]?.step ?? 1));
    const layers = chunk * Math.max(1, Math.floor(SLAB_BYTES / (chunk * layer * byteSizeOf(type))));
    if (axis < 0 || layers >= slices[axis].count) return bytesOf(into).set(bytesOf(await fetch(slices)));
    const { start, count, step } = slices[axis];
    for (let at = 0; at < count; at += layers) {
      const slab = { start: start + at * step, count: Math.min(layers, count - at), step };
      await read(slices.with(axis, slab), into.subarray(at * layer, (at + slab.count) * layer));
      await nextTask();
    }
  }
  return { type, shape, read };
}
