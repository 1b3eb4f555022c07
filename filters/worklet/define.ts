import type { ArrayArgument } from './element-types.ts';
import { type AnyFunction, WorkletError } from './source.ts';

/** An array as a worklet sees it. */
export interface Values {
  [index: number]: number;
  readonly length: number;
}

export interface Stencil {
  readonly access: 'stencil';
  readonly radius: number;
  /** The axes that wrap around, such as `'xy'`. None may be shorter than a step along it. */
  readonly periodic?: string;
}

declare const carried: unique symbol;

export interface UniformOf<T> {
  readonly access: 'uniform';
  readonly [carried]?: T;
}

export type ArrayAccess = 'element' | 'gather' | 'scatter' | Stencil;

export type Declaration = ArrayAccess | 'number' | 'constant' | 'boolean' | UniformOf<unknown>;

export type Signature = Readonly<Record<string, Declaration>>;

/** A host value as a worklet sees it: the arrays within it are indexed. */
export type Inside<T> = T extends ArrayArgument
  ? Values
  : T extends AnyFunction | number | string | boolean | undefined
    ? T
    : { readonly [Key in keyof T]: Inside<T[Key]> };

type Supplied<D, ArrayType> = D extends ArrayAccess
  ? ArrayType
  : D extends UniformOf<infer T>
    ? T
    : D extends 'boolean'
      ? boolean
      : number;

/** What a dispatch supplies. An array that this specialisation never touches may be undefined. */
export type Arguments<S extends Signature, ArrayType = ArrayArgument | undefined> = {
  readonly [Name in keyof S]: Supplied<S[Name], ArrayType>;
};

export interface Position {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export type Body<S extends Signature> = (args: Inside<Arguments<S, ArrayArgument>>, item: number, at: Position) => void;

export interface Worklet<S extends Signature = Signature> {
  readonly signature: S;
  readonly body: AnyFunction;
  /** Whether gathers and scatters are bounds-checked. */
  readonly checked: boolean;
}

const WORDS = ['element', 'gather', 'scatter', 'number', 'constant', 'boolean'];

/**
 * Declares a function that runs once per item, on the GPU or on all cores.
 *
 * @example
 * const double = worklet({ values: 'element', result: 'element' }, ({ values, result }, i) => {
 *   result[i] = 2 * values[i];
 * });
 */
export function worklet<const S extends Signature>(signature: S, body: Body<S>): Worklet<S> {
  if (typeof body !== 'function') throw new WorkletError('worklet() takes a signature and then a function.');
  for (const [name, declaration] of Object.entries(signature)) {
    if (typeof declaration === 'string' ? WORDS.includes(declaration) : declaration?.access) continue;
    const choices = WORDS.map((word) => `'${word}'`).join(', ');
    throw new WorkletError(`Declare the argument "${name}" as one of ${choices}, stencil(radius) or uniform().`);
  }
  return { signature, body, checked: true };
}

/** A worklet of the library, whose indices are in range by construction. */
export const trustedWorklet = <const S extends Signature>(signature: S, body: Body<S>): Worklet<S> => ({
  signature,
  body,
  checked: false,
});

/** Declares an array that is read at the item and, through `neighbor`, up to `radius` items away along each axis. */
export function stencil(radius: number): Stencil {
  if (!Number.isInteger(radius) || radius < 0)
    throw new WorkletError(`A stencil's radius is a whole number, not ${radius}.`);
  return { access: 'stencil', radius };
}

/** Declares a vector, a function or a plain object. Arrays within an object have gather access. */
export const uniform = <T>(): UniformOf<T> => ({ access: 'uniform' });
