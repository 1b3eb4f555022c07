import type { ISessionContext } from '@jupyterlab/apputils';
import type { IRenderMime } from '@jupyterlab/rendermime-interfaces';
import { decodeArray, restoreScene, storeScene, unpack, type Arrays } from '../../kernel/wire/arrays.ts';
import {
  SAVED_VIEW_BUDGET,
  VIEW_FORMAT,
  VIEW_MIME_TYPE,
  type Frame,
  type KernelMessage,
  type ViewOutput,
} from '../../kernel/wire/view.ts';
import { giveBack } from '../../kernel/wire/spares.ts';
import { element } from '../dom.ts';
import { Panel } from '../panel.ts';
import { Link } from './link.ts';

/** The picture is saved once the view has been still for this long. */
const SAVE_DELAY_MS = 400;
const SAVED_WIDTH = 760;
const PNG_URL = 'data:image/png;base64,';

/** One view in a cell's output: live while its kernel has it, and otherwise as it was saved. */
export class OutputView {
  readonly #node: HTMLElement;
  readonly #model: IRenderMime.IMimeModel;
  readonly #id: string;
  readonly #panel: Panel;
  readonly #link: Link | undefined;
  readonly #picture = element('img', { alt: 'The view as it was saved', hidden: true });
  /** By the kernel's ids: the arrays of the last frame, and the pieces of the next. */
  #arrays: Arrays = new Map();
  readonly #pieces = new Map<number, Uint8Array[]>();
  #revision: number | undefined;
  /** Set while there are changes to save. */
  #saveTimer: number | undefined;

  constructor(node: HTMLElement, model: IRenderMime.IMimeModel, session?: ISessionContext) {
    const saved = outputOf(model);
    const png = model.data['image/png'];
    const understood = saved.format === VIEW_FORMAT;
    this.#node = node;
    this.#model = model;
    this.#id = saved.id;
    this.#revision = typeof png === 'string' ? saved.revision : undefined;
    this.#panel = new Panel((understood && saved.adjustments) || {}, {
      send: (message) => {
        // A picture taken now would hold up the frame that is about to replace it.
        if (message.type === 'set') {
          clearTimeout(this.#saveTimer);
          this.#panel.status.dataset.waiting = '';
        }
        this.#link?.send(message);
      },
      adjusted: () => this.#saveSoon(),
    });
    if (typeof png === 'string') Object.assign(this.#picture, { src: PNG_URL + png, hidden: false });
    node.replaceChildren(this.#picture, this.#panel.node);
    this.#setLive(false);
    if (!understood) {
      this.#panel.status.textContent =
        'Another version of Isoflux made this view. Update Isoflux, or run the cell again.';
      return;
    }
    this.#attempt(() => {
      this.#panel.controls.update(saved.controls ?? [], true);
      if (!saved.scene) return;
      this.#panel.show(restoreScene(saved.scene));
      this.#draw();
    });
    this.#link =
      session &&
      new Link(saved.id, session, {
        asking: () => (this.#panel.status.textContent = 'Computing…'),
        receive: (message, buffers) => this.#receive(message, buffers),
        lost: () => this.#setLive(false),
      });
  }

  shows(model: IRenderMime.IMimeModel): boolean {
    return model === this.#model && outputOf(model).id === this.#id;
  }

  /** After a change of theme. */
  redraw(): void {
    this.#attempt(() => this.#panel.draw());
  }

  dispose(): void {
    clearTimeout(this.#saveTimer);
    this.#link?.dispose();
    this.#panel.dispose();
  }

  #receive(message: KernelMessage, buffers: Uint8Array[]): void {
    if (message.type === 'picked') {
      this.#panel.showPicked(message);
    } else if (message.type === 'pieces') {
      message.ids.forEach((id, index) => this.#pieces.set(id, [...(this.#pieces.get(id) ?? []), buffers[index]]));
      if (message.done < 1) this.#panel.status.textContent = `Loading… ${Math.round(100 * message.done)}%`;
    } else {
      this.#showFrame(message);
      this.#link!.send({ type: 'drawn' });
    }
  }

  #showFrame(frame: Frame): void {
    for (const [id, pieces] of this.#pieces) this.#arrays.set(id, decodeArray(pieces));
    this.#setLive(true);
    this.#panel.showError(frame.error);
    this.#attempt(() => {
      if (frame.scene === undefined) return;
      const { scene, arrays } = unpack(frame.scene, this.#arrays);
      const replaced = this.#arrays;
      this.#arrays = arrays;
      this.#panel.show(scene);
      for (const [id, array] of replaced) if (!arrays.has(id)) giveBack(array);
    });
    this.#panel.controls.update(frame.controls, this.#link!.isCurrent(frame));
    this.#node.dispatchEvent(new Event('isoflux:geometry', { bubbles: true }));
    this.#attempt(() => this.#draw());
    // Merely reconnecting must not mark the notebook as changed.
    if (frame.revision !== this.#revision || this.#saveTimer !== undefined) this.#saveSoon();
    this.#revision = frame.revision;
    this.#node.dataset.revision = String(frame.revision);
    this.#node.dispatchEvent(new Event('isoflux:drawn', { bubbles: true }));
  }

  #draw(): void {
    this.#panel.draw();
    if (this.#panel.scene) this.#picture.hidden = true;
  }

  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.#panel.showError((error as Error).message);
    }
  }

  #setLive(live: boolean): void {
    this.#pieces.clear();
    delete this.#panel.status.dataset.waiting;
    this.#node.dataset.state = live ? 'live' : 'saved';
    this.#panel.controls.enable(live);
    this.#panel.status.textContent = live ? '' : 'Not live. Run the cell to connect it.';
  }

  #saveSoon(): void {
    clearTimeout(this.#saveTimer);
    if (!this.#panel.scene) return;
    const save = () => void this.#save().catch((error: Error) => this.#panel.showError(error.message));
    // The first picture does not wait, in case the notebook is saved at once.
    this.#saveTimer = window.setTimeout(save, this.#model.data['image/png'] ? SAVE_DELAY_MS : 0);
  }

  /** Writes into the output what a reader without the kernel will see. */
  async #save(): Promise<void> {
    this.#saveTimer = undefined;
    const { scene, adjustments, controls } = this.#panel;
    if (Object.values(adjustments).some((value) => value !== undefined))
      this.#link?.send({ type: 'adjusted', adjustments });
    const picture = scene!.layers.length > 0 ? await this.#panel.snapshot(SAVED_WIDTH) : undefined;
    const png = picture?.toDataURL().slice(PNG_URL.length);
    const output = {
      format: VIEW_FORMAT,
      id: this.#id,
      revision: this.#revision,
      adjustments,
      controls: controls.states,
    };
    const room = SAVED_VIEW_BUDGET - (png?.length ?? 0) - JSON.stringify(output, null, 8).length;
    // Through JSON, which drops what is undefined.
    const stored = JSON.stringify({ ...output, scene: storeScene(scene!, room) } satisfies ViewOutput);
    this.#model.setData({
      data: { ...this.#model.data, [VIEW_MIME_TYPE]: JSON.parse(stored), ...(png && { 'image/png': png }) },
    });
  }
}

const outputOf = (model: IRenderMime.IMimeModel) => model.data[VIEW_MIME_TYPE] as unknown as ViewOutput;
