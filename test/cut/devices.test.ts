import { describe, expect, it } from 'vitest';
import { onBothDevices } from '../support/devices.ts';
import { largestGap } from '../support/meshes.ts';
import { meshOfKinds, sheet, solids } from './grids.ts';

const field = 'f';
const steps = (x, y, z) => Math.round(2 * x + y * z);
const mixed = () => meshOfKinds(['hexahedra', 'wedges', 'pyramids', 'polyhedra'], { n: 5 });

const jobs = {
  'contour of mixed cells, capped': () => mixed().contour(0.2, { field, cap: true }),
  'marching cubes on an image': () => solids.image().contour(0.2, { field, method: 'marching-cubes' }),
  'contour of polygons and strips': () => sheet().contour(0.2, { field }),
  'a plane through an image': () => solids.image().slice({ normal: [1, 2, 3] }),
  'planes through tetrahedra with boxes': () =>
    meshOfKinds(['tetrahedra'], { n: 11 }).slice({ normal: ['z', [1, 2, 3]], origin: [0.13, 0.07, 1] }),
  'clip of an image': () => solids.image(steps).clip(1, { field, keep: 'above' }),
  'clip of mixed cells by a sphere': () => mixed().clip({ radius: 0.8 }),
  labels: () => solids.image(steps).contourLabels({ field, cap: false }),
};

describe('both devices give the same cells in the same order', () => {
  it.each(Object.keys(jobs))('%s', async (name) => {
    const [workers, gpu] = await onBothDevices(async (device) => {
      const result = await jobs[name]();
      expect(result.device).toBe(device);
      const numbers = [await result.points()];
      for (const { name: own } of result.fields) numbers.push(await result.values(own));
      return { cells: await result.cells(), numbers };
    });
    expect(gpu.cells.types.length).toBeGreaterThan(10);
    expect(gpu.cells).toEqual(workers.cells);
    for (const [at, values] of gpu.numbers.entries())
      expect(largestGap(values, workers.numbers[at])).toBeLessThan(1e-4);
  });
});
