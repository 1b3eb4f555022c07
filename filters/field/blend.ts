'use worklets';
// One tuple from several weighted ones.
import type { Field } from '../data/data.ts';
import { floatTypeFor } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { listOf } from '../locate/elements.ts';
import { trustedWorklet, type Values } from '../worklet/define.ts';
import type { ElementType } from '../worklet/element-types.ts';
import { castLike, f32, i32, real } from '../worklet/intrinsics.ts';

/** `'interpolate'` keeps a NaN that has any weight, `'average'` leaves it out, and `'nearest'` blends nothing. */
export type Mode = 'interpolate' | 'average' | 'nearest';

export const blendedTypeOf = (field: Field): ElementType =>
  field.categorical ? field.column.type : floatTypeFor(field.column);

type Weights = (visit: (id: number, weight: number) => void) => void;

/** Within a worklet. With no weight at all it gives NaN, which an integer array stores as 0. */
export function blend(values: Readonly<Values>, components: number, mode: Mode, forEach: Weights): number[] {
  if (mode === 'nearest') {
    let [nearest, most] = [i32(0), f32(0)];
    forEach((id, weight) => {
      [nearest, most] = weight > most ? [id, weight] : [nearest, most];
    });
    return listOf(components, (k) => {
      const label = values[components * nearest + k];
      return most > 0 ? label : castLike(NaN, label);
    });
  }
  let sums = listOf(components, () => ({ total: real(0), weight: real(0) }));
  forEach((id, weight) => {
    sums = listOf(components, (k) => {
      const value = real(values[components * id + k]);
      const counts = mode === 'average' ? weight !== 0 && !isNaN(values[components * id + k]) : weight !== 0;
      return { total: sums[k].total + (counts ? weight * value : 0), weight: sums[k].weight + (counts ? weight : 0) };
    });
  });
  return listOf(components, (k) => {
    const { total, weight } = sums[mode === 'average' ? k : 0];
    return weight > 0 ? (mode === 'average' ? total : sums[k].total) / weight : NaN;
  });
}

/** The most components that a worklet keeps in variables. */
export const NARROW = 9;

const takePart = trustedWorklet(
  { whole: 'gather', part: 'element', width: 'constant', stride: 'number', first: 'number' },
  ({ whole, part, width, stride, first }, i) => {
    for (let k = 0; k < width; k++) part[width * i + k] = whole[stride * i + first + k];
  },
);

const placePart = trustedWorklet(
  { whole: 'scatter', part: 'element', width: 'constant', stride: 'number', first: 'number' },
  ({ whole, part, width, stride, first }, i) => {
    for (let k = 0; k < width; k++) whole[stride * i + first + k] = part[width * i + k];
  },
);

/** `width` components of each tuple, from `first` on. */
export async function partOf(
  compute: Compute,
  { column, components }: Field,
  first: number,
  width = 1,
): Promise<Column> {
  if (width === components) return column;
  const count = column.length / components;
  const part = compute.allocate(column.type, width * count);
  await compute.map(takePart, count, { whole: column, part, width, stride: components, first });
  return part;
}

/** Writes `part` into tuples of `stride` components, from component `first` on. */
export function setPart(compute: Compute, whole: Column, stride: number, first: number, part: Column): Promise<void> {
  const count = whole.length / stride;
  return compute.map(placePart, count, { whole, part, width: part.length / count, stride, first });
}

/** Fills `result` by calls of `fill` on at most `most` components at a time. `keeps` says that it reads `result` too. */
export async function inParts(
  compute: Compute,
  field: Field,
  result: Field,
  fill: (values: Column, components: number, result: Column) => Promise<void>,
  { most = NARROW, keeps = false } = {},
): Promise<Field> {
  if (field.components <= most) return fill(field.column, field.components, result.column).then(() => result);
  const [growth, count] = [result.components / field.components, result.column.length / result.components];
  for (let first = 0; first < field.components; first += most) {
    const width = Math.min(most, field.components - first);
    const values = await partOf(compute, field, first, width);
    const part = keeps
      ? await partOf(compute, result, growth * first, growth * width)
      : compute.allocate(result.column.type, growth * width * count);
    await fill(values, width, part);
    await setPart(compute, result.column, result.components, growth * first, part);
    compute.drop(values, part);
  }
  return result;
}
