import { cellCountOf, type SingleGrid } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { perGrid } from '../locate/per-grid.ts';

/** Fewer cells are visited sooner than anything about them is looked up. */
const FEW_CELLS = 4096;

/** For what costs more than it saves in one cut: it is made when a grid is cut again, and then kept with the grid. */
export function forReusedGrids<T>() {
  const [obtain, seen] = [perGrid<T>(), new WeakSet<SingleGrid>()];
  return (compute: Compute, grid: SingleGrid, make: (compute: Compute) => Promise<T>): Promise<T | undefined> => {
    if (seen.has(grid)) return obtain(compute, grid, [], make);
    if (cellCountOf(grid) >= FEW_CELLS) seen.add(grid);
    return Promise.resolve(undefined);
  };
}
