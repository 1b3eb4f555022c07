'use worklets';
// Each point's sum of squared distances to the planes of the triangles that it has taken over (Garland and Heckbert,
// 1997). It is a function of the step away from that point, which keeps its digits in float32.
import type { Values } from '../../worklet/define.ts';
import { add, multiply, type Vec3, vec3 } from '../../worklet/lanes.ts';
import { dot, loadVec3, storeVec3 } from '../../worklet/vectors.ts';

/** At the step d it is `d·Ad + 2 slope·d + value`. */
export interface Quadric {
  /** A's xx, yy and zz, and its xy, yz and zx. */
  readonly squares: Vec3;
  readonly products: Vec3;
  readonly slope: Vec3;
  readonly value: number;
}

/** Three vectors each, and then a value each in a column of its own. */
export interface Quadrics<A = Values> {
  readonly vectors: A;
  readonly values: A;
}

export const loadQuadric = ({ vectors, values }: Quadrics, point: number): Quadric => ({
  squares: loadVec3(vectors, 3 * point),
  products: loadVec3(vectors, 3 * point + 1),
  slope: loadVec3(vectors, 3 * point + 2),
  value: values[point],
});

export function storeQuadric({ vectors, values }: Quadrics, point: number, quadric: Quadric): void {
  storeVec3(vectors, 3 * point, quadric.squares);
  storeVec3(vectors, 3 * point + 1, quadric.products);
  storeVec3(vectors, 3 * point + 2, quadric.slope);
  values[point] = quadric.value;
}

export const rotated = ({ x, y, z }: Vec3): Vec3 => vec3(y, z, x);

function times({ squares, products }: Quadric, step: Vec3): Vec3 {
  const below = multiply(products, step);
  return add(add(multiply(squares, step), multiply(products, rotated(step))), rotated(rotated(below)));
}

export const errorAt = (quadric: Quadric, step: Vec3): number =>
  dot(step, add(times(quadric, step), multiply(quadric.slope, 2))) + quadric.value;

/** The sum of two quadrics, about the point of `into`, which is `step` from that of `from`. */
export const merged = (from: Quadric, into: Quadric, step: Vec3): Quadric => ({
  squares: add(from.squares, into.squares),
  products: add(from.products, into.products),
  slope: add(add(from.slope, times(from, step)), into.slope),
  value: errorAt(from, step) + into.value,
});
