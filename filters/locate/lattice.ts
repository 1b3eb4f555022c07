'use worklets';
// Locating in an image or a rectilinear grid, one axis at a time.
import { affineOf, indexGradientsOf } from '../data/affine.ts';
import { intervalsOf } from '../data/bounds.ts';
import { idAt, xyz } from '../data/coordinates.ts';
import { cellDimensionsOf, type ImageGrid, type RectilinearGrid, type Triple, triple } from '../data/grids.ts';
import { seamOf } from '../data/metric.ts';
import type { Column } from '../device/column.ts';
import { lastAtMost } from '../device/primitives/search.ts';
import type { Scope } from '../device/scope.ts';
import type { Inside, Position } from '../worklet/define.ts';
import { clamp, f32, i32 } from '../worklet/intrinsics.ts';
import { subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { dot } from '../worklet/vectors.ts';
import { listOf, sizeOf } from './elements.ts';
import { type Place, ROUNDING, THICKNESS } from './fit.ts';

/** A position's measure along it is `dot(position - corner, gradient)`, and ascends with the index. */
interface Axis {
  readonly gradient: Vec3;
  readonly points: number;
  /** With the one across the seam of a periodic axis. */
  readonly cells: number;
  /** The measures of the points, unless they are the indices. */
  readonly ticks?: Column<'float32'>;
  readonly low: number;
  readonly high: number;
  /** As a measure. 0 where the axis does not repeat. */
  readonly period: number;
}

export interface Lattice {
  readonly corner: Vec3;
  readonly axes: Triple<Axis>;
  readonly cells: Position;
}

export function latticeOf(scope: Scope, grid: ImageGrid | RectilinearGrid, origin: Triple, periods: Triple): Lattice {
  const intervals = intervalsOf(grid);
  const reach = triple((axis) => Math.max(...intervals[axis].map((end) => Math.abs(end - origin[axis]))));
  const affine = grid.kind === 'image' ? affineOf(grid) : undefined;
  const signOf = (axis: number) => (grid.kind === 'rectilinear' && grid.axes[axis][1] < grid.axes[axis][0] ? -1 : 1);
  const gradients = affine
    ? indexGradientsOf(affine)
    : triple((axis) => triple((row) => +(row === axis) * signOf(axis)));
  const perLength = triple((axis) => Math.hypot(...gradients[axis]));

  const measures = triple((axis) => {
    const own =
      grid.kind === 'image'
        ? Float64Array.from({ length: grid.dimensions[axis] }, (_, index) => index)
        : grid.axes[axis].map((tick) => signOf(axis) * (tick - origin[axis]));
    const seam = seamOf(own, periods[axis] * perLength[axis]);
    return seam ? Float64Array.from([...own, own.at(-1)! + seam]) : own;
  });
  const steps = measures.flatMap((own, axis) => (own.length > 1 ? (own[1] - own[0]) / perLength[axis] : []));
  const table = affine ? undefined : scope.copyOf(Float32Array.from(measures.flatMap((own) => [...own])));
  let end = 0;
  const axes = triple((axis): Axis => {
    const own = measures[axis];
    const rounding =
      ROUNDING * (dot(xyz(reach), xyz(triple((row) => Math.abs(gradients[axis][row])))) + own.at(-1)! - own[0]);
    const slack = rounding + (own.length > 1 ? 0 : THICKNESS * Math.max(0, ...steps) * perLength[axis]);
    return {
      gradient: xyz(gradients[axis]),
      points: grid.dimensions[axis],
      cells: own.length - 1,
      ticks: table?.slice(end, (end += own.length)),
      low: own[0] - slack,
      high: own.at(-1)! + slack,
      period: periods[axis] * perLength[axis],
    };
  });
  const corner = xyz(triple((axis) => (affine ? affine.corner[axis] - origin[axis] : 0)));
  return { corner, axes, cells: xyz(cellDimensionsOf(grid)) };
}

// The rest runs within worklets.

function along(axis: Inside<Axis>, offset: Vec3, fine: Vec3, hint: number | undefined) {
  const { ticks, period } = axis;
  const [given, rest] = [dot(offset, axis.gradient), dot(fine, axis.gradient)];
  const coarse = period ? given - period * Math.floor((given + rest - axis.low) / period) : given;
  const measure = coarse + rest;
  const isInside = measure >= axis.low && measure <= axis.high;
  if (axis.cells === 0) return { isInside, index: i32(0), local: f32(0) };
  if (!ticks) {
    const index = clamp(i32(measure), 0, axis.cells - 1);
    return { isInside, index, local: clamp(coarse - f32(index) + rest, 0, 1) };
  }
  const isStill = hint !== undefined && measure >= ticks[hint] && measure < ticks[hint + 1];
  const index = isStill ? hint : lastAtMost(ticks, measure, 1, axis.cells);
  return { isInside, index, local: clamp((coarse - ticks[index] + rest) / (ticks[index + 1] - ticks[index]), 0, 1) };
}

export function placeInLattice(lattice: Inside<Lattice>, position: Vec3, fine: Vec3, hint?: Place): Place {
  const { axes, cells } = lattice;
  const offset = subtract(position, lattice.corner);
  const hints = [hint?.at.x, hint?.at.y, hint?.at.z];
  const [x, y, z] = listOf(3, (axis) => along(axes[axis], offset, fine, hints[axis]));
  const isInside = isFinite(sizeOf(position)) && x.isInside && y.isInside && z.isInside;
  // The cell across a seam has no id, and takes that of the last.
  const own = {
    x: Math.min(x.index, cells.x - 1),
    y: Math.min(y.index, cells.y - 1),
    z: Math.min(z.index, cells.z - 1),
  };
  return {
    cell: isInside ? idAt(cells, own) : -1,
    at: { x: x.index, y: y.index, z: z.index },
    local: vec3(x.local, y.local, z.local),
  };
}

export function forEachLatticeWeight(
  { axes }: Inside<Lattice>,
  { at, local }: Place,
  visit: (point: number, weight: number) => void,
): void {
  const endsOf = (axis: Inside<Axis>, index: number, part: number): (readonly [number, number])[] => {
    if (axis.cells === 0) return [[0, 1]];
    const next = axis.cells === axis.points && index + 1 === axis.points ? 0 : index + 1;
    return [
      [index, 1 - part],
      [next, part],
    ];
  };
  const size = { x: axes[0].points, y: axes[1].points, z: axes[2].points };
  for (const [z, inZ] of endsOf(axes[2], at.z, local.z))
    for (const [y, inY] of endsOf(axes[1], at.y, local.y))
      for (const [x, inX] of endsOf(axes[0], at.x, local.x)) visit(idAt(size, { x, y, z }), inZ * inY * inX);
}
