// Reads NetCDF's classic formats: CDF-1, 2 and 5. NetCDF-4 is HDF5.
import type { Data } from '../../data/data.ts';
import { byteSizeOf, type ElementType, viewAs } from '../../worklet/element-types.ts';
import { readNamedArrays } from '../cf/read.ts';
import type { Attribute, NamedArray } from '../cf/variables.ts';
import { asciiOf, dataViewOf, decodeText, swapBytes } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { checkAvailable } from '../files/streams.ts';
import type { Reading } from '../reading.ts';
import { stackedArray } from '../volume/arrays.ts';
import { readSlab } from '../volume/streamed.ts';
import { productOf } from '../volume/strides.ts';

const types = [
  'int8',
  'text',
  'int16',
  'int32',
  'float32',
  'float64',
  'uint8',
  'uint16',
  'uint32',
  'int64',
  'uint64',
] as const;
type StoredType = (typeof types)[number];

const widthOf = (type: StoredType): number => (type === 'text' ? 1 : byteSizeOf(type));
const aligned = (length: number): number => 4 * Math.ceil(length / 4);

class HeaderReader {
  readonly #cursor: Cursor;
  readonly #version: number;

  constructor(file: InputFile) {
    this.#cursor = new Cursor(file);
    const magic = asciiOf(this.#cursor.take(3));
    [this.#version] = this.#cursor.take(1);
    if (magic !== 'CDF' || ![1, 2, 5].includes(this.#version)) throw new Error('It does not start like a NetCDF file.');
  }

  #integer(wide: boolean): number {
    const view = dataViewOf(this.#cursor.take(wide ? 8 : 4));
    return wide ? Number(view.getBigUint64(0)) : view.getUint32(0);
  }

  count = (): number => this.#integer(this.#version === 5);
  offset = (): number => this.#integer(this.#version > 1);
  name = (): string => decodeText(this.#bytes(this.count()));

  #bytes(length: number): Uint8Array {
    return this.#cursor.take(aligned(length)).slice(0, length);
  }

  type(): StoredType {
    const code = this.#integer(false);
    if (!types[code - 1]) throw new Error(`The header is damaged: ${code} is not a NetCDF type.`);
    return types[code - 1];
  }

  list<T>(item: () => T, tagged = true): T[] {
    if (tagged) this.#integer(false);
    const length = this.count();
    checkAvailable(this.#cursor, 4 * length);
    return Array.from({ length }, item);
  }

  attribute = (): [string, Attribute] => {
    const [name, type] = [this.name(), this.type()];
    const bytes = this.#bytes(this.count() * widthOf(type));
    if (type === 'text') return [name, decodeText(bytes).replaceAll('\0', '')];
    const values = viewAs(type, bytes.buffer);
    swapBytes(values);
    return [name, values instanceof Float32Array ? values : Array.from(values as Float64Array, Number)];
  };
}

export function read(file: InputFile, reading: Reading): Promise<Data> {
  const header = new HeaderReader(file);
  const declaredRecords = header.count();
  const dimensions = header.list(() => ({ name: header.name(), length: header.count() }));
  header.list(header.attribute);
  const variables = header.list(() => {
    const name = header.name();
    const axes = header.list(header.count, false).map((id) => dimensions[id]);
    if (!axes.every(Boolean)) throw new Error(`The header is damaged: '${name}' has a dimension that does not exist.`);
    const [attributes, type] = [new Map(header.list(header.attribute)), header.type(), header.count()];
    const inRecords = axes[0]?.length === 0;
    const inner = axes.slice(Number(inRecords)).map(({ length }) => length);
    return {
      name,
      axes,
      attributes,
      type,
      inRecords,
      inner,
      size: productOf(inner) * widthOf(type),
      start: header.offset(),
    };
  });

  // A record holds one step of every variable that grows. A variable on its own is not padded.
  const growing = variables.filter(({ inRecords }) => inRecords);
  const recordSize = growing.reduce((sum, { size }) => sum + (growing.length > 1 ? aligned(size) : size), 0);
  const streaming = declaredRecords === 2 ** 32 - 1 || declaredRecords === 2 ** 64;
  const records = streaming ? Math.floor((file.size - (growing[0]?.start ?? 0)) / recordSize) : declaredRecords;

  const arrays = variables.flatMap(({ name, axes, attributes, type, inRecords, inner, size, start }): NamedArray[] => {
    const end = start + (inRecords ? (records - 1) * recordSize : 0) + size;
    if (end > file.size)
      throw new Error(`The file is truncated: it has ${file.size} bytes, and '${name}' ends at ${end}.`);
    if (type === 'text') return [];
    const layout = { type: type as ElementType, shape: inner, bigEndian: true };
    const array = stackedArray(type, inRecords ? [records] : [], inner, (record) => ({
      read: (slices, into) => readSlab(new Cursor(file, start + record * recordSize), layout, slices, into),
    }));
    return [{ name, array, attributes, dimensions: axes.map((axis) => axis.name), prefilled: true }];
  });
  return readNamedArrays(reading, arrays);
}
