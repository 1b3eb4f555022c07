'use worklets';
import { trustedWorklet, type Values } from '../../worklet/define.ts';
import { i32 } from '../../worklet/intrinsics.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';

/** Within a worklet: the last index from `first` up to `end` whose value is at most `value`, or `first - 1`. */
export function lastAtMost(sorted: Readonly<Values>, value: number, first: number, end: number): number {
  let found = i32(first) - 1;
  for (let size = i32(end) - found; size > 1;) {
    const half = size >> 1;
    found += sorted[found + half] <= value ? half : 0;
    size -= half;
  }
  return found;
}

const searchEach = trustedWorklet(
  { sorted: 'gather', queries: 'element', found: 'element' },
  ({ sorted, queries, found }, i) => {
    found[i] = lastAtMost(sorted, queries[i], 0, sorted.length);
  },
);

/** For each query, the index of the last value of an ascending column that is at most the query, or -1. */
export async function search(compute: Compute, sorted: Column, queries: Column): Promise<Column<'int32'>> {
  const found = compute.allocate('int32', queries.length);
  await compute.map(searchEach, queries.length, { sorted, queries, found });
  return found;
}
