// The functions that the compiler knows by identity. They also run as ordinary JavaScript, so a helper can be called
// from both sides.
import type { Values } from './define.ts';
import type { ArrayArgument } from './element-types.ts';
import { WorkletError } from './source.ts';

/** Truncates, and saturates what does not fit 32 bits. NaN gives 0. */
export const i32 = (x: number | boolean): number => (+x >= 2 ** 32 ? 2 ** 31 - 1 : Math.max(+x, -(2 ** 31)) | 0);
/** Truncates, and saturates what does not fit 32 bits. A negative integer keeps its bits. */
export const u32 = (x: number | boolean): number =>
  Number.isInteger(x) && +x >= -(2 ** 31) && +x < 0 ? +x >>> 0 : Math.min(Math.max(+x, 0), 2 ** 32 - 1) >>> 0;
export const f32 = (x: number | boolean): number => Math.fround(+x);
/** Double precision, which keeps a worklet on workers. */
export const f64 = (x: number | boolean): number => +x;
/** A float: float64 for a 64-bit value, and otherwise float32. */
export const real = (x: number | boolean): number => +x;

/** `x` converted to the type that `sample` has. */
export const castLike = (x: number, _sample: number): number => x;

/** Integer division, rounding towards zero. Dividing by zero gives 0. */
export const quotient = (a: number, b: number): number => (b === 0 ? 0 : Math.trunc(a / b));
/** `a - b` as a float. Integers are subtracted exactly first. */
export const difference = (a: number, b: number): number => a - b;
export const clamp = (x: number, low: number, high: number): number => Math.min(Math.max(x, low), high);

export const popCount = (bits: number): number => (bits >>> 0).toString(2).replaceAll('0', '').length;
/** The position of the lowest set bit, or 32. */
export const trailingZeros = (bits: number): number => (bits | 0 ? 31 - Math.clz32(bits & -bits) : 32);
/** The bits of a float32, as an i32. */
export const floatBits = (x: number): number => new Int32Array(Float32Array.of(x).buffer)[0];
export const floatFromBits = (bits: number): number => new Float32Array(Int32Array.of(bits).buffer)[0];

/** Compiles the worklet anew for each value of a captured number, so that loops over it unroll. */
export const constant = (x: number): number => x;
/** Lets a worklet index a column that it captures. */
export const gather = (array: ArrayArgument): Readonly<Values> => array as unknown as Values;

/** Says that the item will read near this index, which is then read ahead for a block of items. Only the library's worklets heed it. */
export const prefetch = (_array: Readonly<Values>, _index: number): void => {};

const onlyInWorklets = (name: string) => (): never => {
  throw new WorkletError(`${name}() works only inside a worklet.`);
};

/** Reads a stencil array at a constant offset from the item. Past a wall it reads the wall. */
export const neighbor: (
  array: Values,
  dx: number,
  dy?: number,
  dz?: number,
  component?: number,
  components?: number,
) => number = onlyInWorklets('neighbor');

/** Updates one value of an int32 or uint32 scatter array, and returns the value that was there. */
type Atomic = (array: Values, index: number, value: number) => number;
export const atomicAdd: Atomic = onlyInWorklets('atomicAdd');
export const atomicAnd: Atomic = onlyInWorklets('atomicAnd');
export const atomicOr: Atomic = onlyInWorklets('atomicOr');
export const atomicXor: Atomic = onlyInWorklets('atomicXor');
export const atomicMin: Atomic = onlyInWorklets('atomicMin');
export const atomicMax: Atomic = onlyInWorklets('atomicMax');
export const atomicExchange: Atomic = onlyInWorklets('atomicExchange');
/** Stores the value only where there is 0. Of several items that try, exactly one gets 0 back. */
export const atomicClaim: Atomic = onlyInWorklets('atomicClaim');
