// Typed parameters. A filter declares them once, and its validation, method type and help follow.
import type { Data } from '../data/data.ts';
import type { FieldChoice } from '../data/fields.ts';
import type { Triple } from '../data/grids.ts';
import type { Source } from './node.ts';

/** `Given` is what a user passes, and `Value` is what the filter receives. */
export interface Parameter<Given = unknown, Value = Given, Optional extends boolean = boolean> {
  readonly kind: string;
  readonly doc: string;
  /** Completes "must be ...". */
  readonly expected: string;
  /** Gives undefined for a value that does not fit. */
  parse(given: Given): Value | undefined;
  readonly optional: Optional;
  readonly default?: Given;
  readonly choices?: readonly unknown[];
}

export type Parameters = Readonly<Record<string, Parameter>>;

export interface Declare<Given, Value> {
  (doc: string): Parameter<Given, Value, false>;
  (doc: string, options: { default: Given }): Parameter<Given, Value, true>;
  (doc: string, options: { optional: true }): Parameter<Given, Value | undefined, true>;
}

/** A new kind of parameter. */
export function parameterKind<Given, Value = Given>(
  kind: string,
  expected: string,
  parse: (given: unknown) => Value | undefined,
  choices?: readonly unknown[],
): Declare<Given, Value> {
  const declare = (doc: string, options?: object) => ({
    kind,
    doc,
    expected,
    parse,
    choices,
    ...options,
    optional: !!options,
  });
  return declare as Declare<Given, Value>;
}

const where = <T>(kind: string, expected: string, accepts: (given: unknown) => boolean, choices?: readonly T[]) =>
  parameterKind<T>(kind, expected, (given) => (accepts(given) ? (given as T) : undefined), choices);

/** The numbers in an array or a typed array, if all are finite. */
export function finiteNumbers(given: unknown, length?: number): number[] | undefined {
  if (!Array.isArray(given) && !ArrayBuffer.isView(given)) return undefined;
  const numbers = Array.from(given as ArrayLike<number>);
  return numbers.every(Number.isFinite) && numbers.length === (length ?? numbers.length) ? numbers : undefined;
}

function isFieldChoice(given: unknown): boolean {
  if (typeof given !== 'object' || !given) return typeof given === 'string';
  const { name = '', association = 'point', component = 0, ...rest } = given as Record<string, unknown>;
  return (
    Object.keys(rest).length === 0 &&
    typeof name === 'string' &&
    (association === 'point' || association === 'cell') &&
    (typeof component === 'string' || Number.isInteger(component))
  );
}

export const parameter = {
  number: where<number>('number', 'a finite number', Number.isFinite),
  positive: where<number>('number', 'a positive number', (given) => Number.isFinite(given) && (given as number) > 0),
  count: where<number>(
    'integer',
    'a whole number, 0 or more',
    (given) => Number.isInteger(given) && (given as number) >= 0,
  ),
  boolean: where<boolean>('boolean', 'true or false', (given) => typeof given === 'boolean'),
  string: where<string>('string', 'a string', (given) => typeof given === 'string'),
  field: where<FieldChoice>('field', "a field's name, or { name, association, component }", isFieldChoice),
  numbers: parameterKind<number | ArrayLike<number>, number[]>(
    'numbers',
    'a finite number or a list of one or more',
    (given) => {
      const numbers = finiteNumbers(typeof given === 'number' ? [given] : given);
      return numbers?.length ? numbers : undefined;
    },
  ),
  vector: parameterKind<ArrayLike<number>, Triple>(
    'vector',
    '[x, y, z]',
    (given) => finiteNumbers(given, 3) as Triple | undefined,
  ),
  /** Another input. The filter receives it computed. */
  dataset: parameterKind<Source, Data>('dataset', 'a Dataset or a Pipeline', (given) =>
    isSource(given) ? (given as unknown as Data) : undefined,
  ),
  choice: <const T extends string>(...choices: T[]) =>
    where<T>(
      'choice',
      `one of ${choices.map((choice) => `'${choice}'`).join(', ')}`,
      (given) => choices.includes(given as T),
      choices,
    ),
  /** A function that is compiled into a worklet. */
  function: <F>() => where<F>('function', 'a function', (given) => typeof given === 'function'),
};

export const NODE = Symbol('isoflux.node');

export const isSource = (value: unknown): value is Source => typeof value === 'object' && !!value && NODE in value;

function show(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (Array.isArray(value)) return `[${value.slice(0, 8).map(show).join(', ')}${value.length > 8 ? ', ...' : ''}]`;
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value ? `{ ${Object.keys(value).slice(0, 8).join(', ')} }` : String(value);
}

/** Checks what was given, and fills in the defaults. `refused` maps a name that users may try to what to do instead. */
export function parseParameters(
  { name: owner, parameters, refused }: { name: string; parameters: Parameters; refused?: Record<string, string> },
  given: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  for (const name of Object.keys(given)) {
    if (Object.hasOwn(parameters, name)) continue;
    const advice =
      refused && Object.hasOwn(refused, name)
        ? refused[name]
        : `It takes: ${Object.keys(parameters).join(', ') || 'nothing'}.`;
    throw new TypeError(`${owner} has no parameter '${name}'. ${advice}`);
  }
  const values: Record<string, unknown> = {};
  for (const [name, declared] of Object.entries(parameters)) {
    const value = given[name] === undefined ? declared.default : given[name];
    if (value === undefined && declared.optional) continue;
    if (value === undefined) throw new TypeError(`${owner} needs '${name}': ${declared.expected}.`);
    values[name] = declared.parse(value);
    if (values[name] === undefined)
      throw new TypeError(`${owner}: '${name}' must be ${declared.expected}, not ${show(value)}.`);
  }
  return values;
}
