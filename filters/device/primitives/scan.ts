import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import { MAX_LENGTH } from '../scope.ts';

/**
 * Replaces each count with the sum of those before it. `counts` has one entry more than there are items, which
 * receives the total. No count may be negative.
 */
export async function scan(compute: Compute, counts: Column<'int32'>): Promise<void> {
  compute.signal?.throwIfAborted();
  if (counts.type !== 'int32' || counts.length === 0) {
    throw new TypeError('scan takes an int32 column with one entry for each item, and one more for the total.');
  }
  await compute.device.scan(counts, compute, compute);
}

export function checkedTotal(total: number): number {
  if (total < MAX_LENGTH) return total;
  throw new RangeError(`The result would have more than ${MAX_LENGTH} parts. Crop the input, or work on it in pieces.`);
}

/** Scans, and waits for the total. */
export async function scanTotal(compute: Compute, counts: Column<'int32'>): Promise<number> {
  await scan(compute, counts);
  return checkedTotal((await counts.slice(counts.length - 1).read())[0]);
}
