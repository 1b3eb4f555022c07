import type { NewExpression, Node, ObjectMethod, ObjectProperty } from '@babel/types';
import type { Scalar } from '../ir.ts';
import { arrayLiteral, loadIndexed, newScratch } from './arrays.ts';
import { type Builder, constantOf } from './builder.ts';
import { specialise } from './builtins.ts';
import { call } from './calls.ts';
import { truthy } from './conversions.ts';
import { jump, loop } from './flow.ts';
import { isNotANumber } from './math.ts';
import { itemsOf, member, partsOf } from './members.ts';
import { choose } from './merge.ts';
import { binary, not, unary } from './operators.ts';
import { lookUp, reference } from './patterns.ts';
import { innerNames, isOperand, known, literal, type Names, UNDEFINED, type Value } from './values.ts';

const scratchTypes: Record<string, Scalar | undefined> = {
  Int32Array: 'i32',
  Uint32Array: 'u32',
  Float32Array: 'f32',
  Float64Array: 'f64',
};

export const withoutTypes = (node: Node): Node =>
  node.type.startsWith('TS') && 'expression' in node ? withoutTypes(node.expression as Node) : node;

/** "TemplateLiteral" becomes "a template literal". */
export function unsupported(b: Builder, node: Node): never {
  const words = node.type.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  return b.fail(`A worklet cannot hold ${/^[aeiou]/.test(words) ? 'an' : 'a'} ${words}.`);
}

export function expression(b: Builder, names: Names, typed: Node): Value {
  const outer = b.position;
  const node = withoutTypes(typed);
  b.position = { source: names.source, node };
  const value = lower(b, names, node);
  b.position = outer;
  return value;
}

const isNullish = (value: Value): boolean => value.kind === 'static' && value.value == null;

function lower(b: Builder, names: Names, node: Node): Value {
  const of = (child: Node) => expression(b, names, child);
  const list = (nodes: readonly (Node | null)[]) =>
    nodes.flatMap((item) =>
      !item ? UNDEFINED : item.type === 'SpreadElement' ? itemsOf(b, of(item.argument)) : of(item),
    );

  switch (node.type) {
    case 'NumericLiteral':
      return literal(node.value);
    case 'BooleanLiteral':
    case 'StringLiteral':
      return known(node.value);
    case 'NullLiteral':
      return known(null);
    case 'Identifier':
      return lookUp(b, names, node.name);
    case 'UnaryExpression':
      return unary(b, node.operator, of(node.argument));
    case 'BinaryExpression': {
      const left = of(node.left);
      const isSelfTest =
        node.left.type === 'Identifier' && node.right.type === 'Identifier' && node.left.name === node.right.name;
      if (!isSelfTest || !isOperand(left) || !/^[=!]==?$/.test(node.operator))
        return binary(b, node.operator, left, of(node.right));
      return node.operator[0] === '!' ? isNotANumber(b, left) : not(b, isNotANumber(b, left));
    }
    case 'LogicalExpression':
      return logical(b, node.operator, of(node.left), () => of(node.right));
    case 'ConditionalExpression':
      return choose(
        b,
        condition(b, names, node.test),
        () => of(node.consequent),
        () => of(node.alternate),
      );
    case 'AssignmentExpression': {
      const target = reference(b, names, node.left);
      const operator = node.operator.slice(0, -1);
      const set = (value: Value) => (target.set(value), value);
      if (['&&', '||', '??'].includes(operator)) return logical(b, operator, target.get(), () => set(of(node.right)));
      return set(operator ? binary(b, operator, target.get(), of(node.right)) : of(node.right));
    }
    case 'UpdateExpression': {
      const target = reference(b, names, node.argument);
      const before = target.get();
      const after = binary(b, node.operator[0], before, literal(1));
      target.set(after);
      return node.prefix ? after : before;
    }
    case 'SequenceExpression':
      return list(node.expressions).at(-1)!;
    case 'MemberExpression':
    case 'OptionalMemberExpression': {
      const object = of(node.object);
      if (node.type === 'OptionalMemberExpression' && isNullish(object)) return UNDEFINED;
      if (node.computed) return loadIndexed(b, object, of(node.property));
      return node.property.type === 'Identifier'
        ? member(b, object, node.property.name)
        : unsupported(b, node.property);
    }
    case 'CallExpression':
    case 'OptionalCallExpression': {
      const callee = of(node.callee);
      return node.type === 'OptionalCallExpression' && isNullish(callee)
        ? UNDEFINED
        : call(b, callee, list(node.arguments));
    }
    case 'NewExpression':
      return newArray(b, node, list(node.arguments));
    case 'ArrayExpression':
      return arrayLiteral(b, list(node.elements));
    case 'ObjectExpression': {
      const entries = node.properties.flatMap((property): [string, Value][] => {
        if (property.type === 'SpreadElement')
          return [...(partsOf(b, of(property.argument))?.parts ?? unsupported(b, property))];
        if (property.type === 'ObjectMethod' && property.kind !== 'method')
          b.fail('A worklet cannot hold a getter or a setter.');
        return [[keyOf(b, names, property), of(property.type === 'ObjectMethod' ? property : property.value)]];
      });
      return { kind: 'record', fields: new Map(entries) };
    }
    case 'FunctionExpression': {
      const closure = { kind: 'function', node, names: innerNames(names) } as const;
      if (node.id) closure.names.own.set(node.id.name, closure);
      return closure;
    }
    case 'ArrowFunctionExpression':
    case 'ObjectMethod':
      return { kind: 'function', node, names };
    default:
      return unsupported(b, node);
  }
}

/** An expression of which only the truth matters, so `a && b` may mix numbers and booleans. */
export function condition(b: Builder, names: Names, node: Node): Value {
  if (node.type !== 'LogicalExpression' || node.operator === '??') return truthy(b, expression(b, names, node));
  return logical(b, node.operator, condition(b, names, node.left), () => condition(b, names, node.right));
}

function logical(b: Builder, operator: string, left: Value, right: () => Value): Value {
  if (operator === '??') return isNullish(left) ? right() : left;
  const decided = () => (isOperand(left) && left.type === 'bool' ? known(operator === '||') : left);
  return operator === '&&' ? choose(b, left, right, decided) : choose(b, left, decided, right);
}

export function keyOf(b: Builder, names: Names, { key, computed }: ObjectProperty | ObjectMethod): string {
  if (key.type === 'Identifier' && !computed) return key.name;
  const value = expression(b, names, key);
  return value.kind === 'static' || value.kind === 'literal'
    ? String(value.value)
    : b.fail('A key must be a constant.');
}

function newArray(b: Builder, { callee }: NewExpression, [size]: Value[]): Value {
  const type = callee.type === 'Identifier' ? scratchTypes[callee.name] : undefined;
  const length = size && specialise(b, size);
  if (!type || length?.kind !== 'literal' || !Number.isInteger(length.value) || length.value < 1) {
    b.fail(`A worklet can use new only for ${Object.keys(scratchTypes).join(', ')}, with a constant length.`);
  }
  const value = newScratch(b, type, length.value);
  const index = b.variable('i32');
  b.emit({ kind: 'assign', target: index, value: constantOf('i32', 0), fresh: true });
  loop(b, (end) => {
    b.emit({ kind: 'store', address: { kind: 'scratch', scratch: value.scratch, index }, value: constantOf(type, 0) });
    b.emit({ kind: 'assign', target: index, value: b.op('add', 'i32', index, constantOf('i32', 1)), fresh: false });
    const test = b.op('ge', 'bool', index, constantOf('i32', length.value));
    b.emit({ kind: 'if', test, whenTrue: b.collect(() => jump(b, end)).statements, whenFalse: [] });
  });
  return value;
}
