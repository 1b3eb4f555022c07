import type { Control } from '../../filters/graph/control.ts';
import type { Layer, Scene } from '../../filters/scene/scene.ts';
import { notebook } from '../display/notebook.ts';
import { SAVED_VIEW_BUDGET, VIEW_FORMAT, type PageMessage, type ViewOutput } from '../wire/view.ts';
import { ADJUSTMENTS, LISTENERS, RECIPES, sceneOf, type Built, type Figure, type Recipe } from './figure.ts';
import { Input } from './inputs.ts';
import type { Picked } from './pick.ts';
import { giveBack } from '../wire/spares.ts';
import { keepUnchanged } from './unchanged.ts';
import { Watcher, type Packed } from './watcher.ts';

/** Stale work that is younger than this is finished and shown, so that a drag gives a stream of pictures. */
const PATIENCE_MS = 500;

interface Slot {
  recipe: Recipe;
  inputs: Input[];
  stale: boolean;
  layer?: Layer & Built;
}

/** One output of a figure. It follows the controls, but computes only when a page is ready for the result. */
export class LiveView {
  readonly id = crypto.randomUUID();
  readonly figure: Figure;
  readonly watchers = new Map<string, Watcher>();
  readonly #slots: Slot[] = [];
  /** Each with its default label, if it is shown. */
  readonly #inputs = new Map<Input, string | undefined>();
  readonly #endings: (() => void)[] = [];
  #changed = true;
  #revision = 0;
  #scene: Scene | undefined;
  #packed: Packed | undefined;
  #failure: { error: unknown } | undefined;
  #work: { done: Promise<void>; started: number; controller: AbortController } | undefined;

  /** `loose` controls are shown though no layer uses them. */
  constructor(figure: Figure, loose: Control[] = []) {
    this.figure = figure;
    const addLayers = () => {
      for (const recipe of figure[RECIPES].slice(this.#slots.length)) {
        const inputs = [...recipe.controls].map(([control, label]) => this.#follow(control, label));
        const slot = { recipe, inputs, stale: true };
        this.#slots.push(slot);
        if (recipe.follow) this.#endings.push(recipe.follow(() => this.#invalidate([slot], false)));
      }
      this.#invalidate([]);
    };
    addLayers();
    figure[LISTENERS].add(addLayers);
    this.#endings.push(() => figure[LISTENERS].delete(addLayers));
    for (const control of loose) this.#follow(control, 'value');
  }

  get output(): ViewOutput {
    return { format: VIEW_FORMAT, id: this.id };
  }

  /** Computes what is out of date, and throws if that fails. */
  async settle(): Promise<void> {
    await this.#work?.done;
    if (this.#changed) await (this.#work?.done ?? this.#start());
    if (this.#failure) throw this.#failure.error;
  }

  /** For a notebook that runs with no page: gives the output with its geometry, and lets that go. */
  async store(): Promise<ViewOutput> {
    const { storeScene } = await import('../wire/arrays.ts');
    const scene = this.#scene && storeScene(this.#scene, SAVED_VIEW_BUDGET);
    if (this.watchers.size === 0) {
      this.#scene = this.#packed = undefined;
      for (const slot of this.#slots) slot.layer = undefined;
      this.#invalidate(this.#slots);
    }
    return { ...this.output, controls: this.#controls, scene };
  }

  watch(comm: string): void {
    this.watchers.set(comm, new Watcher(comm));
    // A page that is reloaded in the middle of a drag never ends it.
    for (const input of this.#inputs.keys()) input.rest();
    this.#advance();
  }

  async receive(comm: string, message: PageMessage): Promise<void> {
    const watcher = this.watchers.get(comm)!;
    if (message.type === 'adjusted') return void (this.figure[ADJUSTMENTS] = message.adjustments);
    if (message.type === 'act') return this.#slots[0]?.recipe.act?.(message.action);
    if (message.type === 'pick') return watcher.send({ type: 'picked', ...(await this.#pick(message)) });
    try {
      if (message.type === 'drawn') watcher.ready = true;
      else {
        watcher.sets++;
        [...this.#inputs.keys()].find(({ id }) => id === message.id)?.set(message.value, message.moving);
      }
    } finally {
      this.#advance();
    }
  }

  dispose(): void {
    for (const end of this.#endings) end();
    this.#work?.controller.abort();
    for (const comm_id of this.watchers.keys())
      notebook.publish({ type: 'comm_close', content: { comm_id, data: {} } });
    this.watchers.clear();
  }

  get #controls() {
    return [...this.#inputs].flatMap(([input, label]) => (label === undefined ? [] : input.state(label)));
  }

  #follow(control: Control, label: string): Input {
    const input = Input.of(control);
    if (this.#inputs.has(input)) return input;
    // A simulation never rests, so what it has outrun is finished and shown all the same.
    const isClock = control.widget.kind === 'clock';
    this.#inputs.set(input, isClock ? undefined : label);
    const users = () => this.#slots.filter((slot) => slot.inputs.includes(input));
    const rested = () => {
      const provisional = users().filter((slot) => this.#work ?? slot.layer?.provisional);
      if (provisional.length > 0) this.#invalidate(provisional, false);
    };
    this.#endings.push(input.subscribe(() => this.#invalidate(users(), !isClock), rested));
    return input;
  }

  #invalidate(slots: Slot[], abandon = true): void {
    for (const slot of slots) slot.stale = true;
    this.#changed = true;
    if (abandon && this.#work && performance.now() - this.#work.started > PATIENCE_MS) this.#work.controller.abort();
    // Several controls may change together.
    queueMicrotask(() => this.#advance());
  }

  #advance(): void {
    if (this.#work) return;
    if (!this.#changed) this.#deliver();
    else if ([...this.watchers.values()].some((watcher) => watcher.ready)) void this.#start();
  }

  #deliver(): void {
    const failure = this.#failure?.error;
    const error = this.#failure && (failure instanceof Error ? failure.message : notebook.inspect(failure));
    const frame = { revision: this.#revision, controls: this.#controls, error };
    for (const watcher of this.watchers.values()) watcher.offer(frame, this.#packed);
  }

  #start(): Promise<void> {
    const controller = new AbortController();
    this.#changed = false;
    const done = this.#compute(AbortSignal.any([controller.signal, notebook.signal()]))
      .then(
        () => undefined,
        (error: unknown) => ({ error }),
      )
      .then((failure) => {
        this.#work = undefined;
        if (!(failure && controller.signal.aborted)) {
          this.#failure = failure;
          this.#revision++;
          this.#deliver();
        }
        this.#advance();
      });
    this.#work = { done, started: performance.now(), controller };
    return done;
  }

  async #compute(signal: AbortSignal): Promise<void> {
    const slots = [...this.#slots];
    for (const slot of slots) {
      if (!slot.stale) continue;
      const { recipe, inputs, layer: previous } = slot;
      const moving = inputs.some((input) => input.moving);
      const held = inputs.some((input) => input.playing) ? previous : undefined;
      slot.stale = false;
      try {
        slot.layer = { ...(await recipe.build({ signal, moving, held })), pane: recipe.pane };
      } catch (error) {
        slot.stale = true;
        throw error;
      }
      keepUnchanged(slot.layer, previous);
    }
    const { pack, encodeArray } = await import('../wire/arrays.ts');
    this.#scene = sceneOf(
      slots.map((slot) => slot.recipe),
      slots.map((slot) => slot.layer!),
    );
    const replaced = this.#packed?.arrays ?? [];
    this.#packed = { ...pack(this.#scene), encode: encodeArray };
    for (const [id, array] of replaced) if (!this.#packed.arrays.has(id)) giveBack(array);
  }

  async #pick({
    pane,
    x,
    y,
    projection,
  }: PageMessage & { type: 'pick' }): Promise<Pick<Picked, 'rows'> & Partial<Picked>> {
    const hits: Picked[] = [];
    for (const { recipe } of this.#failure ? [] : this.#slots) {
      const hit = recipe.pane === pane && (await recipe.pick?.(x, y, projection));
      if (hit) hits.push(hit);
    }
    const [nearest] = hits.sort((a, b) => a.depth - b.depth);
    if (!nearest) return { rows: [] };
    // A position is worth about as many digits as tell one pixel from the next.
    const pixels = Math.max(...projection.matrix.slice(0, 3).map(Math.abs)) / Math.abs(projection.matrix[15]);
    const step = 10 ** Math.floor(Math.log10(0.1 / pixels));
    const position = nearest.position.map((value) => +(Math.round(value / step) * step).toPrecision(15));
    return { position: nearest.position, rows: [['position', position.join(', ')], ...nearest.rows] };
  }
}
