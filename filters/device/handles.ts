// Frees what users no longer hold. The collector cannot see the bytes behind a handle, so this counts them and prompts it.
import { collectGarbage, nextTask } from './platform.ts';
import type { Storage } from './storage.ts';

const MIB = 2 ** 20;
const IDLE_MILLISECONDS = 250;
/** Touching memory for the first time, which a collection spares later results. */
const FRESH_MILLISECONDS_PER_MIB = 1;

interface Watched {
  readonly handle: WeakRef<object>;
  readonly release: () => void;
}

const watched = new Set<Watched>();
const finalizers = new FinalizationRegistry(forget);
const counted = new WeakSet<Storage>();
/** A collection is due at 1. */
let pressure = 0;
let threshold = 24 * MIB;
let bytesEverHeld = 0;
let idleTimer: ReturnType<typeof setTimeout> | undefined;

function forget(entry: Watched): void {
  if (watched.delete(entry)) entry.release();
}

/** Calls `release` once `handle` is unreachable. `release` must not refer to it. */
export function whenUnreachable(handle: object, release: () => void): void {
  const entry = { handle: new WeakRef(handle), release };
  watched.add(entry);
  finalizers.register(handle, entry);
}

/** Notes memory that only a collection can now give back. */
export function countAsHeld(storages: Iterable<Storage>): void {
  for (const storage of storages) {
    if (counted.has(storage)) continue;
    counted.add(storage);
    if (storage.currentOnHost) {
      pressure += storage.byteLength / threshold;
      bytesEverHeld += storage.byteLength;
    } else if (storage.currentOnGpu) pressure += storage.byteLength / storage.gpu!.garbageBudget;
  }
  if (pressure < 1 / 64) return;
  idleTimer ??= setTimeout(collectNow, IDLE_MILLISECONDS);
  // Only Node's timers have these.
  idleTimer.refresh?.().unref();
}

function collectNow(): void {
  clearTimeout(idleTimer);
  idleTimer = undefined;
  const start = performance.now();
  collectGarbage();
  // Finalizers would run only in a later task.
  for (const entry of watched) if (!entry.handle.deref()) forget(entry);
  pressure = 0;
  // More room for garbage is paid for once, and less with every collection. This is where the two costs meet.
  const balanced = Math.sqrt(((performance.now() - start) * bytesEverHeld) / MIB / FRESH_MILLISECONDS_PER_MIB);
  threshold = Math.min(Math.max(balanced, 24), 384) * MIB;
}

export async function collect(): Promise<void> {
  // A weak reference is strong until the task that made it ends.
  await nextTask();
  collectNow();
}

export const collectIfDue = (): Promise<void> | undefined => (pressure >= 1 ? collect() : undefined);
