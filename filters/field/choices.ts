// Which fields a filter of many fields works on, and what that costs.
import { type Data, type Field, GHOST_FIELD, leavesOf } from '../data/data.ts';
import { chooseField } from '../data/fields.ts';
import type { Workload } from '../device/choose.ts';
import { parameterKind } from '../graph/parameters.ts';

export const namesParameter = parameterKind<string | readonly string[], string[]>(
  'names',
  "a field's name or a list of names",
  (given) => {
    const names: unknown[] = Array.isArray(given) ? given : [given];
    return names.every((name) => typeof name === 'string') ? names : undefined;
  },
);

export const nameParameter = parameterKind<string>('string', `a name that is not empty or '${GHOST_FIELD}'`, (given) =>
  typeof given === 'string' && given && given !== GHOST_FIELD ? given : undefined,
);

export const isValueField = ({ name, association }: Pick<Field, 'name' | 'association'>): boolean =>
  association !== 'dataset' && name !== GHOST_FIELD;

/** Throws unless some block has a field of each name. */
export function assertNames(data: Data, names: readonly string[] | undefined, owner: string): void {
  const parts = [data, ...leavesOf(data)];
  const known = new Set(parts.flatMap(({ fields, texts = [] }) => [...fields, ...texts].map(({ name }) => name)));
  const unknown = names?.find((name) => !known.has(name));
  if (unknown === undefined) return;
  const listed = [...known].map((name) => `'${name}'`).join(', ') || 'none';
  throw new TypeError(`${owner} found no field '${unknown}'. The fields are: ${listed}.`);
}

/** The named fields of one association, or all of them. */
export function fieldsFor(
  data: Data,
  association: 'point' | 'cell',
  names: readonly string[] | undefined,
  owner: string,
): Field[] {
  if (!names) return data.fields.filter((field) => field.association === association && isValueField(field));
  return [...new Set(names)].map((name) => chooseField(data, { name, association }, { owner }).field);
}

/** For a filter that carries many fields. Those of 64 bits go to workers by themselves. */
export const carrying = (fields: readonly Field[], nanoseconds: number): Workload => ({
  columns: fields.map(({ column }) => column).filter(({ type }) => !type.endsWith('64')),
  nanoseconds,
});

/** For a filter of one field, at so many nanoseconds for each of its values. */
export const computingOn = ({ column }: Field, each: number): Workload => ({
  columns: [column],
  nanoseconds: each * column.length,
});

/** Each with a name of its own, although a cell field may share one with a point field. */
export const labelledFields = (fields: readonly Field[]): [string, Field][] =>
  fields.map((field) => {
    const clashes =
      field.association === 'cell' && fields.some((other) => other !== field && other.name === field.name);
    return [clashes ? `${field.name} (cell)` : field.name, field];
  });

/** The point and cell fields with these names, or else all that are not categorical. */
export const blendable = ({ fields }: Data, names: readonly string[] | undefined): Field[] =>
  fields.filter((field) => isValueField(field) && (names?.includes(field.name) ?? !field.categorical));

export function refuseLabels({ name, categorical }: Field, owner: string): void {
  if (!categorical) return;
  throw new TypeError(
    `${owner} would blend the labels in '${name}'. If they are quantities, use .mark('${name}', { categorical: false }).`,
  );
}

/** A result of two inputs is a series if either is. It has the first one's times, where that has any. */
export const inSeriesOf = (input: Data, { times, time, timeUnits, calendar }: Data, result: Data): Data =>
  input.times || !times ? result : { ...result, times, time, timeUnits, calendar };
