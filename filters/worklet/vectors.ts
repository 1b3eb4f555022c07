'use worklets';
// Vector functions that are compiled like any helper.
import type { Values } from './define.ts';
import { add, multiply, subtract, type Vec3, vec3 } from './lanes.ts';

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

const sizeOf = (a: Vec3): number => Math.abs(a.x) + Math.abs(a.y) + Math.abs(a.z);
const isOrdinary = (size: number, limit: number): boolean => isFinite(size) && size > 1 / limit && size < limit;

/** `a` at unit length, however long it is. If it is zero or not finite, likewise what `otherwise` gives, or else z. */
export function directionOr(a: Vec3, otherwise: () => Vec3): Vec3 {
  let direction = a;
  if (!isOrdinary(dot(a, a), 1e30)) {
    const chosen = isOrdinary(sizeOf(a), 1e37) ? a : otherwise();
    direction = isOrdinary(sizeOf(chosen), 1e37) ? multiply(chosen, 1 / sizeOf(chosen)) : vec3(0, 0, 1);
  }
  return normalize(direction);
}
