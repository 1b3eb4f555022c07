'use worklets';
// How large the cells of a mesh are, for choosing steps.
import { cellCountOf, type SingleGrid } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { baseOf, type Mesh, offsetFrom, withCell } from '../../locate/mesh.ts';
import { perGrid } from '../../locate/per-grid.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { f32 } from '../../worklet/intrinsics.ts';
import { maximum, minimum, subtract, vec3 } from '../../worklet/lanes.ts';
import { magnitude } from '../../worklet/vectors.ts';

const measure = trustedWorklet({ mesh: uniform<Mesh>(), sizes: 'element' }, ({ mesh, sizes }, id) => {
  let [low, high] = [vec3(0), vec3(0)];
  withCell(mesh, id, (cell) => {
    const base = baseOf(mesh, cell);
    for (let corner = 1; corner < cell.size; corner++) {
      const offset = offsetFrom(mesh, base, cell.point(corner));
      [low, high] = [minimum(low, offset), maximum(high, offset)];
    }
  });
  sizes[id] = magnitude(subtract(high, low)) / f32(Math.sqrt(mesh.rank));
});

const obtain = perGrid<Column<'float32'>>();

/** The side of the cube, or square, that has the diagonal of each cell's box. */
export const cellSizesOf = (outer: Compute, grid: SingleGrid, mesh: Mesh): Promise<Column<'float32'>> =>
  obtain(outer, grid, [mesh.wraps], async (compute) => {
    const sizes = compute.allocate('float32', cellCountOf(grid));
    await compute.map(measure, sizes.length, { mesh, sizes });
    return sizes;
  });
