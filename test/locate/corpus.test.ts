import { read } from 'isoflux';
import { beforeAll, describe, expect, test } from 'vitest';
import { range, VTK, worst } from '../field/grids.ts';
import { corpus, python } from '../support/index.ts';

const names = [
  ...['kitchen', 'blow', 'post', 'notch_stress_fixed', 'bridge3d'].map((name) => `vtk-legacy/${name}.vtk`),
  ...['polyhedron2pieces.vtu', 'output_fem.vtu', 'celldata_appended_binary_compressed.vtu'].map(
    (name) => `vtk-xml/${name}`,
  ),
];

describe.skipIf(!corpus.present)('real meshes', () => {
  let measures;
  beforeAll(async () => {
    measures = await python(
      `${VTK}
output = []
for file in input['meshes']:
    grid = run(vtk.vtkDataSetReader() if file.endswith('.vtk') else vtk.vtkXMLGenericDataObjectReader(), FileName=file)
    sizes = run(vtk.vtkCellSizeFilter(), grid).GetCellData()
    output.append([abs(flat(sizes, name)).sum() for name in ['Length', 'Area', 'Volume']])`,
      { files: {}, meshes: names.map(corpus.file) },
    );
  });

  test.each(names.map((name, at) => [name, at]))(
    "%s finds its own points and centres, and has VTK's measure",
    async (name, at) => {
      const file = await read(corpus.file(name)).select([]);
      const { bounds } = file;
      const [x0, y0, z0] = range(3, (axis) => bounds[2 * axis]);
      const size = Math.max(...range(3, (axis) => bounds[2 * axis + 1] - bounds[2 * axis]));
      const mesh = await file.calculate('p', ({ x, y, z }) => [(x - x0) / size, (y - y0) / size, (z - z0) / size]);
      const centres = await (
        await file.calculate('c', ({ x, y, z }) => [x, y, z], { association: 'cell', type: 'float64' })
      ).values('c');
      const { connectivity } = await file.cells();
      const points = await file.points();
      const corners = [...new Set(connectivity)].flatMap((id) => [...points.subarray(3 * id, 3 * id + 3)]);
      for (const targets of [centres, Float64Array.from(corners)]) {
        const found = await (await mesh.sample(targets)).values('p');
        expect(
          worst(
            found,
            targets.map((part, k) => (part - bounds[2 * (k % 3)]) / size),
          ),
        ).toBeLessThan(1e-4);
      }
      const { length, area, volume } = await file.integrate();
      const ratios = [length, area, volume].map((measure, rank) =>
        measures[at][rank] ? measure / measures[at][rank] : 1 + measure,
      );
      expect(worst(ratios, [1, 1, 1])).toBeLessThan(0.005);
    },
  );
});
