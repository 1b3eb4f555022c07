import type vtkCamera from '@kitware/vtk.js/Rendering/Core/Camera';
import { along, dot, triple, type CameraPreset, type Triple } from '../../filters/scene/scene.ts';
import type { CameraPose, Projection } from '../../kernel/wire/view.ts';
import { cornersOf, hullOf, unionOf, type Prop, type Space } from './prop.ts';

const VIEW_ANGLE = 30;
const HALF_HEIGHT = Math.tan((VIEW_ANGLE / 360) * Math.PI);
const ABOVE_A_CORNER: Triple = [0.55, -0.75, 0.45];

const centreOf = (bounds: number[]) => triple((axis) => (bounds[2 * axis] + bounds[2 * axis + 1]) / 2);

/** Frames a scene and moves around it. */
export class Camera implements Space {
  /** The world bounds of everything shown so far, so that a changing surface does not make the picture pump. */
  bounds: number[] | undefined;
  exaggeration = 1;
  readonly #camera: vtkCamera;
  #centre: Triple = [0, 0, 0];
  #unit = 1;
  #hull: Triple[] = [];
  #preset: CameraPreset = 'auto';
  #restored: CameraPose | undefined;
  /** Once the user has moved the camera, it stays where it is. */
  #moved = false;

  constructor(camera: vtkCamera, restored: CameraPose | undefined) {
    this.#camera = camera;
    this.#restored = restored;
    camera.setViewAngle(VIEW_ANGLE);
  }

  get scale(): Triple {
    return [this.#unit, this.#unit, this.#unit * this.exaggeration];
  }

  toScene(point: Triple): Triple {
    return triple((axis) => (point[axis] - this.#centre[axis]) * this.scale[axis]);
  }

  toWorld(point: Triple): Triple {
    return triple((axis) => point[axis] / this.scale[axis] + this.#centre[axis]);
  }

  get pose(): CameraPose | undefined {
    if (!this.#moved) return this.#restored;
    const camera = this.#camera;
    return {
      position: this.toWorld(camera.getPosition()),
      focalPoint: this.toWorld(camera.getFocalPoint()),
      viewUp: camera.getViewUp(),
    };
  }

  /** The directions of the screen's right, up and out, in the scene. */
  get axes(): [Triple, Triple, Triple] {
    const matrix = this.#camera.getViewMatrix();
    const row = (index: number) => triple((axis) => matrix[4 * index + axis]);
    return [row(0), row(1), row(2)];
  }

  projection(width: number, height: number): Projection {
    const clip = this.#camera.getCompositeProjectionMatrix(width / height, -1, 1);
    const row = (index: number) => [...this.scale, 1].map((scale, column) => clip[4 * index + column] * scale);
    const pixels = (index: number, size: number, sign: number) =>
      row(index).map((entry, column) => (size / 2) * (row(3)[column] + sign * entry));
    return { centre: this.#centre, matrix: [...pixels(0, width, 1), ...pixels(1, height, -1), ...row(2), ...row(3)] };
  }

  include(props: Prop[]): void {
    if (props.length === 0) return;
    const first = !this.bounds;
    this.bounds = unionOf([...props.map((prop) => prop.bounds), this.bounds ?? props[0].bounds]);
    this.#hull = hullOf([...(first ? [] : this.#hull), ...props.flatMap((prop) => prop.hull)], this.bounds);
    if (!first && this.#moved) return;
    this.#centre = centreOf(this.bounds);
    this.#unit /= Math.hypot(...this.#size) || this.#unit;
    if (!this.#restored) return;
    this.#camera.setPosition(...this.toScene(this.#restored.position));
    this.#camera.setFocalPoint(...this.toScene(this.#restored.focalPoint));
    this.#camera.setViewUp(...this.#restored.viewUp);
    this.#restored = undefined;
    this.#moved = true;
  }

  /** The side to look from, until the user moves the camera. */
  prefer(preset: CameraPreset): void {
    this.#preset = preset;
  }

  /** Forgets the user's moves and the bounds seen. */
  reset(): void {
    this.#moved = false;
    this.bounds = this.#restored = undefined;
  }

  /** Keeps the present pose, as if the user had moved there. */
  hold(): void {
    this.#moved = true;
  }

  /** Fits the scene in, with room for any scales along its bounds, unless the user has moved the camera. */
  fit(aspect: number, scales: boolean, parallel: boolean): void {
    if (!this.#moved && this.bounds) this.#frame(this.bounds, aspect, scales, parallel);
    this.#camera.setParallelProjection(parallel);
    this.#camera.setParallelScale(HALF_HEIGHT * this.#camera.getDistance());
  }

  /** Distances are in heights of the view, rightwards and downwards. */
  turn(dx: number, dy: number): void {
    this.#camera.azimuth(-240 * dx);
    // In steps, because the view's up must be renewed before it lines up with the line of sight.
    const steps = Math.ceil(Math.abs(4 * dy));
    for (let step = 0; step < steps; step++) {
      this.#camera.elevation((240 * dy) / steps);
      this.#camera.orthogonalizeViewUp();
    }
    this.#moved = true;
  }

  pan(dx: number, dy: number): void {
    this.#camera.translate(...this.#across(-dx, -dy, this.#camera.getDistance()));
    this.#moved = true;
  }

  zoom(factor: number): void {
    this.#camera.dolly(factor);
    this.#moved = true;
  }

  /** Where a world point goes when it is dragged across the screen. */
  dragged(point: Triple, dx: number, dy: number): Triple {
    const camera = this.#camera;
    const start = this.toScene(point);
    const depth = dot(along(camera.getPosition(), start, -1), this.axes[2]);
    return this.toWorld(
      along(start, this.#across(dx, dy, camera.getParallelProjection() ? camera.getDistance() : depth)),
    );
  }

  #across(dx: number, dy: number, depth: number): Triple {
    const [right, up] = this.axes;
    return triple((axis) => (right[axis] * dx - up[axis] * dy) * 2 * HALF_HEIGHT * depth);
  }

  #frame(bounds: number[], aspect: number, scales: boolean, parallel: boolean): void {
    const size = this.#size;
    const out = this.#side(size);
    const centre = this.toScene(centreOf(bounds));
    const lookFrom = (distance: number) =>
      this.#camera.setPosition(...along(centre, out, distance / Math.hypot(...out)));
    this.#camera.setFocalPoint(...centre);
    this.#camera.setViewUp(Math.abs(out[2]) === 1 ? [0, 1, 0] : [0, 0, 1]);
    lookFrom(1);

    const [right, up, toward] = this.axes;
    const margin = scales ? 1.24 : 1.12;
    const distances = (scales ? cornersOf(bounds) : this.#hull).map((point) => {
      const offset = along(this.toScene(point), centre, -1);
      const reach = Math.max(Math.abs(dot(offset, up)), Math.abs(dot(offset, right)) / aspect);
      return (margin * reach) / HALF_HEIGHT + (parallel ? 0 : dot(offset, toward));
    });
    lookFrom(Math.max(...distances) || 1);
  }

  #side(size: Triple): Triple {
    const flat = [2, 1, 0].find((axis) => size[axis] <= 1e-6 * Math.max(...size));
    const preset = this.#preset === 'auto' ? (['+x', '-y', '+z'][flat ?? -1] ?? 'iso') : this.#preset;
    if (preset === 'iso') return ABOVE_A_CORNER;
    return triple((axis) => ('xyz'[axis] === preset[1] ? Number(`${preset[0]}1`) : 0));
  }

  /** Of the bounds, in the scene. */
  get #size(): Triple {
    return triple((axis) => (this.bounds![2 * axis + 1] - this.bounds![2 * axis]) * this.scale[axis]);
  }
}
