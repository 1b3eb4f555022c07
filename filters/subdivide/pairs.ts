'use worklets';
// Numbers the distinct pairs of ids in a list, such as the edges that cells share.
import type { Compute } from '../device/compute.ts';
import { rankBits, setBitsOf } from '../device/primitives/compact.ts';
import { firstWithSameKey } from '../extract/equal-keys.ts';
import { bitsWhere, type Ids, inside } from '../extract/lists.ts';

export interface DistinctPairs {
  /** Each pair's number. Distinct pairs are numbered in the order in which they first occur. */
  readonly ids: Ids;
  /** Where each distinct pair first occurs. */
  readonly firsts: Ids;
}

/** `pairs` holds two ids below `span` for each pair, and their order matters. */
export async function distinctPairs(compute: Compute, pairs: Ids, span: number): Promise<DistinctPairs> {
  const count = pairs.length / 2;
  const keyAt = (item: number) => [inside(pairs)[2 * item], inside(pairs)[2 * item + 1]];
  const ids = await firstWithSameKey(compute, { count, keyAt, span });
  const words = await bitsWhere(compute, count, (item) => inside(ids)[item] === item);
  const { indices, offsets } = await setBitsOf(compute, words);
  await compute.map(rankBits, count, { words, offsets, ids });
  compute.drop(words, offsets);
  return { ids, firsts: indices };
}
