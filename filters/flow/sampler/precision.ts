'use worklets';
// Vectors in the precision of the field. A float32 one is the compiler's own. A float64 one is a record, which its `w`
// tells apart when the worklet is compiled. The first operand decides.
import type { Triple } from '../../data/grids.ts';
import { f64 } from '../../worklet/intrinsics.ts';
import * as lanes from '../../worklet/lanes.ts';

export type Vector = lanes.Vec3 & { readonly w?: number };

export const vector = (wide: boolean, x: number, y: number, z: number): Vector =>
  wide ? { x: f64(x), y: f64(y), z: f64(z), w: 0 } : lanes.vec3(x, y, z);

/** A vector of the host, in a worklet's precision. */
export const lifted = (wide: boolean, { x, y, z }: lanes.Vec3): Vector => vector(wide, x, y, z);

export const mapLanes = (a: Vector, change: (lane: number, axis: 'x' | 'y' | 'z') => number): Vector =>
  vector(a.w !== undefined, change(a.x, 'x'), change(a.y, 'y'), change(a.z, 'z'));

const laneWise =
  (narrow: typeof lanes.add, combine: (a: number, b: number) => number) =>
  (a: Vector, b: Vector | number): Vector =>
    a.w === undefined ? narrow(a, b) : mapLanes(a, (lane, axis) => combine(lane, typeof b === 'number' ? b : b[axis]));

export const add = laneWise(lanes.add, (a, b) => a + b);
export const subtract = laneWise(lanes.subtract, (a, b) => a - b);
export const multiply = laneWise(lanes.multiply, (a, b) => a * b);
export const divide = laneWise(lanes.divide, (a, b) => a / b);
export const minimum = laneWise(lanes.minimum, (a, b) => (b < a ? b : a));
export const maximum = laneWise(lanes.maximum, (a, b) => (b > a ? b : a));

/** `a + b * by` */
export const addScaled = (a: Vector, b: Vector, by: Vector | number): Vector => add(a, multiply(b, by));

export function dot(a: Vector, b: Vector): number {
  const product = multiply(a, b);
  return product.x + product.y + product.z;
}

export const magnitude = (a: Vector): number => Math.sqrt(dot(a, a));
export const absolute = (a: Vector): Vector => maximum(a, multiply(a, -1));
export const isFiniteVector = (a: Vector): boolean => isFinite(a.x + a.y + a.z);

/** The sum of three vectors, each times one lane of `by`. */
export function combine([a, b, c]: Triple<lanes.Vec3>, by: Vector): Vector {
  const wide = by.w !== undefined;
  return addScaled(addScaled(multiply(lifted(wide, a), by.x), lifted(wide, b), by.y), lifted(wide, c), by.z);
}
