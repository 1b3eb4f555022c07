// The field that particles meet on their way: one step of the input, or the intervals of a series in turn.
import { type Data, leavesOf } from '../../data/data.ts';
import type { Workload } from '../../device/choose.ts';
import type { Compute } from '../../device/compute.ts';
import type { FilterContext, Request } from '../../graph/plugin.ts';
import type { Options } from '../options.ts';
import { type Flow, type Snapshot, snapshotOf } from '../sampler/flow.ts';
import { chooseVelocity, timeScaleOf } from '../sampler/velocity.ts';
import type { Stepping } from './integrate.ts';
import { METHODS } from './methods.ts';
import { isSameGrid } from './same-grid.ts';

export interface Leg {
  readonly flow: Flow;
  readonly stepping: Stepping;
  /** The input at the start of the leg, and at the end of one that changes. */
  readonly steps: readonly Data[];
}

export interface Journey {
  readonly snapshot: Snapshot;
  /** For the whole of it. */
  readonly stepping: Stepping;
  /** A leg's steps are held only until the next is asked for. */
  legs(): AsyncIterable<Leg> | Iterable<Leg>;
}

export type Surroundings = Pick<FilterContext<Record<never, never>>, 'compute' | 'inputAt'>;

const DEFAULT_STEPS = 2000;
export const STEPS_WITH_OTHER_LIMIT = 1e6;

function steppingOf(flow: Flow, options: Options): Stepping {
  const { dt, cellsPerStep, tolerance, time, length, terminalSpeed } = options;
  return {
    method: METHODS[options.method ?? (dt === undefined ? 'rk45' : 'rk4')],
    sign: options.direction === 'backward' ? -1 : 1,
    rolled: flow.domain.kind === 'mesh' || !!flow.sphere,
    steps: options.steps ?? ((time ?? length) ? STEPS_WITH_OTHER_LIMIT : DEFAULT_STEPS),
    dt,
    cellsPerStep,
    tolerance,
    time,
    length,
    terminalSpeed: terminalSpeed ?? 0,
  };
}

export async function steadyJourney(compute: Compute, input: Data, options: Options, owner: string): Promise<Journey> {
  const snapshot = await snapshotOf(compute, input, { ...options, owner });
  const stepping = steppingOf(snapshot.flow, options);
  return { snapshot, stepping, legs: () => [{ flow: snapshot.flow, stepping, steps: [snapshot.data] }] };
}

/** Asks first for a step that the journey needs. */
export const requestAtStart = (request: Request, { start, direction }: Options): Request => ({
  ...request,
  time: start ?? (direction === 'backward' ? Number.MAX_VALUE : undefined),
});

export async function unsteadyJourney(
  { compute, inputAt }: Surroundings,
  input: Data,
  options: Options,
  owner: string,
): Promise<Journey> {
  const { times = [] } = input;
  if (times.length < 2)
    throw new TypeError(
      `${owner} needs a series of two or more times. For a field that does not change, use streamlines.`,
    );
  const choice = { ...options, owner };
  const snapshot = await snapshotOf(compute, input, choice);
  const scale = timeScaleOf({ ...snapshot.data, timeUnits: input.timeUnits }, snapshot.fields, owner);
  const sign = options.direction === 'backward' ? -1 : 1;
  const ordered = sign > 0 ? times : times.toReversed();
  const { start = ordered[0] } = options;
  const elapsed = ordered.map((time) => sign * (time - start) * scale);
  const available = elapsed.at(-1)!;
  const span = `The series runs from ${times[0]} to ${times.at(-1)}${input.timeUnits ? ` ${input.timeUnits}` : ''}`;
  if (elapsed[0] > 0 || available <= 0)
    throw new RangeError(`${owner} cannot go ${options.direction} from ${start}. ${span}.`);
  if ((options.time ?? 0) > available * (1 + 1e-6)) {
    throw new RangeError(`${owner}: 'time' is ${options.time}, and only ${available} is left from ${start}. ${span}.`);
  }
  const time = Math.min(options.time ?? available, available);
  const stepping = { ...steppingOf(snapshot.flow, { ...options, time }), terminalSpeed: undefined };

  async function load(holder: Compute, at: number): Promise<Snapshot> {
    if (ordered[at] === input.time) return snapshot;
    const step = await inputAt(ordered[at], holder);
    if (!(await isSameGrid(holder, input, step))) {
      throw new TypeError(
        `${owner} needs one grid throughout, and that at time ${ordered[at]} differs. Resample the series first.`,
      );
    }
    // With the same grid object, the cell locator is built once.
    return snapshotOf(holder, step, choice, snapshot.data.grid);
  }

  async function* legs(): AsyncIterable<Leg> {
    let [earlier, later] = [compute.child(), compute.child()];
    try {
      let at = elapsed.findLastIndex((since) => since <= 0);
      for (let from = await load(later, at); elapsed[at] < time; at++) {
        earlier.release();
        [earlier, later] = [later, earlier];
        const to = await load(later, at + 1);
        const second = { ...to.flow.first, from: elapsed[at], duration: elapsed[at + 1] - elapsed[at] };
        const flow = { ...from.flow, wide: snapshot.flow.wide, second };
        yield { flow, stepping: { ...stepping, time: Math.min(elapsed[at + 1], time) }, steps: [from.data, to.data] };
        from = to;
      }
    } finally {
      earlier.release();
      later.release();
    }
  }
  return { snapshot, stepping, legs };
}

/** A GPU runs one particle's steps far more slowly than a core does, so fewer than this stay with the field. */
const FEW_PARTICLES = 2048;

export function workloadOf(input: Data, options: Options, particles: number, owner: string): Workload {
  const { dt, time } = options;
  const steps = Math.min(options.steps ?? DEFAULT_STEPS, dt && time ? time / dt : Infinity);
  const perStep = input.grid.kind === 'image' || input.grid.kind === 'rectilinear' ? 60 : 600;
  return {
    columns: leavesOf(input).flatMap((leaf) => chooseVelocity(leaf, options.field, owner).map(({ column }) => column)),
    nanoseconds: particles < FEW_PARTICLES ? 0 : particles * (steps + 2) * perStep,
  };
}
