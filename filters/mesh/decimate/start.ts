'use worklets';
// Once: each point's quadric, and whether it may be removed.
import type { Column } from '../../device/column.ts';
import { type Inside, trustedWorklet, uniform } from '../../worklet/define.ts';
import { i32 } from '../../worklet/intrinsics.ts';
import { add, multiply, subtract, type Vec3, vec3 } from '../../worklet/lanes.ts';
import { cross, loadVec3, magnitude } from '../../worklet/vectors.ts';
import { type Fans, forEachCorner } from '../fans.ts';
import { rotated, storeQuadric } from './quadrics.ts';

/** No point with more triangles is removed, and none is given more. */
export const MOST_TRIANGLES = 32;

export interface Shape {
  readonly fans: Fans;
  readonly positions: Column<'float32'>;
  /** Brings the mesh to a size at which products of several lengths fit float32. */
  readonly scale: number;
}

export const stepBetween = ({ positions, scale }: Inside<Shape>, from: number, to: number): Vec3 =>
  multiply(subtract(loadVec3(positions, to), loadVec3(positions, from)), scale);

export const triangleCountAt = ({ starts }: Inside<Fans>, point: number): number => starts[point + 1] - starts[point];

/** Whether every edge at a point has two triangles, which are wound alike. */
function isInterior(fans: Inside<Fans>, point: number): boolean {
  const count = triangleCountAt(fans, point);
  if (count < 3 || count > MOST_TRIANGLES) return false;
  let faults = 0;
  forEachCorner(fans, point, (neighbour) => {
    let [leaving, arriving] = [0, 0];
    forEachCorner(fans, point, (next, previous) => {
      leaving += i32(next === neighbour);
      arriving += i32(previous === neighbour);
    });
    faults |= (leaving - 1) | (arriving - 1);
  });
  return faults === 0;
}

export const start = trustedWorklet(
  { shape: uniform<Shape>(), vectors: 'element', values: 'element', removable: 'element' },
  ({ shape, vectors, values, removable }, point) => {
    let [squares, products] = [vec3(0), vec3(0)];
    forEachCorner(shape.fans, point, (next, previous) => {
      const area = cross(stepBetween(shape, point, next), stepBetween(shape, point, previous));
      const normal = multiply(area, 1 / Math.max(magnitude(area), 1e-30));
      squares = add(squares, multiply(area, normal));
      products = add(products, multiply(area, rotated(normal)));
    });
    storeQuadric({ vectors, values }, point, { squares, products, slope: vec3(0), value: 0 });
    removable[point] = i32(isInterior(shape.fans, point));
  },
);

export const pin = trustedWorklet({ ids: 'element', removable: 'scatter' }, ({ ids, removable }, i) => {
  removable[i32(ids[i])] = 0;
});
