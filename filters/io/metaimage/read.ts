// Reads MetaImage: `.mha` and `.mhd`.
import type { Data } from '../../data/data.ts';
import { IDENTITY } from '../../data/grids.ts';
import type { ElementType } from '../../worklet/element-types.ts';
import { asTriple } from '../assemble/grids.ts';
import { Cursor, quote } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { Header } from '../files/header.ts';
import type { Reading } from '../reading.ts';
import type { StoredArray } from '../volume/arrays.ts';
import { evenTimes, readImage } from '../volume/axes.ts';
import { arrayInFiles, listedFiles, numberedFiles } from '../volume/slice-files.ts';
import { arrayInFile, type Place } from '../volume/streamed.ts';

const plainTypes: Record<string, ElementType> = {
  met_char: 'int8',
  met_uchar: 'uint8',
  met_short: 'int16',
  met_ushort: 'uint16',
  met_int: 'int32',
  met_uint: 'uint32',
  met_long: 'int32',
  met_ulong: 'uint32',
  met_long_long: 'int64',
  met_ulong_long: 'uint64',
  met_float: 'float32',
  met_double: 'float64',
};
const types = {
  ...plainTypes,
  ...Object.fromEntries(Object.entries(plainTypes).map(([name, type]) => [`${name}_array`, type])),
};

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const cursor = Cursor.atText(file);
  const header = new Header();
  for (let line; header.text('ElementDataFile') === undefined;) {
    if ((line = cursor.line()?.trim()) === undefined) throw new Error("The header has no 'ElementDataFile'.");
    if (!header.add(line, '=') && /^[^#/]/.test(line)) throw new Error(`${quote(line)} is not a header line.`);
  }
  const rank = header.count('NDims');
  if (rank < 1 || rank > 4) throw new Error(`'NDims' must be from 1 to 4, not ${rank}.`);
  const sizes = header.sizes('DimSize', rank);
  const channels = header.text('ElementNumberOfChannels') ? header.sizes('ElementNumberOfChannels', 1) : [];
  const array = await arrayOf(header, [...sizes.toReversed(), ...channels], cursor, reading);

  const spacing = header.numbers(['ElementSpacing', 'ElementSize'], rank, 3) ?? [];
  const origin = header.numbers(['Offset', 'Position', 'Origin'], rank, 3) ?? [];
  // Each axis's direction is a row here.
  const matrix = header.numbers(['TransformMatrix', 'Rotation', 'Orientation'], rank * rank);
  const direction = IDENTITY.map((value, at) => {
    const [row, axis] = [Math.floor(at / 3), at % 3];
    return matrix && row < rank && axis < rank ? matrix[axis * rank + row] : value;
  });
  return readImage(reading, array, 'tzyx'.slice(-rank) + 'c'.repeat(channels.length), {
    lattice: {
      kind: 'image',
      dimensions: asTriple(sizes, 1),
      origin: asTriple(origin),
      spacing: asTriple(spacing, 1),
      direction,
    },
    times: evenTimes(sizes[3], origin[3], spacing[3]),
    frame: 'LPS',
  });
}

function arrayOf(header: Header, shape: number[], cursor: Cursor, reading: Reading): Promise<StoredArray> {
  const flag = (key: string, fallback = 'false'): boolean =>
    header.choice(key, { true: true, false: false, 1: true, 0: false }, fallback);
  const bigEndian = flag('BinaryDataByteOrderMSB') || flag('ElementByteOrderMSB');
  const layout = { type: header.choice('ElementType', types), shape, bigEndian };
  const encoding = flag('CompressedData') ? 'deflate' : flag('BinaryData', 'true') ? undefined : 'text';
  const start = header.text('HeaderSize') === '-1' ? 'end' : header.count('HeaderSize', 0);
  const place: Omit<Place, 'file'> = { encoding, start: encoding && start === 'end' ? 0 : start };

  const name = header.required('ElementDataFile');
  if (/^local$/i.test(name))
    return arrayInFile(reading, layout, { encoding, file: cursor.file, start: place.start || cursor.position });
  if (!/^LIST\b/.test(name)) return arrayInFiles(reading, layout, numberedFiles(name) ?? listedFiles([name]), place);
  const names = [];
  for (let line; (line = cursor.line()?.trim()) !== undefined;) if (line) names.push(line);
  return arrayInFiles(reading, layout, listedFiles(names), place);
}
