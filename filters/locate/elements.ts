'use worklets';
// Shape functions of the linear cell types, within worklets. Every `type` here is known at compile time.
import { CellType } from '../data/cell-types.ts';
import type { Triple } from '../data/grids.ts';
import { rankOfType, shapes } from '../data/shapes.ts';
import { constant } from '../worklet/intrinsics.ts';
import { add, maximum, multiply, type Vec3, vec3, type Vec4, vec4 } from '../worklet/lanes.ts';
import { cross, dot } from '../worklet/vectors.ts';

/** A cell of a fixed shape, or one simplex of another cell. */
export interface Element {
  readonly type: number;
  /** Measured from the first point of the cell. */
  readonly corners: readonly Vec3[];
}

/** A list of a constant length. */
export const listOf = <T>(length: number, make: (at: number) => T): T[] =>
  length === 0 ? [] : [...listOf(constant(length) - 1, make), make(constant(length) - 1)];

export const cornerCountOf = (type: number): number => shapes[type]!.corners.length;

/** How many of the parametric coordinates must add up to at most 1. */
export const simplexAxesOf = (type: number): number =>
  type === CellType.tetrahedron ? 3 : type === CellType.triangle || type === CellType.wedge ? 2 : 0;

export const isAffine = (type: number): boolean => cornerCountOf(type) === rankOfType(type) + 1;

export function centreOf(type: number): Vec3 {
  const axes = simplexAxesOf(type);
  const along = (axis: number) => (axis >= rankOfType(type) ? 0 : axis < axes ? 1 / (axes + 1) : 0.5);
  return vec3(along(0), along(1), type === CellType.pyramid ? 0.25 : along(2));
}

/** Each corner's weight as `w`, and its derivatives along the parametric axes that the type has as `x`, `y` and `z`. */
export function shapeFunctions(type: number, { x: r, y: s, z: t }: Vec3): Vec4[] {
  const [r0, r1] = [vec4(-1, 1 - r, 1 - r, 1 - r), vec4(1, r, r, r)];
  const [s0, s1] = [vec4(1 - s, -1, 1 - s, 1 - s), vec4(s, 1, s, s)];
  const [t0, t1] = [vec4(1 - t, 1 - t, -1, 1 - t), vec4(t, t, 1, t)];
  const triangle = [vec4(-1, -1, 1 - r - s, 1 - r - s), vec4(1, 0, r, r), vec4(0, 1, s, s)];
  const pixel = [multiply(r0, s0), multiply(r1, s0), multiply(r0, s1), multiply(r1, s1)];
  const quad = [pixel[0], pixel[1], pixel[3], pixel[2]];
  const layer = (flat: Vec4[], height: Vec4) => listOf(flat.length, (corner) => multiply(flat[corner], height));

  if (type === CellType.vertex) return [vec4(0, 0, 0, 1)];
  if (type === CellType.line) return [r0, r1];
  if (type === CellType.triangle) return triangle;
  if (type === CellType.pixel) return pixel;
  if (type === CellType.quad) return quad;
  if (type === CellType.tetrahedron)
    return [vec4(-1, -1, -1, 1 - r - s - t), vec4(1, 0, 0, r), vec4(0, 1, 0, s), vec4(0, 0, 1, t)];
  if (type === CellType.pyramid) return [...layer(quad, t0), vec4(0, 0, 1, t)];
  const base = type === CellType.wedge ? triangle : type === CellType.voxel ? pixel : quad;
  return [...layer(base, t0), ...layer(base, t1)];
}

export interface Mapping {
  readonly position: Vec3;
  /** The derivative of the position along each parametric axis. */
  readonly tangents: Triple<Vec3>;
}

export function mappingAt({ type, corners }: Element, local: Vec3): Mapping {
  const functions = shapeFunctions(type, local);
  const combine = (axis: keyof Vec3) => {
    let total = multiply(functions[0], corners[0][axis]);
    for (let corner = 1; corner < corners.length; corner++)
      total = add(total, multiply(functions[corner], corners[corner][axis]));
    return total;
  };
  const [x, y, z] = [combine('x'), combine('y'), combine('z')];
  const lane = (name: keyof Vec4) => vec3(x[name], y[name], z[name]);
  return { position: lane('w'), tangents: [lane('x'), lane('y'), lane('z')] };
}

export const absolute = (a: Vec3): Vec3 => maximum(a, multiply(a, -1));

/** The sum of the components' sizes: a length that cannot overflow. */
export const sizeOf = (a: Vec3): number => dot(absolute(a), vec3(1));

export const combination = (rank: number, vectors: Triple<Vec3>, { x, y, z }: Vec3): Vec3 => {
  const first = rank > 0 ? multiply(vectors[0], x) : vec3(0);
  const second = rank > 1 ? add(first, multiply(vectors[1], y)) : first;
  return rank > 2 ? add(second, multiply(vectors[2], z)) : second;
};

/** The gradient of each parametric coordinate, within the span of the first `rank` tangents. The others are zero. */
export function dualsOf(rank: number, tangents: Triple<Vec3>): Triple<Vec3> {
  // Products of three or four lengths leave float32 for meshes in nanometres or parsecs.
  const scale = 1 / sizeOf(tangents[0]);
  const [a, b, c] = listOf(3, (axis) => multiply(tangents[axis], scale));
  const zero = vec3(0);
  if (rank === 0) return [zero, zero, zero];
  if (rank === 1) return [multiply(a, scale / dot(a, a)), zero, zero];
  const normal = cross(a, b);
  const third = rank === 2 ? normal : c;
  const factor = scale / dot(normal, third);
  return [
    multiply(cross(b, third), factor),
    multiply(cross(third, a), factor),
    rank === 2 ? zero : multiply(normal, factor),
  ];
}
