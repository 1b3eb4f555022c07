// The functions of `Math` and `Number`.
import { exponential, logarithm, power, round, shiftedSine, sign } from '../float-math.ts';
import { isFloat, isUnsigned, type Operand, type Operator } from '../ir.ts';
import type { AnyFunction } from '../source.ts';
import { type Builder, constantOf } from './builder.ts';
import { callLibrary } from './calls.ts';
import { convert, floatTypeOf, type Numeric, numeric, toWhole } from './conversions.ts';
import { choose } from './merge.ts';
import { binary } from './operators.ts';
import { type Builtin, isUntyped, known, literal, type Value } from './values.ts';

/** Lowers a function of numbers, at least one of which has a type. */
export type NumericRule = (b: Builder, ...args: Numeric[]) => Value;

function asFloats(b: Builder, args: readonly Value[]): Operand[] {
  const numbers = args.map((arg) => numeric(b, arg));
  return numbers.map((number) => convert(b, number, floatTypeOf(b, ...numbers)));
}

function callNative(b: Builder, name: string, args: readonly Value[]): Operand {
  const floats = asFloats(b, args);
  return b.pure(floats[0].type, { op: 'math', name, args: floats });
}

const native = (name: string): Builtin => ({ kind: 'builtin', call: (b, args) => callNative(b, name, args) });

/** Float32 takes the polynomial, and float64 takes JavaScript's own function. */
const polynomial =
  (name: string, helper: AnyFunction, ...extra: Value[]): NumericRule =>
  (b, x) => {
    const [float] = asFloats(b, [x]);
    return float.type === 'f32' ? callLibrary(b, helper, [float, ...extra]) : callNative(b, name, [float]);
  };

const onFloats =
  (lower: (b: Builder, x: Operand) => Value): NumericRule =>
  (b, x) =>
    isFloat((x as Operand).type) ? lower(b, x as Operand) : x;

const rounding = (op: Operator): NumericRule => onFloats((b, x) => b.op(op, x.type, x));

/** By bits, since WGSL may assume that floats are finite. */
function testExponent(b: Builder, x: Operand, op: 'gt' | 'lt'): Value {
  if (!isFloat(x.type)) return known(op === 'lt');
  if (x.type === 'f64') {
    return op === 'gt'
      ? b.op('ne', 'bool', x, x)
      : b.op('lt', 'bool', b.op('abs', 'f64', x), constantOf('f64', Infinity));
  }
  const size = b.op('and', 'i32', b.op('bitcast', 'i32', x), constantOf('i32', 0x7fffffff));
  return b.op(op, 'bool', size, constantOf('i32', 0x7f800000));
}

export const isNotANumber: NumericRule = (b, x) => testExponent(b, x as Operand, 'gt');
const isFiniteNumber: NumericRule = (b, x) => testExponent(b, x as Operand, 'lt');

const extreme =
  (op: 'min' | 'max'): NumericRule =>
  (b, ...args) =>
    // Typed operands go first, where a NaN among them is kept without a test.
    args
      .toSorted((x, y) => +isUntyped(x) - +isUntyped(y))
      .reduce((best, next) => {
        const result = binary(b, op, best, next) as Operand;
        if (!isFloat(result.type) || (next.kind === 'literal' && !Number.isNaN(next.value))) return result;
        const candidate = convert(b, next, result.type);
        return choose(
          b,
          isNotANumber(b, candidate),
          () => candidate,
          () => result,
        ) as Operand;
      });

export function raise(b: Builder, base: Numeric, exponent: Numeric): Value {
  const [x, y] = asFloats(b, [base, exponent]);
  if (y.kind === 'constant' && Number.isInteger(y.value) && Math.abs(y.value) <= 16) {
    let result: Value = literal(1);
    for (let count = 0; count < Math.abs(y.value); count++) result = count ? binary(b, '*', result, x) : x;
    return y.value < 0 ? binary(b, '/', literal(1), result) : convert(b, result, x.type);
  }
  return x.type === 'f32' ? callLibrary(b, power, [x, y, native('pow')]) : callNative(b, 'pow', [x, y]);
}

export function mathRules(): [AnyFunction, NumericRule][] {
  const sin = polynomial('sin', shiftedSine, literal(0), native('sin'));
  const cos = polynomial('cos', shiftedSine, literal(1), native('cos'));
  const log = polynomial('log', logarithm);
  const sqrt: NumericRule = (b, x) => b.op('sqrt', floatTypeOf(b, x), ...asFloats(b, [x]));
  const as32Bits = (b: Builder, x: Numeric) => convert(b, toWhole(b, x, 'This function'), 'i32');
  const supplied = [
    'asin',
    'acos',
    'atan',
    'atan2',
    'sinh',
    'cosh',
    'tanh',
    'asinh',
    'acosh',
    'atanh',
    'log2',
  ] as const;
  return [
    [Math.abs, (b, x) => (isUnsigned((x as Operand).type) ? x : b.op('abs', (x as Operand).type, x as Operand))],
    [Math.floor, rounding('floor')],
    [Math.ceil, rounding('ceil')],
    [Math.trunc, rounding('trunc')],
    [Math.round, onFloats((b, x) => callLibrary(b, round, [x]))],
    [
      Math.sign,
      (b, x) =>
        callLibrary(b, sign, [
          isUnsigned((x as Operand).type) ? convert(b, binary(b, 'min', x, literal(1)), 'i32') : x,
        ]),
    ],
    [Math.fround, (b, x) => convert(b, x, 'f32')],
    [Math.min, extreme('min')],
    [Math.max, extreme('max')],
    [Math.sqrt, sqrt],
    [Math.pow, raise],
    [Math.sin, sin],
    [Math.cos, cos],
    [Math.tan, (b, x) => binary(b, '/', sin(b, x), cos(b, x))],
    [Math.exp, polynomial('exp', exponential)],
    [Math.log, log],
    [Math.log10, (b, x) => binary(b, '/', log(b, x), literal(Math.LN10))],
    [
      Math.hypot,
      (b, ...args) => {
        const squares = asFloats(b, args).map((x) => b.op('mul', x.type, x, x));
        return sqrt(
          b,
          squares.reduce((sum, square) => b.op('add', sum.type, sum, square)),
        );
      },
    ],
    [Math.imul, (b, x, y) => b.op('mul', 'i32', as32Bits(b, x), as32Bits(b, y))],
    [Math.clz32, (b, x) => b.op('clz', 'i32', as32Bits(b, x))],
    ...supplied.map((name): [AnyFunction, NumericRule] => [Math[name], (b, ...args) => callNative(b, name, args)]),
    [Number.isNaN, isNotANumber],
    [isNaN, isNotANumber],
    [Number.isFinite, isFiniteNumber],
    [isFinite, isFiniteNumber],
  ];
}
