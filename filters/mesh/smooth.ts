'use worklets';
import type { PolyGrid } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { scramble } from '../extract/equal-keys.ts';
import { geometryWorkload } from '../extract/extract.ts';
import { segmentsOf } from '../extract/listed/segments.ts';
import { type Ids, inside, tabulate } from '../extract/lists.ts';
import { parameter, parameterKind } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import type { Groups } from '../locate/groups.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { constant, f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, vec3 } from '../worklet/lanes.ts';
import { loadVec3, storeVec3 } from '../worklet/vectors.ts';
import { placesOf } from './owners.ts';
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
  if (entries.storage !== starts.storage) compute.drop(entries);
  return { starts, entries: ring };
}

const pairsFromEnds = trustedWorklet(
  { ends: 'gather', starts: 'gather', entries: 'gather', taken: 'gather', pairs: 'scatter' },
  ({ ends, starts, entries, taken, pairs }, point) => {
    const isWithinLine = starts[point + 1] - starts[point] === 2 && (!taken || taken[point + 1] === taken[point]);
    for (let at = starts[point]; at < starts[point + 1]; at++) pairs[at] = isWithinLine ? ends[entries[at] ^ 1] : -1;
  },
);

/** A point that polygons have `taken` moves with them alone. */
async function neighboursOnLines(compute: Compute, { points, lines }: PolyGrid, taken?: Ids): Promise<Neighbours> {
  const ends: Ids = (await segmentsOf(compute, { kind: 'polydata', points, lines })).list.connectivity.as('int32');
  const { starts, entries } = await placesOf(compute, ends, points.count);
  const pairs = compute.allocate('int32', entries.length);
  await compute.map(pairsFromEnds, points.count, { ends, starts, entries, taken, pairs });
  return { starts, entries: pairs };
}

/** Nearly every point has at most this many neighbours. A fixed number of them takes no branch. */
const USUAL = 8;

/** A point's first neighbours. It stands in itself for those that it lacks, and for all if it must stay. */
const listUsual = trustedWorklet(
  { neighbours: uniform<Neighbours>(), usual: 'element', counts: 'element' },
  ({ neighbours: { starts, entries }, usual, counts }, point) => {
    const [first, end] = [starts[point], starts[point + 1]];
    const count = first < end && entries[first] >= 0 ? end - first : 0;
    counts[point] = count;
    for (let at = 0; at < constant(USUAL); at++) {
      const neighbour = entries[at < count ? first + at : 0];
      usual[constant(USUAL) * point + at] = at < count ? neighbour : point;
    }
  },
);

/** One step of Clenshaw's recurrence: `older` becomes `weight * given + 2 W(newer) - older`. The last has no 2. */
const recur = trustedWorklet(
  {
    neighbours: uniform<Neighbours>(),
    usual: 'element',
    counts: 'element',
    given: 'element',
    newer: 'gather',
    older: 'element',
    weight: 'number',
    isLast: 'boolean',
  },
  ({ neighbours: { starts, entries }, usual, counts, given, newer, older, weight, isLast }, point) => {
    const [own, position, count] = [loadVec3(newer, point), loadVec3(given, point), counts[point]];
    const towards = (neighbour: number) => subtract(loadVec3(newer, neighbour), own);
    let sum = vec3(0);
    for (let at = 0; at < constant(USUAL); at++) sum = add(sum, towards(usual[constant(USUAL) * point + at]));
    for (let at = constant(USUAL); at < count; at++) sum = add(sum, towards(entries[starts[point] + at]));
    const mean = add(own, multiply(sum, 0.5 / f32(Math.max(count, 1))));
    const next = add(multiply(position, weight), subtract(multiply(mean, isLast ? 1 : 2), loadVec3(older, point)));
    storeVec3(older, point, isLast && count === 0 ? position : next);
  },
);

async function filtered(compute: Compute, given: Column<'float32'>, neighbours: Neighbours, series: Series) {
  const count = given.length / 3;
  const [usual, counts] = [compute.allocate('int32', USUAL * count), compute.allocate('int32', count)];
  await compute.map(listUsual, count, { neighbours, usual, counts });
  const highest = series.at(-1)!;
  let newer = await tabulate(compute, 'float32', [given.length], (at) => highest * inside(given)[at]);
  let older = compute.zeros('float32', given.length);
  for (let term = series.length - 2; term >= 0; term--) {
    await compute.map(recur, count, {
      neighbours,
      usual,
      counts,
      given,
      newer,
      older,
      weight: series[term],
      isLast: term === 0,
    });
    [newer, older] = [older, newer];
  }
  compute.drop(older, usual, counts, neighbours.starts, neighbours.entries);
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
    const onPolygons = grid.polygons && (await neighboursOnPolygons(compute, grid));
    const onLines = grid.lines && (await neighboursOnLines(compute, grid, onPolygons?.starts));
    for (const neighbours of [onPolygons, onLines])
      if (neighbours?.entries.length) offsets = await filtered(compute, offsets, neighbours, series);
    if (offsets === grid.points.offsets) return surface;
    return withFreshNormals(compute, {
      ...surface,
      grid: { ...grid, points: { ...grid.points, offsets, exact: undefined } },
    });
  },
});
