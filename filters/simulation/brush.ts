'use worklets';
// Paints values into a copy of a state, on its device.
import { type Triple, triple } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { clamp, f32 } from '../worklet/intrinsics.ts';
import { lengthOf, planeOf } from './domain.ts';
import type { Stage } from './moment.ts';

/** A segment with round ends, in lengths from the grid's origin. */
interface Segment {
  readonly start: Triple;
  readonly way: Triple;
  readonly spacing: Triple;
  /** Negative for a field that is only copied. */
  readonly radiusSquared: number;
}

const paintSegment = trustedWorklet(
  { from: 'element', to: 'element', mask: 'element', value: 'number', segment: uniform<Segment>() },
  ({ from, to, mask, value, segment: { start, way, spacing, radiusSquared } }, i, { x, y, z }) => {
    const offset = (axis: number, index: number) => spacing[axis] * f32(index) - start[axis];
    const [dx, dy, dz] = [offset(0, x), offset(1, y), offset(2, z)];
    const length = Math.max(way[0] ** 2 + way[1] ** 2 + way[2] ** 2, 1e-30);
    const share = clamp((dx * way[0] + dy * way[1] + dz * way[2]) / length, 0, 1);
    const distance = (dx - share * way[0]) ** 2 + (dy - share * way[1]) ** 2 + (dz - share * way[2]) ** 2;
    to[i] = distance <= radiusSquared && (mask === undefined || mask[i] !== 0) ? value : from[i];
  },
);

/** Sets the cells within `radius` of a path. `values` has an entry for each field, or undefined to leave it. */
export async function painted(
  compute: Compute,
  { domain, mask }: Stage,
  state: Column,
  path: readonly Triple[],
  radius: number,
  values: readonly (number | undefined)[],
): Promise<Column> {
  const { dimensions, origin, spacing } = domain.grid;
  const result = compute.allocate('float32', lengthOf(domain));
  for (const [field, value] of values.entries()) {
    const to = planeOf(domain, result, field);
    for (const [at, end] of path.slice(Math.min(path.length - 1, 1)).entries()) {
      const segment = {
        start: triple((axis) => path[at][axis] - origin[axis]),
        way: triple((axis) => end[axis] - path[at][axis]),
        spacing,
        radiusSquared: value === undefined ? -1 : radius ** 2,
      };
      const from = at === 0 ? planeOf(domain, state, field) : to;
      await compute.map(paintSegment, dimensions, { from, to, mask, value: value ?? 0, segment });
      if (value === undefined) break;
    }
  }
  return result;
}
