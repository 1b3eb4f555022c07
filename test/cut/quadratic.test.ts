import { unstructured } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { onBothDevices } from '../support/devices.ts';
import { python } from '../support/index.ts';
import { largestGap } from '../support/meshes.ts';

const TYPES = [21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35];
const curved = (x, y, z) => 1 + x * x + 2 * x * y - y * y + x * z + 0.5 * z;

describe('subdivideQuadratic', () => {
  it('fills each type with upright pieces, and shares and interpolates the new points', async () => {
    const blocks = await python(
      `
      import vtk
      from vtk.util.numpy_support import vtk_to_numpy as array
      output = []
      for kind in input:
          source = vtk.vtkCellTypeSource(cell_type=kind, blocks_dimensions=(2, 2, 2), output_precision=0)
          if kind in (30, 31, 32, 33, 34):
              cell = vtk.vtkGenericCell()
              cell.SetCellType(kind)
              points = list(cell.GetParametricCoords())
              output.append([points, list(range(len(points) // 3))])
          else:
              source.Update()
              grid = source.GetOutput()
              output.append([array(grid.GetPoints().GetData()).ravel(), array(grid.GetCells().GetConnectivityArray())])
          cell = vtk.vtkGenericCell()
          cell.SetCellType(kind)
          output[-1].append(cell.GetNumberOfPoints())
      `,
      TYPES,
    );
    const [points, connectivity, offsets, types] = [[], [], [0], []];
    for (const [at, [xyz, ids, size]] of blocks.entries()) {
      for (const [k, id] of ids.entries()) {
        connectivity.push(id + points.length / 3);
        if (k % size < size - 1) continue;
        offsets.push(connectivity.length);
        types.push(TYPES[at]);
      }
      points.push(...xyz.map((value, k) => value + (k % 3 === 2 ? 3 * at : 0)));
    }
    const valuesAt = (xyz) => Float32Array.from({ length: xyz.length / 3 }, (_, p) => curved(...xyz.slice(3 * p)));
    const mesh = unstructured({
      points: Float32Array.from(points),
      cells: { connectivity, offsets },
      types,
      pointData: { f: valuesAt(points) },
      cellData: { type: Uint8Array.from(types) },
    });
    const [ours, gpu] = await onBothDevices(async () => {
      const linear = await mesh.subdivideQuadratic();
      const [xyz, f, from] = [await linear.points(), await linear.values('f'), await linear.values('type')];
      return { ...(await linear.cells()), xyz, f, from };
    });
    expect(gpu.connectivity).toEqual(ours.connectivity);
    expect(largestGap(gpu.f, ours.f)).toBeLessThan(1e-4);
    expect(largestGap(ours.f, valuesAt(ours.xyz))).toBeLessThan(1e-4);

    const found = await python(
      `
      import vtk, numpy as np
      from vtk.util.numpy_support import vtk_to_numpy as array, numpy_to_vtk
      grid = vtk.vtkUnstructuredGrid(points=vtk.vtkPoints(data=numpy_to_vtk(np.reshape(input['xyz'], (-1, 3)), deep=1)))
      for kind, start, end in zip(input['types'], input['offsets'], input['offsets'][1:]):
          grid.InsertNextCell(kind, end - start, input['connectivity'][start:end])
      data = vtk.vtkCellSizeFilter()(grid).GetCellData()
      sizes = sum(array(data.GetArray(name)) for name in ['Length', 'Area', 'Volume'])
      source = np.array(input['from'])
      output = {'least': sizes.min(), 'sums': [round(sizes[source == kind].sum(), 4) for kind in np.unique(source)]}
      `,
      ours,
    );
    expect(found.least).toBeGreaterThan(0);
    expect(found.sums).toEqual([2, 4, 4, 8, 8, 8, 8, 4, 8, 1, 0.5, 0.5, 1, 0.5, 2]);
    const positions = Array.from({ length: ours.xyz.length / 3 }, (_, p) => String(ours.xyz.slice(3 * p, 3 * p + 3)));
    expect(new Set(positions).size).toBe(positions.length);
  });
});
