'use worklets';
// Joins the points that are within a distance of each other, directly or through others.
import { intervalsOf, measureBounds } from '../data/bounds.ts';
import { coordinatesOf, idAt, pointAt, xyz } from '../data/coordinates.ts';
import { pointCountOf, type SingleGrid, type Triple, triple } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { take } from '../device/primitives/copy.ts';
import { type Ids, inside, tabulate } from '../extract/lists.ts';
import { type Position, trustedWorklet } from '../worklet/define.ts';
import { atomicMax, i32 } from '../worklet/intrinsics.ts';
import { multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { dot, loadVec3 } from '../worklet/vectors.ts';
import { placesOf } from './owners.ts';
import { rootsAfter, type Sets } from './union-find.ts';

export interface Linking {
  readonly distance: number;
  /** The size of a box whose opposite walls meet. */
  readonly period?: Triple;
  /** Within a worklet. A point that it refuses stays alone. */
  readonly takesPart?: (point: number) => boolean;
}

/** Boxes a little larger than the distance. They wrap around, so their number follows the points and not the bounds. */
interface Bins {
  readonly low: Vec3;
  readonly perLength: Vec3;
  readonly size: Position;
}

function binsFor(grid: SingleGrid, origin: Triple, { distance, period }: Linking): Bins {
  const intervals = intervalsOf(grid).map((ends, axis) => ends.map((end) => end - origin[axis]));
  if (intervals.flat().some((end) => Math.abs(end) === Infinity)) throw new RangeError('A point is at infinity.');
  const low = triple((axis) => intervals[axis][0] || 0);
  const extents = triple((axis) => intervals[axis][1] - low[axis] || 0);
  // Rounding must not put two points that are in reach two bins apart.
  const sides = triple((axis) => distance * (1 + 1e-5) + 1e-6 * Math.max(extents[axis], period?.[axis] ?? 0));
  const needed = triple((axis) =>
    period ? Math.max(Math.floor(period[axis] / sides[axis]), 1) : Math.floor(extents[axis] / sides[axis]) + 1,
  );
  const counts = [...needed];
  for (const most = 2 * pointCountOf(grid) + 8; counts[0] * counts[1] * counts[2] > most;) {
    const longest = counts.indexOf(Math.max(...counts));
    counts[longest] = Math.floor(0.9 * counts[longest]);
  }
  // A period must hold a whole number of rounds of the bins.
  const perLength = triple((axis) =>
    period ? (needed[axis] - (needed[axis] % counts[axis])) / period[axis] : 1 / sides[axis],
  );
  return { low: xyz(low), perLength: xyz(perLength), size: xyz(triple((axis) => counts[axis])) };
}

function binOf({ low, perLength, size }: Bins, position: Vec3): Position {
  const { x, y, z } = multiply(subtract(position, low), perLength);
  const wrapped = (at: number, count: number) => Math.max(i32(at), 0) % count;
  return { x: wrapped(x, size.x), y: wrapped(y, size.y), z: wrapped(z, size.z) };
}

const shortest = (gap: number, period: number): number => gap - period * Math.floor(gap / period + 0.5);

const noteFirsts = trustedWorklet(
  { roots: 'element', order: 'element', firsts: 'scatter', count: 'number' },
  ({ roots, order, firsts, count }, place) => {
    atomicMax(firsts, roots[place], count - order[place]);
  },
);

const handOutFirsts = trustedWorklet(
  { roots: 'element', order: 'element', firsts: 'gather', result: 'scatter', count: 'number' },
  ({ roots, order, firsts, result, count }, place) => {
    result[order[place]] = count - firsts[roots[place]];
  },
);

/** For each point, the first of its friends. */
export async function firstFriends(compute: Compute, grid: SingleGrid, linking: Linking): Promise<Ids> {
  const { distance, takesPart } = linking;
  const [count, coordinates] = [pointCountOf(grid), coordinatesOf(compute, grid)];
  await measureBounds(compute, { grid, fields: [] });
  const bins = binsFor(grid, coordinates.origin, linking);
  const { size } = bins;
  const binCount = size.x * size.y * size.z;
  // The points that take no part go into one more bin, which nothing looks into.
  const binIds = await tabulate(compute, 'int32', [count], (point) => {
    const position = pointAt(inside(coordinates), point);
    const isLeftOut = isNaN(position.x) || isNaN(position.y) || isNaN(position.z) || (!!takesPart && !takesPart(point));
    return isLeftOut ? binCount : idAt(size, binOf(bins, position));
  });
  const { starts, entries: order } = await placesOf(compute, binIds, binCount + 1);
  compute.drop(binIds);
  const sorted =
    'offsets' in coordinates
      ? await take(compute, coordinates.offsets, order, 3)
      : await tabulate(compute, 'float32', [count, 3], (place) => pointAt(inside(coordinates), inside(order)[place]));

  const period = linking.period && xyz(linking.period);
  // A power of two keeps the squares within float32, and rounds nothing.
  const scale = 2 ** -Math.round(Math.log2(distance));
  function link(place: number, { unite, parentOf }: Sets): void {
    const ends = inside(starts);
    if (place >= ends[binCount]) return;
    const position = loadVec3(inside(sorted), place);
    const bin = binOf(bins, position);
    let root = parentOf(place);
    // Each pair of neighbouring bins is looked at from one side: this row, the next, and three in the next layer.
    for (let step = i32(4); step < 9; step++) {
      const wrapped = (at: number, length: number) => (at < 0 ? length - 1 : at === length ? 0 : at);
      const dz = step > 5 ? 1 : 0;
      const dy = step - 4 - 3 * dz;
      if ((dz !== 0 && size.z === 1) || (dy !== 0 && size.y === 1)) continue;
      const row = size.x * (wrapped(bin.y + dy, size.y) + size.y * wrapped(bin.z + dz, size.z));
      let [low, high] = [Math.max(bin.x - 1, 0), Math.min(bin.x + 2, size.x)];
      for (let isWrapped = false; ; isWrapped = true) {
        const end = ends[row + high];
        for (let other = step === 4 && !isWrapped ? place + 1 : ends[row + low]; other < end; other++) {
          if (parentOf(other) === root) continue;
          let gap = subtract(loadVec3(inside(sorted), other), position);
          if (period) gap = vec3(shortest(gap.x, period.x), shortest(gap.y, period.y), shortest(gap.z, period.z));
          gap = multiply(gap, scale);
          if (dot(gap, gap) <= (scale * distance) ** 2) root = unite(root, other);
        }
        if (isWrapped || size.x < 3 || (bin.x > 0 && bin.x < size.x - 1)) break;
        low = size.x - 1 - bin.x;
        high = low + 1;
      }
    }
  }
  const roots = await rootsAfter(compute, count, { items: count, link });
  compute.drop(sorted);

  const [firsts, result] = [compute.zeros('int32', count), compute.allocate('int32', count)];
  await compute.map(noteFirsts, count, { roots, order, firsts, count });
  await compute.map(handOutFirsts, count, { roots, order, firsts, result, count });
  compute.drop(roots, order, firsts);
  return result;
}
