// Data that is compressed in independent blocks, which are decompressed side by side.
import { node } from '../../device/platform.ts';
import type { Scope } from '../../device/scope.ts';
import { loaded } from '../formats.ts';
import { type ByteStream, checkAvailable, CHUNK, skipBytes } from '../files/streams.ts';
import { decodeLz4 } from './lz4.ts';
import { collect, damaged, DEFLATE_RATIO, webStreamOf } from './zlib.ts';

export type Codec = 'zlib' | 'lz4' | 'lzma';

/** Where a block lies among the packed bytes, and where it goes. */
export type Block = readonly [from: number, length: number, to: number, size: number];

/** No block grows by more than this. */
const ratios: Record<Codec, number> = { zlib: DEFLATE_RATIO, lz4: 256, lzma: 8000 };
const BATCH = 4 * CHUNK;

const threads = { load: () => import('./node-block-threads.ts') };
const xz = { load: () => import('xz-decompress') };

async function decodeAll(codec: Codec, packed: Uint8Array, into: Uint8Array, blocks: readonly Block[]): Promise<void> {
  if (node && codec !== 'lzma') return (await loaded(threads)).decodeOnThreads({ codec, packed, into, blocks });
  for (const [from, length, to, size] of blocks) {
    const [bytes, part] = [packed.subarray(from, from + length), into.subarray(to, to + size)];
    if (codec === 'lz4') decodeLz4(bytes, part);
    else if (codec === 'zlib')
      await collect(webStreamOf([bytes]).pipeThrough(new DecompressionStream('deflate')), part);
    else await collect(new (await loaded(xz)).default.XzReadableStream(webStreamOf([bytes])), part);
  }
}

export class BlockStream implements ByteStream {
  remaining: number;
  readonly #scope: Scope;
  readonly #source: ByteStream;
  readonly #codec: Codec;
  readonly #lengths: readonly number[];
  readonly #sizeOf: (block: number) => number;
  #next = 0;
  /** What is left of a block that was read in part. */
  #rest: Uint8Array = new Uint8Array();

  /** `lengths` are those of the packed blocks, which follow each other in `source`. */
  constructor(
    scope: Scope,
    source: ByteStream,
    codec: Codec,
    lengths: readonly number[],
    sizeOf: (block: number) => number,
  ) {
    checkAvailable(
      source,
      lengths.reduce((sum, length) => sum + length, 0),
    );
    if (lengths.some((length, block) => sizeOf(block) > length * ratios[codec])) {
      throw new Error('A compressed block claims more bytes than it can hold.');
    }
    this.remaining = lengths.reduce((sum, _, block) => sum + sizeOf(block), 0);
    this.#scope = scope;
    this.#source = source;
    this.#codec = codec;
    this.#lengths = lengths;
    this.#sizeOf = sizeOf;
  }

  read(into: Uint8Array): Promise<void> {
    return this.#advance(into.length, into);
  }

  /** Whole blocks are passed without being decompressed. */
  skip(length: number): Promise<void> {
    return this.#advance(length);
  }

  async #advance(length: number, into?: Uint8Array): Promise<void> {
    checkAvailable(this, length);
    this.remaining -= length;
    for (let done = 0; done < length;) {
      if (this.#rest.length > 0) {
        const part = this.#rest.subarray(0, length - done);
        into?.set(part, done);
        this.#rest = this.#rest.subarray(part.length);
        done += part.length;
      } else if (this.#sizeOf(this.#next) > length - done) {
        await this.#unpack(this.#takeBlocks(0), (this.#rest = new Uint8Array(this.#sizeOf(this.#next - 1))));
      } else {
        const blocks = this.#takeBlocks(Math.min(length - done, BATCH));
        const [from, packedLength, to, size] = blocks.at(-1)!;
        await (into
          ? this.#unpack(blocks, into.subarray(done, done + to + size))
          : skipBytes(this.#source, from + packedLength));
        done += to + size;
      }
    }
  }

  /** As many blocks as fit in `room`, and at least one. */
  #takeBlocks(room: number): Block[] {
    const blocks: Block[] = [];
    for (let from = 0, to = 0; this.#next < this.#lengths.length; this.#next++) {
      const [length, size] = [this.#lengths[this.#next], this.#sizeOf(this.#next)];
      if (blocks.length > 0 && to + size > room) break;
      blocks.push([from, length, to, size]);
      from += length;
      to += size;
    }
    return blocks;
  }

  /** Other threads see only the memory of columns. */
  async #unpack(blocks: readonly Block[], into: Uint8Array): Promise<void> {
    const [from, length] = blocks.at(-1)!;
    const packed = this.#scope.allocate('uint8', from + length);
    const staging = into.buffer instanceof ArrayBuffer ? this.#scope.allocate('uint8', into.length) : undefined;
    await this.#source.read(packed.write());
    await decodeAll(this.#codec, packed.view(), staging?.write() ?? into, blocks).catch((cause: unknown) =>
      Promise.reject(damaged(cause)),
    );
    if (staging) into.set(staging.view());
    this.#scope.drop(packed, staging);
  }
}
