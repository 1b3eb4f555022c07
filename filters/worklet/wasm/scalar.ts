// Statements for one item at a time. A small vector occupies the lanes of one SIMD value.
import {
  type Address,
  type IndexedAddress,
  isVector,
  type Local,
  type Operand,
  type Operation,
  type OwnAddress,
  type Program,
  type Scalar,
  type Statement,
} from '../ir.ts';
import { type Frame, get, int, plus, set, wasmType } from './frame.ts';
import { constantText, fromLanes, loadOf, scalarInstruction, simdInstruction, storeOf } from './instructions.ts';

/** Each value of an item's own arrays takes this many bytes. */
export const SCRATCH_VALUE_BYTES = 8;

/** An index as one that neighbouring accesses share, and a constant. It may be negative, which only 32 bits wrap. */
export const splitIndex = (frame: Frame, { array, index }: IndexedAddress): { base: Operand; offset: number } =>
  (index.kind === 'local' && frame.addressType(array.id) === 'i32' && index.sum) || { base: index, offset: 0 };

export class ScalarWriter {
  readonly #frame: Frame;
  readonly #scratchOffsets: number[] = [];
  /** The numbers that are a lane of a vector. */
  readonly #lanes = new Map<Operand, { readonly vector: Operand; readonly lane: number }>();

  constructor(frame: Frame, { scratches }: Program) {
    this.#frame = frame;
    let offset = 0;
    for (const { length } of scratches) {
      this.#scratchOffsets.push(offset);
      offset += length * SCRATCH_VALUE_BYTES;
    }
  }

  operand(operand: Operand): string {
    return operand.kind === 'constant' ? constantText(operand) : get(this.#name(operand));
  }

  statements(statements: readonly Statement[]): string {
    return statements.map((statement) => this.#statement(statement)).join('\n');
  }

  /** The address of the first value of the item that is `step` along the row from this one. */
  ownAddress({ array, shift }: OwnAddress, step: string | number): string {
    let item = typeof step === 'number' ? plus(get('$item'), step) : `(i32.add ${get('$item')} ${step})`;
    if (shift) item = `(i32.add ${item} ${this.operand(shift)})`;
    return this.#frame.address(array.id, array.stride === 1 ? item : `(i32.mul ${item} ${int(array.stride)})`);
  }

  math(name: string, type: Scalar, args: readonly string[]): string {
    const result = this.#frame.callMath(
      name,
      args.map((arg) => scalarInstruction('convert', 'f64', type, [arg])),
    );
    return scalarInstruction('convert', type, 'f64', [result]);
  }

  #name({ id, type }: Local): string {
    return this.#frame.local(wasmType(type), `$v${id}`);
  }

  #statement(statement: Statement): string {
    switch (statement.kind) {
      case 'let':
        if (statement.value.op === 'lane')
          this.#lanes.set(statement.target, { vector: statement.value.args[0], lane: statement.value.lane });
        return set(this.#name(statement.target), this.#operation(statement.target, statement.value));
      case 'assign':
        return set(this.#name(statement.target), this.operand(statement.value));
      case 'store':
        return `(${this.#access('store', statement.address)} ${this.operand(statement.value)})`;
      case 'if':
        return `(if ${this.operand(statement.test)} (then ${this.statements(statement.whenTrue)}) (else ${this.statements(statement.whenFalse)}))`;
      case 'block':
        return `(block $l${statement.label} ${this.statements(statement.body)})`;
      case 'loop':
        return `(block $l${statement.label} (loop ${this.statements(statement.body)} (br 0)))`;
      case 'exit':
        return `(br $l${statement.label})`;
      case 'fault':
        return `(return ${int(statement.site + 1)})`;
    }
  }

  /** One instruction for a vector whose lanes all come from one other, as in a cross product. */
  #shuffle(args: readonly Operand[]): string | undefined {
    const sources = [...args, args[2]].slice(0, 4).map((arg) => this.#lanes.get(arg));
    const vector = sources[0]?.vector;
    if (!vector || sources.some((source) => source?.vector !== vector)) return undefined;
    const bytes = sources.flatMap((source) => [0, 1, 2, 3].map((byte) => 4 * source!.lane + byte));
    return `(i8x16.shuffle ${bytes.join(' ')} ${this.operand(vector)} ${this.operand(vector)})`;
  }

  /** A memory instruction and its address. */
  #access(action: 'load' | 'store', address: Address, instruction?: string): string {
    if (address.kind === 'scratch') {
      const { scratch, index } = address;
      const type = `${wasmType(scratch.type)}.${action}`;
      const offset = this.#scratchOffsets[scratch.id];
      if (index.kind === 'constant')
        return `${type} offset=${offset + index.value * SCRATCH_VALUE_BYTES} ${get('$scratch')}`;
      const { base, offset: after } = index.sum ?? { base: index, offset: 0 };
      return `${type} offset=${offset + after * SCRATCH_VALUE_BYTES} (i32.add ${get('$scratch')} (i32.mul ${this.operand(base)} ${int(SCRATCH_VALUE_BYTES)}))`;
    }
    const { id, type } = address.array;
    instruction ??= action === 'load' ? loadOf[type] : storeOf(type);
    if (address.kind === 'indexed') {
      const { base, offset } = splitIndex(this.#frame, address);
      return `${this.#frame.access(instruction, id, offset)} ${this.#frame.address(id, this.operand(base))}`;
    }
    const { dx = 0 } = address;
    const room = dx < 0 ? `(i32.sub ${int(0)} ${get('$x')})` : plus(`(i32.sub ${get('$nx')} ${get('$x')})`, -1);
    const around = `(i32.${dx < 0 ? 'add' : 'sub'} ${int(dx)} ${get('$nx')})`;
    const step =
      dx &&
      (address.array.periodic?.includes('x')
        ? `(select ${around} ${int(dx)} (i32.${dx < 0 ? 'lt' : 'gt'}_s ${int(dx)} ${room}))`
        : scalarInstruction(dx < 0 ? 'max' : 'min', 'i32', 'i32', [int(dx), room]));
    return `${this.#frame.access(instruction, id, address.offset)} ${this.ownAddress(address, step)}`;
  }

  #operation({ type, id }: Local, operation: Operation): string {
    if (operation.op === 'input') return get(`$${operation.name}`);
    if (operation.op === 'uniform') return this.#frame.uniform(operation.index);
    if (operation.op === 'load')
      return `(${this.#access('load', operation.address, isVector(type) ? 'v128.load' : undefined)})`;
    const args = operation.args.map((arg) => this.operand(arg));
    if (operation.op === 'lane') return `(f32x4.extract_lane ${operation.lane} ${args[0]})`;
    if (operation.op === 'math') return this.math(operation.name, type as Scalar, args);
    if (operation.op === 'atomic') {
      const atomic = (name: string, ...values: string[]) =>
        `(${this.#access('load', operation.address, `i32.atomic.${name}`)} ${values.join(' ')})`;
      const { name } = operation;
      if (name === 'claim') return atomic('rmw.cmpxchg', '(i32.const 0)', args[0]);
      if (name !== 'min' && name !== 'max') return atomic(name === 'exchange' ? 'rmw.xchg' : `rmw.${name}`, args[0]);
      const [old, better] = [`$v${id}`, this.#frame.local('i32')];
      return `(block (result i32) (block (loop
        ${set(old, atomic('load'))}
        ${set(better, scalarInstruction(name, type as Scalar, type as Scalar, [get(old), args[0]]))}
        (br_if 1 (i32.eq ${get(better)} ${get(old)}))
        (br_if 0 (i32.ne ${atomic('rmw.cmpxchg', get(old), get(better))} ${get(old)})))) ${get(old)})`;
    }
    const shuffled = operation.op === 'vector' && this.#shuffle(operation.args);
    if (shuffled) return shuffled;
    if (operation.op === 'vector')
      return args.every((arg) => arg === args[0])
        ? `(f32x4.splat ${args[0]})`
        : fromLanes('f32', [...args, args[2]].slice(0, 4));
    if (!isVector(type)) return scalarInstruction(operation.op, type, operation.args.at(-1)!.type as Scalar, args);
    return operation.op === 'select'
      ? `(select ${args[1]} ${args[2]} ${args[0]})`
      : simdInstruction(operation.op, 'f32', 'f32', args)!;
  }
}
