'use worklets';
// Winds the polygons of a surface alike.
import type { CellList } from '../data/grids.ts';
import { listAt } from '../data/topology.ts';
import type { Compute } from '../device/compute.ts';
import { inside, partAt, tabulate } from '../extract/lists.ts';
import { EdgeKind, halfEdgesOf, kindOfEdge } from './half-edges.ts';
import { cornerAt, type Corners } from './polygons.ts';
import { occurrences } from './regions.ts';
import { rootsAfter, type Sets } from './union-find.ts';
import { i32 } from '../worklet/intrinsics.ts';

/** Within a worklet. */
export type IsTurned = (polygon: number) => boolean;

/**
 * The polygons that disagree with most of their piece. Each has a front and a back, and the sides that meet along an
 * edge are united. A piece that cannot be oriented then has only one side, and is left as it is.
 */
export async function oddPolygons(compute: Compute, corners: Corners): Promise<IsTurned> {
  const edges = await halfEdgesOf(compute, corners);
  function link(corner: number, { unite }: Sets): void {
    const first = inside(edges.firsts)[corner];
    if (first < 0 || first === corner || kindOfEdge(edges, first) === EdgeKind.nonManifold) return;
    const own = 2 * cornerAt(corners, corner).polygon;
    const other = 2 * cornerAt(corners, first).polygon + i32(kindOfEdge(edges, first) === EdgeKind.flipped);
    unite(own, other);
    unite(own + 1, other ^ 1);
  }
  const { count } = corners.polygons;
  const roots = inside(await rootsAfter(compute, 2 * count, { items: corners.count, link }));
  compute.drop(edges.firsts, edges.others);
  const fronts = await tabulate(compute, 'int32', [count], (polygon) => roots[2 * polygon]);
  const votes = inside(await occurrences(compute, fronts, 2 * count));
  return (polygon) => {
    const [front, back] = [roots[2 * polygon], roots[2 * polygon + 1]];
    return votes[back] > votes[front] || (votes[back] === votes[front] && back < front);
  };
}

/** Each polygon keeps its first point. */
export async function turnOver(compute: Compute, { polygons, parts }: Corners, isTurned: IsTurned): Promise<CellList> {
  const connectivity = await tabulate(compute, 'uint32', [parts.count], (corner) => {
    const { owner, rank } = partAt(parts, corner);
    const { size, point } = listAt(inside(polygons), owner);
    return point(rank > 0 && isTurned(owner) ? size - rank : rank);
  });
  return { ...polygons, connectivity };
}
