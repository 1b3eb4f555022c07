// Reads NRRD, with the data after the header or in other files.
import type { Data } from '../../data/data.ts';
import { type Triple, triple } from '../../data/grids.ts';
import { byteSizeOf } from '../../worklet/element-types.ts';
import { decodeExtras, EXTRAS } from '../assemble/extras.ts';
import { asTriple } from '../assemble/grids.ts';
import { Cursor, quote } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { Header } from '../files/header.ts';
import { parseNumbers } from '../files/text.ts';
import type { Reading } from '../reading.ts';
import { reversedArray, type StoredArray } from '../volume/arrays.ts';
import { dimensionsOf, evenTimes, readImage } from '../volume/axes.ts';
import { imageLattice, type Lattice } from '../volume/lattice.ts';
import { arrayInFiles, listedFiles, numberedFiles } from '../volume/slice-files.ts';
import { arrayInFile, type Place } from '../volume/streamed.ts';
import { types } from './names.ts';

const encodings: Record<string, Place['encoding'] | null> = {
  raw: null,
  gzip: 'gzip',
  gz: 'gzip',
  bzip2: 'bzip2',
  bz2: 'bzip2',
  ascii: 'text',
  text: 'text',
  txt: 'text',
  hex: 'hex',
};

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const cursor = Cursor.atText(file);
  if (!/^NRRD000[1-5]\s*$/.test(cursor.line() ?? '')) throw new Error('It must start with NRRD0001 to NRRD0005.');
  const [header, pairs] = [new Header(), new Header()];
  const list: string[] = [];
  for (let line; (line = cursor.line()?.trim());) {
    if (/^LIST\b/.test(header.text('data file') ?? '')) list.push(line);
    else if (/^[^#:][^:]*:=/.test(line)) pairs.add(line, ':=');
    else if (!line.startsWith('#') && !header.add(line, ':')) throw new Error(`${quote(line)} is not a header line.`);
  }

  const sizes = header.sizes('sizes', header.count('dimension'));
  let array = await arrayOf(header, sizes, list, cursor, reading);
  const directions = header.text('space directions') === undefined ? undefined : vectorsOf(header, 'space directions');
  if (directions && directions.length !== sizes.length)
    throw new Error("Each axis needs one of the 'space directions'.");
  const letters = lettersOf(header, sizes, directions);
  const space = header
    .text('space')
    ?.toLowerCase()
    .replace(/-?t(ime)?$/, '');
  const frame = /^(ras|las|lps|(right|left)-(anterior|posterior)-superior)$/.test(space ?? '') ? 'LPS' : undefined;
  const signs: Triple = frame
    ? [space!.startsWith('r') ? -1 : 1, /^.as$|anterior/.test(space!) ? -1 : 1, 1]
    : [1, 1, 1];

  // As in VTK, a left-handed volume without directions has its top row first.
  if (space === '3d-left-handed' && !directions && letters.includes('y')) {
    array = reversedArray(array, sizes.length - 1 - letters.indexOf('y'));
  }

  const { about, marks, others } = await decodeExtras(reading.scope, pairs.text(EXTRAS));
  const timeAxis = letters.indexOf('t');
  const data = await readImage(reading, array, letters.toReversed().join(''), {
    lattice: latticeOf(header, sizes, letters, directions, signs),
    field: { units: header.text('sample units'), ...marks[0] },
    others,
    times: evenTimes(sizes[timeAxis], 0, directions?.[timeAxis]?.[3] ?? header.numbers('spacings')?.[timeAxis]),
    axisUnits: unitsOf(header, letters),
    frame,
  });
  return { ...about, ...data, axisUnits: about.axisUnits ?? data.axisUnits };
}

function arrayOf(
  header: Header,
  sizes: number[],
  list: string[],
  cursor: Cursor,
  reading: Reading,
): Promise<StoredArray> {
  const type = header.choice('type', types);
  const encoding = header.choice('encoding', encodings) ?? undefined;
  const orderless = encoding === 'text' || byteSizeOf(type) === 1;
  const bigEndian = !orderless && header.choice('endian', { little: false, big: true });
  const layout = { type, shape: sizes.toReversed(), bigEndian };

  const atEnd = header.text('byte skip') === '-1';
  if (atEnd && encoding) throw new Error("A 'byte skip' of -1 needs the encoding raw.");
  const place = atEnd
    ? { start: 'end' as const }
    : { encoding, lines: header.count('line skip', 0), skip: header.count('byte skip', 0) };
  const name = header.text('data file');
  if (name === undefined) return arrayInFile(reading, layout, { file: cursor.file, start: cursor.position, ...place });
  const files = /^LIST\b/.test(name) ? listedFiles(list) : (numberedFiles(name) ?? listedFiles([name]));
  return arrayInFiles(reading, layout, files, place);
}

/** Each is `(x,y,z)` or `none`. */
function vectorsOf(header: Header, key: string): (number[] | undefined)[] {
  return Array.from(header.required(key).matchAll(/\(([^()]*)\)|\S+/g), ([word, inside]) => {
    if (word.toLowerCase() === 'none') return undefined;
    const vector = parseNumbers(`'${key}'`, (inside ?? word).replaceAll(',', ' '), 1, 2, 3, 4);
    return vector.every(Number.isNaN) ? undefined : vector;
  });
}

/** What each axis runs along, fastest first. */
function lettersOf(header: Header, sizes: number[], directions?: (number[] | undefined)[]): string[] {
  const kinds = header.text('kinds')?.toLowerCase().split(/\s+/) ?? [];
  const spacings = header.numbers('spacings', sizes.length);
  const free = kinds.includes('time') ? ['x', 'y', 'z'] : ['x', 'y', 'z', 't'];
  return sizes.map((size, axis) => {
    const kind = /^(\?+|none|)$/.test(kinds[axis] ?? '') ? undefined : kinds[axis];
    if (kind === 'time' && kinds.indexOf('time') === axis) return 't';
    let inSpace = !(axis === 0 && size <= 9 && (sizes.length > 3 || (sizes.length > 1 && Number.isNaN(spacings?.[0]))));
    if (directions) inSpace = !!directions[axis];
    else if (kind) inSpace = kind === 'domain' || kind === 'space';
    const letter = inSpace ? free.shift() : 'c';
    if (!letter) throw new Error('It has more than three axes in space and one in time.');
    return letter;
  });
}

function latticeOf(
  header: Header,
  sizes: number[],
  letters: string[],
  directions: (number[] | undefined)[] | undefined,
  signs: Triple,
): Lattice {
  const dimensions = dimensionsOf(letters.join(''), sizes);
  const axes = triple((axis) => letters.indexOf('xyz'[axis]));
  const oriented = (vector: number[] = []): Triple => triple((row) => signs[row] * (vector[row] ?? 0) + 0);
  const origin = header.text('space origin') === undefined ? undefined : vectorsOf(header, 'space origin')[0];
  if (directions) {
    const steps = triple((axis) => oriented(directions[axes[axis]]));
    return imageLattice(dimensions, oriented(origin), steps);
  }

  const [spacings, lows, highs] = ['spacings', 'axis mins', 'axis maxs'].map((key) => {
    const numbers = header.numbers(key, sizes.length);
    return triple((axis) => numbers?.[axes[axis]] ?? NaN);
  });
  const centers = header.text('centers', 'centerings')?.toLowerCase().split(/\s+/);
  const margins = triple((axis) => (centers?.[axes[axis]] === 'node' ? 0 : 0.5));
  const spacing = triple(
    (axis) => spacings[axis] || (highs[axis] - lows[axis]) / (dimensions[axis] - 1 + 2 * margins[axis]) || 1,
  );
  const corner = triple((axis) => lows[axis] + margins[axis] * spacing[axis] || 0);
  return { kind: 'image', dimensions, spacing, origin: origin ? oriented(origin) : asTriple(corner) };
}

function unitsOf(header: Header, letters: string[]): Triple<string> | undefined {
  const inSpace = header.text('space units');
  const texts = Array.from((inSpace ?? header.text('units') ?? '').matchAll(/"((?:\\.|[^"\\])*)"/g), ([, text]) =>
    text.replaceAll('\\"', '"'),
  );
  const units = triple((axis) => texts[inSpace ? axis : letters.indexOf('xyz'[axis])] ?? '');
  return units.some(Boolean) ? units : undefined;
}
