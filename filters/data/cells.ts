'use worklets';
// The cells of any grid as explicit arrays, for users.
import { onHolder } from '../device/choose.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import type { Data } from './data.ts';
import { pointCountOf, type SingleGrid } from './grids.ts';
import { cellAt, type CellRun, cellRunsOf } from './topology.ts';

export interface Cells {
  /** VTK's number for each cell's type. The cells of a structured grid are lines, quads or hexahedra. */
  readonly types: Uint8Array;
  /** Cell `c` has the points from `connectivity[offsets[c]]` up to `connectivity[offsets[c + 1]]`. */
  readonly offsets: Uint32Array;
  readonly connectivity: Uint32Array;
}

const measure = trustedWorklet(
  { run: uniform<CellRun>(), types: 'element', sizes: 'element' },
  ({ run, types, sizes }, i) => {
    const cell = cellAt(run, i);
    types[i] = cell.type;
    sizes[i] = cell.size;
  },
);

const list = trustedWorklet(
  { run: uniform<CellRun>(), starts: 'element', ids: 'scatter', firstPoint: 'number' },
  ({ run, starts, ids, firstPoint }, i) => {
    const cell = cellAt(run, i);
    for (let corner = 0; corner < cell.size; corner++) ids[starts[i] + corner] = firstPoint + cell.point(corner);
  },
);

export function cellsOf(leaves: readonly Data<SingleGrid>[]): Promise<Cells> {
  let [points, cells] = [0, 0];
  const parts = leaves.flatMap(({ grid }) => {
    const firstPoint = (points += pointCountOf(grid)) - pointCountOf(grid);
    return cellRunsOf(grid).map((run) => ({ run, firstPoint, firstCell: (cells += run.count) - run.count }));
  });
  return onHolder(undefined, async (compute) => {
    const [types, offsets] = [compute.allocate('uint8', cells), compute.allocate('int32', cells + 1)];
    for (const { run, firstCell } of parts)
      await compute.map(measure, run.count, { run, types: types.slice(firstCell), sizes: offsets.slice(firstCell) });
    const ids = compute.allocate('uint32', await scanTotal(compute, offsets));
    for (const { run, firstCell, firstPoint } of parts)
      await compute.map(list, run.count, { run, starts: offsets.slice(firstCell), ids, firstPoint });
    return {
      types: types.view().slice(),
      offsets: offsets.as('uint32').view().slice(),
      connectivity: ids.view().slice(),
    };
  });
}
