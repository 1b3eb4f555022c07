'use worklets';
// A polyhedron as a cone from its centre to each face.
import { CellType } from '../data/cell-types.ts';
import type { UnstructuredGrid } from '../data/grids.ts';
import { listAt } from '../data/topology.ts';
import type { Inside, Values } from '../worklet/define.ts';
import { f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, vec3 } from '../worklet/lanes.ts';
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

export interface Apex {
  readonly id: number;
  readonly position: ReturnType<typeof centreOf>;
}

/** Emits an upright cone on a base of 3 corners, where `d` is negative, or of 4. It gives the apex's solid angle. */
export function emitCone(emit: Emit, positions: Readonly<Values>, apex: Apex, base: readonly number[]): number {
  const angleOf = (i: number, j: number, k: number) => {
    const ray = (id: number) => subtract(apex.position, loadVec3(positions, id));
    const unit = (id: number) => multiply(ray(id), 1 / Math.max(magnitude(ray(id)), 1e-30));
    const [p, q, r] = [unit(i), unit(j), unit(k)];
    return 2 * Math.atan2(dot(p, cross(q, r)), 1 + dot(p, q) + dot(q, r) + dot(r, p));
  };
  const [a, b, c, d] = base;
  const corners = 3 + i32(d >= 0);
  const angle = angleOf(a, b, c) + (d < 0 ? 0 : angleOf(a, c, d));
  emit(d < 0 ? CellType.tetrahedron : CellType.pyramid, corners + 1, (corner) =>
    corner === corners ? apex.id : base[angle < 0 ? corners - 1 - corner : corner],
  );
  return Math.abs(angle);
}
