'use worklets';
// How the polygons of a mesh meet along their edges.
import type { Compute } from '../device/compute.ts';
import { firstWithSameKey } from '../extract/equal-keys.ts';
import { keyOfEdge } from '../extract/listed/segments.ts';
import { type Ids, inside, selected } from '../extract/lists.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { atomicAdd } from '../worklet/intrinsics.ts';
import { cornerAt, type Corners } from './polygons.ts';

export interface HalfEdges {
  readonly corners: Corners;
  /** For each corner, the first that is on the same edge, or -1 where the edge has no length. */
  readonly firsts: Ids;
  /** For such a first corner: twice the number of others on its edge, plus one for each that runs the same way. */
  readonly others: Ids;
}

const countOthers = trustedWorklet(
  { startOf: uniform<(corner: number) => number>(), firsts: 'element', others: 'scatter' },
  ({ startOf, firsts, others }, corner) => {
    const first = firsts[corner];
    if (first >= 0 && first !== corner) atomicAdd(others, first, startOf(first) === startOf(corner) ? 3 : 2);
  },
);

export async function halfEdgesOf(compute: Compute, corners: Corners): Promise<HalfEdges> {
  function keyAt(corner: number): readonly number[] {
    const { point, next } = cornerAt(corners, corner);
    return keyOfEdge([point, next]);
  }
  const firsts = await firstWithSameKey(compute, { count: corners.count, span: corners.pointCount, keyAt });
  const others = compute.zeros('int32', corners.count);
  const startOf = (corner: number) => inside(corners.polygons.connectivity)[selected(corners.subset, corner)];
  await compute.map(countOthers, corners.count, { startOf, firsts, others });
  return { corners, firsts, others };
}

export const EdgeKind = { sound: 0, open: 1, nonManifold: 2, flipped: 3 } as const;

/** Within a worklet: the kind of the edge that `first` is the first corner on. */
export function kindOfEdge({ others }: HalfEdges, first: number): number {
  const sum = inside(others)[first];
  return sum === 0 ? EdgeKind.open : sum === 2 ? EdgeKind.sound : sum === 3 ? EdgeKind.flipped : EdgeKind.nonManifold;
}

/** Within a worklet. It is true of one corner for each such edge. */
export const isFaulty = (edges: HalfEdges, corner: number): boolean =>
  inside(edges.others)[corner] !== 2 && inside(edges.firsts)[corner] === corner;
