// The messages between a view in the kernel and its picture in the page.
import type { BoardAction } from '../../filters/scene/board.ts';
import type { Curve, Triple } from '../../filters/scene/scene.ts';

export const VIEW_MIME_TYPE = 'application/vnd.isoflux.view+json';
export const VIEW_COMM_TARGET = 'isoflux.view';
/** Of the messages, and of what a notebook stores. */
export const VIEW_FORMAT = 1;
/** The most that a view adds to a saved notebook, in bytes, with room for the JSON around it. */
export const SAVED_VIEW_BUDGET = 1_950_000;

interface Limits {
  min: number;
  max: number;
  step: number;
}

/** A shape that is dragged in the scene. */
export type Handle =
  | { kind: 'point'; value: { position: Triple } }
  | { kind: 'line'; value: { start: Triple; end: Triple } }
  | { kind: 'plane'; value: { origin: Triple; normal: Triple } }
  | { kind: 'sphere'; value: { center: Triple; radius: number } };

/** The value of a select or a player is the index of its choice. */
export type ControlState = { id: number; label: string } & (
  | ({ kind: 'slider'; value: number } & Limits)
  | ({ kind: 'range'; value: [number, number] } & Limits)
  | { kind: 'checkbox'; value: boolean }
  | { kind: 'select'; value: number; choices: string[] }
  | { kind: 'player'; value: number; choices: string[]; fps: number }
  | Handle
);

/** The kernel sends one, then waits for `drawn`. What changes meanwhile goes into a single next frame. */
export interface Frame {
  type: 'frame';
  /** Counts this view's changes. */
  revision: number;
  /** Packed. Its arrays are those of the last frame and those that have arrived since. */
  scene?: string;
  controls: ControlState[];
  /** How many of this page's `set` messages the controls' values reflect. */
  sets: number;
  /** Why the latest change could not be computed. The scene is then the last good one. */
  error?: string;
}

export type KernelMessage =
  | Frame
  /** Each buffer is the next piece of the array with that id. `done` is the share of the frame sent so far. */
  | { type: 'pieces'; ids: number[]; done: number }
  /** Nothing was hit if there are no rows. */
  | { type: 'picked'; position?: Triple; rows: [name: string, value: string][] };

/** The data of `comm_open`. The kernel closes the comm if it has no such view. */
export type ViewRequest = { id: string; format: number };

/** Takes `[x, y, z] - centre` to pixels and depth, as rows of a homogeneous matrix. */
export type Projection = { centre: Triple; matrix: number[] };

export type PageMessage =
  | { type: 'drawn' }
  | { type: 'act'; action: BoardAction }
  | { type: 'adjusted'; adjustments: Adjustments }
  /** `moving` is true during a drag or while a player plays. */
  | { type: 'set'; id: number; value: ControlState['value']; moving: boolean }
  | { type: 'pick'; pane: number; x: number; y: number; projection: Projection };

export type CameraPose = { position: Triple; focalPoint: Triple; viewUp: Triple };

/** What the user has changed in the page. */
export type Adjustments = {
  /** In world coordinates. */
  camera?: CameraPose;
  parallel?: boolean;
  axes?: boolean;
  /** By layer. */
  curves?: Record<number, Curve>;
};

/** Packed, with each array as an Arrow stream in base64. */
export interface StoredScene {
  json: string;
  arrays: [id: number, base64: string][];
}

/** A view in a cell's output. The kernel writes `format` and `id`; the page adds the rest, and `image/png` beside it. */
export interface ViewOutput {
  format: number;
  id: string;
  revision?: number;
  adjustments?: Adjustments;
  controls?: ControlState[];
  /** Kept when it is small, so that the view turns without a kernel. */
  scene?: StoredScene;
}

/** Pixel x and y, the depth from -1 to 1, and the homogeneous w, which is negative behind the camera. */
export function project({ centre, matrix }: Projection, x: number, y: number, z: number): number[] {
  const [dx, dy, dz] = [x - centre[0], y - centre[1], z - centre[2]];
  const row = (at: number) => matrix[at] * dx + matrix[at + 1] * dy + matrix[at + 2] * dz + matrix[at + 3];
  const w = row(12);
  return [row(0) / w, row(4) / w, row(8) / w, w];
}
