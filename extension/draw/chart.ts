import uPlot from 'uplot';
import { distinctColor } from '../../filters/scene/colormaps.ts';
import type { Chart } from '../../filters/scene/scene.ts';
import { element } from '../dom.ts';
import { themeOf, type Theme } from './colors.ts';
import { label } from './legend.ts';

/** A histogram or a line plot. Dragging across it zooms, and a double click resets. */
export class ChartView {
  readonly node = element('div', { className: 'isoflux-chart', role: 'img', hidden: true });
  readonly #themed: HTMLElement;
  readonly #resizes = new ResizeObserver(() => this.draw());
  #chart: Chart | undefined;
  #plot: uPlot | undefined;

  constructor(themed: HTMLElement) {
    this.#themed = themed;
    this.#resizes.observe(this.node);
  }

  show(chart: Chart | undefined): void {
    this.#chart = chart;
    this.node.hidden = !chart;
    this.node.ariaLabel = chart ? `A plot of ${chart.yLabel} against ${chart.xLabel}` : null;
  }

  draw(): void {
    const { clientWidth, clientHeight } = this.node;
    this.#plot?.destroy();
    this.#plot = undefined;
    if (!this.#chart || clientWidth === 0) return;
    const LEGEND_HEIGHT = 30;
    this.#plot = plot(this.#chart, clientWidth, clientHeight - LEGEND_HEIGHT, themeOf(this.#themed), this.node);
  }

  async snapshot(width: number, height: number, pixelRatio: number): Promise<HTMLCanvasElement> {
    const theme = themeOf(this.#themed);
    const offscreen = plot(this.#chart!, width, height, theme, element('div'));
    // uPlot draws in a microtask.
    await Promise.resolve();
    const canvas = element('canvas', { width: width * pixelRatio, height: height * pixelRatio });
    const context = canvas.getContext('2d')!;
    context.fillStyle = theme.background;
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(offscreen.ctx.canvas, 0, 0, canvas.width, canvas.height);
    offscreen.destroy();
    // Its legend is not on the canvas.
    context.scale(pixelRatio, pixelRatio);
    context.font = `600 12px ${theme.font}`;
    context.textAlign = 'right';
    this.#chart!.series.forEach(({ label: name }, index, { length }) => {
      context.fillStyle = distinctColor(index);
      if (length > 1) context.fillText(name, width - 32, 32 + 16 * index);
    });
    return canvas;
  }

  dispose(): void {
    this.#resizes.disconnect();
    this.#plot?.destroy();
  }
}

function plot(chart: Chart, width: number, height: number, theme: Theme, parent: HTMLElement): uPlot {
  const { x, kind, log } = chart;
  const histogram = kind === 'histogram';
  const lines = { stroke: '#8883', width: 1 };
  const axis = (name: string): uPlot.Axis => ({
    label: name,
    stroke: theme.text,
    font: `11px ${theme.font}`,
    labelFont: `600 12px ${theme.font}`,
    grid: lines,
    ticks: lines,
    values: (_, splits, index) =>
      splits.map((value) => (value === null ? '' : label(value, log && index ? value : splits.at(-1)! - splits[0]))),
  });
  const value = (_: uPlot, number: number | null) => (number === null ? '–' : String(Number(number.toPrecision(8))));
  const series = chart.series.map(({ label: name }, index): uPlot.Series => {
    const stroke = distinctColor(index);
    const bars = { fill: stroke, width: 0, paths: uPlot.paths.stepped!({ align: 1 }), points: { show: false } };
    return { label: name, value, stroke, width: 2, ...(histogram && bars) };
  });
  const drawable = (y: number) => (Number.isFinite(y) && (y > 0 || !log) ? y : null);
  // A histogram's last bar runs to the last edge, and its empty bins lie just under a logarithmic axis.
  const rows = chart.series.map(({ y }) =>
    histogram ? Array.from([...y, y.at(-1)!], (count) => drawable(count) ?? 0.1) : Array.from(y, drawable),
  );
  const counts: uPlot.Range.Function = (_, _low, high) => [log ? 0.5 : 0, Math.max(high, 1) * (log ? 2 : 1.05)];
  const options: uPlot.Options = {
    width,
    height,
    series: [{ label: chart.xLabel, value }, ...series],
    scales: { x: { time: false }, y: { distr: log ? 3 : 1, ...(histogram && { range: counts }) } },
    axes: [
      { ...axis(chart.xLabel), size: 30, space: 70 },
      { ...axis(chart.yLabel), size: 64 },
    ],
  };
  return new uPlot(options, [x, ...rows], parent);
}
