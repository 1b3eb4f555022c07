'use worklets';
// The table of particles. A row holds a place, the time since the start, the steps taken with the reason for stopping,
// and then whatever else the integration needs to resume.
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import type { Inside, Values } from '../../worklet/define.ts';
import { constant } from '../../worklet/intrinsics.ts';
import { type Row, rowAt } from '../sampler/cursor.ts';
import type { Flow } from '../sampler/flow.ts';

/** VTK's codes for `ReasonForTermination`. It has no limit on time, which takes its first free code. */
export const Reason = {
  outOfDomain: 1,
  notANumber: 3,
  outOfLength: 4,
  outOfSteps: 5,
  stagnation: 6,
  outOfTime: 7,
} as const;

export const MOVING = 0;
/** A seed outside the grid. Users see it as `outOfDomain`. */
export const STRAY = 2;
/** Steps share a word with the reason. */
export const MAX_STEPS = 2 ** 28 - 1;

/** The words after a row's place. A table has as many of them as it needs. */
export const Word = { time: 0, status: 1, size: 2, length: 3, crossings: 4 } as const;

export interface Table {
  readonly words: Column<'int32' | 'float64'>;
  readonly stride: number;
}

/** Particles in the order of their seeds. */
export interface Particles extends Table {
  readonly count: number;
  /** Each one's row, where that is not its own number. */
  readonly rows?: Column<'int32'>;
}

export const allocateRows = (compute: Compute, flow: Flow, stride: number, count: number): Table => ({
  words: compute.allocate(flow.wide ? 'float64' : 'int32', stride * count),
  stride,
});

// The rest runs within worklets.

export interface ParticleRow {
  readonly place: Row;
  readonly rest: Row;
  steps(): number;
  reason(): number;
  time(): number;
  setProgress(time: number, steps: number, reason: number): void;
}

export function particleAt(flow: Inside<Flow>, words: Values, stride: number, row: number): ParticleRow {
  const rest = rowAt(words, stride * row + constant(flow.domain.words), flow.wide);
  return {
    place: rowAt(words, stride * row, flow.wide),
    rest,
    steps: () => rest.whole(constant(Word.status)) >> 3,
    reason: () => rest.whole(constant(Word.status)) & 7,
    time: () => rest.real(constant(Word.time)),
    setProgress(time, steps, reason) {
      rest.setReal(constant(Word.time), time);
      rest.setWhole(constant(Word.status), (steps << 3) | reason);
    },
  };
}
