// Grids from files. These mend what other programs tolerate and that has one meaning, and then check as usual.
import { firstShortCell } from '../../data/build/cell-lists.ts';
import {
  generalTypeOf,
  minimumSizes,
  type PolyCells,
  polyGrid,
  typesOf,
  unstructuredGrid,
  type UnstructuredParts,
} from '../../data/build/cells.ts';
import { type ImageGeometry, imageGrid, isSingular } from '../../data/build/structured.ts';
import {
  type CellList,
  IDENTITY,
  type ImageGrid,
  type Points,
  polyCellKinds,
  type PolyGrid,
  type Triple,
  triple,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';
import { IdLists, idsOf } from './id-lists.ts';

export const asTriple = (numbers: ArrayLike<number>, missing = 0): Triple => triple((axis) => numbers[axis] ?? missing);

/** VTK's six inclusive indices. An extent that ends before it starts is empty. */
export function fromExtent(extent: readonly number[]): { dimensions: Triple; start: Triple } {
  const dimensions = triple((axis) => extent[2 * axis + 1] - extent[2 * axis] + 1);
  return {
    start: triple((axis) => extent[2 * axis]),
    dimensions: dimensions.some((length) => length < 1) ? [0, 0, 0] : dimensions,
  };
}

export const extentOf = ({ dimensions, start }: { dimensions: Triple; start: Triple }): number[] =>
  start.flatMap((first, axis) => [first, first + dimensions[axis] - 1]);

/** Files of 2D images often leave the spacing or direction of the flat axis at zero. */
export function imageFromFile(geometry: ImageGeometry): ImageGrid {
  const { dimensions, start = [0, 0, 0], spacing = [1, 1, 1], direction: given = IDENTITY } = geometry;
  const direction = [...given];
  const columnOf = (axis: number): Triple => triple((row) => direction[3 * row + axis]);
  const unset = triple(
    (axis) => dimensions[axis] < 2 && (spacing[axis] === 0 || columnOf(axis).every((value) => value === 0)),
  );
  const settled = [0, 1, 2].filter((axis) => !unset[axis]);
  const mend = unset.includes(true) && isSingular(direction);
  for (let axis = 0; mend && axis < 3; axis++) {
    if (!unset[axis]) continue;
    const column = perpendicular(settled.map(columnOf), axis);
    column.forEach((value, row) => (direction[3 * row + axis] = value));
    settled.push(axis);
  }
  return imageGrid({
    ...geometry,
    direction,
    start: triple((axis) => (unset[axis] ? 0 : start[axis])),
    spacing: triple((axis) => (unset[axis] ? spacing[axis] || 1 : spacing[axis])),
  });
}

/** A unit vector at right angles to up to two others, along the preferred axis where that will do. */
function perpendicular(others: readonly Triple[], preferred: number): Triple {
  const dot = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const without = (vector: Triple, other: Triple): Triple =>
    triple((row) => vector[row] - (other[row] * dot(vector, other)) / dot(other, other));
  const basis = others.map((other, index) => (index > 0 ? without(other, others[0]) : other));
  const candidates = triple((turn) =>
    basis.reduce(
      without,
      triple((row) => Number(row === (preferred + turn) % 3)),
    ),
  );
  const best = candidates.find((vector) => dot(vector, vector) > 0.3) ?? candidates[0];
  return triple((row) => best[row] / Math.hypot(...best));
}

/** A line of one point, or a polygon of two, repeats its last point. It keeps its number, and still has no size. */
function padShortCells(scope: Scope, cells: CellList, minimumOf: (cell: number) => number): CellList {
  const cellIds = idsOf(cells);
  const padded = new IdLists();
  for (let cell = 0; cell < cells.count; cell++) {
    const ids = cellIds(cell);
    for (const id of ids) padded.add(id);
    for (let size = ids.length; size > 0 && size < minimumOf(cell); size++) padded.add(ids.at(-1)!);
    padded.endCell();
  }
  return padded.finish(scope);
}

export function polydataFromFile(scope: Scope, points: Points, lists: PolyCells): PolyGrid {
  const mended = { ...lists };
  for (const kind of polyCellKinds) {
    const cells = lists[kind];
    const minimum = minimumSizes[generalTypeOf[kind]]!;
    if (cells && firstShortCell(cells, minimum) >= 0) mended[kind] = padShortCells(scope, cells, () => minimum);
  }
  return polyGrid(points, mended);
}

export function unstructuredFromFile(scope: Scope, parts: UnstructuredParts): UnstructuredGrid {
  if (firstShortCell(parts.cells, 3) < 0) return unstructuredGrid(scope, parts);
  const typeOf = typesOf(parts);
  const cells = padShortCells(scope, parts.cells, (cell) => minimumSizes[typeOf(cell)] ?? 0);
  scope.drop(parts.cells.connectivity, parts.cells.offsets);
  return unstructuredGrid(scope, { ...parts, cells });
}
