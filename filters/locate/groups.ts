'use worklets';
// Inverts a relation: from the groups that each item is in, to the items of each group, ascending.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { copy } from '../device/primitives/copy.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { type Inside, trustedWorklet, uniform } from '../worklet/define.ts';
import { atomicAdd, constant, i32 } from '../worklet/intrinsics.ts';

export interface Relation<Source> {
  readonly items: number;
  readonly groups: number;
  /** 2 where each entry has a tag after its item. */
  readonly width: 1 | 2;
  readonly source: Source;
  /** Runs within worklets. */
  readonly list: (source: Inside<Source>, item: number, join: (group: number, tag: number) => void) => void;
}

/** Group `g` has the entries from `starts[g]` up to `starts[g + 1]`. Both are parts of one storage. */
export interface Groups {
  readonly starts: Column<'int32'>;
  readonly entries: Column<'int32'>;
}

const countMembers = trustedWorklet(
  { relation: uniform<Relation<unknown>>(), counts: 'scatter' },
  ({ relation, counts }, item) => {
    relation.list(relation.source, item, (group) => atomicAdd(counts, group, 1));
  },
);

const addMembers = trustedWorklet(
  { relation: uniform<Relation<unknown>>(), next: 'scatter', entries: 'scatter' },
  ({ relation, next, entries }, item) => {
    relation.list(relation.source, item, (group, tag) => {
      const at = constant(relation.width) * atomicAdd(next, group, 1);
      entries[at] = item;
      if (relation.width === 2) entries[at + 1] = tag;
    });
  },
);

/** Shell sort, which takes the order of the atomics out of the result. */
const sortMembers = trustedWorklet(
  { starts: 'gather', entries: 'scatter', width: 'constant' },
  ({ starts, entries, width }, group) => {
    const [first, end] = [width * starts[group], width * starts[group + 1]];
    for (let gap = Math.max((end - first) >> 6, 1); gap > 0; gap = gap === 1 ? 0 : Math.max((gap * 3) >> 3, 1)) {
      const step = width * gap;
      for (let at = first + step; at < end; at += width) {
        const [item, tag] = [entries[at], entries[at + width - 1]];
        let hole = i32(at);
        for (; hole - step >= first && entries[hole - step] > item; hole -= step)
          for (let part = 0; part < width; part++) entries[hole + part] = entries[hole - step + part];
        if (hole === at) continue;
        entries[hole + width - 1] = tag;
        entries[hole] = item;
      }
    }
  },
);

export async function groupsOf<Source>(compute: Compute, given: Relation<Source>): Promise<Groups> {
  const relation = given as Relation<unknown>;
  const { items, groups, width } = relation;
  const counts = compute.zeros('int32', groups + 1);
  await compute.map(countMembers, items, { relation, counts });
  const table = compute.allocate('int32', counts.length + width * (await scanTotal(compute, counts)));
  const [starts, entries] = [table.slice(0, counts.length), table.slice(counts.length)];
  await copy(compute, counts, starts);
  await compute.map(addMembers, items, { relation, next: counts, entries });
  await compute.map(sortMembers, groups, { starts, entries, width });
  compute.drop(counts);
  return { starts, entries };
}
