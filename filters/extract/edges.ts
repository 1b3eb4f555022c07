'use worklets';
import { idAt, xyz } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { cellDimensionsOf, isStructured, type PolyGrid, product, type StructuredGrid, triple } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { blockFilter } from '../graph/plugin.ts';
import { linearCellsOf } from '../subdivide/quadratic.ts';
import { type Position, trustedWorklet, uniform } from '../worklet/define.ts';
import { geometryWorkload, withoutGhosts } from './extract.ts';
import { segmentsOf } from './listed/segments.ts';
import { dataOn, hasCellData, pointsAt, type Subset, usedPoints } from './subset.ts';
import { withoutSeams } from './weld.ts';

const connectAlongAxis = trustedWorklet(
  {
    points: uniform<Position>(),
    cells: uniform<Position>(),
    axis: 'number',
    stride: 'number',
    ends: 'element',
    cellIds: 'element',
  },
  ({ points, cells, axis, stride, ends, cellIds }, i, at) => {
    ends[2 * i] = idAt(points, at);
    ends[2 * i + 1] = idAt(points, at) + stride;
    const first = (index: number, along: number) => Math.max(index - (axis === along ? 0 : 1), 0);
    if (cellIds) cellIds[i] = idAt(cells, { x: first(at.x, 0), y: first(at.y, 1), z: first(at.z, 2) });
  },
);

/** The edges of a whole structured grid follow from its size. */
async function gridLines(compute: Compute, input: Data<StructuredGrid>): Promise<Subset<PolyGrid>> {
  const { grid } = input;
  const [nx, ny] = grid.dimensions;
  const shapes = triple((axis) => triple((other) => Math.max(grid.dimensions[other] - +(other === axis), 0)));
  const count = shapes.reduce((sum, shape) => sum + product(shape), 0);
  const connectivity = compute.allocate('uint32', 2 * count);
  const cellIds = hasCellData(input) ? compute.allocate('int32', count) : undefined;
  const sizes = { points: xyz(grid.dimensions), cells: xyz(cellDimensionsOf(grid)) };
  let start = 0;
  for (const [axis, shape] of shapes.entries()) {
    const out = { ends: connectivity.slice(2 * start), cellIds: cellIds?.slice(start) };
    await compute.map(connectAlongAxis, shape, { ...sizes, axis, stride: [1, nx, nx * ny][axis], ...out });
    start += product(shape);
  }
  const lines = count > 0 ? { count, size: 2, connectivity } : undefined;
  return { grid: { kind: 'polydata', points: await pointsAt(compute, grid), lines }, cellIds };
}

/**
 * Every edge of every cell, once, as lines.
 *
 * @example
 * const wireframe = await mesh.surface().edges();
 */
export const edges = blockFilter({
  name: 'edges',
  doc: 'Every edge of every cell, once, as lines.',
  parameters: {},
  reach: 'whole',
  workload: (input) => geometryWorkload(isStructured(input.grid) ? 5 : 60)(input),

  async run(given, { compute }) {
    const input = await linearCellsOf(compute, await withoutGhosts(compute, await withoutSeams(compute, given)));
    if (isStructured(input.grid))
      return dataOn(compute, input, await gridLines(compute, input as Data<StructuredGrid>));
    const { list, cellIds } = await segmentsOf(compute, input.grid);
    const { points, pointIds } = await usedPoints(compute, input.grid, [list]);
    const grid = { kind: 'polydata', points, lines: list.count > 0 ? list : undefined } as const;
    const result = await dataOn(compute, input, { grid, pointIds, cellIds });
    return list.count > 0 ? result : { ...result, notes: [...(given.notes ?? []), 'Empty: no cell has an edge.'] };
  },
});
