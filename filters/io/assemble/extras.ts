// What NRRD and Arrow have no place for, as one line of JSON in their free-form metadata.
import { isNumeric } from '../../data/build/fields.ts';
import type { Data, Field } from '../../data/data.ts';
import type { Scope } from '../../device/scope.ts';
import { type ElementType, elementTypes } from '../../worklet/element-types.ts';
import { encodeText } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import { fileInMemory } from '../files/file-system.ts';
import { readText } from '../files/text.ts';
import { formatNumber } from '../files/text-writer.ts';
import { aboutOf } from '../vtk/marks.ts';
import { allFieldsOf, type AnyField } from './fields.ts';

export const EXTRAS = 'isoflux';

export type FieldMarks = Pick<Field, 'name' | 'units' | 'role' | 'categorical' | 'componentNames'>;

interface Stored extends Partial<Data> {
  readonly version: 1;
  readonly marks: readonly FieldMarks[];
  /** The fields of the whole dataset, with numbers as text. */
  readonly others: readonly (FieldMarks & { components: number; type?: ElementType; values: readonly string[] })[];
}

export interface Extras {
  readonly about: Partial<Data>;
  readonly marks: readonly FieldMarks[];
  readonly others: readonly AnyField[];
}

const marksOf = ({ name, units, role, categorical, componentNames }: FieldMarks): FieldMarks => ({
  name,
  units,
  role,
  categorical,
  componentNames,
});

/** `written` are the fields that the file holds. The text is one word of ASCII without backslashes. */
export function encodeExtras(data: Data, written: readonly Field[]): string {
  const others = allFieldsOf(data, 'dataset').map((field) => ({
    ...marksOf(field),
    components: field.components,
    ...(isNumeric(field)
      ? { type: field.column.type, values: Array.from(field.column.view() as Float64Array, formatNumber) }
      : { values: field.values }),
  }));
  const stored: Stored = { version: 1, marks: written.map(marksOf), others, time: data.time, ...aboutOf(data) };
  return JSON.stringify(stored).replaceAll(/[^!-~]+|[%\\]/g, encodeURIComponent);
}

export async function decodeExtras(scope: Scope, text: string | undefined): Promise<Extras> {
  if (!text?.startsWith('{"version":1,')) return { about: {}, marks: [], others: [] };
  const stored = JSON.parse(decodeURIComponent(text)) as Stored;
  const isNamed = (list: unknown): boolean =>
    Array.isArray(list) && list.every((field) => typeof field?.name === 'string');
  if (
    !isNamed(stored.marks) ||
    !isNamed(stored.others) ||
    !stored.others.every(({ values }) => Array.isArray(values))
  ) {
    throw new Error(`The entry '${EXTRAS}' is damaged.`);
  }
  const others: AnyField[] = [];
  for (const { components, type, values, ...marks } of stored.others) {
    const cursor = new Cursor(fileInMemory(encodeText(values.join(' '))));
    const content = elementTypes.includes(type!)
      ? { column: await readText(scope, cursor, type!, values.length) }
      : { values };
    others.push({ ...marksOf(marks), components, association: 'dataset', ...content });
  }
  const about = { ...aboutOf(stored), ...(Number.isFinite(stored.time) && { time: stored.time }) };
  return { about, marks: stored.marks.map(marksOf), others };
}
