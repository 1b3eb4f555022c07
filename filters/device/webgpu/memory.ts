// Storages on the GPU. One that is larger than a binding is cut into pages.
import { GpuError } from '../device.ts';
import type { GpuCopy, Storage } from '../storage.ts';
import { Arenas, type Range } from './arenas.ts';
import type { Commands } from './commands.ts';
import { Transfers, wholeWords } from './transfers.ts';

interface Page {
  readonly range: Range;
  readonly start: number;
  readonly size: number;
}

export interface Resident extends GpuCopy {
  readonly pages: readonly Page[];
}

export class Memory {
  readonly arenas: Arenas;
  /** A power of two. */
  readonly bytesPerPage: number;
  readonly #garbageBudget: number;
  readonly #commands: Commands;
  readonly #transfers: Transfers;
  readonly #arriving = new Map<Storage, Promise<void>>();

  constructor(commands: Commands, garbageBudget: number) {
    this.arenas = new Arenas(commands);
    this.bytesPerPage = 2 ** Math.floor(Math.log2(this.arenas.largest));
    this.#garbageBudget = garbageBudget;
    this.#commands = commands;
    this.#transfers = new Transfers(commands);
  }

  pageCount({ byteLength }: Storage): number {
    return byteLength <= this.arenas.largest ? 1 : Math.ceil(byteLength / this.bytesPerPage);
  }

  /** Brings the GPU's copy up to date. Gives nothing to wait for if it is so already. */
  makeCurrent(storage: Storage): Promise<void> | undefined {
    if (storage.currentOnGpu && !storage.gpu!.lost) return undefined;
    let arrival = this.#arriving.get(storage);
    if (!arrival)
      this.#arriving.set(storage, (arrival = this.#bring(storage).finally(() => this.#arriving.delete(storage))));
    return arrival;
  }

  async #bring(storage: Storage): Promise<void> {
    storage.assertLive();
    if (storage.lost) throw new GpuError('This data was on a GPU that has been lost. Compute it again.');
    if (!storage.gpu || storage.gpu.lost) {
      storage.currentOnGpu = false;
      storage.gpu = await this.#allocate(storage);
    }
    for (const { range, start, size } of (storage.gpu as Resident).pages) {
      if (storage.currentOnHost || typeof storage.initial === 'function') {
        const { arena, offset } = storage.block();
        await this.#transfers.upload(
          new Uint8Array(arena.memory.buffer, offset + start, size),
          range.buffer,
          range.offset,
        );
      } else if (storage.initial === 'zeros') this.#commands.encoder().clearBuffer(range.buffer, range.offset, size);
    }
    storage.currentOnGpu = true;
  }

  async #allocate(storage: Storage): Promise<Resident> {
    const [commands, transfers, count] = [this.#commands, this.#transfers, this.pageCount(storage)];
    const pages: Page[] = [];
    const release = () => pages.forEach(({ range }) => this.arenas.free(range));
    try {
      for (let start = 0; pages.length < count; start += this.bytesPerPage) {
        const size = pages.length < count - 1 ? this.bytesPerPage : wholeWords(storage.byteLength - start);
        pages.push({ range: await this.arenas.allocate(size), start, size });
      }
    } catch (error) {
      release();
      throw error;
    }
    return {
      pages,
      release,
      garbageBudget: this.#garbageBudget,
      get lost() {
        return commands.failure !== undefined;
      },
      async download(byteOffset, into) {
        commands.assertWorking();
        for (const { range, start, size } of pages) {
          const [from, to] = [Math.max(start, byteOffset), Math.min(start + size, byteOffset + into.length)];
          if (from < to)
            await transfers.download(
              range.buffer,
              range.offset + from - start,
              into.subarray(from - byteOffset, to - byteOffset),
            );
        }
      },
    };
  }
}
