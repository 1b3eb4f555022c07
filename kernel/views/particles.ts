// Particles that move in a view. A view computes only when a page is ready, so frames are never queued, and nothing
// runs once no page is watching.
import type { Data } from '../../filters/data/data.ts';
import type { SeedsValue } from '../../filters/flow/clouds.ts';
import { motion, type Options, type SeedsGiven, seedsParameter } from '../../filters/flow/options.ts';
import { Swarm } from '../../filters/flow/swarm.ts';
import { checkbox, type Control } from '../../filters/graph/control.ts';
import { isSource, parseParameters } from '../../filters/graph/parameters.ts';
import { type Dataset, type Pipeline, seeds as seedSources } from '../../filters/index.ts';
import { borrow, controlsOf } from '../../filters/internal.ts';
import { type Rules, settingRules, type ViewOptions, viewRules } from '../../filters/scene/options.ts';
import type { Settings } from '../../filters/scene/scene.ts';
import { notebook } from '../display/notebook.ts';
import { counted } from '../display/text.ts';
import { type BuildOptions, type Built, type Controllable, Recipe } from './figure.ts';
import { ParticleFrames } from './particle-frames.ts';
import { View } from './view.ts';

type Look = Pick<ViewOptions, 'color' | 'colormap' | 'range' | 'pointSize' | 'lineWidth'> & Settings;

export interface ParticleOptions extends Look, Partial<Pick<Options, 'field' | 'direction'>> {
  periodic?: Parameters<typeof motion.periodic.parse>[0];
  /** From 0 to 1, the default. */
  opacity?: number;
  /** Default 20,000. */
  count?: number;
  /** The time that passes in a frame. Default: the mean particle crosses the field in 300 frames. */
  dt?: number;
  /** After so many frames a particle starts again from its seed. Default 200. */
  lifetime?: number;
  /** How many frames long each particle's trail is. Default 0. */
  trails?: number;
}

const whole = (least: number): Rules<ParticleOptions>['count'] => [
  `a whole number, ${least} or more`,
  (value) => Number.isInteger(value) && (value as number) >= least,
];
const ruleOf = (name: 'field' | 'periodic' | 'direction' | 'dt'): Rules<ParticleOptions>['count'] => [
  motion[name].expected,
  (value) => motion[name].parse(value as never) !== undefined,
];
const { color, colormap, range, pointSize, lineWidth } = viewRules;
const rules: Rules<ParticleOptions> = {
  field: ruleOf('field'),
  periodic: ruleOf('periodic'),
  direction: ruleOf('direction'),
  dt: ruleOf('dt'),
  count: whole(1),
  lifetime: whole(1),
  trails: whole(0),
  color,
  colormap,
  range,
  pointSize,
  lineWidth,
  opacity: ['a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1],
  ...settingRules,
};

const DEFAULT_COUNT = 20_000;
const DEFAULT_LIFETIME = 200;
const FRAMES_TO_CROSS = 300;
/** A little under a thirtieth of a second, since timers are late. */
const FRAME_MS = 28;

class ParticleRecipe extends Recipe<ParticleOptions> {
  readonly playing = checkbox({ value: true });
  /** It springs back, like a button. */
  readonly reseeding = checkbox();
  readonly #field: Dataset | Pipeline;
  readonly #seeds: SeedsGiven | undefined;
  readonly #listeners = new Set<() => void>();
  #random?: { count: number; seeds: Pipeline };
  #reseeds = 0;
  #state?: { frames: ParticleFrames; seeds: SeedsValue; key: string };
  /** The next frame, which is computed while the page draws this one. */
  #ahead?: Promise<void>;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(field: Dataset | Pipeline, seeds: SeedsGiven | undefined, options: object) {
    if (!isSource(field)) throw new TypeError('particles takes a Dataset or a Pipeline with a velocity field.');
    super('particles', field, rules, options);
    this.#field = field;
    this.#seeds =
      seeds === undefined
        ? undefined
        : (parseParameters({ name: 'particles', parameters: { seeds: seedsParameter } }, { seeds })
            .seeds as SeedsGiven);
    for (const { control, parameter } of isSource(seeds) ? controlsOf(seeds) : [])
      this.controls.set(control, parameter);
    this.controls.set(this.playing as Control, 'play').set(this.reseeding as Control, 'reseed');
  }

  override follow(changed: () => void): () => void {
    this.#listeners.add(changed);
    return () => this.#listeners.delete(changed);
  }

  async build(run: BuildOptions): Promise<Built> {
    const started = performance.now();
    clearTimeout(this.#timer);
    try {
      await this.#ahead;
    } finally {
      this.#ahead = undefined;
    }
    const { options } = this;
    const { frames } = await this.#seeded(options, run);
    const built = {
      parts: frames.parts(options),
      caption: counted(frames.swarm.count, 'particle'),
      notes: frames.notes,
    };
    if (this.playing.value) {
      const stale = () => this.#listeners.forEach((changed) => changed());
      this.#timer = setTimeout(stale, started + FRAME_MS - performance.now());
      this.#ahead = this.#advance(frames, options);
      // The next build reports a failure.
      this.#ahead.catch(() => {});
    }
    return built;
  }

  async #advance(frames: ParticleFrames, options: ParticleOptions): Promise<void> {
    // Lets this frame go out first.
    await new Promise((resolve) => setTimeout(resolve));
    const { dt = frames.crossingTime / FRAMES_TO_CROSS, lifetime = DEFAULT_LIFETIME } = options;
    // An interrupt is meant for a cell, and progress would be shown under one.
    const run = { signal: new AbortController().signal, onProgress() {} };
    await borrow(this.#field, run, (field) =>
      frames.advance(lifetime, (span, count) => frames.swarm.advance(field, count * dt, motionOf(options), {}, span)),
    );
  }

  /** Starts afresh when the seeds or the motion have changed. */
  #seeded(options: ParticleOptions, run: BuildOptions) {
    const { count = DEFAULT_COUNT } = options;
    if (this.reseeding.value) {
      this.reseeding.value = false;
      this.#random = undefined;
      this.#reseeds++;
    }
    if (this.#random?.count !== count)
      this.#random = { count, seeds: seedSources.random(count, { seed: this.#reseeds }) };
    const key = JSON.stringify([count, this.#reseeds, options.field, options.periodic]);
    const settle = async (seeds: SeedsValue) => {
      if (this.#state?.key === key && (this.#state.seeds === seeds || !this.#seeds)) return this.#state;
      const swarm = new Swarm(count);
      await borrow(this.#field, run, (field: Data) => swarm.settle(field, seeds, motionOf(options), run));
      return (this.#state = { frames: new ParticleFrames(swarm), seeds, key });
    };
    const given = this.#seeds ?? this.#random.seeds;
    return isSource(given) ? borrow(given, run, settle) : settle(given as Float32Array);
  }
}

const motionOf = ({ field, periodic, direction }: ParticleOptions): Options =>
  parseParameters({ name: 'particles', parameters: motion }, { field, periodic, direction }) as Options;

export class ParticleView extends View {
  readonly #recipe: ParticleRecipe;

  constructor(recipe: ParticleRecipe) {
    super(recipe);
    this.#recipe = recipe;
  }

  play(): void {
    this.#recipe.playing.value = true;
  }

  pause(): void {
    this.#recipe.playing.value = false;
  }

  /** Puts every particle back at a seed. Random seeds are drawn anew. */
  reseed(): void {
    this.#recipe.reseeding.value = true;
  }
}

/**
 * Shows particles that move through a velocity field, coloured by their speed. Without `seeds` they fill the field.
 *
 * @example
 * particles(abcFlow(), { periodic: 'xyz', count: 5000, trails: 12 });
 */
export function particles(
  field: Dataset | Pipeline,
  { seeds, ...options }: Controllable<ParticleOptions> & { seeds?: SeedsGiven } = {},
): ParticleView {
  return notebook.show(new ParticleView(new ParticleRecipe(field, seeds, options)).add(field, { style: 'outline' }));
}
