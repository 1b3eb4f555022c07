// Every call is inlined, so a helper is specialised for the types and constants that it is given.
import type { Node } from '@babel/types';
import type { AnyFunction } from '../source.ts';
import { assignedNames } from '../syntax.ts';
import type { Builder } from './builder.ts';
import { expression } from './expressions.ts';
import { block, type Flow, isCertain, jump } from './flow.ts';
import { fromHost } from './host.ts';
import { declare } from './patterns.ts';
import { assign, newPlace, read } from './places.ts';
import { statements } from './statements.ts';
import { type Closure, describe, innerNames, isUndefined, UNDEFINED, type Value } from './values.ts';

const MAX_CALL_DEPTH = 48;

export function call(b: Builder, callee: Value, args: readonly Value[]): Value {
  if (callee.kind === 'builtin') return callee.call(b, args);
  if (callee.kind !== 'function') b.fail(`This is ${describe(callee)}, and cannot be called.`);
  if (b.callers.length > MAX_CALL_DEPTH)
    b.fail('A worklet cannot use recursion whose depth is decided at run time. Use a loop.');
  const { position, path } = b;
  b.path = b.site;
  b.callers.push(position);
  const result = inline(b, callee, args);
  b.callers.pop();
  Object.assign(b, { position, path });
  return result;
}

/** Calls one of the compiler's own helpers. */
export function callLibrary(b: Builder, helper: AnyFunction, args: readonly Value[]): Value {
  const { path } = b;
  b.path += `/${helper.name}`;
  const result = call(
    b,
    fromHost(
      b,
      b.environment.slot(`library ${helper.name}`, () => helper),
      helper.name,
    ),
    args,
  );
  b.path = path;
  return result;
}

export function inline(b: Builder, { node, names: outer }: Closure, args: readonly Value[]): Value {
  const names = innerNames(outer);
  const here = { source: names.source, node: node as Node };
  b.position = here;
  if (node.async || node.generator) b.fail('A worklet cannot be async or a generator.');
  const changing = assignedNames(node);
  node.params.forEach((pattern, at) => {
    const isRest = pattern.type === 'RestElement';
    const value: Value = isRest ? { kind: 'tuple', items: args.slice(at) } : (args[at] ?? UNDEFINED);
    declare(b, names, isRest ? pattern.argument : pattern, value, changing);
  });
  const { body } = node;
  if (body.type !== 'BlockStatement') return expression(b, names, body);

  const place = newPlace(`${b.path}/return`);
  let direct: Value | undefined;
  let givesNothing = false;
  block(b, (end) => {
    const onReturn = (value: Value): Flow => {
      if (!end.exited && isCertain(b, end)) direct = value;
      else if (isUndefined(value)) givesNothing = true;
      else assign(b, place, value);
      return jump(b, end);
    };
    return statements(b, { names, changing, onReturn, jumps: [] }, body.body) ?? onReturn(UNDEFINED);
  });
  b.position = here;
  if (direct || !(place.variable || place.parts)) return direct ?? UNDEFINED;
  if (givesNothing) b.fail('This function returns a value in some cases and nothing in others.');
  return read(b, place);
}
