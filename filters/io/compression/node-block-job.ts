// Decompresses blocks within shared memory. Every thread that is given a job takes blocks until none is left.
import { parentPort, workerData } from 'node:worker_threads';
import { inflateSync } from 'node:zlib';
import type { Block } from './blocks.ts';
import { decodeLz4 } from './lz4.ts';

export interface BlockJob {
  readonly codec: 'zlib' | 'lz4';
  readonly packed: Uint8Array;
  readonly into: Uint8Array;
  readonly blocks: readonly Block[];
  readonly state: Int32Array;
}

/** Places in `state`. `failed` holds a block's number plus one. */
export const State = { taken: 0, done: 1, failed: 2 };
export const THREAD_NAME = 'isoflux-blocks';

export function decodeBlock({ codec, packed, into, blocks }: BlockJob, index: number): void {
  const [from, length, to, size] = blocks[index];
  const bytes = packed.subarray(from, from + length);
  if (codec === 'lz4') return decodeLz4(bytes, into.subarray(to, to + size));
  const plain = inflateSync(bytes, { chunkSize: size + 64, maxOutputLength: size + 1 });
  if (plain.length !== size) throw new Error(`a block holds ${plain.length} bytes, not ${size}`);
  into.set(plain, to);
}

export function work(job: BlockJob): void {
  const { blocks, state } = job;
  for (let index; (index = Atomics.add(state, State.taken, 1)) < blocks.length;) {
    try {
      decodeBlock(job, index);
    } catch {
      Atomics.store(state, State.failed, index + 1);
    }
    if (Atomics.add(state, State.done, 1) === blocks.length - 1) Atomics.notify(state, State.done);
  }
}

if (workerData === THREAD_NAME) parentPort!.on('message', work);
