'use worklets';
// Copies some of the cells of any grid, one by one.
import { cellSizeOf, CellType } from '../../data/cell-types.ts';
import type { Data } from '../../data/data.ts';
import {
  cellCountOf,
  type CellList,
  isStructured,
  type PolyGrid,
  type SingleGrid,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { type Cell, cellAt, type CellRun, cellRunsOf, listAt } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { take } from '../../device/primitives/copy.ts';
import { trustedWorklet, type Values } from '../../worklet/define.ts';
import { bitAt, type Ids, indicesWhere, inside, storeLists, tabulate } from '../lists.ts';
import type { Marks } from '../marks.ts';
import { joinIds, type Subset, usedPoints } from '../subset.ts';

function overCorners(bits: Readonly<Values>, cell: Cell, any: boolean): number {
  let joined = any ? 0 : 1;
  for (let corner = 0; corner < cell.size; corner++) {
    const bit = bitAt(bits, cell.point(corner));
    joined = any ? joined | bit : joined & bit;
  }
  return joined;
}

/** Within a worklet. A cell without points is never kept. */
export function isKept(marks: Marks, run: CellRun, index: number): boolean {
  const { passing, valid, any, invert } = inside(marks);
  const cell = cellAt(inside(run), index);
  let kept = 1;
  if (passing?.point) kept = overCorners(passing.point, cell, !!any);
  if (passing?.cell) kept = bitAt(passing.cell, run.first + index);
  if (invert) kept ^= 1;
  if (valid?.point) kept &= overCorners(valid.point, cell, false);
  if (valid?.cell) kept &= bitAt(valid.cell, run.first + index);
  return kept !== 0 && cell.size > 0;
}

/** The number of points that every cell has, if that is known. */
export const sizeOf = (run: CellRun): number | undefined => (run.kind === 'lattice' ? 2 ** run.rank : run.list.size);

export const copyCells = (compute: Compute, run: CellRun, ids: Ids, size = sizeOf(run)): Promise<CellList> =>
  storeLists(compute, ids.length, size, (at) => cellAt(inside(run), inside(ids)[at]));

/** Ids within a run as ids in its grid. */
export const idsInGrid = async (compute: Compute, { first }: CellRun, ids: Ids): Promise<Ids> =>
  first === 0 ? ids : tabulate(compute, 'int32', [ids.length], (at) => first + inside(ids)[at]);

const markTypes = trustedWorklet({ types: 'element', seen: 'scatter' }, ({ types, seen }, i) => {
  if (seen[types[i]] === 0) seen[types[i]] = 1;
});

/** A grid's `types` and `distinctTypes`, from each cell's type. */
export async function typesOf(compute: Compute, types: Column<'uint8'>) {
  const seen = compute.zeros('int32', 256);
  await compute.map(markTypes, types.length, { types, seen });
  const distinctTypes = Array.from(await seen.read()).flatMap((isSeen, type) => (isSeen ? type : []));
  return { types: distinctTypes.length > 1 ? types : (distinctTypes[0] ?? CellType.empty), distinctTypes };
}

const typesAt = async (compute: Compute, all: number | Column<'uint8'>, ids: Ids) =>
  typeof all === 'number'
    ? { types: all, distinctTypes: ids.length > 0 ? [all] : [] }
    : typesOf(compute, await take(compute, all, ids));

type Polyhedra = NonNullable<UnstructuredGrid['polyhedra']>;

/** A face that two of the cells share is listed for each. */
async function polyhedraAt(compute: Compute, all: Polyhedra, ids: Ids): Promise<Polyhedra> {
  const listsAt = (lists: CellList, which: Ids) =>
    storeLists(compute, which.length, lists.size, (at) => listAt(inside(lists), inside(which)[at]));
  const cellFaces = await listsAt(all.cellFaces, ids);
  const faces = await listsAt(all.faces, cellFaces.connectivity.as('int32'));
  return {
    faces,
    cellFaces: { ...cellFaces, connectivity: await tabulate(compute, 'uint32', [faces.count], (at) => at) },
  };
}

/** Runs of cells, and the ones of each that a test keeps. */
export type Choose = (run: CellRun) => Promise<Ids>;

export const marked =
  (compute: Compute, marks: Marks): Choose =>
  (run) =>
    indicesWhere(compute, run.count, (index) => isKept(marks, run, index));

/** The chosen cells and their points. Polydata stays polydata, and the rest becomes unstructured. */
export async function extractCells(compute: Compute, grid: SingleGrid, choose: Choose): Promise<Subset> {
  const runs = cellRunsOf(grid);
  if (grid.kind === 'polydata') {
    const lists: Record<string, CellList> = {};
    const cellIds: Ids[] = [];
    for (const run of runs) {
      const ids = await choose(run);
      if (ids.length > 0) lists[run.kind] = await copyCells(compute, run, ids);
      cellIds.push(await idsInGrid(compute, run, ids));
    }
    const { points, pointIds } = await usedPoints(compute, grid, Object.values(lists));
    return {
      grid: { kind: 'polydata', points, ...lists } as PolyGrid,
      pointIds,
      cellIds: await joinIds(compute, cellIds),
    };
  }

  const [run] = runs;
  const cellIds = await choose(run);
  const types = await typesAt(compute, run.kind === 'lattice' ? run.type : (grid as UnstructuredGrid).types, cellIds);
  const size = typeof types.types === 'number' ? cellSizeOf[types.types] : undefined;
  const cells = await copyCells(compute, run, cellIds, size);
  const polyhedra = types.distinctTypes.includes(CellType.polyhedron)
    ? await polyhedraAt(compute, (grid as UnstructuredGrid).polyhedra!, cellIds)
    : undefined;
  const { points, pointIds } = await usedPoints(compute, grid, [cells, polyhedra?.faces]);
  return { grid: { kind: 'unstructured', points, cells, ...types, polyhedra }, pointIds, cellIds };
}

/** A file may hold a cloud of points with no cells. Each point then counts as a vertex. */
export async function withVertices(compute: Compute, input: Data<SingleGrid>): Promise<Data<SingleGrid>> {
  const { grid } = input;
  if (isStructured(grid) || cellCountOf(grid) > 0 || grid.points.count === 0) return input;
  const { count } = grid.points;
  const vertices = { count, size: 1, connectivity: await tabulate(compute, 'uint32', [count], (point) => point) };
  const stays = ({ association }: { association: string }) => association !== 'cell';
  const [fields, texts] = [input.fields.filter(stays), input.texts?.filter(stays)];
  return { ...input, grid: { kind: 'polydata', points: grid.points, vertices }, fields, texts };
}
