'use worklets';
// Normals for marching cubes: from the gradient in a structured volume, and elsewhere from the triangles.
import type { Blend } from '../data/carry.ts';
import { indexOf } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import type { PolyGrid, StructuredGrid } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { atomicExchange, f32, i32 } from '../worklet/intrinsics.ts';
import { multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cross, directionOr, loadVec3, storeVec3 } from '../worklet/vectors.ts';
import { withNormals } from './cut.ts';
import { type Lattice, latticeOf } from './flying-edges/lattice.ts';
import { normalOf } from './flying-edges/vertices.ts';

/** Chains each point's corners together. Corner `k` of triangle `t` is `4t + k + 1`, and 0 ends a chain. */
const measureTriangles = trustedWorklet(
  { positions: 'gather', connectivity: 'gather', lastCorners: 'scatter', earlier: 'scatter', areas: 'scatter' },
  ({ positions, connectivity, lastCorners, earlier, areas }, triangle) => {
    const pointAt = (corner: number) => i32(connectivity[3 * triangle + corner]);
    const [a, b, c] = [
      loadVec3(positions, pointAt(0)),
      loadVec3(positions, pointAt(1)),
      loadVec3(positions, pointAt(2)),
    ];
    storeVec3(areas, triangle, cross(subtract(b, a), subtract(c, a)));
    for (let corner = 0; corner < 3; corner++)
      earlier[3 * triangle + corner] = atomicExchange(lastCorners, pointAt(corner), 4 * triangle + corner + 1);
  },
);

const sumAroundPoints = trustedWorklet(
  { lastCorners: 'element', earlier: 'gather', areas: 'gather', normals: 'element' },
  ({ lastCorners, earlier, areas, normals }, point) => {
    const forEachArea = (visit: (area: Vec3) => void) => {
      for (let link = lastCorners[point] - 1; link >= 0; link = earlier[link - (link >> 2)] - 1)
        visit(loadVec3(areas, link >> 2));
    };
    let largest = f32(1e-30);
    forEachArea(({ x, y, z }) => {
      largest = Math.max(largest, Math.abs(x) + Math.abs(y) + Math.abs(z));
    });
    // The order of a chain depends on the threads, and a sum of whole numbers does not depend on its order.
    let [x, y, z] = [0, 0, 0];
    forEachArea((area) => {
      const scaled = multiply(area, 2 ** 22 / largest);
      [x, y, z] = [x + i32(scaled.x), y + i32(scaled.y), z + i32(scaled.z)];
    });
    storeVec3(
      normals,
      point,
      directionOr(vec3(f32(x), f32(y), f32(z)), () => vec3(0, 0, 1)),
    );
  },
);

/** The mean of the triangles around each point, weighted by their areas. */
export async function withMeanNormals(compute: Compute, surface: Data<PolyGrid>): Promise<Data<PolyGrid>> {
  const { points, polygons } = surface.grid;
  if (!polygons) return surface;
  const { connectivity, count } = polygons;
  const chains = {
    lastCorners: compute.zeros('int32', points.count),
    earlier: compute.allocate('int32', 3 * count),
    areas: compute.allocate('float32', 3 * count),
  };
  await compute.map(measureTriangles, count, { positions: points.offsets, connectivity, ...chains });
  const normals = compute.allocate('float32', 3 * points.count);
  await compute.map(sumAroundPoints, points.count, { ...chains, normals });
  return withNormals(surface, normals);
}

const followGradient = trustedWorklet(
  {
    lattice: uniform<Lattice>(),
    values: 'gather',
    from: 'element',
    to: 'element',
    weights: 'element',
    normals: 'element',
  },
  ({ lattice, values, from, to, weights, normals }, vertex) => {
    const [start, end] = [
      indexOf(lattice.coordinates.size, from[vertex]),
      indexOf(lattice.coordinates.size, to[vertex]),
    ];
    const samples = { fromValue: values[from[vertex]], toValue: values[to[vertex]], weight: weights[vertex] };
    const edge = { ...samples, from: start, to: end, start, step: start };
    storeVec3(normals, vertex, normalOf({ lattice, values, hasNaN: true, isWide: true }, edge));
  },
);

/** The normals that Flying Edges gives without a cap. */
export async function gradientNormals(compute: Compute, grid: StructuredGrid, values: Column, blend: Blend) {
  const normals = compute.allocate('float32', 3 * blend.weights.length);
  await compute.map(followGradient, blend.weights.length, {
    lattice: latticeOf(compute, grid, false),
    values,
    ...blend,
    normals,
  });
  return normals;
}
