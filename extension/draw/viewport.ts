import vtkLight from '@kitware/vtk.js/Rendering/Core/Light';
import vtkRenderer from '@kitware/vtk.js/Rendering/Core/Renderer';
import {
  isVolume,
  type CameraPreset,
  type Layer,
  type Legend,
  type Scene,
  type Settings,
  type Triple,
} from '../../filters/scene/scene.ts';
import { pack } from '../../kernel/wire/arrays.ts';
import type { Adjustments, Handle, PageMessage, Projection } from '../../kernel/wire/view.ts';
import { element } from '../dom.ts';
import { meshProp, pictureProp } from './actors.ts';
import { paintCompass, paintScales } from './axes.ts';
import { Camera } from './camera.ts';
import { parseColor, themeOf, type Theme } from './colors.ts';
import { bindGestures, type Drag } from './gestures.ts';
import { knobAt, paintDot, paintHandle, shapeOf } from './handles.ts';
import { LEGEND_WIDTH, paintLegend } from './legend.ts';
import type { Prop } from './prop.ts';
import { release, render } from './stage.ts';
import { volumeProp } from './volume.ts';

/** A key light from the upper left, a fill from the lower right, and one at the eye. They move with the camera. */
const LIGHTS: { position: Triple; intensity: number }[] = [
  { position: [-0.5, 0.8, 1], intensity: 0.7 },
  { position: [1, -0.4, 0.4], intensity: 0.25 },
  { position: [0, 0, 1], intensity: 0.32 },
];

const REFINE_MS = 200;

export interface ViewportListener {
  adjusted(): void;
  pick(message: PageMessage): void;
  dragHandle(id: number, value: Handle['value'], moving: boolean): void;
}

interface Drawn {
  /** The layer, packed. */
  key: string;
  pane: number;
  props: Prop[];
}

/** Draws a scene on a canvas that the user can turn. Knows nothing of Jupyter. */
export class Viewport {
  readonly canvas = element('canvas', { tabIndex: 0, role: 'img', ariaLabel: 'Interactive 3D view' });
  handles: (Handle & { id: number })[] = [];
  marker: Triple | undefined;
  readonly #themed: HTMLElement;
  readonly #listener: ViewportListener;
  readonly #renderer = vtkRenderer.newInstance();
  readonly #camera: Camera;
  readonly #resizes = new ResizeObserver(() => this.#size !== this.#drawnSize && this.drawSoon());
  #adjustments: Adjustments;
  #settings: Settings | undefined;
  #layers: Drawn[] = [];
  #request: number | undefined;
  #drawnSize = '';
  #hasVolume = false;
  #axisUnits: Layer['axisUnits'];
  /** Set while a volume is drawn coarsely. */
  #refining: number | undefined;

  constructor(themed: HTMLElement, adjustments: Adjustments, listener: ViewportListener) {
    this.#themed = themed;
    this.#adjustments = adjustments;
    this.#listener = listener;
    this.#camera = new Camera(this.#renderer.getActiveCamera(), adjustments.camera);
    for (const { position, intensity } of LIGHTS) {
      const light = vtkLight.newInstance({ position, intensity });
      light.setLightTypeToCameraLight();
      this.#renderer.addLight(light);
    }
    bindGestures(this.canvas, this.#camera, {
      moved: () => {
        this.#hurry();
        this.adjust({});
      },
      reset: () => this.lookFrom(),
      click: (x, y) => listener.pick({ type: 'pick', ...this.#locate(x), y }),
      grab: (x, y) => this.#grab(x, y),
    });
    this.#resizes.observe(this.canvas);
  }

  get adjustments(): Adjustments {
    return { ...this.#adjustments, camera: this.#camera.pose };
  }

  isOn(setting: 'parallel' | 'axes'): boolean {
    return this.#adjustments[setting] ?? this.#settings?.[setting] ?? false;
  }

  adjust(changes: Adjustments): void {
    this.#adjustments = { ...this.#adjustments, ...changes };
    this.drawSoon();
    this.#listener.adjusted();
  }

  /** Without a side, goes back to how the view began. */
  lookFrom(side?: CameraPreset): void {
    this.#camera.reset();
    this.#camera.prefer(side ?? this.#settings?.camera ?? 'auto');
    this.#camera.include(this.#props());
    this.#fit(this.canvas.clientWidth, this.canvas.clientHeight);
    if (side) this.#camera.hold();
    this.adjust({});
  }

  /** Hands the scene to vtk.js. Layers that have not changed stay on the GPU. */
  show({ layers, settings }: Scene): void {
    const before = this.#props();
    this.#layers = layers.map((layer, index) => {
      const key = pack(layer.parts).json;
      const props = this.#layers[index]?.key === key ? this.#layers[index].props : propsOf(layer, index);
      return { key, pane: layer.pane, props };
    });
    for (const prop of new Set(before).difference(new Set(this.#props()))) prop.dispose?.();
    this.#axisUnits = layers.find((layer) => layer.axisUnits)?.axisUnits;
    this.#hasVolume = layers.some(({ parts }) => parts.some(isVolume));
    this.#renderer.removeAllViewProps();
    for (const { actor } of this.#props()) this.#renderer.addViewProp(actor);

    // A setting that the notebook changes overrules the user's earlier choice.
    const changed = (name: keyof Settings) => this.#settings && this.#settings[name] !== settings[name];
    if (changed('camera')) this.#camera.reset();
    for (const name of ['parallel', 'axes'] as const) if (changed(name)) this.#adjustments[name] = undefined;
    this.#settings = settings;
    this.#camera.prefer(settings.camera ?? 'auto');
    this.#camera.exaggeration = settings.exaggeration ?? 1;
    this.#camera.include(this.#props());
  }

  draw(): void {
    if (this.#request !== undefined) cancelAnimationFrame(this.#request);
    this.#request = undefined;
    this.#drawnSize = this.#size;
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth > 0 && clientHeight > 0) this.#paint(this.canvas, clientWidth, clientHeight, devicePixelRatio);
  }

  drawSoon(): void {
    if (this.#layers.length > 0) this.#request ??= requestAnimationFrame(() => this.draw());
  }

  /** The picture at any size, whether or not the view is on screen. */
  snapshot(width: number, height: number, pixelRatio: number): HTMLCanvasElement {
    const canvas = element('canvas');
    this.#paint(canvas, width, height, pixelRatio);
    // The camera was fitted to that size, and the user's next move must start from what is on screen.
    this.#fit(this.canvas.clientWidth, this.canvas.clientHeight);
    return canvas;
  }

  dispose(): void {
    if (this.#request !== undefined) cancelAnimationFrame(this.#request);
    clearTimeout(this.#refining);
    this.#resizes.disconnect();
    this.#layers = [];
    this.#renderer.removeAllViewProps();
    release(this.#renderer);
    this.canvas.width = this.canvas.height = 0;
  }

  get #size(): string {
    return `${this.canvas.clientWidth} ${this.canvas.clientHeight}`;
  }

  /** A volume costs by the pixel, so it gets fewer while the camera moves. */
  #hurry(): void {
    if (!this.#hasVolume) return;
    clearTimeout(this.#refining);
    this.#refining = window.setTimeout(() => {
      this.#refining = undefined;
      this.drawSoon();
    }, REFINE_MS);
  }

  get #paneCount(): number {
    return (this.#layers.at(-1)?.pane ?? 0) + 1;
  }

  #props(pane?: number): Prop[] {
    return this.#layers.flatMap((layer) => (layer.pane === (pane ?? layer.pane) ? layer.props : []));
  }

  /** Layers that are coloured alike share a colour bar. */
  #legends(pane: number): Legend[] {
    const legends = this.#props(pane).flatMap((prop) => prop.appearance.legend ?? []);
    return [...new Map(legends.map((legend) => [JSON.stringify(legend), legend])).values()];
  }

  /** Of the part of each pane that is clear of colour bars. */
  #clearWidth(width: number): number {
    const bars = Math.max(...Array.from({ length: this.#paneCount }, (_, pane) => this.#legends(pane).length));
    return Math.max(Math.floor(width / this.#paneCount) - LEGEND_WIDTH * bars, 40);
  }

  #fit(width: number, height: number): void {
    if (height > 0) this.#camera.fit(this.#clearWidth(width) / height, this.isOn('axes'), this.isOn('parallel'));
  }

  /** The pane at a place on the canvas, and the place within it. */
  #locate(x: number): { pane: number; x: number; projection: Projection } {
    const { clientWidth, clientHeight } = this.canvas;
    const paneWidth = Math.floor(clientWidth / this.#paneCount);
    const projection = this.#camera.projection(this.#clearWidth(clientWidth), clientHeight);
    return { pane: Math.floor(x / paneWidth), x: x % paneWidth, projection };
  }

  #grab(canvasX: number, y: number): Drag | undefined {
    const { x, projection } = this.#locate(canvasX);
    for (const handle of this.handles) {
      const knob = knobAt(shapeOf(handle, this.#camera).knobs, projection, x, y);
      if (!knob) continue;
      return (dx, dy, moving) => {
        this.#camera.hold();
        this.#listener.dragHandle(handle.id, knob.dragged(dx, dy), moving);
      };
    }
    return undefined;
  }

  #paint(canvas: HTMLCanvasElement, width: number, height: number, pixelRatio: number): void {
    const theme = themeOf(this.#themed);
    this.#renderer.setBackground(...parseColor(theme.background), 1);
    this.#fit(width, height);
    this.#layers.forEach(({ props }, index) => {
      for (const prop of props) prop.prepare(this.#camera, pixelRatio, this.#adjustments.curves?.[index]);
    });

    canvas.width = Math.round(width * pixelRatio);
    canvas.height = Math.round(height * pixelRatio);
    const context = canvas.getContext('2d')!;
    context.scale(pixelRatio, pixelRatio);
    context.fillStyle = theme.background;
    context.fillRect(0, 0, width, height);
    const paneWidth = Math.floor(width / this.#paneCount);
    for (let pane = 0; pane < this.#paneCount; pane++) {
      context.save();
      context.translate(pane * paneWidth, 0);
      this.#paintScene(context, pane, this.#clearWidth(width), height, pixelRatio, theme);
      this.#legends(pane).forEach((legend, index, { length }) =>
        paintLegend(context, legend, paneWidth + 8 - LEGEND_WIDTH * (length - index), height, theme),
      );
      context.fillStyle = '#8884';
      if (pane > 0) context.fillRect(0, 0, 1, height);
      context.restore();
    }
  }

  #paintScene(
    context: CanvasRenderingContext2D,
    pane: number,
    width: number,
    height: number,
    pixelRatio: number,
    theme: Theme,
  ): void {
    const { bounds } = this.#camera;
    if (!bounds) return;
    for (const layer of this.#layers) for (const { actor } of layer.props) actor.setVisibility(layer.pane === pane);
    if (this.#props(pane).length > 0) this.#renderer.resetCameraClippingRange();
    this.#renderer.updateLightsGeometryToFollowCamera();
    const detail = this.#refining !== undefined && context.canvas === this.canvas ? 0.5 : pixelRatio;
    const picture = render(this.#renderer, Math.round(width * detail), Math.round(height * detail));
    context.drawImage(picture, 0, 0, picture.width / detail, picture.height / detail);

    const projection = this.#camera.projection(width, height);
    context.save();
    context.beginPath();
    context.rect(0, 0, width, height);
    context.clip();
    if (this.isOn('axes')) paintScales(context, { bounds, units: this.#axisUnits }, projection, theme);
    else paintCompass(context, this.#camera.axes, height, theme);
    for (const handle of this.handles) paintHandle(context, handle, this.#camera, projection);
    if (this.marker) paintDot(context, this.marker, projection, 3.5);
    context.restore();
  }
}

function propsOf({ parts }: Layer, layerIndex: number): Prop[] {
  return parts.map((part) => {
    if ('mesh' in part) return meshProp(part.mesh, part.appearance, layerIndex);
    return (isVolume(part) ? volumeProp : pictureProp)(part.raster, part.appearance);
  });
}
