// Reads a table of points from CSV, as programs and spreadsheets save it.
import type { Data } from '../../data/data.ts';
import type { AnyField } from '../assemble/fields.ts';
import { Growing } from '../assemble/id-lists.ts';
import { Cursor, quote } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { readBytes } from '../files/streams.ts';
import type { Reading } from '../reading.ts';
import { dataFromTable } from '../table/points.ts';
import { type Dialect, dialectOf, isBlank, isMissing, numberIn, parseRows, unescaped } from './dialect.ts';

const SAMPLE = 2 ** 15;
const LONGEST_ROW = 2 ** 22;

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const cursor = new Cursor(file);
  const decoder = new TextDecoder();
  const nextText = async (): Promise<string> =>
    decoder.decode(await readBytes(cursor, Math.min(SAMPLE, cursor.remaining)), { stream: cursor.remaining > 0 });

  let text = await nextText();
  const dialect = dialectOf(text, cursor.remaining === 0, reading.options);
  const values = dialect.columns.map(({ numeric }) => (numeric ? new Growing(Float64Array) : ([] as string[])));
  for (let index = 0; ; text += await nextText()) {
    const final = cursor.remaining === 0;
    const { rows, rest, unclosed } = parseRows(text, dialect, final);
    for (const row of rows) if (index++ >= dialect.firstRow && !isBlank(row)) addRow(row, index, dialect, values);
    if (final ? unclosed : rest.length > LONGEST_ROW)
      throw new Error(`Row ${index + Number(!final)} has a quote that is never closed.`);
    if (final) break;
    text = rest;
  }

  const columns = dialect.columns.flatMap(({ name, units }, at): AnyField[] => {
    const column = values[at];
    const content = Array.isArray(column) ? { values: column } : { column: reading.scope.copyOf(column.values), units };
    return name ? [{ name, association: 'point', components: 1, ...content }] : [];
  });
  return dataFromTable(reading, columns, dialect.named ? undefined : columns.slice(0, 3).map(({ name }) => name));
}

function addRow(
  row: string[],
  number: number,
  { columns, decimal }: Dialect,
  values: (Growing<Float64Array> | string[])[],
): void {
  if (row.length !== columns.length) {
    const needed = columns.findLastIndex(({ name }) => name) + 1;
    if (row.length < needed || row.slice(needed).some(Boolean))
      throw new Error(`Row ${number} has ${row.length} cells, not ${needed}.`);
  }
  for (let at = 0; at < columns.length; at++) {
    const cell = row[at] ?? '';
    const column = values[at];
    if (Array.isArray(column)) {
      column.push(unescaped(cell));
      continue;
    }
    const value = numberIn(cell, decimal) ?? (isMissing(cell) ? NaN : undefined);
    if (value === undefined)
      throw new Error(`Row ${number}: ${quote(cell)} in the column '${columns[at].name}' is not a number.`);
    column.push(value);
  }
}
