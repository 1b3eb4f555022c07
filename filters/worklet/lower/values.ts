// What an expression can stand for while it is being compiled. Only operands exist at run time.
import type { Node } from '@babel/types';
import type { Slot } from '../environment.ts';
import type { Access, Local, Operand, Scratch } from '../ir.ts';
import type { ParsedFunction } from '../source.ts';
import type { FunctionNode } from '../syntax.ts';
import type { Builder } from './builder.ts';

/** A number without a type: it takes that of whatever it meets. A host number differs between dispatches. */
export type Untyped =
  | { readonly kind: 'literal'; readonly value: number }
  | { readonly kind: 'host'; readonly slot: Slot };

export interface Static {
  readonly kind: 'static';
  readonly value: string | boolean | undefined | null;
}

export interface ArrayValue {
  readonly kind: 'array';
  readonly slot: Slot;
  readonly name: string;
  readonly access: Access;
  readonly radius: number;
  readonly periodic?: string;
}

export interface ScratchValue {
  readonly kind: 'scratch';
  readonly scratch: Scratch;
  /** Set for an array literal, whose type follows what is stored in it. */
  readonly site?: string;
}

export interface Tuple {
  readonly kind: 'tuple';
  readonly items: readonly Value[];
  readonly site?: string;
}

export interface Closure {
  readonly kind: 'function';
  readonly node: FunctionNode;
  readonly names: Names;
}

export interface Builtin {
  readonly kind: 'builtin';
  readonly call: (b: Builder, args: readonly Value[]) => Value;
}

export type Value =
  | Untyped
  | Operand
  | Static
  | ArrayValue
  | ScratchValue
  | Tuple
  | Closure
  | Builtin
  | { readonly kind: 'record'; readonly fields: ReadonlyMap<string, Value> }
  /** An object on the host, whose members are read as they are used. */
  | { readonly kind: 'object'; readonly slot: Slot; readonly name: string };

/** Where a changing value lives. Its shape is that of the first value that it is given. */
export interface Place {
  readonly kind: 'place';
  readonly site: string;
  variable?: Local;
  parts?: Map<string, Place>;
  isTuple?: boolean;
}

/** The names in scope. Past the outermost are those that the host function in `slot` captures. */
export interface Names {
  readonly own: Map<string, Value | Place>;
  readonly outer?: Names;
  readonly source: ParsedFunction;
  readonly slot: Slot;
}

export interface Position {
  readonly source: ParsedFunction;
  readonly node: Node;
}

export const innerNames = (outer: Names): Names => ({ ...outer, own: new Map(), outer });

export const literal = (value: number): Untyped => ({ kind: 'literal', value });
export const known = (value: Static['value']): Static => ({ kind: 'static', value });
export const UNDEFINED = known(undefined);

export const isUntyped = (value: Value): value is Untyped => value.kind === 'literal' || value.kind === 'host';
export const isOperand = (value: Value): value is Operand => value.kind === 'local' || value.kind === 'constant';
export const isUndefined = (value: Value): boolean => value.kind === 'static' && value.value === undefined;

export function describe(value: Value): string {
  if (value.kind === 'static') return typeof value.value === 'string' ? 'a string' : String(value.value);
  if (isOperand(value) && value.type === 'bool') return 'a boolean';
  if (isOperand(value) && value.type.includes('x')) return 'a vector';
  if (isOperand(value) || isUntyped(value)) return 'a number';
  if (value.kind === 'function' || value.kind === 'builtin') return 'a function';
  return value.kind === 'record' || value.kind === 'object' ? 'an object' : 'an array';
}
