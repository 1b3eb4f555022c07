'use worklets';
import type { Data } from '../data/data.ts';
import type { CellList, PolyGrid, UnstructuredGrid } from '../data/grids.ts';
import { cellCountOf, pointCountOf } from '../data/grids.ts';
import { cellRunsOf, listAt } from '../data/topology.ts';
import type { Compute } from '../device/compute.ts';
import { cellsMarked, geometryWorkload, withoutGhosts } from '../extract/extract.ts';
import { idsInGrid, withVertices } from '../extract/listed/cells.ts';
import { type Ids, indicesWhere, inside, type List, startsFor, storeLists } from '../extract/lists.ts';
import { dataOn, joinIds, type Subset, usedPoints } from '../extract/subset.ts';
import { firstAtSamePosition, welded } from '../extract/weld.ts';
import { parameterKind } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { firstFriends } from './friends.ts';
import { asSurface } from './polygons.ts';

/** Within a worklet: visits the points that differ from the one before. A loop does not return to its first. */
function forEachDistinct({ size, point }: List, isLoop: boolean, visit: (id: number) => void): void {
  let last = 0;
  for (let at = 0; at < size; at++) last = isLoop && point(at) === point(0) ? last : at;
  for (let at = 0; at < size; at++) if (at === 0 || (at <= last && point(at) !== point(at - 1))) visit(point(at));
}

const storeDistinct = trustedWorklet(
  { cellAt: uniform<(index: number) => List>(), isLoop: 'boolean', starts: 'element', ids: 'scatter' },
  ({ cellAt, isLoop, starts, ids }, i) => {
    let next = starts[i];
    forEachDistinct(cellAt(i), isLoop, (id) => (ids[next++] = id));
  },
);

/** The cells that still have `least` points, without the steps that lead nowhere. */
async function withoutRepeats(compute: Compute, list: CellList, firsts: Ids, least: number) {
  const isLoop = least === 3;
  function pointsOf(id: number): List {
    const { size, point } = listAt(inside(list), id);
    return { size, point: (at) => inside(firsts)[point(at)] };
  }
  function sizeAt(id: number): number {
    let size = 0;
    forEachDistinct(pointsOf(id), isLoop, () => size++);
    return size;
  }
  const kept = await indicesWhere(compute, list.count, (id) => sizeAt(id) >= least);
  const count = kept.length;
  const cellAt = (at: number) => pointsOf(inside(kept)[at]);
  if (list.size === least || count === 0) return { kept, cells: await storeLists(compute, count, least, cellAt) };
  const { starts, total } = await startsFor(compute, count, (at) => sizeAt(inside(kept)[at]));
  const connectivity = compute.allocate('uint32', total);
  await compute.map(storeDistinct, count, { cellAt, isLoop, starts, ids: connectivity });
  const size = [least, list.size].find((each) => each && total === each * count);
  return { kept, cells: { count, connectivity, ...(size ? { size } : { offsets: starts.as('uint32') }) } as CellList };
}

async function weldSurface(compute: Compute, grid: PolyGrid, firsts: Ids): Promise<Subset> {
  const lists: Record<string, CellList> = {};
  const cellIds: Ids[] = [];
  for (const run of cellRunsOf(grid)) {
    if (run.kind === 'lattice') continue;
    const { kept, cells } = await withoutRepeats(
      compute,
      run.list,
      firsts,
      run.kind === 'polygons' ? 3 : run.kind === 'lines' ? 2 : 1,
    );
    if (cells.count > 0) lists[run.kind] = cells;
    cellIds.push(await idsInGrid(compute, run, kept));
  }
  const { points, pointIds } = await usedPoints(compute, grid, Object.values(lists));
  return { grid: { kind: 'polydata', points, ...lists }, pointIds, cellIds: await joinIds(compute, cellIds) };
}

async function weldCells(compute: Compute, grid: UnstructuredGrid, firsts: Ids): Promise<Subset> {
  const { cells, polyhedra } = await welded(compute, grid, firsts);
  const { points, pointIds } = await usedPoints(compute, grid, [cells, polyhedra?.faces]);
  return { grid: { ...grid, points, cells, polyhedra }, pointIds };
}

const length = parameterKind<number>('number', 'a finite number, 0 or more', (given) =>
  Number.isFinite(given) && (given as number) >= 0 ? (given as number) : undefined,
);

/**
 * Merges the points that coincide, and removes unused points and the lines and polygons that collapse.
 *
 * @example
 * const joined = await left.merge(right).clean({ tolerance: 1e-6 });
 */
export const clean = blockFilter({
  name: 'clean',
  doc: 'Merges the points that coincide, and removes unused points and the lines and polygons that collapse.',
  parameters: {
    tolerance: length('Points at most this far apart coincide, and so do chains of them.', { default: 0 }),
  },
  reach: 'whole',
  workload: geometryWorkload(40),

  async run(given, { compute, parameters: { tolerance: distance } }) {
    if (given.grid.kind === 'image' || given.grid.kind === 'rectilinear') return given;
    const listed = await withVertices(compute, await withoutGhosts(compute, given));
    const { kind } = listed.grid;
    const input = (
      kind === 'polydata'
        ? await asSurface(compute, listed)
        : kind === 'unstructured'
          ? listed
          : await cellsMarked(compute, listed, {})
    ) as Data<PolyGrid | UnstructuredGrid>;
    const { grid } = input;
    const firsts = await (distance > 0
      ? firstFriends(compute, grid, { distance })
      : firstAtSamePosition(compute, grid.points));
    const subset = await (grid.kind === 'polydata'
      ? weldSurface(compute, grid, firsts)
      : weldCells(compute, grid, firsts));
    const removed = [pointCountOf, cellCountOf].map((countOf) => countOf(grid) - countOf(subset.grid));
    const notes =
      grid.points.count > 0 ? [`Points removed: ${removed[0]}. Cells removed: ${removed[1]}.`] : given.notes;
    return { ...(await dataOn(compute, input, subset)), seams: undefined, notes };
  },
});
