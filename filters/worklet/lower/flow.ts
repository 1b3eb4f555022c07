// Jumps. One that is certain to happen emits nothing: lowering just resumes at its target.
import type { Builder } from './builder.ts';

export interface Target {
  readonly label: number;
  readonly depth: number;
  /** Whether some jump to it is decided at run time. */
  exited: boolean;
}

/** How a statement ends: it goes on (undefined), is certain to jump to a target, or is never left by its end. */
export type Flow = undefined | Target | 'unreachable';

export const isCertain = (b: Builder, target: Target): boolean =>
  b.depth === target.depth && !b.targets.slice(b.targets.indexOf(target) + 1).some(({ exited }) => exited);

export function jump(b: Builder, target: Target): Flow {
  if (isCertain(b, target)) return target;
  target.exited = true;
  b.emit({ kind: 'exit', label: target.label });
  return 'unreachable';
}

function open(b: Builder): Target {
  const target = { label: b.newId(), depth: b.depth, exited: false };
  b.targets.push(target);
  return target;
}

/** Statements that a jump can leave. */
export function block(b: Builder, lower: (end: Target) => Flow): Flow {
  const end = open(b);
  const { statements, result } = b.collect(() => lower(end));
  b.targets.pop();
  if (end.exited) b.emit({ kind: 'block', label: end.label, body: statements });
  else b.emit(...statements);
  return end.exited || result === end ? undefined : result;
}

/** Statements that repeat until a jump leaves them. */
export function loop(b: Builder, lower: (end: Target) => void): Flow {
  const end = open(b);
  const { statements } = b.collectBranch(() => lower(end));
  b.targets.pop();
  b.emit({ kind: 'loop', label: end.label, body: statements });
  return end.exited ? undefined : 'unreachable';
}
