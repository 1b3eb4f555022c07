// A dataset as an Arrow table, on the memory that its columns are in already.
import * as arrow from 'apache-arrow';
import type { Column } from '../device/column.ts';
import { countAsHeld, whenUnreachable } from '../device/handles.ts';
import { Scope } from '../device/scope.ts';
import { type TypedArray, viewAs } from '../worklet/element-types.ts';
import { type Data, leavesOf } from './data.ts';
import { cellCountOf, pointCountOf, type SingleGrid } from './grids.ts';
import { pointsOf } from './read-out.ts';

export type Table = arrow.Table;

export interface ArrowOptions {
  /** Whether the rows are points or cells. Default: `'point'`. */
  association?: 'point' | 'cell';
  /** Adds the column `Points`. Default: true where a grid lists its points, and false for images and rectilinear grids. */
  points?: boolean;
}

/** Arrow's IPC format corrupts a buffer of 2 GiB or more. */
const MAX_BATCH_BYTES = 2 ** 30;

/** A view that keeps the column's memory for as long as it, or any view made from it, is reachable. */
async function sharedView(column: Column): Promise<TypedArray> {
  await column.storage.moveToHost();
  const values = column.view();
  if (!globalThis.SharedArrayBuffer) return values.slice();
  const buffer = structuredClone(values.buffer);
  const scope = new Scope();
  scope.keep(column);
  whenUnreachable(buffer, scope.release.bind(scope));
  countAsHeld(scope.storages);
  return viewAs(column.type, buffer, values.byteOffset, values.length);
}

interface Source {
  readonly name: string;
  readonly components: number;
  readonly values: TypedArray | readonly string[];
  readonly units?: string;
}

function sliceOf({ components, values }: Source, start: number, end: number): arrow.Data {
  const [from, to] = [components * start, components * end];
  const vector = ArrayBuffer.isView(values)
    ? arrow.makeVector(values.subarray(from, to) as Float32Array)
    : arrow.vectorFromArray(values.slice(from, to), new arrow.Utf8());
  const child = vector.data[0] as arrow.Data;
  if (components === 1) return child;
  return arrow.makeData({
    type: new arrow.FixedSizeList(components, new arrow.Field('item', child.type)),
    length: end - start,
    child,
  });
}

async function batchesOf(
  data: Data<SingleGrid>,
  { association = 'point', points = 'points' in data.grid }: ArrowOptions,
): Promise<arrow.RecordBatch[]> {
  const sources: Source[] = (data.texts ?? []).filter((text) => text.association === association);
  for (const field of data.fields.toReversed())
    if (field.association === association) sources.unshift({ ...field, values: await sharedView(field.column) });
  if (points && association === 'point') {
    let name = 'Points';
    while (sources.some((source) => source.name === name)) name += '_';
    sources.unshift({ name, components: 3, values: await pointsOf([data]) });
  }
  const rows = association === 'point' ? pointCountOf(data.grid) : cellCountOf(data.grid);
  const rowsPerBatch = Math.floor(MAX_BATCH_BYTES / Math.max(8, ...sources.map(({ components }) => 8 * components)));
  return Array.from({ length: Math.max(Math.ceil(rows / rowsPerBatch), 1) }, (_, batch) => {
    const [start, end] = [batch * rowsPerBatch, Math.min((batch + 1) * rowsPerBatch, rows)];
    const children = sources.map((source) => sliceOf(source, start, end));
    const fields = sources.map(
      ({ name, units }, at) => new arrow.Field(name, children[at].type, true, new Map(units ? [['units', units]] : [])),
    );
    return new arrow.RecordBatch(
      new arrow.Schema(fields),
      arrow.makeData({ type: new arrow.Struct(fields), length: end - start, children }),
    );
  });
}

export async function tableOf(data: Data, options: ArrowOptions = {}): Promise<Table> {
  if (![undefined, 'point', 'cell'].includes(options.association))
    throw new TypeError("toArrow: 'association' must be 'point' or 'cell'.");
  const batches = [];
  for (const leaf of leavesOf(data)) batches.push(...(await batchesOf(leaf, options)));
  if (new Set(batches.map(({ schema }) => String(schema))).size > 1) {
    throw new TypeError(
      'These blocks have different fields, so they make no one table. Call toArrow on each of .blocks.',
    );
  }
  return new arrow.Table(batches);
}
