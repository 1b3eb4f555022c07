// The same points and cells as a more general kind of grid, for formats that lack the original kind.
import { affineOf, positionAt } from '../../data/affine.ts';
import { startsOf } from '../../data/build/cell-lists.ts';
import { generalTypeOf, unstructuredGrid } from '../../data/build/cells.ts';
import { cellSizeOf, CellType } from '../../data/cell-types.ts';
import {
  cellCountOf,
  cellDimensionsOf,
  type CurvilinearGrid,
  IDENTITY,
  type ImageGrid,
  isStructured,
  type Points,
  polyCellKinds,
  type PolyGrid,
  product,
  type RectilinearGrid,
  type SingleGrid,
  type StructuredGrid,
  triple,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { IdLists } from './id-lists.ts';

export const isAxisAligned = ({ direction }: ImageGrid): boolean =>
  direction.every((value, at) => value === IDENTITY[at]);

/** For an image that is aligned with the axes. */
export function toRectilinear({ dimensions, start, origin, spacing }: ImageGrid): RectilinearGrid {
  const axes = triple((axis) =>
    Float64Array.from({ length: dimensions[axis] }, (_, at) => origin[axis] + spacing[axis] * (start[axis] + at)),
  );
  return { kind: 'rectilinear', dimensions, start, axes };
}

export function pointsOfGrid(scope: Scope, grid: SingleGrid): Points {
  if ('points' in grid) return grid.points;
  const [nx, ny, nz] = grid.dimensions;
  const positions = scope.allocate('float64', 3 * nx * ny * nz);
  const values = positions.write();
  const affine = grid.kind === 'image' ? affineOf(grid) : undefined;
  for (let k = 0, at = 0; k < nz; k++) {
    for (let j = 0; j < ny; j++) {
      for (let i = 0; i < nx; i++, at += 3) {
        const index = [i, j, k] as const;
        values.set(
          grid.kind === 'image' ? positionAt(affine!, index) : triple((axis) => grid.axes[axis][index[axis]]),
          at,
        );
      }
    }
  }
  return pointsFrom(scope, positions);
}

export const toCurvilinear = (scope: Scope, grid: StructuredGrid): CurvilinearGrid => ({
  kind: 'curvilinear',
  dimensions: grid.dimensions,
  start: grid.start,
  points: pointsOfGrid(scope, grid),
});

export function toUnstructured(scope: Scope, grid: SingleGrid): UnstructuredGrid {
  if (grid.kind === 'unstructured') return grid;
  return isStructured(grid) ? fromStructured(scope, grid) : fromPolydata(scope, grid);
}

function fromStructured(scope: Scope, grid: StructuredGrid): UnstructuredGrid {
  const [nx, ny] = grid.dimensions;
  const strides = [1, nx, nx * ny].filter((_, axis) => grid.dimensions[axis] > 1);
  const [u, v, w] = strides;
  const size = 2 ** strides.length;
  const corners = [0, u, u + v, v, w, u + w, u + v + w, v + w].slice(0, size);
  const [cx, cy, cz] = cellDimensionsOf(grid);
  const count = product([cx, cy, cz]);
  const connectivity = scope.allocate('uint32', count * size);
  const ids = connectivity.write();
  for (let k = 0, at = 0; k < cz; k++) {
    for (let j = 0; j < cy; j++) {
      for (let i = 0; i < cx; i++) for (const corner of corners) ids[at++] = i + nx * (j + ny * k) + corner;
    }
  }
  const types = [CellType.vertex, CellType.line, CellType.quad, CellType.hexahedron][strides.length];
  return unstructuredGrid(scope, { points: pointsOfGrid(scope, grid), cells: { count, connectivity, size }, types });
}

const specialTypesOf = {
  vertices: [CellType.vertex],
  lines: [CellType.line],
  polygons: [CellType.triangle, CellType.quad],
  strips: [],
};

function fromPolydata(scope: Scope, grid: PolyGrid): UnstructuredGrid {
  const cells = new IdLists();
  const types = scope.allocate('uint8', cellCountOf(grid));
  const typeBytes = types.write();
  for (const kind of polyCellKinds) {
    const list = grid[kind];
    if (!list) continue;
    const [ids, startOf] = [list.connectivity.view(), startsOf(list)];
    const typeBySize = new Map<number | undefined, number>(
      specialTypesOf[kind].map((type) => [cellSizeOf[type], type]),
    );
    for (let cell = 0; cell < list.count; cell++) {
      typeBytes[cells.count] = typeBySize.get(startOf(cell + 1) - startOf(cell)) ?? generalTypeOf[kind];
      for (let at = startOf(cell); at < startOf(cell + 1); at++) cells.add(ids[at]);
      cells.endCell();
    }
  }
  return unstructuredGrid(scope, { points: grid.points, cells: cells.finish(scope), types });
}
