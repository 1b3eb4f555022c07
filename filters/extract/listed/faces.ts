'use worklets';
// The faces of listed cells: their points, their keys, and which way they face.
import { CellType } from '../../data/cell-types.ts';
import { type Coordinates, pointAt } from '../../data/coordinates.ts';
import type { UnstructuredGrid } from '../../data/grids.ts';
import { faceCountOf, faceOf, rankOfType } from '../../data/shapes.ts';
import { type Cell, cellAt, type CellRun, listAt } from '../../data/topology.ts';
import { i32 } from '../../worklet/intrinsics.ts';
import { add, multiply, subtract, type Vec3, vec3 } from '../../worklet/lanes.ts';
import { cross, dot } from '../../worklet/vectors.ts';
import { scramble } from '../equal-keys.ts';
import { type Ids, inside, type List } from '../lists.ts';

export interface Mesh {
  readonly run: CellRun;
  readonly coordinates: Coordinates;
  readonly table: Ids;
  readonly polyhedra?: UnstructuredGrid['polyhedra'];
  /** Whether some cells are of the type polygon, which has no shape in the table. */
  readonly hasPolygons: boolean;
}

/** A triangle, a quad or a polygon is its own one face. */
export function faceCountAt({ run, table, polyhedra, hasPolygons }: Mesh, id: number): number {
  const { type } = cellAt(inside(run), id);
  if (polyhedra && type === CellType.polyhedron) return listAt(inside(polyhedra.cellFaces), id).size;
  return hasPolygons && type === CellType.polygon ? 1 : faceCountOf(inside(table), type);
}

export function faceAt({ run, table, polyhedra, hasPolygons }: Mesh, id: number, rank: number): List {
  const cell = cellAt(inside(run), id);
  const side = faceOf(inside(table), cell.type, polyhedra && cell.type === CellType.polyhedron ? 0 : rank);
  const isPolygon = hasPolygons && cell.type === CellType.polygon;
  const own = {
    size: isPolygon ? cell.size : side.size,
    point: (at: number) => cell.point(isPolygon ? at : side.corner(at)),
  };
  if (!polyhedra) return own;
  const isListed = cell.type === CellType.polyhedron;
  const listed = listAt(inside(polyhedra.faces), isListed ? listAt(inside(polyhedra.cellFaces), id).point(rank) : 0);
  return { size: isListed ? listed.size : own.size, point: (at) => (isListed ? listed.point(at) : own.point(at)) };
}

export const isSolid = ({ run }: Mesh, id: number): boolean => rankOfType(cellAt(inside(run), id).type) === 3;

/**
 * The same for faces with the same points, in any order. A quad with a repeated point has the key of a triangle, and
 * a face that has collapsed to a line has none.
 */
export function keyOf(face: List, mayBeLong: boolean): readonly number[] {
  const [a, b, c, d] = [face.point(0), face.point(1), face.point(2), face.point(face.size - 1)];
  let least = Math.min(Math.min(a, b), Math.min(c, d));
  let most = Math.max(Math.max(a, b), Math.max(c, d));
  const [p, q] = [Math.max(Math.min(a, b), Math.min(c, d)), Math.min(Math.max(a, b), Math.max(c, d))];
  const [low, high] = [Math.min(p, q), Math.max(p, q)];
  let [second, third] = [low > least ? low : high, high < most ? high : low];
  if (mayBeLong && face.size > 4) {
    [second, third] = [0, 0];
    for (let at = 0; at < face.size; at++) {
      const point = face.point(at);
      [least, most] = [Math.min(least, point), Math.max(most, point)];
      second += scramble(scramble(point));
      third ^= scramble(scramble(~point));
    }
  } else if (second === least || second === most) least = -1;
  return [least, second, third, most];
}

/** Twice the area along the normal, and the centre. Both are measured from `base`. */
function measure(face: List, coordinates: Coordinates, base: Vec3): { area: Vec3; centre: Vec3 } {
  const from = (at: number) => subtract(pointAt(inside(coordinates), face.point(at)), base);
  const first = from(0);
  let last = from(1);
  let [area, sum] = [vec3(0), add(first, last)];
  for (let at = 2; at < face.size; at++) {
    const next = from(at);
    area = add(area, cross(subtract(last, first), subtract(next, first)));
    sum = add(sum, next);
    last = next;
  }
  return { area, centre: multiply(sum, 1 / face.size) };
}

function centreOf(cell: Cell, coordinates: Coordinates, base: Vec3): Vec3 {
  let sum = vec3(0);
  for (let at = 0; at < cell.size; at++) sum = add(sum, subtract(pointAt(inside(coordinates), cell.point(at)), base));
  return multiply(sum, 1 / cell.size);
}

/** Whether a face of a solid cell is wound towards the inside of it. */
export function facesInwards(mesh: Mesh, id: number, rank: number): boolean {
  const { coordinates } = mesh;
  const cell = cellAt(inside(mesh.run), id);
  const base = pointAt(inside(coordinates), cell.point(0));
  if (mesh.polyhedra && cell.type === CellType.polyhedron) {
    // A concave cell's centre tells nothing, but its volume does if the faces agree: then their edges cancel.
    let [volume, unpaired] = [0, i32(0)];
    for (let other = 0; other < faceCountAt(mesh, id); other++) {
      const face = faceAt(mesh, id, other);
      const { area, centre } = measure(face, coordinates, base);
      volume += dot(area, centre);
      for (let at = 0; at < face.size; at++) {
        const [from, to] = [face.point(at), face.point(at + 1 < face.size ? at + 1 : 0)];
        unpaired += scramble(scramble(from) + to) - scramble(scramble(to) + from);
      }
    }
    if (unpaired === 0) return volume < 0;
  }
  const { area, centre } = measure(faceAt(mesh, id, rank), coordinates, base);
  return dot(area, subtract(centre, centreOf(cell, coordinates, base))) < 0;
}
