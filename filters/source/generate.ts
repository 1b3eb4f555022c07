'use worklets';
// Samples a function of position on an image.
import { xyz } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { IDENTITY, type ImageGrid, product, type Triple, triple } from '../data/grids.ts';
import type { Workload } from '../device/choose.ts';
import type { Compute } from '../device/compute.ts';
import { finiteNumbers, parameterKind } from '../graph/parameters.ts';
import type { Request } from '../graph/plugin.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { f32 } from '../worklet/intrinsics.ts';
import type { Vec3 } from '../worklet/lanes.ts';
import { componentsWritten, storeTuple, type Tuple } from '../worklet/tuples.ts';

export type PositionFunction = (x: number, y: number, z: number) => Tuple;

export const sizeParameter = parameterKind<number | ArrayLike<number>, Triple>(
  'size',
  'a number of points, or one for each axis',
  (given) => {
    const counts = finiteNumbers(typeof given === 'number' ? [given, given, given] : given);
    const fits =
      counts &&
      counts.length >= 1 &&
      counts.length <= 3 &&
      counts.every((count) => Number.isInteger(count) && count >= 1);
    return fits ? triple((axis) => counts[axis] ?? 1) : undefined;
  },
);

export const boundsParameter = parameterKind<ArrayLike<number>, number[]>(
  'bounds',
  '[xmin, xmax, ymin, ymax, zmin, zmax]',
  (given) => {
    const bounds = finiteNumbers(given, 6);
    return bounds && [0, 2, 4].every((at) => bounds[at] <= bounds[at + 1]) ? bounds : undefined;
  },
);

export const workloadFor = ({ size }: { size: Triple }): Workload => ({ columns: [], nanoseconds: 5 * product(size) });

interface Frame {
  /** The middle of the whole grid, so that its two halves round alike. */
  readonly centre: Vec3;
  /** The first point's index, counted from the middle. */
  readonly first: Vec3;
  readonly spacing: Vec3;
}

const sample = trustedWorklet(
  { values: 'element', at: uniform<PositionFunction>(), frame: uniform<Frame>() },
  ({ values, at, frame }, i, index) => {
    const along = (axis: 'x' | 'y' | 'z') =>
      frame.centre[axis] + (f32(index[axis]) + frame.first[axis]) * frame.spacing[axis];
    storeTuple(values, i, at(along('x'), along('y'), along('z')));
  },
);

// A user's function may index what it captures.
const checkedSample = { ...sample, checked: true };

export interface Generated {
  readonly name: string;
  readonly size: Triple;
  readonly bounds: readonly number[];
  readonly at: PositionFunction;
}

export async function generate(
  compute: Compute,
  { region, ghosts }: Request,
  { name, size, bounds, at }: Generated,
): Promise<Data> {
  const origin = triple((axis) => bounds[2 * axis]);
  const spacing = triple((axis) => (size[axis] > 1 ? (bounds[2 * axis + 1] - origin[axis]) / (size[axis] - 1) : 1));
  if (spacing.includes(0))
    throw new RangeError("'bounds' must have some length along each axis that has several points.");
  const within = (axis: number, index: number) => Math.min(Math.max(index, 0), size[axis] - 1);
  const start = triple((axis) => (region ? within(axis, region[2 * axis] - ghosts) : 0));
  const dimensions = triple((axis) =>
    region ? within(axis, region[2 * axis + 1] + ghosts) + 1 - start[axis] : size[axis],
  );
  const grid: ImageGrid = { kind: 'image', dimensions, start, origin, spacing, direction: IDENTITY };

  const frame = {
    centre: xyz(triple((axis) => origin[axis] + (spacing[axis] * (size[axis] - 1)) / 2)),
    first: xyz(triple((axis) => start[axis] - (size[axis] - 1) / 2)),
    spacing: xyz(spacing),
  };
  const components = componentsWritten(checkedSample, { values: compute.allocate('float32', 0), at, frame }, 'values');
  const values = compute.allocate('float32', components * product(dimensions));
  await compute.map(checkedSample, dimensions, { values, at, frame });
  const role = components === 1 ? 'scalars' : components === 3 ? 'vectors' : undefined;
  return { grid, fields: [{ name, association: 'point', components, column: values, role }] };
}
