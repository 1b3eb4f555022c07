// Holds a simulation's states, and makes one change to them at a time.
import type { Column } from '../device/column.ts';
import { Compute } from '../device/compute.ts';
import type { Progress } from '../device/device.ts';
import { countAsHeld, whenUnreachable } from '../device/handles.ts';
import { nextTask } from '../device/platform.ts';
import { Scope } from '../device/scope.ts';
import { Control } from '../graph/control.ts';
import { Moment, type Stage, type State } from './moment.ts';
import type { Step } from './model.ts';
import { stepsPerFrameControl, valuesOf } from './parameters.ts';
import { Stepper } from './stepper.ts';

/** Steps are checked for blow-ups, and give way to a brush or to Stop, about this often. */
const BATCH_MILLISECONDS = 40;
/** A check reads the whole state, so slow steps come this many to a batch, as far as they fit in `LONGEST_BATCH`. */
const STEPS_PER_CHECK = 10;
const LONGEST_BATCH = 400;

/** Holds the present moment's states, and the first, apart from everything that leads to them. */
class Holder {
  #scope = new Scope();

  hold(moment: Moment, first: State): void {
    const scope = new Scope();
    moment.holdIn(scope, [first, ...moment.states]);
    // A full history frees as much as it takes.
    if (scope.storages.size > this.#scope.storages.size) countAsHeld(scope.storages);
    this.#scope.release();
    this.#scope = scope;
  }

  release(): void {
    this.#scope.release();
  }
}

export class Engine {
  readonly stage: Stage;
  readonly first: State;
  /** The most frames that are kept. */
  readonly capacity: number;
  readonly stepsPerFrame: Control<number>;
  readonly parameters: Record<string, Control> = {};
  /** Pipelines depend on it, and so follow the simulation. */
  readonly clock: Control<Moment>;
  rule: Step = () => ({});
  readonly #holder = new Holder();
  #queue: Promise<unknown> = Promise.resolve();
  #batchSteps = 1;

  constructor(stage: Stage, column: Column, capacity: number, stepsPerFrame: number) {
    this.stage = stage;
    this.first = { step: 0, column, isFrame: true };
    this.capacity = capacity;
    this.stepsPerFrame = stepsPerFrameControl(stepsPerFrame);
    const moment = new Moment({ stage, states: [this.first], index: 0, derived: {}, parameters: {} });
    this.clock = new Control({ kind: 'clock' }, moment, asMoment);
    this.#holder.hold(moment, this.first);
    whenUnreachable(this.clock, this.#holder.release.bind(this.#holder));
  }

  get now(): Moment {
    return this.clock.value;
  }

  publish(changes: Partial<Pick<Moment, 'states' | 'index' | 'derived'>> = {}): void {
    const { stage, states, index, derived } = this.now;
    const moment = new Moment({ stage, states, index, derived, ...changes, parameters: valuesOf(this.parameters) });
    this.#holder.hold(moment, this.first);
    this.clock.value = moment;
  }

  /** Makes the last of `added` the current state. What was kept of their steps and later ones goes. */
  append(added: readonly State[]): void {
    const { states, index } = this.now;
    const earlier = states.slice(0, index + 1).filter(({ step, isFrame }) => isFrame && step < added[0].step);
    const kept = [...earlier, ...added].slice(-this.capacity - Number(!added.at(-1)!.isFrame));
    this.publish({ states: kept, index: kept.length - 1 });
  }

  /** Lends the present moment, which stays whole although the simulation goes on. */
  async look<T>(use: (compute: Compute, moment: Moment) => Promise<T>, progress?: Progress): Promise<T> {
    const compute = new Compute(this.stage.device, progress);
    try {
      this.now.holdIn(compute);
      return await use(compute, this.now);
    } finally {
      compute.release();
    }
  }

  /** Like `look`, once the changes that were asked for earlier are made. */
  change<T>(make: (compute: Compute, moment: Moment) => T | Promise<T>, progress?: Progress): Promise<T> {
    const done = this.#queue.then(() => this.look(async (compute, moment) => make(compute, moment), progress));
    this.#queue = done.catch(() => {});
    return done;
  }

  /** How many steps it is to the next frame. */
  get toNextFrame(): number {
    const { frames, current } = this.now;
    return Math.max(frames.at(-1)!.step + this.stepsPerFrame.value - current.step, 1);
  }

  async run(steps: number, { signal, report }: Progress): Promise<void> {
    for (let left = steps; left > 0;) {
      left -= await this.change((compute, moment) => this.#batch(compute, moment, left), { signal });
      if (left === 0) break;
      report?.(1 - left / steps);
      await nextTask();
    }
  }

  /** Takes up to `most` steps, and says how many. */
  async #batch(compute: Compute, { current, parameters }: Moment, most: number): Promise<number> {
    compute.signal?.throwIfAborted();
    const started = performance.now();
    const { domain, mask } = this.stage;
    const stepper = new Stepper(compute, { domain, mask, rule: this.rule, parameters, state: current.column });
    const end = current.step + Math.min(most, this.#batchSteps);
    const made: State[] = [];
    let last = current;
    // The frames of a batch are held beside the history, so there are few of them.
    for (let due = this.toNextFrame; last.step < end && made.length < this.capacity / 8;) {
      const steps = Math.min(due, end - last.step);
      made.push((last = await stepper.after(last, steps, steps === due)));
      due = this.stepsPerFrame.value;
    }

    if (await stepper.unboundedField(last)) {
      let finite = 0;
      while (!(await stepper.unboundedField(made[finite]))) finite++;
      const start = made[finite - 1] ?? current;
      const [stop, error] = await stepper.lastFinite(start, made[finite]);
      const kept = [...made.slice(0, finite), ...(stop === start ? [] : [stop])];
      if (kept.length > 0) this.append(kept);
      throw error;
    }
    this.append(made);
    const taken = last.step - current.step;
    const perMillisecond = taken / (performance.now() - started);
    const fitting = Math.ceil(
      Math.max(perMillisecond * BATCH_MILLISECONDS, Math.min(perMillisecond * LONGEST_BATCH, STEPS_PER_CHECK)),
    );
    // A short batch is mostly overhead, and so says little about a long one.
    if (taken === this.#batchSteps || fitting < taken) this.#batchSteps = Math.min(fitting, 16 * taken);
    return taken;
  }
}

const asMoment = (value: unknown): Moment => value as Moment;
