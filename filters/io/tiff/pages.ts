// The pages of a TIFF file, as arrays of rows, columns and samples.
import { GeoTIFF, type GeoTIFFImage } from 'geotiff';
import { byteSizeOf, type ElementType, elementTypes, type TypedArray } from '../../worklet/element-types.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { checkAvailable } from '../files/streams.ts';
import { decodedArray, type StoredArray } from '../volume/arrays.ts';
import { type Layout, readSlab } from '../volume/streamed.ts';
import { bitsOf, productOf } from '../volume/strides.ts';

export interface Page {
  readonly image: GeoTIFFImage;
  readonly array: StoredArray;
  /** Where the values start, if they are stored as they are and in one run. */
  readonly start?: number;
}

const Y_CB_CR = 6;
const PREDICTOR_TAG = 317;
const Predictor = { differences: 2, floats: 3 };
/** The library reads a little past what it needs. */
const SLACK = 2 ** 16;

function sourceOf(file: InputFile): Parameters<typeof GeoTIFF.fromSource>[0] {
  const fetchSlice = async ({ offset, length }: { offset: number; length: number }) => {
    checkAvailable({ remaining: file.size + (offset < file.size ? SLACK : 0) }, offset + length);
    const bytes = new Uint8Array(length);
    await file.read(offset, bytes.subarray(0, file.size - offset));
    return { offset, length, data: bytes.buffer };
  };
  return {
    fileSize: file.size,
    fetchSlice,
    fetch: (slices) => Promise.all(slices.map(async (slice) => (await fetchSlice(slice)).data)),
    close: async () => {},
  };
}

/** Without previews and the levels of a pyramid. */
export async function pagesOf(file: InputFile): Promise<Page[]> {
  const tiff = await GeoTIFF.fromSource(sourceOf(file));
  // What the library defers, it reads as little-endian whatever the file says.
  tiff.parser.eager = true;
  const pages: Page[] = [];
  const seen = new Set([0]);
  for (let next = tiff.firstIFDOffset; next !== 0;) {
    if (seen.has(next)) throw new Error('Its pages refer to each other in a circle.');
    const image = await tiff.getImage(seen.add(next).size - 2);
    next = image.fileDirectory.nextIFDByteOffset;
    if (!(Number(await image.fileDirectory.loadValue('NewSubfileType')) & 1)) pages.push(await pageOf(file, image));
  }
  if (pages.length === 0) throw new Error('It has no pages.');
  return pages;
}

export const plainArray = (file: InputFile, layout: Layout, start: number): StoredArray => ({
  ...layout,
  read: (slices, into) => readSlab(new Cursor(file, start), layout, slices, into),
});

function typeOf(image: GeoTIFFImage): ElementType {
  const [format, bits] = [image.getSampleFormat(), image.getBitsPerSample()];
  const name = `${['', 'uint', 'int', 'float'][format]}${Math.max(format === 3 ? 32 : 8, 2 ** Math.ceil(Math.log2(bits)))}`;
  const type = elementTypes.find((candidate) => candidate === name);
  if (!type) throw new Error(`Samples of ${bits} bits in the format ${format} are not supported.`);
  return type;
}

async function pageOf(file: InputFile, image: GeoTIFFImage): Promise<Page> {
  const tags = image.fileDirectory;
  const [type, shape] = [typeOf(image), [image.getHeight(), image.getWidth(), image.getSamplesPerPixel()]];
  const numbers = async (
    tag: 'TileOffsets' | 'StripOffsets' | 'TileByteCounts' | 'StripByteCounts',
  ): Promise<number[]> => Array.from(((await tags.loadValue(tag)) ?? []) as number[], Number);
  const offsets = await numbers(image.isTiled ? 'TileOffsets' : 'StripOffsets');
  const lengths = await numbers(image.isTiled ? 'TileByteCounts' : 'StripByteCounts');
  const planes = image.planarConfiguration === 2 ? shape[2] : 1;
  const parts = planes * Math.ceil(shape[0] / image.getTileHeight()) * Math.ceil(shape[1] / image.getTileWidth());
  if (!(parts > 0 && parts <= Math.min(offsets.length, lengths.length))) {
    throw new Error(`A page of ${shape[1]} × ${shape[0]} pixels cannot be stored in ${offsets.length} parts.`);
  }
  const end = offsets.reduce((last, offset, at) => Math.max(last, offset + lengths[at]), 0);
  if (end > file.size) throw new Error(`The file is truncated: it has ${file.size} bytes, and a page ends at ${end}.`);

  const isColourDifference = tags.getValue('PhotometricInterpretation') === Y_CB_CR;
  const stored = (tags.getValue('Compression') ?? 1) === 1 && image.getBitsPerSample() === 8 * byteSizeOf(type);
  const inOneRun = offsets.every((offset, at) => at === 0 || offset === offsets[at - 1] + lengths[at - 1]);
  if (stored && inOneRun && planes === 1 && !image.isTiled && !isColourDifference) {
    checkAvailable({ remaining: end - offsets[0] }, productOf(shape) * byteSizeOf(type));
    return {
      image,
      start: offsets[0],
      array: plainArray(file, { type, shape, bigEndian: !image.littleEndian }, offsets[0]),
    };
  }
  // The library undoes a predictor as if every file were little-endian.
  const predictor = image.littleEndian ? 1 : await tags.loadValue('Predictor');
  if (predictor === Predictor.floats) image.littleEndian = true;
  if (predictor === Predictor.differences) {
    tags.actualizedFields.set(PREDICTOR_TAG, 1);
    const decode = async (): Promise<TypedArray> =>
      summed(await image.readRasters({ interleave: true }), shape, image.getTileWidth());
    return { image, array: decodedArray(type, shape, decode) };
  }
  const decode = (): Promise<TypedArray> =>
    isColourDifference ? image.readRGB({ interleave: true }) : image.readRasters({ interleave: true });
  return { image, array: decodedArray(type, shape, decode) };
}

/** Adds each sample's left neighbour within its tile, as integers. */
function summed(values: TypedArray, [, columns, samples]: readonly number[], tileWidth: number): TypedArray {
  const bits = bitsOf(values);
  for (let at = 0; at < bits.length; at++)
    if ((Math.floor(at / samples) % columns) % tileWidth > 0) bits[at] += bits[at - samples];
  return values;
}
