// What `inspect` gets in place of data: things that have a type and a size, but no values.
import { CellType } from '../../data/cell-types.ts';
import type { CellList, Points, PolyGrid, UnstructuredGrid } from '../../data/grids.ts';
import { Column } from '../../device/column.ts';
import { Storage } from '../../device/storage.ts';
import { byteSizeOf, type ElementType } from '../../worklet/element-types.ts';

export const unreadColumn = <T extends ElementType>(type: T, length: number): Column<T> =>
  new Column(type, length, new Storage(length * byteSizeOf(type)));

export const unreadPoints = (count: number): Points => ({
  count,
  origin: [0, 0, 0],
  offsets: unreadColumn('float32', 3 * count),
});

export const unreadCells = (count: number): CellList => ({
  count,
  size: 1,
  connectivity: unreadColumn('uint32', count),
});

export function unreadMesh(
  kind: 'polydata' | 'unstructured',
  pointCount: number,
  cellCount: number,
): PolyGrid | UnstructuredGrid {
  const [points, cells] = [unreadPoints(pointCount), unreadCells(cellCount)];
  return kind === 'polydata'
    ? { kind, points, vertices: cells }
    : { kind, points, cells, types: CellType.empty, distinctTypes: [] };
}
