'use worklets';
// One Runge-Kutta step, within worklets.
import { constant, i32, real } from '../../worklet/intrinsics.ts';
import type { Cursor } from '../sampler/cursor.ts';
import { addScaled, isFiniteVector, multiply, subtract, type Vector, vector } from '../sampler/precision.ts';
import type { Method } from './methods.ts';

export interface Step {
  /** The velocity at its start, on average, and at its end. */
  readonly first: Vector;
  readonly mean: Vector;
  readonly last: Vector;
  /** Positive, whichever way the particle goes. */
  readonly size: number;
  /** An estimate of how wrong `mean` is. */
  readonly error: Vector;
}

const repeated = <T>(value: T, count: number): T[] => (count === 0 ? [] : [value, ...repeated(value, count - 1)]);
const shifted = <T>(latest: T, list: readonly T[], count: number): T[] =>
  count === 1 ? [latest] : [...shifted(latest, list, count - 1), list[count - 2]];

function weighted(weights: readonly number[], velocities: readonly Vector[]): Vector {
  let sum = vector(velocities[0].w !== undefined, 0, 0, 0);
  // The latest comes last, so that the rest is summed while it is being found.
  for (let back = weights.length - 1; back >= 0; back--) {
    if (weights[back] !== 0) sum = addScaled(sum, velocities[back], weights[back]);
  }
  return sum;
}

export interface Scheme {
  readonly method: Method;
  /** 1 forward, and -1 backward. */
  readonly sign: number;
  /** Whether stages are a loop. They are otherwise written out, which is faster where a probe is short. */
  readonly rolled: boolean;
}

/** Leaves the cursor probing the end of the step. */
export function attempt(
  cursor: Cursor,
  { method, sign, rolled }: Scheme,
  first: Vector,
  time: number,
  size: number,
): Step {
  const { length } = method.stages;
  let velocities = repeated(first, length + 1);
  let mean = first;
  for (let at = 0; at < (rolled ? i32(length) : length); at++) {
    const { fraction, weights } = method.stages[at];
    mean = weights[0] === 1 ? velocities[0] : weighted(weights, velocities);
    cursor.probe(mean, fraction * sign * size);
    velocities = shifted(cursor.velocity(time + fraction * size, mean), velocities, length + 1);
  }
  const error = method.error ? weighted(method.error, velocities) : first;
  return { first, mean, last: velocities[0], size, error };
}

/** The mean velocity over the first `part` of a step, on the cubic through both its ends. */
export function courseOf({ first, mean, last }: Step, part: number): Vector {
  const [early, late] = [subtract(first, mean), subtract(isFiniteVector(last) ? last : mean, mean)];
  const bend = addScaled(multiply(early, 1 - part), late, -part);
  return addScaled(mean, bend, 1 - part);
}

const HALVINGS = 24;

/**
 * The greatest part of a step, up to `limit`, at which `holds` does. It holds at 0. The cursor is left probing there.
 * `probe` is called from one place, since it is inlined.
 */
export function lastPartWhere(probe: (part: number) => void, holds: () => boolean, limit: number): number {
  let [low, high, part] = [real(0), limit, limit];
  for (let left = i32(constant(HALVINGS)); ; left--) {
    probe(part);
    if (holds()) low = part;
    else high = part;
    if (left < 0 || low === limit) return low;
    part = left === 0 ? low : (low + high) / 2;
  }
}
