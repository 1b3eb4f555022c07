// Short loops with constant bounds are unrolled, so their counter is a constant too.
import type { DoWhileStatement, ForOfStatement, ForStatement, Node, WhileStatement } from '@babel/types';
import { assignedNames, freeNames } from '../syntax.ts';
import type { Builder } from './builder.ts';
import { condition, expression } from './expressions.ts';
import { block, type Flow, jump, loop, type Target } from './flow.ts';
import { itemsOf } from './members.ts';
import { binary } from './operators.ts';
import { declare } from './patterns.ts';
import { branch, type Frame, nested, statement, withJump } from './statements.ts';
import { literal, type Value } from './values.ts';

const MAX_TRIPS = 16;
const MAX_COPIES = 128;

type Loop = ForStatement | ForOfStatement | WhileStatement | DoWhileStatement;

export function loopStatement(b: Builder, frame: Frame, node: Loop, label?: string): Flow {
  const trip = (within: Frame, end: Target): Flow =>
    block(b, (next) => {
      const breaking = withJump(within, 'BreakStatement', [undefined], end);
      return statement(b, withJump(breaking, 'ContinueStatement', [undefined, label], next), node.body);
    });

  const unrolled =
    node.type === 'ForOfStatement'
      ? listedValues(b, frame, node)
      : node.type === 'ForStatement' && countedValues(b, frame, node);
  if (unrolled) {
    const { path, copies } = b;
    b.copies *= unrolled.values.length;
    const flow = block(b, (end) => {
      for (const [at, value] of unrolled.values.entries()) {
        b.path = `${path}#${at}`;
        const within = nested(frame);
        declare(b, within.names, unrolled.pattern, value, assignedNames(node.body));
        const left = trip(within, end);
        if (left) return left;
      }
      return undefined;
    });
    Object.assign(b, { path, copies });
    return flow;
  }

  const { init, update, test } = node as ForStatement;
  if (init?.type === 'VariableDeclaration') statement(b, frame, init);
  else if (init) expression(b, frame.names, init);
  return loop(b, (end) => {
    const check = (): Flow =>
      test
        ? branch(
            b,
            condition(b, frame.names, test),
            () => undefined,
            () => jump(b, end),
          )
        : undefined;
    if (node.type === 'DoWhileStatement') {
      if (!trip(frame, end)) check();
    } else if (!(check() ?? trip(frame, end)) && update) expression(b, frame.names, update);
  });
}

interface Unrolled {
  pattern: Node;
  values: Value[];
}

function listedValues(b: Builder, { names }: Frame, { left, right }: ForOfStatement): Unrolled {
  if (left.type !== 'VariableDeclaration') b.fail('Declare the variable of a for...of loop with const.');
  return { pattern: left.declarations[0].id, values: itemsOf(b, expression(b, names, right)) };
}

/** The counter's values in `for (let k = a; k < b; k += c)`, if they are constant and few. */
function countedValues(b: Builder, { names }: Frame, { init, test, update, body }: ForStatement): Unrolled | undefined {
  if (init?.type !== 'VariableDeclaration' || init.declarations.length !== 1 || test?.type !== 'BinaryExpression')
    return undefined;
  const [{ id, init: first }] = init.declarations;
  const isCounter = (node: Node) => id.type === 'Identifier' && node.type === 'Identifier' && node.name === id.name;
  if (id.type !== 'Identifier' || !first || !isCounter(test.left) || assignedNames(body).has(id.name)) return undefined;

  const constant = (node: Node): Value | undefined => {
    if (freeNames(node).has(id.name)) return undefined;
    const { statements, result } = b.collectBranch(() => expression(b, names, node));
    return statements.length === 0 && result.kind === 'literal' ? result : undefined;
  };
  let step: [operator: string, by: Value | undefined] | undefined;
  if (update?.type === 'UpdateExpression' && isCounter(update.argument)) step = [update.operator[0], literal(1)];
  if (update?.type === 'AssignmentExpression' && isCounter(update.left) && update.operator !== '=') {
    step = [update.operator.slice(0, -1), constant(update.right)];
  }
  let value = constant(first);
  const bound = constant(test.right);
  if (!value || !bound || !step?.[1]) return undefined;

  const values: Value[] = [];
  while ((binary(b, test.operator, value, bound) as { value: unknown }).value) {
    if (values.push(value) > MAX_TRIPS || values.length * b.copies > MAX_COPIES) return undefined;
    value = binary(b, step[0], value, step[1]);
  }
  return { pattern: id, values };
}
