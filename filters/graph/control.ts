export interface SliderWidget {
  readonly kind: 'slider';
  readonly min: number;
  readonly max: number;
  readonly step: number;
  readonly label?: string;
}

export type Widget = SliderWidget;

/** A parameter that can change. What depends on it is computed again, and what lies upstream is not. */
export class Control<T = unknown> {
  readonly widget: Widget;
  readonly #check: (value: unknown) => T;
  readonly #listeners = new Set<(value: T) => void>();
  #value: T;

  constructor(widget: Widget, value: unknown, check: (value: unknown) => T) {
    this.widget = widget;
    this.#check = check;
    this.#value = check(value);
  }

  get value(): T {
    return this.#value;
  }

  set value(value: T) {
    if (Object.is(value, this.#value)) return;
    this.#value = this.#check(value);
    for (const listener of this.#listeners) listener(this.#value);
  }

  /** Returns a function that ends the subscription. */
  subscribe(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export interface SliderOptions {
  /** Default: halfway. */
  value?: number;
  /** Default: the power of ten that gives 200 to 2,000 positions. */
  step?: number;
  label?: string;
}

/** A number from `min` to `max`, both included. A view shows the sliders that its pipelines use. */
export function slider(min: number, max: number, options: SliderOptions = {}): Control<number> {
  if (!(Number.isFinite(min) && Number.isFinite(max) && min < max)) {
    throw new RangeError(`A slider needs two finite numbers with the first below the second, not ${min} and ${max}.`);
  }
  const { value = (min + max) / 2, step = Number(`1e${Math.floor(Math.log10((max - min) / 200))}`), label } = options;
  if (!(Number.isFinite(step) && step > 0)) throw new RangeError(`A slider's step must be positive, not ${step}.`);
  return new Control({ kind: 'slider', min, max, step, label }, value, (next) => {
    if (typeof next === 'number' && next >= min && next <= max) return next;
    throw new RangeError(`This slider takes a number from ${min} to ${max}, not ${String(next)}.`);
  });
}
