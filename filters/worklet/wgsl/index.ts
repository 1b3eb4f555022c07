// A program as WGSL.
import { floatBits } from '../intrinsics.ts';
import {
  type Address,
  flatten,
  isFloat,
  isVector,
  lanesOf,
  type Operand,
  type Operation,
  type Operator,
  type OwnAddress,
  type Program,
  type Statement,
  type Type,
} from '../ir.ts';
import type { Frame } from './frame.ts';

// oxfmt-ignore
const infix: Partial<Record<Operator, string>> = {
  add: '+', sub: '-', mul: '*', div: '/', rem: '%', and: '&', or: '|', xor: '^',
  eq: '==', lt: '<', le: '<=', gt: '>', ge: '>=',
};

const functionNames: Partial<Record<Operator, string>> = {
  popcnt: 'countOneBits',
  clz: 'countLeadingZeros',
  ctz: 'countTrailingZeros',
};

const wgslType = (type: Type): string => (isVector(type) ? `vec${lanesOf(type)}f` : type);

/** Hides where a value comes from. Drivers otherwise take `x - x` for 0 and `x / x` for 1, which loses a NaN. */
const opaque = (value: string): string => `bitcast<f32>(bitcast<u32>(${value}) | (count >> 31u))`;

/** Where the values of element and stencil arrays are, if not in the arrays. */
export interface OwnValues {
  load(address: OwnAddress): string;
  store(address: OwnAddress, value: string): string;
}

/** The statements for the item at `x`, `y` and `z`. */
export const wgslItem = (frame: Frame, program: Program, own?: OwnValues): string =>
  new Writer(frame, program.checked, own).item(program);

/** What a stencil's step along the row comes to where it stops at the ends. */
export const stoppedStep = (dx: number): string => `u32(clamp(${dx}, -i32(x), i32(nx - 1u - x)))`;

const wrappedStep = (dx: number): string =>
  dx < 0 ? `(select(0u, nx, x < ${-dx}u) - ${-dx}u)` : `(${dx}u - select(0u, nx, x + ${dx}u >= nx))`;

class Writer {
  readonly #frame: Frame;
  /** Named at run time: WGSL rejects overflow, infinity and NaN in constant expressions. */
  readonly #constants = new Map<string, string>();
  /** The labels of the enclosing blocks and loops. */
  readonly #open: number[] = [];
  /** Those that are left from within another, by a flag, since `break` leaves only the innermost. */
  readonly #flagged = new Set<number>();

  readonly #keepsArithmetic: boolean;

  readonly #own?: OwnValues;

  constructor(frame: Frame, keepsArithmetic: boolean, own?: OwnValues) {
    this.#own = own;
    this.#frame = frame;
    this.#keepsArithmetic = keepsArithmetic;
  }

  item({ prologue, body, variables, scratches }: Program): string {
    const statements = this.#statements([...prologue, ...body]);
    const main = [
      'let zero = 0u;',
      ...[...this.#constants].map(([value, name]) => `let ${name} = ${value};`),
      ...variables.map(({ id, type }) => `var v${id}: ${wgslType(type)};`),
      ...scratches.map(({ id, type, length }) => `var s${id}: array<${type}, ${length}>;`),
      ...[...this.#flagged].map((label) => `var left${label} = false;`),
      statements,
    ];
    return main.join('\n');
  }

  #operand(operand: Operand): string {
    if (operand.kind === 'local') return `v${operand.id}`;
    const { type, value } = operand;
    const text =
      type === 'bool'
        ? String(!!value)
        : `bitcast<${type}>(${(type === 'f32' ? floatBits(value) : value) >>> 0}u | zero)`;
    return this.#constants.getOrInsertComputed(text, () => `c${this.#constants.size}`);
  }

  #statements(statements: readonly Statement[]): string {
    return statements.map((statement) => this.#statement(statement)).join('\n');
  }

  #statement(statement: Statement): string {
    switch (statement.kind) {
      case 'let':
        return `let v${statement.target.id} = ${this.#operation(statement.target.type, statement.value)};`;
      case 'assign':
        return `v${statement.target.id} = ${this.#operand(statement.value)};`;
      case 'store': {
        const { address } = statement;
        const [index, value] = [this.#index(address), this.#operand(statement.value)];
        if (address.kind === 'own' && this.#own) return this.#own.store(address, value);
        return address.kind === 'scratch'
          ? `s${address.scratch.id}[${index}] = ${value};`
          : this.#frame.store(address.array.id, index, value);
      }
      case 'if':
        return `if (${this.#operand(statement.test)}) {\n${this.#statements(statement.whenTrue)}\n} else {\n${this.#statements(statement.whenFalse)}\n}`;
      case 'block':
      case 'loop':
        return this.#breakable(statement);
      case 'exit':
        if (this.#open.at(-1) === statement.label) return 'break;';
        this.#flagged.add(statement.label);
        return `left${statement.label} = true; break;`;
      case 'fault':
        return `atomicMax(&fault, ${statement.site + 1}u); return;`;
    }
  }

  #breakable({ kind, label, body }: Extract<Statement, { body: unknown }>): string {
    this.#open.push(label);
    const text = this.#statements(body);
    this.#open.pop();
    const outward = new Set(
      flatten(body).flatMap((inner) => (inner.kind === 'exit' && this.#open.includes(inner.label) ? inner.label : [])),
    );
    return [
      this.#flagged.has(label) ? `left${label} = false;` : '',
      // WGSL rejects a loop that it can see never ends.
      kind === 'loop' ? `while (zero == 0u) {\n${text}\n}` : `switch 0 { default {\n${text}\n} }`,
      outward.size > 0 ? `if (${[...outward].map((outer) => `left${outer}`).join(' || ')}) { break; }` : '',
    ].join('\n');
  }

  #index(address: Address): string {
    if (address.kind !== 'own') return `u32(${this.#operand(address.index)})`;
    const { array, offset, dx, shift } = address;
    const step = dx ? ` + ${array.periodic?.includes('x') ? wrappedStep(dx) : stoppedStep(dx)}` : '';
    return `(item${step}${shift ? ` + u32(${this.#operand(shift)})` : ''}) * ${array.stride}u + ${offset}u`;
  }

  #operation(type: Type, operation: Operation): string {
    if (operation.op === 'input') return `i32(${operation.name})`;
    if (operation.op === 'uniform') return this.#frame.uniform(operation.index);
    if (operation.op === 'load') {
      const { address } = operation;
      if (address.kind === 'own' && this.#own) return this.#own.load(address);
      return address.kind === 'scratch'
        ? `s${address.scratch.id}[${this.#index(address)}]`
        : this.#frame.load(address.array.id, this.#index(address));
    }
    const args = operation.args.map((arg, at) => {
      const mayCancel =
        arg.kind === 'constant'
          ? operation.op === 'mul' && arg.value === 0
          : at === 1 && ['sub', 'div'].includes(operation.op);
      return this.#keepsArithmetic && type === 'f32' && mayCancel ? opaque(this.#operand(arg)) : this.#operand(arg);
    });
    const [a, b, c] = args;
    switch (operation.op) {
      case 'atomic':
        return this.#frame.atomic(
          operation.name,
          (operation.address as Extract<Address, { array: unknown }>).array.id,
          this.#index(operation.address),
          a,
        );
      case 'lane':
        return `${a}[${operation.lane}]`;
      case 'math':
        return `${operation.name}(${args.join(', ')})`;
      case 'copy':
        return a;
      case 'ne':
        // `!=` is false for NaN on some drivers.
        return `!(${a} == ${b})`;
      case 'neg':
        return `-${a}`;
      case 'not':
        return `!${a}`;
      case 'shl':
      case 'shr':
        return `${a} ${operation.op === 'shl' ? '<<' : '>>'} u32(${b})`;
      case 'select':
        return `select(${c}, ${b}, ${a})`;
      case 'bitcast':
        return `bitcast<${type}>(${a})`;
      case 'vector':
        return `${wgslType(type)}(${args.join(', ')})`;
      case 'convert':
        return isFloat(operation.args[0].type) ? `${this.#truncation(type)}(${a})` : `${type}(${a})`;
      case 'min':
      case 'max':
        return isFloat(type)
          ? `select(${a}, ${b}, ${b} ${operation.op === 'min' ? '<' : '>'} ${a})`
          : `${operation.op}(${a}, ${b})`;
      default:
        return infix[operation.op]
          ? `(${a} ${infix[operation.op]} ${b})`
          : `${functionNames[operation.op] ?? operation.op}(${a})`;
    }
  }

  /** WGSL's own conversion stops short of the largest integer, and leaves NaN open. */
  #truncation(type: Type): string {
    const limit = type === 'u32' ? 2 ** 32 : 2 ** 31;
    return this.#frame.define(
      `to_${type}`,
      `(x: f32) -> ${type} { return select(select(${type}(x), ${limit - 1}, x >= ${limit}.0), 0, (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u); }`,
    );
  }
}
