// Joins pieces of unstructured grids or polydata, so that no walls are left at the seams.
import { startsOf } from '../../data/build/cell-lists.ts';
import { type PolyCells, polyGrid, typesOf, unstructuredGrid } from '../../data/build/cells.ts';
import { type Data, GHOST_FIELD } from '../../data/data.ts';
import { type CellList, polyCellKinds, type PolyGrid, type UnstructuredGrid } from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { gatherColumn, ghostFlagsOf, ownedRuns, type Run } from './gather.ts';
import { IdLists, idsOf } from './id-lists.ts';
import type { Joined } from './pieces.ts';
import { firstAtSamePosition } from './weld.ts';

export type Mesh = UnstructuredGrid | PolyGrid;

/** Every point is kept, with its values. Ghost cells are left out, since their owners are now present. */
export function joinMeshes(scope: Scope, pieces: readonly Data<Mesh>[]): Joined {
  const point = { count: 0, runs: [] as Run[] };
  pieces.forEach(({ grid }, piece) => {
    point.runs.push({ piece, from: 0, to: point.count, length: grid.points.count });
    point.count += grid.points.count;
  });
  const positions = gatherColumn(
    scope,
    pieces.map(({ grid }) => grid.points.exact ?? grid.points.offsets),
    3,
    point,
  );
  const newIds = weldSeams(positions.view() as Float64Array, point.runs);
  const seams = keepDifferingApart(pieces, point.runs, newIds);
  const points = pointsFrom(scope, positions);

  const cell = { count: 0, runs: [] as Run[] };
  const cellsPassed = pieces.map(() => 0);
  const joinLists = (lists: readonly (CellList | undefined)[]): CellList => {
    const joined = new IdLists();
    lists.forEach((list, piece) => {
      if (!list) return;
      const [ids, startOf, first, renumber] = [
        list.connectivity.view(),
        startsOf(list),
        cellsPassed[piece],
        newIds[piece],
      ];
      for (const run of ownedRuns(
        { piece, from: first, to: 0, length: list.count },
        ghostFlagsOf(pieces[piece], 'cell'),
      )) {
        cell.runs.push({ ...run, to: cell.count });
        cell.count += run.length;
        for (let index = run.from - first, end = index + run.length; index < end; index++) {
          for (let at = startOf(index), stop = startOf(index + 1); at < stop; at++) joined.add(renumber[ids[at]]);
          joined.endCell();
        }
      }
      cellsPassed[piece] += list.count;
    });
    return joined.finish(scope);
  };

  if (pieces[0].grid.kind === 'polydata') {
    const lists: PolyCells = {};
    for (const kind of polyCellKinds) lists[kind] = joinLists(pieces.map(({ grid }) => (grid as PolyGrid)[kind]));
    return { grid: polyGrid(points, lists), point, cell, seams };
  }
  const grids = pieces.map(({ grid }) => grid as UnstructuredGrid);
  const cells = joinLists(grids.map((grid) => grid.cells));
  const types = scope.allocate('uint8', cells.count);
  const [typeBytes, typesIn] = [types.write(), grids.map(typesOf)];
  for (const { piece, from, to, length } of cell.runs)
    for (let at = 0; at < length; at++) typeBytes[to + at] = typesIn[piece](from + at);
  const polyhedra = grids.some((grid) => grid.polyhedra) ? joinFaces(scope, grids, cell.runs, newIds) : undefined;
  return { grid: unstructuredGrid(scope, { points, cells, types, polyhedra }), point, cell, seams };
}

/**
 * Each piece's new point ids: a point gives way to an earlier piece's at the same position. Where one piece has
 * several points at a position, its mesh is cut there on purpose, and none of them is welded.
 */
function weldSeams(positions: Float32Array | Float64Array, runs: readonly Run[]): Uint32Array[] {
  const first = firstAtSamePosition(positions);
  const lastPiece = new Int32Array(first.length).fill(-1);
  const cut = new Uint8Array(first.length);
  for (const { piece, to, length } of runs) {
    for (const shared of first.subarray(to, to + length)) {
      if (lastPiece[shared] === piece) cut[shared] = 1;
      lastPiece[shared] = piece;
    }
  }
  const ids = first.map((shared, point) => (cut[shared] ? point : shared));
  return runs.map(({ to, length }) => ids.subarray(to, to + length));
}

/** Undoes each weld that would change a cell's values by more than rounding, and tells whether there was one. */
function keepDifferingApart(pieces: readonly Data[], runs: readonly Run[], newIds: readonly Uint32Array[]): boolean {
  let found = false;
  for (const { name, association, components, column } of pieces[0].fields) {
    if (association !== 'point' || name === GHOST_FIELD) continue;
    const values = pieces.map(({ fields }) =>
      fields.find((field) => field.name === name && field.association === 'point')?.column.view(),
    );
    const slack = column.type.startsWith('float') ? 1e-6 : 0;
    for (const { piece, to } of runs) {
      for (const [own, id] of newIds[piece].entries()) {
        if (id === to + own) continue;
        const owner = runs.findLast((run) => run.to <= id)!;
        for (let k = 0; k < components; k++) {
          const [a, b] = [
            values[piece]?.[components * own + k],
            values[owner.piece]?.[components * (id - owner.to) + k],
          ];
          if (Object.is(a, b) || (slack && Math.abs(Number(a) / Number(b) - 1) <= slack) || a === b) continue;
          newIds[piece][own] = to + own;
          found = true;
        }
      }
    }
  }
  return found;
}

function joinFaces(
  scope: Scope,
  grids: readonly UnstructuredGrid[],
  runs: readonly Run[],
  newIds: readonly Uint32Array[],
): UnstructuredGrid['polyhedra'] {
  const [faces, cellFaces] = [new IdLists(), new IdLists()];
  for (const { piece, from, length } of runs) {
    const { polyhedra } = grids[piece];
    const [facesOf, pointsOf] = polyhedra ? [idsOf(polyhedra.cellFaces), idsOf(polyhedra.faces)] : [];
    for (let cell = from; cell < from + length; cell++) {
      for (const face of facesOf?.(cell) ?? []) {
        cellFaces.add(faces.count);
        faces.addCell(pointsOf!(face).map((id) => newIds[piece][id]));
      }
      cellFaces.endCell();
    }
  }
  return { faces: faces.finish(scope), cellFaces: cellFaces.finish(scope) };
}
