// Reads NumPy's `.npy`. The order in which an array was saved makes no difference.
import type { Data } from '../../data/data.ts';
import { elementTypes } from '../../worklet/element-types.ts';
import { asciiOf, dataViewOf, decodeText } from '../files/bytes.ts';
import { Cursor, quote } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { parseCount } from '../files/text.ts';
import type { Reading } from '../reading.ts';
import { axesNote, checkedAxes, defaultAxes, readImage } from '../volume/axes.ts';
import { arrayInFile } from '../volume/streamed.ts';
import { fromHalves } from '../volume/unpack.ts';

const kinds: Record<string, string> = { b: 'uint', u: 'uint', i: 'int', f: 'float', c: 'float' };

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const cursor = new Cursor(file);
  if (asciiOf(cursor.take(6)) !== '\x93NUMPY') throw new Error('It does not start like a .npy file.');
  const [version] = cursor.take(2);
  const length = dataViewOf(Uint8Array.of(...cursor.take(version === 1 ? 2 : 4), 0, 0)).getUint32(0, true);
  const header = decodeText(cursor.take(length).subarray(0, 4096));
  const member = (key: string, value: string): string => {
    const found = new RegExp(`['"]${key}['"]\\s*:\\s*(${value})`).exec(header)?.[1];
    if (found === undefined) throw new Error(`The header has no valid '${key}'.`);
    return found;
  };

  const description = member('descr', `['"][^'"]*|\\[`).slice(1);
  const [, order, kind = '', bytes] = /^([<>|=]?)([buifc])(\d+)$/.exec(description) ?? [];
  const name = `${kinds[kind]}${(kind === 'c' ? 4 : 8) * Number(bytes)}`;
  const type = elementTypes.find((candidate) => candidate === name.replace('float16', 'uint16'));
  if (!type) throw new Error(`It holds ${description ? quote(description) : 'records'}, which are not plain numbers.`);
  const lengths = member('shape', '\\([^)]*').slice(1).replaceAll('L', '').split(',');
  const shape = lengths.filter((text) => text.trim()).map((text) => parseCount('The shape', text));

  const letters = checkedAxes(reading.options.axes ?? defaultAxes(shape), shape);
  const inFileOrder = <T>(items: T[]): T[] =>
    member('fortran_order', 'True|False') === 'True' ? items.toReversed() : items;
  const layout = { type, shape: [...inFileOrder(shape), kind === 'c' ? 2 : 1], bigEndian: order === '>' };
  const array = await arrayInFile(reading, layout, { file, start: cursor.position });
  return readImage(
    reading,
    name === 'float16' ? fromHalves(array) : array,
    `${inFileOrder(letters.split('')).join('')}c`,
    {
      notes: reading.options.axes ? undefined : axesNote(letters, shape),
    },
  );
}
