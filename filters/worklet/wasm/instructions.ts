// The IR's operators as WebAssembly text, on scalars and on four lanes.
import type { ElementType } from '../element-types.ts';
import { type Constant, is64Bit, isFloat, isUnsigned, type Operator, type Scalar } from '../ir.ts';
import { int, wasmType } from './frame.ts';

export const loadOf: Record<ElementType, string> = {
  int8: 'i32.load8_s',
  uint8: 'i32.load8_u',
  int16: 'i32.load16_s',
  uint16: 'i32.load16_u',
  int32: 'i32.load',
  uint32: 'i32.load',
  int64: 'i64.load',
  uint64: 'i64.load',
  float32: 'f32.load',
  float64: 'f64.load',
};

export const storeOf = (type: ElementType): string => loadOf[type].replace('load', 'store').replace(/_.$/, '');

export function constantText({ type, value }: Constant): string {
  if (!isFloat(type)) return `(${wasmType(type)}.const ${BigInt(value)})`;
  const text = Number.isNaN(value) ? 'nan' : Object.is(value, -0) ? '-0' : String(value).replace('Infinity', 'inf');
  return `(${type}.const ${text})`;
}

const SIGNED_OPERATORS = new Set(['lt', 'le', 'gt', 'ge', 'div', 'rem', 'shr', 'min', 'max']);

const suffixOf = (type: Scalar): string => (isUnsigned(type) || type === 'bool' ? '_u' : '_s');

const nameOf = (op: Operator, type: Scalar): string =>
  !isFloat(type) && SIGNED_OPERATORS.has(op) ? op + suffixOf(type) : op;

function conversion(to: Scalar, from: Scalar, value: string): string {
  const [target, origin] = [wasmType(to), wasmType(from)];
  if (target === origin) return value;
  if (isFloat(to) && isFloat(from)) return `(${to}.${to === 'f64' ? 'promote' : 'demote'}_${from} ${value})`;
  if (isFloat(to)) return `(${to}.convert_${origin}${suffixOf(from)} ${value})`;
  if (isFloat(from)) return `(${target}.trunc_sat_${from}${suffixOf(to)} ${value})`;
  return is64Bit(to) ? `(i64.extend_i32${suffixOf(from)} ${value})` : `(i32.wrap_i64 ${value})`;
}

/** `from` is the type of the last operand. Operands are locals or constants, and may be repeated. */
export function scalarInstruction(op: Operator, to: Scalar, from: Scalar, args: readonly string[]): string {
  const [a, b, c] = args;
  const type = wasmType(from);
  if (op === 'copy') return a;
  if (op === 'convert') return conversion(to, from, a);
  if (op === 'bitcast') return `(${wasmType(to)}.reinterpret_${type} ${a})`;
  if (op === 'select') return `(select ${b} ${c} ${a})`;
  if (op === 'not') return `(i32.eqz ${a})`;
  if (op === 'min' || op === 'max') {
    if (!isFloat(from)) return `(select ${b} ${a} (${type}.${nameOf(op === 'min' ? 'lt' : 'gt', from)} ${b} ${a}))`;
    // Selecting between floats would branch.
    const shape = from === 'f32' ? 'f32x4' : 'f64x2';
    return `(${shape}.extract_lane 0 (${shape}.p${op} (${shape}.splat ${a}) (${shape}.splat ${b})))`;
  }
  if (!isFloat(from) && (op === 'neg' || op === 'abs')) {
    const negated = `(${type}.sub (${type}.const 0) ${a})`;
    return op === 'neg' ? negated : `(select ${negated} ${a} (${type}.lt_s ${a} (${type}.const 0)))`;
  }
  return `(${type}.${nameOf(op, from)} ${args.join(' ')})`;
}

export const shapeOf = (type: Scalar): string => (type === 'f32' ? 'f32x4' : 'i32x4');

/** A boolean is a lane of all ones or all zeros. */
export const splat = (type: Scalar, value: string): string =>
  `(${shapeOf(type)}.splat ${type === 'bool' ? `(i32.sub ${int(0)} ${value})` : value})`;

export const fromLanes = (type: Scalar, lanes: readonly string[]): string =>
  lanes
    .slice(1)
    .reduce((vector, lane, at) => `(${shapeOf(type)}.replace_lane ${at + 1} ${vector} ${lane})`, splat(type, lanes[0]));

/** Undefined where WebAssembly has no such instruction. */
export function simdInstruction(op: Operator, to: Scalar, from: Scalar, args: readonly string[]): string | undefined {
  const [a, b, c] = args;
  const shape = shapeOf(from);
  if (op === 'copy' || op === 'bitcast') return a;
  if (op === 'select') return `(v128.bitselect ${b} ${c} ${a})`;
  if (op === 'and' || op === 'or' || op === 'xor' || op === 'not') return `(v128.${op} ${args.join(' ')})`;
  if (op === 'convert') {
    if (from === 'bool') return `(i32x4.neg ${a})`;
    if (isFloat(to)) return `(f32x4.convert_i32x4${suffixOf(from)} ${a})`;
    return isFloat(from) ? `(i32x4.trunc_sat_f32x4${suffixOf(to)} ${a})` : a;
  }
  if (op === 'popcnt') return `(i32x4.extadd_pairwise_i16x8_u (i16x8.extadd_pairwise_i8x16_u (i8x16.popcnt ${a})))`;
  if (!isFloat(from) && ['div', 'rem', 'clz', 'ctz', 'shl', 'shr'].includes(op)) return undefined;
  return `(${shape}.${isFloat(from) && (op === 'min' || op === 'max') ? `p${op}` : nameOf(op, from)} ${args.join(' ')})`;
}

/** A shift of four lanes by one count. */
export const simdShift = (op: Operator, type: Scalar, value: string, count: string): string =>
  `(i32x4.${nameOf(op, type)} ${value} ${count})`;
