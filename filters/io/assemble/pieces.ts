// Joins the pieces of a parallel file into one dataset.
import { checkDimensions, curvilinearGrid, rectilinearGrid } from '../../data/build/structured.ts';
import { columnsIn, type Data } from '../../data/data.ts';
import {
  cellCountOf,
  cellDimensionsOf,
  type CurvilinearGrid,
  type Grid,
  isStructured,
  pointCountOf,
  product,
  type RectilinearGrid,
  type StructuredGrid,
  type Triple,
  triple,
} from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import type { Reading } from '../reading.ts';
import { allFieldsOf, dataFromFile } from './fields.ts';
import { gatherColumn, gatherFields, ghostFlagsOf, ownedRuns, type Placement, type Run } from './gather.ts';
import { fromExtent } from './grids.ts';
import { joinMeshes, type Mesh } from './mesh-pieces.ts';
import { unreadColumn, unreadMesh } from './outline.ts';

export interface Joined {
  readonly grid: Grid;
  readonly point: Placement;
  readonly cell: Placement;
  readonly seams?: boolean;
}

/** The pieces are of one kind, and are used up. */
export function joinPieces({ scope, job }: Reading, all: readonly Data[]): Data {
  const pieces = all.filter(({ grid }) => pointCountOf(grid) > 0);
  if (pieces.length < 2) return pieces[0] ?? all[0];
  const [first] = pieces;
  if (first.grid.kind === 'multiblock' || pieces.some(({ grid }) => grid.kind !== first.grid.kind)) {
    throw new Error('The pieces are not all grids of one kind.');
  }
  if (job.outline) return joinOutlines(pieces);
  const joined = isStructured(first.grid)
    ? joinStructured(scope, pieces as Data<StructuredGrid>[])
    : joinMeshes(scope, pieces as Data<Mesh>[]);
  const data = dataFromFile(joined.grid, [
    ...gatherFields(scope, pieces, 'point', joined.point),
    ...gatherFields(scope, pieces, 'cell', joined.cell),
    ...allFieldsOf(first, 'dataset'),
  ]);
  const kept = new Set(columnsIn(data));
  for (const column of columnsIn(pieces)) if (!kept.has(column)) scope.drop(column);
  return { ...first, ...data, ...(joined.seams && { seams: true }) };
}

function joinOutlines(pieces: readonly Data[]): Data {
  const grids = pieces.map(({ grid }) => grid);
  const [first] = grids;
  const total = (countOf: (grid: Grid) => number): number => grids.reduce((sum, grid) => sum + countOf(grid), 0);
  const grid = isStructured(first)
    ? { ...first, ...extentAround(grids as StructuredGrid[]) }
    : unreadMesh((first as Mesh).kind, total(pointCountOf), total(cellCountOf));
  const fields = pieces[0].fields.map((field) => {
    const count = (field.association === 'point' ? pointCountOf : cellCountOf)(grid);
    const column = unreadColumn(field.column.type, count * field.components);
    return field.association === 'dataset' ? field : { ...field, column };
  });
  return { ...pieces[0], grid, fields };
}

function extentAround(grids: readonly StructuredGrid[]): { dimensions: Triple; start: Triple } {
  return fromExtent(
    [0, 1, 2].flatMap((axis) => [
      Math.min(...grids.map(({ start }) => start[axis])),
      Math.max(...grids.map(({ start, dimensions }) => start[axis] + dimensions[axis] - 1)),
    ]),
  );
}

function joinStructured(scope: Scope, pieces: readonly Data<StructuredGrid>[]): Joined {
  const grids = pieces.map(({ grid }) => grid);
  const whole = extentAround(grids);
  checkDimensions(whole.dimensions, whole.start);
  const point = place(pieces, whole, 'point');
  const hasCellFields = pieces.some((piece) => allFieldsOf(piece, 'cell').length > 0);
  const cell = hasCellFields ? place(pieces, whole, 'cell') : { count: 0, runs: [] };

  const [first] = grids;
  if (first.kind === 'image') return { grid: { ...first, ...whole }, point, cell };
  if (first.kind === 'curvilinear') {
    const positions = (grids as CurvilinearGrid[]).map(({ points }) => points.exact ?? points.offsets);
    return {
      grid: curvilinearGrid(whole.dimensions, pointsFrom(scope, gatherColumn(scope, positions, 3, point)), whole.start),
      point,
      cell,
    };
  }
  const axes = triple((axis) => new Float64Array(whole.dimensions[axis]));
  for (const grid of grids as RectilinearGrid[])
    axes.forEach((values, axis) => values.set(grid.axes[axis], grid.start[axis] - whole.start[axis]));
  return { grid: rectilinearGrid(axes, whole.start), point, cell };
}

function place(
  pieces: readonly Data<StructuredGrid>[],
  whole: { dimensions: Triple; start: Triple },
  association: 'point' | 'cell',
): Placement {
  const sizeOf = (grid: typeof whole): Triple => (association === 'point' ? grid.dimensions : cellDimensionsOf(grid));
  const [width, height] = sizeOf(whole);
  const count = product(sizeOf(whole));
  const rows: Run[] = [];
  pieces.forEach(({ grid }, piece) => {
    // A piece that is flat where the whole is not has none of its cells.
    if (association === 'cell' && grid.dimensions.some((length, axis) => length === 1 && whole.dimensions[axis] > 1))
      return;
    const [length, ny, nz] = sizeOf(grid);
    const [i, j, k] = triple((axis) => grid.start[axis] - whole.start[axis]);
    for (let row = 0; row < ny * nz; row++) {
      rows.push({
        piece,
        from: row * length,
        to: i + width * (j + (row % ny) + height * (k + Math.floor(row / ny))),
        length,
      });
    }
  });

  let covered = 0;
  for (const { to, length } of rows.toSorted((a, b) => a.to - b.to))
    if (to <= covered) covered = Math.max(covered, to + length);
  if (covered < count) throw new Error(`The pieces leave a gap: none of them has ${association} ${covered}.`);

  // Where pieces overlap, the owner's values win over its neighbours' ghosts.
  const flags = pieces.map((piece) => ghostFlagsOf(piece, association));
  const owned = flags.some(Boolean) ? rows.flatMap((row) => [...ownedRuns(row, flags[row.piece])]) : [];
  return { count, runs: rows.concat(owned) };
}
