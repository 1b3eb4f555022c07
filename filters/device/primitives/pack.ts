import { byteSizeOf, type ElementType, isFloatType } from '../../worklet/element-types.ts';
import { floatBits, floatFromBits } from '../../worklet/intrinsics.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import { workers } from '../workers/index.ts';

/** The least number of a type that is at least `value`, if there is one. */
export function leastAtOrAbove(type: ElementType, value: number): number | undefined {
  if (isFloatType(type)) {
    const nearest = type === 'float32' ? Math.fround(value) : value;
    const least = nearest >= value ? nearest : floatFromBits(floatBits(nearest) + (value > 0 ? 1 : -1));
    return least === 0 ? -0 : least;
  }
  const span = 2 ** (8 * byteSizeOf(type));
  const lowest = type[0] === 'u' ? 0 : -span / 2;
  return Math.ceil(value) < lowest + span ? Math.max(Math.ceil(value), lowest) + 0 : undefined;
}

export const wordsFor = (bits: number): number => Math.ceil(bits / 32);

/** One more word lies past the end, so that a worklet may read each word's next without a test. */
export const allocateWords = (compute: Compute, count: number): Column<'int32'> =>
  compute.allocate('int32', count + 1).slice(0, count);

export interface PackOptions {
  /** Each row starts a new word. Default: one row. */
  rowLength?: number;
  /** Its one value is set to 1 if a NaN is met. */
  metNaN?: Column<'int32'>;
}

/** One bit for each value, set where it is at least `threshold`. That is decided exactly, and never so for NaN. */
export async function pack(
  compute: Compute,
  values: Column,
  threshold: number,
  options: PackOptions = {},
): Promise<Column<'int32'>> {
  compute.signal?.throwIfAborted();
  const { rowLength = values.length, metNaN = compute.allocate('int32', 1) } = options;
  const count = values.length && (wordsFor(rowLength) * values.length) / rowLength;
  const least = leastAtOrAbove(values.type, threshold);
  if (least === undefined || count === 0) return compute.zeros('int32', count + 1).slice(0, count);
  const words = allocateWords(compute, count);
  const device = values.type.endsWith('64') ? workers : compute.device;
  await device.pack({ values, rowLength, threshold: least, words, metNaN }, compute);
  return words;
}
