'use worklets';
// Quadratic cells as linear ones. Cells that met face to face still do.
import type { Data } from '../data/data.ts';
import type { SingleGrid, UnstructuredGrid } from '../data/grids.ts';
import { type Cell, cellAt, type CellRun, cellRunsOf } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { take } from '../device/primitives/copy.ts';

import { offsetIn, type Tally, tally } from '../device/primitives/tally.ts';
import { trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import { constant, difference, real } from '../worklet/intrinsics.ts';
import { distinctPairs } from './pairs.ts';
import * as table from './patterns.ts';
import { allocatePieces, PIECES, rebuilt, SECTION, writePieces } from './rebuild.ts';

const { DIAGONALS, FIRST_TYPE, LAST_TYPE, MAX_CENTRES, MAX_NODES, QUADRATIC_TETRAHEDRON, ROW } = table;

const isQuadratic = (type: number): boolean => type >= constant(FIRST_TYPE) && type <= constant(LAST_TYPE);
const rowOf = (type: number, way: number): number => ((type - FIRST_TYPE) * DIAGONALS.length + way) * ROW.length;

const count = trustedWorklet(
  { run: uniform<CellRun>(), rows: 'gather', pieces: 'element', ids: 'element', centres: 'element' },
  ({ run, rows, pieces, ids, centres }, id) => {
    const { type, size } = cellAt(run, id);
    const entry = (column: number, ifLinear: number) => (isQuadratic(type) ? rows[rowOf(type, 0) + column] : ifLinear);
    pieces[id] = entry(ROW.pieces, 1);
    ids[id] = entry(ROW.ids, size);
    centres[id] = entry(ROW.centres, 0);
  },
);

/** A centre is known by the diagonal from the lowest id in its ring. */
const listCentres = trustedWorklet(
  {
    run: uniform<CellRun>(),
    counts: uniform<Tally>(),
    rows: 'gather',
    diagonals: 'scatter',
    owners: 'scatter',
    starts: 'scatter',
  },
  ({ run, counts, rows, diagonals, owners, starts }, id) => {
    const { type, point } = cellAt(run, id);
    const first = offsetIn(counts, SECTION.centres, id);
    for (let at = first; at < offsetIn(counts, SECTION.centres, id + 1); at++) {
      const around = (corner: number) => point(rows[rowOf(type, 0) + ROW.rings + 4 * (at - first) + corner]);
      const [a, b, c, d] = [around(0), around(1), around(2), around(3)];
      diagonals[2 * at] = Math.min(a, b, c, d);
      diagonals[2 * at + 1] = Math.min(a, c) < Math.min(b, d) ? Math.max(a, c) : Math.max(b, d);
      owners[at] = id;
      starts[at] = (MAX_CENTRES * (type - FIRST_TYPE) + at - first) * MAX_NODES;
    }
  },
);

function shortestDiagonal({ point }: Cell, guide: Readonly<Values>, components: number): number {
  let [best, least] = [0, real(0)];
  for (let way = 0; way < DIAGONALS.length; way++) {
    const [a, b] = [point(DIAGONALS[way][0]), point(DIAGONALS[way][1])];
    let length = real(0);
    for (let k = 0; k < components; k++)
      length += difference(guide[components * a + k], guide[components * b + k]) ** 2;
    // Rounding differs between devices, and must not choose among equal diagonals.
    if (way === 0 || length < 0.9999 * least) [best, least] = [way, length];
  }
  return best;
}

const write = trustedWorklet(
  {
    run: uniform<CellRun>(),
    counts: uniform<Tally>(),
    rows: 'gather',
    centreIds: 'gather',
    firstCentre: 'number',
    guide: 'gather',
    components: 'constant',
    ...PIECES,
  },
  (args, id) => {
    const { run, counts, rows, centreIds, firstCentre, guide, components } = args;
    const cell = cellAt(run, id);
    writePieces(args, counts, id, (emit) => {
      if (!isQuadratic(cell.type)) return emit(cell.type, cell.size, cell.point);
      const way = cell.type === constant(QUADRATIC_TETRAHEDRON) ? shortestDiagonal(cell, guide, components) : 0;
      const row = rowOf(cell.type, way);
      const centres = offsetIn(counts, SECTION.centres, id) - cell.size;
      const idOf = (node: number) => (node < cell.size ? cell.point(node) : firstCentre + centreIds[centres + node]);
      let at = row + ROW.rings + 4 * rows[row + ROW.centres];
      for (let left = rows[row + ROW.pieces]; left > 0; left--) {
        emit(rows[at], rows[at + 1], (corner) => idOf(rows[at + 2 + corner]));
        at += 2 + rows[at + 1];
      }
    });
  },
);

/** Each piece starts where its cell did: only polyhedra have faces, and they stay whole. */
const moveFaceLists = trustedWorklet(
  { before: 'gather', cellIds: 'gather', after: 'element' },
  ({ before, cellIds, after }, piece) => {
    after[piece] = before[piece < cellIds.length ? cellIds[piece] : before.length - 1];
  },
);

export const hasQuadraticCells = (grid: SingleGrid): boolean =>
  grid.kind === 'unstructured' && grid.distinctTypes.some(isQuadratic);

/**
 * Cuts up the quadratic cells, and leaves all others. Points keep their ids, and new ones come after them. A
 * tetrahedron is cut along its shortest diagonal, or along the one where `guide`, a value for each point, changes least.
 */
export async function linearCellsOf<G extends SingleGrid>(
  compute: Compute,
  given: Data<G>,
  guide?: Column,
): Promise<Data<G>> {
  if (!hasQuadraticCells(given.grid)) return given;
  const input = given as Data as Data<UnstructuredGrid>;
  const { grid } = input;
  const [run] = cellRunsOf(grid);
  const rows = table.patternTable();
  const counts = await tally(compute, run.count, 3, ([pieces, ids, centres]) =>
    compute.map(count, run.count, { run, rows, pieces, ids, centres }),
  );
  const uses = counts.totals[SECTION.centres];

  const diagonals = compute.allocate('int32', 2 * uses);
  const [owners, starts] = [compute.allocate('int32', uses), compute.allocate('int32', uses)];
  await compute.map(listCentres, uses && run.count, { run, counts, rows, diagonals, owners, starts });
  const { ids: centreIds, firsts } = await distinctPairs(compute, diagonals, grid.points.count);
  const centres = {
    count: firsts.length,
    lists: grid.cells,
    picks: await take(compute, owners, firsts),
    weights: { table: table.weightTable(), starts: await take(compute, starts, firsts) },
  };
  compute.drop(diagonals, owners, starts, firsts);

  const piecesOf = (type: number) => table.patterns[type]?.ways[0].map((piece) => piece.type) ?? type;
  const types = [...new Set(grid.distinctTypes.flatMap(piecesOf))].sort((a, b) => a - b);
  const pieces = allocatePieces(compute, counts, types);
  const measure = guide ? { guide, components: 1 } : { guide: grid.points.offsets, components: 3 };
  const firstCentre = grid.points.count;
  await compute.map(write, run.count, { run, counts, rows, centreIds, firstCentre, ...measure, ...pieces });
  compute.drop(counts.offsets, centreIds);

  const result = await rebuilt(compute, input, pieces, types, centres);
  const before = grid.polyhedra?.cellFaces.offsets;
  if (!before) return result as Data as Data<G>;
  const { cellIds } = pieces;
  const offsets = compute.allocate('uint32', cellIds.length + 1);
  await compute.map(moveFaceLists, offsets.length, { before, cellIds, after: offsets });
  const { faces, cellFaces } = grid.polyhedra;
  const polyhedra = { faces, cellFaces: { count: cellIds.length, connectivity: cellFaces.connectivity, offsets } };
  return { ...result, grid: { ...result.grid, polyhedra } } as Data as Data<G>;
}
