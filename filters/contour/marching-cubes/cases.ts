'use worklets';
// Pass 2: each cut cell's case, as its row in the table.
import { type Cell, cellAt, type CellRun } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { bitAt } from '../../extract/lists.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { constant, i32, prefetch } from '../../worklet/intrinsics.ts';
import { type Handedness, isLeftHanded } from '../handedness.ts';
import { MIRRORED } from './recipes.ts';

/** Cells, and the row of the table that says what each makes. A cell may be listed more than once. */
export interface CutCells {
  readonly run: CellRun;
  readonly table: Column<'int32'>;
  readonly ids: Column<'int32'>;
  readonly rows: Column<'int32'>;
}

/** Cut cells are far apart in memory. This reads ahead for one, or with `values`, for the tuples at its corners. */
export function prefetchCell(run: Inside<CellRun>, id: number, values?: Readonly<Values>, components = 1): void {
  if (run.kind === 'lattice') return;
  const { connectivity, offsets, size } = run.list;
  if (!values) return prefetch(connectivity, offsets ? i32(offsets[id]) : size * id);
  const cell = cellAt(run, id);
  for (let corner = 0; corner < 8; corner += 2)
    prefetch(values, components * cell.point(Math.min(corner, cell.size - 1)));
}

/** One bit for each corner. */
export function caseOf({ size, point }: Cell, isAbove: (point: number) => number): number {
  let above = 0;
  for (let corner = 0; corner < size; corner++) above |= isAbove(point(corner)) << corner;
  return above;
}

export const rowFor = (table: Readonly<Values>, type: number, above: number, mirrored: boolean): number =>
  table[table[type] + above + (mirrored ? constant(MIRRORED) : 0)];

const findRows = trustedWorklet(
  {
    run: uniform<CellRun>(),
    handedness: uniform<Handedness | undefined>(),
    above: 'gather',
    table: 'gather',
    ids: 'gather',
    rows: 'scatter',
  },
  ({ run, handedness, above, table, ids, rows }, item) => {
    const coordinates = handedness && handedness.ofAll === undefined ? handedness.coordinates : undefined;
    prefetchCell(run, ids[item], coordinates?.kind === 'listed' ? coordinates.offsets : undefined, 3);
    const cell = cellAt(run, ids[item]);
    const corners = caseOf(cell, (point) => bitAt(above, point));
    rows[item] = rowFor(table, cell.type, corners, handedness ? isLeftHanded(handedness, run, ids[item]) : false);
  },
);

export async function withRows(
  compute: Compute,
  cells: Omit<CutCells, 'rows'>,
  above: Column<'int32'>,
  handedness?: Handedness,
): Promise<CutCells> {
  const rows = compute.allocate('int32', cells.ids.length);
  await compute.map(findRows, rows.length, { ...cells, rows, above, handedness });
  return { ...cells, rows };
}
