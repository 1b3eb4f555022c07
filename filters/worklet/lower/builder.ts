// The state of one pass over a worklet, and the emission of its statements.
import type { Environment, Slot } from '../environment.ts';
import {
  MAX_OFFSET,
  type Constant,
  type IndexedAddress,
  type InputName,
  type Local,
  type Operand,
  type Operation,
  type Operator,
  type Program,
  type Scalar,
  type Statement,
  type Type,
} from '../ir.ts';
import { pointAt, WorkletError } from '../source.ts';
import type { Target } from './flow.ts';
import type { Position } from './values.ts';
import type { VariableTypes } from './variable-types.ts';

const invarianceOfInput: Partial<Record<InputName, Local['invariant']>> = {
  y: 'row',
  z: 'row',
  nx: 'dispatch',
  ny: 'dispatch',
  nz: 'dispatch',
};

export function constantOf(type: Scalar, value: number): Constant {
  const stored =
    type === 'f32' ? Math.fround(value) : type === 'i32' ? value | 0 : type === 'u32' ? value >>> 0 : value;
  return { kind: 'constant', type, value: stored };
}

const keyOf = (operand: Operand): string =>
  operand.kind === 'local'
    ? `#${operand.id}`
    : `${operand.type} ${Object.is(operand.value, -0) ? '-0' : operand.value}`;

export class Builder {
  readonly program: Omit<Program, 'checked'> = {
    prologue: [],
    body: [],
    variables: [],
    scratches: [],
    arrays: [],
    uniforms: [],
    faults: [],
  };
  readonly environment: Environment;
  readonly types: VariableTypes;
  /** The type of a fraction that meets no float. */
  readonly real: 'f32' | 'f64';
  readonly checked: boolean;
  /** The blocks and loops that are open, outermost first. */
  readonly targets: Target[] = [];
  /** The calls being inlined, outermost first. */
  readonly callers: Position[] = [];
  readonly prefetched: IndexedAddress[] = [];
  position!: Position;
  /** Tells apart the copies of a function's or an unrolled loop's body. */
  path = '';
  /** How many run-time conditions enclose the current statement. */
  depth = 0;
  /** How many copies of the current statement unrolling makes. */
  copies = 1;
  #statements = this.program.body;
  readonly #invariants = new Map<string, Local>();
  readonly #lanes = new Map<Operand, readonly Operand[]>();
  #nextId = 0;

  constructor(environment: Environment, types: VariableTypes, real: 'f32' | 'f64', checked: boolean) {
    this.environment = environment;
    this.types = types;
    this.real = real;
    this.checked = checked;
  }

  /** Identifies the current node within this copy of its function, alike in every pass. */
  get site(): string {
    const { line, column } = this.position.node.loc!.start;
    return `${this.path}/${line}:${column}`;
  }

  /** The message, with the current line and the calls that led there. */
  locate(message: string): string {
    const trail = [this.position, ...this.callers.toReversed().slice(0, 4)];
    return message + trail.map(({ source, node }) => pointAt(source, node)).join('');
  }

  fail(message: string): never {
    throw new WorkletError(this.locate(message));
  }

  newId(): number {
    return this.#nextId++;
  }

  variable(type: Type): Local {
    const local: Local = { kind: 'local', type, id: this.newId() };
    this.program.variables.push(local);
    return local;
  }

  emit(...statements: Statement[]): void {
    this.#statements.push(...statements);
  }

  /** Runs `lower`, and gives the statements that it emits to the caller. */
  collect<T>(lower: () => T, statements: Statement[] = []): { statements: Statement[]; result: T } {
    const outer = this.#statements;
    this.#statements = statements;
    const result = lower();
    this.#statements = outer;
    return { statements, result };
  }

  /** Like `collect`, for statements that may not run. */
  collectBranch<T>(lower: () => T): { statements: Statement[]; result: T } {
    this.depth++;
    const collected = this.collect(lower);
    this.depth--;
    return collected;
  }

  define(type: Type, value: Operation): Local {
    const target: Local = { kind: 'local', type, id: this.newId() };
    this.emit({ kind: 'let', target, value });
    return target;
  }

  input(name: InputName): Local {
    const local = this.#hoist('i32', { op: 'input', name }, name, invarianceOfInput[name]);
    local.consecutive = name === 'item' || name === 'x';
    if (name === 'item') local.affine = { scale: 1, offset: 0 };
    return local;
  }

  uniform(type: Scalar, { index: slot }: Slot): Local {
    const { uniforms } = this.program;
    let index = uniforms.findIndex((uniform) => uniform.slot === slot && uniform.type === type);
    if (index < 0) index = uniforms.push({ type, slot }) - 1;
    return this.#hoist(type, { op: 'uniform', index }, `uniform ${index}`, 'dispatch');
  }

  /** An operation without effects. One whose operands are all invariant is computed once, up front. */
  pure(type: Type, value: Extract<Operation, { args: unknown }>): Local {
    let invariant: Local['invariant'] = 'dispatch';
    for (const arg of value.args) {
      if (arg.kind === 'constant') continue;
      if (!arg.invariant) return this.define(type, value);
      if (arg.invariant === 'row') invariant = 'row';
    }
    return this.#hoist(type, value, JSON.stringify([type, { ...value, args: value.args.map(keyOf) }]), invariant);
  }

  op(op: Operator, type: Type, ...args: Operand[]): Operand {
    if (type !== 'i32' && type !== 'u32') {
      const result = this.pure(type, { op, args });
      if (op === 'vector') this.#lanes.set(result, args);
      return result;
    }
    const [a, b] = args;
    const is = (operand: Operand | undefined, value: number) => operand?.kind === 'constant' && operand.value === value;
    if (is(b, 0) && ['add', 'sub', 'or', 'shl', 'shr'].includes(op)) return a;
    if (is(a, 0) && (op === 'add' || op === 'or')) return b;
    if (op === 'mul' && (is(a, 1) || is(b, 0))) return b;
    if (op === 'mul' && (is(b, 1) || is(a, 0))) return a;
    const result = this.pure(type, { op, args });
    result.affine = affineOf(op, a, b);
    const steps = (moving: Operand, fixed: Operand) =>
      moving.kind === 'local' && !!moving.consecutive && (fixed.kind === 'constant' || !!fixed.invariant);
    result.consecutive = (op === 'add' && (steps(a, b) || steps(b, a))) || (op === 'sub' && steps(a, b));
    if (
      op === 'add' &&
      a.kind === 'local' &&
      b.kind === 'constant' &&
      b.value > 0 &&
      b.value <= MAX_OFFSET &&
      !this.program.variables.includes(a)
    ) {
      result.sum = { base: a, offset: b.value };
    }
    return result;
  }

  lane(vector: Operand, lane: number): Operand {
    return this.#lanes.get(vector)?.[lane] ?? this.pure('f32', { op: 'lane', args: [vector], lane });
  }

  #hoist(type: Type, value: Operation, key: string, invariant: Local['invariant']): Local {
    let target = this.#invariants.get(key);
    if (!target) {
      this.#invariants.set(key, (target = { kind: 'local', type, id: this.newId(), invariant }));
      this.program.prologue.push({ kind: 'let', target, value });
    }
    return target;
  }
}

function affineOf(op: Operator, ...operands: (Operand | undefined)[]): Local['affine'] {
  const [a, b] = operands.map((operand) =>
    operand?.kind === 'constant' ? { scale: 0, offset: operand.value } : operand?.affine,
  );
  if (!a || !b) return undefined;
  if (op === 'add') return { scale: a.scale + b.scale, offset: a.offset + b.offset };
  if (op === 'sub') return { scale: a.scale - b.scale, offset: a.offset - b.offset };
  if (op !== 'mul' || (a.scale && b.scale)) return undefined;
  return { scale: a.scale * b.offset + b.scale * a.offset, offset: a.offset * b.offset };
}
