// The words through which threads share out a dispatch, and what each thread does with them.
import type { Run } from '../../worklet/wasm/frame.ts';

/** Indices into an Int32Array. Words that change often have a cache line each. */
export const Word = {
  /** Counts the jobs. Sleeping threads wait on it. */
  generation: 0,
  /** The generation of the job that may be joined, or 0. */
  open: 1,
  kernel: 2,
  begin: 3,
  end: 4,
  chunkSize: 5,
  threads: 6,
  parameters: 7,
  /** One more than the site of a fault, or `TRAPPED`. */
  fault: 8,
  nextChunk: 16,
  /** How many helpers are inside the job. */
  active: 32,
  sleepers: 48,
} as const;

export const JOB_WORDS = 64;
export const TRAPPED = -1;

export function instantiate(module: WebAssembly.Module, memories: readonly WebAssembly.Memory[]): Run {
  const imports = { Math, memories } as unknown as WebAssembly.Imports;
  return new WebAssembly.Instance(module, imports).exports.run as Run;
}

/** Takes chunks until none is left, the job closes, or `deadline` passes. A chunk that is taken is finished. */
export function work(job: Int32Array, generation: number, run: Run, scratch: number, deadline = Infinity): void {
  const [begin, end, size, parameters] = [job[Word.begin], job[Word.end], job[Word.chunkSize], job[Word.parameters]];
  while (Atomics.load(job, Word.open) === generation) {
    const first = begin + Atomics.add(job, Word.nextChunk, 1) * size;
    if (first >= end) return;
    const fault = run(parameters, scratch, first, Math.min(first + size, end));
    if (fault) return fail(job, fault);
    if (deadline < Infinity && performance.now() > deadline) return;
  }
}

export function fail(job: Int32Array, fault: number): void {
  Atomics.store(job, Word.fault, fault);
  Atomics.store(job, Word.open, 0);
}
