// The last result of each node, under one byte budget. A result also goes when its node is unreachable.
import { type Data, hold } from '../data/data.ts';
import { countAsHeld, whenUnreachable } from '../device/handles.ts';
import type { Scope } from '../device/scope.ts';
import { setting } from '../device/settings.ts';
import type { CallNode } from '../graph/node.ts';

interface Slot {
  result?: { readonly key: string; readonly data: Data; readonly scope: Scope; readonly bytes: number };
}

const slots = new WeakMap<CallNode, Slot>();
/** Least recently used first. */
const filled = new Set<Slot>();
let cachedBytes = 0;

function evict(slot: Slot): void {
  if (!slot.result) return;
  cachedBytes -= slot.result.bytes;
  slot.result.scope.release();
  slot.result = undefined;
  filled.delete(slot);
}

/** The result for `key`. One for another key is stale, and goes now so that the new one can reuse its memory. */
export function cached(node: CallNode, key: string): Data | undefined {
  const slot = slots.get(node);
  if (!slot?.result) return undefined;
  if (slot.result.key !== key || [...slot.result.scope.storages].some((storage) => storage.lost)) {
    evict(slot);
    return undefined;
  }
  filled.delete(slot);
  filled.add(slot);
  return slot.result.data;
}

export function remember(node: CallNode, key: string, data: Data): void {
  let slot = slots.get(node);
  if (!slot) {
    slots.set(node, (slot = {}));
    whenUnreachable(node, evict.bind(undefined, slot));
    // Later results replace this one without a collection.
    slot.result = resultOf(key, data);
    countAsHeld(slot.result.scope.storages);
  } else {
    const result = resultOf(key, data);
    evict(slot);
    slot.result = result;
  }
  cachedBytes += slot.result.bytes;
  filled.add(slot);
  for (const oldest of filled) {
    if (cachedBytes <= setting('cacheBytes')) break;
    evict(oldest);
  }
}

function resultOf(key: string, data: Data): NonNullable<Slot['result']> {
  const scope = hold(data);
  return { key, data, scope, bytes: [...scope.storages].reduce((sum, storage) => sum + storage.byteLength, 0) };
}

export function clearCache(): void {
  for (const slot of filled) evict(slot);
}
