import path from 'node:path';
import { gyroid, image, read, tangle, wavelet } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { onBothDevices } from '../support/devices.ts';
import { corpus, python, seededRandom, temporaryFolder } from '../support/index.ts';
import { areaOf, largestGap, meshOf } from '../support/meshes.ts';

test('points, normals, counts and areas equal those of vtkFlyingEdges3D', async () => {
  const random = seededRandom(1);
  const noise = image({
    dimensions: [35, 9, 8],
    spacing: [1, 2, 3],
    pointData: Float32Array.from({ length: 35 * 9 * 8 }, random),
  });
  const cases = [
    [tangle({ size: 33 }), 0.5],
    [gyroid({ size: [40, 31, 22] }), 0.1],
    [wavelet(), 150],
    [noise, 0.5],
  ];
  const folder = temporaryFolder();
  const jobs = [];
  for (const [at, [source, value]] of cases.entries()) {
    const volume = await source;
    const [file, ...surfaces] = ['vti', 'workers.vtp', 'webgpu.vtp'].map((ending) =>
      path.join(folder, `${at}.${ending}`),
    );
    await volume.save(file);
    await onBothDevices((device) => volume.contour(value).save(path.join(folder, `${at}.${device}.vtp`)));
    jobs.push(...surfaces.map((surface) => ({ file, surface, value, isNoise: source === noise })));
  }
  const { results, waveletValues } = await python(
    `
    import numpy as np, vtk
    from scipy.spatial import cKDTree
    from vtk.util.numpy_support import vtk_to_numpy as array

    def run(algorithm, data=None):
        if data is not None:
            algorithm.SetInputData(data)
        algorithm.Update()
        return algorithm

    results = []
    for job in input:
        volume = run(vtk.vtkXMLImageDataReader(file_name=job['file'])).GetOutput()
        volume.GetPointData().SetActiveScalars(volume.GetPointData().GetArrayName(0))
        contour = vtk.vtkFlyingEdges3D()
        contour.SetValue(0, job['value'])
        theirs = run(contour, volume).GetOutput()
        ours = run(vtk.vtkXMLPolyDataReader(file_name=job['surface'])).GetOutput()
        gaps, nearest = cKDTree(array(theirs.GetPoints().GetData())).query(array(ours.GetPoints().GetData()))
        normals = array(theirs.GetPointData().GetNormals())[nearest] - array(ours.GetPointData().GetNormals())
        results.append({
            'counts': [[mesh.GetNumberOfPoints(), mesh.GetNumberOfCells()] for mesh in (ours, theirs)],
            'areas': [run(vtk.vtkMassProperties(), mesh).GetSurfaceArea() for mesh in (ours, theirs)],
            'pointGap': gaps.max(),
            'normalGap': np.abs(normals).max(),
        })
    output = {'results': results, 'waveletValues': array(run(vtk.vtkRTAnalyticSource()).GetOutput().GetPointData().GetScalars())}
    `,
    jobs,
  );

  for (const [at, { counts, areas, pointGap, normalGap }] of results.entries()) {
    expect(counts[0]).toEqual(counts[1]);
    // In white noise no loop is flat, so the area depends on which diagonals a case table draws.
    expect(Math.abs(areas[0] / areas[1] - 1)).toBeLessThan(jobs[at].isNoise ? 0.01 : 0.001);
    expect(pointGap).toBeLessThan(2e-5);
    expect(normalGap).toBeLessThan(1e-4);
  }
  expect(largestGap(await (await wavelet()).values('RTData'), waveletValues)).toBeLessThan(2e-4);
});

describe.skipIf(!corpus.present)('the corpus', () => {
  test('ironProt.vtk', async () => {
    const { contour } = corpus.entry('vtk-legacy/ironProt.vtk');
    for (const surface of await onBothDevices(() =>
      read(corpus.file('vtk-legacy/ironProt.vtk')).contour(contour.value),
    )) {
      expect([surface.pointCount, surface.cellCount]).toEqual([contour.points, contour.triangles]);
      expect(Math.abs(areaOf(await meshOf(surface)) / contour.area - 1)).toBeLessThan(0.005);
    }
  });
});
