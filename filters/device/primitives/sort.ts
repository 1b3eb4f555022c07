'use worklets';
// A radix sort from the lowest digit. Each item counts and then places the keys of one chunk, which keeps it stable.
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant, i32 } from '../../worklet/intrinsics.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import { scan } from './scan.ts';

interface Pass {
  readonly shift: number;
  readonly radix: number;
  readonly chunkSize: number;
  readonly chunks: number;
}

const digitOf = (key: number, pass: Pass): number => (i32(key) >> pass.shift) & (constant(pass.radix) - 1);

const countDigits = trustedWorklet(
  { keys: 'gather', counts: 'scatter', pass: uniform<Pass>() },
  ({ keys, counts, pass }, chunk) => {
    const radix = constant(pass.radix);
    const tally = new Int32Array(radix);
    const first = chunk * pass.chunkSize;
    const end = first + Math.min(pass.chunkSize, keys.length - first);
    for (let at = first; at < end; at++) tally[digitOf(keys[at], pass)]++;
    for (let digit = 0; digit < radix; digit++) counts[digit * i32(pass.chunks) + chunk] = tally[digit];
  },
);

const placeKeys = trustedWorklet(
  {
    keys: 'gather',
    order: 'gather',
    starts: 'gather',
    nextKeys: 'scatter',
    nextOrder: 'scatter',
    pass: uniform<Pass>(),
  },
  ({ keys, order, starts, nextKeys, nextOrder, pass }, chunk) => {
    const radix = constant(pass.radix);
    const next = new Int32Array(radix);
    for (let digit = 0; digit < radix; digit++) next[digit] = starts[digit * i32(pass.chunks) + chunk];
    const first = chunk * pass.chunkSize;
    const end = first + Math.min(pass.chunkSize, keys.length - first);
    for (let at = first; at < end; at++) {
      const place = next[digitOf(keys[at], pass)]++;
      nextKeys[place] = keys[at];
      nextOrder[place] = order === undefined ? at : order[at];
    }
  },
);

export interface Sorted {
  readonly keys: Column<'uint32'>;
  /** Where each key was, or its entry of the `values` that were given. */
  readonly order: Column<'int32'>;
}

export interface SortOptions {
  /** How many of the low bits tell keys apart. Default 32. */
  bits?: number;
  /** Moved with the keys. To sort by two keys, pass the order by the lesser. */
  values?: Column<'int32'>;
}

/** Sorts into new columns, ascending. Equal keys keep their order. */
export async function sortByKey(
  compute: Compute,
  given: Column<'uint32'>,
  { bits = 32, values }: SortOptions = {},
): Promise<Sorted> {
  if (given.type !== 'uint32') throw new TypeError(`sortByKey takes uint32 keys, not ${String(given.type)}.`);
  if (values && values.length !== given.length) throw new RangeError('sortByKey takes one value for each key.');
  const [digitBits, chunkSize] = compute.device.outputsPerItem === 1 ? [4, 16] : [8, 16384];
  const [radix, chunks] = [2 ** digitBits, Math.ceil(given.length / chunkSize)];
  const counts = compute.allocate('int32', radix * chunks + 1);
  let [keys, order] = [given, values];
  for (let shift = 0; shift < Math.max(bits, 1); shift += digitBits) {
    const pass = { shift, radix, chunkSize, chunks };
    const [nextKeys, nextOrder] = [compute.allocate('uint32', keys.length), compute.allocate('int32', keys.length)];
    await compute.map(countDigits, chunks, { keys, counts, pass });
    await scan(compute, counts);
    await compute.map(placeKeys, chunks, { keys, order, starts: counts, nextKeys, nextOrder, pass });
    if (shift > 0) compute.drop(keys, order);
    [keys, order] = [nextKeys, nextOrder];
  }
  compute.drop(counts);
  return { keys, order: order! };
}
