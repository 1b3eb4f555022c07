// Polydata as the triangles and segments that geometry formats hold.
import earcut from 'earcut';
import { startsOf } from '../../data/build/cell-lists.ts';
import type { Data } from '../../data/data.ts';
import { ghostFlagsOf, SKIPPED } from '../../data/ghosts.ts';
import { polyCellKinds, type PolyGrid } from '../../data/grids.ts';
import { Growing } from '../assemble/id-lists.ts';

export function asSurface(data: Data, format: string): Data<PolyGrid> {
  const { kind } = data.grid;
  if (kind === 'polydata') return data as Data<PolyGrid>;
  const advice = kind === 'multiblock' ? '.merge().surface()' : '.surface()';
  throw new Error(`${format} holds a surface, and this dataset is ${kind}. Save its ${advice}.`);
}

/** Visits the cells of one kind that are not hidden. A cell's ids run from `start` up to `end`. */
export function eachCell(
  data: Data<PolyGrid>,
  kind: (typeof polyCellKinds)[number],
  visit: (ids: Uint32Array, start: number, end: number, cell: number) => void,
): void {
  const cells = data.grid[kind];
  if (!cells) return;
  const first = polyCellKinds
    .slice(0, polyCellKinds.indexOf(kind))
    .reduce((sum, other) => sum + (data.grid[other]?.count ?? 0), 0);
  const [ids, startOf, flags] = [cells.connectivity.view(), startsOf(cells), ghostFlagsOf(data, 'cell')?.view()];
  for (let cell = 0; cell < cells.count; cell++) {
    if (!flags || !(Number(flags[first + cell]) & SKIPPED.cell))
      visit(ids, startOf(cell), startOf(cell + 1), first + cell);
  }
}

/** Visits each triangle of each strip, with every second one turned so that all face the same way. */
export const eachStripTriangle = (data: Data<PolyGrid>, visit: (corners: number[], cell: number) => void): void =>
  eachCell(data, 'strips', (ids, start, end, cell) => {
    for (let at = start; at + 2 < end; at++) {
      const odd = (at - start) % 2;
      visit([ids[at + odd], ids[at + 1 - odd], ids[at + 2]], cell);
    }
  });

/** Two ids for each segment of each line. */
export function segmentsOf(data: Data<PolyGrid>): Uint32Array {
  const segments = new Growing(Uint32Array);
  eachCell(data, 'lines', (ids, start, end) => {
    for (let at = start; at + 1 < end; at++) {
      segments.push(ids[at]);
      segments.push(ids[at + 1]);
    }
  });
  return segments.values;
}

/** Three ids for each triangle of the polygons and strips. */
export function trianglesOf(data: Data<PolyGrid>): Uint32Array {
  const { polygons, strips, points } = data.grid;
  if (polygons?.size === 3 && !strips && !ghostFlagsOf(data, 'cell'))
    return polygons.connectivity.view().subarray(0, 3 * polygons.count);
  const triangles = new Growing(Uint32Array);
  const add = (corners: Iterable<number>): void => {
    for (const id of corners) triangles.push(id);
  };
  const positions = points.offsets.view();
  eachCell(data, 'polygons', (ids, start, end) => add(cut(ids.subarray(start, end), positions)));
  eachStripTriangle(data, add);
  return triangles.values;
}

/** A polygon may be concave. It is cut as seen along the axis that it faces most. */
function cut(ids: Uint32Array, positions: Float32Array): Iterable<number> {
  if (ids.length === 3) return ids;
  const along = (corner: number, axis: number): number =>
    positions[3 * ids[corner % ids.length] + (axis % 3)] - positions[3 * ids[0] + (axis % 3)];
  const areas = [0, 1, 2].map((axis) =>
    ids.reduce(
      (sum, _, at) =>
        sum + along(at, axis + 1) * along(at + 1, axis + 2) - along(at, axis + 2) * along(at + 1, axis + 1),
      0,
    ),
  );
  const axis = areas.reduce((best, area, at) => (Math.abs(area) > Math.abs(areas[best]) ? at : best), 0);
  // The triangles come out anticlockwise, so the view is mirrored where the polygon is not.
  const corners = earcut(
    [...ids.keys()].flatMap((at) => [Math.sign(areas[axis]) * along(at, axis + 1), along(at, axis + 2)]),
  );
  return corners.map((corner) => ids[corner]);
}
