import { affineOf, positionAt } from '../data/affine.ts';
import { intervalsOf } from '../data/bounds.ts';
import { idAt, xyz } from '../data/coordinates.ts';
import { isStructured, pointCountOf, type SingleGrid, type Triple, triple } from '../data/grids.ts';
import { pointsFrom } from '../data/points.ts';
import { blockFilter } from '../graph/plugin.ts';
import { pointsAt } from './subset.ts';

/** The edges of a box of indices, in single steps: the indices that they pass, and two of those for each step. */
function boxOf(dimensions: Triple): { indices: Triple[]; ends: number[] } {
  const [indices, ends, ids] = [[] as Triple[], [] as number[], new Map<number, number>()];
  function idOf(index: Triple): number {
    const key = idAt(xyz(dimensions), xyz(index));
    return ids.getOrInsertComputed(key, () => indices.push(index) - 1);
  }
  for (let corner = 0; corner < 8; corner++) {
    const isFar = triple((axis) => ((corner >> axis) & 1) === 1);
    if (isFar.some((far, axis) => far && dimensions[axis] === 1)) continue;
    const start = triple((axis) => (isFar[axis] ? dimensions[axis] - 1 : 0));
    idOf(start);
    for (const along of [0, 1, 2].filter((axis) => !isFar[axis])) {
      const at = (step: number) => idOf(triple((axis) => (axis === along ? step : start[axis])));
      for (let step = 1; step < dimensions[along]; step++) ends.push(at(step - 1), at(step));
    }
  }
  return { indices, ends };
}

/** The world position of a corner, each of whose indices is 0 or 1. */
function cornerOf(grid: SingleGrid, index: Triple): Triple {
  if (grid.kind === 'image')
    return positionAt(
      affineOf(grid),
      triple((axis) => index[axis] * (grid.dimensions[axis] - 1)),
    );
  const intervals = intervalsOf(grid);
  return triple((axis) => intervals[axis][index[axis]]);
}

/**
 * The box around a dataset, as lines. It turns with an image, and follows the edges of a curvilinear block.
 *
 * @example
 * view(volume.contour(0.5)).add(volume.outline());
 */
export const outline = blockFilter({
  name: 'outline',
  doc: 'The box around a dataset, as lines. It turns with an image, and follows the edges of a curvilinear block.',
  parameters: {},
  reach: 'whole',
  workload: () => undefined,

  async run(input, { compute }) {
    const { grid } = input;
    const isFlat = (axis: number) =>
      isStructured(grid) ? grid.dimensions[axis] === 1 : intervalsOf(grid)[axis][0] === intervalsOf(grid)[axis][1];
    const size = grid.kind === 'curvilinear' ? grid.dimensions : triple((axis) => (isFlat(axis) ? 1 : 2));
    const { indices, ends } = pointCountOf(grid) > 0 ? boxOf(size) : { indices: [], ends: [] };
    const points =
      grid.kind === 'curvilinear'
        ? await pointsAt(
            compute,
            grid,
            compute.copyOf(Int32Array.from(indices, (index) => idAt(xyz(size), xyz(index)))),
          )
        : pointsFrom(compute, compute.copyOf(Float64Array.from(indices.flatMap((index) => cornerOf(grid, index)))));
    const lines =
      ends.length > 0
        ? { count: ends.length / 2, size: 2, connectivity: compute.copyOf(Uint32Array.from(ends)) }
        : undefined;
    const notes = indices.length > 0 ? undefined : input.notes;
    return { grid: { kind: 'polydata', points, lines }, fields: [], frame: input.frame, notes };
  },
});
