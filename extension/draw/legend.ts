// Colour bars are painted over the scene, so that they are part of the saved picture.
import { ticks } from 'd3-array';
import { distinctColor } from '../../filters/scene/colormaps.ts';
import type { Legend } from '../../filters/scene/scene.ts';
import { colorStops, type Theme } from './colors.ts';

const BAR_WIDTH = 14;
const LABEL_WIDTH = 78;
/** The room that each colour bar takes at the right. */
export const LEGEND_WIDTH = 104;

interface Box {
  left: number;
  top: number;
  height: number;
}

export function paintLegend(
  context: CanvasRenderingContext2D,
  legend: Legend,
  left: number,
  viewHeight: number,
  theme: Theme,
): void {
  const height = Math.round(Math.min(viewHeight * 0.56, 18 * (legend.categories?.length ?? Infinity)));
  const box = { left, top: Math.round((viewHeight - height) / 2) + 8, height };
  context.fillStyle = theme.text;
  context.textAlign = 'left';
  context.textBaseline = 'middle';
  context.font = `600 12px ${theme.font}`;
  wrap(context, legend.title, LEGEND_WIDTH - 10)
    .reverse()
    .forEach((line, index) => context.fillText(line, left, box.top - 18 - 14 * index));
  context.font = `11px ${theme.font}`;
  if (legend.categories) paintCategories(context, legend.categories, box, theme);
  else paintBar(context, legend, box, theme);
}

function paintCategories(context: CanvasRenderingContext2D, names: string[], box: Box, theme: Theme): void {
  const rows = Math.min(names.length, Math.floor(box.height / 14));
  for (let row = 0; row < rows; row++) {
    const y = box.top + (box.height * (row + 0.5)) / rows;
    const more = row === rows - 1 && rows < names.length;
    context.fillStyle = distinctColor(row);
    if (!more) context.fillRect(box.left, Math.round(y - 6), BAR_WIDTH, 12);
    context.fillStyle = theme.text;
    context.fillText(more ? `${names.length - row} more` : names[row], box.left + BAR_WIDTH + 7, y, LABEL_WIDTH);
  }
}

function paintBar(context: CanvasRenderingContext2D, legend: Legend, { left, top, height }: Box, theme: Theme): void {
  const gradient = context.createLinearGradient(0, top + height, 0, top);
  colorStops(legend).forEach((color, stop, { length }) => gradient.addColorStop(stop / (length - 1), color));
  context.fillStyle = gradient;
  context.fillRect(left, top, BAR_WIDTH, height);
  context.strokeStyle = '#8888';
  context.lineWidth = 1;
  context.strokeRect(left - 0.5, top - 0.5, BAR_WIDTH + 1, height + 1);

  const [low, high] = legend.range;
  const scale = legend.log ? Math.log10 : Number;
  const shade = (value: number) => (low === high ? 0.5 : (scale(value) - scale(low)) / (scale(high) - scale(low)));
  const decades = legend.log && high / low >= 100;
  const inner = decades
    ? ticks(scale(low), scale(high), 5).flatMap((power) => (Number.isInteger(power) ? 10 ** power : []))
    : ticks(low, high, 5);
  context.fillStyle = theme.text;
  let last = 0;
  for (const value of new Set([low, ...inner, high])) {
    const rise = height * shade(value);
    if (value !== low && value !== high && Math.min(rise - last, height - rise) < 14) continue;
    last = rise;
    context.fillRect(left + BAR_WIDTH, Math.round(top + height - rise - 0.5), 4, 1);
    context.fillText(
      label(value, decades ? value : high - low),
      left + BAR_WIDTH + 7,
      top + height - rise,
      LABEL_WIDTH,
    );
  }
}

/** With enough digits to tell apart values within `span`. */
export function label(value: number, span: number): string {
  if (value === 0) return '0';
  const digits = span > 0 ? 3 + Math.max(0, Math.ceil(Math.log10(Math.abs(value) / span))) : 6;
  const whole = Math.abs(value) < 1e6 ? Math.ceil(Math.log10(Math.abs(value))) : 0;
  const rounded = Number(value.toPrecision(Math.min(Math.max(digits, whole), 16)));
  const extreme = Math.abs(rounded) < 1e-3 || (Math.abs(rounded) >= 1e6 && digits < 6);
  return extreme ? rounded.toExponential() : String(rounded);
}

/** At most three lines, broken between words where there are any. */
function wrap(context: CanvasRenderingContext2D, text: string, width: number): string[] {
  const lines = [''];
  for (const character of text) {
    const line = lines.pop()! + character;
    if (context.measureText(line).width <= width) lines.push(line);
    else {
      const wordStart = line.search(/((?<=[ _])[^ _]|(?<=[a-z])[A-Z])[^ _A-Z]*$/);
      const cut = wordStart > 0 ? wordStart : line.length - character.length;
      lines.push(line.slice(0, cut), line.slice(cut));
    }
  }
  return lines.length > 3 ? [lines[0], lines[1], `${lines[2]}…`] : lines;
}
