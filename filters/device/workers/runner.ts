// Assembles kernels for the memories that their columns are in, and runs them on the pool.
import assemble from 'watr/compile';
import type { Kernel, Scalar } from '../../worklet/ir.ts';
import { WorkletError } from '../../worklet/source.ts';
import { Frame, PARAMETER_BYTES, type Sections } from '../../worklet/wasm/frame.ts';
import type { Arena } from '../arenas.ts';
import { itemCount, type Launch, type Progress } from '../device.ts';
import { nextTask } from '../platform.ts';
import { instantiate, TRAPPED } from './job.ts';
import { type Instance, Pool } from './pool.ts';

/** How long the calling thread works before it lets timers and messages run. */
const SLICE_MILLISECONDS = 30;

export type Generate<K extends Kernel> = (frame: Frame, kernel: K) => Sections;

let pool: Pool | undefined;
let instanceCount = 0;
let lastPause = 0;
const instances = new WeakMap<Kernel, Map<string, Instance>>();

function instanceFor<K extends Kernel>(kernel: K, generate: Generate<K>, home: Arena, arenas: Arena[]): Instance {
  const variants = instances.getOrInsertComputed(kernel, () => new Map<string, Instance>());
  const key = arenas.map(({ id }) => id).join();
  let instance = variants.get(key);
  if (!instance) {
    const distinct = [...new Set([home, ...arenas])];
    const frame = new Frame(kernel, {
      wide: distinct.map(({ wide }) => wide),
      memoryOf: arenas.map((arena) => distinct.indexOf(arena)),
    });
    const module = new WebAssembly.Module(assemble(frame.module(generate(frame, kernel))) as Uint8Array<ArrayBuffer>);
    const memories = distinct.map(({ memory }) => memory);
    variants.set(key, (instance = { id: ++instanceCount, module, memories, run: instantiate(module, memories) }));
  }
  return instance;
}

function writeParameter(view: DataView, index: number, type: Scalar, value: number): void {
  const at = index * PARAMETER_BYTES;
  if (type === 'f32') view.setFloat32(at, value, true);
  else if (type === 'f64') view.setFloat64(at, value, true);
  else if (type === 'i64' || type === 'u64') view.setBigInt64(at, BigInt(value), true);
  else view.setInt32(at, value, true);
}

/** Runs items from `begin`, whose columns must be on the host, and gives the first item that is left. */
export function runSlice<K extends Kernel>(
  { kernel, columns, uniforms, shape }: Launch<K>,
  generate: Generate<K>,
  begin = 0,
  deadline = Infinity,
): number {
  pool ??= new Pool();
  pool.recover();
  const blocks = columns.map(({ storage }) => storage.block());
  for (const { id, written } of kernel.arrays) if (written) columns[id].storage.willWrite('host');
  const instance = instanceFor(
    kernel,
    generate,
    pool.block.arena,
    blocks.map(({ arena }) => arena),
  );

  const view = pool.parameters;
  let index = 0;
  for (const size of shape) writeParameter(view, index++, 'i32', size);
  for (const [id, { arena, offset }] of blocks.entries())
    writeParameter(view, index++, arena.wide ? 'i64' : 'i32', offset + columns[id].byteOffset);
  for (const [at, value] of uniforms.entries()) writeParameter(view, index++, kernel.uniforms[at].type, value);

  const { reached, fault } = pool.run(instance, begin, itemCount(shape), deadline);
  if (fault)
    throw fault === TRAPPED
      ? new Error('A worklet trapped on another thread.')
      : new WorkletError(kernel.faults[fault - 1]);
  return reached;
}

export async function runOnPool<K extends Kernel>(
  launch: Launch<K>,
  generate: Generate<K>,
  { signal, report }: Progress,
): Promise<void> {
  for (const { storage } of launch.columns) if (storage.onlyOnGpu) await storage.moveToHost();
  const items = itemCount(launch.shape);
  for (let done = 0; done < items;) {
    // Many short dispatches in a row must pause too.
    if (performance.now() > lastPause + SLICE_MILLISECONDS) {
      if (done > 0) report?.(done / items);
      await nextTask();
      signal?.throwIfAborted();
      lastPause = performance.now();
    }
    done = runSlice(launch, generate, done, lastPause + SLICE_MILLISECONDS);
  }
}
