'use worklets';
// Shares out the outputs of sources that make different numbers of them, so that every item has equal work.
import type { Inside } from '../../worklet/define.ts';
import { constant } from '../../worklet/intrinsics.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import { lastAtMost } from './search.ts';

export interface Expansion {
  /** Scanned counts, with the end after the last source. They may start at any number. */
  readonly offsets: Column<'int32'>;
  readonly total: number;
  readonly outputsPerItem: number;
  /** How many items to dispatch. */
  readonly items: number;
}

export function expansionOf(
  { device: { outputsPerItem } }: Compute,
  offsets: Column<'int32'>,
  total: number,
): Expansion {
  return { offsets, total, outputsPerItem, items: Math.ceil(total / outputsPerItem) };
}

/** Makes outputs `first` up to `end`, which come after the source's first `skipped`. There is at least one. */
type Visit = (source: number, skipped: number, first: number, end: number) => void;

/** Within a worklet: visits the sources of one item's outputs. */
export function expand(expansion: Inside<Expansion>, item: number, visit: Visit): void {
  const { offsets, total } = expansion;
  const share = constant(expansion.outputsPerItem);
  const start = offsets[0];
  let first = item * share;
  let source = lastAtMost(offsets, start + first, 1, offsets.length - 1);
  let skipped = start + first - offsets[source];
  if (share === 1) return visit(source, skipped, first, first + 1);

  const last = first + Math.min(share, total - first);
  for (; first < last; source++) {
    while (offsets[source + 1] <= start + first) source++;
    const end = Math.min(offsets[source + 1] - start, last);
    visit(source, skipped, first, end);
    first = end;
    skipped = 0;
  }
}
