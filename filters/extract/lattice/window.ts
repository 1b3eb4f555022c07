'use worklets';
// Every nth point within a box of indices, as a structured grid of the same kind.
import { affineOf, positionAt } from '../../data/affine.ts';
import { takeTexts } from '../../data/carry.ts';
import { idAt, indexOf, xyz } from '../../data/coordinates.ts';
import type { Data, Field, TextField } from '../../data/data.ts';
import { cellDimensionsOf, product, type StructuredGrid, type Triple, triple } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { type Position, trustedWorklet, uniform } from '../../worklet/define.ts';
import { byteSizeOf, type ElementType } from '../../worklet/element-types.ts';
import { tabulate } from '../lists.ts';

/** Counted from the grid's first point. */
export interface Window {
  readonly first: Triple;
  readonly counts: Triple;
  readonly stride: Triple;
}

interface Rows {
  readonly size: Position;
  readonly first: Position;
  readonly stride: Position;
}

const sourceOf = ({ size, first, stride }: Rows, { x, y, z }: Position): number =>
  idAt(size, { x: first.x + stride.x * x, y: first.y + stride.y * y, z: first.z + stride.z * z });

const copyTuples = trustedWorklet(
  { from: 'gather', to: 'element', rows: uniform<Rows>(), width: 'constant' },
  ({ from, to, rows, width }, i, at) => {
    for (let k = 0; k < width; k++) to[width * i + k] = from[width * sourceOf(rows, at) + k];
  },
);

const copyLongTuples = trustedWorklet(
  { from: 'gather', to: 'scatter', rows: uniform<Rows>(), width: 'number' },
  ({ from, to, rows, width }, i, at) => {
    for (let k = 0; k < width; k++) to[width * i + k] = from[width * sourceOf(rows, at) + k];
  },
);

const rowsOf = (size: Triple, { first, stride }: Window): Rows => ({
  size: xyz(size),
  first: xyz(first),
  stride: xyz(stride),
});

async function cut<T extends ElementType>(
  compute: Compute,
  column: Column<T>,
  components: number,
  size: Triple,
  window: Window,
) {
  const result = compute.allocate(column.type, components * product(window.counts));
  const bits = byteSizeOf(column.type) < 4 ? column.type : 'int32';
  const width = (components * byteSizeOf(column.type)) / byteSizeOf(bits);
  const args = { from: column.as(bits), to: result.as(bits), rows: rowsOf(size, window), width };
  // Where a row is taken whole, its tuples need not be told apart.
  const widened = ([x, y, z]: Triple): Triple => [width * x, y, z];
  const flat = { ...args, rows: rowsOf(widened(size), { ...window, first: widened(window.first) }), width: 1 };
  if (window.stride[0] === 1) await compute.map(copyTuples, widened(window.counts), flat);
  else
    await (width <= 9
      ? compute.map(copyTuples, window.counts, args)
      : compute.map(copyLongTuples, window.counts, args));
  return result;
}

async function gridIn(compute: Compute, grid: StructuredGrid, window: Window): Promise<StructuredGrid> {
  const { first, counts: dimensions, stride } = window;
  const isDense = stride.every((step) => step === 1);
  const start = triple((axis) => (isDense ? grid.start[axis] + first[axis] : 0));
  if (grid.kind === 'image') {
    const origin = isDense ? grid.origin : positionAt(affineOf(grid), first);
    return { ...grid, dimensions, start, origin, spacing: triple((axis) => grid.spacing[axis] * stride[axis]) };
  }
  if (grid.kind === 'rectilinear') {
    const along = (axis: number) =>
      Float64Array.from({ length: dimensions[axis] }, (_, at) => grid.axes[axis][first[axis] + stride[axis] * at]);
    return { ...grid, dimensions, start, axes: triple(along) };
  }
  const { origin, offsets, exact } = grid.points;
  const points = {
    count: product(dimensions),
    origin,
    offsets: await cut(compute, offsets, 3, grid.dimensions, window),
    exact: exact && (await cut(compute, exact, 3, grid.dimensions, window)),
  };
  return { ...grid, dimensions, start, points };
}

/** A new cell takes the values of the first cell that it covers. */
export async function windowOf(compute: Compute, input: Data<StructuredGrid>, window: Window): Promise<Data> {
  if (window.counts.every((count, axis) => count === input.grid.dimensions[axis])) return input;
  const grid = await gridIn(compute, input.grid, window);
  const cells = cellDimensionsOf(input.grid);
  const firstCell = triple((axis) => Math.min(window.first[axis], cells[axis] - 1));
  const places = {
    point: [input.grid.dimensions, window],
    cell: [cells, { ...window, first: firstCell, counts: cellDimensionsOf(grid) }],
  } as const;

  const fields: Field[] = [];
  for (const field of input.fields) {
    const { association, column, components } = field;
    const [size, part] = association === 'dataset' ? [] : places[association];
    fields.push(part ? { ...field, column: await cut(compute, column, components, size!, part) } : field);
  }
  const texts: TextField[] = [];
  for (const text of input.texts ?? []) {
    if (text.association === 'dataset') {
      texts.push(text);
      continue;
    }
    const [size, part] = places[text.association];
    const [rows, counts] = [rowsOf(size, part), xyz(part.counts)];
    const ids = await tabulate(compute, 'int32', [product(part.counts)], (id) => sourceOf(rows, indexOf(counts, id)));
    texts.push(...(await takeTexts([text], ids)));
  }
  return { ...input, grid, fields, texts: input.texts && texts, notes: undefined };
}
