// Arrays that come without a grid. Their axes are named by letters, in the order of the shape.
import { UNNAMED } from '../../data/build/fields.ts';
import type { Data } from '../../data/data.ts';
import { type Triple, triple } from '../../data/grids.ts';
import type { Reading } from '../reading.ts';
import type { StoredArray } from './arrays.ts';
import { type Axis, readVolume, type Variable, type Volume } from './volume.ts';

const MOST_COMPONENTS = 9;
const MOST_STEPS = 2 ** 24;

/** x is the last axis, as in NumPy. Leading axes of length one get a `-`. */
export function defaultAxes(shape: readonly number[]): string | undefined {
  if (shape.length <= 3) return 'zyx'.slice(3 - shape.length);
  const fewLast = shape.at(-1)! <= MOST_COMPONENTS;
  if (shape.length === 4 && fewLast) return 'zyxc';
  if (shape[0] === 1) return defaultAxes(shape.slice(1))?.padStart(shape.length, '-');
  return shape.length === 4 ? 'tzyx' : shape.length === 5 && fewLast ? 'tzyxc' : undefined;
}

export function checkedAxes(letters: string | undefined, shape: readonly number[]): string {
  const fits = letters?.length === shape.length && shape.every((length, at) => letters[at] !== '-' || length === 1);
  if (fits) return letters;
  throw new Error(
    `The array has the shape (${shape.join(', ')}). Give 'axes' a letter for each axis: x, y, z, t, c (components) or f (separate fields).`,
  );
}

export const dimensionsOf = (letters: string, shape: readonly number[]): Triple =>
  triple((axis) => shape[letters.indexOf('xyz'[axis])] ?? 1);

/** `count` times that are `interval` apart. */
export function evenTimes(count: number | undefined, first = 0, interval = 1): number[] | undefined {
  if (count === undefined) return undefined;
  if (count < 1 || count > MOST_STEPS) throw new Error(`A series cannot have ${count} steps.`);
  const usable = Number.isFinite(first + interval) && interval > 0;
  return Array.from({ length: count }, (_, step) => (usable ? first + step * interval : step));
}

/** One variable, or with an `f` among the letters one for each index along that axis. */
export function variablesOf(
  variable: Omit<Variable, 'axes'>,
  letters: string,
  names: readonly (string | undefined)[] = [],
): Variable[] {
  const axesAt = (index: number): Axis[] =>
    letters.split('').map((letter) => (letter === 'f' ? index : letter === '-' ? 0 : (letter as Axis)));
  const count = variable.array.shape[letters.indexOf('f')] ?? 1;
  const stem = variable.name === UNNAMED ? 'channel' : variable.name;
  return Array.from({ length: count }, (_, index) => ({
    ...variable,
    name: names[index] || (count > 1 ? `${stem} ${index}` : variable.name),
    axes: axesAt(index),
  }));
}

/** An image with one array, whose axes are named by `letters`. */
export function readImage(
  reading: Reading,
  array: StoredArray,
  letters: string,
  {
    field,
    channels,
    ...given
  }: Partial<Volume> & { field?: Partial<Variable>; channels?: (string | undefined)[] } = {},
): Promise<Data> {
  return readVolume(reading, {
    ...given,
    lattice: given.lattice ?? { kind: 'image', dimensions: dimensionsOf(letters, array.shape) },
    variables: variablesOf({ name: UNNAMED, ...field, array }, letters, channels),
    times: given.times ?? evenTimes(array.shape[letters.indexOf('t')]),
  });
}

export const axesNote = (letters: string, shape: readonly number[]): string[] =>
  shape.length > 3
    ? [`The axes of the shape (${shape.join(', ')}) are taken as '${letters}'. 'axes' changes that.`]
    : [];
