'use worklets';
// Pass 5: each vertex's position, which takes the place of its edge, and its normal.
import { gradientFrom, idAt, pointAtIndex } from '../../data/coordinates.ts';
import { type Inside, type Position, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { difference, f32, i32 } from '../../worklet/intrinsics.ts';
import { multiply, subtract, type Vec3, vec3 } from '../../worklet/lanes.ts';
import { directionOr, mix, storeVec3 } from '../../worklet/vectors.ts';
import type { Level } from '../crossing.ts';
import { type CutEdge, edgeOf } from './edges.ts';
import type { Lattice } from './lattice.ts';

interface Samples {
  readonly lattice: Inside<Lattice>;
  readonly values: Readonly<Values>;
  readonly hasNaN: boolean;
}

/** Central differences, and one-sided ones at a wall or a NaN. `scaled` keeps them within float32. */
function gradientAt(
  { lattice, values, hasNaN }: Samples,
  at: Position,
  own: number,
  scaled: (change: number, axis: 'x' | 'y' | 'z') => number,
): Vec3 {
  const { size } = lattice.coordinates;
  const id = idAt(size, at);
  const along = (axis: 'x' | 'y' | 'z', stride: number) => {
    const [back, ahead] = [at[axis] > 0, at[axis] < size[axis] - 1];
    const [before, after] = [values[id - (back ? stride : 0)], values[id + (ahead ? stride : 0)]];
    const [noBefore, noAfter] = [hasNaN && isNaN(before), hasNaN && isNaN(after)];
    const change = scaled(difference(noAfter ? own : after, noBefore ? own : before), axis);
    return { low: at[axis] - i32(back && !noBefore), high: at[axis] + i32(ahead && !noAfter), change };
  };
  const [x, y, z] = [along('x', 1), along('y', size.x), along('z', size.x * size.y)];
  const [low, high] = [
    { x: x.low, y: y.low, z: z.low },
    { x: x.high, y: y.high, z: z.high },
  ];
  return gradientFrom(lattice.coordinates, at, low, high, vec3(x.change, y.change, z.change));
}

function normalOf(samples: Samples, edge: CutEdge, span: Vec3): Vec3 {
  const { from, to, fromValue, toValue, start, step } = edge;
  const rise = difference(toValue, fromValue);
  const scale = -1 / Math.abs(rise);
  const isCap = samples.lattice.capped && from.x + from.y + from.z === to.x + to.y + to.z;
  const scaled = (change: number, axis: 'x' | 'y' | 'z') =>
    isCap ? f32(start[axis] === 0 ? -step[axis] : step[axis]) : f32(change * scale);
  const downhill = mix(
    gradientAt(samples, from, fromValue, scaled),
    gradientAt(samples, to, toValue, scaled),
    f32(edge.weight),
  );
  // The differences can cancel, but the edge itself still leads downhill.
  return directionOr(downhill, () => directionOr(multiply(span, f32(rise > 0 ? -1 : 1)), () => vec3(0, 0, 1)));
}

export const placeVertices = trustedWorklet(
  {
    lattice: uniform<Lattice>(),
    level: uniform<Level>(),
    values: 'gather',
    hasNaN: 'boolean',
    edges: 'element',
    points: 'element',
    normals: 'element',
  },
  ({ lattice, level, values, hasNaN, edges, points, normals }, vertex) => {
    const edge = edgeOf(lattice, edges, vertex, values, level);
    const [from, to] = [pointAtIndex(lattice.coordinates, edge.from), pointAtIndex(lattice.coordinates, edge.to)];
    // Vertices that tie with a sample must land on it exactly, from either side.
    const between = mix(from, to, f32(edge.weight));
    storeVec3(points, vertex, edge.weight === 1 ? to : between);
    if (normals) storeVec3(normals, vertex, normalOf({ lattice, values, hasNaN }, edge, subtract(to, from)));
  },
);
