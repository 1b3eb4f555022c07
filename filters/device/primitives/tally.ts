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

async function sectionStarts(
  compute: Compute,
  offsets: Column<'int32'>,
  items: number,
  count: number,
): Promise<number[]> {
  if (!offsets.storage.onlyOnGpu) return Array.from({ length: count }, (_, section) => offsets.view()[section * items]);
  const starts = compute.allocate('int32', count);
  await compute.map(collectStarts, count, { offsets, starts, items });
  return Array.from(await starts.read());
}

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
  const starts = (await sectionStarts(compute, offsets, items, sections + 1)).map(checkedTotal);
  return { offsets, items, starts, totals: starts.slice(1).map((end, section) => end - starts[section]) };
}

/** Within a worklet: the sum of a section's counts before `item`. */
export const offsetIn = ({ offsets, items, starts }: Inside<Tally>, section: number, item: number): number =>
  offsets[section * items + item] - starts[section];
