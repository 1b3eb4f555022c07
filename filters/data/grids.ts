// The kinds of grid, as immutable plain data. Points and cells are numbered as in VTK, with x varying fastest.
import type { Column } from '../device/column.ts';
import type { Data } from './data.ts';

export type Triple<T = number> = readonly [T, T, T];

interface Structured {
  /** Points along each axis. An axis with one point has one layer of cells. */
  readonly dimensions: Triple;
  /** The index of the first point: the start of VTK's extent. */
  readonly start: Triple;
}

/** Point (i, j, k) is at `origin + direction * (spacing * (start + [i, j, k]))`. */
export interface ImageGrid extends Structured {
  readonly kind: 'image';
  readonly origin: Triple;
  readonly spacing: Triple;
  /** A 3 by 3 matrix, row by row. */
  readonly direction: readonly number[];
}

export interface RectilinearGrid extends Structured {
  readonly kind: 'rectilinear';
  /** Each ascends or descends. */
  readonly axes: Triple<Float64Array>;
}

export interface CurvilinearGrid extends Structured {
  readonly kind: 'curvilinear';
  readonly points: Points;
}

/** Point `p` is at `origin + offsets[3p .. 3p + 2]`, which keeps the shape of something far from zero. */
export interface Points {
  readonly count: number;
  readonly origin: Triple;
  readonly offsets: Column<'float32'>;
  /** The world positions as they were given, where that was in float64. They are what is saved. */
  readonly exact?: Column<'float64'>;
}

/** Lists of ids. Either all have `size` ids, or list `c` runs from `offsets[c]` up to `offsets[c + 1]`. */
export type CellList = { readonly count: number; readonly connectivity: Column<'uint32'> } & (
  | { readonly size: number; readonly offsets?: undefined }
  | { readonly size?: undefined; readonly offsets: Column<'uint32'> }
);

export interface UnstructuredGrid {
  readonly kind: 'unstructured';
  readonly points: Points;
  readonly cells: CellList;
  /** VTK's cell type, for all cells or for each. */
  readonly types: number | Column<'uint8'>;
  /** Every type that occurs, so that a filter can specialise or refuse without reading `types`. */
  readonly distinctTypes: readonly number[];
  /** Each face's points, and each cell's faces: none, unless it is a polyhedron. */
  readonly polyhedra?: { readonly faces: CellList; readonly cellFaces: CellList };
}

export const polyCellKinds = ['vertices', 'lines', 'polygons', 'strips'] as const;

/** Cells are numbered in the order of `polyCellKinds`. */
export interface PolyGrid extends Partial<Readonly<Record<(typeof polyCellKinds)[number], CellList>>> {
  readonly kind: 'polydata';
  readonly points: Points;
}

export interface MultiblockGrid {
  readonly kind: 'multiblock';
  /** A block may be empty, or a multiblock itself. */
  readonly blocks: readonly { readonly name: string; readonly data?: Data }[];
}

export type StructuredGrid = ImageGrid | RectilinearGrid | CurvilinearGrid;
export type SingleGrid = StructuredGrid | UnstructuredGrid | PolyGrid;
export type Grid = SingleGrid | MultiblockGrid;

export const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1] as const;

export const triple = <T>(make: (axis: number) => T): Triple<T> => [make(0), make(1), make(2)];
export const product = ([x, y, z]: Triple): number => x * y * z;

export const isStructured = (grid: Grid): grid is StructuredGrid => 'dimensions' in grid;

export const cellDimensionsOf = ({ dimensions }: Structured): Triple =>
  triple((axis) => (dimensions[axis] > 1 ? dimensions[axis] - 1 : dimensions[axis]));

const sumOverBlocks = (grid: MultiblockGrid, count: (grid: Grid) => number): number =>
  grid.blocks.reduce((sum, { data }) => sum + (data ? count(data.grid) : 0), 0);

export function pointCountOf(grid: Grid): number {
  if (grid.kind === 'multiblock') return sumOverBlocks(grid, pointCountOf);
  return isStructured(grid) ? product(grid.dimensions) : grid.points.count;
}

export function cellCountOf(grid: Grid): number {
  if (grid.kind === 'multiblock') return sumOverBlocks(grid, cellCountOf);
  if (isStructured(grid)) return product(cellDimensionsOf(grid));
  if (grid.kind === 'unstructured') return grid.cells.count;
  return polyCellKinds.reduce((sum, kind) => sum + (grid[kind]?.count ?? 0), 0);
}
