// 32 comparisons into a word: SIMD comparisons, narrowed to bytes, and their sign bits.
import { byteSizeOf, isFloatType } from '../../worklet/element-types.ts';
import type { Kernel } from '../../worklet/ir.ts';
import { type Frame, get, int, type Sections, set } from '../../worklet/wasm/frame.ts';
import { PackArray, PackUniform } from '../pack-kernel.ts';

const inPairs = (vectors: string[], combine: (a: string, b: string) => string): string[] =>
  vectors.flatMap((vector, at) => (at % 2 ? [] : combine(vector, vectors[at + 1])));

/** The word whose bits are the lanes of `masks`, each of `size` bytes. */
function bitsOf(masks: string[], size: number): string {
  if (size === 8)
    return bitsOf(
      inPairs(masks, (a, b) => `(i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 ${a} ${b})`),
      4,
    );
  if (size === 4)
    return bitsOf(
      inPairs(masks, (a, b) => `(i16x8.narrow_i32x4_s ${a} ${b})`),
      2,
    );
  if (size === 2)
    return bitsOf(
      inPairs(masks, (a, b) => `(i8x16.narrow_i16x8_s ${a} ${b})`),
      1,
    );
  return `(i32.or (i8x16.bitmask ${masks[0]}) (i32.shl (i8x16.bitmask ${masks[1]}) ${int(16)}))`;
}

export function packSections(frame: Frame, { arrays }: Kernel): Sections {
  const { type } = arrays[PackArray.values];
  const size = byteSizeOf(type);
  const shape = `${isFloatType(type) ? 'f' : 'i'}${8 * size}x${16 / size}`;
  const [rowLength, lastMask, rowStart, mask] = [0, 1, 2, 3].map(() => frame.local('i32'));
  const [threshold, sum] = [frame.local('v128'), frame.local('v128')];
  const address = frame.local(frame.addressType(PackArray.values));
  const names = Array.from({ length: 2 * size }, () => frame.local('v128'));
  const vectors = names.map(get);

  // There is no unsigned comparison of 64-bit lanes.
  const ordered = (vector: string) =>
    type === 'uint64' ? `(v128.xor ${vector} (i64x2.splat (i64.const ${2n ** 63n})))` : vector;
  const atLeast = `${shape}.ge${isFloatType(type) ? '' : type[0] === 'u' && size < 8 ? '_u' : '_s'}`;
  const word = (test: (vector: string) => string) => `(i32.and ${bitsOf(vectors.map(test), size)} ${get(mask)})`;
  const store = (array: number, index: string, value: string) =>
    `(${frame.access('i32.store', array)} ${frame.address(array, index)} ${value})`;

  // Any NaN survives a sum, so the exact test is rarely needed.
  let partial = vectors;
  while (partial.length > 1) partial = inPairs(partial, (a, b) => `(${shape}.add ${a} ${b})`);
  const findNaN = `${set(sum, partial[0])}
    (if (v128.any_true (${shape}.ne ${get(sum)} ${get(sum)})) (then
      (if ${word((vector) => `(${shape}.ne ${vector} ${vector})`)} (then ${store(PackArray.metNaN, int(0), int(1))}))))`;

  return {
    perDispatch: `${set(rowLength, frame.uniform(PackUniform.rowLength))}
      ${set(threshold, ordered(`(${shape}.splat ${frame.uniform(PackUniform.threshold)})`))}
      ${set(lastMask, `(i32.shr_u ${int(-1)} (i32.sub ${int(0)} ${get(rowLength)}))`)}`,
    perRow: set(rowStart, `(i32.mul ${get('$y')} ${get(rowLength)})`),
    perItem: `${set(address, frame.address(PackArray.values, `(i32.add ${get(rowStart)} (i32.shl ${get('$x')} ${int(5)}))`))}
      ${set(mask, `(select ${get(lastMask)} ${int(-1)} (i32.eq (i32.add ${get('$x')} ${int(1)}) ${get('$nx')}))`)}
      ${names.map((name, at) => set(name, `(${frame.access('v128.load', PackArray.values, (16 / size) * at)} ${get(address)})`)).join('')}
      ${store(
        PackArray.words,
        get('$item'),
        word((vector) => `(${atLeast} ${ordered(vector)} ${get(threshold)})`),
      )}
      ${isFloatType(type) ? findNaN : ''}`,
  };
}
