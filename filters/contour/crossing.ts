'use worklets';
// Where along an edge a field takes the contour's value.
import { leastAtOrAbove } from '../device/primitives/pack.ts';
import type { ElementType } from '../worklet/element-types.ts';
import { castLike, clamp, difference } from '../worklet/intrinsics.ts';

/** The value as a number of the field's own type, and what that leaves over. Their sum loses no digits. */
export interface Level {
  readonly value: number;
  readonly stored: number;
  readonly remainder: number;
}

export function levelOf(type: ElementType, value: number): Level {
  const least = leastAtOrAbove(type, value) ?? 0;
  const stored = Number.isFinite(least) ? least : Math.fround(3.4028234e38);
  return { value, stored, remainder: value - stored };
}

/** Within a worklet: from 0 at `from` to 1 at `to`. An infinite sample pushes it to the other end. */
export function crossing(level: Level, from: number, to: number): number {
  const weight = (difference(castLike(level.stored, from), from) + level.remainder) / difference(to, from);
  return isNaN(weight) ? 1 : clamp(weight, 0, 1);
}
