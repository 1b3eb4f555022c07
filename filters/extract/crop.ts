'use worklets';
import { affineOf } from '../data/affine.ts';
import { coordinatesOf, pointAt, xyz } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import {
  isStructured,
  pointCountOf,
  type SingleGrid,
  type StructuredGrid,
  type Triple,
  triple,
} from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { finiteNumbers, parameterKind } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { cellsMarked } from './extract.ts';
import { windowOf } from './lattice/window.ts';
import { withVertices } from './listed/cells.ts';
import { bitsWhere, inside } from './lists.ts';
import { rowLengthOf, unflagged } from './marks.ts';

type Span = readonly [low: number, high: number];

const box = (expected: string, accepts: (end: number) => boolean) =>
  parameterKind<ArrayLike<number>, number[]>('numbers', `${expected}, with no low end above its high end`, (given) => {
    const ends = Array.from(given as ArrayLike<number>);
    const fits = (end: number, at: number) => typeof end === 'number' && accepts(end) && ends[at & 6] <= end;
    return ends.length === 6 && ends.every(fits) ? ends : undefined;
  });

const strides = parameterKind<number | ArrayLike<number>, Triple>(
  'numbers',
  'a whole number, 1 or more, or three of them',
  (given) => {
    const steps = finiteNumbers(typeof given === 'number' ? [given, given, given] : given, 3);
    return steps?.every((step) => Number.isInteger(step) && step > 0) ? triple((axis) => steps[axis]) : undefined;
  },
);

/** For each index axis, the points within the bounds. Undefined unless the grid's axes run along the world's. */
function spansWithin(grid: SingleGrid, bounds: readonly number[]): Triple<Span> | undefined {
  function within(row: number, positions: ArrayLike<number>): Span {
    // A bound that is meant to lie on a point must not miss it by a rounding error.
    const slack = positions.length > 1 ? 1e-6 * Math.abs(positions[1] - positions[0]) : 0;
    const isIn = Array.from(positions, (x) => x >= bounds[2 * row] - slack && x <= bounds[2 * row + 1] + slack);
    return isIn.includes(true) ? [isIn.indexOf(true), isIn.lastIndexOf(true)] : [0, -1];
  }
  if (grid.kind === 'rectilinear') return triple((axis) => within(axis, grid.axes[axis]));
  if (grid.kind !== 'image') return undefined;
  const { corner, steps } = affineOf(grid);
  if (steps.some((step) => step.filter(Boolean).length !== 1)) return undefined;
  return triple((axis) => {
    const row = steps[axis].findIndex(Boolean);
    return within(
      row,
      Array.from({ length: grid.dimensions[axis] }, (_, at) => corner[row] + at * steps[axis][row]),
    );
  });
}

async function cellsWithin(compute: Compute, input: Data<SingleGrid>, bounds: readonly number[]): Promise<Data> {
  const coordinates = coordinatesOf(compute, input.grid);
  const [low, high] = [0, 1].map((end) =>
    xyz(triple((axis) => Math.fround(bounds[2 * axis + end] - coordinates.origin[axis]))),
  );
  function isWithin(id: number): boolean {
    const { x, y, z } = pointAt(inside(coordinates), id);
    return x >= low.x && x <= high.x && y >= low.y && y <= high.y && z >= low.z && z <= high.z;
  }
  const point = await bitsWhere(compute, pointCountOf(input.grid), isWithin, rowLengthOf(input.grid, 'point'));
  return cellsMarked(compute, input, { ...(await unflagged(compute, input)), passing: { point } });
}

function spansOfRegion({ start, dimensions }: StructuredGrid, region?: readonly number[]): Triple<Span> {
  return triple((axis) => [
    Math.max((region?.[2 * axis] ?? -Infinity) - start[axis], 0),
    Math.min((region?.[2 * axis + 1] ?? Infinity) - start[axis], dimensions[axis] - 1),
  ]);
}

/**
 * A box of a grid, given by indices or by world bounds, with every nth point.
 *
 * @example
 * const half = await volume.crop({ stride: 2 });
 * const corner = await volume.crop([0, 63, 0, 63, 0, 31]);
 * const bay = await ocean.crop({ bounds: [-10, 0, 43, 48, -Infinity, Infinity] });
 */
export const crop = blockFilter({
  name: 'crop',
  doc: 'A box of a grid, given by indices or by world bounds, with every nth point.',
  positional: ['region'],
  parameters: {
    region: box('[i0, i1, j0, j1, k0, k1] in whole numbers', Number.isInteger)(
      'Point indices of a structured grid, both ends included.',
      { optional: true },
    ),
    bounds: box('[xmin, xmax, ymin, ymax, zmin, zmax]', (end) => !Number.isNaN(end))(
      'World bounds, for any grid. They may be infinite.',
      { optional: true },
    ),
    stride: strides('Keeps every nth point of a structured grid.', { default: 1 }),
  },
  reach: 'whole',
  request: (request, { region }) => ({ ...request, region }),

  async run(input, { compute, parameters: { region, bounds, stride } }) {
    const { grid } = input;
    if (region && bounds) throw new TypeError("crop takes either 'region' or 'bounds'.");
    const spans = bounds ? spansWithin(grid, bounds) : isStructured(grid) ? spansOfRegion(grid, region) : undefined;
    const notes = [`Empty: the ${bounds ? 'bounds hold no whole cell' : 'region misses the grid'}.`];
    if (!spans) {
      if (!bounds) throw new TypeError(`crop needs 'bounds' for ${grid.kind} data, which has no indices.`);
      if (stride.some((step) => step > 1))
        throw new TypeError(
          `crop takes 'stride' with 'bounds' only where the grid's axes run along x, y and z. Give 'region' instead.`,
        );
      const result = await cellsWithin(compute, await withVertices(compute, input), bounds);
      return pointCountOf(result.grid) > 0 ? result : { ...result, notes };
    }
    const isEmpty = spans.some(([low, high]) => low > high);
    const counts = triple((axis) => (isEmpty ? 0 : Math.floor((spans[axis][1] - spans[axis][0]) / stride[axis]) + 1));
    const first = triple((axis) => (isEmpty ? 0 : spans[axis][0]));
    const result = await windowOf(compute, input as Data<StructuredGrid>, { first, counts, stride });
    return isEmpty ? { ...result, notes } : result;
  },
});
