// Volumes whose slices are in files of their own.
import { quote } from '../files/cursor.ts';
import type { Reading } from '../reading.ts';
import { stackedArray, type StoredArray } from './arrays.ts';
import { arrayInFile, type Layout, type Place } from './streamed.ts';
import { productOf } from './strides.ts';

export interface FileList {
  readonly count: number;
  nameAt(index: number): string;
}

export const listedFiles = (names: readonly string[]): FileList => ({
  count: names.length,
  nameAt: (index) => names[index],
});

/** From `slice%03d.raw first last step`. Undefined for any other text. */
export function numberedFiles(text: string): FileList | undefined {
  const parts = /^(.*)%(0?)(\d{0,2})d(.*?)\s+(-?\d+)\s+(-?\d+)\s+(-?\d+)(?:\s+\d+)?$/.exec(text);
  if (!parts) return undefined;
  const [, before, zero, width, after] = parts;
  const [first, last, step] = parts.slice(5).map(Number);
  const count = Math.floor((last - first) / step) + 1;
  if (!(count >= 1 && Number.isFinite(count))) throw new Error(`The numbers in ${quote(text)} give no list of files.`);
  const nameAt = (index: number): string =>
    before + String(first + index * step).padStart(Number(width), zero || ' ') + after;
  return { count, nameAt };
}

export async function arrayInFiles(
  reading: Reading,
  layout: Layout,
  files: FileList,
  place: Omit<Place, 'file'>,
): Promise<StoredArray> {
  const { type, shape } = layout;
  const split = shape.findIndex((_, axis) => productOf(shape.slice(0, axis)) === files.count);
  // Each file may also hold several slices.
  const layers = split < 0 ? shape[0] / files.count : 0;
  if (!Number.isInteger(layers)) {
    throw new Error(`${files.count} files do not fit the sizes ${shape.toReversed().join(' ')}.`);
  }
  const inner = split < 0 ? shape.with(0, layers) : shape.slice(split);
  const parts: StoredArray[] = [];
  for (let index = 0; index < files.count; index++) {
    parts.push(await arrayInFile(reading, { ...layout, shape: inner }, { ...place, file: files.nameAt(index) }));
  }
  if (split >= 0) return stackedArray(type, shape.slice(0, split), inner, (index) => parts[index]);
  return stackedArray(type, [shape[0]], shape.slice(1), (index) => ({
    read: (slices, into) =>
      parts[Math.floor(index / layers)].read([{ start: index % layers, count: 1, step: 1 }, ...slices], into),
  }));
}
