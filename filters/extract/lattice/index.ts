// Cells or external faces of a structured volume, on bit masks. Point ids come from counting bits: no map is kept.
import { CellType } from '../../data/cell-types.ts';
import { coordinatesOf } from '../../data/coordinates.ts';
import type { Data } from '../../data/data.ts';
import type { StructuredGrid } from '../../data/grids.ts';
import type { Compute } from '../../device/compute.ts';
import { take } from '../../device/primitives/copy.ts';
import type { Marks } from '../marks.ts';
import { hasCellData, type Subset } from '../subset.ts';
import { classify, wordGridOf } from './classify.ts';
import { count } from './count.ts';
import { connectFaces, connectHexahedra, placePoints } from './generate.ts';

/** The marked cells, or with `covering`, their faces that none of those cells covers. */
export async function extractFromVolume(
  compute: Compute,
  input: Data<StructuredGrid>,
  marks: Marks,
  covering?: Marks,
): Promise<Subset> {
  const { grid } = input;
  const kept = await classify(compute, grid, marks);
  const solid = covering === marks ? kept : covering && (await classify(compute, grid, covering));
  const cells = { size: wordGridOf(grid), kept, solid };
  const job = { ...cells, ...(await count(compute, cells)), coordinates: coordinatesOf(compute, grid) };

  const size = solid ? 4 : 8;
  const list = { count: job.pieces.total, size, connectivity: compute.allocate('uint32', size * job.pieces.total) };
  const cellIds = hasCellData(input) ? compute.allocate('int32', list.count) : undefined;
  await compute.map(solid ? connectFaces : connectHexahedra, job.pieces.items, { job, ...list, cellIds });
  compute.drop(kept, solid);

  const pointIds = compute.allocate('int32', job.points.total);
  const offsets = compute.allocate('float32', 3 * pointIds.length);
  await compute.map(placePoints, job.points.items, { job, offsets, pointIds });
  compute.drop(job.used, job.points.offsets);
  const exact = 'points' in grid && grid.points.exact ? await take(compute, grid.points.exact, pointIds, 3) : undefined;
  const points = { count: pointIds.length, origin: job.coordinates.origin, offsets, exact };

  const types = CellType.hexahedron;
  return {
    grid: solid
      ? { kind: 'polydata', points, ...(list.count > 0 && { polygons: list }) }
      : { kind: 'unstructured', points, cells: list, types, distinctTypes: list.count > 0 ? [types] : [] },
    pointIds,
    cellIds,
  };
}
