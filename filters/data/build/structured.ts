// Checked structured grids.
import type { Column } from '../../device/column.ts';
import { MAX_LENGTH } from '../../device/scope.ts';
import { affineOf, cellVolumeOf } from '../affine.ts';
import {
  type CurvilinearGrid,
  IDENTITY,
  type ImageGrid,
  type Points,
  product,
  type RectilinearGrid,
  type Triple,
  triple,
} from '../grids.ts';

const ZERO: Triple = [0, 0, 0];

export function checkDimensions(dimensions: Triple, start = ZERO): void {
  const shown = dimensions.join(' × ');
  if (!dimensions.every((length) => Number.isInteger(length) && length >= 0)) {
    throw new RangeError(`The dimensions must be whole numbers and not negative, but they are ${shown}.`);
  }
  if (Math.max(product(dimensions), ...dimensions) > MAX_LENGTH) {
    throw new RangeError(`A grid holds ${MAX_LENGTH} points at most, not ${shown}.`);
  }
  if (!start.every((index) => index === (index | 0)))
    throw new RangeError(`An extent cannot start at ${start.join(', ')}.`);
}

/** Whether the axes of a direction matrix fail to span space. */
export function isSingular(direction: readonly number[]): boolean {
  const affine = affineOf({
    kind: 'image',
    dimensions: ZERO,
    start: ZERO,
    origin: ZERO,
    spacing: [1, 1, 1],
    direction,
  });
  return !(Math.abs(cellVolumeOf(affine)) > 1e-12 * product(triple((axis) => Math.hypot(...affine.steps[axis]))));
}

export type ImageGeometry = Pick<ImageGrid, 'dimensions'> & Partial<Omit<ImageGrid, 'kind'>>;

export function imageGrid(geometry: ImageGeometry): ImageGrid {
  const { dimensions, start = ZERO, origin = ZERO, spacing = [1, 1, 1], direction = IDENTITY } = geometry;
  checkDimensions(dimensions, start);
  if (!origin.every(Number.isFinite)) throw new RangeError(`The origin must be finite, not ${origin.join(', ')}.`);
  if (!spacing.every((step) => Number.isFinite(step) && step !== 0)) {
    throw new RangeError(`The spacing must be finite and not zero, but it is ${spacing.join(', ')}.`);
  }
  if (direction.length !== 9) throw new RangeError(`The direction must have 9 numbers, not ${direction.length}.`);
  if (isSingular(direction)) throw new RangeError(`The direction is singular: ${direction.join(', ')}.`);
  return { kind: 'image', dimensions, start, origin, spacing, direction };
}

export function rectilinearGrid(coordinates: Triple<Column | ArrayLike<number>>, start = ZERO): RectilinearGrid {
  const axes = triple((axis) => {
    const given = coordinates[axis];
    const values = Float64Array.from(('view' in given ? given.view() : given) as ArrayLike<number>, Number);
    const sign = values[1] < values[0] ? -1 : 1;
    const at = values.findIndex((value, index) => !Number.isFinite(value) || sign * (value - values[index - 1]) <= 0);
    if (at < 0) return values;
    const found = `${values[at]} at index ${at}${at > 0 ? ` follows ${values[at - 1]}` : ''}`;
    throw new RangeError(`The ${'xyz'[axis]} coordinates must be finite and strictly ascend or descend, but ${found}.`);
  });
  const dimensions = triple((axis) => axes[axis].length);
  checkDimensions(dimensions, start);
  return { kind: 'rectilinear', dimensions, start, axes };
}

export function curvilinearGrid(dimensions: Triple, points: Points, start = ZERO): CurvilinearGrid {
  checkDimensions(dimensions, start);
  if (points.count !== product(dimensions)) {
    throw new RangeError(
      `A grid of ${dimensions.join(' × ')} needs ${product(dimensions)} points, not ${points.count}.`,
    );
  }
  return { kind: 'curvilinear', dimensions, start, points };
}
