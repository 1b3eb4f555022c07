// The pixels of one frame, in any of the usual transfer syntaxes.
import dicom, { type DataSet, type Element } from 'dicom-parser';
import { type ElementType, type TypedArray, viewAs } from '../../worklet/element-types.ts';
import { lookUp } from '../errors.ts';
import { dataViewOf, swapBytes } from '../files/bytes.ts';
import { copyStrided } from '../volume/strides.ts';
import { type Frame, PIXELS, type Storage } from './frames.ts';

const BIG_ENDIAN = '1.2.840.10008.1.2.2';

type Decode = (bytes: Uint8Array, frame: Frame) => Uint8Array | Promise<Uint8Array>;

export const storedTypeOf = ({ signed, bitsAllocated }: Storage): ElementType =>
  `${signed ? '' : 'u'}int${Math.max(bitsAllocated, 8)}` as ElementType;

function compiled(load: () => Promise<typeof import('@cornerstonejs/codec')>, name: string): Decode {
  let library: ReturnType<typeof import('@cornerstonejs/codec').default> | undefined;
  return async (bytes) => {
    library ??= load().then((codec) => codec.default({ print() {}, printErr() {} }));
    const decoder = new (await library)[name]();
    try {
      decoder.getEncodedBuffer(bytes.length).set(bytes);
      decoder.decode();
      return new Uint8Array(decoder.getDecodedBuffer());
    } finally {
      decoder.delete();
    }
  };
}

const jpeg = compiled(() => import('@cornerstonejs/codec-libjpeg-turbo-8bit/decodewasmjs'), 'JPEGDecoder');
const jpegLs = compiled(() => import('@cornerstonejs/codec-charls/decodewasmjs'), 'JpegLSDecoder');
const jpeg2000 = compiled(() => import('@cornerstonejs/codec-openjpeg/decodewasmjs'), 'J2KDecoder');
const losslessJpeg: Decode = async (bytes) => {
  const { Decoder } = await import('jpeg-lossless-decoder-js');
  return new Uint8Array(new Decoder().decompress(new Uint8Array(bytes).buffer, 0, bytes.length));
};

/** Each byte of each sample is a segment of runs, with the highest byte first. */
const runLengths: Decode = (bytes, { rows, columns, samples, bitsAllocated }) => {
  const [view, width, pixels] = [dataViewOf(bytes), bitsAllocated / 8, rows * columns];
  const segments = width * samples;
  if (view.getUint32(0, true) !== segments || pixels * segments > 64 * bytes.length)
    throw new Error('its segments do not fit the image');
  const result = new Uint8Array(pixels * segments);
  for (let segment = 0; segment < segments; segment++) {
    let from = view.getUint32(4 + 4 * segment, true);
    for (let to = segment - 2 * (segment % width) + width - 1; to < result.length;) {
      const header = view.getInt8(from++);
      for (let left = header === -128 ? 0 : Math.abs(header) + 1; left > 0; left--, to += segments) {
        result[to] = view.getUint8(header < 0 && left > 1 ? from : from++);
      }
    }
  }
  return result;
};

/** By what follows 1.2.840.10008.1.2. in the transfer syntax. */
const decoders: Record<string, Decode> = {
  '4.50': jpeg,
  '4.57': losslessJpeg,
  '4.70': losslessJpeg,
  '4.80': jpegLs,
  '4.81': jpegLs,
  '4.90': jpeg2000,
  '4.91': jpeg2000,
  '4.201': jpeg2000,
  '4.202': jpeg2000,
  '4.203': jpeg2000,
  '5': runLengths,
};

function packedFrame(data: DataSet, element: Element, index: number): Uint8Array {
  const [count, fragments] = [data.intString('x00280008') ?? 1, element.fragments!.length];
  if (count === fragments) return dicom.readEncapsulatedPixelDataFromFragments(data, element, index) as Uint8Array;
  if (count === 1) return dicom.readEncapsulatedPixelDataFromFragments(data, element, 0, fragments) as Uint8Array;
  const offsets = element.basicOffsetTable?.length
    ? element.basicOffsetTable
    : dicom.createJPEGBasicOffsetTable(data, element);
  return dicom.readEncapsulatedImageFrame(data, element, index, offsets) as Uint8Array;
}

async function decoded(data: DataSet, frame: Frame, syntax: string): Promise<Uint8Array> {
  const decode = lookUp(decoders, syntax.replace('1.2.840.10008.1.2.', ''));
  if (!decode) throw new Error(`The transfer syntax ${syntax} is not supported.`);
  try {
    return await decode(packedFrame(data, data.elements[PIXELS], frame.index), frame);
  } catch (cause) {
    throw new Error(`The compressed pixels are damaged${cause instanceof Error ? ` (${cause.message})` : ''}.`, {
      cause,
    });
  }
}

function plain(data: DataSet, { index, bitsAllocated }: Frame, count: number): Uint8Array {
  const { dataOffset, length } = data.elements[PIXELS];
  const all = data.byteArray.subarray(dataOffset, dataOffset + length);
  const size = (count * bitsAllocated) / 8;
  if ((index + 1) * size > all.length)
    throw new Error(`The file is truncated: frame ${index + 1} needs ${Math.ceil(size)} bytes.`);
  if (bitsAllocated > 1) return new Uint8Array(all.subarray(index * size, (index + 1) * size));
  return Uint8Array.from(
    { length: count },
    (_, at) => (all[Math.floor((index * count + at) / 8)] >> ((index * count + at) % 8)) & 1,
  );
}

/** The stored values, with the samples of a pixel side by side. Colours are RGB. */
export async function pixelsOf(data: DataSet, frame: Frame): Promise<TypedArray> {
  const { rows, columns, samples, bitsStored, signed } = frame;
  const count = rows * columns * samples;
  const syntax = data.string('x00020010') ?? '';
  const compressed = !!data.elements[PIXELS].encapsulatedPixelData;
  const bytes = compressed ? await decoded(data, frame, syntax) : plain(data, frame, count);
  const type = storedTypeOf(frame);
  let values = viewAs(
    type,
    bytes.buffer,
    0,
    Math.floor(bytes.length / Math.ceil(frame.bitsAllocated / 8)),
  ) as Int32Array;
  // A codec gives single bytes for eight bits or fewer, whatever was allocated.
  if (values.length < count && bytes.length === count) {
    values = viewAs(type, new ArrayBuffer(count * values.BYTES_PER_ELEMENT)) as Int32Array;
    values.set(bytes);
  }
  if (values.length !== count) throw new Error(`A frame has ${values.length} values, not ${count}.`);
  if (syntax === BIG_ENDIAN) swapBytes(values);

  const spare = 32 - bitsStored;
  if (bitsStored < 8 * values.BYTES_PER_ELEMENT) {
    for (let at = 0; at < count; at++)
      values[at] = signed ? (values[at] << spare) >> spare : (values[at] << spare) >>> spare;
  }
  if (samples > 1 && !compressed && data.uint16('x00280006') === 1) {
    copyStrided(values.slice(), [rows * columns, samples], [1, rows * columns], values);
  }
  if (samples === 3 && data.string('x00280004')?.startsWith('YBR_FULL') && !syntax.endsWith('.4.50')) toRgb(values);
  return values;
}

function toRgb(values: Int32Array): void {
  const rgb = new Uint8ClampedArray(3);
  for (let at = 0; at < values.length; at += 3) {
    const [y, blue, red] = [values[at], values[at + 1] - 128, values[at + 2] - 128];
    rgb.set([y + 1.402 * red, y - 0.344136 * blue - 0.714136 * red, y + 1.772 * blue]);
    values.set(rgb, at);
  }
}
