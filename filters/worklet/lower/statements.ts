import type { Node, SwitchStatement } from '@babel/types';
import type { Builder } from './builder.ts';
import { truthy } from './conversions.ts';
import { condition, expression, unsupported } from './expressions.ts';
import { block, type Flow, jump, type Target } from './flow.ts';
import { loopStatement } from './loops.ts';
import { binary } from './operators.ts';
import { declare } from './patterns.ts';
import { innerNames, type Names, UNDEFINED, type Value } from './values.ts';

/** Where `break` or `continue` goes. */
export interface Jump {
  readonly type: 'BreakStatement' | 'ContinueStatement';
  /** Undefined stands for a jump without a label. */
  readonly labels: readonly (string | undefined)[];
  readonly target: Target;
}

export interface Frame {
  readonly names: Names;
  /** The names that the function assigns to. */
  readonly changing: ReadonlySet<string>;
  readonly onReturn: (value: Value) => Flow;
  readonly jumps: readonly Jump[];
}

export const withJump = (frame: Frame, type: Jump['type'], labels: Jump['labels'], target: Target): Frame => ({
  ...frame,
  jumps: [...frame.jumps, { type, labels, target }],
});

export const nested = (frame: Frame): Frame => ({ ...frame, names: innerNames(frame.names) });

export function statements(b: Builder, frame: Frame, nodes: readonly Node[]): Flow {
  const { names } = frame;
  for (const node of nodes) {
    if (node.type === 'FunctionDeclaration') names.own.set(node.id!.name, { kind: 'function', node, names });
  }
  for (const node of nodes) {
    const flow = statement(b, frame, node);
    if (flow) return flow;
  }
  return undefined;
}

export function branch(b: Builder, value: Value, whenTrue: () => Flow, whenFalse: () => Flow): Flow {
  const test = truthy(b, value);
  if (test.kind === 'static') return test.value ? whenTrue() : whenFalse();
  const [yes, no] = [b.collectBranch(whenTrue), b.collectBranch(whenFalse)];
  b.emit({ kind: 'if', test, whenTrue: yes.statements, whenFalse: no.statements });
  return yes.result && no.result ? 'unreachable' : undefined;
}

export function statement(b: Builder, frame: Frame, node: Node, label?: string): Flow {
  const { names } = frame;
  const position = (b.position = { source: names.source, node });
  switch (node.type) {
    case 'ExpressionStatement':
      return void expression(b, names, node.expression);
    case 'VariableDeclaration':
      if (node.kind !== 'const' && node.kind !== 'let')
        b.fail(`A worklet declares variables with const and let, not ${node.kind}.`);
      for (const { id, init } of node.declarations) {
        declare(
          b,
          names,
          id,
          init ? expression(b, names, init) : UNDEFINED,
          node.kind === 'let' ? frame.changing : undefined,
        );
      }
      return undefined;
    case 'BlockStatement':
      return statements(b, nested(frame), node.body);
    case 'IfStatement':
      return branch(
        b,
        condition(b, names, node.test),
        () => statement(b, frame, node.consequent),
        () => (node.alternate ? statement(b, frame, node.alternate) : undefined),
      );
    case 'ReturnStatement': {
      const value = node.argument ? expression(b, names, node.argument) : UNDEFINED;
      b.position = position;
      return frame.onReturn(value);
    }
    case 'BreakStatement':
    case 'ContinueStatement':
      return jump(
        b,
        frame.jumps.findLast(({ type, labels }) => type === node.type && labels.includes(node.label?.name))!.target,
      );
    case 'LabeledStatement':
      return block(b, (end) =>
        statement(b, withJump(frame, 'BreakStatement', [node.label.name], end), node.body, node.label.name),
      );
    case 'ForStatement':
    case 'ForOfStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return loopStatement(b, nested(frame), node, label);
    case 'SwitchStatement':
      return switchStatement(b, nested(frame), node);
    case 'FunctionDeclaration':
    case 'EmptyStatement':
    case 'TSTypeAliasDeclaration':
    case 'TSInterfaceDeclaration':
      return undefined;
    default:
      return unsupported(b, node);
  }
}

/** Nested blocks with the tests innermost: leaving block n starts case n, and one case falls into the next. */
function switchStatement(b: Builder, outer: Frame, { discriminant, cases }: SwitchStatement): Flow {
  const subject = expression(b, outer.names, discriminant);
  return block(b, (end) => {
    const frame = withJump(outer, 'BreakStatement', [undefined], end);
    const starts: Target[] = [];
    const tests = (): Flow => {
      for (const [at, { test }] of cases.entries()) {
        if (!test) continue;
        const matches = binary(b, '===', subject, expression(b, frame.names, test));
        const flow = branch(
          b,
          matches,
          () => jump(b, starts[at]),
          () => undefined,
        );
        if (flow) return flow;
      }
      return jump(b, starts[cases.findIndex(({ test }) => !test)] ?? end);
    };
    const upTo = (at: number): Flow =>
      at < 0
        ? tests()
        : (block(b, (start) => ((starts[at] = start), upTo(at - 1))) ??
          statements(b, nested(frame), cases[at].consequent));
    return upTo(cases.length - 1);
  });
}
