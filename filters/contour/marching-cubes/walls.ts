'use worklets';
// The sides of cells that no other cell has, which caps are made of.
import { keptPieces, trianglesOf } from '../../clip/cases.ts';
import { CellType } from '../../data/cell-types.ts';
import type { Data } from '../../data/data.ts';
import { ghostFlagsOf, SKIPPED } from '../../data/ghosts.ts';
import { type CellList, pointCountOf, type PolyGrid, type StructuredGrid } from '../../data/grids.ts';
import { faceOf, rankOfType, shapeTable } from '../../data/shapes.ts';
import { cellAt, type CellRun } from '../../data/topology.ts';
import type { Compute } from '../../device/compute.ts';
import { take } from '../../device/primitives/copy.ts';
import { repeatedKeys } from '../../extract/equal-keys.ts';
import { extractFromVolume } from '../../extract/lattice/index.ts';
import { exteriorOfCells } from '../../extract/listed/exterior.ts';
import { bitsWhere, type Ids, indicesWhere, inside, storeLists, tabulate } from '../../extract/lists.ts';
import { DUPLICATE_CELL, isVolume, unflagged } from '../../extract/marks.ts';
import type { Subset } from '../../extract/subset.ts';
import { isHidden, skippedCellsOf } from '../../locate/skipped.ts';
import type { SimpleGrid } from '../../subdivide/irregular.ts';
import { constant } from '../../worklet/intrinsics.ts';
import { runOf } from './classify.ts';
import { simplexOf } from './pieces.ts';
import { type Node, tablesOf } from './recipes.ts';

const onEdge = (node: Node): Node => (typeof node === 'number' ? [node, node] : node);

/** The part of a cell that is above the value. Each corner is a vertex too, on an edge to itself. */
const capTables = tablesOf(
  (shape, above) =>
    keptPieces(shape, above, 'above')
      .flatMap(({ nodes }) => (nodes.length > 3 ? trianglesOf(nodes) : [nodes]))
      .map((nodes) => simplexOf(nodes.map(onEdge))),
  { mirrors: false },
);

export const capTable = () =>
  capTables([CellType.vertex, CellType.line, CellType.triangle, CellType.pixel, CellType.quad]);

/** Faces, edges or ends on the input's points, wound as the contour that they close. */
export interface Walls {
  readonly run: CellRun;
  /** The cell of each. Those of a structured volume have it only if there is cell data. */
  readonly owners?: Ids;
}

const runOfSides = (rank: number, list: CellList): CellRun => ({
  kind: (['vertices', 'lines', 'polygons'] as const)[rank - 1],
  first: 0,
  count: list.count,
  list,
});

async function onInputPoints(compute: Compute, { grid, pointIds, cellIds }: Subset): Promise<Walls> {
  const { polygons = { count: 0, size: 3, connectivity: compute.allocate('uint32', 0) } } = grid as PolyGrid;
  const connectivity = await take(compute, pointIds!.as('uint32'), polygons.connectivity);
  return { run: runOfSides(3, { ...polygons, connectivity }), owners: cellIds };
}

type Test = (cell: number) => boolean;

/** For cells of rank 1 or 2. Each has four places for sides. */
async function loneSides(compute: Compute, grid: SimpleGrid, rank: number, covers: Test, isOwn: Test): Promise<Walls> {
  const [run, table] = [runOf(grid), shapeTable()];
  const cells = await indicesWhere(compute, run.count, covers);
  const endsAt = (place: number) => {
    const { type, size, point } = cellAt(inside(run), inside(cells)[place >> 2]);
    const corner = Math.min(place & 3, size - 1);
    const pointAt = (at: number) => point(constant(rank) === 1 ? corner : faceOf(inside(table), type, 0).corner(at));
    return { exists: (place & 3) < size, ends: [pointAt(corner + 1 < size ? corner + 1 : 0), pointAt(corner)] };
  };
  const keyAt = (place: number) => {
    const { exists, ends } = endsAt(place);
    return [exists ? Math.min(ends[0], ends[1]) : -1, Math.max(ends[0], ends[1])];
  };
  const count = 4 * cells.length;
  const shared = await repeatedKeys(compute, { count, keyAt, span: pointCountOf(grid) });
  const isLone = (place: number) =>
    inside(shared)[place] === 0 && endsAt(place).exists && isOwn(inside(cells)[place >> 2]);
  const lone = await indicesWhere(compute, count, isLone);
  const sideAt = (side: number) => ({ size: rank, point: (at: number) => endsAt(inside(lone)[side]).ends[at] });
  return {
    run: runOfSides(rank, await storeLists(compute, lone.length, rank, sideAt)),
    owners: await tabulate(compute, 'int32', [lone.length], (side) => inside(cells)[inside(lone)[side] >> 2]),
  };
}

/** The walls of the cells of one rank, or of those `among` them. None stands against a duplicate of another piece. */
export async function wallsOf(compute: Compute, input: Data<SimpleGrid>, rank: number, among?: Test): Promise<Walls> {
  const { grid } = input;
  if (isVolume(grid) && !among) {
    const own = await unflagged(compute, input);
    const covering = ghostFlagsOf(input, 'cell')
      ? await unflagged(compute, input, { cellBits: SKIPPED.cell & ~DUPLICATE_CELL })
      : own;
    return onInputPoints(compute, await extractFromVolume(compute, input as Data<StructuredGrid>, own, covering));
  }
  const [run, skipped] = [runOf(grid), await skippedCellsOf(compute, input)];
  const covers = (cell: number) =>
    rankOfType(cellAt(inside(run), cell).type) === rank && !isHidden(inside(skipped), cell) && (!among || among(cell));
  const isOwn = (cell: number) => !skipped || inside(skipped)[cell] === 0;
  if (rank < 3) return loneSides(compute, grid, rank, covers, isOwn);
  const covering = { passing: { cell: await bitsWhere(compute, run.count, covers) } };
  const own = skipped ? { ...covering, valid: { cell: await bitsWhere(compute, run.count, isOwn) } } : covering;
  return onInputPoints(compute, await exteriorOfCells(compute, grid, own, covering));
}
