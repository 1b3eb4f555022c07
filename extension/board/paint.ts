// Draws a simulation's pictures side by side.
import type { Board, Picture, Spot } from '../../filters/scene/board.ts';
import { distinctColor } from '../../filters/scene/colormaps.ts';
import type { Legend } from '../../filters/scene/scene.ts';
import { palette, type Theme } from '../draw/colors.ts';
import { label } from '../draw/legend.ts';

type Context = CanvasRenderingContext2D;

export interface Pane {
  kind: 'state' | 'derived' | 'cut' | 'standing';
  left: number;
  top: number;
  width: number;
  height: number;
}

/** From where the standing cut is seen, in radians. */
export interface Stance {
  azimuth: number;
  elevation: number;
}

const MARGIN = { side: 8, top: 22, bottom: 24 };
const CUT_COLOR = '#ff3b30';

/** In as many columns as make the pictures largest. */
export function panesOf({ size, derived, cut, layers }: Board, width: number, height: number): Pane[] {
  const kinds = (['state', derived && 'derived', cut && 'cut', cut && layers === 1 && 'standing'] as const).filter(
    (kind) => !!kind,
  );
  const layouts = kinds.map((_, at) => {
    const [columns, rows] = [at + 1, Math.ceil(kinds.length / (at + 1))];
    const room = [width / columns - 2 * MARGIN.side, height / rows - MARGIN.top - MARGIN.bottom];
    return { columns, rows, room, scale: Math.min(room[0] / size[0], room[1] / size[1]) };
  });
  const { columns, rows, room, scale } = layouts.reduce((best, next) => (next.scale > best.scale ? next : best));
  return kinds.map((kind, at) => {
    const [across, down] = kind === 'state' || kind === 'derived' ? [scale * size[0], scale * size[1]] : room;
    const left = ((at % columns) * width) / columns + MARGIN.side + (room[0] - across) / 2;
    const top = (Math.floor(at / columns) * height) / rows + MARGIN.top + (room[1] - down) / 2;
    return { kind, left, top, width: across, height: down };
  });
}

const palettes = new Map<string, Uint32Array>();
const bitmaps = new WeakMap<Picture, OffscreenCanvas>();

function colorsOf(legend: Legend): Uint32Array {
  const key = JSON.stringify(legend.colormap);
  return palettes.getOrInsertComputed(key, () => new Uint32Array(palette(legend).buffer));
}

/** Its first row is the picture's bottom. */
function bitmapOf(picture: Picture): OffscreenCanvas {
  let bitmap = bitmaps.get(picture);
  if (bitmap) return bitmap;
  const { width, height, shades, legend } = picture;
  const [image, colors] = [new ImageData(width, height), colorsOf(legend)];
  const pixels = new Uint32Array(image.data.buffer);
  for (let at = 0; at < pixels.length; at++) pixels[at] = colors[shades[at]];
  bitmaps.set(picture, (bitmap = new OffscreenCanvas(width, height)));
  bitmap.getContext('2d')!.putImageData(image, 0, 0);
  return bitmap;
}

/** Draws columns of a picture on the parallelogram from `corner`, which is their lower left, along two edges. */
function paintOn(
  context: Context,
  picture: Picture,
  corner: Spot,
  along: Spot,
  up: Spot,
  from = 0,
  to = picture.width,
) {
  context.save();
  context.transform(...along, ...up, ...corner);
  context.drawImage(bitmapOf(picture), from, 0, to - from, picture.height, 0, 0, 1, 1);
  context.restore();
}

const RAMP = Uint8Array.from({ length: 255 }, (_, at) => at + 1);

function paintBar(context: Context, legend: Legend, { left, top, width, height }: Pane): void {
  const [low, high] = legend.range;
  const bottom = top + height;
  paintOn(context, { width: 255, height: 1, shades: RAMP, legend }, [left, bottom + 9], [width, 0], [0, -6]);
  context.textAlign = 'right';
  context.fillText(label(high, high - low), left + width, bottom + 21);
  context.textAlign = 'left';
  context.fillText(label(low, high - low), left, bottom + 21);
}

function paintMarks(context: Context, { path, pins }: Board, pixelOf: (spot: Spot) => Spot, radius: number): void {
  const dot = (spot: Spot, color: string) => {
    context.beginPath();
    context.arc(...pixelOf(spot), radius, 0, 2 * Math.PI);
    context.fillStyle = color;
    context.fill();
    context.stroke();
  };
  context.save();
  context.beginPath();
  for (const corner of path) context.lineTo(...pixelOf(corner));
  Object.assign(context, { strokeStyle: CUT_COLOR, lineWidth: 1.5 }).stroke();
  context.strokeStyle = 'white';
  for (const corner of path) dot(corner, CUT_COLOR);
  pins.forEach((pin, index) => dot(pin, distinctColor(index)));
  context.restore();
}

/** In parallel projection, with the present state as the floor and the past above it. */
function paintStanding(context: Context, board: Board, pane: Pane, { azimuth, elevation }: Stance): void {
  const { size, path, state } = board;
  const cut = board.cut!;
  const [diagonal, tall] = [Math.hypot(...size), 0.7 * Math.max(...size)];
  const rise = tall * Math.cos(elevation);
  const scale = Math.min(pane.width / diagonal, pane.height / (diagonal * Math.sin(elevation) + rise));
  /** To the right, and away from the eye. */
  const turned = ([x, y]: Spot): Spot => {
    const [east, north] = [(x - 0.5) * size[0], (y - 0.5) * size[1]];
    return [east * Math.cos(azimuth) - north * Math.sin(azimuth), east * Math.sin(azimuth) + north * Math.cos(azimuth)];
  };
  const pixelOf = (spot: Spot): Spot => [
    pane.left + pane.width / 2 + scale * turned(spot)[0],
    pane.top + pane.height / 2 + scale * (rise / 2 - turned(spot)[1] * Math.sin(elevation)),
  ];
  const way = (from: Spot, to: Spot): Spot => [pixelOf(to)[0] - pixelOf(from)[0], pixelOf(to)[1] - pixelOf(from)[1]];
  paintOn(context, state, pixelOf([0, 0]), way([0, 0], [1, 0]), way([0, 0], [0, 1]));

  // Walls may cross, so they are drawn in short pieces from the back.
  const lengths = path
    .slice(1)
    .map(([x, y], at) => Math.hypot((x - path[at][0]) * size[0], (y - path[at][1]) * size[1]));
  const total = lengths.reduce((sum, length) => sum + length);
  let passed = 0;
  const pieces = lengths.flatMap((length, at) => {
    const [start, count] = [(passed += length) - length, Math.ceil((16 * length) / diagonal)];
    const spotAt = (share: number) =>
      path[at].map((value, axis) => value + share * (path[at + 1][axis] - value)) as Spot;
    return Array.from({ length: count }, (_, piece) => {
      // They overlap a little, or the seams would show.
      const shares = [piece / count, Math.min((piece + 1.15) / count, 1)];
      const columns = shares.map((share) => (cut.width * (start + share * length)) / total);
      return { ends: shares.map(spotAt), columns, distance: turned(spotAt((piece + 0.5) / count))[1] };
    });
  });
  const up: Spot = [0, (-scale * rise * cut.height) / cut.depth];
  for (const { ends, columns } of pieces.sort((a, b) => b.distance - a.distance))
    paintOn(context, cut, pixelOf(ends[0]), way(ends[0], ends[1]), up, columns[0], columns[1]);
  paintMarks(context, { ...board, pins: [] }, pixelOf, 2);
}

export function paintBoard(context: Context, board: Board, panes: readonly Pane[], stance: Stance, theme: Theme): void {
  context.fillStyle = theme.text;
  for (const pane of panes) {
    const { kind, left, top, width, height } = pane;
    const picture = board[kind === 'standing' ? 'cut' : kind]!;
    const suffix = { state: '', derived: '', cut: ' along the cut, older above', standing: ' in space and time' }[kind];
    context.font = `600 12px ${theme.font}`;
    context.fillText(picture.legend.title + suffix, left, top - 6, width);
    context.font = `11px ${theme.font}`;
    if (kind === 'standing') {
      paintStanding(context, board, pane, stance);
      continue;
    }
    const filled = kind === 'cut' ? picture.height / board.cut!.depth : 1;
    paintOn(context, picture, [left, top + height], [width, 0], [0, -filled * height]);
    context.strokeStyle = '#8886';
    context.strokeRect(left, top, width, height);
    paintBar(context, picture.legend, pane);
    if (kind === 'state') paintMarks(context, board, ([x, y]) => [left + x * width, top + (1 - y) * height], 4);
  }
}
