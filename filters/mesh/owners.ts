'use worklets';
// Shares out the places in a list of point ids, so that one item visits all the places of a point, in order. It can then
// add to what belongs to that point without atomics, and the sums are the same on every run.
import type { Compute } from '../device/compute.ts';
import { scan } from '../device/primitives/scan.ts';
import { setting } from '../device/settings.ts';
import { type Ids, inside, tabulate } from '../extract/lists.ts';
import { type Groups, groupsOf } from '../locate/groups.ts';
import { type Inside, trustedWorklet, uniform } from '../worklet/define.ts';
import { u32 } from '../worklet/intrinsics.ts';

const BLOCK = 256;

/**
 * On a GPU an item owns one point, whose places are listed. On a core it owns a range of points, and reads through
 * each block of the list that reaches into that range: few do, where cells that are near each other are stored so.
 */
export type Owners = { readonly items: number } & (
  | { readonly listed: Groups }
  | { readonly listed?: undefined; readonly ids: Ids; readonly reaches: Ids; readonly share: number }
);

export async function ownersOf(compute: Compute, ids: Ids, pointCount: number): Promise<Owners> {
  if (compute.device.outputsPerItem === 1) {
    const list = (points: Inside<Ids>, place: number, join: (group: number, tag: number) => void) =>
      join(points[place], 0);
    return {
      items: pointCount,
      listed: await groupsOf(compute, { items: ids.length, groups: pointCount, width: 1, source: ids, list }),
    };
  }
  const items = Math.min(6 * setting('threads') - 5, Math.ceil(ids.length / 2 ** 14));
  const reaches = await tabulate(compute, 'int32', [Math.ceil(ids.length / BLOCK), 2], (block) => {
    const end = Math.min(BLOCK * (block + 1), ids.length);
    let [low, high] = [inside(ids)[end - 1], inside(ids)[end - 1]];
    for (let place = BLOCK * block; place < end; place++)
      [low, high] = [Math.min(low, inside(ids)[place]), Math.max(high, inside(ids)[place])];
    return [low, high];
  });
  return { items, ids, reaches, share: Math.ceil(pointCount / items) };
}

/** Within a worklet. */
export function forEachOwned(
  owners: Inside<Owners>,
  item: number,
  visit: (place: number, point: number) => void,
): void {
  if (owners.listed) {
    const { starts, entries } = owners.listed;
    for (let at = starts[item]; at < starts[item + 1]; at++) visit(entries[at], item);
    return;
  }
  const { ids, reaches, share } = owners;
  const first = item * share;
  for (let block = 0; 2 * block < reaches.length; block++) {
    if (reaches[2 * block + 1] < first || reaches[2 * block] >= first + share) continue;
    const end = Math.min(BLOCK * (block + 1), ids.length);
    for (let place = BLOCK * block; place < end; place++) {
      const point = ids[place];
      if (u32(point - first) < u32(share)) visit(place, point);
    }
  }
}

const countPlaces = trustedWorklet({ owners: uniform<Owners>(), counts: 'scatter' }, ({ owners, counts }, item) => {
  forEachOwned(owners, item, (_, point) => counts[point]++);
});

const listPlaces = trustedWorklet(
  { owners: uniform<Owners>(), next: 'scatter', entries: 'scatter' },
  ({ owners, next, entries }, item) => {
    forEachOwned(owners, item, (place, point) => (entries[next[point]++] = place));
  },
);

/** For each point, the places in a list of ids that hold it, ascending. */
export async function placesOf(compute: Compute, ids: Ids, pointCount: number): Promise<Groups> {
  const owners = await ownersOf(compute, ids, pointCount);
  if (owners.listed) return owners.listed;
  // A point's start is kept one entry on, where filling turns it into the start of the next.
  const [table, entries] = [compute.zeros('int32', pointCount + 2), compute.allocate('int32', ids.length)];
  const next = table.slice(1);
  await compute.map(countPlaces, owners.items, { owners, counts: next });
  await scan(compute, next);
  await compute.map(listPlaces, owners.items, { owners, next, entries });
  compute.drop(owners.reaches);
  return { starts: table.slice(0, pointCount + 1), entries };
}
