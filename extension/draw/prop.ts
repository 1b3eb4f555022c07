import type vtkProp from '@kitware/vtk.js/Rendering/Core/Prop';
import type { Appearance, Curve, Triple } from '../../filters/scene/scene.ts';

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
  /** Called before each drawing. `curve` is the user's, for a volume. */
  prepare(space: Space, pixelRatio: number, curve?: Curve): void;
}

export function unionOf(boxes: number[][]): number[] {
  return boxes.reduce((union, box) => union.map((bound, side) => (side % 2 ? Math.max : Math.min)(bound, box[side])));
}
