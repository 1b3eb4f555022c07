import { read } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { corpus } from '../support/index.ts';
import { largestGap } from '../support/meshes.ts';
import { measureOf } from './grids.ts';

const entries = corpus.entries.filter(({ path, contour }) => contour && path.startsWith('vtk-'));

/** Its contour is one loop of seven vertices, whose area depends on the diagonals that a case table chooses. */
const ONE_VOXEL = 'vtk-legacy/tensors.vtk';

/** Without a list for each cell, since some of the surfaces are large. */
async function trianglesOf(surface) {
  const [points, { types, offsets, connectivity }] = [await surface.points(), await surface.cells()];
  let [triangles, area] = [0, 0];
  for (let cell = types.indexOf(5); cell >= 0 && cell < types.length; cell++, triangles++) {
    const at = (corner, axis) => points[3 * connectivity[offsets[cell] + corner] + axis];
    const side = (corner, axis) => at(corner, axis) - at(0, axis);
    const cross = (u, v) => side(1, u) * side(2, v) - side(1, v) * side(2, u);
    area += Math.hypot(cross(0, 1), cross(1, 2), cross(2, 0)) / 2;
  }
  return { triangles, area };
}

describe.skipIf(!corpus.present)("the corpus's VTK files", () => {
  it.each(entries)('contour of $path', async ({ path, contour, bounds }) => {
    const input = await read(corpus.file(path));
    const field = { name: contour.array, association: 'point' };
    for (const method of input.dimensions ? ['flying-edges', 'marching-cubes'] : [undefined]) {
      const surface = await input.contour(contour.value, { field, method });
      const { triangles, area } = await trianglesOf(surface);
      expect([surface.pointCount, triangles]).toEqual([contour.points, contour.triangles]);
      if (contour.points === 0) continue;
      const error = Math.abs(area / contour.area - 1);
      expect(error).toBeLessThan(path === ONE_VOXEL ? 0.015 : 0.005);
      expect(largestGap(surface.bounds, contour.bounds)).toBeLessThan(1e-6 * Math.max(...bounds.map(Math.abs)));
    }
  });

  it.each(corpus.entries.filter(({ cellTypes }) => cellTypes?.[42] || cellTypes?.[24]))(
    'clips of $path add up',
    async ({ path }) => {
      const input = await read(corpus.file(path));
      const [below, above] = ['below', 'above'].map((keep) => input.clip({ normal: [1, 2, 3], keep }));
      const whole = await measureOf(input.clip(() => -1));
      expect(((await measureOf(below)) + (await measureOf(above))) / whole).toBeCloseTo(1, 3);
    },
  );
});
