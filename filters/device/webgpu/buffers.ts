// GPU buffers are slow to make, so freed ones are kept for the next request of about their size.
import { GpuError } from '../device.ts';

/** WebGPU's flags, which Node has no globals for. */
export const Usage = { mapRead: 1, mapWrite: 2, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128 } as const;

const SMALLEST = 256;

export class BufferPool {
  bytesInUse = 0;
  idleBytes = 0;
  readonly #device: GPUDevice;
  readonly #usage: number;
  readonly #largest: number;
  readonly #idleBudget: number;
  readonly #beforeDestroying: () => void;
  /** Oldest first. */
  readonly #idle: { buffer: GPUBuffer; size: number }[] = [];

  constructor(
    device: GPUDevice,
    options: { usage: number; largest: number; idleBudget: number; beforeDestroying: () => void },
  ) {
    this.#device = device;
    this.#usage = options.usage;
    this.#largest = options.largest;
    this.#idleBudget = options.idleBudget;
    this.#beforeDestroying = options.beforeDestroying;
  }

  async acquire(byteLength: number): Promise<GPUBuffer> {
    const needed = Math.max(byteLength, SMALLEST);
    let best = -1;
    for (const [at, { size }] of this.#idle.entries()) {
      if (size >= needed && size <= 2 * needed && !(best >= 0 && this.#idle[best].size < size)) best = at;
    }
    if (best >= 0) {
      const [{ buffer, size }] = this.#idle.splice(best, 1);
      this.idleBytes -= size;
      this.bytesInUse += size;
      return buffer;
    }
    const step = 2 ** Math.floor(Math.log2(needed) - 3);
    const size = Math.min(Math.ceil(needed / step) * step, this.#largest);
    const buffer = (await this.#create(size)) ?? (this.trim(0), await this.#create(size));
    if (!buffer) throw new GpuError(`The GPU has no room for an array of ${(size / 2 ** 20).toFixed(0)} MiB.`);
    this.bytesInUse += size;
    return buffer;
  }

  release(buffer: GPUBuffer): void {
    const { size } = buffer;
    this.bytesInUse -= size;
    this.idleBytes += size;
    this.#idle.push({ buffer, size });
    this.trim(Math.max(this.#idleBudget, this.bytesInUse));
  }

  trim(budget: number): void {
    if (this.idleBytes > budget) this.#beforeDestroying();
    while (this.idleBytes > budget) {
      const { buffer, size } = this.#idle.shift()!;
      this.idleBytes -= size;
      buffer.destroy();
    }
  }

  async #create(size: number): Promise<GPUBuffer | undefined> {
    this.#device.pushErrorScope('out-of-memory');
    const buffer = this.#device.createBuffer({ size, usage: this.#usage });
    return (await this.#device.popErrorScope()) ? undefined : buffer;
  }
}
