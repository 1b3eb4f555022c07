import type { Board, BoardAction, Spot } from '../../filters/scene/board.ts';
import { element } from '../dom.ts';
import { ChartView } from '../draw/chart.ts';
import { themeOf } from '../draw/colors.ts';
import { paintBoard, type Pane, panesOf, type Stance } from './paint.ts';
import { Toolbar } from './toolbar.ts';

/** How near to a mark a press must be, and how far a pointer moves before it drags, in pixels. */
const REACH = 7;

const within = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

const spotIn = ({ left, top, width, height }: Pane, { offsetX, offsetY }: PointerEvent): Spot => [
  within((offsetX - left) / width, 0, 1),
  within(1 - (offsetY - top) / height, 0, 1),
];

const isNear = ({ width, height }: Pane, a: Spot, b: Spot) =>
  Math.hypot((a[0] - b[0]) * width, (a[1] - b[1]) * height) <= REACH;

/** What the pointer does between a press and its release. */
interface Gesture {
  move?(event: PointerEvent): void;
  end?(): void;
}

/** A simulation's pictures, which take the pointer, and the tools and the plot under them. */
export class BoardView {
  readonly node = element('div', { className: 'isoflux-board', hidden: true });
  readonly tools = element('div', { hidden: true });
  readonly #canvas = element('canvas', { role: 'img', ariaLabel: 'The state of the simulation' });
  readonly #plot = element('div', { className: 'isoflux-traces' });
  readonly #themed: HTMLElement;
  readonly #act: (action: BoardAction) => void;
  readonly #resizes = new ResizeObserver(() => this.draw());
  readonly #stance: Stance = { azimuth: 0.5, elevation: 0.5 };
  /** Made for the first board, since most views never have one. */
  #parts?: { toolbar: Toolbar; chart: ChartView };
  #board?: Board;
  #gesture?: Gesture;

  constructor(themed: HTMLElement, act: (action: BoardAction) => void) {
    this.#themed = themed;
    this.#act = act;
    const canvas = this.#canvas;
    canvas.onpointerdown = (event) => {
      if (event.button > 0 || !event.isPrimary) return;
      // Otherwise the notebook starts to select.
      event.preventDefault();
      canvas.setPointerCapture(event.pointerId);
      this.#gesture = this.#begin(event);
    };
    canvas.onpointermove = (event) => {
      this.#gesture?.move?.(event);
      const pane = this.#paneAt(event);
      act({ do: 'hover', at: pane?.kind === 'state' || pane?.kind === 'derived' ? spotIn(pane, event) : undefined });
    };
    canvas.onpointerleave = () => act({ do: 'hover' });
    canvas.onlostpointercapture = () => {
      this.#gesture?.end?.();
      this.#gesture = undefined;
    };
  }

  show(board: Board | undefined): void {
    this.#board = board;
    this.node.hidden = this.tools.hidden = !board;
    if (!board) return;
    if (!this.#parts) {
      this.#parts = { toolbar: new Toolbar(this.#act), chart: new ChartView(this.#themed) };
      this.#plot.append(this.#parts.chart.node);
      this.node.append(this.#canvas);
      this.tools.append(this.#parts.toolbar.node, this.#plot);
      this.#resizes.observe(this.node);
    }
    this.#parts.toolbar.show(board);
    this.#parts.chart.show(board.traces);
    this.#plot.hidden = !board.traces;
  }

  draw(): void {
    const { clientWidth, clientHeight } = this.node;
    if (!this.#board || clientWidth === 0) return;
    this.#paint(this.#canvas, clientWidth, clientHeight, devicePixelRatio);
    this.#parts!.chart.draw();
  }

  snapshot(width: number, height: number, pixelRatio: number): HTMLCanvasElement {
    return this.#paint(element('canvas'), width, height, pixelRatio);
  }

  dispose(): void {
    this.#resizes.disconnect();
    this.#parts?.chart.dispose();
  }

  #paint(canvas: HTMLCanvasElement, width: number, height: number, pixelRatio: number): HTMLCanvasElement {
    const theme = themeOf(this.#themed);
    [canvas.width, canvas.height] = [Math.round(width * pixelRatio), Math.round(height * pixelRatio)];
    const context = canvas.getContext('2d')!;
    context.scale(pixelRatio, pixelRatio);
    context.fillStyle = theme.background;
    context.fillRect(0, 0, width, height);
    paintBoard(context, this.#board!, panesOf(this.#board!, width, height), this.#stance, theme);
    return canvas;
  }

  #paneAt({ offsetX: x, offsetY: y }: PointerEvent): Pane | undefined {
    return panesOf(this.#board!, this.node.clientWidth, this.node.clientHeight).find(
      ({ left, top, width, height }) => x >= left && x <= left + width && y >= top && y <= top + height,
    );
  }

  #begin(press: PointerEvent): Gesture {
    const pane = this.#paneAt(press);
    if (pane?.kind === 'standing') return this.#turning(press);
    if (!pane || pane.kind === 'cut') return {};
    const { tool, brush } = this.#parts!.toolbar;
    let last = spotIn(pane, press);
    if (tool === 'Cut') return this.#cutting(pane, last);
    if (tool === 'Paint') {
      const move = (event: PointerEvent) =>
        this.#act({ do: 'paint', path: [last, (last = spotIn(pane, event))], brush });
      move(press);
      return { move };
    }
    const { pins } = this.#board!;
    const others = pins.filter((pin) => !isNear(pane, pin, last));
    this.#act({ do: 'pin', pins: others.length < pins.length ? others : [...pins, last] });
    return {};
  }

  #cutting(pane: Pane, start: Spot): Gesture {
    const { path } = this.#board!;
    const corner = path.findIndex((spot) => isNear(pane, spot, start));
    let isDrag = corner >= 0;
    return {
      move: (event) => {
        const spot = spotIn(pane, event);
        isDrag ||= !isNear(pane, start, spot);
        if (isDrag) this.#act({ do: 'cut', path: corner >= 0 ? path.with(corner, spot) : [start, spot] });
      },
      end: () => isDrag || this.#act({ do: 'cut', path: [...path, start] }),
    };
  }

  #turning(press: PointerEvent): Gesture {
    const { azimuth, elevation } = this.#stance;
    return {
      move: ({ offsetX, offsetY }) => {
        this.#stance.azimuth = azimuth + (offsetX - press.offsetX) / 80;
        this.#stance.elevation = within(elevation + (offsetY - press.offsetY) / 120, 0.05, 1.5);
        this.draw();
      },
    };
  }
}
