// Expressions whose value depends on a condition.
import { isVector, type Operand, type Statement } from '../ir.ts';
import type { Builder } from './builder.ts';
import { commonNeed, convert, toVector, truthy } from './conversions.ts';
import { fromParts, partsOf } from './members.ts';
import { describe, isOperand, type Value } from './values.ts';

/** Up to this many operations cost less than a mispredicted branch. */
const CHEAP = 12;

const canRunAnyway = ({ kind, ...statement }: Statement): boolean => {
  if (kind !== 'let') return false;
  const { value } = statement as Extract<Statement, { kind: 'let' }>;
  return value.op === 'load' ? value.address.kind === 'own' : value.op !== 'atomic' && value.op !== 'math';
};

/** `condition ? whenTrue() : whenFalse()` */
export function choose(b: Builder, condition: Value, whenTrue: () => Value, whenFalse: () => Value): Value {
  const test = truthy(b, condition);
  if (test.kind === 'static') return test.value ? whenTrue() : whenFalse();
  const { position } = b;
  const branches = [b.collectBranch(whenTrue), b.collectBranch(whenFalse)];
  b.position = position;
  const [yes, no] = branches.map(({ statements }) => statements);
  const within = <T>(branch: number, lower: () => T): T => b.collect(lower, branches[branch].statements).result;

  if (yes.length + no.length <= CHEAP && [...yes, ...no].every(canRunAnyway)) {
    b.emit(...yes, ...no);
    return merge(
      b,
      [branches[0].result, branches[1].result],
      (_, lower) => lower(),
      (x, y) => select(b, test, x, y),
    );
  }
  const result = merge(b, [branches[0].result, branches[1].result], within, (...operands) => {
    const target = b.variable(operands[0].type);
    operands.forEach((value, branch) => within(branch, () => b.emit({ kind: 'assign', target, value, fresh: false })));
    return target;
  });
  b.emit({ kind: 'if', test, whenTrue: yes, whenFalse: no });
  return result;
}

function select(b: Builder, test: Operand, x: Operand, y: Operand): Operand {
  if (x.type === 'bool' && y.kind === 'constant' && !y.value) return b.op('and', 'bool', test, x);
  if (x.type === 'bool' && x.kind === 'constant' && x.value) return b.op('or', 'bool', test, y);
  return b.op('select', x.type, test, x, y);
}

function merge(
  b: Builder,
  values: Value[],
  within: <T>(branch: number, lower: () => T) => T,
  combine: (x: Operand, y: Operand) => Operand,
): Value {
  const [x, y] = values;
  if (x === y || (x.kind === 'static' && y.kind === 'static' && x.value === y.value)) return x;
  const vector = values.filter(isOperand).find(({ type }) => isVector(type));
  if (vector)
    return combine(
      within(0, () => toVector(b, x, vector.type)),
      within(1, () => toVector(b, y, vector.type)),
    );

  const [first, second] = values.map((value) => partsOf(b, value));
  if (first && second && [...first.parts.keys()].sort().join() === [...second.parts.keys()].sort().join()) {
    const parts = [...first.parts].map(
      ([key, part]) => [key, merge(b, [part, second.parts.get(key)!], within, combine)] as const,
    );
    return fromParts(first.isTuple, new Map(parts));
  }
  const need = commonNeed(b, x, y);
  if (!need) b.fail(`This gives ${describe(x)} in one case and ${describe(y)} in the other.`);
  if (need === 'mixed') {
    b.types.conflict ??= b.locate(
      'This gives a signed integer in one case and an unsigned one in the other. Convert them with i32(x) or u32(x).',
    );
  }
  const type = need === 'whole' || need === 'mixed' ? 'i32' : need;
  return combine(
    within(0, () => convert(b, x, type)),
    within(1, () => convert(b, y, type)),
  );
}
