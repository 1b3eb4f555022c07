'use worklets';
// The corners around each point.
import type { Compute } from '../device/compute.ts';
import { type Ids, inside, tabulate } from '../extract/lists.ts';
import type { Inside } from '../worklet/define.ts';
import { placesOf } from './owners.ts';
import { cornerAt, type Corners } from './polygons.ts';

/** Point `p` has the corners from `starts[p]` up to `starts[p + 1]`. */
export interface Fans {
  readonly starts: Ids;
  /** For each of those corners, the next point of its polygon and then the previous one. */
  readonly rim: Ids;
}

export async function fansOf(compute: Compute, corners: Corners): Promise<Fans> {
  const { starts, entries } = await placesOf(compute, corners.polygons.connectivity.as('int32'), corners.pointCount);
  const rim = await tabulate(compute, 'int32', [entries.length, 2], (at) => {
    const { next, previous } = cornerAt(corners, inside(entries)[at]);
    return [next, previous];
  });
  if (entries.storage !== starts.storage) compute.drop(entries);
  return { starts, rim };
}

/** Within a worklet. */
export function forEachCorner(
  { starts, rim }: Inside<Fans>,
  point: number,
  visit: (next: number, previous: number) => void,
): void {
  const end = starts[point + 1];
  for (let at = starts[point]; at < end; at++) visit(rim[2 * at], rim[2 * at + 1]);
}
