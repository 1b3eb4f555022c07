// Giving values a type.
import { is64Bit, isFloat, isInteger, isVector, lanesOf, type Operand, type Scalar, type Type } from '../ir.ts';
import { type Builder, constantOf } from './builder.ts';
import { member, partsOf } from './members.ts';
import { describe, isOperand, isUndefined, isUntyped, known, literal, type Untyped, type Value } from './values.ts';
import { join, type Need } from './variable-types.ts';

export type Numeric = Untyped | Operand;

/** `whole` fits both 32-bit integer types. */
function rangeOf(value: number): 'whole' | 'i32' | 'u32' | 'i64' | 'fraction' {
  if (!Number.isSafeInteger(value)) return 'fraction';
  if (value < -(2 ** 31) || value >= 2 ** 32) return 'i64';
  return value < 0 ? 'i32' : value < 2 ** 31 ? 'whole' : 'u32';
}

export const rangeOfUntyped = (b: Builder, value: Untyped): ReturnType<typeof rangeOf> =>
  value.kind === 'literal' ? rangeOf(value.value) : b.environment.assume(value.slot, rangeOf);

/** Computes on the host, in float64. `key` names the function. */
export function fold(
  b: Builder,
  key: string,
  compute: (...values: number[]) => number,
  args: readonly Untyped[],
): Untyped {
  const read = (values: readonly unknown[]) =>
    compute(...args.map((arg) => (arg.kind === 'literal' ? arg.value : (values[arg.slot.index] as number))));
  if (args.every((arg) => arg.kind === 'literal')) return literal(read([]));
  const names = args.map((arg) =>
    arg.kind === 'host' ? `#${arg.slot.index}` : Object.is(arg.value, -0) ? '-0' : arg.value,
  );
  return { kind: 'host', slot: b.environment.slot(`${key}(${names.join()})`, read) };
}

/** A number. A boolean counts as 0 or 1. */
export function numeric(b: Builder, value: Value): Numeric {
  if (isUntyped(value)) return value;
  if (value.kind === 'static' && typeof value.value === 'boolean') return literal(+value.value);
  if (isOperand(value) && value.type === 'bool') return b.op('convert', 'i32', value);
  if (isOperand(value) && !isVector(value.type)) return value;
  const advice = isOperand(value) ? ' Use add, subtract, multiply and divide on vectors.' : '';
  return b.fail(`Expected a number here, not ${describe(value)}.${advice}`);
}

export function convert(b: Builder, value: Value, type: Type): Operand {
  if (isOperand(value) && value.type === type) return value;
  if (isVector(type)) return toVector(b, value, type);
  if (type === 'bool') {
    const test = truthy(b, value);
    return test.kind === 'static' ? constantOf('bool', +test.value!) : test;
  }
  let number = numeric(b, value);
  if (number.kind === 'constant') {
    // A cast between integers keeps the bits.
    if (isInteger(number.type) && !is64Bit(type)) return constantOf(type, number.value);
    number = literal(number.value);
  }
  if (number.kind === 'local') return number.type === type ? number : b.op('convert', type, number);
  const stored = isInteger(type) ? fold(b, type, (x) => toInteger(x, type), [number]) : number;
  return stored.kind === 'literal' ? constantOf(type, stored.value) : b.uniform(type, stored.slot);
}

/** A whole number of 32 bits keeps them, and anything else saturates. */
function toInteger(value: number, type: Scalar): number {
  if (Number.isInteger(value) && value >= -(2 ** 31) && value < 2 ** 32) return value;
  const bits = is64Bit(type) ? 64 : 32;
  const [low, limit] = type[0] === 'u' ? [0, 2 ** bits] : [-(2 ** (bits - 1)), 2 ** (bits - 1)];
  return Math.min(Math.max(Math.trunc(value) || 0, low), limit - (bits === 64 ? 2048 : 1));
}

/** A vector from a vector, a number, `{ x, y, z }` or `[x, y, z]`. */
export function toVector(b: Builder, value: Value, type?: Type): Operand {
  let lanes: Value[];
  if (isOperand(value) && isVector(value.type)) {
    if ((type ?? value.type) === value.type) return value;
    lanes = [];
  } else if (isUntyped(value) || isOperand(value)) lanes = Array<Value>(lanesOf(type ?? 'f32x3')).fill(value);
  else if (partsOf(b, value)?.isTuple) lanes = [...partsOf(b, value)!.parts.values()];
  else lanes = ['x', 'y', 'z', 'w'].map((name) => member(b, value, name)).filter((lane) => !isUndefined(lane));
  type ??= lanes.length === 4 ? 'f32x4' : 'f32x3';
  if (lanes.length !== lanesOf(type)) b.fail(`Expected a vector of ${lanesOf(type)} numbers here.`);
  return b.op('vector', type, ...lanes.map((lane) => convert(b, lane, 'f32')));
}

export function truthy(b: Builder, value: Value): Operand | { kind: 'static'; value: boolean } {
  const fixed = (value: boolean) => known(value) as { kind: 'static'; value: boolean };
  if (value.kind === 'host') return fixed(b.environment.assume(value.slot, Boolean));
  if ('value' in value) return fixed(!!value.value);
  if (value.kind !== 'local' || isVector(value.type)) return fixed(true);
  if (value.type === 'bool') return value;
  const zero = constantOf(value.type, 0);
  // NaN is falsy too.
  return isFloat(value.type)
    ? b.op('gt', 'bool', b.op('abs', value.type, value), zero)
    : b.op('ne', 'bool', value, zero);
}

/** What a variable must be to hold the value. `beside` is a type that it holds already. */
export function needOf(b: Builder, value: Value, beside?: Need): Need {
  if (isOperand(value)) return value.type;
  if (value.kind === 'static' && typeof value.value === 'boolean') return 'bool';
  if (!isUntyped(value))
    b.fail(`Which ${describe(value).replace(/^an? /, '')} this is must be known when the worklet is compiled.`);
  if (beside === 'f32' || beside === 'f64') return beside;
  const range = rangeOfUntyped(b, value);
  if (range === 'i64' && (beside === 'i64' || beside === 'u64')) return beside;
  return range === 'fraction' || range === 'i64' ? b.real : range;
}

/** What holds both values. */
export function commonNeed(b: Builder, x: Value, y: Value): Need | undefined {
  const [first, second] = isUntyped(x) ? [y, x] : [x, y];
  const need = needOf(b, first);
  return join(need, needOf(b, second, need));
}

/** The float type in which a value takes part in division and in the functions of `Math`. */
export function floatTypeOf(b: Builder, ...values: Numeric[]): 'f32' | 'f64' {
  const types = values.filter(isOperand).map(({ type }) => type);
  return types.some(is64Bit) ? 'f64' : types.includes('f32') ? 'f32' : b.real;
}

/** An integer, for an index or a bit operation. */
export function toWhole(b: Builder, value: Value, purpose: string): Operand {
  const number = numeric(b, value);
  const need = needOf(b, number);
  if (need === 'f32' || need === 'f64') {
    b.fail(
      `${purpose} needs an integer, and this is a float. Convert it with i32(x), or divide integers with quotient(a, b).`,
    );
  }
  return convert(b, number, need === 'whole' ? 'i32' : (need as Type));
}
