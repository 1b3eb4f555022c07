// Small float32 vectors, and the lane-wise functions that the compiler knows by identity.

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
