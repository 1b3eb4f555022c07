// Host memory: blocks within a few long-lived WebAssembly memories that every thread shares.
import { MAX_OFFSET } from '../worklet/ir.ts';
import { Gaps } from './gaps.ts';
import { physicalMemory } from './platform.ts';

const PAGE = 65536;
const GIB = 2 ** 30;
/** A cache line. */
const ALIGNMENT = 64;

export interface Block {
  readonly arena: Arena;
  readonly offset: number;
  readonly size: number;
}

export class Arena {
  readonly id: number;
  /** Whether addresses have 64 bits, which is slower and only for a column of 4 GiB or more. */
  readonly wide: boolean;
  readonly memory: WebAssembly.Memory;
  readonly maximumPages: number;
  /** The end of everything that was ever handed out. */
  top = 8 * MAX_OFFSET;
  readonly #gaps = new Gaps();
  #pages = 0;

  constructor(id: number, wide: boolean) {
    this.id = id;
    this.wide = wide;
    this.maximumPages = ((wide ? 16 : 4) * GIB) / PAGE;
    const limits = wide
      ? { address: 'i64', initial: 0n, maximum: BigInt(this.maximumPages) }
      : { initial: 0, maximum: this.maximumPages };
    this.memory = new WebAssembly.Memory({ ...limits, shared: true } as WebAssembly.MemoryDescriptor);
  }

  /** A gap's pages have been touched before, which makes them much quicker than fresh ones. */
  reuse(size: number): Block | undefined {
    const offset = this.#gaps.take(size);
    return offset === undefined ? undefined : { arena: this, offset, size };
  }

  extend(size: number): Block | undefined {
    const last = this.#gaps.last;
    const offset = last && last.offset + last.size === this.top ? last.offset : this.top;
    // One page more, so that a SIMD load may run past the last value.
    const pages = Math.ceil((offset + size) / PAGE) + 1;
    if (pages > this.maximumPages) return undefined;
    if (hostMemory().reserved + offset + size - this.top > physicalMemory()) throw outOfMemory(size);
    if (pages > this.#pages) {
      // Growing interrupts every thread, so do it in large steps. Untouched pages cost nothing.
      const growth = Math.min(pages + 1024, this.maximumPages) - this.#pages;
      this.memory.grow((this.wide ? BigInt(growth) : growth) as number);
      this.#pages += growth;
    }
    if (offset < this.top) this.#gaps.dropLast();
    this.top = offset + size;
    return { arena: this, offset, size };
  }

  free({ offset, size }: Block): void {
    this.#gaps.add(offset, size);
  }
}

const arenas: Arena[] = [];
let bytesInUse = 0;
let peakBytes = 0;

const outOfMemory = (size: number): RangeError =>
  new RangeError(
    `Out of memory: an array of ${(size / GIB).toFixed(2)} GiB does not fit beside the ${(bytesInUse / GIB).toFixed(2)} GiB in use. One array can hold 16 GiB at most.`,
  );

export function allocateBlock(byteLength: number): Block {
  const size = Math.max(Math.ceil(byteLength / ALIGNMENT), 1) * ALIGNMENT;
  const wide = size > 4 * GIB - 2 * PAGE;
  const suitable = arenas.filter((arena) => arena.wide === wide);
  let block: Block | undefined;
  for (const arena of suitable) block ??= arena.reuse(size);
  for (const arena of suitable) block ??= arena.extend(size);
  if (!block) {
    if (size > 16 * GIB - 2 * PAGE) throw outOfMemory(size);
    arenas.push(new Arena(arenas.length, wide));
    block = arenas.at(-1)!.extend(size)!;
  }
  bytesInUse += size;
  peakBytes = Math.max(peakBytes, bytesInUse);
  return block;
}

export function freeBlock(block: Block): void {
  bytesInUse -= block.size;
  block.arena.free(block);
}

export const hostMemory = (): { inUse: number; reserved: number } => ({
  inUse: bytesInUse,
  reserved: arenas.reduce((sum, arena) => sum + arena.top, 0),
});

/** The most that was in use since the last call. */
export function takePeak(): number {
  const peak = peakBytes;
  peakBytes = bytesInUse;
  return peak;
}
