// What is drawn, independent of who draws it. Notebooks store these shapes: extend them, and never change them.
import type { Board } from './board.ts';
import type { Colormap } from './colormaps.ts';

export type Triple = [number, number, number];

export const triple = (component: (axis: number) => number): Triple => [component(0), component(1), component(2)];
export const dot = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a: Triple, b: Triple): Triple =>
  triple((axis) => a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3]);
/** `point + distance * direction` */
export const along = (point: Triple, direction: Triple, distance = 1): Triple =>
  triple((axis) => point[axis] + distance * direction[axis]);

export interface Mesh {
  /** Positions are relative to this, so that float32 keeps the shape of something far from zero. */
  origin: Triple;
  positions: Float32Array;
  /** Of length 127. */
  normals?: Int8Array;
  /** Point ids: one, two and three to a cell. Cells are numbered in this order, and polygons come last. */
  vertices?: Uint32Array;
  lines?: Uint32Array;
  triangles?: Uint32Array;
  /** For each polygon, its number of points and then their ids. */
  polygons?: Uint32Array;
  /** Where each point or cell falls on the colour map: 0 to 1 within its range, or NaN. */
  pointShades?: Float32Array;
  cellShades?: Float32Array;
}

/** Samples on a lattice: a picture if the last dimension is 1, and otherwise a volume. */
export interface Raster {
  dimensions: Triple;
  /** The position of the first sample, and the step to the next along each dimension. */
  origin: Triple;
  steps: [Triple, Triple, Triple];
  /** Whether each sample fills a cell around it. Otherwise the outer samples lie on the border. */
  blocky: boolean;
  /** Whether neighbouring samples must not blend. */
  nearest?: boolean;
  /** 0 is NaN, and 1 to 255 span the colour map. */
  shades: Uint8Array;
}

export interface Legend {
  title: string;
  colormap: Colormap;
  range: [number, number];
  log: boolean;
  nanColor: string;
  /** With these, category i has the shade (i + 0.5) / count. */
  categories?: string[];
}

/** Opacity against shade, as corners from left to right. */
export type Curve = [shade: number, opacity: number][];

export interface Appearance {
  style: 'surface' | 'wireframe' | 'points';
  /** Any CSS colour. Without it or a legend, the layer's position decides. */
  color?: string;
  legend?: Legend;
  opacity: number;
  /** For a volume. */
  curve?: Curve;
  edges: boolean;
  lineWidth: number;
  pointSize: number;
  /** Off for pictures of a field, whose colours must match the colour bar. */
  lit: boolean;
}

export type Part = { appearance: Appearance } & ({ mesh: Mesh } | { raster: Raster });

export interface Chart {
  /** The x values of a histogram are the edges of its bins. */
  kind: 'histogram' | 'line';
  x: Float64Array;
  xLabel: string;
  yLabel: string;
  series: { label: string; y: Float64Array }[];
  log: boolean;
}

/** One dataset in a view. */
export interface Layer {
  parts: Part[];
  chart?: Chart;
  board?: Board;
  /** Its size, such as "20,456 triangles". */
  caption: string;
  /** What the reader must know, such as why nothing shows. */
  notes: string[];
  axisUnits?: readonly string[];
  /** Panes stand side by side, and share the camera. */
  pane: number;
}

/** The side that the camera looks from. */
export const cameraPresets = ['auto', 'iso', '+x', '-x', '+y', '-y', '+z', '-z'] as const;
export type CameraPreset = (typeof cameraPresets)[number];

export interface Settings {
  /** The side to look from. Default `'auto'`: it faces flat data, and sees other data from above a corner. */
  camera?: CameraPreset;
  /** Parallel projection in place of perspective. */
  parallel?: boolean;
  /** Stretches the picture along z by this factor. */
  exaggeration?: number;
  /** Draws scales along the data's bounds. */
  axes?: boolean;
  /** Default: JupyterLab's. */
  theme?: 'light' | 'dark';
  /** In pixels. Default 440. */
  height?: number;
}

export interface Scene {
  layers: Layer[];
  settings: Settings;
}

export const isVolume = (part: Part): boolean => 'raster' in part && part.raster.dimensions[2] > 1;

/** The corners of a raster, x fastest. Those of a picture come twice. */
export function rasterCorners({ dimensions, origin, steps, blocky }: Raster): Triple[] {
  return Array.from({ length: 8 }, (_, corner) =>
    steps.reduce((point, step, axis) => {
      const margin = blocky && (axis < 2 || dimensions[2] > 1) ? 0.5 : 0;
      return along(point, step, (corner >> axis) & 1 ? dimensions[axis] - 1 + margin : -margin);
    }, origin),
  );
}

/** A picture as one polygon. */
export function pictureMesh(raster: Raster): Mesh {
  const corners = rasterCorners(raster).slice(0, 4);
  const positions = Float32Array.from(corners.flatMap((corner) => along(corner, raster.origin, -1)));
  return { origin: raster.origin, positions, polygons: Uint32Array.of(4, 0, 1, 3, 2) };
}
