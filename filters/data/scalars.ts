'use worklets';
// One value per point or cell, from a field that may have several.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { extremes, type Interval } from '../device/primitives/reduce.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { real } from '../worklet/intrinsics.ts';
import type { ChosenField } from './fields.ts';

const takeComponent = trustedWorklet(
  { tuples: 'element', result: 'element', components: 'constant', component: 'constant' },
  ({ tuples, result, components, component }, i) => {
    result[i] = tuples[components * i + component];
  },
);

const takeMagnitude = trustedWorklet(
  { tuples: 'gather', result: 'element', components: 'constant' },
  ({ tuples, result, components }, i) => {
    const squaresAt = (scale: number) => {
      let squares = real(0);
      for (let k = 0; k < components; k++) squares += (scale * real(tuples[components * i + k])) ** 2;
      return squares;
    };
    const plain = squaresAt(1);
    // Scaled where the squares would overflow or vanish.
    const isSafe = isFinite(plain) && plain > 1e-30;
    const scale = plain < 1 ? 2 ** 80 : 2 ** -70;
    result[i] = isSafe ? Math.sqrt(plain) : Math.sqrt(squaresAt(scale)) / scale;
  },
);

/** The float type that holds what is computed from a column. */
export const floatTypeFor = ({ type }: Column): 'float32' | 'float64' => (type.endsWith('64') ? 'float64' : 'float32');

/** The field's own column where it is used whole, and otherwise a new one. */
export async function scalarsOf(compute: Compute, { field, component }: ChosenField): Promise<Column> {
  const { column: tuples, components } = field;
  if (component === undefined) return tuples;
  const result = compute.allocate(
    component === 'magnitude' ? floatTypeFor(tuples) : tuples.type,
    tuples.length / components,
  );
  if (component === 'magnitude') await compute.map(takeMagnitude, result.length, { tuples, result, components });
  else await compute.map(takeComponent, result.length, { tuples, result, components, component });
  return result;
}

const ranges = new WeakMap<Column, Map<ChosenField['component'], Interval>>();

/** Without a component, it spans them all. */
export async function rangeOf(compute: Compute, chosen: ChosenField): Promise<Interval> {
  const { column } = chosen.field;
  const known = ranges.get(column) ?? new Map<ChosenField['component'], Interval>();
  const range = known.get(chosen.component) ?? (await extremes(compute, await scalarsOf(compute, chosen)))[0];
  if (column.storage.sealed) ranges.set(column, known.set(chosen.component, range));
  return [...range];
}

/** Numbers from the host as a column of a float type. */
export const floatTable = (compute: Compute, type: string, values: ArrayLike<number>): Column =>
  compute.copyOf(type === 'float64' ? Float64Array.from(values) : Float32Array.from(values));
