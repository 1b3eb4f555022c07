// Stored numbers as the values that they stand for.
import type { Scope } from '../../device/scope.ts';
import { byteSizeOf, type ElementType, isFloatType } from '../../worklet/element-types.ts';
import { readPart, type StoredArray } from './arrays.ts';

export interface Packing {
  readonly scale?: number;
  readonly offset?: number;
  /** These stored values, and those outside `valid`, become NaN. */
  readonly missing?: readonly number[];
  readonly valid?: readonly [number, number];
  /** Default: the narrowest float that holds every stored value. */
  readonly type?: ElementType;
}

export function unpacked(scope: Scope, array: StoredArray, packing: Packing): StoredArray {
  const { scale = 1, offset = 0, valid = [-Infinity, Infinity] } = packing;
  const asStored = (value: number): number => (array.type === 'float32' ? Math.fround(value) : value);
  const missing = [...new Set(packing.missing?.filter((value) => !Number.isNaN(value)).map(asStored))];
  const [low, high] = valid.map(asStored);
  if (scale === 1 && offset === 0 && missing.length === 0 && low === -Infinity && high === Infinity) return array;

  const type =
    packing.type ?? (isFloatType(array.type) ? array.type : byteSizeOf(array.type) > 2 ? 'float64' : 'float32');
  return {
    type,
    shape: array.shape,
    async read(slices, into) {
      const stored = type === array.type ? undefined : await readPart(scope, array, [...slices]);
      if (!stored) await array.read(slices, into);
      else if (stored.type.endsWith('int64')) stored.view().forEach((value, at) => (into[at] = Number(value)));
      const source = (stored && !stored.type.endsWith('int64') ? stored.view() : into) as Float64Array;
      convert(source, into as Float64Array, scale, offset, low, high, missing);
      scope.drop(stored);
    },
  };
}

function convert(
  source: Float64Array,
  target: Float64Array,
  scale: number,
  offset: number,
  low: number,
  high: number,
  [first = NaN, ...others]: readonly number[],
): void {
  for (let at = 0; at < source.length; at++) {
    const value = source[at];
    const absent = value < low || value > high || value === first || (others.length > 0 && others.includes(value));
    target[at] = absent ? NaN : value * scale + offset;
  }
}

/** Floats of 16 bits, stored as their bits, as float32. */
export const fromHalves = (array: StoredArray): StoredArray => ({
  type: 'float32',
  shape: array.shape,
  async read(slices, into) {
    const bits = new Uint16Array(into.length);
    await array.read(slices, bits);
    (into as Float32Array).set(new Float16Array(bits.buffer));
  },
});
