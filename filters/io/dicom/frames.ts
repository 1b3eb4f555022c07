// What the header of a DICOM file says of each of its frames.
import dicom, { type DataSet } from 'dicom-parser';
import { node } from '../../device/platform.ts';
import { asciiOf } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { readBytes } from '../files/streams.ts';

export const PIXELS = 'x7fe00010';
const IMPLICIT = '1.2.840.10008.1.2';
const HEADER_GUESS = 2 ** 16;

/** How the pixels of a frame are stored. */
export interface Storage {
  readonly rows: number;
  readonly columns: number;
  readonly samples: number;
  readonly bitsAllocated: number;
  readonly bitsStored: number;
  readonly signed: boolean;
}

export interface Frame extends Storage {
  /** Its file within the folder, and its number within that. */
  readonly name: string;
  readonly index: number;
  readonly series: { readonly uid: string; readonly number: string; readonly description: string };
  /** Sorts the frames that share a position. */
  readonly order: readonly number[];
  readonly position?: number[];
  readonly orientation?: number[];
  /** Between rows, between columns and between slices. */
  readonly spacing: readonly (number | undefined)[];
  /** Each frame's distance from the position, in a radiotherapy dose. */
  readonly shift?: number;
  readonly slope: number;
  readonly intercept: number;
  readonly units?: string;
}

/** Old files lack the preamble, and start with a tag of group 8. */
export function isDicom(file: InputFile): boolean {
  const start = new Cursor(file).peek(132);
  return asciiOf(start.subarray(128)) === 'DICM' || (start.length === 132 && start[0] === 8 && start[1] === 0);
}

function inflater(bytes: Uint8Array, position: number): Uint8Array {
  if (!node) throw new Error('Only Node can read deflated DICOM.');
  return Buffer.concat([
    bytes.subarray(0, position),
    node.getBuiltinModule('node:zlib').inflateRawSync(bytes.subarray(position)),
  ]);
}

function parse(bytes: Uint8Array, untilTag?: string): DataSet {
  const TransferSyntaxUID = /^[A-Z]{2}$/.test(asciiOf(bytes.subarray(4, 6))) ? `${IMPLICIT}.1` : IMPLICIT;
  try {
    return dicom.parseDicom(bytes, { untilTag, TransferSyntaxUID, inflater });
  } catch (thrown) {
    // The library throws strings, alone or within an object.
    const cause = (thrown as { exception?: unknown }).exception ?? thrown;
    throw new Error(`The DICOM data is damaged or truncated (${String(cause).replace(/^dicomParser\S*:? /, '')}).`, {
      cause,
    });
  }
}

export const parseWhole = async (file: InputFile): Promise<DataSet> =>
  parse(await readBytes(new Cursor(file), file.size));

async function parseHeader(file: InputFile): Promise<DataSet> {
  try {
    const header = parse(await readBytes(new Cursor(file), Math.min(file.size, HEADER_GUESS)), PIXELS);
    if (header.elements[PIXELS] && !header.string('x00020010')?.endsWith('.99')) return header;
  } catch {
    // The header is longer than the guess, or reading it all will fail again.
  }
  return parseWhole(file);
}

const itemOf = (parent: DataSet | undefined, tag: string, index = 0): DataSet | undefined =>
  parent?.elements[tag]?.items?.[index]?.dataSet;

function numbersIn(owner: DataSet | undefined, tag: string, count?: number): number[] | undefined {
  const text = owner?.string(tag);
  const numbers = text ? text.split('\\').map(Number) : undefined;
  if (!numbers || (numbers.every(Number.isFinite) && numbers.length === (count ?? numbers.length))) return numbers;
  throw new Error(`The tag (${tag.slice(1, 5)},${tag.slice(5)}) must hold ${count ?? 'only'} numbers, not '${text}'.`);
}

/** None for a file without pixels, such as a report or a directory. */
export async function framesOf(file: InputFile, name: string): Promise<Frame[]> {
  const top = await parseHeader(file);
  const [rows = 0, columns = 0, samples = 1, bitsAllocated = 0, bitsStored = bitsAllocated, signed] = [
    'x00280010',
    'x00280011',
    'x00280002',
    'x00280100',
    'x00280101',
    'x00280103',
  ].map((tag) => top.uint16(tag));
  if (!top.elements[PIXELS] && rows > 0)
    throw new Error('The pixels are missing, or are floats, which are not supported.');
  if (!top.elements[PIXELS]) return [];
  if (
    ![1, 8, 16, 32].includes(bitsAllocated) ||
    bitsStored < 1 ||
    bitsStored > bitsAllocated ||
    !(rows * columns * samples)
  ) {
    throw new Error(
      `It cannot have ${columns} × ${rows} pixels of ${samples} × ${bitsStored} bits in ${bitsAllocated}.`,
    );
  }
  const [count] = numbersIn(top, 'x00280008', 1) ?? [1];
  if (!Number.isInteger(count) || count < 1 || count > file.size) throw new Error(`It cannot hold ${count} frames.`);
  const [uid, number, description] = ['x0020000e', 'x00200011', 'x0008103e'].map((tag) => top.string(tag) ?? '');
  const shifts = numbersIn(top, 'x3004000c');

  return Array.from({ length: count }, (_, index) => {
    // An enhanced file keeps a tag in a group for this frame, or in one for all frames.
    const find = (group: string, tag: string, length = 1): number[] | undefined =>
      numbersIn(itemOf(itemOf(top, 'x52009230', index), group), tag, length) ??
      numbersIn(itemOf(itemOf(top, 'x52009229'), group), tag, length) ??
      numbersIn(top, tag, length);
    const [betweenRows, betweenColumns] = find('x00289110', 'x00280030', 2) ?? numbersIn(top, 'x00181164', 2) ?? [];
    const thickness = count > 1 ? find('x00289110', 'x00180050') : undefined;
    // Where the plane is in pixels, a gap in millimetres would mean nothing.
    const betweenSlices = betweenRows ? (find('x00289110', 'x00180088') ?? thickness) : undefined;
    return {
      name,
      index,
      series: { uid, number, description },
      order: [...['x00200100', 'x00200013'].map((tag) => numbersIn(top, tag)?.[0] ?? 0), index],
      rows,
      columns,
      samples,
      bitsAllocated,
      bitsStored,
      signed: signed === 1,
      position: find('x00209113', 'x00200032', 3),
      orientation: find('x00209116', 'x00200037', 6),
      spacing: [betweenRows, betweenColumns, betweenSlices?.[0]],
      shift: shifts && shifts[index] - shifts[0],
      slope: (find('x00289145', 'x00281053') ?? numbersIn(top, 'x3004000e', 1))?.[0] || 1,
      intercept: find('x00289145', 'x00281052')?.[0] ?? 0,
      units: top.string('x00080060') === 'CT' ? 'HU' : undefined,
    };
  });
}
