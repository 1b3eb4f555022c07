'use worklets';
// The cells that take no part in any result: duplicates, hidden cells, and those with a hidden point.
import type { Data } from '../data/data.ts';
import { ghostFlagsOf, SKIPPED } from '../data/ghosts.ts';
import type { SingleGrid } from '../data/grids.ts';
import { cellAt, type CellRun, cellRunsOf } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import { i32 } from '../worklet/intrinsics.ts';
import { perGrid } from './per-grid.ts';

const mark = trustedWorklet(
  { run: uniform<CellRun>(), cellFlags: 'element', pointFlags: 'gather', skipped: 'element' },
  ({ run, cellFlags, pointFlags, skipped }, i) => {
    let flags = i32(cellFlags ? cellFlags[i] & SKIPPED.cell : 0);
    if (pointFlags) {
      const cell = cellAt(run, i);
      for (let corner = 0; corner < cell.size; corner++) flags |= pointFlags[cell.point(corner)] & SKIPPED.point;
    }
    skipped[i] = flags;
  },
);

const obtain = perGrid<Column<'uint8'>>();

/** Not zero for each such cell. Undefined where the data has no ghost field. */
export async function skippedCellsOf(outer: Compute, data: Data<SingleGrid>): Promise<Column<'uint8'> | undefined> {
  const [cellFlags, pointFlags] = [ghostFlagsOf(data, 'cell'), ghostFlagsOf(data, 'point')];
  if (!cellFlags && !pointFlags) return undefined;
  return obtain(outer, data.grid, [cellFlags, pointFlags], async (compute) => {
    const runs = cellRunsOf(data.grid);
    const skipped = compute.allocate(
      'uint8',
      runs.reduce((sum, { count }) => sum + count, 0),
    );
    for (const run of runs) {
      const own = { cellFlags: cellFlags?.slice(run.first), skipped: skipped.slice(run.first) };
      await compute.map(mark, run.count, { run, pointFlags, ...own });
    }
    return skipped;
  });
}

/** Within a worklet. A duplicate is not hidden: it is there for its neighbours to average and differentiate over. */
export const isHidden = (skipped: Readonly<Values> | undefined, cell: number): boolean =>
  skipped !== undefined && skipped[cell] > 1;
