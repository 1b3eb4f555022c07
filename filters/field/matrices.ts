// Affine maps in float64, on the host.
import { type Affine, positionAt } from '../data/affine.ts';
import { type Triple, triple } from '../data/grids.ts';

const ZERO: Triple = [0, 0, 0];

export const scaling = (factors: Triple): Affine => ({
  corner: ZERO,
  steps: triple((axis) => triple((row) => (row === axis ? factors[axis] : 0))),
});

export const translation = (corner: Triple): Affine => ({ ...scaling([1, 1, 1]), corner });

/** Anticlockwise, seen from the tip of the axis. Quarter turns are exact. */
export function rotation(around: Triple, degrees: number): Affine {
  const unit = triple((row) => around[row] / Math.hypot(...around));
  const exact = (value: number) => (degrees % 90 === 0 ? Math.round(value) : value);
  const [cosine, sine] = [exact(Math.cos((degrees * Math.PI) / 180)), exact(Math.sin((degrees * Math.PI) / 180))];
  const across = (row: number, axis: number) => (row === (axis + 1) % 3 ? 1 : -1) * unit[3 - row - axis];
  const entry = (row: number, axis: number) =>
    (1 - cosine) * unit[row] * unit[axis] + (row === axis ? cosine : sine * across(row, axis));
  return { corner: ZERO, steps: triple((axis) => triple((row) => entry(row, axis))) };
}

/** From the first three rows of a 4 by 4 matrix. */
export const fromRows = (entries: readonly number[]): Affine => ({
  corner: triple((row) => entries[4 * row + 3]),
  steps: triple((axis) => triple((row) => entries[4 * row + axis])),
});

export const turned = ({ steps }: Affine, vector: Triple): Triple => positionAt({ corner: ZERO, steps }, vector);

/** The first map applies first. */
export const inTurn = (maps: readonly Affine[]): Affine =>
  maps.reduce((first, next) => ({
    corner: positionAt(next, first.corner),
    steps: triple((axis) => turned(next, first.steps[axis])),
  }));
