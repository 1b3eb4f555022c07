'use worklets';
// Finds the items that have equal keys, with a hash table that all items fill at once. A slot holds an item, whose key
// is worked out again when it is needed, so no keys are stored. Which slot a key gets never shows in a result.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { checkedTotal } from '../device/primitives/scan.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { atomicClaim, atomicMin, f32, i32, prefetch } from '../worklet/intrinsics.ts';
import type { Ids } from './lists.ts';

export interface Keys {
  readonly count: number;
  /** A few integers. */
  readonly keyAt: (item: number) => readonly number[];
  /**
   * Where the first integer is an id: their number. Close ids then get close slots, which keeps the table in the cache,
   * and a negative one means that the item has no key. Without it, `keyAt` may not use variables.
   */
  readonly span?: number;
}

/** Within a worklet. */
export function scramble(value: number): number {
  const product = Math.imul(value, -0x61c88647);
  return product ^ (product >>> 15);
}

const hashOf = (key: readonly number[], last: number): number =>
  scramble(key[last] + (last > 0 ? hashOf(key, last - 1) : 0));

/** After this many slots in a row, a key jumps about, so that a crowded stretch cannot slow the rest. */
const NEARBY = 8;
const WINDOW = 64;

interface Table {
  /** A prime, so that every step reaches every slot. */
  readonly size: number;
  /** The bits of an entry that hold its item plus one. The others hold part of the hash. */
  readonly itemBits: number;
}

const insert = trustedWorklet(
  { keys: uniform<Keys>(), table: uniform<Table>(), entries: 'scatter', slots: 'element', repeated: 'scatter' },
  ({ keys, table: { size, itemBits }, entries, slots, repeated }, item) => {
    const key = keys.keyAt(item);
    const hash = hashOf(key, key.length - 1);
    const place = keys.span === undefined ? f32(hash >>> 8) * (size / 2 ** 24) : f32(key[0]) * (size / keys.span);
    const home = Math.min(i32(place), size - 2 * WINDOW) + (hash & (WINDOW - 1));
    if (keys.span === undefined) prefetch(entries, home);
    if (slots) slots[item] = -1;
    if (keys.span !== undefined && key[0] < 0) return;
    const entry = (scramble(hash) & ~itemBits) | (item + 1);
    let slot = home;
    for (let tries = 1; ; tries++) {
      let held = entries[slot];
      if (held === 0) held = atomicClaim(entries, slot, entry);
      if (held === 0) break;
      if (((held ^ entry) & ~itemBits) === 0) {
        const other = (held & itemBits) - 1;
        const theirs = keys.keyAt(other);
        let differing = 0;
        for (let at = 0; at < key.length; at++) differing |= key[at] ^ theirs[at];
        if (differing === 0) {
          if (repeated) repeated[item] = repeated[other] = 1;
          else if (item < other) atomicMin(entries, slot, entry);
          break;
        }
      }
      if (tries < NEARBY) slot++;
      else {
        slot -= 1 + ((hash >>> 1) % (size - 1));
        if (slot < 0) slot += size;
      }
    }
    if (slots) slots[item] = slot;
  },
);

const readHolders = trustedWorklet(
  { entries: 'gather', slots: 'element', itemBits: 'number' },
  ({ entries, slots, itemBits }, item) => {
    const holder = (entries[Math.max(slots[item], 0)] & itemBits) - 1;
    slots[item] = slots[item] < 0 ? -1 : holder;
  },
);

function isPrime(value: number): boolean {
  for (let divisor = 2; divisor * divisor <= value; divisor++) if (value % divisor === 0) return false;
  return true;
}

function tableFor({ count }: Keys): Table {
  let size = checkedTotal(2 * count + 4 * WINDOW);
  while (!isPrime(size)) size++;
  return { size, itemBits: 2 ** (32 - Math.clz32(count)) - 1 };
}

/** For each item, the first that has its key, or -1 if it has none. */
export async function firstWithSameKey(compute: Compute, keys: Keys): Promise<Ids> {
  const table = tableFor(keys);
  const [entries, slots] = [compute.zeros('int32', table.size), compute.allocate('int32', keys.count)];
  await compute.map(insert, keys.count, { keys, table, entries, slots, repeated: undefined });
  await compute.map(readHolders, keys.count, { entries, slots, itemBits: table.itemBits });
  compute.drop(entries);
  return slots;
}

/** For each item, 1 if another has its key. */
export async function repeatedKeys(compute: Compute, keys: Keys): Promise<Column<'uint8'>> {
  const table = tableFor(keys);
  const [entries, repeated] = [compute.zeros('int32', table.size), compute.zeros('uint8', keys.count)];
  await compute.map(insert, keys.count, { keys, table, entries, slots: undefined, repeated });
  compute.drop(entries);
  return repeated;
}
