'use worklets';
// Which cells a filter keeps, as one bit for each point or cell of its input.
import type { Data } from '../data/data.ts';
import { ghostFlagsOf, SKIPPED } from '../data/ghosts.ts';
import { cellDimensionsOf, type Grid, isStructured, type SingleGrid, type StructuredGrid } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { leastAtOrAbove, pack } from '../device/primitives/pack.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { isFloatType } from '../worklet/element-types.ts';
import { castLike } from '../worklet/intrinsics.ts';
import { bitsWhere, type Ids, inside } from './lists.ts';

type Place = 'point' | 'cell';

/** A cell is kept if it is valid, with all of its corners, and passes. Without bits, everything does. */
export interface Marks {
  readonly passing?: Partial<Record<Place, Ids>>;
  readonly valid?: Partial<Record<Place, Ids>>;
  /** One passing corner is enough. */
  readonly any?: boolean;
  readonly invert?: boolean;
}

export const isVolume = (grid: Grid): grid is StructuredGrid =>
  isStructured(grid) && grid.dimensions.every((count) => count > 1);

/** In a volume, each row along x starts a new word. */
export const rowLengthOf = (grid: Grid, place: Place): number | undefined =>
  isVolume(grid) ? (place === 'point' ? grid.dimensions : cellDimensionsOf(grid))[0] : undefined;

const combine = trustedWorklet(
  { bits: 'element', others: 'element', negate: 'boolean' },
  ({ bits, others, negate }, i) => {
    bits[i] &= negate ? ~others[i] : others[i];
  },
);

async function intersect(compute: Compute, bits: Ids, others: Ids | undefined, negate = false): Promise<Ids> {
  if (others) await compute.map(combine, bits.length, { bits, others, negate });
  compute.drop(others);
  return bits;
}

/** A duplicate cell belongs to another piece of the dataset, but it is there: no wall stands against it. */
export const DUPLICATE_CELL = 1;

/** Marks what is neither a ghost nor blanked. */
export async function unflagged(
  compute: Compute,
  input: Data,
  { cellBits = SKIPPED.cell as number, inRows = true } = {},
): Promise<Marks> {
  const valid: Marks['valid'] = {};
  for (const [place, skipped] of [
    ['point', SKIPPED.point],
    ['cell', cellBits],
  ] as const) {
    const flags = ghostFlagsOf(input, place);
    if (!flags) continue;
    const isValid = (id: number) => (inside(flags)[id] & skipped) === 0;
    valid[place] = await bitsWhere(compute, flags.length, isValid, inRows ? rowLengthOf(input.grid, place) : undefined);
  }
  return { valid };
}

export const keepsAll = ({ passing, valid }: Marks): boolean => !passing && !valid?.point && !valid?.cell;

/** The least float64 above a finite one. */
function justAbove(value: number): number {
  const bits = new BigInt64Array(Float64Array.of(value + 0).buffer);
  bits[0] += value >= 0 ? 1n : -1n;
  return new Float64Array(bits.buffer)[0];
}

export interface Criterion extends Pick<Marks, 'any' | 'invert'> {
  readonly values: Column;
  readonly place: Place;
  readonly range: readonly [low: number, high: number];
}

export async function inRange(compute: Compute, input: Data<SingleGrid>, criterion: Criterion): Promise<Marks> {
  const { values, place, range, any, invert } = criterion;
  const rowLength = rowLengthOf(input.grid, place);
  const atLeast = (value: number) => pack(compute, values, value, { rowLength });
  function above(value: number): Promise<Ids> {
    // There are 64-bit integers between such a number and the next.
    if (!values.type.endsWith('int64') || Math.abs(value) < 2 ** 53 || leastAtOrAbove(values.type, value) !== value)
      return atLeast(justAbove(Math.max(value, -Number.MAX_VALUE)));
    return bitsWhere(
      compute,
      values.length,
      (id) => inside(values)[id] > castLike(value, inside(values)[id]),
      rowLength,
    );
  }
  const beyond = range[1] < Infinity ? await above(range[1]) : undefined;
  const passing = { [place]: await intersect(compute, await atLeast(range[0]), beyond, true) };
  const valid = { ...(await unflagged(compute, input)).valid };
  // Otherwise a NaN fails by itself.
  if ((any || invert) && isFloatType(values.type))
    valid[place] = await intersect(compute, await atLeast(-Infinity), valid[place]);
  return { passing, valid, any, invert };
}
