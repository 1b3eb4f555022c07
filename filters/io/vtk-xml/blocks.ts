// The bytes of one binary array: a header, and then the data, either plain or in compressed blocks.
import { collect, damaged, DEFLATE_RATIO, loadZlib, webStreamOf } from '../compression/zlib.ts';
import { dataViewOf } from '../files/bytes.ts';
import { type ByteStream, checkAvailable, CHUNK, DecodedStream, inParallel, readBytes } from '../files/streams.ts';

export interface Compressor {
  /** No block grows by more than this. */
  readonly ratio: number;
  load(): Promise<(bytes: Uint8Array, size: number) => Promise<Uint8Array>>;
}

export const compressors: Record<string, Compressor | null> = {
  '': null,
  vtkZLibDataCompressor: { ratio: DEFLATE_RATIO, load: async () => (await loadZlib()).inflateBlock },
  vtkLZ4DataCompressor: {
    ratio: 256,
    async load() {
      const { default: lz4 } = await import('lz4js');
      return async (bytes, size) => {
        const block = new Uint8Array(size);
        if (lz4.decompressBlock(bytes, block, 0, bytes.length, 0) !== size)
          throw new Error('a block has the wrong size');
        return block;
      };
    },
  },
  vtkLZMADataCompressor: {
    ratio: 8000,
    async load() {
      const { default: xz } = await import('xz-decompress');
      return (bytes, size) => collect(new xz.XzReadableStream(webStreamOf([bytes])), size);
    },
  },
};

export interface Encoding {
  readonly headerWidth: number;
  readonly bigEndian: boolean;
  readonly compressor: Compressor | null;
}

export interface Payload {
  readonly byteLength: number;
  readonly stream: ByteStream;
}

async function readHeader(stream: ByteStream, count: number, { headerWidth, bigEndian }: Encoding): Promise<number[]> {
  const view = dataViewOf(await readBytes(stream, count * headerWidth));
  return Array.from({ length: count }, (_, at) =>
    headerWidth === 4 ? view.getUint32(4 * at, !bigEndian) : Number(view.getBigUint64(8 * at, !bigEndian)),
  );
}

export async function openPayload(source: ByteStream, encoding: Encoding): Promise<Payload> {
  const { compressor } = encoding;
  const [first] = await readHeader(source, 1, encoding);
  if (!compressor) return { byteLength: first, stream: source };
  if (first === 0) return { byteLength: 0, stream: new DecodedStream([].values(), 0) };

  const [blockSize, partialSize, ...packedSizes] = await readHeader(source, first + 2, encoding);
  const sizeOf = (block: number): number => (block === first - 1 && partialSize) || blockSize;
  checkAvailable(
    source,
    packedSizes.reduce((sum, size) => sum + size),
  );
  if (packedSizes.some((packed, block) => sizeOf(block) > packed * compressor.ratio)) {
    throw new Error('A compressed block claims more bytes than it can hold.');
  }

  const decompress = await compressor.load();
  // Blocks are small, so they are read and handed on in batches.
  const perBatch = Math.ceil(CHUNK / 2 / Math.max(blockSize, 4096));
  async function* batches(): AsyncGenerator<{ start: number; blocks: Uint8Array[] }> {
    for (let start = 0; start < first; start += perBatch) {
      const sizes = packedSizes.slice(start, start + perBatch);
      const bytes = await readBytes(
        source,
        sizes.reduce((sum, size) => sum + size),
      );
      let at = 0;
      yield { start, blocks: sizes.map((size) => bytes.subarray(at, (at += size))) };
    }
  }
  const unpack = async (packed: Uint8Array, size: number): Promise<Uint8Array> => {
    const bytes = await decompress(packed, size).catch((cause: unknown) => Promise.reject(damaged(cause)));
    if (bytes.length !== size) throw new Error(`A compressed block holds ${bytes.length} bytes, not ${size}.`);
    return bytes;
  };
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const unpacked = inParallel(batches(), 4, ({ start, blocks }) =>
      Promise.all(blocks.map((packed, at) => unpack(packed, sizeOf(start + at)))),
    );
    for await (const blocks of unpacked) yield* blocks;
  }
  const byteLength = (first - 1) * blockSize + sizeOf(first - 1);
  return { byteLength, stream: new DecodedStream(chunks(), byteLength) };
}
