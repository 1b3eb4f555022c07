// The geometry of a structured grid before the options of `read` are applied to it.
import { checkDimensions, curvilinearGrid, type ImageGeometry, rectilinearGrid } from '../../data/build/structured.ts';
import { IDENTITY, product, type StructuredGrid, type Triple, triple } from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Column } from '../../device/column.ts';
import { imageFromFile } from '../assemble/grids.ts';
import { unreadPoints } from '../assemble/outline.ts';
import type { Reading } from '../reading.ts';
import { range, type Slice } from './arrays.ts';

export type Lattice = { readonly dimensions: Triple; readonly start?: Triple } & (
  | ({ readonly kind: 'image' } & ImageGeometry)
  | { readonly kind: 'rectilinear'; readonly axes: Triple<ArrayLike<number>> }
  | { readonly kind: 'curvilinear'; positions(slices: Triple<Slice>): Promise<Column> }
);

/** An image whose point (i, j, k) is at `origin + i * steps[0] + j * steps[1] + k * steps[2]`. */
export function imageLattice(dimensions: Triple, origin: Triple, steps: Triple<Triple>): Lattice {
  const spacing = triple((axis) => Math.hypot(...steps[axis]));
  const direction = IDENTITY.map((_, at) => steps[at % 3][Math.floor(at / 3)] / spacing[at % 3] || 0);
  return { kind: 'image', dimensions, origin, spacing, direction };
}

/** The points to read along x, y and z, counted from the lattice's first. */
export function selectionOf({ options, job }: Reading, { dimensions, start = [0, 0, 0] }: Lattice): Triple<Slice> {
  const { stride = [1, 1, 1] } = options;
  const asked = !options.stride && !start.some(Boolean) ? job.region : undefined;
  const region = options.region ?? asked;
  return triple((axis) => {
    if (dimensions[axis] === 0) return range(0);
    const first = Math.max((region?.[2 * axis] ?? -Infinity) - start[axis], 0);
    const last = Math.min((region?.[2 * axis + 1] ?? Infinity) - start[axis], dimensions[axis] - 1);
    if (first <= last)
      return { start: first, count: Math.floor((last - first) / stride[axis]) + 1, step: stride[axis] };
    if (!options.region) return range(1);
    const indices = `${start[axis]} to ${start[axis] + dimensions[axis] - 1}`;
    throw new Error(`The region misses the grid, whose indices along ${'xyz'[axis]} run from ${indices}.`);
  });
}

/** The first cell within each step from one selected point to the next. */
export const cellsOf = ({ dimensions }: Lattice, points: Triple<Slice>): Triple<Slice> =>
  triple((axis) => {
    const { start, count, step } = points[axis];
    return { start: Math.max(Math.min(start, dimensions[axis] - 2), 0), count: count > 1 ? count - 1 : count, step };
  });

/** With `flip`, x and y change sign. */
export async function gridOf(
  { options, scope, job }: Reading,
  lattice: Lattice,
  slices: Triple<Slice>,
  flip: boolean,
): Promise<StructuredGrid> {
  const dimensions = triple((axis) => slices[axis].count);
  const first = triple((axis) => (lattice.start?.[axis] ?? 0) + slices[axis].start);
  const start = triple((axis) => (slices[axis].step > 1 ? 0 : first[axis]));
  const oriented = (value: number, row: number): number => (flip && row < 2 ? 0 - value : value);

  if (lattice.kind === 'image') {
    const { origin = lattice.origin, spacing = lattice.spacing } = options;
    // The size is checked apart: a part of a grid may fit where the whole does not.
    const small = triple((axis) => Math.min(lattice.dimensions[axis], 2));
    const whole = imageFromFile({ ...lattice, origin, spacing, dimensions: small });
    if (!job.outline) checkDimensions(dimensions, start);
    const shifted = (row: number): number =>
      first.reduce(
        (sum, index, axis) => sum + (index - start[axis]) * whole.spacing[axis] * whole.direction[3 * row + axis],
        whole.origin[row],
      );
    return {
      kind: 'image',
      dimensions,
      start: triple((axis) => (lattice.dimensions[axis] < 2 && start[axis] ? whole.start[axis] : start[axis])),
      origin: triple((row) => oriented(shifted(row), row)),
      spacing: triple((axis) => whole.spacing[axis] * slices[axis].step),
      direction: whole.direction.map((value, at) => oriented(value, Math.floor(at / 3))),
    };
  }
  if (options.origin || options.spacing) {
    throw new Error(`'origin' and 'spacing' are for images, and this ${lattice.kind} grid has its own coordinates.`);
  }
  if (lattice.kind === 'rectilinear') {
    const axes = triple((axis) => {
      const { start: from, count, step } = slices[axis];
      return Array.from({ length: count }, (_, at) => oriented(lattice.axes[axis][from + at * step], axis));
    });
    return rectilinearGrid(axes, start);
  }
  checkDimensions(dimensions, start);
  if (job.outline) return curvilinearGrid(dimensions, unreadPoints(product(dimensions)), start);
  const positions = await lattice.positions(slices);
  const values = positions.write() as Float64Array;
  if (flip) for (let at = 0; at < values.length; at++) values[at] = oriented(values[at], at % 3);
  return curvilinearGrid(dimensions, pointsFrom(scope, positions), start);
}
