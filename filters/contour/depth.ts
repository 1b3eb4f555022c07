'use worklets';
// How far inside a knife each point is. The surface is at 0, and belongs to the inside.
import { type Coordinates, coordinatesOf, pointAtIndex, xyz } from '../data/coordinates.ts';
import { isStructured, pointCountOf, type Points, type SingleGrid, type Triple, triple } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import { f32, f64, i32 } from '../worklet/intrinsics.ts';
import { add, maximum, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cross, dot, loadVec3, magnitude } from '../worklet/vectors.ts';
import { along, type ImplicitFunction, type Knife } from './implicit.ts';

/** A knife among a grid's float32 offsets. */
type Local =
  | { readonly kind: 'plane'; readonly normal: Vec3; readonly height: number }
  | { readonly kind: 'round'; readonly center: Vec3; readonly radius: number; readonly axis?: Vec3 }
  | { readonly kind: 'box'; readonly low: Vec3; readonly high: Vec3; readonly level: number }
  | { readonly kind: 'function'; readonly at: ImplicitFunction; readonly origin?: Vec3; readonly level: number };

function localOf(knife: Knife, level: number, origin: Triple): Local {
  const moved = (world: (axis: number) => number) => triple((axis) => world(axis) - origin[axis]);
  if (knife.kind === 'function')
    return { kind: 'function', at: knife.at, level, origin: origin.some(Boolean) ? xyz(origin) : undefined };
  if (knife.kind === 'box') {
    const [low, high] = [0, 1].map((end) => xyz(moved((axis) => knife.bounds[2 * axis + end])));
    return { kind: 'box', low, high, level };
  }
  const place = moved((axis) => (knife.kind === 'plane' ? knife.origin : knife.center)[axis]);
  if (knife.kind === 'plane')
    return { kind: 'plane', normal: xyz(knife.normal), height: along(knife.normal, place) + level };
  const axis = knife.kind === 'cylinder' ? xyz(knife.axis) : undefined;
  return { kind: 'round', center: xyz(place), radius: knife.radius + level, axis };
}

const absolute = (v: Vec3): Vec3 => vec3(Math.abs(v.x), Math.abs(v.y), Math.abs(v.z));

/** Within this part of its coordinates, a point is on the surface: float32 cannot place it any better. */
const ROUNDING = 2 ** -22;

const snapped = (value: number, size: number): number => (Math.abs(value) <= ROUNDING * size ? 0 : value);

/** `size` is that of the numbers that each coordinate was computed from. */
function depthAt(knife: Local, p: Vec3, size: Vec3): number {
  if (knife.kind === 'plane') return snapped(knife.height - dot(p, knife.normal), dot(size, absolute(knife.normal)));
  if (knife.kind === 'round') {
    const arm = subtract(p, knife.center);
    const across = knife.axis ? cross(arm, knife.axis) : arm;
    return snapped(knife.radius - magnitude(across), knife.radius);
  }
  if (knife.kind === 'box') {
    const gap = maximum(subtract(knife.low, p), subtract(p, knife.high));
    const out = vec3(snapped(gap.x, size.x), snapped(gap.y, size.y), snapped(gap.z, size.z));
    return knife.level - magnitude(maximum(out, 0)) - Math.min(Math.max(out.x, out.y, out.z), 0);
  }
  const { at, origin, level } = knife;
  return f32(level - (origin ? at(f64(p.x) + origin.x, f64(p.y) + origin.y, f64(p.z) + origin.z) : at(p.x, p.y, p.z)));
}

const measure = trustedWorklet(
  { knife: uniform<Local>(), coordinates: uniform<Coordinates>(), offsets: 'element', depths: 'element' },
  ({ knife, coordinates, offsets, depths }, i, at) => {
    const isListed = coordinates.kind === 'listed' || coordinates.kind === 'curvilinear';
    const p = isListed ? loadVec3(offsets, i) : pointAtIndex(coordinates, at);
    const size = coordinates.kind === 'image' ? add(absolute(p), absolute(coordinates.corner)) : absolute(p);
    depths[i] = depthAt(knife, p, size);
  },
);

// A user's function may index what it captures.
const checkedMeasure = { ...measure, checked: true };

/** For the surface where the knife's function equals `level`. */
export async function depthsIn(
  compute: Compute,
  grid: SingleGrid,
  knife: Knife,
  level = 0,
): Promise<Column<'float32'>> {
  const coordinates = coordinatesOf(compute, grid);
  const depths = compute.allocate('float32', pointCountOf(grid));
  const offsets = 'points' in grid ? grid.points.offsets : undefined;
  const shape = isStructured(grid) && !offsets ? grid.dimensions : depths.length;
  const args = { knife: localOf(knife, level, coordinates.origin), coordinates, offsets, depths };
  await compute.map(knife.kind === 'function' ? checkedMeasure : measure, shape, args);
  return depths;
}

/** Gives the depths of single listed points, where a column of all would be wasted. */
export interface Probe {
  readonly knife: Local;
  readonly offsets: Column<'float32'>;
}

export const probeOf = ({ origin, offsets }: Points, knife: Knife, level: number): Probe => ({
  knife: localOf(knife, level, origin),
  offsets,
});

// The rest runs within worklets.

export function depthOfPoint({ knife, offsets }: Inside<Probe>, point: number): number {
  const position = loadVec3(offsets, point);
  return depthAt(knife, position, absolute(position));
}

/** The least and the greatest depth within a box, or bounds on them. */
function depthsWithin(knife: Local, middle: Vec3, half: Vec3): readonly [number, number] {
  if (knife.kind === 'round' && !knife.axis) {
    const arm = absolute(subtract(middle, knife.center));
    return [knife.radius - magnitude(add(arm, half)), knife.radius - magnitude(maximum(subtract(arm, half), 0))];
  }
  // Depth changes no faster than position does.
  const reach = knife.kind === 'plane' ? dot(half, absolute(knife.normal)) : magnitude(half);
  const depth = depthAt(knife, middle, vec3(0));
  return [depth - reach, depth + reach];
}

/** 1 where a box is wholly inside, -1 where it is wholly outside, and otherwise 0. */
export function sideOfBox({ knife }: Inside<Probe>, boxes: Readonly<Values>, box: number): number {
  const [middle, half] = [loadVec3(boxes, 2 * box), loadVec3(boxes, 2 * box + 1)];
  const [least, most] = depthsWithin(knife, middle, half);
  const size = dot(add(absolute(middle), half), vec3(1)) + (knife.kind === 'round' ? Math.abs(knife.radius) : 0);
  return i32(least > 8 * ROUNDING * size) - i32(most < -8 * ROUNDING * size);
}
