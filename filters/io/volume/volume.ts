// Turns arrays in a file into a structured dataset, reading only the fields, region and step that are asked for.
import type { Data, Field } from '../../data/data.ts';
import type { StructuredGrid, Triple } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import { type AnyField, dataFromFile } from '../assemble/fields.ts';
import { unreadColumn } from '../assemble/outline.ts';
import type { Reading } from '../reading.ts';
import { countsOf, range, readPart, type Slice, type StoredArray } from './arrays.ts';
import { cellsOf, gridOf, type Lattice, selectionOf } from './lattice.ts';
import { copyStrided, productOf, stridesOf } from './strides.ts';

/** What an array's axis runs along: space, time or the components. A number picks one index. */
export type Axis = 'x' | 'y' | 'z' | 't' | 'c' | number;

export interface Variable extends Partial<Omit<Field, 'column' | 'components'>> {
  readonly name: string;
  readonly array: StoredArray;
  readonly axes: readonly Axis[];
}

export interface Volume extends Pick<Data, 'axisUnits' | 'frame' | 'notes' | 'timeUnits' | 'calendar'> {
  readonly lattice: Lattice;
  readonly variables: readonly Variable[];
  /** The time of each index along `'t'`. */
  readonly times?: readonly number[];
  /** Fields of the whole dataset. */
  readonly others?: readonly AnyField[];
}

export async function readVolume(reading: Reading, volume: Volume): Promise<Data<StructuredGrid>> {
  const { lattice, variables, others = [], times: stored, ...about } = volume;
  const times = stored?.toSorted((a, b) => a - b);
  const time = times?.[await reading.stepAmong(times, about)];
  const step = stored?.indexOf(time!) ?? 0;

  const points = selectionOf(reading, lattice);
  const { frame = about.frame } = reading.options;
  if (frame && !about.frame) throw new Error("'frame' is for medical data, and this file names no patient frame.");
  const grid = await gridOf(reading, lattice, points, frame !== about.frame);
  if (reading.reshapes) reading.job.reshaped.add(grid);

  const fields: AnyField[] = [];
  for (const { array, axes, association = 'point', ...marks } of variables) {
    if (!reading.wants(marks.name)) continue;
    const space = association === 'cell' ? cellsOf(lattice, points) : points;
    const column = await reading.within(variables.length > 1 ? `In the array '${marks.name}'` : undefined, () =>
      readVariable(reading, { array, axes }, space, step),
    );
    const components = productOf(array.shape.filter((_, at) => axes[at] === 'c'));
    fields.push({ ...marks, association, components, column });
  }
  return {
    ...about,
    ...dataFromFile(grid, [...fields, ...others]),
    ...(frame && { frame }),
    ...(times && (times.length > 1 ? { times, time } : { time })),
  };
}

/** The values with x varying fastest, but for the components. */
export async function readVariable(
  { scope, job }: Reading,
  { array, axes }: Pick<Variable, 'array' | 'axes'>,
  space: Triple<Slice>,
  step = 0,
): Promise<Column> {
  const slices = axes.map((axis, at) => {
    if (axis === 'c') return range(array.shape[at]);
    return axis === 't' ? range(1, step) : typeof axis === 'number' ? range(1, axis) : space['xyz'.indexOf(axis)];
  });
  const counts = countsOf(slices);
  if (job.outline) return unreadColumn(array.type, productOf(counts));
  const stored = await readPart(scope, array, slices);

  const rank = (at: number): number => 'zyxc'.indexOf(String(axes[at]));
  const order = [...axes.keys()].filter((at) => counts[at] > 1).sort((a, b) => rank(a) - rank(b));
  if (order.every((at, index) => !(at < order[index - 1]))) return stored;
  const column = scope.allocate(array.type, stored.length);
  const [shape, strides] = [counts, stridesOf(counts)].map((numbers) => order.map((at) => numbers[at]));
  copyStrided(stored.view(), shape, strides, column.write());
  scope.drop(stored);
  return column;
}
