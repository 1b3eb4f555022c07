// A running simulation as a page draws it. Notebooks store these shapes: extend them, and never change them.
import type { Chart, Legend } from './scene.ts';

/** Shares of the grid's width and height, from its lower left corner. */
export type Spot = [x: number, y: number];

export interface Picture {
  width: number;
  height: number;
  /** From the bottom row up. 0 is NaN, and 1 to 255 span the colour map. */
  shades: Uint8Array;
  legend: Legend;
}

export type Brush = {
  field: string;
  value: number;
  /** In the grid's lengths. */
  radius: number;
};

export interface Board {
  /** The grid's width and height. */
  size: [number, number];
  state: Picture;
  derived?: Picture;
  /** The corners of the cut. */
  path: Spot[];
  /** A row for each frame, the newest first. A full history has `depth` rows. */
  cut?: Picture & { depth: number };
  pins: Spot[];
  /** The pins' values against time. */
  traces?: Chart;
  /** The values under the pointer. */
  readout?: string;
  playing: boolean;
  /** Steps: the present one, and the first and last that are kept. */
  time: number;
  kept: [number, number];
  /** The fields that can be painted, and those that can only be shown. */
  stored: string[];
  computed: string[];
  /** Which of the layers along z is shown. */
  layer: number;
  layers: number;
  brush: Brush;
  failure?: string;
}

export type BoardAction =
  | { do: 'play' | 'pause' | 'step' | 'reset' | 'replay' | 'clear' }
  | { do: 'run'; steps: number }
  | { do: 'seek'; time: number }
  | { do: 'show'; field?: string; derived?: string; layer?: number }
  | { do: 'hover'; at?: Spot }
  | { do: 'pin'; pins: Spot[] }
  | { do: 'cut'; path: Spot[] }
  | { do: 'paint'; path: Spot[]; brush: Brush };
