// PLOT3D files do not say how they are laid out. Of all the layouts, this finds the one that gives a file's size.
import { type Triple, triple } from '../../data/grids.ts';
import { type ElementType, typedArrayOf } from '../../worklet/element-types.ts';
import { Growing } from '../assemble/id-lists.ts';
import { narrowest } from '../assemble/precision.ts';
import { asciiOf, dataViewOf } from '../files/bytes.ts';
import { Cursor, quote } from '../files/cursor.ts';
import { scanDecimals } from '../files/decimal.ts';
import type { InputFile } from '../files/file-system.ts';
import { parseNumber } from '../files/text.ts';
import { decodedArray, type StoredArray } from '../volume/arrays.ts';
import { readSlab } from '../volume/streamed.ts';
import { productOf } from '../volume/strides.ts';

/** One way to take a file. Places count bytes, or in text they count numbers. */
interface Encoding {
  readonly size: number;
  readonly integer: number;
  readonly real: number;
  /** The width of the length before and after each Fortran record. */
  readonly marker: number;
  integerAt(place: number): number;
  arrayAt(place: number, shape: number[], whole?: boolean): StoredArray;
}

export interface Block {
  readonly dimensions: Triple;
  /** The coordinates or the variables, one after the other. */
  readonly values: StoredArray;
  /** A grid's IBLANK, or a solution's Mach number, angle of attack, Reynolds number and time. */
  readonly extra?: StoredArray;
}

const MOST_REPEATS = 2 ** 26;

function textEncoding(file: InputFile): Encoding {
  const cursor = Cursor.atText(file);
  const all = new Growing(Float64Array);
  const batch = new Float64Array(4096);
  while (cursor.skipSpace() !== undefined) {
    const count = scanDecimals(cursor, batch, 0, batch.length);
    for (let at = 0; at < count; at++) all.push(batch[at]);
    // Fortran may write commas, and 3*0.5 for three equal values.
    for (const word of count > 0 ? [] : cursor.word()!.split(',').filter(Boolean)) {
      const [, repeats = 1, text] = /^(?:(\d+)\*)?(.*)$/s.exec(word)!;
      const value = parseNumber(text);
      if (value === undefined) throw cursor.error(`A number is expected, not ${quote(word)}.`);
      if (all.length + Number(repeats) > file.size + MOST_REPEATS)
        throw cursor.error(`${quote(word)} repeats too often.`);
      for (let left = Number(repeats); left > 0; left--) all.push(value);
    }
  }
  const reals = narrowest(all.values);
  return {
    size: all.length,
    integer: 1,
    real: 1,
    marker: 0,
    integerAt: (place) => all.values[place],
    arrayAt(place, shape, whole) {
      const type = whole ? 'int32' : reals instanceof Float32Array ? 'float32' : 'float64';
      const part = reals.subarray(place, place + productOf(shape));
      return decodedArray(type, shape, () => (whole ? new typedArrayOf.int32(part) : part));
    },
  };
}

function* encodingsOf(file: InputFile): Generator<Encoding> {
  const cursor = new Cursor(file);
  if (/^(\xef\xbb\xbf)?[\s -~]*$/.test(asciiOf(cursor.peek(64)))) return yield textEncoding(file);
  for (const marker of [4, 0]) {
    for (const bigEndian of [false, true]) {
      for (const [real, type] of [[4, 'float32'] as const, [8, 'float64'] as const]) {
        const integerAt = (place: number): number => {
          if (place + 4 > file.size) return NaN;
          cursor.position = place;
          return dataViewOf(cursor.take(4)).getInt32(0, !bigEndian);
        };
        const arrayAt = (place: number, shape: number[], whole = false): StoredArray => {
          const layout = { type: (whole ? 'int32' : type) as ElementType, shape, bigEndian };
          return { ...layout, read: (slices, into) => readSlab(new Cursor(file, place), layout, slices, into) };
        };
        yield { size: file.size, integer: 4, real, marker, integerAt, arrayAt };
      }
    }
  }
}

/** The blocks, and how much of the file is left over. Undefined if the file cannot be laid out so. */
function attempt(
  encoding: Encoding,
  kind: 'grid' | 'blanked' | 'solution',
  many: boolean,
  rank: number,
): [Block[], number] | undefined {
  const { size, integer, real, marker } = encoding;
  let [place, fits] = [0, true];
  const record = (length: number): number => {
    fits &&= place + length + 2 * marker <= size && (!marker || encoding.integerAt(place) === length);
    place += length + 2 * marker;
    return place - length - marker;
  };
  const isCount = (value: number): boolean => Number.isInteger(value) && value > 0;
  const count = many ? encoding.integerAt(record(integer)) : 1;
  if (!isCount(count)) return undefined;
  const sizesAt = record(count * rank * integer);
  const blocks: Block[] = [];
  while (fits && blocks.length < count) {
    const dimensions = triple((axis) =>
      axis < rank ? encoding.integerAt(sizesAt + (blocks.length * rank + axis) * integer) : 1,
    );
    if (!dimensions.every(isCount)) return undefined;
    const [shape, points] = [dimensions.toReversed(), productOf(dimensions)];
    const conditions = kind === 'solution' ? encoding.arrayAt(record(4 * real), [4]) : undefined;
    const variables = conditions ? rank + 2 : rank;
    const start = record(points * (variables * real + (kind === 'blanked' ? integer : 0)));
    const blanks = kind === 'blanked' ? encoding.arrayAt(start + points * variables * real, shape, true) : undefined;
    blocks.push({ dimensions, values: encoding.arrayAt(start, [variables, ...shape]), extra: conditions ?? blanks });
  }
  return fits ? [blocks, size - place] : undefined;
}

function* layoutsOf(file: InputFile, kinds: ('grid' | 'blanked' | 'solution')[]): Generator<[Block[], number]> {
  for (const encoding of encodingsOf(file)) {
    for (const kind of kinds) {
      for (const rank of [3, 2])
        yield* [true, false].map((many) => attempt(encoding, kind, many, rank)).filter((found) => !!found);
    }
  }
}

export function gridBlocks(file: InputFile): Block[] {
  for (const [blocks, left] of layoutsOf(file, ['grid', 'blanked'])) if (left === 0) return blocks;
  throw new Error("No layout of a PLOT3D grid gives its size. It is truncated, or it has another 'format'.");
}

/** Some programs add a little at the end of a solution, so the layout that leaves least over is taken. */
export function solutionBlocks(file: InputFile, grid: readonly Block[]): Block[] {
  const sizesOf = (blocks: readonly Block[]): string =>
    blocks.map(({ dimensions }) => dimensions.join(' × ')).join(', ');
  const fitting = [...layoutsOf(file, ['solution'])].filter(
    ([blocks, left]) => sizesOf(blocks) === sizesOf(grid) && left < file.size / 8,
  );
  if (fitting.length > 0) return fitting.sort((a, b) => a[1] - b[1])[0][0];
  throw new Error(`It is truncated, or it is not a PLOT3D solution for a grid of ${sizesOf(grid.slice(0, 8))}.`);
}
