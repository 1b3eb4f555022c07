'use worklets';
// A plane through an image or a rectilinear grid, as a height above each point of one of the grid's walls.
// The depth of point (i, j, k) behind a plane is a sum of one term for each axis. The terms are whole numbers, so that
// every device agrees on each sign.
import { affineOf, cellVolumeOf } from '../../data/affine.ts';
import { type ImageGrid, type RectilinearGrid, type Triple, triple } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { lastAtMost } from '../../device/primitives/search.ts';
import { type Inside, type Position, trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant } from '../../worklet/intrinsics.ts';
import { along } from '../implicit.ts';

/** Here x and y run along the wall, and z runs up the axis that is most across the plane, towards greater depths. */
export interface Heights {
  readonly size: Position;
  /** Which of those each of the dataset's axes is. */
  readonly axes: Triple;
  /** The dataset's index is `base + step * z`. */
  readonly base: number;
  readonly step: number;
  /** Those along x, then y, then z. */
  readonly terms: Column<'int32'>;
  /** For each x and y, the number of points that have a negative depth. */
  readonly heights: Column<'int32'>;
  /** 1 where triangles must be wound the other way. */
  readonly flipped: number;
}

export const depthAt = ({ size, terms }: Inside<Heights>, { x, y, z }: Position): number =>
  terms[x] + terms[size.x + y] + terms[size.x + size.y + z];

export function inDataset({ axes, base, step }: Inside<Heights>, { x, y, z }: Position): Position {
  const index = [x, y, base + step * z];
  return { x: index[constant(axes[0])], y: index[constant(axes[1])], z: index[constant(axes[2])] };
}

const findHeights = trustedWorklet(
  { size: uniform<Position>(), terms: 'gather', heights: 'element' },
  ({ size, terms, heights }, i, { x, y }) => {
    const first = size.x + size.y;
    heights[i] = lastAtMost(terms, -1 - terms[x] - terms[size.x + y], first, first + size.z) + 1 - first;
  },
);

type Plane = { readonly origin: Triple; readonly normal: Triple };

/** The depth of the first point, and what each index along each axis adds to it. */
function termsOf(grid: ImageGrid | RectilinearGrid, { origin, normal }: Plane) {
  const affine = grid.kind === 'image' ? affineOf(grid) : undefined;
  const axes = (grid as RectilinearGrid).axes;
  const corner = affine?.corner ?? triple((axis) => axes[axis][0]);
  const termAt = (axis: number, index: number) =>
    affine ? -along(normal, affine.steps[axis]) * index : -normal[axis] * (axes[axis][index] - corner[axis]);
  return {
    first: along(
      normal,
      triple((axis) => origin[axis] - corner[axis]),
    ),
    terms: triple((axis) => new Float64Array(grid.dimensions[axis]).map((_, index) => termAt(axis, index))),
    mirrored: affine ? cellVolumeOf(affine) < 0 : axes.filter((axis) => axis[1] < axis[0]).length % 2 === 1,
  };
}

export async function heightsOf(compute: Compute, grid: ImageGrid | RectilinearGrid, plane: Plane): Promise<Heights> {
  const { first, terms, mirrored } = termsOf(grid, plane);
  const spans = terms.map((term) => term.at(-1)!);
  const slopes = spans.map((span, axis) => Math.abs(span) / (terms[axis].length - 1));
  const up = slopes.lastIndexOf(Math.max(...slopes));
  const order = [...[0, 1, 2].filter((axis) => axis !== up), up];

  // A plane that misses a layer by no more than rounding is on it.
  const range = spans.reduce((sum, span) => sum + Math.abs(span), 0);
  const rounding = 2 ** -24 * range + 2 ** -50 * Math.hypot(...plane.origin);
  const miss = terms[up].reduce(
    (least, term) => (Math.abs(first + term) < Math.abs(least) ? first + term : least),
    Infinity,
  );
  const start = Math.abs(miss) <= rounding ? first - miss : first;
  const scale = 2 ** 29 / (range + Math.abs(start));
  const whole = order.map((axis) =>
    Int32Array.from(terms[axis], (term) => Math.round(scale * (term + (axis === up ? start : 0)))),
  );

  // With the whole grid behind it, a plane on a wall would cut nothing. From the other side it gives that wall.
  const isBehind = whole.reduce((sum, term) => sum + Math.min(term[0], term.at(-1)!), 0) >= 0;
  const signed = isBehind ? whole.map((term) => term.map((value) => -value)) : whole;
  const isReversed = signed[2].at(-1)! < signed[2][0];
  if (isReversed) signed[2].reverse();

  const [x, y, z] = order.map((axis) => grid.dimensions[axis]);
  const column = compute.allocate('int32', x + y + z);
  const all = column.write();
  for (const [at, offset] of [0, x, x + y].entries()) all.set(signed[at], offset);
  const found = { size: { x, y, z }, terms: column, heights: compute.allocate('int32', x * y) };
  await compute.map(findHeights, [x, y], found);
  return {
    ...found,
    axes: triple((axis) => order.indexOf(axis)),
    base: isReversed ? z - 1 : 0,
    step: isReversed ? -1 : 1,
    flipped: (+mirrored + +(up === 1) + +isReversed + +isBehind) % 2,
  };
}
