import { read } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { corpus } from '../support/index.ts';
import { areaOf, largestGap, meshOf } from '../support/meshes.ts';

const entries = corpus.entries.filter(({ path, contour }) => contour && path.startsWith('vtk-'));

describe.skipIf(!corpus.present)("contours of the corpus's VTK files", () => {
  it.each(entries)('$path', async ({ path, contour, bounds }) => {
    const input = await read(corpus.file(path));
    for (const method of input.dimensions ? ['flying-edges', 'marching-cubes'] : [undefined]) {
      const surface = await input.contour(contour.value, {
        field: { name: contour.array, association: 'point' },
        method,
      });
      const mesh = await meshOf(surface);
      const triangles = { ...mesh, cells: mesh.cells.filter((cell) => cell.length === 3) };
      console.log(
        path,
        method,
        triangles.cells.length - contour.triangles,
        surface.pointCount - contour.points,
        (areaOf(triangles) / contour.area).toFixed(4),
        contour.bounds && largestGap(surface.bounds, contour.bounds) / (bounds[1] - bounds[0]),
      );
    }
  });
});
