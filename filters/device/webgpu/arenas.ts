// GPU memory: ranges within a few large buffers, because making a buffer takes longer than most filters do.
import { GpuMemoryError } from '../device.ts';
import { Gaps } from '../gaps.ts';
import { createBuffer, Usage } from './buffers.ts';
import type { Commands } from './commands.ts';

/** Where a binding may start. */
const ALIGNMENT = 256;
const SMALLEST = 32 * 2 ** 20;
const IDLE_MILLISECONDS = 3000;

export interface Range extends GPUBufferBinding {
  readonly offset: number;
  readonly size: number;
  /** The same for the same bytes. */
  readonly name: string;
}

interface Arena {
  readonly id: number;
  readonly size: number;
  readonly gaps: Gaps;
}

export class Arenas {
  bytesInUse = 0;
  /** The most that one range can hold. */
  readonly largest: number;
  readonly #commands: Commands;
  readonly #arenas = new Map<GPUBuffer, Arena>();
  #nextId = 0;
  #idleTimer?: ReturnType<typeof setTimeout>;

  constructor(commands: Commands) {
    const { maxBufferSize, maxStorageBufferBindingSize } = commands.device.limits;
    this.largest = ALIGNMENT * Math.floor(Math.min(maxBufferSize, maxStorageBufferBindingSize, 2 ** 31) / ALIGNMENT);
    this.#commands = commands;
  }

  get bytesReserved(): number {
    return [...this.#arenas.values()].reduce((sum, { size }) => sum + size, 0);
  }

  async allocate(byteLength: number): Promise<Range> {
    const size = Math.max(Math.ceil(byteLength / ALIGNMENT), 1) * ALIGNMENT;
    for (const [buffer, { id, gaps }] of this.#arenas) {
      const offset = gaps.take(size);
      if (offset === undefined) continue;
      this.bytesInUse += size;
      return { buffer, offset, size, name: `${id} ${offset} ${size}` };
    }
    const roomy = Math.min(Math.max(4 * size, this.bytesReserved, SMALLEST), this.largest);
    if (!(await this.#add(roomy))) {
      this.#dropEmpty();
      if (!(await this.#add(size)))
        throw new GpuMemoryError(`The GPU has no room for an array of ${Math.ceil(size / 2 ** 20)} MiB.`);
    }
    return this.allocate(size);
  }

  free({ buffer, offset, size }: Range): void {
    const arena = this.#arenas.get(buffer)!;
    arena.gaps.add(offset, size);
    this.bytesInUse -= size;
    if (!isEmpty(arena)) return;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#dropEmpty(), IDLE_MILLISECONDS);
    // Only Node's timers have this.
    this.#idleTimer.unref?.();
  }

  async #add(size: number): Promise<boolean> {
    this.#commands.assertWorking();
    const buffer = await createBuffer(this.#commands, size, Usage.storage | Usage.copyFrom | Usage.copyTo);
    if (!buffer) return false;
    const gaps = new Gaps();
    gaps.add(0, size);
    this.#arenas.set(buffer, { id: this.#nextId++, size, gaps });
    return true;
  }

  #dropEmpty(): void {
    this.#commands.submit();
    for (const [buffer, arena] of this.#arenas) if (isEmpty(arena) && this.#arenas.delete(buffer)) buffer.destroy();
  }
}

const isEmpty = ({ size, gaps }: Arena): boolean => gaps.last?.size === size;
