'use worklets';
// What the mesh operators work on: polydata without strips or ghosts, and the corners of its polygons.
import type { Data } from '../data/data.ts';
import { type CellList, cellCountOf, type PolyGrid, type SingleGrid } from '../data/grids.ts';
import { cellRunsOf, listAt } from '../data/topology.ts';
import type { Compute } from '../device/compute.ts';
import { surfaceOf } from '../extract/extract.ts';
import {
  countUp,
  type Ids,
  inside,
  joinLists,
  partAt,
  type Parts,
  partsOf,
  selected,
  startsFor,
} from '../extract/lists.ts';
import { dataOn, hasCellData, joinIds } from '../extract/subset.ts';
import { clipEars } from '../subdivide/ears.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';

export type Surface = Data<PolyGrid>;

/** The id of the first polygon among the cells. */
export const firstPolygonOf = ({ vertices, lines }: PolyGrid): number => (vertices?.count ?? 0) + (lines?.count ?? 0);

export const noCells = (compute: Compute, size: number): CellList => ({
  count: 0,
  size,
  connectivity: compute.allocate('uint32', 0),
});

const cutIntoTriangles = trustedWorklet(
  {
    list: uniform<CellList>(),
    starts: 'element',
    positions: 'gather',
    spare: 'scatter',
    triangles: 'scatter',
    cellIds: 'scatter',
    firstCell: 'number',
  },
  ({ list, starts, positions, spare, triangles, cellIds, firstCell }, id) => {
    const cell = listAt(list, id);
    let next = starts[id];
    const emit = (a: number, b: number, c: number) => {
      triangles[3 * next] = a;
      triangles[3 * next + 1] = b;
      triangles[3 * next + 2] = c;
      cellIds[next++] = firstCell + id;
    };
    if (spare) clipEars(cell, positions, spare, starts[id] + 2 * id, emit);
    else
      for (let at = 0; at + 2 < cell.size; at++)
        emit(cell.point(at + (at & 1)), cell.point(at + 1 - (at & 1)), cell.point(at + 2));
  },
);

async function trianglesOf(
  compute: Compute,
  list: CellList,
  firstCell: number,
  positions?: PolyGrid['points']['offsets'],
) {
  const { starts, total: count } = await startsFor(compute, list.count, (id) => listAt(inside(list), id).size - 2);
  const [triangles, cellIds] = [compute.allocate('uint32', 3 * count), compute.allocate('int32', count)];
  const spare = positions && compute.allocate('int32', list.connectivity.length);
  await compute.map(cutIntoTriangles, list.count, { list, starts, positions, spare, triangles, cellIds, firstCell });
  compute.drop(starts, spare);
  return { list: { count, size: 3, connectivity: triangles } as CellList, cellIds };
}

/** The surface of any grid, with its strips cut into triangles, and on request its polygons too. */
export async function asSurface(
  compute: Compute,
  given: Data<SingleGrid>,
  { triangles = false } = {},
): Promise<Surface> {
  const input = await surfaceOf(compute, given);
  const { polygons, strips, points } = input.grid;
  const notes =
    given.grid.kind === 'polydata' || cellCountOf(given.grid) === 0
      ? given.notes
      : [`Of the surface of the ${given.grid.kind} grid.`];
  const cutsPolygons = triangles && polygons?.count && polygons.size !== 3;
  if (!strips?.count && !cutsPolygons) return { ...input, notes };

  const parts: { list: CellList; cellIds: Ids }[] = [];
  for (const run of cellRunsOf(input.grid)) {
    if (run.kind === 'strips') parts.push(await trianglesOf(compute, run.list, run.first));
    else if (run.kind === 'polygons' && cutsPolygons)
      parts.push(await trianglesOf(compute, run.list, run.first, points.offsets));
    else if (run.kind === 'polygons')
      parts.push({ list: run.list, cellIds: await countUp(compute, run.count, run.first) });
  }
  const grid = { ...input.grid, polygons: await joinLists(compute, parts), strips: undefined };
  const cellIds = await cellIdsWith(
    compute,
    input,
    parts.map((part) => part.cellIds),
  );
  return { ...(await dataOn(compute, input, { grid, cellIds })), notes };
}

/** The input's vertices and lines, and then the cells that the new polygons stand for. */
export async function cellIdsWith(
  compute: Compute,
  input: Surface,
  polygonIds: readonly Ids[],
): Promise<Ids | undefined> {
  if (!hasCellData(input)) return undefined;
  return joinIds(compute, [await countUp(compute, firstPolygonOf(input.grid)), ...polygonIds]);
}

/** A corner is numbered by its place in the connectivity. It also stands for the edge to the next corner. */
export interface Corners {
  readonly polygons: CellList;
  readonly parts: Parts;
  /** The corners that are meant, which are then numbered by their place here. Default: all. */
  readonly subset?: Ids;
  readonly count: number;
  readonly pointCount: number;
}

export async function cornersOf(
  compute: Compute,
  { polygons = noCells(compute, 3), points }: PolyGrid,
): Promise<Corners> {
  const parts = await partsOf(compute, polygons.count, polygons.size, (id) => listAt(inside(polygons), id).size);
  return { polygons, parts, count: parts.count, pointCount: points.count };
}

/** Within a worklet. */
export function cornerAt({ polygons, parts, subset }: Corners, corner: number) {
  const { owner, rank } = partAt(parts, selected(subset, corner));
  const { size, point } = listAt(inside(polygons), owner);
  return {
    polygon: owner,
    point: point(rank),
    next: point(rank + 1 < size ? rank + 1 : 0),
    previous: point((rank > 0 ? rank : size) - 1),
  };
}
