'use worklets';
// Carries fields from a filter's input to its result.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { take } from '../device/primitives/copy.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { real } from '../worklet/intrinsics.ts';
import type { Field, TextField } from './data.ts';
import { floatTypeFor } from './scalars.ts';

/** New point `p` lies `weights[p]` of the way from point `from[p]` to point `to[p]`. */
export interface Blend {
  readonly from: Column<'int32'>;
  readonly to: Column<'int32'>;
  readonly weights: Column<'float32' | 'float64'>;
}

export const allocateBlend = (compute: Compute, count: number, type: 'float32' | 'float64'): Blend => ({
  from: compute.allocate('int32', count),
  to: compute.allocate('int32', count),
  weights: compute.allocate(type, count),
});

/** Within a worklet. At either end it gives that end's value exactly, whatever the other is. */
export function interpolate(a: number, b: number, weight: number): number {
  const between = real(a) + weight * (real(b) - real(a));
  return weight === 0 || a === b ? real(a) : weight === 1 ? real(b) : between;
}

const blendTuples = trustedWorklet(
  { values: 'gather', from: 'element', to: 'element', weights: 'element', result: 'element', components: 'constant' },
  ({ values, from, to, weights, result, components }, i) => {
    for (let k = 0; k < components; k++) {
      result[components * i + k] = interpolate(
        values[components * from[i] + k],
        values[components * to[i] + k],
        weights[i],
      );
    }
  },
);

const blendLongTuples = trustedWorklet(
  { values: 'gather', from: 'gather', to: 'gather', weights: 'gather', result: 'element', components: 'number' },
  ({ values, from, to, weights, result, components }, i, { x, y }) => {
    result[i] = interpolate(values[components * from[y] + x], values[components * to[y] + x], weights[y]);
  },
);

const findNearest = trustedWorklet(
  { from: 'element', to: 'element', weights: 'element', ids: 'element' },
  ({ from, to, weights, ids }, i) => {
    ids[i] = weights[i] < 0.5 ? from[i] : to[i];
  },
);

export async function nearestEnds(compute: Compute, blend: Blend): Promise<Column<'int32'>> {
  const ids = compute.allocate('int32', blend.weights.length);
  await compute.map(findNearest, ids.length, { ...blend, ids });
  return ids;
}

/** Interpolates tuples into the start of `result`. */
export function blendInto(compute: Compute, values: Column, components: number, blend: Blend, result: Column) {
  const args = { ...blend, values, components, result };
  return components <= 9
    ? compute.map(blendTuples, blend.weights.length, args)
    : compute.map(blendLongTuples, [components, blend.weights.length], args);
}

/** Interpolates, as floats. A categorical field takes the nearer end's value. */
export async function blendFields(compute: Compute, fields: readonly Field[], blend: Blend): Promise<Field[]> {
  const count = blend.weights.length;
  const blended: Field[] = [];
  let nearest: Column<'int32'> | undefined;
  for (const field of fields) {
    const { column: values, components } = field;
    if (field.categorical) {
      blended.push(...(await takeFields(compute, [field], (nearest ??= await nearestEnds(compute, blend)))));
      continue;
    }
    const column = compute.allocate(floatTypeFor(values), components * count);
    await blendInto(compute, values, components, blend, column);
    blended.push({ ...field, column });
  }
  compute.drop(nearest);
  return blended;
}

/** Copies the tuples that `ids` names. */
export async function takeFields(
  compute: Compute,
  fields: readonly Field[],
  ids: Column<'int32' | 'uint32'>,
): Promise<Field[]> {
  const taken: Field[] = [];
  for (const field of fields)
    taken.push({ ...field, column: await take(compute, field.column, ids, field.components) });
  return taken;
}

export async function takeTexts(texts: readonly TextField[], ids: Column<'int32' | 'uint32'>): Promise<TextField[]> {
  const list = texts.length > 0 ? Array.from(await ids.read()) : [];
  return texts.map((text) => ({
    ...text,
    values: list.flatMap((id) => text.values.slice(text.components * id, text.components * (id + 1))),
  }));
}
