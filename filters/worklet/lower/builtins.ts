// The functions that the compiler knows by identity.
import * as intrinsics from '../intrinsics.ts';
import { is64Bit, isFloat, isInteger, type Operand, type Operator, type Type, type VectorType } from '../ir.ts';
import * as lanes from '../lanes.ts';
import type { AnyFunction } from '../source.ts';
import { atomic, neighbor } from './arrays.ts';
import type { Builder } from './builder.ts';
import { convert, floatTypeOf, fold, numeric, toVector, toWhole, truthy } from './conversions.ts';
import { mathRules, type NumericRule } from './math.ts';
import { binary } from './operators.ts';
import { prefetch } from './prefetch.ts';
import { type Builtin, isOperand, isUntyped, literal, type Value } from './values.ts';

type Call = Builtin['call'];

const identity = (value: unknown): unknown => value;

/** Where no argument has a type, the host calls the function itself. */
const ofNumbers =
  (fn: AnyFunction, rule: NumericRule, key: string): Call =>
  (b, args) => {
    const isVariadic = fn === Math.min || fn === Math.max || fn === Math.hypot;
    if (!isVariadic && args.length !== fn.length)
      b.fail(`${fn.name} takes ${fn.length} arguments, not ${args.length}.`);
    const numbers = args.map((arg) => numeric(b, arg));
    if (!numbers.every(isUntyped)) return rule(b, ...numbers);
    const result = fold(b, key, (...values) => Number((fn as (...values: number[]) => unknown)(...values)), numbers);
    return fn.name.startsWith('is') ? truthy(b, result) : result;
  };

const cast =
  (type: Type): Call =>
  (b, [value]) =>
    convert(b, numeric(b, value ?? b.fail(`${type}() needs a number.`)), type);

const difference: NumericRule = (b, x, y) => {
  const type = floatTypeOf(b, x, y);
  const areIntegers = isOperand(x) && isOperand(y) && x.type === y.type && isInteger(x.type);
  if (!areIntegers) return b.op('sub', type, convert(b, x, type), convert(b, y, type));
  if ([x, y].every((value) => value.kind === 'local' && value.narrow))
    return convert(b, b.op('sub', 'i32', x, y), type);
  const unsigned = is64Bit(x.type) ? 'u64' : 'u32';
  const gap = b.op('sub', x.type, b.op('max', x.type, x, y), b.op('min', x.type, x, y));
  const size = convert(b, convert(b, gap, unsigned), type);
  return b.op('select', type, b.op('lt', 'bool', x, y), b.op('neg', type, size), size);
};

const onBits =
  (op: Operator, type: Type): NumericRule =>
  (b, x) =>
    b.op(op, type, convert(b, toWhole(b, x, 'A bit operation'), 'i32'));

const vector =
  (type: VectorType): Call =>
  (b, args) =>
    toVector(b, args.length === 1 ? numeric(b, args[0]) : { kind: 'tuple', items: args }, type);

const laneWise =
  (op: Operator): Call =>
  (b, args) => {
    if (args.length !== 2) b.fail(`This takes a vector, and a vector or a number.`);
    const first = toVector(b, args[0]);
    return b.op(op, first.type, first, toVector(b, args[1], first.type));
  };

function real(b: Builder, [value]: readonly Value[]): Operand {
  const number = numeric(b, value);
  if (!isOperand(number)) return convert(b, number, b.real);
  return isFloat(number.type) ? number : convert(b, number, is64Bit(number.type) ? 'f64' : 'f32');
}

/** Makes a host number part of the program. */
export const specialise = (b: Builder, value: Value): Value =>
  value.kind === 'host' ? literal(b.environment.assume(value.slot, identity) as number) : value;

function makeTable(): Map<unknown, Builtin> {
  const numericRules: [AnyFunction, NumericRule][] = [
    ...mathRules(),
    [intrinsics.quotient, (b, x, y) => binary(b, 'quotient', x, y)],
    [intrinsics.difference, difference],
    [intrinsics.clamp, (b, x, low, high) => binary(b, 'min', binary(b, 'max', x, low), high)],
    [intrinsics.popCount, onBits('popcnt', 'i32')],
    [intrinsics.trailingZeros, onBits('ctz', 'i32')],
    [intrinsics.floatBits, (b, x) => b.op('bitcast', 'i32', convert(b, x, 'f32'))],
    [intrinsics.floatFromBits, onBits('bitcast', 'f32')],
  ];
  const calls: [AnyFunction, Call][] = [
    ...numericRules.map(([fn, rule], index): [AnyFunction, Call] => [fn, ofNumbers(fn, rule, `builtin ${index}`)]),
    [intrinsics.i32, cast('i32')],
    [intrinsics.u32, cast('u32')],
    [intrinsics.f32, cast('f32')],
    [intrinsics.f64, cast('f64')],
    [intrinsics.real, real],
    [intrinsics.castLike, (b, [value, sample]) => (isOperand(sample) ? convert(b, value, sample.type) : value)],
    [Number, (b, [value]) => numeric(b, value)],
    [intrinsics.constant, (b, [value]) => specialise(b, value)],
    [intrinsics.gather, (_, [array]) => array],
    [intrinsics.neighbor, neighbor],
    [intrinsics.prefetch, prefetch],
    [intrinsics.atomicAdd, atomic('add')],
    [intrinsics.atomicAnd, atomic('and')],
    [intrinsics.atomicOr, atomic('or')],
    [intrinsics.atomicXor, atomic('xor')],
    [intrinsics.atomicMin, atomic('min')],
    [intrinsics.atomicMax, atomic('max')],
    [intrinsics.atomicExchange, atomic('exchange')],
    [intrinsics.atomicClaim, atomic('claim')],
    [lanes.vec3, vector('f32x3')],
    [lanes.vec4, vector('f32x4')],
    [lanes.add, laneWise('add')],
    [lanes.subtract, laneWise('sub')],
    [lanes.multiply, laneWise('mul')],
    [lanes.divide, laneWise('div')],
    [lanes.minimum, laneWise('min')],
    [lanes.maximum, laneWise('max')],
  ];
  return new Map(calls.map(([fn, call]) => [fn, { kind: 'builtin', call }]));
}

let table: Map<unknown, Builtin> | undefined;

export const builtinFor = (fn: unknown): Builtin | undefined => (table ??= makeTable()).get(fn);
