'use worklets';
// Cuts a polygon into triangles, concave ones too.
import type { Values } from '../worklet/define.ts';
import { i32 } from '../worklet/intrinsics.ts';
import { add, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cross, directionOr, dot, loadVec3, magnitude } from '../worklet/vectors.ts';

export interface Loop {
  readonly size: number;
  readonly point: (corner: number) => number;
}

/** A turn with a smaller sine counts as straight. */
const STRAIGHT = 1e-4;

/**
 * Within a worklet: emits `size - 2` triangles, wound as the loop is. `spare` must have room for the loop's ids from
 * `start`.
 */
export function clipEars(
  { size, point }: Loop,
  positions: Readonly<Values>,
  spare: Values,
  start: number,
  emit: (a: number, b: number, c: number) => void,
): void {
  const origin = loadVec3(positions, point(0));
  const place = (id: number) => subtract(loadVec3(positions, id), origin);
  let area = vec3(0);
  for (let corner = 0; corner < size; corner++) {
    spare[start + corner] = point(corner);
    if (corner > 1) area = add(area, cross(place(point(corner - 1)), place(point(corner))));
  }
  const normal = directionOr(area, () => vec3(0));
  const sine = (a: Vec3, b: Vec3, c: Vec3) => {
    const [u, v] = [subtract(b, a), subtract(c, a)];
    return dot(cross(u, v), normal) / Math.max(magnitude(u) * magnitude(v), 1e-37);
  };

  let left = i32(size);
  const idAt = (corner: number) => spare[start + (corner < left ? corner : corner - left)];
  const turnAt = (corner: number) => sine(place(idAt(corner)), place(idAt(corner + 1)), place(idAt(corner + left - 1)));
  let isConvex = true;
  for (let corner = 0; corner < size; corner++) if (turnAt(corner) <= STRAIGHT) isConvex = false;

  const isEar = (corner: number) => {
    if (turnAt(corner) <= STRAIGHT) return false;
    const [a, b, c] = [place(idAt(corner + left - 1)), place(idAt(corner)), place(idAt(corner + 1))];
    for (let other = corner + 2; other < corner + left - 1; other++) {
      const p = place(idAt(other));
      // A loop may pass through a point twice, to reach a hole.
      const isCorner = magnitude(subtract(p, a)) * magnitude(subtract(p, b)) * magnitude(subtract(p, c)) === 0;
      if (!isCorner && Math.min(sine(a, b, p), sine(b, c, p), sine(c, a, p)) > -STRAIGHT) return false;
    }
    return true;
  };

  for (let ear = 0; left > 2; left--) {
    ear = isConvex ? left - 1 : ear % left;
    // Where no corner is an ear, as in a loop that crosses itself, any is taken.
    for (let tries = isConvex || left === 3 ? 0 : left; tries > 0 && !isEar(ear); tries--) ear = (ear + 1) % left;
    emit(idAt(ear + left - 1), idAt(ear), idAt(ear + 1));
    for (let corner = ear; corner < left - 1; corner++) spare[start + corner] = spare[start + corner + 1];
  }
}
