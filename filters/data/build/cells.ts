// Checked unstructured grids and polydata. Worklets rely on these checks and make none of their own.
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import { cellSizeOf, CellType, cellTypeName } from '../cell-types.ts';
import { type CellList, type Points, polyCellKinds, type PolyGrid, type UnstructuredGrid } from '../grids.ts';
import { checkIds, firstShortCell, startsOf } from './cell-lists.ts';

export type PolyCells = Partial<Record<(typeof polyCellKinds)[number], CellList>>;

/** VTK's prisms and quadratic cells, beside the linear ones. */
const fixedSizes: typeof cellSizeOf = {
  ...cellSizeOf,
  [CellType.empty]: 0,
  15: 10,
  16: 12,
  21: 3,
  22: 6,
  23: 8,
  24: 10,
  25: 20,
  26: 15,
  27: 13,
  28: 9,
  29: 27,
  30: 6,
  31: 12,
  32: 18,
  33: 24,
  34: 7,
  35: 4,
  37: 19,
};

export const minimumSizes: typeof cellSizeOf = {
  [CellType.polyVertex]: 1,
  [CellType.polyLine]: 2,
  [CellType.triangleStrip]: 3,
  [CellType.polygon]: 3,
  [CellType.polyhedron]: 4,
};

export const generalTypeOf = {
  vertices: CellType.polyVertex,
  lines: CellType.polyLine,
  polygons: CellType.polygon,
  strips: CellType.triangleStrip,
} as const;

/** The quadratic polygon, the convex point set, and the Lagrange and Bézier cells, which have any number of points. */
const isOtherType = (type: number): boolean => type === 36 || type === 41 || (type >= 68 && type <= 81);

function checkMinimum(label: string, cells: CellList, minimum: number): void {
  const cell = firstShortCell(cells, minimum);
  if (cell >= 0)
    throw new RangeError(`${label}: cell ${cell} has fewer than ${minimum} point${minimum > 1 ? 's' : ''}.`);
}

export function polyGrid(points: Points, lists: PolyCells): PolyGrid {
  const present: PolyCells = {};
  for (const kind of polyCellKinds) {
    const cells = lists[kind];
    if (!cells?.count) continue;
    checkIds(kind, cells, points.count);
    checkMinimum(kind, cells, minimumSizes[generalTypeOf[kind]]!);
    present[kind] = cells;
  }
  return { kind: 'polydata', points, ...present };
}

export interface UnstructuredParts extends Pick<UnstructuredGrid, 'points' | 'cells' | 'polyhedra'> {
  /** A column of any integer type is taken over. */
  readonly types: number | Column;
}

export function unstructuredGrid(
  scope: Scope,
  { points, cells, types: given, polyhedra }: UnstructuredParts,
): UnstructuredGrid {
  if (typeof given !== 'number' && given.length !== cells.count) {
    throw new RangeError(`There are ${cells.count} cells, but ${given.length} cell types.`);
  }
  checkIds('cells', cells, points.count);
  let types = typeof given === 'number' ? given : typeBytes(scope, given);
  const distinctTypes = cells.count === 0 ? [] : typeof types === 'number' ? [types] : distinct(types.view());
  if (typeof types !== 'number' && distinctTypes.length < 2) {
    scope.drop(types);
    types = distinctTypes[0] ?? CellType.empty;
  }
  const grid: UnstructuredGrid = { kind: 'unstructured', points, cells, types, distinctTypes };
  checkSizes(grid);
  if (!distinctTypes.includes(CellType.polyhedron)) return grid;
  if (!polyhedra) throw new TypeError('There are polyhedra, but their faces are missing.');
  checkPolyhedra(grid, polyhedra);
  return { ...grid, polyhedra };
}

/** Each cell's type, from the host. */
export function typesOf({ types }: Pick<UnstructuredParts, 'types'>): (cell: number) => number {
  const each = typeof types === 'number' ? undefined : types.view();
  return (cell) => Number(each ? each[cell] : types);
}

function typeBytes(scope: Scope, column: Column): Column<'uint8'> {
  if (column.type === 'uint8') return column.as('uint8');
  const values = column.view();
  const result = scope.allocate('uint8', values.length);
  const bytes = result.write();
  for (let cell = 0; cell < bytes.length; cell++) {
    const type = Number(values[cell]);
    bytes[cell] = type;
    if (bytes[cell] !== type) throw new RangeError(`${type} is not a VTK cell type.`);
  }
  scope.drop(column);
  return result;
}

function distinct(types: Uint8Array): number[] {
  const seen = new Uint8Array(256);
  for (let cell = 0; cell < types.length; cell++) seen[types[cell]] = 1;
  return [...seen.keys()].filter((type) => seen[type]);
}

function checkSizes({ cells, types, distinctTypes }: UnstructuredGrid): void {
  const [least, most] = [new Float64Array(256), new Float64Array(256)];
  for (const type of distinctTypes) {
    const minimum = fixedSizes[type] ?? minimumSizes[type] ?? (isOtherType(type) ? 1 : undefined);
    if (minimum === undefined) throw new RangeError(`${type} is not a VTK cell type.`);
    least[type] = minimum;
    most[type] = fixedSizes[type] ?? Infinity;
  }
  const startOf = startsOf(cells);
  const typeOf = typesOf({ types });
  const count = typeof types === 'number' && !cells.offsets ? Math.min(cells.count, 1) : cells.count;
  for (let cell = 0; cell < count; cell++) {
    const type = typeOf(cell);
    const size = startOf(cell + 1) - startOf(cell);
    if (size >= least[type] && size <= most[type]) continue;
    const needed = `${least[type]}${most[type] === Infinity ? ' or more' : ''}`;
    throw new RangeError(`Cell ${cell} has ${size} points, but its type, ${cellTypeName(type)}, needs ${needed}.`);
  }
}

function checkPolyhedra(
  grid: UnstructuredGrid,
  { faces, cellFaces }: NonNullable<UnstructuredGrid['polyhedra']>,
): void {
  const { points, cells } = grid;
  if (cellFaces.count !== cells.count)
    throw new RangeError(`There are ${cells.count} cells, but faces for ${cellFaces.count}.`);
  checkIds('faces', faces, points.count);
  checkMinimum('faces', faces, 3);
  checkIds('cellFaces', cellFaces, faces.count, 'face');

  const typeOf = typesOf(grid);
  const [cellStart, faceStart, listStart] = [cells, faces, cellFaces].map(startsOf);
  const [cellPoints, facePoints, faceIds] = [cells, faces, cellFaces].map((list) => list.connectivity.view());
  const owner = new Int32Array(points.count).fill(-1);
  for (let cell = 0; cell < cells.count; cell++) {
    const type = typeOf(cell);
    const count = listStart(cell + 1) - listStart(cell);
    if (type === CellType.polyhedron ? count === 0 : count > 0) {
      throw new RangeError(`Cell ${cell} is a ${cellTypeName(type)}, and cannot list ${count} faces.`);
    }
    for (let at = cellStart(cell); at < cellStart(cell + 1); at++) owner[cellPoints[at]] = cell;
    for (let entry = listStart(cell); entry < listStart(cell + 1); entry++) {
      for (let at = faceStart(faceIds[entry]); at < faceStart(faceIds[entry] + 1); at++) {
        if (owner[facePoints[at]] === cell) continue;
        throw new RangeError(
          `A face of cell ${cell} uses point ${facePoints[at]}, which is not one of the cell's points.`,
        );
      }
    }
  }
}
