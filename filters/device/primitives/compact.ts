'use worklets';
import { trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { popCount, trailingZeros } from '../../worklet/intrinsics.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import { expand, type Expansion, expansionOf } from './expand.ts';
import { pack } from './pack.ts';
import { scanTotal } from './scan.ts';

/** Within a worklet: `bits` without its lowest `count` set bits. */
export function withoutLowest(bits: number, count: number): number {
  for (let left = count; left > 0; left--) bits &= bits - 1;
  return bits;
}

const countBits = trustedWorklet({ words: 'element', counts: 'element' }, ({ words, counts }, i) => {
  counts[i] = popCount(words[i]);
});

const listBits = trustedWorklet(
  { words: 'gather', expansion: uniform<Expansion>(), indices: 'scatter' },
  ({ words, expansion, indices }, item) => {
    expand(expansion, item, (word, skipped, first, end) => {
      let bits = withoutLowest(words[word], skipped);
      for (let at = first; at < end; at++) {
        indices[at] = 32 * word + trailingZeros(bits);
        bits &= bits - 1;
      }
    });
  },
);

export interface SetBits {
  /** Ascending. */
  readonly indices: Column<'int32'>;
  /** How many bits are set before each word. */
  readonly offsets: Column<'int32'>;
}

export async function setBitsOf(compute: Compute, words: Column<'int32'>): Promise<SetBits> {
  const offsets = compute.allocate('int32', words.length + 1);
  await compute.map(countBits, words.length, { words, counts: offsets });
  const expansion = expansionOf(compute, offsets, await scanTotal(compute, offsets));
  const indices = compute.allocate('int32', expansion.total);
  await compute.map(listBits, expansion.items, { words, expansion, indices });
  return { indices, offsets };
}

/** Within a worklet: how many bits are set before bit `at`, given the `offsets` from `setBitsOf`. */
export const rankOfBit = (words: Readonly<Values>, offsets: Readonly<Values>, at: number): number =>
  offsets[at >> 5] + popCount(words[at >> 5] & ~(-1 << at));

/** Replaces each bit's index with its rank. */
export const rankBits = trustedWorklet(
  { words: 'gather', offsets: 'gather', ids: 'scatter' },
  ({ words, offsets, ids }, item) => {
    ids[item] = rankOfBit(words, offsets, ids[item]);
  },
);

/** The indices, ascending, of the flags that are 1 or more. */
export async function compact(compute: Compute, flags: Column): Promise<Column<'int32'>> {
  const words = await pack(compute, flags, 1);
  const { indices, offsets } = await setBitsOf(compute, words);
  compute.drop(words, offsets);
  return indices;
}
