// Arithmetic, bit operations and comparisons. They follow JavaScript, except that integers wrap at their width.
import { remainder } from '../float-math.ts';
import { quotient } from '../intrinsics.ts';
import { type Comparison, is64Bit, isFloat, isUnsigned, type Operand, type Operator, type Type } from '../ir.ts';
import { type Builder, constantOf } from './builder.ts';
import { callLibrary } from './calls.ts';
import { commonNeed, convert, floatTypeOf, fold, type Numeric, numeric, toWhole, truthy } from './conversions.ts';
import { raise } from './math.ts';
import { describe, isOperand, isUntyped, known, literal, type Value } from './values.ts';

type Rule = readonly [onHost: (a: number, b: number) => number, lower: (b: Builder, x: Numeric, y: Numeric) => Value];

const typeOfBoth = (b: Builder, x: Numeric, y: Numeric): Type | 'mixed' => {
  const need = commonNeed(b, x, y)!;
  return need === 'whole' ? 'i32' : need;
};

const arithmetic =
  (op: Operator): Rule[1] =>
  (b, x, y) => {
    const both = typeOfBoth(b, x, y);
    // Wrapping makes the signedness of a constant irrelevant, so the typed operand decides.
    const type = both !== 'mixed' ? both : isUntyped(x) ? (y as Operand).type : isUntyped(y) ? x.type : 'i32';
    return b.op(op, type, convert(b, x, type), convert(b, y, type));
  };

const bitwise =
  (op: Operator): Rule[1] =>
  (b, x, y) => {
    const operands = [x, y].map((value) => toWhole(b, value, 'A bit operation'));
    const type = operands.find((operand) => is64Bit(operand.type))?.type ?? 'i32';
    return b.op(op, type, ...operands.map((operand) => convert(b, operand, type)));
  };

const shift =
  (op: 'shl' | 'shr', signedness: 'i' | 'u'): Rule[1] =>
  (b, x, y) => {
    const value = toWhole(b, x, 'A shift');
    const bits = is64Bit(value.type) ? 64 : 32;
    const type = `${signedness}${bits}` as const;
    const count = convert(b, y.kind === 'literal' ? literal(y.value & (bits - 1)) : toWhole(b, y, 'A shift'), type);
    const result = b.op(op, type, convert(b, value, type), count);
    // Once the top bit has gone, the result fits the type that the other bit operations give.
    return type === 'u32' && count.kind === 'constant' && count.value > 0 ? convert(b, result, 'i32') : result;
  };

function divideIntegers(b: Builder, op: 'div' | 'rem', x: Numeric, y: Numeric): Value {
  const type = typeOfBoth(b, x, y);
  if (type === 'mixed') {
    const [dividend, divisor] = [x, y].map((value) => toWhole(b, value, 'This'));
    const size = (value: Operand) => convert(b, value.type === 'i32' ? b.op('abs', 'i32', value) : value, 'u32');
    const result = divideIntegers(b, op, size(dividend), size(divisor)) as Operand;
    if (op === 'rem' && dividend.type === 'u32') return result;
    const negative = b.op('lt', 'bool', dividend.type === 'i32' ? dividend : divisor, constantOf('i32', 0));
    const signed = convert(b, result, 'i32');
    return b.op('select', 'i32', negative, b.op('neg', 'i32', signed), signed);
  }
  const [dividend, divisor] = [convert(b, x, type), convert(b, y, type)];
  if (divisor.kind === 'constant' && divisor.value > 0) return b.op(op, type, dividend, divisor);
  // Dividing by 0 traps, and so can dividing by -1. Multiplying by either gives the quotient that is wanted.
  const one = convert(b, literal(1), type);
  const unsigned = is64Bit(type) ? 'u64' : 'u32';
  const special = isUnsigned(type)
    ? b.op('lt', 'bool', divisor, one)
    : b.op('le', 'bool', convert(b, b.op('add', type, divisor, one), unsigned), constantOf(unsigned, 1));
  const result = b.op(op, type, dividend, b.op('select', type, special, one, divisor));
  return op === 'rem' ? result : b.op('mul', type, result, b.op('select', type, special, divisor, one));
}

const areFloats = (b: Builder, x: Numeric, y: Numeric): boolean => isFloat(typeOfBoth(b, x, y) as Type);

function divide(b: Builder, x: Numeric, y: Numeric): Operand {
  const type = floatTypeOf(b, x, y);
  return b.op('div', type, convert(b, x, type), convert(b, y, type));
}

function extreme(b: Builder, op: 'min' | 'max', x: Numeric, y: Numeric): Operand {
  const type = typeOfBoth(b, x, y);
  if (type !== 'mixed') return b.op(op, type, convert(b, x, type), convert(b, y, type));
  const result = op === 'min' ? 'i32' : 'u32';
  const first = convert(b, compareNumbers(b, op === 'min' ? 'lt' : 'gt', x, y), 'bool');
  return b.op('select', result, first, convert(b, x, result), convert(b, y, result));
}

const rules: Record<string, Rule | undefined> = {
  '+': [(a, b) => a + b, arithmetic('add')],
  '-': [(a, b) => a - b, arithmetic('sub')],
  '*': [(a, b) => a * b, arithmetic('mul')],
  '/': [(a, b) => a / b, divide],
  '%': [
    (a, b) => a % b,
    (b, x, y) => {
      if (!areFloats(b, x, y)) return divideIntegers(b, 'rem', x, y);
      return callLibrary(
        b,
        remainder,
        [x, y].map((value) => convert(b, value, floatTypeOf(b, x, y))),
      );
    },
  ],
  '**': [(a, b) => a ** b, (b, x, y) => raise(b, x, y)],
  '&': [(a, b) => a & b, bitwise('and')],
  '|': [(a, b) => a | b, bitwise('or')],
  '^': [(a, b) => a ^ b, bitwise('xor')],
  '<<': [(a, b) => a << b, shift('shl', 'i')],
  '>>': [(a, b) => a >> b, shift('shr', 'i')],
  '>>>': [(a, b) => a >>> b, shift('shr', 'u')],
  quotient: [
    quotient,
    (b, x, y) => {
      const whole = [x, y].map((value) =>
        isUntyped(value) && !areFloats(b, x, y) ? value : toWhole(b, value, 'quotient'),
      );
      return divideIntegers(b, 'div', whole[0], whole[1]);
    },
  ],
  /** These two keep `a` if either is NaN. */
  min: [(a, b) => (b < a ? b : a), (b, x, y) => extreme(b, 'min', x, y)],
  max: [(a, b) => (b > a ? b : a), (b, x, y) => extreme(b, 'max', x, y)],
};

const comparisons: Record<string, readonly [Comparison, (a: number, b: number) => boolean] | undefined> = {
  '===': ['eq', (a, b) => a === b],
  '==': ['eq', (a, b) => a === b],
  '!==': ['ne', (a, b) => a !== b],
  '!=': ['ne', (a, b) => a !== b],
  '<': ['lt', (a, b) => a < b],
  '<=': ['le', (a, b) => a <= b],
  '>': ['gt', (a, b) => a > b],
  '>=': ['ge', (a, b) => a >= b],
};

function compareNumbers(b: Builder, op: Comparison, x: Numeric, y: Numeric): Value {
  const type = typeOfBoth(b, x, y);
  const hasBothSigns =
    type === 'mixed' || (type === 'u64' && [x, y].some((value) => toWhole(b, value, 'This').type[0] === 'i'));
  if (!hasBothSigns) return b.op(op, 'bool', convert(b, x, type), convert(b, y, type));
  // A negative number is below every unsigned one.
  const unsigned = type === 'mixed' ? 'u32' : type;
  const [left, right] = [x, y].map((value) => toWhole(b, value, 'This'));
  const signed = isUnsigned(left.type) ? right : left;
  const holdsIfNegative = op === 'ne' || op[0] === (signed === left ? 'l' : 'g');
  const sign = b.op(holdsIfNegative ? 'lt' : 'ge', 'bool', signed, convert(b, literal(0), signed.type));
  return b.op(
    holdsIfNegative ? 'or' : 'and',
    'bool',
    sign,
    b.op(op, 'bool', convert(b, left, unsigned), convert(b, right, unsigned)),
  );
}

export function binary(b: Builder, operator: string, left: Value, right: Value): Value {
  const comparison = comparisons[operator];
  const isText = (value: Value) => value.kind === 'static' && typeof value.value !== 'boolean';
  if (comparison && operator.endsWith('=') && '=!'.includes(operator[0]) && (isText(left) || isText(right))) {
    const [x, y] = [left, right].map((value) => (value.kind === 'static' ? value.value : value));
    const equal = x === y || (operator.length === 2 && x == null && y == null);
    return known(equal === (operator[0] === '='));
  }
  const rule = rules[operator];
  if (!rule && !comparison) b.fail(`A worklet cannot use the operator ${operator}.`);
  const [x, y] = [numeric(b, left), numeric(b, right)];
  if (!isUntyped(x) || !isUntyped(y)) return rule ? rule[1](b, x, y) : compareNumbers(b, comparison![0], x, y);
  if (rule) return fold(b, operator, rule[0], [x, y]);
  return truthy(
    b,
    fold(b, operator, (first, second) => +comparison![1](first, second), [x, y]),
  );
}

export function not(b: Builder, value: Value): Value {
  const test = truthy(b, value);
  return test.kind === 'static' ? known(!test.value) : b.op('not', 'bool', test);
}

function typeName(value: Value): string {
  if (value.kind === 'static') return typeof value.value;
  const [, noun] = describe(value).split(' ');
  return ['number', 'boolean', 'function'].includes(noun) ? noun : 'object';
}

export function unary(b: Builder, operator: string, value: Value): Value {
  if (operator === '!') return not(b, value);
  if (operator === 'void') return known(undefined);
  if (operator === 'typeof') return known(typeName(value));
  if (operator === '~') return binary(b, '^', value, literal(-1));
  if (operator !== '+' && operator !== '-') b.fail(`A worklet cannot use the operator ${operator}.`);
  const number = numeric(b, value);
  if (operator === '+') return number;
  if (!isOperand(number)) return fold(b, 'neg', (x) => -x, [number]);
  const type = number.type.replace('u', 'i') as Type;
  return b.op('neg', type, convert(b, number, type));
}
