import { parseExpression } from '@babel/parser';
import type { Node } from '@babel/types';
import { RecentlyUsed } from './recently-used.ts';
import type { FunctionNode } from './syntax.ts';

const SOURCE = Symbol.for('isoflux.source');

export type AnyFunction = (...args: never[]) => unknown;

interface Attached {
  /** `file:line:column`, a line break, then the function's text. */
  readonly source: string;
  /** Absent when the function never went through the transform. */
  readonly captures?: Readonly<Record<string, () => unknown>>;
}

const untransformed = new WeakMap<AnyFunction, Attached>();

export function attachedTo(fn: AnyFunction): Attached {
  let attached = (fn as { [SOURCE]?: Attached })[SOURCE] ?? untransformed.get(fn);
  if (!attached) untransformed.set(fn, (attached = { source: `${fn.name || 'function'}:1:0\n${String(fn)}` }));
  return attached;
}

export interface ParsedFunction {
  readonly node: FunctionNode;
  readonly file: string;
  readonly text: string;
}

export class WorkletError extends Error {
  override name = 'WorkletError';
}

/** The place of `node`, and its line with a caret under it. */
export function pointAt({ file, text, node: root }: ParsedFunction, node: Node): string {
  const { line, column } = node.loc!.start;
  const first = root.loc!.start;
  const lineText = text.split('\n')[line - first.line].trimEnd();
  const caret = ' '.repeat(line === first.line ? column - first.column : column);
  return `\n  at ${file}:${line}:${column + 1}\n    ${lineText}\n    ${caret}^`;
}

const parsed = new RecentlyUsed<string, ParsedFunction>(2048);

export function parseFunction(fn: AnyFunction): ParsedFunction {
  const { source } = attachedTo(fn);
  return parsed.obtain(source, () => {
    const [, file, line, column, text] = /^([^\n]*):(\d+):(\d+)\n(.*)$/s.exec(source)!;
    try {
      const position = { startLine: Number(line), startColumn: Number(column), startIndex: 0 };
      const node = parseExpression(text, { plugins: ['typescript'], attachComment: false, ...position });
      return { node: node as FunctionNode, file, text };
    } catch {
      throw new WorkletError(
        `"${fn.name}" has no source that a worklet can use: it is native, bound or a method. Write it as an arrow function or a function declaration.`,
      );
    }
  });
}

export const isPlainData = (value: unknown): value is object =>
  Array.isArray(value) ||
  (!!value && Object.getPrototypeOf(value) === Object.prototype && value !== Math && value !== globalThis);

/**
 * A copy whose functions capture the values that their variables have now. A lazy pipeline takes one, so that a
 * variable that changes later cannot change its result.
 */
export function freezeCaptures<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (copies.has(value)) return copies.get(value) as T;
  if (isPlainData(value)) {
    const copy = (Array.isArray(value) ? [] : {}) as Record<string, unknown>;
    copies.set(value, copy);
    for (const [key, member] of Object.entries(value)) copy[key] = freezeCaptures(member, copies);
    return copy as T;
  }
  if (ArrayBuffer.isView(value) && 'length' in value) return Float64Array.prototype.slice.call(value) as T;
  if (typeof value !== 'function') return value;
  const { source, captures } = attachedTo(value as AnyFunction);
  if (!captures) return value;
  const frozen = { ...captures };
  const copy = Object.assign((value as AnyFunction).bind(undefined), { [SOURCE]: { source, captures: frozen } });
  Object.defineProperty(copy, 'name', { value: value.name });
  copies.set(value, copy);
  for (const [name, read] of Object.entries(captures)) {
    try {
      const captured = freezeCaptures(read(), copies);
      frozen[name] = () => captured;
    } catch {
      // Not defined yet: the compiler reports it with its line, if it is still so and is used.
    }
  }
  return copy as T;
}
