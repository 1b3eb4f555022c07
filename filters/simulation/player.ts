// Shows frame after frame in the background, until it is paused.
import { nextTask } from '../device/platform.ts';
import { checkbox } from '../graph/control.ts';
import type { Engine } from './engine.ts';

export interface PlayOptions {
  /** It pauses after so many steps. Default: never. */
  steps?: number;
  /** The most frames in a second. Default 60. */
  fps?: number;
  /** Pauses it. Default: the notebook's Stop button. */
  signal?: AbortSignal;
}

/** Moves on by a frame, and says whether there are more. */
type Advance = (player: Player, signal: AbortSignal) => Promise<boolean>;

export class Player {
  readonly engine: Engine;
  readonly playing = checkbox();
  /** Why it last paused by itself. */
  failure?: Error;
  #session?: AbortController;
  #frame?: Promise<unknown>;

  constructor(engine: Engine) {
    this.engine = engine;
  }

  play({ steps = Infinity, ...options }: PlayOptions): void {
    this.#start(stepping(steps), options);
  }

  replay(options: PlayOptions): void {
    this.#start(replaying, options);
  }

  /** Resolves once nothing more will change. */
  async pause(): Promise<void> {
    this.#session?.abort();
    this.#session = undefined;
    this.playing.value = false;
    await this.#frame;
  }

  #start(advance: Advance, { fps = 60, signal }: PlayOptions): void {
    if (!(fps > 0)) throw new RangeError(`fps must be a positive number, not ${fps}.`);
    this.#session?.abort();
    this.#session = new AbortController();
    this.failure = undefined;
    this.playing.value = true;
    void Player.#loop(new WeakRef(this), this.#session.signal, advance, 1000 / fps, signal);
  }

  /** It does not hold the player between frames, so that a simulation that nobody has any more comes to an end. */
  static async #loop(held: WeakRef<Player>, session: AbortSignal, advance: Advance, gap: number, stop?: AbortSignal) {
    const signal = stop ? AbortSignal.any([session, stop]) : session;
    const tick = () => {
      const player = held.deref();
      return player && !session.aborted && (player.#frame = player.#tick(session, advance, signal));
    };
    for (let due = performance.now(); await tick();) {
      // Timers are late, so a frame may make up for the one before.
      due = Math.max(due + gap, performance.now() - gap);
      const wait = due - performance.now();
      await (wait > 0 ? new Promise((resolve) => setTimeout(resolve, wait)) : nextTask());
    }
  }

  async #tick(session: AbortSignal, advance: Advance, signal: AbortSignal): Promise<boolean> {
    try {
      if (!signal.aborted && (await advance(this, signal))) return true;
    } catch (error) {
      if (error !== signal.reason) console.error((this.failure = error as Error).message);
    }
    if (!session.aborted) this.playing.value = false;
    return false;
  }
}

const stepping =
  (left: number): Advance =>
  async ({ engine }, signal) => {
    const steps = Math.min(engine.toNextFrame, left);
    await engine.run(steps, { signal });
    return (left -= steps) > 0;
  };

const replaying: Advance = ({ engine }) =>
  engine.change((_, { states, index }) => {
    if (index + 1 < states.length) engine.publish({ index: index + 1 });
    return index + 2 < states.length;
  });
