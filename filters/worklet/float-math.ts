'use worklets';
// Float32 functions as polynomials. They vectorise, where WebAssembly has no such instructions, and they make both
// devices agree, where WGSL promises as little as three digits. Each is within a few units in the last place.
import { f32, floatBits, floatFromBits, i32 } from './intrinsics.ts';

type Native = (x: number) => number;

/** sin(x + quarterTurns * pi / 2). */
export function shiftedSine(x: number, quarterTurns: number, native: Native): number {
  // Beyond this, the reduction below is no longer exact. NaN and infinity take the same way out.
  if ((floatBits(x) & 0x7fffffff) > floatBits(8192)) return Number.isFinite(x) ? native(x) : NaN;
  const turns = Math.floor(x * (2 / Math.PI) + 0.5);
  // pi / 2 in three parts, the first two short enough for their products to be exact.
  const r = x - turns * 1.5703125 - turns * 0.0004837512969970703 - turns * (Math.PI / 2 - 1.5707962512969971);
  const s = r * r;
  const sine = r + r * s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * (1 / 362880))));
  const cosine = 1 + s * (-1 / 2 + s * (1 / 24 + s * (-1 / 720 + s * (1 / 40320))));
  const quadrant = i32(turns) + quarterTurns;
  return floatFromBits(floatBits((quadrant & 1) === 0 ? sine : cosine) ^ ((quadrant & 2) << 30));
}

const powerOfTwo = (exponent: number): number => floatFromBits((exponent + 127) << 23);

export function exponential(x: number): number {
  const bounded = x < -104 ? -104 : x > 89 ? 89 : x;
  const halvings = Math.floor(bounded * Math.LOG2E + 0.5);
  const r = bounded - halvings * 0.693359375 - halvings * (Math.LN2 - 0.693359375);
  const tail = 1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040)))));
  // Two factors, since the power of two alone can overflow or underflow where the result does not.
  const half = i32(halvings) >> 1;
  const result = (1 + (r + r * r * tail)) * powerOfTwo(half) * powerOfTwo(i32(halvings) - half);
  return Number.isNaN(x) ? x : result;
}

export function logarithm(x: number): number {
  const bits = floatBits(x);
  const isDenormal = bits < 0x00800000;
  const normalBits = isDenormal ? floatBits(f32(bits)) : bits;
  // x = m * 2^e with m between sqrt(1/2) and sqrt(2), and log m = 2 artanh((m - 1) / (m + 1)).
  const e = (normalBits - floatBits(Math.SQRT1_2)) >> 23;
  const m = floatFromBits(normalBits - (e << 23));
  const r = (m - 1) / (m + 1);
  const s = r * r;
  const series = 2 * r + 2 * r * s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9))));
  const result = f32(isDenormal ? e - 149 : e) * Math.LN2 + series;
  return (bits & 0x7fffffff) === 0 ? -Infinity : bits < 0 ? NaN : bits >= 0x7f800000 ? x : result;
}

/** WGSL leaves `pow` undefined unless the base is positive. */
export function power(base: number, exponent: number, native: (base: number, exponent: number) => number): number {
  if (exponent === 0) return 1;
  if (Number.isNaN(base) || Number.isNaN(exponent)) return NaN;
  const size = base === 0 ? (exponent > 0 ? 0 : Infinity) : native(Math.abs(base), exponent);
  if (base >= 0) return size;
  if (Math.floor(exponent) !== exponent) return NaN;
  return Math.floor(exponent / 2) * 2 === exponent ? size : -size;
}

/** Halves round up, as in JavaScript. */
export function round(x: number): number {
  const below = Math.floor(x);
  return x - below >= 0.5 ? Math.ceil(x) : below;
}

export const sign = (x: number): number => (x > 0 ? 1 : x < 0 ? -1 : x);

/** The result has the sign of `a`, as in JavaScript, even where the quotient rounds to the next whole number. */
export function remainder(a: number, b: number): number {
  const dividend = Math.abs(a);
  const divisor = Math.abs(b);
  const rest = dividend - divisor * Math.trunc(dividend / divisor);
  const size = dividend < divisor ? dividend : rest < 0 ? rest + divisor : rest >= divisor ? rest - divisor : rest;
  return a < 0 ? -size : size;
}
