import type vtkProp from '@kitware/vtk.js/Rendering/Core/Prop';
import { triple, type Appearance, type Curve, type Triple } from '../../filters/scene/scene.ts';

/** vtk.js sees the world centred and at unit size, so data at 6e6 or a nanometre across draws like any other. */
export interface Space {
  readonly scale: Triple;
  toScene(point: Triple): Triple;
}

/** One part of a layer, ready for vtk.js. */
export interface Prop {
  actor: vtkProp;
  appearance: Appearance;
  /** In world coordinates. */
  bounds: number[];
  /** Some of its outermost points, in world coordinates. */
  hull: Triple[];
  /** Called before each drawing. `curve` is the user's, for a volume. */
  prepare(space: Space, pixelRatio: number, curve?: Curve): void;
  /** Called when it has been replaced. */
  dispose?(): void;
}

export function unionOf(boxes: number[][]): number[] {
  return boxes.reduce((union, box) => union.map((bound, side) => (side % 2 ? Math.max : Math.min)(bound, box[side])));
}

export const cornersOf = (bounds: number[]): Triple[] =>
  Array.from({ length: 8 }, (_, corner) => triple((axis) => bounds[2 * axis + ((corner >> axis) & 1)]));

const DIRECTIONS = Array.from({ length: 27 }, (_, at) => triple((axis) => (Math.floor(at / 3 ** axis) % 3) - 1));

/** The points that lie furthest towards the corners, edges and faces of their bounds. */
export function hullOf(points: Triple[], bounds: number[]): Triple[] {
  const size = triple((axis) => bounds[2 * axis + 1] - bounds[2 * axis] || 1);
  return DIRECTIONS.flatMap((direction) => {
    const [x, y, z] = triple((axis) => direction[axis] / size[axis]);
    let [furthest, reach] = [[] as Triple[], -Infinity];
    for (const point of points) {
      const own = x * point[0] + y * point[1] + z * point[2];
      if (own > reach) [furthest, reach] = [[point], own];
    }
    return furthest;
  });
}
