import { allocateBlock, type Block, freeBlock } from './arenas.ts';

/** A storage's bytes in GPU memory. */
export interface GpuCopy {
  readonly lost: boolean;
  /** How many bytes of dropped results its GPU should bear between two collections. */
  readonly garbageBudget: number;
  download(byteOffset: number, into: Uint8Array): Promise<void>;
  release(): void;
}

/** Bytes that are on the host, on the GPU, or both. They take memory only where they are first used. */
export class Storage {
  readonly byteLength: number;
  /** What the bytes are until something writes them. Without it they are arbitrary. */
  initial?: 'zeros' | ((bytes: Uint8Array) => void);
  /** Set once a dataset holds the bytes. Nothing may write them afterwards. */
  sealed = false;
  /** Time that a GPU copy would have saved so far, in milliseconds. */
  forgoneSavings = 0;
  gpu?: GpuCopy;
  currentOnHost = false;
  currentOnGpu = false;
  #block?: Block;
  #references = 0;
  #download?: Promise<void>;

  constructor(byteLength: number) {
    this.byteLength = byteLength;
  }

  get onlyOnGpu(): boolean {
    return this.currentOnGpu && !this.currentOnHost;
  }

  get lost(): boolean {
    return this.onlyOnGpu && this.gpu!.lost;
  }

  /** The host's block, which must not be behind the GPU's copy. */
  block(): Block {
    if (this.onlyOnGpu) throw new Error('This column is on the GPU: await its read() first.');
    const block = this.#allocate();
    if (!this.currentOnHost) {
      if (this.initial === 'zeros') this.#bytes().fill(0);
      else this.initial?.(this.#bytes());
      this.currentOnHost = true;
    }
    return block;
  }

  async moveToHost(): Promise<void> {
    if (!this.onlyOnGpu) return;
    this.#download ??= (async () => {
      this.retain();
      try {
        await this.gpu!.download(0, this.#bytes());
        this.currentOnHost = true;
      } finally {
        this.#download = undefined;
        this.release();
      }
    })();
    await this.#download;
  }

  /** Declares that one side is about to change the bytes. */
  willWrite(side: 'host' | 'gpu'): void {
    if (this.sealed) throw new Error("A dataset's arrays never change: allocate a new column and write to that.");
    this.currentOnHost = side === 'host';
    this.currentOnGpu = side === 'gpu';
  }

  retain(): void {
    this.assertLive();
    this.#references++;
  }

  release(): void {
    if (--this.#references > 0) return;
    this.#references = -1;
    if (this.#block) freeBlock(this.#block);
    this.gpu?.release();
    this.#block = this.gpu = undefined;
    this.currentOnHost = this.currentOnGpu = false;
  }

  assertLive(): void {
    if (this.#references < 0) throw new Error('This column was freed when the work that made it ended.');
  }

  #allocate(): Block {
    this.assertLive();
    return (this.#block ??= allocateBlock(this.byteLength));
  }

  #bytes(): Uint8Array {
    const { arena, offset } = this.#allocate();
    return new Uint8Array(arena.memory.buffer, offset, this.byteLength);
  }
}
