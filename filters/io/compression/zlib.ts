// Deflate: through Node's zlib, which works on its own threads, or through a browser's streams.
import { node } from '../../device/platform.ts';

export type Wrapper = 'gzip' | 'deflate';

export interface Zlib {
  readonly inflate: (chunks: AsyncIterable<Uint8Array>, wrapper: Wrapper) => AsyncIterable<Uint8Array>;
  readonly deflateBlock: (bytes: Uint8Array) => Promise<Uint8Array>;
  readonly gzip: (bytes: Uint8Array) => AsyncIterable<Uint8Array>;
}

/** Deflate cannot shrink data by more than this. */
export const DEFLATE_RATIO = 1032;

export function webStreamOf(
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const iterator = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  return new ReadableStream({
    async pull(controller) {
      const next = await iterator.next();
      // Browsers refuse views on shared memory.
      if (next.done) controller.close();
      else controller.enqueue(new Uint8Array(next.value));
    },
  });
}

/** Fills `into` with chunks that must add up to its length. */
export async function collect(chunks: AsyncIterable<Uint8Array>, into: Uint8Array): Promise<void> {
  let length = 0;
  for await (const chunk of chunks) {
    if ((length += chunk.length) > into.length) break;
    into.set(chunk, length - chunk.length);
  }
  if (length !== into.length) throw new Error(`a block does not hold ${into.length} bytes`);
}

export const webZlib: Zlib = {
  inflate: (chunks, wrapper) => webStreamOf(chunks).pipeThrough(new DecompressionStream(wrapper)),
  deflateBlock: (bytes) => new Response(webStreamOf([bytes]).pipeThrough(new CompressionStream('deflate'))).bytes(),
  gzip: (bytes) => webStreamOf([bytes]).pipeThrough(new CompressionStream('gzip')),
};

let chosen: Zlib | undefined;

export const loadZlib = async (): Promise<Zlib> =>
  (chosen ??= node ? (await import('./node-zlib.ts')).nodeZlib : webZlib);

export const damaged = (cause: unknown): Error =>
  new Error(`The compressed data is damaged or truncated (${(cause as Error).message}).`, { cause });
