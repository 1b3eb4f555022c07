'use worklets';
// Points that have no cells of their own: seeds as users give them, and particles as results.
import { coordinatesOf, type Coordinates, pointAt } from '../data/coordinates.ts';
import { type Data, leavesOf } from '../data/data.ts';
import { pointCountOf, type Points, type PolyGrid } from '../data/grids.ts';
import { pointsFrom } from '../data/points.ts';
import { pointsOf } from '../data/read-out.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { storeVec3 } from '../worklet/vectors.ts';
import { type Seeds, seedsIn } from './integrator/release.ts';
import type { Snapshot } from './sampler/flow.ts';

export type SeedsValue = Data | Float32Array | Float64Array;

/** The dataset field that marks points as fractions of the bounds of the field that they seed. */
export const RELATIVE = 'RelativeToBounds';

/** 0, 1, 2 and so on. It takes no memory until something reads it. */
export const countingUp = (compute: Compute, count: number): Column<'uint32'> =>
  compute.deferred('uint32', count, (ids) => {
    for (let id = 0; id < count; id++) ids[id] = id;
  });

export const cloudOf = (compute: Compute, points: Points): PolyGrid => ({
  kind: 'polydata',
  points,
  vertices: { count: points.count, size: 1, connectivity: countingUp(compute, points.count) },
});

const listPoints = trustedWorklet({ grid: uniform<Coordinates>(), offsets: 'element' }, ({ grid, offsets }, i) =>
  storeVec3(offsets, i, pointAt(grid, i)),
);

export async function pointsOfSeeds(compute: Compute, seeds: SeedsValue): Promise<Points> {
  if (ArrayBuffer.isView(seeds)) return pointsFrom(compute, compute.copyOf(seeds));
  const { grid } = seeds;
  if (grid.kind === 'multiblock') return pointsOfSeeds(compute, await pointsOf(leavesOf(seeds)));
  if ('points' in grid) return grid.points;
  const [coordinates, count] = [coordinatesOf(compute, grid), pointCountOf(grid)];
  const offsets = compute.allocate('float32', 3 * count);
  await compute.map(listPoints, count, { grid: coordinates, offsets });
  return { count, origin: coordinates.origin, offsets };
}

export const countOfSeeds = (seeds: SeedsValue): number =>
  ArrayBuffer.isView(seeds) ? seeds.length / 3 : pointCountOf(seeds.grid);

export async function seedsFor(compute: Compute, snapshot: Snapshot, seeds: SeedsValue): Promise<Seeds> {
  const isRelative =
    !ArrayBuffer.isView(seeds) &&
    seeds.fields.some(({ name, association }) => name === RELATIVE && association === 'dataset');
  return seedsIn(snapshot, await pointsOfSeeds(compute, seeds), isRelative);
}
