// Values that come from JavaScript: a dispatch's arguments, and what functions capture.
import { ArrayArgument } from '../element-types.ts';
import { BODY_SLOT, type Slot } from '../environment.ts';
import { f32, f64, i32, u32 } from '../intrinsics.ts';
import { type AnyFunction, attachedTo, parseFunction, WorkletError } from '../source.ts';
import type { Builder } from './builder.ts';
import { builtinFor } from './builtins.ts';
import { known, literal, type Names, type Static, type Value } from './values.ts';

/** All that a program may assume about a value without looking inside it. */
function signatureOf(value: unknown): unknown {
  if (typeof value === 'number') return 0;
  if (typeof value === 'function') return builtinFor(value) ?? attachedTo(value as AnyFunction).source;
  if (value instanceof ArrayArgument) return 1;
  if (value === Math) return value;
  return typeof value === 'object' && value ? 2 : value;
}

export function fromHost(b: Builder, slot: Slot, name: string): Value {
  const value = b.environment.values[slot.index];
  b.environment.assume(slot, signatureOf);
  if (typeof value === 'number') return { kind: 'host', slot };
  if (value instanceof ArrayArgument) return { kind: 'array', slot, name, access: 'gather', radius: 0 };
  if (typeof value === 'bigint' || typeof value === 'symbol')
    b.fail(`A worklet cannot use "${name}", which is a ${typeof value}.`);
  if (typeof value === 'object' && value) return { kind: 'object', slot, name };
  if (typeof value !== 'function') return known(value as Static['value']);
  return builtinFor(value) ?? closureOf(b, slot, name);
}

function closureOf(b: Builder, slot: Slot, name: string): Value {
  try {
    const source = parseFunction(b.environment.values[slot.index] as AnyFunction);
    return { kind: 'function', node: source.node, names: { own: new Map(), source, slot } };
  } catch (error) {
    if (!(error instanceof WorkletError) || !b.position) throw error;
    return b.fail(`A worklet cannot call ${name}: it is built in, bound, a class or a class's method.`);
  }
}

const constants: Record<string, Value> = {
  undefined: known(undefined),
  NaN: literal(NaN),
  Infinity: literal(Infinity),
};

/** What a function that did not go through the transform can use. */
const alwaysKnown: Record<string, unknown> = { Math, Number, isNaN, isFinite, i32, u32, f32, f64 };

export function captured(b: Builder, { slot }: Names, name: string): Value {
  if (Object.hasOwn(constants, name)) return constants[name];
  const { environment } = b;
  const capturesOf = (values: readonly unknown[]) => attachedTo(values[slot.index] as AnyFunction).captures;
  if (!capturesOf(environment.values) && !Object.hasOwn(alwaysKnown, name)) {
    b.fail(
      `This function uses "${name}" from outside itself, and its source did not go through Isoflux's transform. Run the script with "isoflux run" or "node --import isoflux/register", or pass the value as an argument.`,
    );
  }
  let found: Slot;
  try {
    found = environment.slot(`${slot.index}^${name}`, (values) => {
      const captures = capturesOf(values);
      return captures ? captures[name]() : alwaysKnown[name];
    });
  } catch {
    b.fail(`"${name}" is not defined.`);
  }
  found.isHelper = (slot.index === BODY_SLOT || slot.isHelper) && typeof environment.values[found.index] === 'function';
  return fromHost(b, found, name);
}
