import type { Control, Widget } from '../../filters/graph/control.ts';
import type { ControlState } from '../wire/view.ts';

const inputs = new WeakMap<Widget, Input>();
let lastId = 0;

/** A control, or the controls of a handle, as a row under a view. Every view of it shares this. */
export class Input {
  readonly id = ++lastId;
  readonly #control: Control;
  readonly #widget: Widget;
  readonly #restListeners = new Set<() => void>();
  #moving = false;

  static of(control: Control): Input {
    return inputs.getOrInsertComputed(control.widget, () => new Input(control));
  }

  private constructor(control: Control) {
    this.#control = control;
    this.#widget = control.widget;
  }

  /** Whether it is being dragged or played. */
  get moving(): boolean {
    return this.#moving;
  }

  get playing(): boolean {
    return this.#moving && this.#widget.kind === 'player';
  }

  state(defaultLabel: string): ControlState {
    const widget = this.#widget;
    const { value } = this.#control;
    const state = { id: this.id, kind: widget.kind, label: String(widget.label ?? defaultLabel) };
    if ('parts' in widget) {
      const parts = Object.entries(widget.parts).map(([name, part]) => [name, part.value]);
      return { ...state, value: Object.fromEntries(parts) } as ControlState;
    }
    if (!('choices' in widget)) return { ...widget, ...state, value } as ControlState;
    const choices = widget.choices.map((choice) =>
      String(typeof choice === 'number' ? +choice.toPrecision(12) : choice),
    );
    return { ...state, choices, fps: widget.fps, value: widget.choices.indexOf(value) } as ControlState;
  }

  set(value: ControlState['value'], moving: boolean): void {
    const widget = this.#widget;
    this.#moving ||= moving;
    try {
      if (!('parts' in widget)) this.#control.value = 'choices' in widget ? widget.choices[value as number] : value;
      else for (const [name, part] of Object.entries(widget.parts)) part.value = Reflect.get(value as object, name);
    } finally {
      if (!moving) this.rest();
    }
  }

  rest(): void {
    if (!this.#moving) return;
    this.#moving = false;
    for (const listener of this.#restListeners) listener();
  }

  /** Returns a function that ends both subscriptions. */
  subscribe(changed: () => void, rested: () => void): () => void {
    const controls = 'parts' in this.#widget ? Object.values(this.#widget.parts) : [this.#control];
    const endings = controls.map((control) => control.subscribe(changed));
    this.#restListeners.add(rested);
    return () => {
      for (const end of endings) end();
      this.#restListeners.delete(rested);
    };
  }
}
