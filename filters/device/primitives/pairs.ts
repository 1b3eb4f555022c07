'use worklets';
// Numbers the distinct pairs of ids in a list, such as the edges that cells share.
// Each slot of a hash table keeps the earliest pair that reaches it and sends the other on (Shun and Blelloch, 2014),
// so the result does not depend on the order in which threads run.
import { trustedWorklet, type Values } from '../../worklet/define.ts';
import { atomicMax, i32, popCount } from '../../worklet/intrinsics.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import { setBitsOf } from './compact.ts';
import { wordsFor } from './pack.ts';

function scramble(value: number): number {
  const spread = Math.imul(value, -0x61c88647);
  return spread ^ i32(spread >>> 15);
}

/** Pairs with close ids start at close slots, which keeps the table in the cache. */
const firstSlot = (a: number, b: number): number => scramble(a >> 6) + 8 * (a & 63) + (scramble(b - a) & 7);
const stride = (a: number, b: number): number => scramble(scramble(a) + b) | 1;

const isPair = (pairs: Readonly<Values>, at: number, a: number, b: number): boolean =>
  ((pairs[2 * at] ^ a) | (pairs[2 * at + 1] ^ b)) === 0;

/** A slot holds how far from the end of the list its pair is, or 0. */
const insert = trustedWorklet(
  { pairs: 'gather', table: 'scatter', count: 'number' },
  ({ pairs, table, count }, item) => {
    let [carried, a, b] = [count - item, pairs[2 * item], pairs[2 * item + 1]];
    for (let slot = firstSlot(a, b); ; slot += stride(a, b)) {
      const met = atomicMax(table, slot & (table.length - 1), carried);
      if (met === 0 || isPair(pairs, count - met, a, b)) break;
      if (met < carried) [carried, a, b] = [met, pairs[2 * (count - met)], pairs[2 * (count - met) + 1]];
    }
  },
);

const findFirst = trustedWorklet(
  { pairs: 'gather', table: 'gather', firsts: 'element', count: 'number' },
  ({ pairs, table, firsts, count }, item) => {
    const [a, b] = [pairs[2 * item], pairs[2 * item + 1]];
    const heldAt = (slot: number) => count - table[slot & (table.length - 1)];
    let slot = firstSlot(a, b);
    while (!isPair(pairs, heldAt(slot), a, b)) slot += stride(a, b);
    firsts[item] = heldAt(slot);
  },
);

const markFirsts = trustedWorklet({ firsts: 'gather', words: 'element' }, ({ firsts, words }, word) => {
  const end = Math.min(32 * word + 32, firsts.length);
  let bits = 0;
  for (let item = 32 * word; item < end; item++) bits |= i32(firsts[item] === item) << item;
  words[word] = bits;
});

/** Within a worklet: how many bits are set before bit `at`, given the `offsets` from `setBitsOf`. */
export const rankOfBit = (words: Readonly<Values>, offsets: Readonly<Values>, at: number): number =>
  offsets[at >> 5] + popCount(words[at >> 5] & ~(-1 << at));

const numberFirsts = trustedWorklet(
  { words: 'gather', offsets: 'gather', ids: 'element' },
  ({ words, offsets, ids }, item) => {
    ids[item] = rankOfBit(words, offsets, ids[item]);
  },
);

export interface DistinctPairs {
  /** Each pair's number. Distinct pairs are numbered in the order in which they first occur. */
  readonly ids: Column<'int32'>;
  /** Where each distinct pair first occurs. */
  readonly firsts: Column<'int32'>;
}

/** `pairs` holds two ids for each pair, and their order matters. */
export async function distinctPairs(compute: Compute, pairs: Column<'int32'>): Promise<DistinctPairs> {
  const count = pairs.length / 2;
  const table = compute.zeros('int32', 2 ** Math.ceil(Math.log2(1.1 * count + 1)));
  const ids = compute.allocate('int32', count);
  await compute.map(insert, count, { pairs, table, count });
  await compute.map(findFirst, count, { pairs, table, firsts: ids, count });
  compute.drop(table);
  const words = compute.allocate('int32', wordsFor(count));
  await compute.map(markFirsts, words.length, { firsts: ids, words });
  const { indices, offsets } = await setBitsOf(compute, words);
  await compute.map(numberFirsts, count, { words, offsets, ids });
  compute.drop(words, offsets);
  return { ids, firsts: indices };
}
