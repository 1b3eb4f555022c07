'use worklets';
// What a user's function gives for one point or cell: a number, a vector or a list.
import { compile } from './compile.ts';
import type { Arguments, Signature, Values, Worklet } from './define.ts';
import type { Vec3 } from './lanes.ts';
import { WorkletError } from './source.ts';

export type Tuple = number | boolean | Vec3 | readonly number[];

function componentsOf(tuple: Tuple): readonly number[] {
  if (typeof tuple !== 'object') return [+tuple];
  const vector = tuple as Vec3 & { w?: number };
  if (vector.x === undefined) return tuple as readonly number[];
  return vector.w === undefined ? [vector.x, vector.y, vector.z] : [vector.x, vector.y, vector.z, vector.w];
}

/** Within a worklet. */
export function storeTuple(values: Values, item: number, tuple: Tuple): void {
  const components = componentsOf(tuple);
  for (let k = 0; k < components.length; k++) values[components.length * item + k] = components[k];
}

/** How many values each item writes to an element array, which only compiling the worklet can tell. */
export function componentsWritten<S extends Signature>(worklet: Worklet<S>, args: Arguments<S>, name: keyof S): number {
  const stride = compile(worklet, args).program.arrays.find((array) => array.name === name)?.stride;
  if (!stride) throw new WorkletError('The function must return a number, a vector or a list of numbers.');
  return stride;
}
