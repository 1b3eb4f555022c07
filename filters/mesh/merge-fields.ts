'use worklets';
// The fields of several datasets, one after another.
import type { Association, Data, Field, TextField } from '../data/data.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { concatenate, copy } from '../device/primitives/copy.ts';
import { fill, inside } from '../extract/lists.ts';
import { byteSizeOf, type ElementType, isFloatType } from '../worklet/element-types.ts';

/** Some consecutive points or cells of a dataset. */
export interface Stretch {
  readonly data: Data;
  readonly first: number;
  readonly count: number;
}

/** A type that holds the values of all of these, and with `gaps` a mark for a missing one. */
function commonType(types: readonly ElementType[], gaps?: 'NaN' | 'negative'): ElementType {
  const [first] = types;
  const holdsGaps = !gaps || isFloatType(first) || (gaps === 'negative' && first[0] === 'i');
  if (holdsGaps && types.every((type) => type === first)) return first;
  if (gaps === 'NaN' || types.some(isFloatType))
    return types.every((type) => type === 'float32' || byteSizeOf(type) < 4) ? 'float32' : 'float64';
  return types.every((type) => type === 'int32' || byteSizeOf(type) < 4) ? 'int32' : 'int64';
}

function checkAlike(fields: readonly (Field | TextField)[]): void {
  const { name, association } = fields[0];
  for (const key of ['components', 'units'] as const) {
    const values = new Set(fields.flatMap((field) => (field as Field)[key] ?? []));
    if (values.size > 1)
      throw new TypeError(
        `merge: the ${association} field '${name}' differs in its ${key}: ${[...values].join(' and ')}.`,
      );
  }
}

async function joinColumns(
  compute: Compute,
  stretches: readonly Stretch[],
  fields: readonly (Field | undefined)[],
): Promise<Column> {
  const present = fields.filter((field) => field !== undefined);
  const { components, categorical } = present[0];
  const parts = stretches.map(({ first, count }, at) =>
    fields[at]?.column.slice(components * first, components * (first + count)),
  );
  const gaps = present.length === fields.length ? undefined : categorical ? 'negative' : 'NaN';
  const type = commonType(
    present.map(({ column }) => column.type),
    gaps,
  );
  if (parts.every((part) => part?.type === type)) return concatenate(compute, parts as Column[]);

  const whole = compute.allocate(type, components * stretches.reduce((sum, { count }) => sum + count, 0));
  // A shader may assume that its floats are finite, so the mark is copied from the host.
  const mark = compute.allocate(type, 1);
  if (gaps) mark.write()[0] = type === 'int64' ? -1n : categorical ? -1 : NaN;
  let start = 0;
  for (const [at, { count }] of stretches.entries()) {
    const into = whole.slice(start, (start += components * count));
    await (parts[at] ? copy(compute, parts[at], into) : fill(compute, into, into.length, () => inside(mark)[0]));
  }
  return whole;
}

const namesIn = (fields: readonly (Field | TextField)[], association: Association): Set<string> =>
  new Set(fields.filter((field) => field.association === association).map(({ name }) => name));

/** Where a field is missing it is NaN, or -1 if it is categorical, or empty text. Normals must be everywhere. */
export async function joinFields(compute: Compute, stretches: readonly Stretch[], association: Association) {
  const named = <F extends Field | TextField>(name: string, all: readonly F[] = []) =>
    all.find((field) => field.name === name && field.association === association);

  const fields: Field[] = [];
  for (const name of namesIn(
    stretches.flatMap(({ data }) => data.fields),
    association,
  )) {
    const each = stretches.map(({ data }) => named(name, data.fields));
    const present = each.filter((field) => field !== undefined);
    if (present[0].role === 'normals' && present.length < each.length) continue;
    checkAlike(present);
    const role = fields.some((other) => other.role === present[0].role) ? undefined : present[0].role;
    const units = present.find((field) => field.units)?.units;
    fields.push({ ...present[0], role, units, column: await joinColumns(compute, stretches, each) });
  }

  const texts = [
    ...namesIn(
      stretches.flatMap(({ data }) => data.texts ?? []),
      association,
    ),
  ].map((name): TextField => {
    if (named(name, fields))
      throw new TypeError(`merge: the ${association} field '${name}' is text in some inputs and numbers in others.`);
    const each = stretches.map(({ data }) => named(name, data.texts));
    const present = each.filter((text) => text !== undefined);
    checkAlike(present);
    const { components } = present[0];
    const values = stretches.flatMap(
      ({ first, count }, at) =>
        each[at]?.values.slice(components * first, components * (first + count)) ??
        Array<string>(components * count).fill(''),
    );
    return { ...present[0], values };
  });
  return { fields, texts };
}
