// Whole files, or their tails, that are one encoded stream.
import { asciiOf } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { type ByteStream, chunksOf, CHUNK, DecodedStream, readBytes } from '../files/streams.ts';
import { damaged, DEFLATE_RATIO, loadZlib, type Wrapper } from './zlib.ts';

export type Compression = Wrapper | 'bzip2' | 'hex';

const BZIP2_RATIO = 2 ** 21;

export const mostBytesIn = (packedLength: number, compression?: Compression): number =>
  packedLength * (!compression || compression === 'hex' ? 1 : compression === 'bzip2' ? BZIP2_RATIO : DEFLATE_RATIO);

/** `expected` is the number of bytes that will be read. */
export async function decompressed(
  source: ByteStream,
  compression: Compression,
  expected: number,
): Promise<DecodedStream> {
  const mostBytes = mostBytesIn(source.remaining, compression);
  let unpacked: AsyncIterable<Uint8Array>;
  if (compression === 'bzip2') unpacked = bunzip(source, expected);
  else if (compression === 'hex') unpacked = fromHex(source);
  else unpacked = (await loadZlib()).inflate(chunksOf(source), compression);
  async function* explained(): AsyncGenerator<Uint8Array> {
    try {
      yield* unpacked;
    } catch (cause) {
      throw damaged(cause);
    }
  }
  return new DecodedStream(explained(), mostBytes);
}

export const gzipIn = (file: InputFile): boolean => new Cursor(file).peek(2).join() === '31,139';

export async function* gzipChunks(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  yield* (await loadZlib()).gzip(bytes);
}

async function* fromHex(source: ByteStream): AsyncGenerator<Uint8Array> {
  let carried = '';
  for await (const chunk of chunksOf(source)) {
    const digits = carried + asciiOf(chunk).replaceAll(/\s+/g, '');
    if (/[^\da-f]/i.test(digits)) throw new Error('it has a character that is not a hexadecimal digit');
    carried = digits.slice(digits.length & ~1);
    yield Uint8Array.from({ length: digits.length >> 1 }, (_, at) =>
      Number.parseInt(digits.slice(2 * at, 2 * at + 2), 16),
    );
  }
}

async function* bunzip(source: ByteStream, expected: number): AsyncGenerator<Uint8Array> {
  const { default: bzip2 } = await import('seek-bzip');
  const chunks: Uint8Array[] = [];
  let length = 0;
  const writeByte = (byte: number): void => {
    if (length >= expected + CHUNK) throw new Error('it holds more than the header says');
    if (length % CHUNK === 0) chunks.push(new Uint8Array(CHUNK));
    chunks[chunks.length - 1][length++ % CHUNK] = byte;
  };
  bzip2.decode(await readBytes(source, source.remaining), { writeByte }, true);
  for (let done = 0; done < length; done += CHUNK) yield chunks.shift()!.subarray(0, length - done);
}
