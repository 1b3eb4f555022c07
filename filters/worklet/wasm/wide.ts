// Statements for four items at a time, one in each SIMD lane. Branches and loops run under a mask of active lanes.
import {
  addressOf,
  flatten,
  type IndexedAddress,
  isVector,
  lanesOf,
  type Local,
  type Operand,
  type Operation,
  type Program,
  type Scalar,
  scalarOf,
  type Statement,
  uses64Bits,
} from '../ir.ts';
import { type Frame, get, int, set } from './frame.ts';
import { fromLanes, scalarInstruction, shapeOf, simdInstruction, simdShift, splat } from './instructions.ts';
import { type ScalarWriter, splitIndex } from './scalar.ts';
import { loadAdjacent, loadLanes, loadOwn, storeOwn } from './wide-memory.ts';

const LANES = [0, 1, 2, 3];
const NONE = '(v128.const i32x4 0 0 0 0)';
const ALL = '(v128.const i32x4 -1 -1 -1 -1)';
const ACTIVE = '$active';

const anyOf = (mask: string): string => `(v128.any_true ${mask})`;

/** Items that write only their own values can run side by side. Loops that gather would mostly leave lanes idle. */
export function canWiden(program: Program): boolean {
  const statements = flatten(program.body);
  return (
    program.scratches.length === 0 &&
    !uses64Bits(program) &&
    program.arrays.every(({ written, access }) => !written || access === 'element') &&
    !statements.some(
      (loop) => loop.kind === 'loop' && flatten(loop.body).some((inner) => addressOf(inner)?.kind === 'indexed'),
    )
  );
}

/** Whether some lanes can leave these statements other than by their end. */
function escapes(statements: readonly Statement[]): boolean {
  const all = flatten(statements);
  const inside = new Set(all.flatMap((statement) => ('body' in statement ? statement.label : [])));
  return all.some((statement) => statement.kind === 'exit' && !inside.has(statement.label));
}

export class WideWriter {
  /** Copies invariant values into every lane. */
  readonly splats = { dispatch: new Map<string, string>(), row: new Map<string, string>() };
  readonly #frame: Frame;
  readonly #scalar: ScalarWriter;

  constructor(frame: Frame, scalar: ScalarWriter) {
    this.#frame = frame;
    this.#scalar = scalar;
  }

  body(statements: readonly Statement[]): string {
    return set(this.#frame.local('v128', ACTIVE), ALL) + this.#statements(statements, false);
  }

  /** One SIMD value for each component. */
  #name({ id }: Local, component: number): string {
    return this.#frame.local('v128', `$w${id}_${component}`);
  }

  operand(operand: Operand, component = 0): string {
    if (!isVector(operand.type)) component = 0;
    if (operand.kind === 'local' && !operand.invariant) return get(this.#name(operand, component));
    const whole = this.#scalar.operand(operand);
    const value = splat(
      scalarOf(operand.type),
      isVector(operand.type) ? `(f32x4.extract_lane ${component} ${whole})` : whole,
    );
    const splats = this.splats[(operand.kind === 'local' && operand.invariant) || 'dispatch'];
    return get(splats.getOrInsertComputed(value, () => this.#frame.local('v128')));
  }

  #lane(operand: Operand, lane: number): string {
    if (operand.kind === 'constant' || operand.invariant) return this.#scalar.operand(operand);
    return `(${shapeOf(operand.type as Scalar)}.extract_lane ${lane} ${this.operand(operand)})`;
  }

  /** `masked` says that some lanes may be inactive. At least one is active wherever a statement runs. */
  #statements(statements: readonly Statement[], masked: boolean): string {
    const texts = statements.map((statement) => {
      const text = this.#statement(statement, masked);
      if (!escapes([statement])) return text;
      masked = true;
      return `${text} (br_if 0 (i32.eqz ${anyOf(get(ACTIVE))}))`;
    });
    return `(block ${texts.join('\n')})`;
  }

  #statement(statement: Statement, masked: boolean): string {
    const frame = this.#frame;
    const active = get(ACTIVE);
    const eachComponent = (target: Local, value: (component: number) => string) =>
      LANES.slice(0, lanesOf(target.type))
        .map((component) => set(this.#name(target, component), value(component)))
        .join('');

    switch (statement.kind) {
      case 'let':
        return eachComponent(statement.target, (component) =>
          this.#operation(statement.target, statement.value, component, masked),
        );
      case 'assign':
        return eachComponent(statement.target, (component) => {
          const value = this.operand(statement.value, component);
          return masked && !statement.fresh
            ? `(v128.bitselect ${value} ${this.operand(statement.target, component)} ${active})`
            : value;
        });
      case 'store': {
        const { address: own } = statement;
        if (own.kind !== 'own') throw new Error('Only an element can be written four at a time.');
        const address = this.#scalar.ownAddress(own, 0);
        const value = this.operand(statement.value);
        return storeOwn(
          frame,
          own,
          address,
          masked ? `(v128.bitselect ${value} ${loadOwn(frame, own, address)} ${active})` : value,
        );
      }
      case 'if': {
        const test = this.operand(statement.test);
        const [others, done] = [frame.local('v128'), frame.local('v128')];
        const branch = (body: Statement[]) =>
          body.length > 0 ? `(if ${anyOf(active)} (then ${this.#statements(body, true)}))` : '';
        const before = masked ? active : ALL;
        return `${set(others, `(v128.andnot ${before} ${test})`)} ${set(ACTIVE, masked ? `(v128.and ${active} ${test})` : test)}
          ${branch(statement.whenTrue)} ${set(done, active)} ${set(ACTIVE, get(others))}
          ${branch(statement.whenFalse)} ${set(ACTIVE, `(v128.or ${active} ${get(done)})`)}`;
      }
      case 'block':
      case 'loop': {
        const parked = frame.local('v128', `$parked${statement.label}`);
        const body =
          statement.kind === 'block'
            ? this.#statements(statement.body, masked)
            : `(loop ${this.#statements(statement.body, true)} (br_if 0 ${anyOf(active)}))`;
        return `${set(parked, NONE)} ${body} ${set(ACTIVE, `(v128.or ${active} ${get(parked)})`)}`;
      }
      case 'exit':
        return (
          set(`$parked${statement.label}`, `(v128.or ${get(`$parked${statement.label}`)} ${active})`) +
          set(ACTIVE, NONE)
        );
      case 'fault':
        return `(return ${int(statement.site + 1)})`;
    }
  }

  #gather(address: IndexedAddress, masked: boolean): string {
    const frame = this.#frame;
    const { array, index } = address;
    if (index.kind === 'local' && index.consecutive && !(masked && frame.addressType(array.id) === 'i64')) {
      return loadAdjacent(frame, array, frame.address(array.id, this.#lane(index, 0)));
    }
    // An inactive lane's index may be anything.
    const { base, offset } = splitIndex(frame, address);
    const indices = frame.local('v128');
    const places = LANES.map((lane) => ({
      address: frame.address(array.id, `(i32x4.extract_lane ${lane} ${get(indices)})`),
      after: offset,
    }));
    const safe = masked ? `(v128.and ${this.operand(base)} ${get(ACTIVE)})` : this.operand(base);
    return `(block (result v128) ${set(indices, safe)} ${loadLanes(frame, array, places)})`;
  }

  #operation(target: Local, operation: Operation, component: number, masked: boolean): string {
    const type = scalarOf(target.type);
    const byLane = (compute: (args: string[]) => string) =>
      fromLanes(
        type,
        LANES.map((lane) =>
          compute((operation as { args: readonly Operand[] }).args.map((arg) => this.#lane(arg, lane))),
        ),
      );

    switch (operation.op) {
      case 'input':
        return `(i32x4.add (i32x4.splat ${get(`$${operation.name}`)}) (v128.const i32x4 0 1 2 3))`;
      case 'load': {
        const { address } = operation;
        if (address.kind === 'own')
          return loadOwn(this.#frame, address, this.#scalar.ownAddress(address, address.dx ?? 0));
        if (address.kind === 'scratch') break;
        return this.#gather(address, masked);
      }
      case 'uniform':
      case 'atomic':
        break;
      case 'lane':
        return this.operand(operation.args[0], operation.lane);
      case 'vector':
        return this.operand(operation.args[component]);
      case 'math':
        return byLane((args) => this.#scalar.math(operation.name, type, args));
      default: {
        const { op, args } = operation;
        const last = args.at(-1)!;
        if ((op === 'shl' || op === 'shr') && (last.kind === 'constant' || last.invariant)) {
          return simdShift(op, type, this.operand(args[0]), this.#scalar.operand(last));
        }
        if (op === 'select' && args[1].kind === 'constant' && Object.is(args[1].value, 0))
          return `(v128.andnot ${this.operand(last, component)} ${this.operand(args[0])})`;
        const from = scalarOf(last.type);
        return (
          simdInstruction(
            op,
            type,
            from,
            args.map((arg) => this.operand(arg, component)),
          ) ?? byLane((lanes) => scalarInstruction(op, type, from, lanes))
        );
      }
    }
    throw new Error(`${operation.op} cannot run four at a time.`);
  }
}
