// The typed, three-address form that both targets are generated from. Every helper call has been inlined.
import type { ElementType } from './element-types.ts';

export type Scalar = 'bool' | 'i32' | 'u32' | 'i64' | 'u64' | 'f32' | 'f64';
export type VectorType = 'f32x3' | 'f32x4';
export type Type = Scalar | VectorType;

export const isVector = (type: Type): type is VectorType => type[3] === 'x';
export const scalarOf = (type: Type): Scalar => (isVector(type) ? 'f32' : type);
export const lanesOf = (type: Type): number => (isVector(type) ? Number(type[4]) : 1);
export const isFloat = (type: Type): boolean => type[0] === 'f';
export const isInteger = (type: Type): boolean => type[0] === 'i' || type[0] === 'u';
export const isUnsigned = (type: Type): boolean => type[0] === 'u';
export const is64Bit = (type: Type): boolean => type.endsWith('64');

/** Narrow integers are read as i32, so that their differences can be negative. */
export const valueTypeOf: Record<ElementType, Scalar> = {
  int8: 'i32',
  uint8: 'i32',
  int16: 'i32',
  uint16: 'i32',
  int32: 'i32',
  uint32: 'u32',
  int64: 'i64',
  uint64: 'u64',
  float32: 'f32',
  float64: 'f64',
};

export interface Constant {
  readonly kind: 'constant';
  readonly type: Scalar;
  readonly value: number;
}

/** An address may be worked out this many values before its array, so memory leaves room in front of the first. */
export const MAX_OFFSET = 64;

export interface Local {
  readonly kind: 'local';
  readonly type: Type;
  readonly id: number;
  /** Set when the value is known to be `scale * item + offset`. */
  affine?: { readonly scale: number; readonly offset: number };
  /** Set when the value is the same throughout the dispatch, or throughout a row. */
  invariant?: 'dispatch' | 'row';
  /** Set when the value came from an array of 8 or 16 bits. */
  narrow?: boolean;
  /** Set when the value is one more for the next item of a row. */
  consecutive?: boolean;
  /** Set when the value is another plus a small constant, which an address can hold. */
  sum?: { readonly base: Local; readonly offset: number };
}

export type Operand = Constant | Local;

export type Access = 'element' | 'stencil' | 'gather' | 'scatter';

export interface ArrayBinding {
  readonly id: number;
  readonly name: string;
  readonly type: ElementType;
  readonly access: Access;
  /** Where the dispatch's environment holds the array. */
  readonly slot: number;
  /** The axes along which a stencil wraps around instead of stopping. */
  periodic?: string;
  /** Values per item, for element and stencil access. */
  stride: number;
  written: boolean;
  atomic: boolean;
}

/** An array that belongs to one item. */
export interface Scratch {
  readonly id: number;
  readonly type: Scalar;
  readonly length: number;
}

/** `(item + dx + shift) * stride + offset`, where `dx` stops at the row's ends and `shift` is the same along the row. */
export interface OwnAddress {
  readonly kind: 'own';
  readonly array: ArrayBinding;
  readonly offset: number;
  readonly dx?: number;
  /** The step along y that went into `shift`. */
  readonly dy?: number;
  readonly shift?: Operand;
}

export interface IndexedAddress {
  readonly kind: 'indexed';
  readonly array: ArrayBinding;
  readonly index: Operand;
}

export type Address =
  | OwnAddress
  | IndexedAddress
  | { readonly kind: 'scratch'; readonly scratch: Scratch; readonly index: Operand };

export type Comparison = 'eq' | 'ne' | 'lt' | 'le' | 'gt' | 'ge';

/** Integer `div` and `rem` never get a divisor that would trap. Float `min` and `max` keep `a` if either is NaN. */
// oxfmt-ignore
export type Operator =
  | Comparison
  | 'add' | 'sub' | 'mul' | 'div' | 'rem' | 'neg' | 'abs' | 'min' | 'max' | 'sqrt' | 'floor' | 'ceil' | 'trunc'
  | 'and' | 'or' | 'xor' | 'not' | 'shl' | 'shr' | 'popcnt' | 'clz' | 'ctz'
  | 'select' | 'convert' | 'bitcast' | 'copy' | 'vector';

export type AtomicOperator = 'add' | 'and' | 'or' | 'xor' | 'min' | 'max' | 'exchange' | 'claim';

export type Operation =
  | { readonly op: Operator; readonly args: readonly Operand[] }
  | { readonly op: 'lane'; readonly args: readonly Operand[]; readonly lane: number }
  /** A function of `Math` that the target supplies. */
  | { readonly op: 'math'; readonly args: readonly Operand[]; readonly name: string }
  | { readonly op: 'input'; readonly name: InputName }
  | { readonly op: 'uniform'; readonly index: number }
  | { readonly op: 'load'; readonly address: Address }
  | {
      readonly op: 'atomic';
      readonly address: Address;
      readonly args: readonly Operand[];
      readonly name: AtomicOperator;
    };

export type InputName = 'item' | 'x' | 'y' | 'z' | 'nx' | 'ny' | 'nz';

export type Statement =
  | { readonly kind: 'let'; readonly target: Local; readonly value: Operation }
  /** `fresh` says that the variable's old value is dead. */
  | { readonly kind: 'assign'; readonly target: Local; readonly value: Operand; readonly fresh: boolean }
  | { readonly kind: 'store'; readonly address: Address; readonly value: Operand }
  | { readonly kind: 'if'; readonly test: Operand; readonly whenTrue: Statement[]; readonly whenFalse: Statement[] }
  /** A loop repeats until an `exit` names it. */
  | { readonly kind: 'block' | 'loop'; readonly label: number; readonly body: Statement[] }
  | { readonly kind: 'exit'; readonly label: number }
  /** Ends the item, and fails the dispatch. */
  | { readonly kind: 'fault'; readonly site: number };

export type Definition = Extract<Statement, { kind: 'let' }>;

export interface Uniform {
  readonly type: Scalar;
  readonly slot: number;
}

/** What a device must know to launch a program, or a primitive of its own. */
export interface Kernel {
  readonly arrays: readonly Pick<ArrayBinding, 'id' | 'type' | 'written' | 'atomic'>[];
  readonly uniforms: readonly Pick<Uniform, 'type'>[];
  readonly faults: readonly string[];
}

export interface Program extends Kernel {
  /** The inputs, and every invariant local. All are safe to compute up front. */
  readonly prologue: Definition[];
  readonly body: Statement[];
  readonly variables: Local[];
  readonly scratches: Scratch[];
  readonly arrays: ArrayBinding[];
  readonly uniforms: Uniform[];
  /** The message for each site that can fault. */
  readonly faults: string[];
  /** Whether it holds a user's code. */
  readonly checked: boolean;
  /** The places to bring into the cache before the body needs them, and all that their indices depend on. */
  readonly warmUp?: { readonly definitions: readonly Definition[]; readonly places: readonly IndexedAddress[] };
}

export function nestedStatements(statement: Statement): Statement[][] {
  if (statement.kind === 'if') return [statement.whenTrue, statement.whenFalse];
  return 'body' in statement ? [statement.body] : [];
}

export function flatten(statements: readonly Statement[], into: Statement[] = []): Statement[] {
  for (const statement of statements) {
    into.push(statement);
    for (const nested of nestedStatements(statement)) flatten(nested, into);
  }
  return into;
}

export function addressOf(statement: Statement): Address | undefined {
  if (statement.kind === 'store') return statement.address;
  return statement.kind === 'let' && 'address' in statement.value ? statement.value.address : undefined;
}

/** What a statement reads, apart from its nested statements. */
export function operandsOf(statement: Statement): Operand[] {
  const address = addressOf(statement);
  const index = address && (address.kind === 'own' ? address.shift : address.index);
  const operands = index ? [index] : [];
  if (statement.kind === 'let' && 'args' in statement.value) operands.push(...statement.value.args);
  if (statement.kind === 'assign' || statement.kind === 'store') operands.push(statement.value);
  if (statement.kind === 'if') operands.push(statement.test);
  return operands;
}

/** Whether a program needs 64-bit numbers, which WebGPU lacks. */
export const uses64Bits = ({ prologue, body }: Program): boolean =>
  flatten([...prologue, ...body]).some(
    (statement) =>
      ('target' in statement && is64Bit(statement.target.type)) ||
      operandsOf(statement).some(({ type }) => is64Bit(type)),
  );
