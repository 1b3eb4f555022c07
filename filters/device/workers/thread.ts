// A helper thread. Comlink brings it kernels, and jobs come through shared memory.
import { type Endpoint, expose } from 'comlink';
import type { Run } from '../../worklet/wasm/frame.ts';
import { node } from '../platform.ts';
import { endpointOf } from './endpoint.ts';
import { fail, instantiate, TRAPPED, Word, work } from './job.ts';

/** Passes follow each other within microseconds, and waking a thread takes longer than that. */
const SPIN_MILLISECONDS = 0.4;

const kernels = new Map<number, Run>();
let onInstall: (() => void) | undefined;

function join(job: Int32Array, generation: number, index: number, scratch: number): 'done' | 'kernel missing' {
  Atomics.add(job, Word.active, 1);
  try {
    if (Atomics.load(job, Word.open) !== generation || index >= job[Word.threads]) return 'done';
    const run = kernels.get(job[Word.kernel]);
    if (!run) return 'kernel missing';
    work(job, generation, run, scratch);
  } catch {
    fail(job, TRAPPED);
  } finally {
    if (Atomics.sub(job, Word.active, 1) === 1) Atomics.notify(job, Word.active);
  }
  return 'done';
}

async function serve(job: Int32Array, index: number, scratch: number): Promise<never> {
  for (let seen = 0; ;) {
    const until = index < job[Word.threads] ? performance.now() + SPIN_MILLISECONDS : 0;
    while (Atomics.load(job, Word.generation) === seen && performance.now() < until);
    if (Atomics.load(job, Word.generation) === seen) {
      Atomics.add(job, Word.sleepers, 1);
      await Atomics.waitAsync(job, Word.generation, seen).value;
      Atomics.sub(job, Word.sleepers, 1);
    }
    const generation = Atomics.load(job, Word.generation);
    if (join(job, generation, index, scratch) === 'done') seen = generation;
    else await new Promise<void>((resolve) => (onInstall = resolve));
  }
}

const api = {
  /** `index` counts from 1: the calling thread is 0. */
  start(job: Int32Array, index: number, scratch: number): void {
    void serve(job, index, scratch);
  },
  install(id: number, module: WebAssembly.Module, memories: readonly WebAssembly.Memory[]): void {
    kernels.set(id, instantiate(module, memories));
    onInstall?.();
  },
  uninstall(id: number): void {
    kernels.delete(id);
  },
};

export type ThreadApi = typeof api;

expose(api, node ? endpointOf(node.getBuiltinModule('node:worker_threads').parentPort!) : (self as Endpoint));
