// From the library's polydata to a mesh that outlives it.
import { affineOf, positionAt } from '../../filters/data/affine.ts';
import { boundsOf } from '../../filters/data/bounds.ts';
import type { Data } from '../../filters/data/data.ts';
import { cellCountOf, type CellList, type PolyGrid } from '../../filters/data/grids.ts';
import { triple, type Mesh } from '../../filters/scene/scene.ts';
import { spareArray, spareCopy } from '../wire/spares.ts';

interface Pieces {
  ids: Uint32Array | undefined;
  /** The cell that each piece came from. */
  owners(): Uint32Array;
}

export interface DrawnMesh {
  mesh: Mesh;
  /** The dataset's cell for each of the mesh's. */
  cellIds: () => Uint32Array;
}

export async function meshOf({ grid, fields }: Data<PolyGrid>, pointsOnly: boolean): Promise<DrawnMesh> {
  const mesh: Mesh = { origin: [...grid.points.origin], positions: spareCopy(await grid.points.offsets.read()) };
  if (pointsOnly || cellCountOf(grid) === 0) {
    return { mesh: { ...mesh, vertices: countFrom(0, grid.points.count) }, cellIds: () => new Uint32Array() };
  }

  const normals = fields.find(
    (field) => field.role === 'normals' && field.association === 'point' && field.components === 3,
  );
  if (normals?.column.type.startsWith('float'))
    mesh.normals = packNormals((await normals.column.read()) as Float32Array);

  const firstLine = grid.vertices?.count ?? 0;
  const firstPolygon = firstLine + (grid.lines?.count ?? 0);
  const firstStrip = firstPolygon + (grid.polygons?.count ?? 0);
  const allTriangles = grid.polygons?.size === 3;
  const vertices = await runsOf(grid.vertices, 1, 0);
  const lines = await runsOf(grid.lines, 2, firstLine);
  const triangles = await runsOf(allTriangles ? grid.polygons : undefined, 3, firstPolygon);
  const strips = await runsOf(grid.strips, 3, firstStrip);
  const polygons = await polygonsOf(allTriangles ? undefined : grid.polygons, firstPolygon);
  return {
    mesh: {
      ...mesh,
      vertices: vertices.ids,
      lines: lines.ids,
      triangles: join([triangles.ids, strips.ids]),
      polygons: polygons.ids,
    },
    cellIds: () => join([vertices, lines, triangles, strips, polygons].map((pieces) => pieces.owners()))!,
  };
}

/** A byte for each component is within half a degree, and a quarter of the size. */
function packNormals(normals: Float32Array): Int8Array {
  const packed = spareArray(Int8Array, normals.length);
  for (let at = 0; at < normals.length; at += 3) {
    const x = normals[at];
    const y = normals[at + 1];
    const z = normals[at + 2];
    const scale = 127 / Math.sqrt(x * x + y * y + z * z);
    // Rounds, without the cost of Math.round.
    packed[at] = ((x * scale + 256.5) | 0) - 256;
    packed[at + 1] = ((y * scale + 256.5) | 0) - 256;
    packed[at + 2] = ((z * scale + 256.5) | 0) - 256;
  }
  return packed;
}

const NONE: Pieces = { ids: undefined, owners: () => new Uint32Array() };
const countFrom = (first: number, count: number) => new Uint32Array(count).map((_, index) => first + index);

async function readCells(list: CellList): Promise<{ ids: Uint32Array; startOf: (cell: number) => number }> {
  const offsets = await list.offsets?.read();
  return { ids: await list.connectivity.read(), startOf: (cell) => (offsets ? offsets[cell] : cell * list.size!) };
}

/** Every run of `size` consecutive points within a cell: the segments of a polyline, or the triangles of a strip. */
async function runsOf(list: CellList | undefined, size: number, firstCell: number): Promise<Pieces> {
  if (!list?.count) return NONE;
  const { ids, startOf } = await readCells(list);
  if (list.size === size) return { ids: spareCopy(ids), owners: () => countFrom(firstCell, list.count) };
  const runs = new Uint32Array(size * ids.length);
  const owners = new Uint32Array(ids.length);
  let count = 0;
  for (let cell = 0; cell < list.count; cell++) {
    const start = startOf(cell);
    for (let at = start; at + size <= startOf(cell + 1); at++, count++) {
      // Every other triangle of a strip is wound backwards.
      const reversed = size === 3 && (at - start) % 2 === 1;
      for (let corner = 0; corner < size; corner++)
        runs[size * count + corner] = ids[at + (reversed ? 2 - corner : corner)];
      owners[count] = firstCell + cell;
    }
  }
  return { ids: count > 0 ? runs.slice(0, size * count) : undefined, owners: () => owners.subarray(0, count) };
}

async function polygonsOf(list: CellList | undefined, firstCell: number): Promise<Pieces> {
  if (!list?.count) return NONE;
  const { ids, startOf } = await readCells(list);
  const polygons = new Uint32Array(list.count + startOf(list.count) - startOf(0));
  for (let cell = 0, next = 0; cell < list.count; cell++) {
    const [start, end] = [startOf(cell), startOf(cell + 1)];
    polygons[next++] = end - start;
    for (let at = start; at < end; at++) polygons[next++] = ids[at];
  }
  return { ids: polygons, owners: () => countFrom(firstCell, list.count) };
}

function join(arrays: (Uint32Array | undefined)[]): Uint32Array | undefined {
  const present = arrays.filter((array) => array !== undefined);
  if (present.length < 2) return present[0];
  const joined = new Uint32Array(present.reduce((length, array) => length + array.length, 0));
  present.reduce((offset, array) => (joined.set(array, offset), offset + array.length), 0);
  return joined;
}

/** Calls `visit` with each triangle of the mesh's surface, and the number of its cell within the mesh. */
export function forEachTriangle(mesh: Mesh, visit: (a: number, b: number, c: number, cell: number) => void): void {
  const { vertices = [], lines = [], triangles = [], polygons = [] } = mesh;
  let cell = vertices.length + lines.length / 2;
  for (let at = 0; at < triangles.length; at += 3) visit(triangles[at], triangles[at + 1], triangles[at + 2], cell++);
  for (let at = 0; at < polygons.length; at += polygons[at] + 1, cell++) {
    for (let corner = 2; corner < polygons[at]; corner++) {
      visit(polygons[at + 1], polygons[at + corner], polygons[at + corner + 1], cell);
    }
  }
}

/** The edges of an image, which may be rotated, or of any other dataset's bounds. */
export function outlineOf({ grid }: Data): Mesh {
  const bounds = boundsOf(grid);
  const corners = Array.from({ length: 8 }, (_, corner) => triple((axis) => (corner >> axis) & 1)).map((side) =>
    grid.kind === 'image'
      ? positionAt(
          affineOf(grid),
          triple((axis) => side[axis] * (grid.dimensions[axis] - 1)),
        )
      : triple((axis) => bounds[2 * axis + side[axis]]),
  );
  const [origin] = corners;
  const edges = corners.flatMap((_, from) => [1, 2, 4].flatMap((bit) => (from & bit ? [] : [from, from | bit])));
  const positions = Float32Array.from(corners.flatMap((corner) => triple((axis) => corner[axis] - origin[axis])));
  return { origin: [...origin], positions, lines: Uint32Array.from(edges) };
}
