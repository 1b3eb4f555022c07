// The pictures and plots of a simulation's board.
import type { Triple } from '../../filters/data/grids.ts';
import type { Compute } from '../../filters/device/compute.ts';
import type { Board, Picture } from '../../filters/scene/board.ts';
import type { ViewOptions } from '../../filters/scene/options.ts';
import type { Chart, Legend } from '../../filters/scene/scene.ts';
import type { Moment } from '../../filters/simulation/moment.ts';
import { pictureOf, pointsAlong, sampleStates } from '../../filters/simulation/sampling.ts';

/** More samples along a side than a pane has pixels. */
const MOST_SAMPLES = 512;

type Interval = [low: number, high: number];

export interface Showing extends Pick<ViewOptions, 'colormap' | 'range'> {
  field: string;
  derived?: string;
  layer: number;
  path: Triple[];
  pins: Triple[];
  /** The most frames that the history can have. */
  capacity: number;
}

function finiteRangeOf(rows: readonly Float32Array[]): Interval {
  let [low, high] = [Infinity, -Infinity];
  for (const row of rows) {
    for (let at = 0; at < row.length; at++) {
      const value = row[at];
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
  }
  return low <= high ? [low, high] : [0, 0];
}

/** The rows follow each other in the picture. */
function shaded(rows: readonly Float32Array[], width: number, legend: Legend): Picture {
  const [low, high] = legend.range;
  const [scale, first] = high > low ? [254 / (high - low), 1.5] : [0, 128];
  const shades = new Uint8Array(rows.length * rows[0].length);
  let next = 0;
  for (const row of rows) {
    // NaN is stored as 0.
    for (let at = 0; at < row.length; at++) {
      const shade = first + scale * (row[at] - low);
      shades[next++] = shade < 1 ? 1 : shade > 255 ? 255 : shade;
    }
  }
  return { width, height: shades.length / width, shades, legend };
}

const legendOf = (title: string, colormap: Legend['colormap'], range: readonly [number, number]): Legend => ({
  title,
  colormap,
  range: [...range],
  log: false,
  nanColor: '#999',
});

async function derivedPicture(compute: Compute, moment: Moment, name: string, layer: number): Promise<Picture> {
  const { width, values } = await pictureOf(compute, moment, name, layer, MOST_SAMPLES);
  const [low, high] = finiteRangeOf([values]);
  const most = Math.max(-low, high);
  // Where a field has both signs, red is a gain and blue a loss.
  const legend = low < 0 && high > 0 ? legendOf(name, 'coolwarm', [-most, most]) : legendOf(name, 'magma', [low, high]);
  return shaded([values], width, legend);
}

async function tracesOf(compute: Compute, moment: Moment, { field, pins }: Showing): Promise<Chart> {
  const { frames } = moment;
  const rows = await sampleStates(compute, moment, frames, field, pins);
  const series = pins.map((_, pin) => ({ label: `pin ${pin + 1}`, y: Float64Array.from(rows, (row) => row[pin]) }));
  const x = Float64Array.from(frames, ({ step }) => step);
  return { kind: 'line', x, xLabel: 'step', yLabel: field, series, log: false };
}

export async function picturesOf(
  compute: Compute,
  moment: Moment,
  showing: Showing,
): Promise<Pick<Board, 'state' | 'derived' | 'cut' | 'traces'>> {
  const { field, derived, layer, path, pins, colormap = 'viridis' } = showing;
  const { width, values } = await pictureOf(compute, moment, field, layer, MOST_SAMPLES);
  const depth = Math.min(showing.capacity, MOST_SAMPLES);
  const isLine = path.some((corner) => String(corner) !== String(path[0]));
  const points = isLine ? pointsAlong(moment.stage.domain.grid, path, 2 * MOST_SAMPLES).points : [];
  const rows = isLine ? await sampleStates(compute, moment, moment.frames.slice(-depth).reverse(), field, points) : [];
  // The cut stands on the state, so the two share their colours.
  const legend = legendOf(field, colormap, showing.range ?? finiteRangeOf([values, ...rows]));
  return {
    state: shaded([values], width, legend),
    derived: derived === undefined ? undefined : await derivedPicture(compute, moment, derived, layer),
    cut: isLine ? { ...shaded(rows, points.length, legend), depth } : undefined,
    traces: pins.length > 0 ? await tracesOf(compute, moment, showing) : undefined,
  };
}
