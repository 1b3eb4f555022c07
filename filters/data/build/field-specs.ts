// The ways in which users give fields.
import type { Scope } from '../../device/scope.ts';
import type { Association, Field, Role, TextField } from '../data.ts';
import { columnOf, isArray, type Numbers, stringsOf } from './arrays.ts';
import { UNNAMED } from './fields.ts';

type Values = Numbers | readonly ArrayLike<number>[] | readonly string[];

interface Description {
  values: Values;
  /** Values for each point or cell, which are adjacent. Default 1. */
  components?: number;
  componentNames?: readonly string[];
  units?: string;
  /** Ids or labels, which no filter may blend. */
  categorical?: boolean;
  role?: Role;
}

export type FieldSpec = Values | Description;
export type FieldsSpec = FieldSpec | Readonly<Record<string, FieldSpec>>;

const roles = ['scalars', 'vectors', 'normals', 'tensors', 'textureCoordinates'];

const settings: Record<string, [expected: string, accepts: (value: unknown) => boolean]> = {
  components: ['a whole number, 1 or more', (value) => Number.isInteger(value) && (value as number) > 0],
  componentNames: [
    'a list of strings',
    (value) => Array.isArray(value) && value.every((name) => typeof name === 'string'),
  ],
  units: ['a string', (value) => typeof value === 'string'],
  categorical: ['true or false', (value) => typeof value === 'boolean'],
  role: [`one of ${roles.join(', ')}`, (value) => roles.includes(value as string)],
};

/** Tells `{ values, components: 3 }` from `{ values, pressure }`, which is two fields. */
const describesOneField = (given: object): boolean =>
  isArray((given as Description).values) &&
  Object.entries(given).some(
    ([key, value]) => key === 'componentNames' || (typeof value !== 'object' && value !== undefined),
  );

export function fieldsOf(scope: Scope, association: Association, given: FieldsSpec | undefined): (Field | TextField)[] {
  if (given === undefined) return [];
  if (typeof given !== 'object' || !given || (Symbol.iterator in given && !isArray(given))) {
    throw new TypeError(`The ${association} fields must be one array, or an object with an array for each name.`);
  }
  const named = isArray(given) || describesOneField(given) ? { [UNNAMED]: given } : given;
  return Object.entries(named).map(([name, spec]) => fieldOf(scope, name, association, spec as FieldSpec));
}

function fieldOf(scope: Scope, name: string, association: Association, spec: FieldSpec): Field | TextField {
  const label = `The ${association} field '${name}'`;
  const { values, ...rest } = (isArray(spec) ? { values: spec } : { ...(spec as object) }) as Description;
  const given = Object.entries(rest).filter(([, value]) => value !== undefined);
  for (const [key, value] of given) {
    if (!Object.hasOwn(settings, key)) {
      throw new TypeError(`${label} has no option '${key}'. It takes: values, ${Object.keys(settings).join(', ')}.`);
    }
    if (!settings[key][1](value)) throw new TypeError(`${label}: '${key}' must be ${settings[key][0]}.`);
  }

  const strings = stringsOf(label, values);
  if (strings) return { name, association, components: rest.components ?? 1, values: strings };
  const { column, components = rest.components ?? 1 } = columnOf(scope, label, values);
  if (components !== (rest.components ?? components)) {
    throw new RangeError(`${label} has rows of ${components}, but 'components' is ${rest.components}.`);
  }
  return { ...structuredClone(Object.fromEntries(given)), name, association, components, column };
}
