// The bytes of one binary array: a header, and then the data, either plain or in compressed blocks.
import type { Scope } from '../../device/scope.ts';
import { BlockStream, type Codec } from '../compression/blocks.ts';
import { dataViewOf } from '../files/bytes.ts';
import { type ByteStream, readBytes } from '../files/streams.ts';

export const compressors: Record<string, Codec | null> = {
  '': null,
  vtkZLibDataCompressor: 'zlib',
  vtkLZ4DataCompressor: 'lz4',
  vtkLZMADataCompressor: 'lzma',
};

export interface Encoding {
  readonly headerWidth: number;
  readonly bigEndian: boolean;
  readonly compressor: Codec | null;
}

async function readHeader(stream: ByteStream, count: number, { headerWidth, bigEndian }: Encoding): Promise<number[]> {
  const view = dataViewOf(await readBytes(stream, count * headerWidth));
  return Array.from({ length: count }, (_, at) =>
    headerWidth === 4 ? view.getUint32(4 * at, !bigEndian) : Number(view.getBigUint64(8 * at, !bigEndian)),
  );
}

export async function openPayload(
  scope: Scope,
  source: ByteStream,
  encoding: Encoding,
): Promise<{ byteLength: number; stream: ByteStream }> {
  const { compressor } = encoding;
  const [first] = await readHeader(source, 1, encoding);
  if (!compressor || first === 0) return { byteLength: first, stream: source };
  const [blockSize, partialSize, ...lengths] = await readHeader(source, first + 2, encoding);
  const stream = new BlockStream(
    scope,
    source,
    compressor,
    lengths,
    (block) => (block === first - 1 && partialSize) || blockSize,
  );
  return { byteLength: stream.remaining, stream };
}
