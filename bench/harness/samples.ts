// One gyroid on each kind of grid.
import { curvilinear, type Dataset, gyroid, polydata, rectilinear, unstructured } from 'isoflux';

/** The six tetrahedra around a voxel's long diagonal, by the voxel's corners. */
const TETRAHEDRA = [0, 1, 3, 7, 0, 3, 2, 7, 0, 2, 6, 7, 0, 6, 4, 7, 0, 4, 5, 7, 0, 5, 1, 7];
const HEXAHEDRON = [0, 1, 3, 2, 4, 5, 7, 6];

function cellsOf(size: number, corners: readonly number[]): Uint32Array {
  const steps = corners.map((corner) => (corner & 1) + size * (((corner >> 1) & 1) + size * (corner >> 2)));
  const ids = new Uint32Array(steps.length * (size - 1) ** 3);
  let at = 0;
  for (let row = 0; row < size * (size - 1); row++) {
    if (row % size === size - 1) continue;
    for (let x = 0; x < size - 1; x++) for (const step of steps) ids[at++] = row * size + x + step;
  }
  return ids;
}

export type SampleKind = 'image' | 'rectilinear' | 'curvilinear' | 'hexahedra' | 'tetrahedra' | 'triangles';

/** It spans about -3 to 3, with the point field `gyroid`. The triangles are a closed contour with the field `height`. */
export async function sample(kind: SampleKind, size: number): Promise<Dataset> {
  const volume = await gyroid({ size, k: Math.max(size / 64, 1) });
  if (kind === 'image') return volume;
  if (kind === 'triangles') {
    const surface = await volume.contour(0.1, { cap: true, normals: false }).clean();
    const points = Float32Array.from(await surface.points());
    const { connectivity } = await surface.cells();
    const height = Float32Array.from({ length: surface.pointCount }, (_, point) => points[3 * point + 2] / 2);
    return polydata({ points, polygons: { connectivity, size: 3 }, pointData: { height } });
  }
  const pointData = { gyroid: await volume.values() };
  if (kind === 'rectilinear') {
    const axis = Float64Array.from(
      { length: size },
      (_, at) => (3 * Math.sinh((2 * at) / (size - 1) - 1)) / Math.sinh(1),
    );
    return rectilinear({ x: axis, y: axis, z: axis, pointData });
  }
  const points = Float32Array.from(await volume.points());
  for (let at = 0; at < points.length; at += 3) points[at] += 0.2 * Math.sin(points[at + 1] + points[at + 2]);
  if (kind === 'curvilinear') return curvilinear({ dimensions: [size, size, size], points, pointData });
  return kind === 'hexahedra'
    ? unstructured({ points, cells: cellsOf(size, HEXAHEDRON), types: 'hexahedron', pointData })
    : unstructured({ points, cells: cellsOf(size, TETRAHEDRA), types: 'tetrahedron', pointData });
}
