'use worklets';
// Pass 5: the triangles, segments or vertices.
import type { Coordinates } from '../../data/coordinates.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { offsetIn } from '../../device/primitives/tally.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant } from '../../worklet/intrinsics.ts';
import { piecesOf } from '../cases.ts';
import type { Cut } from '../cut.ts';
import type { CutCells } from './cases.ts';
import { counted, type CountedCells, type Isovalue, placeVertices, shareVertices } from './edges.ts';
import { FIRST_EDGE, ROW, tablesOf } from './recipes.ts';

/** The types of a vertex, a line and a triangle are 1, 3 and 5. */
export const simplexOf = <Node>(nodes: readonly Node[]) => ({ type: 2 * nodes.length - 1, nodes });

export const surfaceTables = tablesOf((shape, above) => piecesOf(shape, above).map(simplexOf), { mirrors: true });

const connectPieces = trustedWorklet(
  {
    cells: uniform<CountedCells>(),
    size: 'constant',
    onEdges: 'gather',
    owners: 'gather',
    connectivity: 'scatter',
    cellIds: 'scatter',
  },
  ({ cells: { table, rows, ids, counts }, size, onEdges, owners, connectivity, cellIds }, item) => {
    const row = rows[item];
    const edges = offsetIn(counts, constant(ROW.edges), item) - constant(FIRST_EDGE);
    const first = offsetIn(counts, constant(ROW.pieces), item);
    const end = first + table[row + constant(ROW.pieces)];
    let entry = row + constant(ROW.first) + table[row + constant(ROW.edges)];
    for (let piece = first; piece < end; piece++, entry += 2 + size) {
      for (let corner = 0; corner < size; corner++)
        connectivity[size * piece + corner] = onEdges[edges + table[entry + 2 + corner]];
      if (cellIds) cellIds[piece] = owners ? owners[ids[item]] : ids[item];
    }
  },
);

export interface Generation {
  readonly coordinates: Coordinates;
  /** How many points each piece has. */
  readonly size: number;
  readonly cellIds: boolean;
  readonly field?: Isovalue;
}

/** Where the cells are faces of the input's cells, `owners` has the cell of each. */
export type Group = CutCells & { readonly owners?: Column<'int32'> };

/** One surface from groups of cells on the same points. Their ids and rows are used up. */
export async function generate(compute: Compute, groups: readonly Group[], generation: Generation): Promise<Cut> {
  const { coordinates, size, field } = generation;
  const pointCount =
    'offsets' in coordinates
      ? coordinates.offsets.length / 3
      : coordinates.size.x * coordinates.size.y * coordinates.size.z;
  const all: CountedCells[] = [];
  for (const group of groups) all.push(await counted(compute, group, ROW.pieces + 1));
  const { blend, onEdges } = await shareVertices(compute, all, pointCount, field);

  const count = all.reduce((sum, { counts }) => sum + counts.totals[ROW.pieces], 0);
  const connectivity = compute.allocate('uint32', size * count);
  const cellIds = generation.cellIds ? compute.allocate('int32', count) : undefined;
  let first = 0;
  for (const [at, cells] of all.entries()) {
    await compute.map(connectPieces, cells.rows.length, {
      cells,
      size,
      onEdges: onEdges[at],
      owners: groups[at].owners,
      connectivity: connectivity.slice(size * first),
      cellIds: cellIds?.slice(first),
    });
    first += cells.counts.totals[ROW.pieces];
    compute.drop(cells.ids, cells.rows, cells.counts.offsets);
  }
  compute.drop(...onEdges);

  const vertices = blend.weights.length;
  const offsets = compute.allocate('float32', 3 * vertices);
  await compute.map(placeVertices, vertices, { coordinates, ...blend, points: offsets });
  const points = { count: vertices, origin: coordinates.origin, offsets };
  return { points, cells: { count, size, connectivity }, blend, cellIds };
}
