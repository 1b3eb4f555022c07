import { image } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { python, seededRandom } from '../support/index.ts';
import { edgeFaults, meshOf, volumeOf } from '../support/meshes.ts';
import { measureOf, range, solids } from './grids.ts';

async function byLabel(pipeline, name = 'labels') {
  const surface = await pipeline;
  const [{ points, cells }, labels] = [await meshOf(surface), await surface.values(name)];
  const groups = Map.groupBy(cells, (cell) => Number(labels[cell[0]]));
  expect(cells.every((cell) => cell.every((id) => labels[id] === labels[cell[0]]))).toBe(true);
  return [...groups].sort(([a], [b]) => a - b).map(([label, own]) => ({ label, points, cells: own }));
}

const dimensions = [34, 7, 6];
const random = seededRandom(9);
const labels = Uint8Array.from(range(34 * 7 * 6), () => random.pick([0, 0, 3, 4, 200]));
const map = () => image({ dimensions, spacing: [1, -2, 1], pointData: { labels } });

describe('contourLabels', () => {
  it("gives each label VTK's triangles and points", async () => {
    const expected = await python(
      `
      import vtk, numpy as np
      grid = vtk.vtkImageData(dimensions=input['dimensions'])
      grid.point_data['labels'] = np.array(input['labels'], dtype='u1')
      grid.point_data.SetActiveScalars('labels')
      def surface_of(label):
          made = vtk.vtkDiscreteFlyingEdges3D()
          made.SetValue(0, label)
          return made(grid)
      surfaces = map(surface_of, (3, 4, 200))
      output = [[surface.number_of_points, surface.number_of_cells] for surface in surfaces]
      `,
      { dimensions, labels },
    );
    const surfaces = await byLabel(map().contourLabels({ cap: false }));
    expect(surfaces.map(({ cells }) => [new Set(cells.flat()).size, cells.length])).toEqual(expected);
  });

  it("closes each label as the contour of that label's mask", async () => {
    for (const { label, ...mesh } of await byLabel(map().contourLabels())) {
      expect(edgeFaults(mesh)).toEqual({ open: 0, repeated: 0 });
      const mask = image({
        dimensions,
        spacing: [1, -2, 1],
        pointData: { mask: labels.map((own) => +(own === label)) },
      });
      const contour = await meshOf(await mask.contour(0.5, { cap: true, method: 'marching-cubes' }));
      expect(volumeOf(mesh)).toBeCloseTo(volumeOf(contour), 3);
      expect(volumeOf(mesh)).toBeGreaterThan(0);
    }
  });

  it('chooses labels, and marks the field as categorical', async () => {
    const found = async (options) => (await byLabel(map().contourLabels(options))).map(({ label }) => label);
    expect(await found({ labels: [200, 0, 259, 4.5] })).toEqual([0, 200]);
    expect(await found({ background: [3, 4] })).toEqual([0, 200]);
    expect(await found({ background: -1 })).toEqual([0, 3, 4, 200]);
    expect((await map().contourLabels()).fields[0]).toMatchObject({ name: 'labels', type: 'uint8', categorical: true });
    expect((await map().contourLabels({ labels: 9 })).notes[1]).toMatch(/no label among 9/);
  });

  it('works on unstructured cells, and takes NaN for no label', async () => {
    const halves = (x) => (x < -0.9 ? NaN : x < 0.17 ? 1 : 2);
    const [left, right] = await byLabel(solids.voxels(halves).contourLabels({ field: 'f' }), 'f');
    expect([left.label, right.label, volumeOf(right)]).toEqual([1, 2, expect.closeTo(10 / 3, 4)]);
    expect(Math.min(...left.cells.flat().map((id) => left.points[id][0]))).toBeCloseTo(-2 / 3);
  });

  it('outlines the labels of a 2D image, with 64-bit values', async () => {
    const flat = image({ dimensions: [1, 4, 3], pointData: { labels: BigInt64Array.from('778877887788', BigInt) } });
    expect(await measureOf(flat.contourLabels({ labels: 8 }))).toBeCloseTo(7);
  });
});
