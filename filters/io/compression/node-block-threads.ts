// Threads for decompressing. Node's own pool costs half as much again as inflating one of VTK's small blocks.
import { Worker } from 'node:worker_threads';
import { setting } from '../../device/settings.ts';
import { type BlockJob, decodeBlock, State, THREAD_NAME, work } from './node-block-job.ts';

const MOST_THREADS = 8;
/** A thread takes about as long to start as this many bytes take to inflate. */
const BYTES_FOR_A_THREAD = 2 ** 21;

const threads: Worker[] = [];
let bytesSoFar = 0;

function startThread(): Worker {
  const thread = new Worker(new URL('./node-block-job.ts', import.meta.url), { workerData: THREAD_NAME, execArgv: [] });
  // A thread that cannot start takes no blocks, and the others do its share.
  thread.on('error', () => {}).unref();
  return thread;
}

/** This thread works too, so it never waits for one that is still starting. */
export function decodeOnThreads(task: Omit<BlockJob, 'state'>): void {
  const job = { ...task, state: new Int32Array(new SharedArrayBuffer(12)) };
  const { blocks, state } = job;
  bytesSoFar += task.into.length;
  const wanted =
    Math.min(setting('threads'), MOST_THREADS, blocks.length, Math.ceil(bytesSoFar / BYTES_FOR_A_THREAD)) - 1;
  for (let at = 0; at < wanted; at++) (threads[at] ??= startThread()).postMessage(job);
  work(job);
  for (let done; (done = Atomics.load(state, State.done)) < blocks.length;) Atomics.wait(state, State.done, done);
  // Doing it again here raises the error.
  if (state[State.failed]) decodeBlock(job, state[State.failed] - 1);
}
