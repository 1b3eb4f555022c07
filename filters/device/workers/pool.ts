// The calling thread and its helpers, which take chunks of a dispatch as they become free.
import { type Remote, wrap } from 'comlink';
import { MAX_SCRATCH } from '../../worklet/lower/arrays.ts';
import type { Run } from '../../worklet/wasm/frame.ts';
import { SCRATCH_VALUE_BYTES } from '../../worklet/wasm/scalar.ts';
import { allocateBlock } from '../arenas.ts';
import { node } from '../platform.ts';
import { MAX_THREADS, setting } from '../settings.ts';
import { endpointOf } from './endpoint.ts';
import { JOB_WORDS, Word, work } from './job.ts';
import type { ThreadApi } from './thread.ts';

const PARAMETER_SPACE = 32768;
const SCRATCH_SPACE = MAX_SCRATCH * SCRATCH_VALUE_BYTES;

/** In milliseconds. */
const ALONE = 0.012;
const WORTH_SHARING = 0.04;
/** Threads that take shorter chunks spend their time on the counter that they share. */
const SHORTEST_CHUNK = 0.01;
const WORTH_STARTING_THREADS = 0.5;

export interface Instance {
  readonly id: number;
  readonly module: WebAssembly.Module;
  readonly memories: readonly WebAssembly.Memory[];
  readonly run: Run;
}

interface Helper {
  readonly api: Remote<ThreadApi>;
  readonly installed: Set<number>;
  terminate(): unknown;
}

/** A browser's page may not block, and without isolation it cannot share memory with threads. */
const canBlock = typeof document === 'undefined';
const canShare = !!node || globalThis.crossOriginIsolated;

function spawn(): Omit<Helper, 'installed'> {
  if (!node) {
    const worker = new Worker(new URL('./thread.ts', import.meta.url), { type: 'module' });
    return { api: wrap(worker), terminate: () => worker.terminate() };
  }
  const worker = new (node.getBuiltinModule('node:worker_threads').Worker)(new URL('./thread.ts', import.meta.url), {
    execArgv: [],
  });
  const api = wrap<ThreadApi>(endpointOf(worker));
  worker.on('error', (error) =>
    node!.emitWarning(`An Isoflux thread stopped, and the others go on without it: ${String(error)}`),
  );
  worker.unref();
  return { api, terminate: () => worker.terminate() };
}

export class Pool {
  /** Untouched pages cost nothing, so there is scratch for as many threads as there can be. */
  readonly block = allocateBlock(PARAMETER_SPACE + MAX_THREADS * SCRATCH_SPACE);
  readonly parameters = new DataView(this.block.arena.memory.buffer, this.block.offset, PARAMETER_SPACE);
  #job?: Int32Array;
  #helpers: Helper[] = [];
  #sharing = false;
  readonly #forgotten = new FinalizationRegistry<number>((id) => {
    for (const { api, installed } of this.#helpers) if (installed.delete(id)) void api.uninstall(id);
  });

  /** Ends helpers that were left inside a job when the calling thread's execution was terminated. */
  recover(): void {
    if (!this.#sharing) return;
    Atomics.store(this.#job!, Word.open, 0);
    for (const helper of this.#helpers) helper.terminate();
    this.#helpers = [];
    this.#job = undefined;
    this.#sharing = false;
  }

  /** Runs items from `begin` until `end` or `deadline`, with the current parameters. Says how far it came. */
  run(instance: Instance, begin: number, end: number, deadline: number): { reached: number; fault: number } {
    const threads = canShare ? setting('threads') : 1;
    const start = performance.now();
    // Start alone with growing chunks. That finishes a small job, and measures a large one.
    let size = Math.min(Math.ceil((end - begin) / 64), 256);
    let remaining: number;
    for (let before = start; ;) {
      const stop = Math.min(begin + size, end);
      const fault = instance.run(this.block.offset, this.#scratchOf(0), begin, stop);
      const now = performance.now();
      if (fault || stop === end || now > deadline) return { reached: stop, fault };
      begin = stop;
      remaining = ((now - before) * (end - begin)) / size;
      const worthSharing = this.#helpers.length >= threads - 1 ? WORTH_SHARING : WORTH_STARTING_THREADS;
      if (threads > 1 && now - start > ALONE && remaining > worthSharing) break;
      if (now - before < 1) size = Math.min(size * 4, 2 ** 22);
      before = now;
    }
    const chunksEach = Math.min(Math.ceil(remaining / threads / SHORTEST_CHUNK), 48);
    const even = Math.ceil((end - begin) / (threads * chunksEach));
    const chunkSize = Math.min(even, size * 64);
    return this.#share(instance, begin, end, chunkSize > 64 ? (chunkSize + 15) & ~15 : chunkSize, threads, deadline);
  }

  #scratchOf(thread: number): number {
    return this.block.offset + PARAMETER_SPACE + thread * SCRATCH_SPACE;
  }

  #share(
    instance: Instance,
    begin: number,
    end: number,
    chunkSize: number,
    threads: number,
    deadline: number,
  ): ReturnType<Pool['run']> {
    const job = (this.#job ??= new Int32Array(new SharedArrayBuffer(4 * JOB_WORDS)));
    this.#prepare(job, instance, threads);
    const generation = (job[Word.generation] % 2 ** 30) + 1;
    job[Word.kernel] = instance.id;
    job[Word.begin] = begin;
    job[Word.end] = end;
    job[Word.chunkSize] = chunkSize;
    job[Word.threads] = threads;
    job[Word.parameters] = this.block.offset;
    job[Word.fault] = job[Word.nextChunk] = 0;
    this.#sharing = true;
    Atomics.store(job, Word.open, generation);
    Atomics.store(job, Word.generation, generation);
    if (Atomics.load(job, Word.sleepers) > 0) Atomics.notify(job, Word.generation);
    try {
      work(job, generation, instance.run, this.#scratchOf(0), deadline);
    } finally {
      Atomics.store(job, Word.open, 0);
      const spinUntil = performance.now() + 1;
      for (let active; (active = Atomics.load(job, Word.active)) > 0;) {
        if (canBlock && performance.now() > spinUntil) Atomics.wait(job, Word.active, active, 10);
      }
      this.#sharing = false;
    }
    return { reached: Math.min(begin + job[Word.nextChunk] * chunkSize, end), fault: job[Word.fault] };
  }

  /** Nothing waits for a helper: it joins in when it has started and has the kernel. */
  #prepare(job: Int32Array, instance: Instance, threads: number): void {
    while (this.#helpers.length < threads - 1) {
      const helper = { ...spawn(), installed: new Set<number>() };
      const index = this.#helpers.push(helper);
      void helper.api.start(job, index, this.#scratchOf(index));
    }
    for (const { api, installed } of this.#helpers) {
      if (installed.has(instance.id)) continue;
      installed.add(instance.id);
      void api.install(instance.id, instance.module, instance.memories);
      this.#forgotten.register(instance, instance.id);
    }
  }
}
