'use worklets';
// Pass 5: each vertex's position, which takes the place of its edge, and its normal.
import { gradientFrom, idAt, pointAtIndex, pointBetween } from '../../data/coordinates.ts';
import { type Inside, type Position, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { difference, f32, i32, prefetch } from '../../worklet/intrinsics.ts';
import { multiply, subtract, type Vec3, vec3 } from '../../worklet/lanes.ts';
import { directionOr, mix, storeVec3 } from '../../worklet/vectors.ts';
import type { Level } from '../crossing.ts';
import { type CutEdge, edgeOf } from './edges.ts';
import type { Lattice } from './lattice.ts';

interface Samples {
  readonly lattice: Inside<Lattice>;
  readonly values: Readonly<Values>;
  readonly hasNaN: boolean;
  /** Whether differences may be too large or too small for float32. */
  readonly isWide: boolean;
}

type Adjust = (fall: number, axis: keyof Position) => number;

/** The negated gradient, from central differences, and from one-sided ones at a wall or a NaN. */
function downhillAt({ lattice, values, hasNaN }: Samples, at: Position, own: number, adjust: Adjust): Vec3 {
  const { size } = lattice.coordinates;
  const id = idAt(size, at);
  const along = (axis: keyof Position, stride: number) => {
    const [back, ahead] = [at[axis] > 0, at[axis] < size[axis] - 1];
    const [before, after] = [values[id - (back ? stride : 0)], values[id + (ahead ? stride : 0)]];
    const [noBefore, noAfter] = [hasNaN && isNaN(before), hasNaN && isNaN(after)];
    const fall = adjust(difference(noBefore ? own : before, noAfter ? own : after), axis);
    return { low: at[axis] - i32(back && !noBefore), high: at[axis] + i32(ahead && !noAfter), fall };
  };
  const [x, y, z] = [along('x', 1), along('y', size.x), along('z', size.x * size.y)];
  const low = { x: x.low, y: y.low, z: z.low };
  return gradientFrom(lattice.coordinates, at, low, { x: x.high, y: y.high, z: z.high }, vec3(x.fall, y.fall, z.fall));
}

export function normalOf(samples: Samples, { from, to, fromValue, toValue, weight, start, step }: CutEdge): Vec3 {
  const { capped, coordinates } = samples.lattice;
  const rise = difference(toValue, fromValue);
  const isCap = capped && from.x + from.y + from.z === to.x + to.y + to.z;
  const adjust: Adjust = (fall, axis) =>
    isCap ? f32(start[axis] === 0 ? -step[axis] : step[axis]) : f32(samples.isWide ? fall / Math.abs(rise) : fall);
  const downhill = mix(
    downhillAt(samples, from, fromValue, adjust),
    downhillAt(samples, to, toValue, adjust),
    f32(weight),
  );
  // The differences can cancel, but the edge itself still leads downhill.
  return directionOr(downhill, () =>
    multiply(subtract(pointAtIndex(coordinates, to), pointAtIndex(coordinates, from)), f32(rise > 0 ? -1 : 1)),
  );
}

export const placeVertices = trustedWorklet(
  {
    lattice: uniform<Lattice>(),
    level: uniform<Level>(),
    values: 'gather',
    hasNaN: 'boolean',
    isWide: 'boolean',
    readsAhead: 'boolean',
    edges: 'element',
    points: 'element',
    normals: 'element',
  },
  ({ lattice, level, values, hasNaN, isWide, readsAhead, edges, points, normals }, vertex) => {
    const { size } = lattice.coordinates;
    const edge = edgeOf(lattice, edges, vertex, values, level);
    // The samples that lie furthest ahead are those that no earlier vertex has read.
    if (readsAhead) prefetch(values, idAt(size, edge.to) + (normals ? size.x * size.y : 0));
    if (readsAhead && normals) prefetch(values, idAt(size, edge.to) + size.x);
    if (readsAhead && lattice.coordinates.kind === 'curvilinear') {
      prefetch(lattice.coordinates.offsets, 3 * (idAt(size, edge.to) + (normals ? size.x * size.y : 0)));
      if (normals) prefetch(lattice.coordinates.offsets, 3 * (idAt(size, edge.to) + size.x));
    }
    storeVec3(points, vertex, pointBetween(lattice.coordinates, edge.from, edge.to, f32(edge.weight)));
    if (normals) storeVec3(normals, vertex, normalOf({ lattice, values, hasNaN, isWide }, edge));
  },
);
