// A quick stand-in for a large surface: the points in each box of a lattice become one.
import { along, cross, triple, type Mesh } from '../../filters/scene/scene.ts';
import { forEachTriangle } from './mesh.ts';

/** Boxes along each axis. Three such indices fit exactly in a number. */
const LATTICE = 131_071;

export function facetCountOf({ triangles = new Uint32Array(), polygons = new Uint32Array() }: Mesh): number {
  let count = triangles.length / 3;
  for (let at = 0; at < polygons.length; at += polygons[at] + 1) count++;
  return count;
}

/** Keeps about `share` of the triangles. */
export function coarsen(mesh: Mesh, share: number): Mesh {
  const facets = facetCountOf(mesh);
  if (facets < 1000) return mesh;
  const { clusters, kept } = cluster(mesh.positions, Math.sqrt(areaOf(mesh) / (0.5 * share * facets)) * 1.2);

  const { vertices = [], lines = [] } = mesh;
  const triangles: number[] = [];
  const cells = Array.from({ length: vertices.length + lines.length / 2 }, (_, cell) => cell);
  forEachTriangle(mesh, (first, second, third, cell) => {
    const [a, b, c] = [clusters[first], clusters[second], clusters[third]];
    if (a === b || b === c || c === a) return;
    triangles.push(a, b, c);
    cells.push(cell);
  });
  return {
    origin: mesh.origin,
    positions: gather(mesh.positions, kept, 3),
    normals: mesh.normals && gather(mesh.normals, kept, 3),
    vertices: mesh.vertices?.map((id) => clusters[id]),
    lines: mesh.lines?.map((id) => clusters[id]),
    triangles: Uint32Array.from(triangles),
    pointShades: mesh.pointShades && gather(mesh.pointShades, kept, 1),
    cellShades: mesh.cellShades && gather(mesh.cellShades, cells, 1),
  };
}

/** Estimated from some of the triangles. */
function areaOf(mesh: Mesh): number {
  const EVERY = 61;
  const point = (id: number) => triple((axis) => mesh.positions[3 * id + axis]);
  let area = 0;
  forEachTriangle(mesh, (a, b, c, cell) => {
    if (cell % EVERY !== 0) return;
    area += Math.hypot(...cross(along(point(b), point(a), -1), along(point(c), point(a), -1))) / 2 || 0;
  });
  return EVERY * area;
}

/** Each point's cluster, and each cluster's first point. */
function cluster(positions: Float32Array, size: number): { clusters: Uint32Array; kept: number[] } {
  const clusters = new Uint32Array(positions.length / 3);
  const kept: number[] = [];
  const byBox = new Map<number, number>();
  const boxOf = (at: number) => Math.floor((positions[at] - positions[at % 3]) / size);
  let lastBox: number | undefined;
  for (let id = 0; id < clusters.length; id++) {
    const box = boxOf(3 * id) + LATTICE * (boxOf(3 * id + 1) + LATTICE * boxOf(3 * id + 2));
    let found = box === lastBox ? clusters[id - 1] : byBox.get(box);
    if (found === undefined) byBox.set(box, (found = kept.push(id) - 1));
    clusters[id] = found;
    lastBox = box;
  }
  return { clusters, kept };
}

function gather<A extends Float32Array | Int8Array>(values: A, ids: number[], size: number): A {
  const gathered = new (values.constructor as new (length: number) => A)(size * ids.length);
  for (let at = 0; at < gathered.length; at++) gathered[at] = values[size * ids[Math.floor(at / size)] + (at % size)];
  return gathered;
}
