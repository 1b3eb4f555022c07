// Arrays whose values follow each other in a file, plain or compressed.
import { byteSizeOf, type ElementType, type TypedArray, typedArrayOf } from '../../worklet/element-types.ts';
import { type Compression, decompressed, mostBytesIn } from '../compression/streams.ts';
import { fillBinary } from '../files/binary.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { type ByteStream, checkAvailable, CHUNK, DecodedStream, skipBytes } from '../files/streams.ts';
import { readText } from '../files/text.ts';
import type { Reading } from '../reading.ts';
import { countsOf, decodedArray, offsetsOf, type Slice, type StoredArray } from './arrays.ts';
import { copyStrided, productOf, stridesOf } from './strides.ts';

export interface Layout {
  readonly type: ElementType;
  readonly shape: readonly number[];
  readonly bigEndian?: boolean;
}

/** Reads a part of the array that starts where the stream stands. */
export async function readSlab(
  stream: ByteStream,
  { type, shape, bigEndian = false }: Layout,
  slices: readonly Slice[],
  into: TypedArray,
): Promise<void> {
  const [width, strides, counts] = [byteSizeOf(type), stridesOf(shape), countsOf(slices)];
  const steps = slices.map(({ step }, axis) => step * strides[axis]);

  // The axes from `split` on are read in one go: `span` values, of which `size` are wanted.
  let [split, span, size] = [shape.length, 1, 1];
  for (; split > 0; split--) {
    const wider = span + (counts[split - 1] - 1) * steps[split - 1];
    if (wider !== size * counts[split - 1] && wider * width > CHUNK) break;
    [span, size] = [wider, size * counts[split - 1]];
  }
  const first = slices.reduce((sum, { start }, axis) => (axis < split ? sum : sum + start * strides[axis]), 0);
  const scratch = span > size ? new typedArrayOf[type](span) : undefined;
  let [position, at] = [0, 0];
  for (const offset of offsetsOf(slices.slice(0, split), strides)) {
    const part = into.subarray(at, (at += size));
    await skipBytes(stream, (first + offset - position) * width);
    await fillBinary(stream, scratch ?? part, bigEndian);
    if (scratch) copyStrided(scratch, counts.slice(split), steps.slice(split), part);
    position = first + offset + span;
  }
}

export interface Place {
  /** An open file, or the name of one beside the header. */
  readonly file: InputFile | string;
  /** Where the data starts. Default 0. With `'end'`, it ends with the file. */
  readonly start?: number | 'end';
  /** Lines of text to pass after `start`, and then bytes, which count after decompression. */
  readonly lines?: number;
  readonly skip?: number;
  readonly encoding?: Compression | 'text';
}

/** Checks at once that the file can hold the array. */
export async function arrayInFile(reading: Reading, layout: Layout, place: Place): Promise<StoredArray> {
  const { type, shape } = layout;
  const { file, start = 0, lines = 0, skip = 0, encoding } = place;
  const length = productOf(shape);
  const byteLength = length * byteSizeOf(type);
  const withCursor = <T>(use: (cursor: Cursor) => Promise<T>): Promise<T> => {
    const useFile = (open: InputFile): Promise<T> => {
      const cursor = new Cursor(open, start === 'end' ? Math.max(open.size - byteLength, 0) : start);
      for (let left = lines; left > 0 && cursor.remaining > 0; left--) cursor.line();
      return use(cursor);
    };
    return typeof file === 'string' ? reading.companion(file, useFile) : useFile(file);
  };

  await withCursor(async ({ remaining }) => {
    if (encoding === 'text') checkAvailable({ remaining }, skip + 2 * length - 1);
    else checkAvailable({ remaining: mostBytesIn(remaining, encoding) }, skip + byteLength);
  });
  if (encoding === 'text') {
    return decodedArray(type, shape, () =>
      withCursor(async (cursor) => {
        cursor.position += skip;
        const column = await readText(reading.scope, cursor, type, length);
        if (cursor.skipSpace() === undefined) return column.view();
        throw cursor.error(`There are more than the ${length} numbers that the header gives.`);
      }),
    );
  }
  const read: StoredArray['read'] = (slices, into) =>
    withCursor(async (cursor) => {
      const stream = encoding ? await decompressed(cursor, encoding, skip + byteLength) : cursor;
      try {
        await skipBytes(stream, skip);
        await readSlab(stream, layout, slices, into);
        if (stream instanceof DecodedStream && into.length === length) await stream.finish();
      } finally {
        if (stream instanceof DecodedStream) await stream.close();
      }
    });
  return { type, shape, read };
}
