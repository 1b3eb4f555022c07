// Reads a table of points from Arrow's file or stream format. Feather is the file format.
import { compressionRegistry, CompressionType, DataType, tableFromIPC, Type, type Vector } from 'apache-arrow';
import lz4 from 'lz4js';
import { type ArrowVector, columnOf } from '../../data/build/arrays.ts';
import type { Data } from '../../data/data.ts';
import type { Column } from '../../device/column.ts';
import { node } from '../../device/platform.ts';
import type { Scope } from '../../device/scope.ts';
import { decodeExtras, EXTRAS } from '../assemble/extras.ts';
import type { AnyField } from '../assemble/fields.ts';
import { asciiOf } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { readBytes } from '../files/streams.ts';
import type { Reading } from '../reading.ts';
import { dataFromTable } from '../table/points.ts';

// Each result is copied, because Arrow needs it aligned.
const decoders = {
  [CompressionType.LZ4_FRAME]: (bytes: Uint8Array) => new Uint8Array(lz4.decompress(bytes)),
  [CompressionType.ZSTD]: (bytes: Uint8Array) => {
    if (!node) throw new Error('Only Node can read Arrow with Zstandard compression.');
    return new Uint8Array(node.getBuiltinModule('node:zlib').zstdDecompressSync(bytes));
  },
};
for (const type of [CompressionType.LZ4_FRAME, CompressionType.ZSTD]) {
  if (!compressionRegistry.get(type)) compressionRegistry.set(type, { decode: decoders[type] });
}

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const bytes = await readBytes(new Cursor(file), file.size);
  const [start, end] = [bytes.subarray(0, 6), bytes.subarray(-6)].map(asciiOf);
  if (start.startsWith('FEA1')) throw new Error('It is Feather version 1. Save it as version 2.');
  if (start === 'ARROW1' && (end !== start || file.size < 18))
    throw new Error('The file is truncated: its footer is missing.');
  const table = tableFromIPC(bytes);
  const { about, marks, others } = await decodeExtras(reading.scope, table.schema.metadata.get(EXTRAS));

  const columns: AnyField[] = [];
  const notes: string[] = [];
  for (const [at, { name, type, metadata }] of table.schema.fields.entries()) {
    const content = await reading.within(`In the column '${name}'`, () =>
      contentOf(reading.scope, table.getChildAt(at)!),
    );
    const known = { units: metadata.get('units'), ...marks.find((field) => field.name === name) };
    if (content) columns.push({ ...('column' in content && known), name, association: 'point', ...content });
    else notes.push(`The column '${name}' is left out: its type is ${String(type)}.`);
  }
  return { ...about, ...dataFromTable(reading, [...columns, ...others]), notes };
}

type Content = { components: number } & ({ column: Column } | { values: string[] });

function contentOf(scope: Scope, vector: Vector): Content | undefined {
  const { type } = vector as { type: DataType };
  const isList = DataType.isFixedSizeList(type) || DataType.isList(type);
  let item = isList ? (type.children[0].type as DataType) : type;
  if (DataType.isDictionary(item)) item = item.dictionary as DataType;
  const isText = Type[item.typeId].includes('Utf8');
  const isNumber = DataType.isInt(item) || DataType.isFloat(item) || DataType.isBool(item);
  if (!isText && !isNumber && !DataType.isTimestamp(item) && !DataType.isDate(item)) return undefined;

  const plain = isNumber && !DataType.isDictionary(type) && !DataType.isList(type);
  const whole = vector.nullCount === 0 && !(isList && vector.getChildAt(0)!.nullCount > 0);
  if (plain && (whole || DataType.isFloat(item))) {
    const { column, components = 1 } = columnOf(scope, 'It', vector as unknown as ArrowVector);
    return { column, components };
  }
  // Integers with nulls become floats, and dates become milliseconds since 1970.
  const rows = [...vector] as (Iterable<unknown> | null)[];
  const components = isList ? [...(rows.find(Boolean) ?? [0])].length : 1;
  const cellsOf = (row: (typeof rows)[number]): unknown[] => (row ? [...row] : Array.from({ length: components }));
  if (isList && (components === 0 || rows.some((row) => cellsOf(row).length !== components))) return undefined;
  const items = isList ? rows.flatMap(cellsOf) : rows;
  if (isText) return { components, values: items.map((text) => (text ?? '') as string) };
  return { components, column: scope.copyOf(Float64Array.from(items, (value) => Number(value ?? NaN))) };
}
