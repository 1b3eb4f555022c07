import { ticks } from 'd3-array';
import { triple, type Triple } from '../../filters/scene/scene.ts';
import { project, type Projection } from '../../kernel/wire/view.ts';
import type { Theme } from './colors.ts';
import { label } from './legend.ts';

const AXIS_COLORS = ['#e5534b', '#46a758', '#4c8eda'];

export function strokePath(context: CanvasRenderingContext2D, points: number[][]): void {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}

/** The three directions, in the lower left corner. */
export function paintCompass(
  context: CanvasRenderingContext2D,
  [right, up, out]: Triple[],
  height: number,
  theme: Theme,
) {
  context.font = `600 11px ${theme.font}`;
  context.textAlign = 'center';
  context.textBaseline = 'middle';
  context.lineWidth = 1.5;
  for (const axis of [0, 1, 2].sort((a, b) => out[a] - out[b])) {
    if (Math.abs(out[axis]) > 0.98) continue;
    const at = (reach: number): [number, number] => [42 + reach * right[axis], height - 42 - reach * up[axis]];
    context.strokeStyle = context.fillStyle = AXIS_COLORS[axis];
    strokePath(context, [at(0), at(24)]);
    context.fillText('xyz'[axis], ...at(24 + 8 / Math.hypot(right[axis], up[axis])));
  }
}

/** A scale for each axis, on the edge of the bounds that lies furthest down or left, where it hides nothing. */
export function paintScales(
  context: CanvasRenderingContext2D,
  { bounds, units }: { bounds: number[]; units?: readonly string[] },
  projection: Projection,
  theme: Theme,
) {
  context.strokeStyle = context.fillStyle = theme.text;
  context.lineWidth = 1;
  context.textBaseline = 'middle';
  context.textAlign = 'center';
  for (const axis of [0, 1, 2]) {
    const [low, high] = bounds.slice(2 * axis);
    const edges = [0, 1, 2, 3].map((edge) => (value: number) => {
      const side = (other: number) => bounds[2 * other + ((edge >> ((other - axis + 2) % 3)) & 1)];
      return project(projection, ...triple((other) => (other === axis ? value : side(other))));
    });
    const [from, to] = [edges[0](low), edges[0](high)];
    let outward = [from[1] - to[1], to[0] - from[0]];
    const sign = Math.sign(outward[1] - 0.5 * outward[0]) / Math.hypot(...outward);
    outward = outward.map((component) => component * sign);
    const reach = ([x, y]: number[]) => x * outward[0] + y * outward[1];
    const at = edges.reduce((best, edge) =>
      reach(edge((low + high) / 2)) > reach(best((low + high) / 2)) ? edge : best,
    );
    const length = Math.hypot(at(high)[0] - at(low)[0], at(high)[1] - at(low)[1]);
    if (!(length > 24) || at(low)[3] <= 0 || at(high)[3] <= 0) continue;

    const beside = (value: number, gap: number, textWidth = 0): [number, number] => {
      const [x, y] = at(value);
      return [x + outward[0] * (gap + textWidth / 2), y + outward[1] * gap];
    };
    strokePath(context, [at(low), at(high)]);
    context.font = `10px ${theme.font}`;
    let widest = 0;
    for (const value of ticks(low, high, Math.min(Math.max(length / 70, 1), 6))) {
      const text = label(value, high - low);
      const { width } = context.measureText(text);
      widest = Math.max(widest, width);
      strokePath(context, [at(value), beside(value, 4)]);
      context.fillText(text, ...beside(value, 12, width));
    }
    context.font = `600 12px ${theme.font}`;
    const name = 'xyz'[axis] + (units?.[axis] ? ` (${units[axis]})` : '');
    context.fillText(name, ...beside((low + high) / 2, 27, 2 * widest + context.measureText(name).width));
  }
}
