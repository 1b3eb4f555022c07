'use worklets';
// Marching cubes over the heights of a plane. The work grows with the size of a wall, and not of the volume.
// Each point of the wall owns the cut edges above it: the one along z, then those along x, then those along y.
import { allocateBlend } from '../../data/carry.ts';
import { CellType } from '../../data/cell-types.ts';
import { coordinatesOf, idAt, type LatticeCoordinates, pointAtIndex } from '../../data/coordinates.ts';
import type { ImageGrid, RectilinearGrid } from '../../data/grids.ts';
import { shapes } from '../../data/shapes.ts';
import type { Compute } from '../../device/compute.ts';
import { offsetIn, type Tally, tally } from '../../device/primitives/tally.ts';
import { type Inside, type Position, trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant, difference, i32 } from '../../worklet/intrinsics.ts';
import { mix, storeVec3 } from '../../worklet/vectors.ts';
import { CASE_ROW, caseTable } from '../cases.ts';
import type { Cut, CutRequest } from '../cut.ts';
import { depthAt, type Heights, heightsOf, inDataset } from './heights.ts';

/** An edge is one of four along z, two along x or two along y in its low bits, and then 1 if it is the upper one. */
const planeCases = caseTable(shapes[CellType.voxel]!, ([low, high]) => {
  const place = high - low === 4 ? low : high - low === 1 ? 4 + ((low >> 1) & 1) : 6 + (low & 1);
  return place | ((low >> 2) << 3);
});

/** The heights at a point of the wall and at the three beyond it. Past an edge of the wall they repeat. */
function heightsAround({ size, heights }: Inside<Heights>, id: number, { x, y }: Position): readonly number[] {
  const [alongX, alongY] = [x < size.x - 1 ? 1 : 0, y < size.y - 1 ? size.x : 0];
  return [heights[id], heights[id + alongX], heights[id + alongY], heights[id + alongX + alongY]];
}

const cutsUpright = ({ size }: Inside<Heights>, height: number): number => i32(height > 0 && height < size.z);

function forEachCutCell(
  { size }: Inside<Heights>,
  around: readonly number[],
  at: Position,
  visit: (z: number, row: number) => void,
) {
  const [a, b, c, d] = around;
  const end = at.x < size.x - 1 && at.y < size.y - 1 ? Math.min(Math.max(a, b, c, d), size.z - 1) : 0;
  const layer = (z: number) => i32(z >= a) | (i32(z >= b) << 1) | (i32(z >= c) << 2) | (i32(z >= d) << 3);
  for (let z = Math.max(Math.min(a, b, c, d) - 1, 0); z < end; z++)
    visit(z, constant(CASE_ROW) * (layer(z) | (layer(z + 1) << 4)));
}

const count = trustedWorklet(
  { plane: uniform<Heights>(), cases: 'gather', vertices: 'element', triangles: 'element' },
  ({ plane, cases, vertices, triangles }, id, at) => {
    const around = heightsAround(plane, id, at);
    vertices[id] = cutsUpright(plane, around[0]) + Math.abs(around[1] - around[0]) + Math.abs(around[2] - around[0]);
    let total = 0;
    forEachCutCell(plane, around, at, (_, row) => {
      total += cases[row];
    });
    triangles[id] = total;
  },
);

const placeVertices = trustedWorklet(
  {
    plane: uniform<Heights>(),
    coordinates: uniform<LatticeCoordinates>(),
    counts: uniform<Tally>(),
    points: 'scatter',
    from: 'scatter',
    to: 'scatter',
    weights: 'scatter',
  },
  ({ plane, coordinates, counts, points, from, to, weights }, id, at) => {
    const [here, besideX, besideY] = heightsAround(plane, id, at);
    let vertex = counts.offsets[id];
    const place = (z: number, dx: number, dy: number, dz: number) => {
      const [start, end] = [
        { ...at, z },
        { x: at.x + dx, y: at.y + dy, z: z + dz },
      ];
      const weight = difference(depthAt(plane, start), 0) / difference(depthAt(plane, start), depthAt(plane, end));
      const [first, second] = [inDataset(plane, start), inDataset(plane, end)];
      const [a, b] = [pointAtIndex(coordinates, first), pointAtIndex(coordinates, second)];
      storeVec3(points, vertex, weight === 1 ? b : mix(a, b, weight));
      if (weights) {
        from[vertex] = idAt(coordinates.size, first);
        to[vertex] = idAt(coordinates.size, second);
        weights[vertex] = weight;
      }
      vertex++;
    };
    if (cutsUpright(plane, here)) place(here - 1, 0, 0, 1);
    for (let z = Math.min(here, besideX); z < Math.max(here, besideX); z++) place(z, 1, 0, 0);
    for (let z = Math.min(here, besideY); z < Math.max(here, besideY); z++) place(z, 0, 1, 0);
  },
);

const connect = trustedWorklet(
  {
    plane: uniform<Heights>(),
    cells: uniform<Position>(),
    counts: uniform<Tally>(),
    cases: 'gather',
    connectivity: 'scatter',
    cellIds: 'scatter',
  },
  ({ plane, cells, counts, cases, connectivity, cellIds }, id, at) => {
    let triangle = offsetIn(counts, 1, id);
    if (triangle === offsetIn(counts, 1, id + 1)) return;
    const around = heightsAround(plane, id, at);
    const [a, b, c, d] = around;
    const startOf = (corner: number) => counts.offsets[id + (corner & 1) + (corner >> 1) * plane.size.x];
    const endOf = (corner: number) => counts.offsets[id + (corner & 1) + (corner >> 1) * plane.size.x + 1];
    // The id on each edge along z, and on those along x and y what it would be at z = 0.
    const bases = new Int32Array(8);
    for (let corner = 0; corner < 4; corner++) bases[corner] = startOf(corner);
    bases[4] = startOf(0) + cutsUpright(plane, a) - Math.min(a, b);
    bases[5] = startOf(2) + cutsUpright(plane, c) - Math.min(c, d);
    bases[6] = endOf(0) - Math.max(a, c);
    bases[7] = endOf(1) - Math.max(b, d);

    forEachCutCell(plane, around, at, (z, row) => {
      for (let entry = row + 1; entry <= row + cases[row]; entry++, triangle++) {
        for (let corner = 0; corner < 3; corner++) {
          const edge = cases[entry] >> (8 * (corner === 1 ? 1 : corner ^ (2 * plane.flipped)));
          connectivity[3 * triangle + corner] = bases[edge & 7] + (edge & 4 ? z + ((edge >> 3) & 1) : 0);
        }
        if (cellIds) cellIds[triangle] = idAt(cells, inDataset(plane, { ...at, z: z + i32(plane.step < 0) }));
      }
    });
  },
);

/** The grid has more than one point along each axis. */
export async function cutByPlane(
  compute: Compute,
  grid: ImageGrid | RectilinearGrid,
  knife: Parameters<typeof heightsOf>[2],
  needs: Pick<CutRequest, 'blend' | 'cellIds'>,
): Promise<Cut> {
  const plane = await heightsOf(compute, grid, knife);
  const [wall, cases] = [[plane.size.x, plane.size.y], planeCases()];
  const counts = await tally(compute, plane.heights.length, 2, ([vertices, triangles]) =>
    compute.map(count, wall, { plane, cases, vertices, triangles }),
  );
  const [vertices, triangles] = counts.totals;

  const coordinates = coordinatesOf(compute, grid);
  const points = compute.allocate('float32', 3 * vertices);
  const blend = needs.blend ? allocateBlend(compute, vertices, 'float32') : undefined;
  const { from, to, weights } = blend ?? {};
  await compute.map(placeVertices, wall, { plane, coordinates, counts, points, from, to, weights });

  const [x, y, z] = grid.dimensions.map((size) => size - 1);
  const connectivity = compute.allocate('uint32', 3 * triangles);
  const cellIds = needs.cellIds ? compute.allocate('int32', triangles) : undefined;
  await compute.map(connect, wall, { plane, cells: { x, y, z }, counts, cases, connectivity, cellIds });
  compute.drop(plane.heights, plane.terms, counts.offsets);
  return {
    points: { count: vertices, origin: coordinates.origin, offsets: points },
    cells: { count: triangles, size: 3, connectivity },
    blend,
    cellIds,
  };
}
