// The box around a grid. It is known without waiting, so that of points on the GPU is measured when they are made.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { extremes, extremesOnHost, type Interval } from '../device/primitives/reduce.ts';
import { affineOf, positionAt } from './affine.ts';
import { type Data, leavesOf } from './data.ts';
import { type Grid, pointCountOf, type Triple, triple } from './grids.ts';

export type Bounds = readonly [xmin: number, xmax: number, ymin: number, ymax: number, zmin: number, zmax: number];

const measured = new WeakMap<Column, Interval[]>();

export async function measureBounds(compute: Compute, data: Data): Promise<void> {
  for (const { grid } of leavesOf(data)) {
    const column = 'points' in grid ? (grid.points.exact ?? grid.points.offsets) : undefined;
    if (column?.storage.onlyOnGpu && !measured.has(column)) measured.set(column, await extremes(compute, column, 3));
  }
}

function span(values: readonly number[]): Interval {
  const numbers = values.filter((value) => !Number.isNaN(value));
  return numbers.length > 0
    ? [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))]
    : [NaN, NaN];
}

/** The lowest and highest coordinate along each axis: NaN where there are no points. */
export function intervalsOf(grid: Grid): Triple<Interval> {
  if (pointCountOf(grid) === 0) return triple(() => span([]));
  if (grid.kind === 'multiblock') {
    const blocks = grid.blocks.flatMap(({ data }) => (data ? [intervalsOf(data.grid)] : []));
    return triple((axis) => span(blocks.flatMap((block) => block[axis])));
  }
  if (grid.kind === 'rectilinear') return triple((axis) => span([grid.axes[axis][0], grid.axes[axis].at(-1)!]));
  if (grid.kind === 'image') {
    const affine = affineOf(grid);
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((corner) =>
      positionAt(
        affine,
        triple((axis) => ((corner >> axis) & 1) * (grid.dimensions[axis] - 1)),
      ),
    );
    return triple((axis) => span(corners.map((corner) => corner[axis])));
  }
  const { origin, offsets, exact } = grid.points;
  const column = exact ?? offsets;
  const local = measured.get(column) ?? extremesOnHost(column, 3);
  if (column.storage.sealed) measured.set(column, local);
  return triple((axis) => local[axis].map((end) => end + (exact ? 0 : origin[axis])) as Interval);
}

export const boundsOf = (grid: Grid): Bounds => intervalsOf(grid).flat() as unknown as Bounds;
