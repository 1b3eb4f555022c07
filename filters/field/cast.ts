'use worklets';
import { type Field, GHOST_FIELD } from '../data/data.ts';
import { chooseField } from '../data/fields.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { copy } from '../device/primitives/copy.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { byteSizeOf, type ElementType, elementTypes, isFloatType } from '../worklet/element-types.ts';
import { castLike } from '../worklet/intrinsics.ts';

const saturate = trustedWorklet(
  { from: 'element', to: 'element', low: 'number', high: 'number' },
  ({ from, to, low, high }, i) => {
    const value = from[i];
    to[i] = isNaN(value) ? 0 : Math.min(Math.max(value, castLike(low, value)), castLike(high, value));
  },
);

function limitsOf(type: ElementType): [number, number] {
  if (isFloatType(type)) return [-Infinity, Infinity];
  const span = 2 ** (8 * byteSizeOf(type));
  return type[0] === 'u' ? [0, span - 1] : [-span / 2, span / 2 - 1];
}

export async function convertColumn(compute: Compute, from: Column, type: ElementType): Promise<Column> {
  if (from.type === type) return from;
  const to = compute.allocate(type, from.length);
  const [own, wanted] = [limitsOf(from.type), limitsOf(type)];
  if (wanted[0] <= own[0] && wanted[1] >= own[1]) await copy(compute, from, to);
  else
    await compute.map(saturate, from.length, {
      from,
      to,
      low: Math.max(own[0], wanted[0]),
      high: Math.min(own[1], wanted[1]),
    });
  return to;
}

/**
 * Converts fields to another element type. An integer type truncates, stops at its limits, and takes NaN as 0.
 *
 * @example
 * const surface = volume.cast('float32').contour(0.5);
 */
export const cast = blockFilter({
  name: 'cast',
  doc: 'Converts fields to another element type. An integer type truncates, stops at its limits, and takes NaN as 0.',
  positional: ['type'],
  parameters: {
    type: parameter.choice(...elementTypes)('The new type.'),
    field: parameter.field('Default: every point and cell field that is not categorical.', { optional: true }),
  },
  reach: 'local',
  async run(input, { compute, parameters: { type, field: choice } }) {
    const only = choice === undefined ? undefined : chooseField(input, choice, { owner: 'cast' }).field;
    const isWanted = (field: Field) =>
      only ? field === only : field.association !== 'dataset' && !field.categorical && field.name !== GHOST_FIELD;
    const fields: Field[] = [];
    for (const field of input.fields)
      fields.push(isWanted(field) ? { ...field, column: await convertColumn(compute, field.column, type) } : field);
    return { ...input, fields };
  },
});
