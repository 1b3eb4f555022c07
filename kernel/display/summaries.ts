// How the library's values show in a cell.
import type { Table } from 'apache-arrow';
import { intervalsOf } from '../../filters/data/bounds.ts';
import type { Data } from '../../filters/data/data.ts';
import { Control } from '../../filters/graph/control.ts';
import { mapLeaves } from '../../filters/graph/node.ts';
import { isSource } from '../../filters/graph/parameters.ts';
import { Dataset, Pipeline, type FieldInfo } from '../../filters/index.ts';
import { borrow, stagesOf } from '../../filters/internal.ts';
import type { Bundle } from '../api.ts';
import { findScalars, finiteRangeOf } from '../views/scalars.ts';
import { counted, escapeHtml, htmlTable, textTable } from './text.ts';

const ROWS_AT_EACH_END = 5;
const LONGEST_CELL = 100;

/** Arrow takes long to load, and a cell may have imported another copy. */
export const isTable = (value: unknown): value is Table => Symbol.for('apache-arrow/Table') in Object(value);

/** A dataset's comes later, because its ranges must be computed. */
export function summaryOf(value: unknown): Bundle | Promise<Bundle> | undefined {
  if (value instanceof Dataset) return borrow(value, {}, (data) => datasetSummary(value, data));
  if (value instanceof Pipeline) return pipelineSummary(value);
  return isTable(value) ? tableSummary(value) : undefined;
}

function bundle(lines: string[], head: string[], rows: string[][]): Bundle {
  const html = lines.map((line, at) => `<div>${at === 0 ? `<b>${escapeHtml(line)}</b>` : escapeHtml(line)}</div>`);
  const hasRows = rows.length > 0;
  return {
    'text/plain': [...lines, ...(hasRows ? [textTable([head, ...rows])] : [])].join('\n'),
    'text/html': `<div class="tex2jax_ignore">${html.join('')}${hasRows ? htmlTable(head, rows) : ''}</div>`,
  };
}

/** With enough digits to tell the ends apart. */
function interval(ends: readonly (number | bigint)[]): string {
  const [low, high] = ends.map(Number);
  const digits = Math.min(6 + Math.max(0, Math.ceil(Math.log10(Math.abs(high) / (high - low || Infinity)))), 15);
  return ends.map((end) => (Number.isInteger(Number(end)) ? end : +Number(end).toPrecision(digits || 6))).join(' to ');
}

async function datasetSummary(dataset: Dataset, data: Data): Promise<Bundle> {
  const [headline] = dataset.toString().split('\n');
  const bounds = intervalsOf(data.grid).map((ends, axis) =>
    `${'xyz'[axis]} ${interval(ends)} ${data.axisUnits?.[axis] ?? ''}`.trim(),
  );
  const rows = [];
  for (const field of dataset.fields) {
    const { name, association, type, components, units = '' } = field;
    rows.push([
      name,
      association,
      components > 1 ? `${components} × ${type}` : type,
      `${await rangeText(data, field)} ${units}`.trim(),
    ]);
  }
  const lines = [headline, ...(dataset.pointCount > 0 ? [bounds.join(', ')] : []), ...dataset.notes];
  return bundle(lines, ['field', 'on', 'type', 'range'], rows);
}

async function rangeText(data: Data, { name, association, type, components }: FieldInfo): Promise<string> {
  if (type === 'string' || association === 'dataset') return '';
  const ends = await finiteRangeOf(data, findScalars(data, { name, association }, 'The summary'));
  return ends ? `${components > 1 ? 'magnitude ' : ''}${interval(ends)}` : 'no finite values';
}

function cellText(value: unknown): string {
  const text = typeof value === 'number' && !Number.isInteger(value) ? String(+value.toPrecision(7)) : String(value);
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
}

function pipelineSummary(pipeline: Pipeline): Bundle {
  const brief = (leaf: unknown) => {
    if (leaf instanceof Control) return leaf.value;
    if (ArrayBuffer.isView(leaf) || isSource(leaf)) return `<${leaf.constructor.name}>`;
    return typeof leaf === 'function' ? '<function>' : typeof leaf === 'bigint' ? String(leaf) : leaf;
  };
  const rows = stagesOf(pipeline).map(({ name, parameters, milliseconds }) => [
    name,
    cellText(
      Object.entries(parameters)
        .map(([key, value]) => `${key}: ${JSON.stringify(mapLeaves(value, brief))}`)
        .join(', '),
    ),
    milliseconds === undefined ? 'not run' : `${+milliseconds.toPrecision(3)} ms`,
  ]);
  return bundle(['Pipeline: await it for the result'], ['stage', 'parameters', 'last run'], rows);
}

function tableSummary(table: Table): Bundle {
  const names = table.schema.fields.map(({ name }) => name);
  const rowsOf = (start: number, end: number) =>
    Array.from({ length: end - start }, (_, row) =>
      names.map((_name, column) => cellText(table.getChildAt(column)!.get(start + row))),
    );
  const { numRows } = table;
  const rows =
    numRows > 2 * ROWS_AT_EACH_END + 1
      ? [...rowsOf(0, ROWS_AT_EACH_END), names.map(() => '…'), ...rowsOf(numRows - ROWS_AT_EACH_END, numRows)]
      : rowsOf(0, numRows);
  return bundle([`Table: ${counted(numRows, 'row')}, ${counted(names.length, 'column')}`], names, rows);
}
