// How a CSV file spells its table, as told by its first rows.
import Papa from 'papaparse';
import { quote } from '../files/cursor.ts';
import { parseNumber } from '../files/text.ts';
import type { ReadOptions } from '../options.ts';
import { coordinatesAmong } from '../table/points.ts';

export type Mark = '.' | ',';

export interface Dialect {
  readonly delimiter: string;
  readonly newline: '\n' | '\r';
  readonly decimal: Mark;
  /** The first row of data, counted from 0. */
  readonly firstRow: number;
  readonly named: boolean;
  readonly columns: readonly { readonly name: string; readonly units?: string; readonly numeric: boolean }[];
}

/** A comma is also a decimal mark, and a space is also padding, so the others come first. */
const delimiters = [';', '\t', '|', ',', ' '];

export const isMissing = (cell: string): boolean => /^(|-|\?|#?n\/?a|null|none|#(div\/0|num|value|ref)!)$/i.test(cell);
export const isBlank = (row: readonly string[]): boolean =>
  row.every((cell) => cell === '') || (/^(#\s|#$|\p{Cc}$)/u.test(row[0]) && !coordinatesAmong(row));

/** Without `final`, the last row may be incomplete, and is left in `rest`. */
export function parseRows(
  text: string,
  { delimiter, newline }: Pick<Dialect, 'delimiter' | 'newline'>,
  final: boolean,
): { rows: string[][]; rest: string; unclosed: boolean } {
  const { data, meta, errors } = new Papa.Parser({ delimiter, newline }).parse(text, 0, !final) as Papa.ParseResult<
    string[]
  >;
  const rows = data.map((row) => {
    const cells = row.map((cell) => cell.trim());
    return delimiter === ' ' ? cells.filter(Boolean) : cells;
  });
  return { rows, rest: text.slice(meta.cursor), unclosed: errors.some(({ code }) => code === 'MissingQuotes') };
}

const grouped = { '.': /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?$/, ',': /^[+-]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?$/ };

export function numberIn(cell: string, decimal: Mark): number | undefined {
  // Only a digit or a sign may lead, and never 0x, 0b or 0o.
  const quick = decimal === '.' && cell !== '' && !(cell[0] === '0' && cell[1] > '9') ? Number(cell) : NaN;
  if (!Number.isNaN(quick)) return quick;
  let text = cell.replace('−', '-');
  if (grouped[decimal].test(text)) text = text.replaceAll(decimal === '.' ? /[^\d.+-]/g : /[^\d,+-]/g, '');
  return decimal === '.' ? parseNumber(text) : text.includes('.') ? undefined : parseNumber(text.replace(',', '.'));
}

const isNumber = (cell: string): boolean => (numberIn(cell, '.') ?? numberIn(cell, ',')) !== undefined;
const isData = (row: readonly string[]): boolean => !isBlank(row) && row.filter(isNumber).length >= 2;

export function dialectOf(sample: string, final: boolean, options: ReadOptions): Dialect {
  const newline = sample.includes('\n') || !sample.includes('\r') ? '\n' : '\r';
  const isHeader = (row: string[]): boolean =>
    options.coordinates?.every((name) => row.includes(name)) ?? !!coordinatesAmong(row);
  const trials = delimiters.map((delimiter) => {
    const rows = parseRows(sample, { delimiter, newline }, final).rows.slice(0, 1000);
    const header = rows.findIndex(isHeader);
    return { delimiter, rows, header, score: rows.filter(isData).length + (header < 0 ? 0 : 0.5) };
  });
  const { delimiter, rows, header, score } = trials.reduce((best, trial) => (trial.score > best.score ? trial : best));
  if (score === 0) throw new Error('It has no rows with two or more numbers.');

  // Titles may come before the names, and units after them.
  const firstData = rows.findIndex((row, at) => at > header && isData(row));
  const nameRow =
    header >= 0
      ? header
      : rows.findLastIndex((row, at) => at < firstData && !isBlank(row) && row.length >= rows[firstData].length);
  const hasUnits = header >= 0 && firstData === header + 2 && !rows[header + 1].some(isNumber);
  const firstRow = nameRow < 0 || hasUnits ? firstData : nameRow + 1;
  const body = rows.slice(firstRow).filter((row) => !isBlank(row));
  const names =
    rows[nameRow]?.filter((name, at) => at > 0 || name !== '#' || delimiter !== ' ') ?? body[0].map(() => '');

  const decimal = options.decimal ?? decimalOf(body.flat(), delimiter);
  const columns = names.map((name, at) => {
    const cells = body.map((row) => row[at] ?? '').filter((cell) => !isMissing(cell));
    // Codes with leading zeros, and ids too long for a float64, stay text.
    const isCode = cells.some(
      (cell) => /^(0\d+|-?\d{16,})$/.test(cell) && (cell[0] === '0' || !Number.isSafeInteger(Number(cell))),
    );
    const numeric =
      2 * cells.filter(isNumber).length >= cells.length && !(isCode && !isHeaderName(names, name, options));
    const unused = !name && cells.length === 0;
    return {
      name: unused ? '' : unescaped(name) || `column ${at + 1}`,
      numeric,
      units: (hasUnits && rows[header + 1][at]) || undefined,
    };
  });
  return { delimiter, newline, decimal, firstRow, named: nameRow >= 0, columns };
}

const isHeaderName = (names: string[], name: string, options: ReadOptions): boolean =>
  !name || !!(options.coordinates ?? coordinatesAmong(names))?.includes(name);

function decimalOf(cells: readonly string[], delimiter: string): Mark {
  const [withPoint, withComma] = (['.', ','] as const).map((mark) =>
    cells.filter(
      (cell) => numberIn(cell, mark) !== undefined && numberIn(cell, mark === '.' ? ',' : '.') === undefined,
    ),
  );
  if (withPoint.length + withComma.length > 0) return withComma.length > withPoint.length ? ',' : '.';
  const doubtful = cells.find(
    (cell) => isNumber(cell) && (cell.includes(',') || (delimiter === ';' && cell.includes('.'))),
  );
  if (doubtful)
    throw new Error(
      `${quote(doubtful)} may have a decimal mark or a thousands separator. Set 'decimal' to '.' or ','.`,
    );
  return '.';
}

/** An apostrophe keeps a spreadsheet from running text as a formula. */
export const escaped = (text: string): string => text.replace(/^(?='*[=+@-])/, "'");
export const unescaped = (text: string): string => text.replace(/^'(?='*[=+@-])/, '');
