// Picks the device for a piece of work.
import type { Column } from './column.ts';
import { Compute } from './compute.ts';
import { type Device, GpuError, GpuMemoryError, type Progress } from './device.ts';
import { collect } from './handles.ts';
import { setting } from './settings.ts';
import type { Gpu } from './webgpu/index.ts';
import { workers } from './workers/index.ts';

export type { Progress };

export interface Workload {
  /** What is computed on. */
  readonly columns: readonly Column[];
  /** Roughly what it takes on one core. */
  readonly nanoseconds: number;
  /** How many times the filter runs. Default 1. */
  readonly parts?: number;
}

/** In milliseconds, and bytes per millisecond. */
const GPU = { start: 1000, latency: 1.2, transferRate: 4e6, cores: 150 };

let opening: Promise<Gpu> | undefined;
let gpu: Gpu | undefined;
/** What a GPU would have saved while none was open. */
let forgoneSavings = 0;

/** Opens the GPU, or a new one after a loss. */
export function openGpu(): Promise<Gpu> {
  if (gpu?.lost) opening = gpu = undefined;
  return (opening ??= import('./webgpu/index.ts').then(async ({ Gpu }) => (gpu = await Gpu.open())));
}

/**
 * Starting the GPU and uploading a column are paid for once. Each is done when the savings that were forgone without
 * it have reached its cost, which is never more than twice as slow as knowing the future.
 */
export function prefersGpu({ columns, nanoseconds, parts = 1 }: Workload, isOpen: boolean): boolean {
  const storages = [...new Set(columns.map(({ storage }) => storage))];
  const transferTime = (list: typeof storages) =>
    list.reduce((sum, { byteLength }) => sum + byteLength, 0) / GPU.transferRate;
  const onWorkers =
    nanoseconds / 1e6 / setting('threads') + transferTime(storages.filter(({ onlyOnGpu }) => onlyOnGpu));
  const savings = onWorkers - (parts * GPU.latency + nanoseconds / 1e6 / GPU.cores);
  if (savings <= 0) return false;
  const missing = storages.filter(({ currentOnGpu }) => !currentOnGpu);
  for (const storage of missing) storage.forgoneSavings += savings;
  if (!missing.every((storage) => storage.forgoneSavings >= transferTime(missing))) return false;
  return isOpen || (forgoneSavings += savings) >= GPU.start;
}

async function deviceFor(workload: Workload | undefined): Promise<Device> {
  const choice = setting('device');
  if (!workload || choice === 'workers') return workers;
  const wide = workload.columns.find(({ type }) => type.endsWith('64'));
  if (choice === 'webgpu') {
    if (!wide) return openGpu();
    throw new TypeError(
      `WebGPU has no ${wide.type}. Convert the field with .cast('float32'), or use configure({ device: 'auto' }) to keep full precision on workers.`,
    );
  }
  if (wide || gpu?.isSoftware || !prefersGpu(workload, !!gpu && !gpu.lost)) return workers;
  const opened = await openGpu().catch(() => undefined);
  return opened && !opened.isSoftware ? opened : workers;
}

const isOutOfMemory = (error: unknown): boolean =>
  error instanceof GpuMemoryError || (error instanceof RangeError && error.message.startsWith('Out of memory'));

/** Runs `work`, and frees the columns that it leaves behind. `auto` finishes on workers what the GPU could not. */
export async function withDevice<T>(
  workload: Workload | undefined,
  progress: Progress,
  work: (compute: Compute) => Promise<T>,
): Promise<T> {
  let device = await deviceFor(workload);
  for (let collected = false; ;) {
    const compute = new Compute(device, progress);
    try {
      return await work(compute);
    } catch (error) {
      // What users have dropped may be in the way.
      if (isOutOfMemory(error) && !collected) collected = await collect().then(() => true);
      else if (error instanceof GpuError && device !== workers && setting('device') === 'auto') device = workers;
      else throw error;
    } finally {
      compute.release();
    }
  }
}

/** Runs light work where a column is already, whatever the setting. */
export async function onHolder<T>(column: Column | undefined, work: (compute: Compute) => Promise<T>): Promise<T> {
  const compute = new Compute(column?.storage.onlyOnGpu && gpu ? gpu : workers);
  try {
    return await work(compute);
  } finally {
    compute.release();
  }
}
