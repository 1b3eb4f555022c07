import { cameraPresets, isVolume, type CameraPreset, type Scene } from '../filters/scene/scene.ts';
import type { Adjustments, KernelMessage, PageMessage } from '../kernel/wire/view.ts';
import { BoardView } from './board/board-view.ts';
import { Controls } from './controls/controls.ts';
import { curveEditor } from './controls/curve-editor.ts';
import { element } from './dom.ts';
import { ChartView } from './draw/chart.ts';
import { Viewport } from './draw/viewport.ts';

const HINT = 'Drag to turn · Shift-drag to pan · Click for values, then scroll to zoom · Double-click to reset';
const DEFAULT_HEIGHT = 440;
const THEMES = {
  light: { '--jp-layout-color0': '#fff', '--jp-layout-color2': '#eee', '--jp-ui-font-color1': '#222' },
  dark: { '--jp-layout-color0': '#111', '--jp-layout-color2': '#333', '--jp-ui-font-color1': '#eee' },
};

export interface PanelListener {
  send(message: PageMessage): void;
  /** The user changed the picture without the kernel. */
  adjusted(): void;
}

/** All that a reader sees of a view: its picture, controls and buttons. Serves notebooks and saved pages. */
export class Panel {
  readonly node = element('div', { className: 'isoflux-panel' });
  readonly controls: Controls;
  readonly status = element('span', { className: 'isoflux-status' });
  readonly #frame = element('div', { className: 'isoflux-viewport', hidden: true });
  readonly #notes = element('div', { className: 'isoflux-notes', role: 'status' });
  readonly #error = element('div', { className: 'isoflux-error', role: 'alert', hidden: true });
  readonly #picked = element('dl', { className: 'isoflux-picked', role: 'status', hidden: true });
  readonly #curves = element('div', { className: 'isoflux-controls', hidden: true });
  readonly #caption = element('span', { className: 'isoflux-caption' });
  readonly #tools = element('span', { className: 'isoflux-tools', hidden: true });
  readonly #toggles = new Map<'parallel' | 'axes', HTMLElement>();
  readonly #chart = new ChartView(this.#frame);
  readonly #viewport: Viewport;
  readonly #board: BoardView;
  #scene: Scene | undefined;
  #curvesKey = '[]';

  constructor(adjustments: Adjustments, listener: PanelListener) {
    this.controls = new Controls((message) => {
      listener.send(message);
      if (this.#showHandles()) this.#viewport.drawSoon();
    });
    this.#viewport = new Viewport(this.#frame, adjustments, {
      adjusted: () => {
        this.#showToggles();
        listener.adjusted();
      },
      pick: (message) => listener.send(message),
      dragHandle: (id, value, moving) => this.controls.set(id, value, moving),
    });
    this.#board = new BoardView(this.#frame, (action) => listener.send({ type: 'act', action }));
    const hint = element('div', { className: 'isoflux-hint' }, HINT);
    this.#frame.append(this.#viewport.canvas, hint, this.#chart.node, this.#board.node, this.#notes, this.#picked);
    this.#addTools();
    const footer = element('div', { className: 'isoflux-footer' }, this.#caption, this.status, this.#tools);
    this.node.append(this.#frame, this.#board.tools, this.#error, this.#curves, this.controls.node, footer);
    // Keys belong to the input that has the focus, not to the notebook's shortcuts.
    // Those match the focused element itself, so marking an ancestor would not do.
    this.node.addEventListener(
      'focusin',
      ({ target }) => ((target as HTMLElement).dataset.lmSuppressShortcuts = 'true'),
    );
  }

  get scene(): Scene | undefined {
    return this.#scene;
  }

  get adjustments(): Adjustments {
    return this.#viewport.adjustments;
  }

  /** Takes a scene, without drawing it yet. */
  show(scene: Scene): void {
    const { layers, settings } = scene;
    const { chart, board } = layers.at(0) ?? {};
    this.#frame.hidden = this.#tools.hidden = layers.length === 0;
    if (!this.#scene || settings.height !== this.#scene.settings.height) {
      this.#frame.style.height = `${settings.height ?? (chart || board ? 300 : DEFAULT_HEIGHT)}px`;
    }
    for (const [name, color] of Object.entries(THEMES[settings.theme ?? 'light'])) {
      this.#frame.style.setProperty(name, settings.theme ? color : null);
    }
    this.node.dataset.kind = chart || board ? 'chart' : 'scene';
    this.#caption.textContent = layers.flatMap((layer) => layer.caption || []).join('; ');
    this.#notes.replaceChildren(...layers.flatMap((layer) => layer.notes).map((note) => element('p', {}, note)));
    this.#scene = scene;
    this.#showCurves(scene);
    this.#chart.show(chart);
    this.#board.show(board);
    this.#viewport.show(scene);
    this.#showToggles();
    this.#viewport.marker = undefined;
    this.#picked.hidden = true;
  }

  showError(message: string | undefined): void {
    this.#error.textContent = message ?? '';
    this.#error.hidden = message === undefined;
  }

  showPicked({ position, rows }: KernelMessage & { type: 'picked' }): void {
    this.#picked.replaceChildren(
      ...rows.flatMap(([name, value]) => [element('dt', {}, name), element('dd', {}, value)]),
    );
    this.#picked.hidden = rows.length === 0;
    if (!position && !this.#viewport.marker) return;
    this.#viewport.marker = position;
    this.#viewport.drawSoon();
  }

  draw(): void {
    this.#showHandles();
    if (this.#scene) this.#painter.draw();
  }

  async snapshot(
    width: number,
    pixelRatio = 1,
    height = parseInt(this.#frame.style.height),
  ): Promise<HTMLCanvasElement> {
    return this.#painter.snapshot(width, height, pixelRatio);
  }

  dispose(): void {
    this.controls.enable(false);
    this.#chart.dispose();
    this.#board.dispose();
    this.#viewport.dispose();
  }

  get #painter(): BoardView | ChartView | Viewport {
    if (this.#scene?.layers[0]?.board) return this.#board;
    return this.#scene?.layers[0]?.chart ? this.#chart : this.#viewport;
  }

  #showHandles(): boolean {
    return (this.#viewport.handles = this.controls.handles).length > 0;
  }

  #showToggles(): void {
    for (const [setting, button] of this.#toggles) button.ariaPressed = String(this.#viewport.isOn(setting));
  }

  #showCurves({ layers }: Scene): void {
    const volumes = layers.flatMap(({ parts }, index) => {
      const { legend, curve } = parts.find(isVolume)?.appearance ?? {};
      return legend && curve ? [{ index, legend, curve }] : [];
    });
    const key = JSON.stringify(volumes);
    if (key === this.#curvesKey) return;
    this.#curvesKey = key;
    this.#curves.hidden = volumes.length === 0;
    const editors = volumes.map(({ index, legend, curve }) =>
      curveEditor(legend, this.adjustments.curves?.[index] ?? curve, (edited) =>
        this.#viewport.adjust({ curves: { ...this.adjustments.curves, [index]: edited } }),
      ),
    );
    this.#curves.replaceChildren(...editors);
  }

  #addTools(): void {
    const button = (text: string, onclick: () => unknown, className = '') =>
      element('button', { type: 'button', className, onclick }, text);
    const options = cameraPresets.slice(1).map((preset) => element('option', {}, preset));
    const sides = element('select', { className: 'isoflux-3d', ariaLabel: 'Look from' }, ...options);
    sides.prepend(element('option', { value: '', selected: true }, 'Camera'));
    sides.addEventListener('change', () => this.#viewport.lookFrom((sides.value || undefined) as CameraPreset));
    this.#viewport.canvas.addEventListener('focus', () => (sides.value = ''));
    for (const [setting, text] of [
      ['parallel', 'Parallel'],
      ['axes', 'Axes'],
    ] as const) {
      const toggle = () => this.#viewport.adjust({ [setting]: !this.#viewport.isOn(setting) });
      this.#toggles.set(setting, button(text, toggle, 'isoflux-3d'));
    }
    const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : this.node.requestFullscreen());
    this.#tools.append(
      sides,
      ...this.#toggles.values(),
      button('PNG', () => this.#download()),
      button('Full screen', fullScreen),
    );
  }

  async #download(): Promise<void> {
    const picture = await this.snapshot(this.#frame.clientWidth, 2, this.#frame.clientHeight);
    element('a', { download: 'view.png', href: picture.toDataURL() }).click();
  }
}
