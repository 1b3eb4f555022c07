'use worklets';
// Small float32 vectors. The compiler knows the lane-wise functions by identity, and compiles the others.
import type { Values } from './define.ts';

export interface Vec3 {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Vec4 extends Vec3 {
  readonly w: number;
}

export const vec3 = (x: number, y = x, z = y): Vec3 => ({ x, y, z });
export const vec4 = (x: number, y = x, z = y, w = z): Vec4 => ({ x, y, z, w });

/** A number stands for a vector with that value in every lane. */
type LaneWise = <V extends Vec3>(a: V, b: V | number) => V;

const laneWise =
  (combine: (a: number, b: number) => number): LaneWise =>
  (a, b) => {
    const lanes = (Object.keys(a) as (keyof Vec3)[]).map((k) => [k, combine(a[k], typeof b === 'number' ? b : b[k])]);
    return Object.fromEntries(lanes) as typeof a;
  };

export const add = laneWise((a, b) => a + b);
export const subtract = laneWise((a, b) => a - b);
export const multiply = laneWise((a, b) => a * b);
export const divide = laneWise((a, b) => a / b);
/** Keeps the lane of `a` where that of `b` is NaN. */
export const minimum = laneWise((a, b) => (b < a ? b : a));
/** Keeps the lane of `a` where that of `b` is NaN. */
export const maximum = laneWise((a, b) => (b > a ? b : a));

export function dot<V extends Vec3>(a: V, b: V): number {
  const product: Vec3 & { w?: number } = multiply(a, b);
  const sum = product.x + product.y + product.z;
  return product.w === undefined ? sum : sum + product.w;
}

export const cross = (a: Vec3, b: Vec3): Vec3 =>
  subtract(multiply(vec3(a.y, a.z, a.x), vec3(b.z, b.x, b.y)), multiply(vec3(a.z, a.x, a.y), vec3(b.y, b.z, b.x)));

export const magnitude = (a: Vec3): number => Math.sqrt(dot(a, a));
export const normalize = <V extends Vec3>(a: V): V => multiply(a, 1 / magnitude(a));
export const mix = <V extends Vec3>(a: V, b: V, t: number): V => add(a, multiply(subtract(b, a), t));

/** Reads the three values of tuple `index`. */
export const loadVec3 = (array: Readonly<Values>, index: number): Vec3 =>
  vec3(array[3 * index], array[3 * index + 1], array[3 * index + 2]);

export function storeVec3(array: Values, index: number, value: Vec3): void {
  array[3 * index] = value.x;
  array[3 * index + 1] = value.y;
  array[3 * index + 2] = value.z;
}
