'use worklets';
import type { PolyGrid } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { scramble } from '../extract/equal-keys.ts';
import { geometryWorkload } from '../extract/extract.ts';
import { segmentsOf } from '../extract/listed/segments.ts';
import type { Ids } from '../extract/lists.ts';
import { parameter, parameterKind } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import type { Groups } from '../locate/groups.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, vec3 } from '../worklet/lanes.ts';
import { loadVec3, storeVec3 } from '../worklet/vectors.ts';
import { placesOf } from './fans.ts';
import { lowPass, repeatedMean, type Series } from './low-pass.ts';
import { withFreshNormals } from './normals.ts';
import { asSurface, cornerAt, type Corners, cornersOf } from './polygons.ts';

/** Point `p` moves towards the points from `starts[p]` up to `starts[p + 1]`, unless the first of them is -1. */
type Neighbours = Groups;

/** Replaces each point's corners with the points around it, if they close a ring. */
const ringsFromCorners = trustedWorklet(
  { corners: uniform<Corners>(), starts: 'gather', entries: 'gather', ring: 'scatter' },
  ({ corners, starts, entries, ring }, point) => {
    const [first, end] = [starts[point], starts[point + 1]];
    const around = (at: number) => cornerAt(corners as unknown as Corners, entries[at]);
    let [unbalanced, unpaired] = [i32(0), i32(0)];
    for (let at = first; at < end; at++) {
      const { next, previous } = around(at);
      const [ahead, behind] = [scramble(scramble(next)), scramble(scramble(previous))];
      unbalanced += ahead - behind;
      unpaired ^= ahead ^ behind;
      ring[at] = next;
    }
    if (unpaired !== 0) ring[first] = -1;
    if (unpaired !== 0 || unbalanced === 0) return;
    // The polygons are not wound alike: take each neighbour when it comes for the first time, the third, and so on.
    const endAt = (side: number) => (side & 1 ? around(side >> 1).previous : around(side >> 1).next);
    let free = first;
    for (let side = 2 * first; side < 2 * end && free < end; side++) {
      let before = 0;
      for (let other = 2 * first; other < side; other++) before += i32(endAt(other) === endAt(side));
      if ((before & 1) === 0) ring[free++] = endAt(side);
    }
  },
);

async function neighboursOnPolygons(compute: Compute, grid: PolyGrid): Promise<Neighbours> {
  const corners = await cornersOf(compute, grid);
  const { starts, entries } = await placesOf(compute, corners.polygons.connectivity.as('int32'), corners.pointCount);
  const ring = compute.allocate('int32', entries.length);
  await compute.map(ringsFromCorners, corners.pointCount, { corners, starts, entries, ring });
  return { starts, entries: ring };
}

const pairsFromEnds = trustedWorklet(
  { ends: 'gather', starts: 'gather', entries: 'gather', pairs: 'scatter' },
  ({ ends, starts, entries, pairs }, point) => {
    const isWithinLine = starts[point + 1] - starts[point] === 2;
    for (let at = starts[point]; at < starts[point + 1]; at++) pairs[at] = isWithinLine ? ends[entries[at] ^ 1] : -1;
  },
);

async function neighboursOnLines(compute: Compute, { points, lines }: PolyGrid): Promise<Neighbours> {
  const ends: Ids = (await segmentsOf(compute, { kind: 'polydata', points, lines })).list.connectivity.as('int32');
  const { starts, entries } = await placesOf(compute, ends, points.count);
  const pairs = compute.allocate('int32', entries.length);
  await compute.map(pairsFromEnds, points.count, { ends, starts, entries, pairs });
  return { starts, entries: pairs };
}

/** One step of Clenshaw's recurrence: `older` becomes `weight * given + twice * W(newer) - older`. */
const recur = trustedWorklet(
  {
    neighbours: uniform<Neighbours>(),
    given: 'element',
    newer: 'gather',
    older: 'element',
    weight: 'number',
    isLast: 'boolean',
  },
  ({ neighbours: { starts, entries }, given, newer, older, weight, isLast }, point) => {
    const [first, end] = [starts[point], starts[point + 1]];
    const [own, position] = [loadVec3(newer, point), loadVec3(given, point)];
    const moves = first < end && entries[first] >= 0;
    let mean = own;
    if (moves) {
      let sum = vec3(0);
      for (let at = first; at < end; at++) sum = add(sum, subtract(loadVec3(newer, entries[at]), own));
      mean = add(own, multiply(sum, 0.5 / f32(end - first)));
    }
    const next = add(multiply(position, weight), subtract(multiply(mean, isLast ? 1 : 2), loadVec3(older, point)));
    storeVec3(older, point, isLast && !moves ? position : next);
  },
);

async function filtered(compute: Compute, given: Column<'float32'>, neighbours: Neighbours, series: Series) {
  let [newer, older] = [compute.zeros('float32', given.length), compute.zeros('float32', given.length)];
  for (let term = series.length - 1; term >= 0; term--) {
    await compute.map(recur, given.length / 3, {
      neighbours,
      given,
      newer,
      older,
      weight: series[term],
      isLast: term === 0,
    });
    [newer, older] = [older, newer];
  }
  compute.drop(older);
  return newer;
}

const frequency = parameterKind<number>('number', 'a number above 0 and below 2', (given) =>
  typeof given === 'number' && given > 0 && given < 2 ? given : undefined,
);

/**
 * Takes the roughness out of a surface or of lines, without shrinking them. Open edges, and the ends and forks of
 * lines, stay where they are.
 *
 * @example
 * const skull = await head.contour(1150).smooth({ passBand: 0.05 });
 */
export const smooth = blockFilter({
  name: 'smooth',
  doc: 'Takes the roughness out of a surface or of lines, without shrinking them.',
  parameters: {
    iterations: parameter.count('More of them part rough from smooth more sharply.', { default: 20 }),
    passBand: frequency('The highest frequency that is kept whole. A lower one smooths more.', { default: 0.1 }),
    method: parameter.choice('sinc', 'laplacian')("'laplacian' only averages: it shrinks, and has no pass band.", {
      default: 'sinc',
    }),
  },
  reach: 'whole',
  workload: (input, { iterations }) => geometryWorkload(20 + 4 * iterations)(input),

  async run(given, { compute, parameters: { iterations, passBand, method } }) {
    const surface = await asSurface(compute, given);
    const { grid } = surface;
    if (iterations === 0) return surface;
    const series = method === 'sinc' ? lowPass(iterations, passBand) : repeatedMean(iterations);
    let { offsets } = grid.points;
    if (grid.polygons?.count)
      offsets = await filtered(compute, offsets, await neighboursOnPolygons(compute, grid), series);
    if (grid.lines?.count) offsets = await filtered(compute, offsets, await neighboursOnLines(compute, grid), series);
    if (offsets === grid.points.offsets) return surface;
    return withFreshNormals(compute, {
      ...surface,
      grid: { ...grid, points: { ...grid.points, offsets, exact: undefined } },
    });
  },
});
