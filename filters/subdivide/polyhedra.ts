'use worklets';
// A polyhedron as a cone from its centre to each face.
import { CellType } from '../data/cell-types.ts';
import type { UnstructuredGrid } from '../data/grids.ts';
import { listAt } from '../data/topology.ts';
import type { Inside, Values } from '../worklet/define.ts';
import { f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cross, dot, loadVec3, magnitude } from '../worklet/vectors.ts';
import type { Loop } from './ears.ts';
import type { Emit } from './rebuild.ts';

export type Polyhedra = NonNullable<UnstructuredGrid['polyhedra']>;

export function forEachFace({ faces, cellFaces }: Inside<Polyhedra>, cell: number, visit: (face: Loop) => void): void {
  const own = listAt(cellFaces, cell);
  for (let at = 0; at < own.size; at++) visit(listAt(faces, own.point(at)));
}

/** The same loop for both cells that have this face, so that they cut it alike. */
export function fromLowestId({ size, point }: Loop): Loop {
  let lowest = 0;
  for (let corner = 1; corner < size; corner++) if (point(corner) < point(lowest)) lowest = corner;
  const step = point((lowest + 1) % size) < point((lowest + size - 1) % size) ? 1 : -1;
  return { size, point: (corner) => point((lowest + size + step * corner) % size) };
}

export function centreOf({ size, point }: Loop, positions: Readonly<Values>) {
  const origin = loadVec3(positions, point(0));
  let sum = vec3(0);
  for (let corner = 1; corner < size; corner++) sum = add(sum, subtract(loadVec3(positions, point(corner)), origin));
  return add(origin, multiply(sum, 1 / f32(size)));
}

const SPHERE = 4 * Math.PI;

/** A triangle's solid angle from `eye`, positive if it is anticlockwise from there, and whether `eye` is on it. */
function viewOf(positions: Readonly<Values>, eye: Vec3, a: number, b: number, c: number) {
  const ray = (id: number) => subtract(eye, loadVec3(positions, id));
  const unit = (id: number) => multiply(ray(id), 1 / Math.max(magnitude(ray(id)), 1e-30));
  const [p, q, r] = [unit(a), unit(b), unit(c)];
  const [rise, run] = [dot(p, cross(q, r)), 1 + dot(p, q) + dot(q, r) + dot(r, p)];
  const touches = Math.abs(rise) < 1e-5 && run < 1e-5;
  return { angle: touches ? 0 : 2 * Math.atan2(rise, run), touches };
}

interface Cones {
  readonly apex: number;
  readonly centre: Vec3;
  readonly positions: Readonly<Values>;
  /** Calls back with each base: four corners, or three and -1. */
  readonly forEachBase: (visit: (base: readonly number[]) => void) => void;
}

/**
 * Emits an upright cone on each base, and tells whether they fill the cell. They do if they cover the sphere around
 * the centre once, give or take a tenth, or less of it where the centre is on a face.
 */
export function emitCones(emit: Emit, { apex, centre, positions, forEachBase }: Cones): boolean {
  let [covered, touched] = [f32(0), 0];
  forEachBase((base) => {
    const [a, b, c, d] = base;
    const first = viewOf(positions, centre, a, b, c);
    const second = d < 0 ? { angle: f32(0), touches: false } : viewOf(positions, centre, a, c, d);
    const [angle, corners] = [first.angle + second.angle, 3 + i32(d >= 0)];
    emit(d < 0 ? CellType.tetrahedron : CellType.pyramid, corners + 1, (corner) =>
      corner === corners ? apex : base[angle < 0 ? corners - 1 - corner : corner],
    );
    covered += Math.abs(angle);
    touched |= i32(first.touches || second.touches);
  });
  return covered < 1.1 * SPHERE && (touched !== 0 || covered > 0.9 * SPHERE);
}
