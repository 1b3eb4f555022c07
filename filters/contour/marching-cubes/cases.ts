'use worklets';
// Pass 2: each cut cell's case, as its row in the table.
import { type Coordinates, indexOf, isMirrored } from '../../data/coordinates.ts';
import { rankOfType, shapes } from '../../data/shapes.ts';
import { type Cell, cellAt, type CellRun } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { lookupTable } from '../../device/scope.ts';
import { bitAt } from '../../extract/lists.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { constant, i32, prefetch } from '../../worklet/intrinsics.ts';
import { add, multiply, subtract, vec3 } from '../../worklet/lanes.ts';
import { cross, dot, loadVec3 } from '../../worklet/vectors.ts';
import { MIRRORED } from './recipes.ts';

/** Cells, and the row of the table that says what each makes. A cell may be listed more than once. */
export interface CutCells {
  readonly run: CellRun;
  readonly table: Column<'int32'>;
  readonly ids: Column<'int32'>;
  readonly rows: Column<'int32'>;
}

/** Each corner's parametric coordinates, from the centre of its shape. */
const armTable = lookupTable(() => {
  const table = new Float32Array(16 * 8 * 3);
  for (const type of Object.keys(shapes).map(Number)) {
    const { corners } = shapes[type]!;
    const mean = (axis: number) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
    table.set(
      corners.flatMap((corner) => corner.map((value, axis) => value - mean(axis))),
      8 * 3 * type,
    );
  }
  return table;
});

/** What tells a left-handed cell, whose triangles must be wound the other way. */
export interface Handedness {
  readonly coordinates: Coordinates;
  readonly arms: Column<'float32'>;
}

export const handednessOf = (coordinates: Coordinates): Handedness => ({ coordinates, arms: armTable() });

export function isLeftHanded({ coordinates, arms }: Inside<Handedness>, run: Inside<CellRun>, id: number): boolean {
  if (coordinates.kind !== 'listed')
    return run.kind === 'lattice' && constant(run.rank) === 3 && isMirrored(coordinates, indexOf(run.cells, id));
  // The sign of the linear map that fits the corners best, which holds up where edges have collapsed.
  const { type, size, point } = cellAt(run, id);
  if (rankOfType(type) < 3) return false;
  const origin = loadVec3(coordinates.offsets, point(0));
  let [x, y, z] = [vec3(0), vec3(0), vec3(0)];
  for (let corner = 1; corner < size; corner++) {
    const step = subtract(loadVec3(coordinates.offsets, point(corner)), origin);
    const along = (axis: number) => multiply(step, arms[3 * (8 * type + corner) + axis]);
    [x, y, z] = [add(x, along(0)), add(y, along(1)), add(z, along(2))];
  }
  return dot(cross(x, y), z) < 0;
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
    const listed = handedness && handedness.coordinates.kind === 'listed' ? handedness.coordinates.offsets : undefined;
    prefetchCell(run, ids[item], listed, 3);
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
