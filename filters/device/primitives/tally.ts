'use worklets';
// Several counts for each item, turned into offsets by one scan and one wait.
import { type Inside, trustedWorklet } from '../../worklet/define.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import { checkedTotal, scan } from './scan.ts';

export interface Tally {
  /** Each section's offsets go on from the end of the one before. */
  readonly offsets: Column<'int32'>;
  readonly items: number;
  readonly starts: readonly number[];
  readonly totals: readonly number[];
}

const collectStarts = trustedWorklet(
  { offsets: 'gather', starts: 'element', items: 'number' },
  ({ offsets, starts, items }, section) => {
    starts[section] = offsets[section * items];
  },
);

/** `count` fills in one column for each section. */
export async function tally(
  compute: Compute,
  items: number,
  sections: number,
  count: (counts: Column<'int32'>[]) => Promise<void>,
): Promise<Tally> {
  const offsets = compute.allocate('int32', sections * items + 1);
  await count(Array.from({ length: sections }, (_, section) => offsets.slice(section * items)));
  await scan(compute, offsets);
  const found = compute.allocate('int32', sections + 1);
  await compute.map(collectStarts, sections + 1, { offsets, starts: found, items });
  const starts = Array.from(await found.read(), checkedTotal);
  return { offsets, items, starts, totals: starts.slice(1).map((end, section) => end - starts[section]) };
}

/** Within a worklet: the sum of a section's counts before `item`. */
export const offsetIn = ({ offsets, items, starts }: Inside<Tally>, section: number, item: number): number =>
  offsets[section * items + item] - starts[section];
