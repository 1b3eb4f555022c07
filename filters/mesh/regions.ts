'use worklets';
// Numbers sets from the largest down.
import type { Field } from '../data/data.ts';
import type { Compute } from '../device/compute.ts';
import { take } from '../device/primitives/copy.ts';
import { sortByKey } from '../device/primitives/sort.ts';
import { type Ids, indicesWhere, inside, tabulate } from '../extract/lists.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { atomicAdd } from '../worklet/intrinsics.ts';

/** Neighbours are mostly in one set, so an item counts runs and seldom has to wait for another. */
const countRuns = trustedWorklet({ labels: 'gather', sizes: 'scatter' }, ({ labels, sizes }, item) => {
  const end = Math.min(64 * item + 64, labels.length);
  for (let at = 64 * item; at < end;) {
    const [first, label] = [at, labels[at]];
    while (at < end && labels[at] === label) at++;
    if (label >= 0) atomicAdd(sizes, label, at - first);
  }
});

/** How often each label below `span` occurs. Negative ones are ignored. */
export async function occurrences(compute: Compute, labels: Ids, span: number): Promise<Ids> {
  const sizes = compute.zeros('int32', span);
  await compute.map(countRuns, Math.ceil(labels.length / 64), { labels, sizes });
  return sizes;
}

const storeRanks = trustedWorklet({ order: 'element', ranks: 'scatter' }, ({ order, ranks }, rank) => {
  ranks[order[rank]] = rank + 1;
});

const relabel = trustedWorklet({ labels: 'element', ranks: 'gather' }, ({ labels, ranks }, i) => {
  const rank = ranks[Math.max(labels[i], 0)] - 1;
  labels[i] = labels[i] < 0 ? -1 : rank;
});

/**
 * Replaces labels with their rank by how often they occur in the first column, or with -1 if that is under `least`.
 * Equally frequent labels keep their order. Gives the count for each rank.
 */
export async function rankBySize(compute: Compute, columns: readonly Ids[], span: number, least = 1): Promise<Ids> {
  const most = columns[0].length;
  const all = await occurrences(compute, columns[0], span);
  const present = await indicesWhere(compute, span, (label) => inside(all)[label] >= least);
  const keys = await tabulate(compute, 'uint32', [present.length], (at) => most - inside(all)[inside(present)[at]]);
  const { order } = await sortByKey(compute, keys, { bits: 32 - Math.clz32(most), values: present });
  const sizes = await take(compute, all, order);
  compute.drop(all);
  const ranks = compute.zeros('int32', span);
  await compute.map(storeRanks, order.length, { order, ranks });
  for (const labels of columns) await compute.map(relabel, labels.length, { labels, ranks });
  compute.drop(ranks);
  return sizes;
}

export const idField = (name: string, association: 'point' | 'cell', column: Ids): Field => ({
  name,
  association,
  components: 1,
  column,
  categorical: true,
  role: 'scalars',
});
