// A simulation at one instant. States never change: a step or a stroke of the brush makes a new one.
import type { Column } from '../device/column.ts';
import type { Device } from '../device/device.ts';
import type { Scope } from '../device/scope.ts';
import type { RecentlyUsed } from '../worklet/recently-used.ts';
import type { Domain } from './domain.ts';
import type { Derived } from './model.ts';

export interface State {
  readonly step: number;
  readonly column: Column;
  /** Frames make up the history. Only the newest state can be between two frames. */
  readonly isFrame: boolean;
}

/** What stays the same throughout a simulation. */
export interface Stage {
  readonly domain: Domain;
  readonly device: Device;
  /** 1 where a cell is simulated, and 0 elsewhere. */
  readonly mask?: Column;
  /** What has been read from each state along recent paths, so that a live cut reads only its newest row. */
  readonly samples: RecentlyUsed<string, WeakMap<State, Float32Array>>;
}

let revisions = 0;

export class Moment {
  readonly stage: Stage;
  /** Oldest first. After a seek, some are later than the current one. */
  readonly states: readonly State[];
  readonly index: number;
  readonly derived: Readonly<Record<string, Derived>>;
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly revision = ++revisions;

  constructor({
    stage,
    states,
    index,
    derived,
    parameters,
  }: Pick<Moment, 'stage' | 'states' | 'index' | 'derived' | 'parameters'>) {
    this.stage = stage;
    this.states = states;
    this.index = index;
    this.derived = derived;
    this.parameters = parameters;
  }

  get current(): State {
    return this.states[this.index];
  }

  /** The frames up to the current state. */
  get frames(): State[] {
    return this.states.slice(0, this.index + 1).filter(({ isFrame }) => isFrame);
  }

  /** The oldest state is its own predecessor. */
  before(state: State): State {
    return this.states[this.states.indexOf(state) - 1] ?? state;
  }

  /** Keeps the states alive, although the history moves on. */
  holdIn(scope: Scope, states = this.states): void {
    for (const { column } of states) scope.keep(column);
    if (this.stage.mask) scope.keep(this.stage.mask);
  }

  /** Results are cached under the JSON of their controls' values. */
  toJSON(): number {
    return this.revision;
  }

  toString(): string {
    return `step ${this.current.step}`;
  }
}
