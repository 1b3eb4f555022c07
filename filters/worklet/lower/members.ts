// Reading the parts of objects, tuples and vectors.
import { isVector, lanesOf } from '../ir.ts';
import { isPlainData } from '../source.ts';
import type { Builder } from './builder.ts';
import { builtinFor } from './builtins.ts';
import { fromHost } from './host.ts';
import { describe, literal, UNDEFINED, type Value } from './values.ts';

/** A longer list belongs in a gather array. */
const MAX_HOST_LIST = 64;

const listLength = (value: ArrayLike<unknown>): number | undefined =>
  Array.isArray(value) || ArrayBuffer.isView(value) ? value.length : undefined;

const keysOf = (value: object): string | undefined =>
  isPlainData(value) ? JSON.stringify(Object.keys(value)) : undefined;

export function member(b: Builder, value: Value, name: string): Value {
  const { environment } = b;
  if (value.kind === 'record') return value.fields.get(name) ?? UNDEFINED;
  if (value.kind === 'object') {
    const object = environment.values[value.slot.index];
    if (object === Math && typeof Math[name as 'PI'] === 'number') return literal(Math[name as 'PI']);
    const length = name === 'length' ? environment.assume(value.slot, listLength) : undefined;
    if (length !== undefined) return literal(length);
    return fromHost(b, environment.member(value.slot, name), value.name ? `${value.name}.${name}` : name);
  }
  if (value.kind === 'tuple' && /^\d+$/.test(name)) return value.items[Number(name)] ?? UNDEFINED;
  if (value.kind === 'local' && isVector(value.type)) {
    const lane = ['x', 'y', 'z', 'w'].indexOf(name);
    if (lane >= 0) return lane < lanesOf(value.type) ? b.lane(value, lane) : UNDEFINED;
  }
  if (value.kind === 'tuple' && /^[xyzw]$/.test(name)) return UNDEFINED;
  if (name === 'length') {
    if (value.kind === 'tuple') return literal(value.items.length);
    if (value.kind === 'scratch') return literal(value.scratch.length);
    if (value.kind === 'array') return { kind: 'host', slot: environment.member(value.slot, 'length') };
  }
  if (value === builtinFor(Number)) {
    return fromHost(
      b,
      environment.slot(`Number.${name}`, () => Number[name as 'EPSILON']),
      `Number.${name}`,
    );
  }
  return b.fail(`A worklet cannot read "${name}" of ${describe(value)}.`);
}

/** The members of a tuple, a record, or a list or plain object of the host. */
export function partsOf(b: Builder, value: Value): { isTuple: boolean; parts: ReadonlyMap<string, Value> } | undefined {
  if (value.kind === 'record') return { isTuple: false, parts: value.fields };
  if (value.kind !== 'tuple' && value.kind !== 'object') return undefined;
  const length = value.kind === 'tuple' ? value.items.length : b.environment.assume(value.slot, listLength);
  if (value.kind === 'object' && length! > MAX_HOST_LIST) {
    b.fail(`"${value.name}" has more than ${MAX_HOST_LIST} values. Pass it as a 'gather' argument.`);
  }
  let keys = length === undefined ? undefined : Array.from({ length }, (_, index) => String(index));
  if (value.kind === 'object') keys ??= JSON.parse(b.environment.assume(value.slot, keysOf) ?? 'null') as string[];
  return keys
    ? { isTuple: length !== undefined, parts: new Map(keys.map((key) => [key, member(b, value, key)])) }
    : undefined;
}

export const fromParts = (isTuple: boolean, parts: ReadonlyMap<string, Value>): Value =>
  isTuple ? { kind: 'tuple', items: [...parts.values()] } : { kind: 'record', fields: parts };

export function itemsOf(b: Builder, value: Value): Value[] {
  const found = partsOf(b, value);
  if (!found?.isTuple) b.fail(`Expected a short list such as [a, b, c] here. Index longer arrays in a for loop.`);
  return [...found.parts.values()];
}
