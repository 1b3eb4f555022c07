// Collects dispatches and copies, and submits them together when something must wait for them.
import { GpuError } from '../device.ts';
import { Usage } from './buffers.ts';

const PARAMETER_SPACE = 65536;
const PARAMETER_ALIGNMENT = 256;

export class Commands {
  readonly device: GPUDevice;
  /** Why the device can no longer be trusted. */
  failure?: string;
  readonly #parameterBuffer: GPUBuffer;
  readonly #parameters = new DataView(new ArrayBuffer(PARAMETER_SPACE));
  #parameterBytes = 0;
  #encoder?: GPUCommandEncoder;
  #pass?: GPUComputePassEncoder;
  #submitted = 0;
  #completed = 0;

  constructor(device: GPUDevice) {
    this.device = device;
    this.#parameterBuffer = device.createBuffer({ size: PARAMETER_SPACE, usage: Usage.uniform | Usage.copyTo });
    void device.lost.then(({ message }) => (this.failure ??= `The GPU was lost: ${message}`));
    // One bad command voids all that were submitted with it, whichever results they were for.
    device.addEventListener('uncapturederror', ({ error }) => (this.failure ??= `The GPU failed: ${error.message}`));
  }

  get isIdle(): boolean {
    return this.#completed === this.#submitted;
  }

  assertWorking(): void {
    if (this.failure) throw new GpuError(this.failure);
  }

  /** For a command outside a compute pass. */
  encoder(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = undefined;
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  pass(): GPUComputePassEncoder {
    return (this.#pass ??= this.encoder().beginComputePass());
  }

  /** Room for the parameters of the next dispatch. */
  parameters(size: number, write: (view: DataView, offset: number) => void): GPUBufferBinding {
    if (this.#parameterBytes + size > PARAMETER_SPACE) this.submit();
    const offset = this.#parameterBytes;
    this.#parameterBytes += Math.ceil(size / PARAMETER_ALIGNMENT) * PARAMETER_ALIGNMENT;
    write(this.#parameters, offset);
    return { buffer: this.#parameterBuffer, offset, size };
  }

  submit(): void {
    if (!this.#encoder) return;
    const { queue } = this.device;
    if (this.#parameterBytes > 0)
      queue.writeBuffer(this.#parameterBuffer, 0, this.#parameters.buffer, 0, this.#parameterBytes);
    queue.submit([this.encoder().finish()]);
    this.#encoder = undefined;
    this.#parameterBytes = 0;
    this.#submitted++;
  }

  /** Submits, and waits for something that ends only after all that was submitted. */
  async submitAnd(wait: () => Promise<unknown>): Promise<void> {
    this.submit();
    const submitted = this.#submitted;
    try {
      await wait();
    } catch (error) {
      this.failure ??= `The GPU failed: ${(error as Error).message}`;
    }
    this.assertWorking();
    this.#completed = Math.max(this.#completed, submitted);
  }

  async finish(): Promise<void> {
    if (this.#encoder || this.#completed < this.#submitted)
      await this.submitAnd(() => this.device.queue.onSubmittedWorkDone());
    this.assertWorking();
  }
}
