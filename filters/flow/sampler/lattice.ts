// An image or a rectilinear grid, as its cursor sees it.
import { affineOf, indexGradientsOf } from '../../data/affine.ts';
import { intervalsOf } from '../../data/bounds.ts';
import { xyz } from '../../data/coordinates.ts';
import { cellDimensionsOf, type ImageGrid, type RectilinearGrid, type Triple, triple } from '../../data/grids.ts';
import { localOrigin } from '../../data/points.ts';
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import type { Vec3 } from '../../worklet/lanes.ts';

export type Axis = 'x' | 'y' | 'z';
export const AXES = ['x', 'y', 'z'] as const;

/** For each periodic axis, its period, or `true` where the last point repeats the first. */
export type Periods = Partial<Readonly<Record<Axis, number | true>>>;

/** A position is `corner` plus `steps` times its coordinates. Those count cells in an image, and otherwise length. */
export interface Lattice {
  readonly kind: 'lattice';
  readonly origin: Triple;
  /** How many words a place takes. */
  readonly words: number;
  readonly size: Vec3;
  /** With the cell that closes a periodic axis. */
  readonly cells: Vec3;
  /** Without it. */
  readonly storedCells: Vec3;
  readonly corner: Vec3;
  readonly steps: Triple<Vec3>;
  /** The coordinates of a unit along each axis of the world. */
  readonly inverse: Triple<Vec3>;
  /** The diagonal of `inverse`, where the rest is zero. */
  readonly scale?: Vec3;
  /** 0 along an axis with one point, and otherwise 1. */
  readonly mobile: Vec3;
  /** The ascending coordinates of a rectilinear grid's points. */
  readonly edges?: Readonly<Record<Axis, Column>>;
  readonly periodic: Readonly<Record<Axis, boolean>>;
  /** The coordinates that one lap covers. */
  readonly lap: Vec3;
  /** The walls, as fractions of the first and the last cell. */
  readonly low: Vec3;
  readonly high: Vec3;
  /** How far outside a seed may be rounded to, in coordinates. */
  readonly tolerance: Vec3;
  /** A flow through a wall that is at most this part of the flow nearby is rounding error. */
  readonly leak: number;
  /** Not zero for the cells that count as outside. */
  readonly skipped?: Column;
}

interface Options {
  readonly periods: Periods;
  readonly wide: boolean;
  /** Whether x and y are longitude and latitude. */
  readonly onSphere: boolean;
  readonly skipped?: Column;
}

const MOST_POINTS = 2 ** 22;
const ROUNDING = 4e-7;
const isNear = (a: number, b: number, unit: number): boolean => Math.abs(a - b) < 0.01 * unit;

export function latticeOf(scope: Scope, grid: ImageGrid | RectilinearGrid, options: Options): Lattice {
  const { wide, onSphere } = options;
  const size = grid.dimensions;
  if (Math.max(...size) > MOST_POINTS) throw new RangeError(`A flow has at most ${MOST_POINTS} points along an axis.`);
  const intervals = intervalsOf(grid);
  const origin = localOrigin(
    triple((axis) => intervals[axis][0]),
    triple((axis) => intervals[axis][1]),
  );
  const signs = triple((axis) => (grid.kind === 'rectilinear' && grid.axes[axis][1] < grid.axes[axis][0] ? -1 : 1));
  const affine =
    grid.kind === 'image'
      ? affineOf(grid)
      : { corner: origin, steps: triple((axis) => triple((row) => (row === axis ? signs[axis] : 0))) };
  const gradients = indexGradientsOf(affine);
  const unit = triple((axis) => Math.hypot(...affine.steps[axis]));
  const coordinateAt = (axis: number, index: number) =>
    grid.kind === 'image' ? index : signs[axis] * (grid.axes[axis][index] - origin[axis]);
  const extent = triple((axis) => coordinateAt(axis, size[axis] - 1) - coordinateAt(axis, 0));
  const width = triple((axis) => extent[axis] / (size[axis] - 1));

  const circlesGlobe = onSphere && size[0] > 1 && extent[0] + 1.01 * width[0] > 360 / unit[0];
  const periods =
    circlesGlobe && extent[0] < 360 / unit[0] + 0.01 * width[0] ? { x: 360, ...options.periods } : options.periods;
  const lap = triple((axis) => {
    const period = periods[AXES[axis]];
    if (period === undefined) return 0;
    if (size[axis] < 2) throw new RangeError(`'periodic' names ${AXES[axis]}, along which the grid has one point.`);
    if (period === true || isNear(period / unit[axis], extent[axis], width[axis])) return extent[axis];
    if (grid.kind === 'image' && isNear(period / unit[axis], size[axis], 1)) return size[axis];
    if (grid.kind === 'rectilinear' && period > extent[axis]) return period;
    const other = grid.kind === 'image' ? `${size[axis] * unit[axis]} with one more cell` : 'more';
    throw new RangeError(
      `The period along ${AXES[axis]} must be ${extent[axis] * unit[axis]}, or ${other}, not ${period}.`,
    );
  });
  const cells = triple((axis) => size[axis] - (size[axis] === 1 || lap[axis] > extent[axis] ? 0 : 1));
  const edgesAlong = (axis: number) =>
    Array.from({ length: cells[axis] + 1 }, (_, index) =>
      index < size[axis] ? coordinateAt(axis, index) : coordinateAt(axis, 0) + (lap[axis] || 1),
    );

  /** How many end cells lie between the last row of a global grid and its pole, if that is at most one. */
  const capAt = (end: number, inner: number): number => {
    const latitude = (index: number) => affine.corner[1] + affine.steps[1][1] * coordinateAt(1, index);
    const spacing = latitude(end) - latitude(inner);
    const cap = (90 * Math.sign(spacing) - latitude(end)) / spacing;
    return circlesGlobe && cap < 1.01 ? Math.max(cap, 0) + 1e-4 : 0;
  };

  const reach = Math.max(...intervals.flatMap((ends, axis) => ends.map((end) => Math.abs(end - origin[axis]))));
  const farthest = Math.max(...intervals.flat().map(Math.abs));
  const mobile = triple((axis) => +(size[axis] > 1));
  const isAligned = gradients.every((row, axis) => row.every((value, at) => at === axis || value === 0));
  return {
    kind: 'lattice',
    origin,
    words: lap.some(Boolean) ? 7 : 4,
    size: xyz(size),
    cells: xyz(cells),
    storedCells: xyz(cellDimensionsOf(grid)),
    corner: xyz(triple((axis) => affine.corner[axis] - origin[axis])),
    steps: triple((axis) => xyz(affine.steps[axis])),
    inverse: triple((row) => xyz(triple((axis) => gradients[axis][row]))),
    scale: isAligned ? xyz(triple((axis) => gradients[axis][axis] * mobile[axis])) : undefined,
    mobile: xyz(mobile),
    edges: grid.kind === 'rectilinear' ? edgesOf(scope, triple(edgesAlong), wide) : undefined,
    periodic: { x: lap[0] > 0, y: lap[1] > 0, z: lap[2] > 0 },
    lap: xyz(lap),
    low: xyz([0, -capAt(0, 1), 0]),
    high: xyz([1, 1 + capAt(size[1] - 1, size[1] - 2), 1]),
    tolerance: xyz(
      triple(
        (axis) => (mobile[axis] ? ROUNDING * reach : onSphere && axis === 2 ? 1e30 : ROUNDING * farthest) / unit[axis],
      ),
    ),
    leak: onSphere ? 0 : wide ? 1e-9 : 1e-4,
    skipped: options.skipped,
  };
}

/** They share a column, which takes one binding. */
function edgesOf(scope: Scope, coordinates: Triple<number[]>, wide: boolean): Lattice['edges'] {
  const all = scope.copyOf(wide ? Float64Array.from(coordinates.flat()) : Float32Array.from(coordinates.flat()));
  let end = 0;
  const [x, y, z] = coordinates.map(({ length }) => all.slice(end, (end += length)));
  return { x, y, z };
}
