'use worklets';
// The cells around each point.
import type { SingleGrid } from '../data/grids.ts';
import { cellCountOf, pointCountOf } from '../data/grids.ts';
import { cellAt, type CellRun, cellRunsOf } from '../data/topology.ts';
import type { Compute } from '../device/compute.ts';
import type { Inside } from '../worklet/define.ts';
import { type Groups, groupsOf } from './groups.ts';
import { perGrid } from './per-grid.ts';

/** Within a worklet. */
export function forEachPointOfCell(runs: Inside<CellRun[]>, id: number, visit: (point: number) => void): void {
  for (const run of runs) {
    if (runs.length > 1 && (id < run.first || id >= run.first + run.count)) continue;
    const cell = cellAt(run, id - run.first);
    for (let corner = 0; corner < cell.size; corner++) visit(cell.point(corner));
  }
}

const listPoints = (runs: Inside<CellRun[]>, id: number, join: (point: number, tag: number) => void): void =>
  forEachPointOfCell(runs, id, (point) => join(point, 0));

const obtain = perGrid<Groups>();

/** Built once, and kept for as long as the grid is. */
export const linksOf = (compute: Compute, grid: SingleGrid): Promise<Groups> =>
  obtain(compute, grid, [], (work) =>
    groupsOf(work, {
      items: cellCountOf(grid),
      groups: pointCountOf(grid),
      width: 1,
      source: cellRunsOf(grid),
      list: listPoints,
    }),
  );

/** Within a worklet, in ascending order. */
export function forEachCellAround(
  { starts, entries }: Inside<Groups>,
  point: number,
  visit: (cell: number) => void,
): void {
  const end = starts[point + 1];
  for (let at = starts[point]; at < end; at++) visit(entries[at]);
}
