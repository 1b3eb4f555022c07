'use worklets';
// Which points a grid's cells have, as worklets see it.
import type { Column } from '../device/column.ts';
import type { Inside, Position } from '../worklet/define.ts';
import { constant, i32 } from '../worklet/intrinsics.ts';
import { CellType } from './cell-types.ts';
import { idAt, indexOf, xyz } from './coordinates.ts';
import { cellCountOf, cellDimensionsOf, type CellList, polyCellKinds, type SingleGrid } from './grids.ts';

/** Cells that are stored alike. Within a run they count from 0, and `first` is the id of that one in the grid. */
export type CellRun = { readonly first: number; readonly count: number } & (
  | {
      readonly kind: 'lattice';
      /** Its corners are in the order of a line, a quad or a hexahedron. */
      readonly type: number;
      readonly points: Position;
      readonly cells: Position;
      readonly rank: number;
      /** How far apart neighbouring points are, along each axis that has several. */
      readonly strides: readonly number[];
    }
  | { readonly kind: 'unstructured'; readonly list: CellList; readonly types: number | Column<'uint8'> }
  | { readonly kind: (typeof polyCellKinds)[number]; readonly list: CellList }
);

export function cellRunsOf(grid: SingleGrid): CellRun[] {
  const count = cellCountOf(grid);
  if (grid.kind === 'unstructured') return [{ kind: grid.kind, first: 0, count, list: grid.cells, types: grid.types }];
  if (grid.kind === 'polydata') {
    let end = 0;
    return polyCellKinds.flatMap((kind) => {
      const list = grid[kind];
      return list?.count ? { kind, list, count: list.count, first: (end += list.count) - list.count } : [];
    });
  }
  const [nx, ny] = grid.dimensions;
  const strides = [1, nx, nx * ny].filter((_, axis) => grid.dimensions[axis] > 1);
  const type = [CellType.vertex, CellType.line, CellType.quad, CellType.hexahedron][strides.length];
  return [
    {
      kind: 'lattice',
      first: 0,
      count,
      type,
      points: xyz(grid.dimensions),
      cells: xyz(cellDimensionsOf(grid)),
      rank: strides.length,
      strides,
    },
  ];
}

// The rest runs within worklets.

export interface Cell {
  /** VTK's number. */
  readonly type: number;
  readonly size: number;
  /** The id of one of its points. */
  readonly point: (corner: number) => number;
}

export function listAt(list: Inside<CellList>, index: number): Omit<Cell, 'type'> {
  const start = list.offsets ? i32(list.offsets[index]) : constant(list.size) * index;
  const size = list.offsets ? i32(list.offsets[index + 1]) - start : constant(list.size);
  return { size, point: (corner) => i32(list.connectivity[start + corner]) };
}

export function cellAt(run: Inside<CellRun>, index: number): Cell {
  if (run.kind === 'lattice') {
    const rank = constant(run.rank);
    const first = idAt(run.points, indexOf(run.cells, index));
    const along = (axis: number, step: number) => (axis < rank ? step * run.strides[axis] : 0);
    const point = (corner: number) =>
      first + along(0, (corner ^ (corner >> 1)) & 1) + along(1, (corner >> 1) & 1) + along(2, corner >> 2);
    return { type: constant(run.type), size: 1 << rank, point };
  }
  const cell = listAt(run.list, index);
  if (run.kind === 'unstructured')
    return { ...cell, type: typeof run.types === 'number' ? constant(run.types) : run.types[index] };
  if (run.kind === 'vertices') return { ...cell, type: cell.size === 1 ? CellType.vertex : CellType.polyVertex };
  if (run.kind === 'lines') return { ...cell, type: cell.size === 2 ? CellType.line : CellType.polyLine };
  if (run.kind === 'strips') return { ...cell, type: CellType.triangleStrip };
  return { ...cell, type: cell.size === 3 ? CellType.triangle : cell.size === 4 ? CellType.quad : CellType.polygon };
}
