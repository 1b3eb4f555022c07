// Declaring, finding and assigning names, with destructuring.
import type { Node } from '@babel/types';
import { loadIndexed, storeIndexed } from './arrays.ts';
import type { Builder } from './builder.ts';
import { expression, keyOf, withoutTypes } from './expressions.ts';
import { captured } from './host.ts';
import { member } from './members.ts';
import { assign, newPlace, read } from './places.ts';
import { isOperand, isUndefined, isUntyped, literal, type Names, type Place, type Value } from './values.ts';

function find(names: Names | undefined, name: string): Value | Place | undefined {
  return names && (names.own.get(name) ?? find(names.outer, name));
}

export function lookUp(b: Builder, names: Names, name: string): Value {
  const found = find(names, name) ?? captured(b, names, name);
  return found.kind === 'place' ? read(b, found) : found;
}

function destructure(
  b: Builder,
  names: Names,
  pattern: Node,
  value: Value,
  bind: (target: Node, value: Value) => void,
): void {
  b.position = { source: names.source, node: pattern };
  if (pattern.type === 'AssignmentPattern') {
    destructure(b, names, pattern.left, isUndefined(value) ? expression(b, names, pattern.right) : value, bind);
  } else if (pattern.type === 'ArrayPattern') {
    pattern.elements.forEach(
      (element, at) => element && destructure(b, names, element, loadIndexed(b, value, literal(at)), bind),
    );
  } else if (pattern.type === 'ObjectPattern') {
    for (const property of pattern.properties) {
      b.position = { source: names.source, node: property };
      if (property.type === 'RestElement') b.fail('A worklet cannot use a rest pattern.');
      destructure(b, names, property.value, member(b, value, keyOf(b, names, property)), bind);
    }
  } else bind(pattern, value);
}

/** Names in `changing` become variables, and the others simply stand for their values. */
export function declare(b: Builder, names: Names, pattern: Node, initial: Value, changing?: ReadonlySet<string>): void {
  destructure(b, names, pattern, initial, (target, value) => {
    if (target.type !== 'Identifier') b.fail('A worklet cannot use this pattern.');
    const canVary =
      isOperand(value) ||
      isUntyped(value) ||
      ['tuple', 'record', 'object'].includes(value.kind) ||
      (value.kind === 'static' && typeof value.value !== 'string');
    if (!changing?.has(target.name) || !canVary) return void names.own.set(target.name, value);
    const place = newPlace(b.site);
    if (!isUndefined(value)) assign(b, place, value, true);
    names.own.set(target.name, place);
  });
}

/** Something that can be assigned, with its object and index evaluated once. */
export function reference(b: Builder, names: Names, typed: Node): { get(): Value; set(value: Value): void } {
  const node = withoutTypes(typed);
  const position = { source: names.source, node };
  const here = <T>(lower: () => T): T => {
    b.position = position;
    return lower();
  };
  if (node.type === 'MemberExpression' && node.computed) {
    const [object, index] = [expression(b, names, node.object), expression(b, names, node.property)];
    return {
      get: () => here(() => loadIndexed(b, object, index)),
      set: (value) => here(() => storeIndexed(b, object, index, value)),
    };
  }
  if (node.type === 'ArrayPattern' || node.type === 'ObjectPattern') {
    const set = (value: Value) =>
      destructure(b, names, node, value, (target, part) => reference(b, names, target).set(part));
    return { get: () => b.fail('A pattern has no value.'), set };
  }
  b.position = position;
  if (node.type !== 'Identifier') b.fail('Objects and vectors in a worklet do not change. Make a new one.');
  const place = find(names, node.name);
  if (!place) b.fail(`A worklet cannot assign to "${node.name}", which is outside it. Write results to an array.`);
  if (place.kind !== 'place') b.fail(`"${node.name}" cannot change: only a let that holds numbers or booleans can.`);
  return { get: () => here(() => read(b, place)), set: (value) => here(() => assign(b, place, value)) };
}
