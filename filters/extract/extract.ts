// Takes marked cells, or their surface, from a grid of any kind.
import { type Data, leavesOf } from '../data/data.ts';
import { ghostFlagsOf, SKIPPED } from '../data/ghosts.ts';
import { cellCountOf, pointCountOf, type PolyGrid, type SingleGrid, type StructuredGrid } from '../data/grids.ts';
import type { Workload } from '../device/choose.ts';
import type { Compute } from '../device/compute.ts';
import { hasQuadraticCells, linearCellsOf } from '../subdivide/quadratic.ts';
import { extractFromVolume } from './lattice/index.ts';
import { extractCells, marked } from './listed/cells.ts';
import { exteriorOfCells } from './listed/exterior.ts';
import { DUPLICATE_CELL, isVolume, keepsAll, type Marks, unflagged } from './marks.ts';
import { dataOn } from './subset.ts';
import { withoutSeams } from './weld.ts';

export async function cellsMarked(compute: Compute, input: Data<SingleGrid>, marks: Marks): Promise<Data<SingleGrid>> {
  const subset = isVolume(input.grid)
    ? await extractFromVolume(compute, input as Data<StructuredGrid>, marks)
    : await extractCells(compute, input.grid, marked(compute, marks));
  return dataOn(compute, input, subset);
}

/** The input itself where it has no ghost flags. */
export async function withoutGhosts(compute: Compute, input: Data<SingleGrid>): Promise<Data<SingleGrid>> {
  const marks = await unflagged(compute, input);
  return keepsAll(marks) ? input : cellsMarked(compute, input, marks);
}

export async function surfaceMarked(
  compute: Compute,
  input: Data<SingleGrid>,
  marks: Marks,
  covering = marks,
): Promise<Data<PolyGrid>> {
  const { grid } = input;
  if (grid.kind === 'polydata')
    return (keepsAll(marks) ? input : await cellsMarked(compute, input, marks)) as Data<PolyGrid>;
  if (hasQuadraticCells(grid) || (input.seams && grid.kind === 'unstructured'))
    return surfaceOf(compute, await cellsMarked(compute, input, marks));
  const subset = isVolume(grid)
    ? await extractFromVolume(compute, input as Data<StructuredGrid>, marks, covering)
    : await exteriorOfCells(compute, grid, marks, covering);
  return (await dataOn(compute, input, subset)) as Data<PolyGrid>;
}

/** Polydata without ghosts is its own surface. */
export async function surfaceOf(compute: Compute, given: Data<SingleGrid>): Promise<Data<PolyGrid>> {
  const input = await linearCellsOf(compute, await withoutSeams(compute, given));
  const marks = await unflagged(compute, input);
  const covering =
    ghostFlagsOf(input, 'cell') && (await unflagged(compute, input, { cellBits: SKIPPED.cell & ~DUPLICATE_CELL }));
  return surfaceMarked(compute, input, marks, covering);
}

/** For a filter that works on points and cells, and only carries the fields. */
export const geometryWorkload =
  (nanosecondsPerCell: number) =>
  (input: Data): Workload => ({
    columns: leavesOf(input).flatMap(({ grid }) => ('points' in grid ? grid.points.offsets : [])),
    nanoseconds: nanosecondsPerCell * Math.max(cellCountOf(input.grid), pointCountOf(input.grid)),
  });
