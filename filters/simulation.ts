// What users hold of a simulation.
import type { Controlled } from './calls.ts';
import type { Data } from './data/data.ts';
import type { DeviceName } from './device/settings.ts';
import { lend, progressOf, type RunOptions, signalFor } from './execute/evaluate.ts';
import type { Control } from './graph/control.ts';
import { callNode, type Node, planOf } from './graph/node.ts';
import { NODE, type Parameters } from './graph/parameters.ts';
import type { SourcePlugin } from './graph/plugin.ts';
import { within } from './io/errors.ts';
import type { SaveOptions } from './io/options.ts';
import { read } from './io/read.ts';
import { Pipeline } from './pipeline.ts';
import { painted } from './simulation/brush.ts';
import { checkpointOf, restore } from './simulation/checkpoint.ts';
import { refuseOthers, valuesByField } from './simulation/domain.ts';
import type { Engine } from './simulation/engine.ts';
import { dataOf, fieldNamesOf } from './simulation/fields.ts';
import type { Cell, Rules } from './simulation/model.ts';
import { checkCount } from './simulation/parameters.ts';
import { Player, type PlayOptions } from './simulation/player.ts';
import { pathFrom, sampleStates } from './simulation/sampling.ts';
import {
  cutReading,
  historyReading,
  nodeFor,
  type Reading,
  seriesReading,
  stateReading,
  stoppedAt,
} from './simulation/sources.ts';
import { swap } from './simulation/swap.ts';

/** `[x, y]` or `[x, y, z]`, in the grid's coordinates. */
type Position = readonly number[];

export interface HistoryOptions {
  /** Stored or derived. Default: the stored ones. */
  fields?: string | readonly string[];
  /** The length that a step has along the axis of time. Default 1. */
  timeScale?: number;
}

export const PLAYER = Symbol('isoflux.player');

/** A model and its states. Time is counted in steps. Changes are made in the order in which they are asked for. */
export class Simulation<Name extends string = string> {
  /** The present state, with the derived fields. A view of it, or of any pipeline from it, follows the simulation. */
  readonly state: Pipeline;
  readonly [PLAYER]: Player;
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
    this[PLAYER] = new Player(engine);
    this.state = this.#pipeline(stateReading);
  }

  get [NODE](): Node {
    return this.state[NODE];
  }

  /** Setting a control's `value` acts from the next step that is taken. */
  get parameters(): Readonly<Record<string, Control<number>>> {
    return Object.freeze({ ...this.#engine.parameters }) as Record<string, Control<number>>;
  }

  /** The steps between two frames of the history, and between two pictures while it plays. */
  get stepsPerFrame(): number {
    return this.#engine.stepsPerFrame.value;
  }

  set stepsPerFrame(steps: number) {
    this.#engine.stepsPerFrame.value = steps;
  }

  /** The step of the present state. */
  get time(): number {
    return this.#engine.now.current.step;
  }

  /** The steps that are kept, which `seek` can go to. */
  get times(): number[] {
    return this.#engine.now.states.map(({ step }) => step);
  }

  get playing(): boolean {
    return this[PLAYER].playing.value;
  }

  /** Why playing last paused by itself. */
  get failure(): Error | undefined {
    return this[PLAYER].failure;
  }

  get device(): DeviceName {
    return this.#engine.stage.device.name;
  }

  /** Takes so many steps, as fast as it can. If they blow up, it rejects with a `BlowUpError`. */
  async run(steps: number, options: RunOptions = {}): Promise<void> {
    await this.#engine.run(checkCount('The number of steps', steps, 0), progressOf('simulate', options));
  }

  step(): Promise<void> {
    return this.run(1);
  }

  /** Runs in the background, a frame at a time. */
  play(options: PlayOptions = {}): void {
    refuseOthers('play', options, ['steps', 'fps', 'signal']);
    checkCount("'steps'", options.steps ?? 0, 0);
    this[PLAYER].play({ ...options, signal: signalFor(options) });
  }

  /** Ends `play` or `replay`, and resolves once the state has stopped changing. */
  pause(): Promise<void> {
    return this[PLAYER].pause();
  }

  /** Goes back to the initial state, and keeps the rules and the parameters. */
  reset(): Promise<void> {
    const engine = this.#engine;
    this[PLAYER].failure = undefined;
    return engine.change(() => engine.publish({ states: [engine.first], index: 0 }));
  }

  /** Pauses at the last kept state at or before `time`. The later ones stay until it steps or is painted. */
  async seek(time: number): Promise<void> {
    const engine = this.#engine;
    await this.pause();
    await engine.change((_, { states }) => {
      const index = states.findLastIndex(({ step }) => step <= time);
      if (index < 0) throw new RangeError(`The history starts at step ${states[0].step}, so it has no step ${time}.`);
      this[PLAYER].failure = undefined;
      engine.publish({ index });
    });
  }

  /** Plays the kept states after the present one, or all of them if it is the last, without computing any. */
  async replay(options: Omit<PlayOptions, 'steps'> = {}): Promise<void> {
    const signal = signalFor(options);
    await this.pause();
    if (this.time === this.times.at(-1)) await this.seek(this.times[0]);
    this[PLAYER].replay({ ...options, signal });
  }

  /** Changes the rules that are given, and keeps the state. If they do not compile, it rejects and nothing changes. */
  async swap(rules: Partial<Rules<Name>>): Promise<void> {
    if (typeof rules !== 'object' || !rules) throw new TypeError('swap takes { step, parameters, derived }.');
    refuseOthers('swap', rules, ['step', 'parameters', 'derived']);
    await swap(this.#engine, rules as Partial<Rules>);
  }

  /** Sets fields within `radius` of a position or a polyline. The default radius is four cells. */
  async paint(at: Position | readonly Position[], values: Partial<Cell<Name>>, options: { radius?: number } = {}) {
    const engine = this.#engine;
    const { grid, names } = engine.stage.domain;
    refuseOthers('paint', options, ['radius']);
    const { radius = 4 * grid.spacing[0] } = options;
    if (!(radius > 0)) throw new RangeError(`paint: 'radius' must be a positive number, not ${radius}.`);
    const [path, byField] = [pathFrom('paint', grid, at), valuesByField("paint's second argument", names, values)];
    await engine.change(async (compute, { stage, current }) =>
      engine.append([{ ...current, column: await painted(compute, stage, current.column, path, radius, byField) }]),
    );
  }

  /** Each field's present value at a position. It is NaN outside, and a vector gives its magnitude. */
  async probe(at: Position): Promise<Record<string, number>> {
    const { values } = await this.#sample('probe', at, false);
    return Object.fromEntries(values.map(([name, [value]]) => [name, value]));
  }

  /** Each field's value at a position in each frame, beside `step`, as `plot.line` takes them. */
  async trace(at: Position): Promise<Record<string, number[]>> {
    const { step, values } = await this.#sample('trace', at, true);
    return { step, ...Object.fromEntries(values) };
  }

  /** The frames of a 2D run as one image, with time as z. It follows the simulation. */
  history(options: Controlled<HistoryOptions> = {}): Pipeline {
    this.#requireFlat('history');
    return this.#pipeline(historyReading, options);
  }

  /** The frames along a line or a polyline: flat with time as y, or `standing` on the grid with age as z. */
  cut(path: Controlled<readonly Position[]>, options: Controlled<HistoryOptions & { standing?: boolean }> = {}) {
    const { grid } = this.#engine.stage.domain;
    if ((options as { standing?: unknown }).standing) this.#requireFlat('A standing cut');
    return this.#pipeline(cutReading(grid), { ...options, path });
  }

  /** The frames that are kept now, as a series. It holds them, and does not follow the simulation. */
  series(): Pipeline {
    return new Pipeline(nodeFor(stoppedAt(this.#engine.now), seriesReading, {}));
  }

  /** Pauses, takes so many steps, and saves the present state and each frame on the way as a `.pvd` or `.vtkhdf` series. */
  async record(path: string, steps: number, options: SaveOptions = {}): Promise<void> {
    checkCount('The number of steps', steps, 0);
    const [engine, signal] = [this.#engine, signalFor(options)];
    await this.pause();
    const [start, gap] = [this.time, this.stepsPerFrame];
    const times = Array.from({ length: Math.ceil(steps / gap) + 1 }, (_, at) => start + Math.min(at * gap, steps));
    async function borrow<T>(time: number | undefined, use: (data: Data) => Promise<T>): Promise<T> {
      await engine.run((time ?? start) - engine.now.current.step, { signal });
      return engine.look(async (compute, moment) => {
        if (moment.current.step !== (time ?? start))
          throw new Error('The simulation was moved on while it was recorded.');
        return use({ ...(await dataOf(compute, moment, moment.current)), times });
      });
    }
    await (await import('./io/save.ts')).save(path, { borrow }, { ...options, signal });
  }

  /** Saves the present state, its step and the parameters as a `.vti` file. */
  async checkpoint(path: string): Promise<void> {
    if (!/\.vti$/i.test(path)) throw new TypeError(`A checkpoint is a .vti file, not '${path}'.`);
    const signal = signalFor({});
    await this.#engine.change(async (compute, moment) => {
      const data = await checkpointOf(compute, moment);
      await (await import('./io/save.ts')).save(path, { borrow: (_, use) => use(data) }, { signal });
    });
  }

  /** Goes on from a checkpoint of the same model. The history starts afresh. */
  async restore(path: string): Promise<void> {
    const [engine, plan] = [this.#engine, planOf(callNode(read as unknown as SourcePlugin, [path]))];
    await engine.change((compute) =>
      lend(plan, {}, {}, (data) => within(`Cannot restore '${path}'`, undefined, () => restore(compute, engine, data))),
    );
    this[PLAYER].failure = undefined;
  }

  toString(): string {
    const { now, stage } = this.#engine;
    const size = stage.domain.grid.dimensions.filter((count) => count > 1).join(' × ');
    const parameters = Object.entries(now.parameters).map(([name, value]) => `${name} ${String(value)}`);
    return [
      `Simulation: ${size} points on ${this.device}, ${this.playing ? 'playing' : 'paused'} at step ${this.time}`,
      `  fields: ${fieldNamesOf(now).join(', ')}`,
      `  parameters: ${parameters.join(', ') || 'none'}`,
      ...(this.failure ? [`  ${this.failure.message}`] : []),
    ].join('\n');
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  #pipeline<P extends Parameters>(reading: Reading<P>, options: unknown = {}): Pipeline {
    return new Pipeline(nodeFor(this.#engine.clock, reading, options));
  }

  #requireFlat(what: string): void {
    if (this.#engine.stage.domain.grid.dimensions[2] > 1)
      throw new TypeError(`${what} has time as z, so it needs a 2D simulation. Use series(), or a flat cut.`);
  }

  #sample(owner: string, at: Position, overTime: boolean) {
    const point = pathFrom(owner, this.#engine.stage.domain.grid, [at]);
    return this.#engine.look(async (compute, moment) => {
      const states = overTime ? moment.frames : [moment.current];
      const values: [string, number[]][] = [];
      for (const name of fieldNamesOf(moment))
        values.push([name, (await sampleStates(compute, moment, states, name, point)).map(([value]) => value)]);
      return { step: states.map(({ step }) => step), values };
    });
  }
}
