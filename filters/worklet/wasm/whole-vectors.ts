// A vector that is put together from three neighbouring values of an array, or from the same rounding of another
// vector's lanes, takes one SIMD instruction.
import {
  type Definition,
  flatten,
  nestedStatements,
  type Operand,
  type Operation,
  type Program,
  type Statement,
} from '../ir.ts';
import { prune } from '../prune.ts';

/** A copy of a program's body, for one item at a time. */
export function withWholeVectors({ prologue, body }: Program): Statement[] {
  const definitions = new Map<Operand, Operation>(
    flatten([...prologue, ...body]).flatMap((statement) =>
      statement.kind === 'let' ? [[statement.target, statement.value]] : [],
    ),
  );

  /** The fourth lane takes the value that follows, which memory leaves room for. */
  function asLoad(lanes: (Operation | undefined)[]): Operation | undefined {
    const addresses = lanes.map((lane) =>
      lane?.op === 'load' && lane.address.kind === 'indexed' ? lane.address : undefined,
    );
    const [first] = addresses;
    if (first?.array.type !== 'float32' || first.array.written || !definitions.has(first.index)) return undefined;
    const follows = (address: typeof first | undefined, lane: number) =>
      lane === 0 ||
      (address?.array === first.array &&
        address.index.kind === 'local' &&
        address.index.sum?.base === first.index &&
        address.index.sum.offset === lane);
    return addresses.every(follows) ? lanes[0] : undefined;
  }

  function asFloor(lanes: (Operation | undefined)[], { type }: Operand): Operation | undefined {
    const sources = lanes.map((lane, at) => {
      const taken = lane?.op === 'floor' ? definitions.get(lane.args[0]) : undefined;
      return taken?.op === 'lane' && taken.lane === at ? taken.args[0] : undefined;
    });
    const [first] = sources;
    const fits = first?.type === type && definitions.has(first) && sources.every((source) => source === first);
    return fits ? { op: 'floor', args: [first] } : undefined;
  }

  function fused({ target, value }: Definition): Operation {
    if (value.op !== 'vector') return value;
    const lanes = value.args.map((arg) => definitions.get(arg));
    return asLoad(lanes) ?? asFloor(lanes, target) ?? value;
  }

  function copy(statement: Statement): Statement {
    if (statement.kind === 'let') return { ...statement, value: fused(statement) };
    const [first, second] = nestedStatements(statement).map((nested) => nested.map(copy));
    if (statement.kind === 'if') return { ...statement, whenTrue: first, whenFalse: second };
    return 'body' in statement ? { ...statement, body: first } : statement;
  }

  const copied = body.map(copy);
  prune([...prologue], copied);
  return copied;
}
