import { fromFunction, polydata } from 'isoflux';
import { edgeFaults, meshOf } from '../support/meshes.ts';

export const ball = (size = 24) => fromFunction((x, y, z) => 0.8 - Math.hypot(x, y, z), { size }).contour(0);
export const torus = (size = 32) =>
  fromFunction((x, y, z) => 0.25 - Math.hypot(Math.hypot(x, y) - 0.6, z), { size }).contour(0);

export const fromMesh = ({ points, cells }, fields = {}) => polydata({ points, polygons: cells, ...fields });

export const isWatertight = (mesh) => Object.values(edgeFaults(mesh)).every((count) => count === 0);

/** Points less edges plus faces, for a closed mesh of triangles. */
export const eulerOf = ({ points, cells }) => points.length - cells.length / 2;

/** The polygons that `keeps` accepts by their points. */
export async function partOf(surface, keeps) {
  const mesh = await meshOf(await surface);
  return { ...mesh, cells: mesh.cells.filter((cell) => cell.every((id) => keeps(...mesh.points[id]))) };
}
