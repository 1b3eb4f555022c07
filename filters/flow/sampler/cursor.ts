'use worklets';
// What the integrator knows of a field, whatever its grid.
import type { Triple } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import type { Inside, Values } from '../../worklet/define.ts';
import { constant, floatBits, floatFromBits, i32, real } from '../../worklet/intrinsics.ts';
import type { Vec3 } from '../../worklet/lanes.ts';
import { addScaled, combine, subtract, type Vector, vector } from './precision.ts';

/**
 * A particle's place in a grid, and beside it the place that was probed last. Positions count from the domain's origin.
 * Everything but `probe` speaks of the probed place.
 */
export interface Cursor {
  /** Probes a position, so that it can be saved, and says whether that is inside. */
  place(position: Vector): boolean;
  /** Probes `particle + velocity * step`. */
  probe(velocity: Vector, step: number): void;
  isInside(): boolean;
  /** Outside the grid it is extrapolated, or else `otherwise`. */
  velocity(time: number, otherwise: Vector): Vector;
  /** Moves the particle to the probed place. */
  commit(): void;
  /** `wrapped` takes off the laps around periodic axes. */
  position(wrapped: boolean): Vector;
  /** Now and then reads the cells towards `particle + velocity * step` at once, so that their cache misses overlap. */
  lookAhead?(velocity: Vector, step: number): void;
  /** How many cells a velocity crosses in unit time. */
  pace(velocity: Vector): number;
  /** The points that are interpolated between. */
  forEachCorner(visit: (point: number, weight: number) => void): void;
  cell(): number;
  save(row: Row): void;
  restore(row: Row): void;
}

/** One particle's words within a table. A float32 table is stored as bits, beside its integers. */
export interface Row {
  whole(word: number): number;
  real(word: number): number;
  vector(word: number): Vector;
  setWhole(word: number, value: number): void;
  setReal(word: number, value: number): void;
  setVector(word: number, value: Vector): void;
}

export function rowAt(words: Values, first: number, wide: boolean): Row {
  const get = (word: number) => (wide ? words[first + word] : floatFromBits(words[first + word]));
  function setReal(word: number, value: number): void {
    words[first + word] = wide ? value : floatBits(value);
  }
  return {
    whole: (word) => i32(words[first + word]),
    real: get,
    vector: (word) => vector(wide, get(word), get(word + 1), get(word + 2)),
    setWhole(word, value) {
      words[first + word] = value;
    },
    setReal,
    setVector(word, { x, y, z }) {
      setReal(word, x);
      setReal(word + 1, y);
      setReal(word + 2, z);
    },
  };
}

/** The velocity at a grid's points. */
export interface Velocity {
  /** One column of tuples, or one for each component. */
  readonly columns: readonly Column[];
  readonly components: number;
  /** What each component contributes, where that is not a unit along its own axis. */
  readonly basis?: Triple<Vec3>;
}

/** The velocity at one time, or at both ends of an interval of time. */
export interface Velocities {
  readonly wide: boolean;
  readonly first: Velocity;
  readonly second?: Velocity & { readonly from: number; readonly duration: number };
}

export function velocityAt({ columns, components, basis }: Inside<Velocity>, point: number, wide: boolean): Vector {
  const count = constant(components);
  const first = count * point;
  const along = (axis: number) =>
    axis >= count ? 0 : real(columns.length > 1 ? columns[axis][point] : columns[0][first + axis]);
  const stored = vector(wide, along(0), along(1), along(2));
  return basis ? combine(basis, stored) : stored;
}

/** Linear in time, from what `evaluate` gives for the first velocity and for the second. */
export function inTime({ second }: Inside<Velocities>, time: number, evaluate: (isSecond: boolean) => Vector): Vector {
  const first = evaluate(false);
  return second
    ? addScaled(first, subtract(evaluate(true), first), (time - second.from) * (1 / second.duration))
    : first;
}
