import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { python, temporaryFolder } from '../support/index.ts';
import { measureOf, meshOfKinds, sheet, solids } from './grids.ts';

const KINDS = ['tetrahedra', 'voxels', 'hexahedra', 'wedges', 'pyramids', 'polyhedra'];
const gentle = (x, y, z) => Math.sin(1.5 * x + 0.3) * Math.cos(y) + Math.sin(z + 0.5 * y);

describe('beside VTK', () => {
  it('contours, slices and clips have its counts and measures', async () => {
    const folder = temporaryFolder();
    const grids = {
      'image.vti': solids.image(gentle),
      'rectilinear.vtr': solids.rectilinear(gentle),
      'curvilinear.vts': solids.curvilinear(gentle),
      'sheet.vtp': sheet(gentle, 17),
      ...Object.fromEntries(KINDS.map((kind) => [`${kind}.vtu`, meshOfKinds([kind], { f: gentle, n: 10 })])),
    };
    for (const [name, grid] of Object.entries(grids)) await grid.save(path.join(folder, name));
    const expected = await python(
      `
      import vtk, numpy as np
      for name in ('vtkContourFilter', 'vtkCutter', 'vtkTableBasedClipDataSet'):
          vtk.vtkObjectFactory.SetAllEnableFlags(False, name)
      def measured(made, grid):
          assert not made.GetClassName().startswith('vtkm')
          made.SetInputData(grid)
          made.Update()
          result = made.GetOutput()
          sizes = vtk.vtkCellSizeFilter()(result).cell_data
          total = sum(np.abs(sizes[name]).sum() for name in ('Length', 'Area', 'Volume'))
          return [result.number_of_points, result.number_of_cells, float(total)]
      output = []
      for file in input:
          reader = vtk.vtkXMLGenericDataObjectReader(file_name=file)
          reader.Update()
          grid = reader.GetOutput()
          grid.point_data.SetActiveScalars('f')
          plane = vtk.vtkPlane(origin=(0.1, 0.03, 0.07), normal=(1, 2.1, 3.3))
          contour = vtk.vtkContourFilter()
          contour.SetValue(0, 0.2)
          output.append([measured(made, grid) for made in (
              contour,
              vtk.vtkCutter(cut_function=plane),
              vtk.vtkTableBasedClipDataSet(value=0.2),
              vtk.vtkTableBasedClipDataSet(clip_function=plane, inside_out=True),
          )])
      `,
      Object.keys(grids).map((name) => path.join(folder, name)),
    );

    const plane = { origin: [0.1, 0.03, 0.07], normal: [1, 2.1, 3.3] };
    for (const [at, [name, grid]] of Object.entries(grids).entries()) {
      const field = 'f';
      const jobs = [
        grid.contour(0.2, { field }),
        grid.slice(plane),
        grid.clip(0.2, { field, keep: 'above' }),
        grid.clip(plane),
      ];
      for (const [job, pipeline] of jobs.entries()) {
        // VTK's clipped polyhedra measure 0.8% more than the same cells as hexahedra, whose plane clip is exact.
        const row = name === 'polyhedra.vtu' && job > 1 ? Object.keys(grids).indexOf('hexahedra.vtu') : at;
        const [result, [points, cells, measure]] = [await pipeline, expected[row][job]];
        expect.soft((await measureOf(result)) / measure, `${name}, job ${job}`).toBeCloseTo(1, 2);
        // How polygons, polyhedra and clipped cells are cut up is free.
        if (job < 2 && !/sheet|polyhedra/.test(name))
          expect.soft([result.pointCount, result.cellCount], `${name}, job ${job}`).toEqual([points, cells]);
      }
    }
  });
});
