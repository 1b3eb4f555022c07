// Flying Edges (Schroeder, Maynard and Geveci, 2015) on bit masks, for structured grids.
import { allocateBlend } from '../../data/carry.ts';
import type { Data } from '../../data/data.ts';
import { ghostFlagsOf } from '../../data/ghosts.ts';
import type { StructuredGrid } from '../../data/grids.ts';
import { floatTypeFor } from '../../data/scalars.ts';
import type { Compute } from '../../device/compute.ts';
import { levelOf } from '../crossing.ts';
import type { Cut, CutRequest } from '../cut.ts';
import { handednessOf } from '../handedness.ts';
import { classify, withoutInvalidCells } from './classify.ts';
import { count } from './count.ts';
import { listBlends, listEdges } from './edges.ts';
import { type Lattice, latticeOf } from './lattice.ts';
import { connectPieces } from './pieces.ts';
import { placeVertices } from './vertices.ts';
import { casesFor } from './words.ts';

const STAYS_IN_CACHE = 4 * 2 ** 20;

/** Spares each triangle of a curvilinear grid a look at its cell's corners. */
async function withHandedness(compute: Compute, grid: StructuredGrid, lattice: Lattice): Promise<Lattice> {
  const { coordinates, rank } = lattice;
  if (coordinates.kind !== 'curvilinear' || rank < 3) return lattice;
  const { ofAll } = await handednessOf(compute, grid, coordinates);
  return { ...lattice, coordinates: { ...coordinates, mirrored: ofAll } };
}

export async function flyingEdges(compute: Compute, input: Data<StructuredGrid>, request: CutRequest): Promise<Cut> {
  const { values, value } = request;
  const lattice = await withHandedness(compute, input.grid, latticeOf(compute, input.grid, request.cap));
  const level = levelOf(values.type, value);
  const { rank } = lattice;

  const totals = compute.zeros('int32', 3);
  let grid = await classify(compute, lattice, values, value, totals.slice(2));
  let counts = await count(compute, grid, totals);
  const hasNaN = counts.metNaN;
  const flags = { pointFlags: ghostFlagsOf(input, 'point'), cellFlags: ghostFlagsOf(input, 'cell') };
  if (hasNaN || flags.pointFlags || flags.cellFlags) {
    compute.drop(counts.vertices.offsets);
    grid = await withoutInvalidCells(compute, grid, lattice, values, flags);
    counts = await count(compute, grid, totals);
  }
  const { vertices, pieces } = counts;

  const connectivity = compute.allocate('uint32', rank * pieces.total);
  const cellIds = request.cellIds ? compute.allocate('int32', pieces.total) : undefined;
  await compute.map(connectPieces, pieces.items, {
    grid,
    lattice,
    pieces,
    cases: casesFor(rank),
    vertexOffsets: vertices.offsets,
    connectivity,
    cellIds,
  });

  const points = compute.allocate('float32', 3 * vertices.total);
  const edges = points.as('int32');
  await compute.map(listEdges, vertices.items, { grid, vertices, edges });
  compute.drop(grid.above, grid.validCells, grid.validEdges, vertices.offsets);

  const blend = request.blend ? allocateBlend(compute, vertices.total, floatTypeFor(values)) : undefined;
  if (blend) await compute.map(listBlends, vertices.total, { lattice, level, values, edges, ...blend });
  const normals = request.normals && rank === 3 ? compute.allocate('float32', points.length) : undefined;
  await compute.map(placeVertices, vertices.total, {
    lattice,
    level,
    values,
    hasNaN,
    isWide: values.type.endsWith('64'),
    readsAhead: compute.deviceName === 'workers' && values.byteLength > STAYS_IN_CACHE,
    edges,
    points,
    normals,
  });
  return {
    points: { count: vertices.total, origin: lattice.coordinates.origin, offsets: points },
    cells: { count: pieces.total, size: rank, connectivity },
    normals,
    blend,
    cellIds,
  };
}
