export type Widget = { readonly label?: string } & (
  | { readonly kind: 'slider' | 'range'; readonly min: number; readonly max: number; readonly step: number }
  | { readonly kind: 'checkbox' }
  /** It is set by a simulation as that runs. Views follow it, and do not show it. */
  | { readonly kind: 'clock' }
  | { readonly kind: 'select' | 'player'; readonly choices: readonly unknown[]; readonly fps?: number }
  /** The controls of one handle share a widget. */
  | { readonly kind: 'point' | 'line' | 'plane' | 'sphere'; readonly parts: Readonly<Record<string, Control>> }
);

const isSame = (a: unknown, b: unknown): boolean =>
  Object.is(a, b) ||
  (Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, at) => item === b[at]));

/** A parameter that can change. What depends on it is computed again, and what lies upstream is not. */
export class Control<T = unknown> {
  readonly widget: Widget;
  readonly #check: (value: unknown) => T;
  readonly #listeners = new Set<(value: never) => void>();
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
    const next = this.#check(value);
    if (isSame(next, this.#value)) return;
    this.#value = next;
    for (const listener of this.#listeners) listener(next as never);
  }

  /** Returns a function that ends the subscription. */
  subscribe(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export interface ControlOptions<T> {
  value?: T;
  /** Default: the name of the parameter that it drives. */
  label?: string;
}

export interface SliderOptions<T = number> extends ControlOptions<T> {
  /** Default: the power of ten that gives 200 to 2,000 positions. */
  step?: number;
}

function limitsOf(kind: 'slider' | 'range', min: number, max: number, { step, label }: SliderOptions<unknown>): Widget {
  if (!(Number.isFinite(min) && Number.isFinite(max) && min < max)) {
    throw new RangeError(`A ${kind} needs two finite numbers with the first below the second, not ${min} and ${max}.`);
  }
  step ??= Number(`1e${Math.floor(Math.log10((max - min) / 200))}`);
  if (!(Number.isFinite(step) && step > 0)) throw new RangeError(`A ${kind}'s step must be positive, not ${step}.`);
  return { kind, min, max, step, label };
}

const isWithin = (value: unknown, min: number, max: number): value is number =>
  typeof value === 'number' && value >= min && value <= max;

/** A number from `min` to `max`, both included, that starts halfway. A view shows the controls that it depends on. */
export function slider(min: number, max: number, options: SliderOptions = {}): Control<number> {
  return new Control(limitsOf('slider', min, max, options), options.value ?? (min + max) / 2, (next) => {
    if (isWithin(next, min, max)) return next;
    throw new RangeError(`This slider takes a number from ${min} to ${max}, not ${String(next)}.`);
  });
}

type Interval = readonly [low: number, high: number];

/** An interval within `min` to `max`, that starts as the whole. */
export function range(min: number, max: number, options: SliderOptions<Interval> = {}): Control<Interval> {
  return new Control(limitsOf('range', min, max, options), options.value ?? [min, max], (next) => {
    const [low, high, ...rest] = Array.isArray(next) ? (next as unknown[]) : [];
    if (isWithin(low, min, max) && isWithin(high, low, max) && rest.length === 0)
      return Object.freeze([low, high] as const);
    throw new RangeError(`This range takes [low, high] within ${min} to ${max}, not ${String(next)}.`);
  });
}

/** True or false. It starts as false. */
export function checkbox({ value = false, label }: ControlOptions<boolean> = {}): Control<boolean> {
  return new Control({ kind: 'checkbox', label }, value, (next) => {
    if (typeof next === 'boolean') return next;
    throw new TypeError(`A checkbox takes true or false, not ${String(next)}.`);
  });
}

const isPlain = (value: unknown): boolean =>
  Array.isArray(value) ? value.every(isPlain) : ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);

function choice<T>(kind: 'select' | 'player', given: ArrayLike<T>, { value, ...widget }: PlayerOptions<T>): Control<T> {
  const choices = typeof given === 'object' ? Array.from(given ?? []) : [];
  // A result is cached under the JSON of its controls' values.
  if (choices.length === 0 || !isPlain(choices)) {
    throw new TypeError(`A ${kind} needs a list of choices: numbers, strings, booleans or lists of those.`);
  }
  return new Control({ ...widget, kind, choices }, value ?? choices[0], (next) => {
    const found = choices.find((candidate) => isSame(candidate, next));
    if (found !== undefined) return found;
    throw new RangeError(`${String(next)} is not among this ${kind}'s choices: ${choices.slice(0, 12).join(', ')}.`);
  });
}

/** One of `choices`. It starts as the first. */
export function select<const T>(choices: ArrayLike<T>, options: ControlOptions<NoInfer<T>> = {}): Control<T> {
  return choice('select', choices, options);
}

export interface PlayerOptions<T = number> extends ControlOptions<T> {
  /** The most steps in a second. Default 10. */
  fps?: number;
}

/** Steps through `times` in a loop, as in `series.atTime(player(series.times))`. Colour ranges hold while it plays. */
export function player(times: ArrayLike<number>, { fps = 10, ...options }: PlayerOptions = {}): Control<number> {
  if (!(Number.isFinite(fps) && fps > 0)) throw new RangeError(`A player's fps must be positive, not ${fps}.`);
  return choice('player', times, { ...options, fps });
}
