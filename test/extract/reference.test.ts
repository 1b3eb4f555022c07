import path from 'node:path';
import { configure, read } from 'isoflux';
import { beforeAll, describe, expect, test } from 'vitest';
import { onBothDevices } from '../support/devices.ts';
import { corpus, python, temporaryFolder } from '../support/index.ts';
import { areaOf, meshOf } from '../support/meshes.ts';
import { grids } from './grids.ts';

const VTK = `
import numpy as np, vtk
from vtk.util.numpy_support import vtk_to_numpy
vtk.vtkObjectFactory.SetAllEnableFlags(False, 'vtkThreshold')

def run(algorithm, data, **settings):
    algorithm.SetInputData(data)
    for name, value in settings.items():
        getattr(algorithm, 'Set' + name)(value)
    algorithm.Update()
    return algorithm.GetOutput()

def load(file):
    reader = vtk.vtkDataSetReader() if file.endswith('.vtk') else vtk.vtkXMLGenericDataObjectReader()
    reader.SetFileName(file)
    if file.endswith('.vtk'):
        reader.ReadAllScalarsOn()
    reader.Update()
    return reader.GetOutput()

def threshold(data, name, place, low, high, **settings):
    algorithm = vtk.vtkThreshold()
    assert algorithm.GetClassName() == 'vtkThreshold'
    algorithm.SetInputArrayToProcess(0, 0, 0, int(place == 'cell'), name)
    return run(algorithm, data, LowerThreshold=low, UpperThreshold=high, **settings)

def surface(data):
    faces = run(vtk.vtkGeometryFilter(), data)
    area = sum(vtk.vtkPolygon.SafeDownCast(polygon).ComputeArea() for polygon in polygons(faces))
    return [faces.GetNumberOfCells(), area]

def polygons(faces):
    first = faces.GetNumberOfVerts() + faces.GetNumberOfLines()
    polygon = vtk.vtkPolygon()
    for id in range(first, first + faces.GetNumberOfPolys()):
        points = faces.GetCell(id).GetPoints()
        polygon.Initialize(points.GetNumberOfPoints(), points)
        yield polygon
`;

const EXTENSIONS = { image: 'vti', rectilinear: 'vtr', curvilinear: 'vts', unstructured: 'vtu', polydata: 'vtp' };
const CHOICES = [
  { range: [0.1, 0.98], field: 'level' },
  { range: [0.4, 0.5], field: 'level', corners: 'any' },
  { range: [0.1, 0.98], field: 'level', invert: true },
  { range: [3, 40], field: 'id' },
];

async function expectSurface(surface, [cells, area], label) {
  const mesh = await meshOf(surface);
  const { types } = await surface.cells();
  mesh.cells = mesh.cells.filter((_, cell) => [5, 7, 9].includes(types[cell]));
  expect(surface.cellCount, label).toBe(cells);
  expect(Math.abs(areaOf(mesh) - area), label).toBeLessThanOrEqual(0.005 * area);
}

beforeAll(() => void configure({ device: 'workers' }));

test('thresholds, surfaces and edges of every kind of grid are those of VTK', async () => {
  const folder = temporaryFolder();
  const cases = Object.entries(grids).map(([name, make]) => ({ name, data: make() }));
  const files = cases.map(({ data }, at) => path.join(folder, `${at}.${EXTENSIONS[data.kind]}`));
  for (const [at, { data }] of cases.entries()) await data.save(files[at]);
  const answers = await python(
    `${VTK}
def answer(data, choice):
    place = 'cell' if choice['field'] == 'id' else 'point'
    kept = threshold(data, choice['field'], place, *choice['range'], AllScalars='corners' not in choice, Invert='invert' in choice)
    ids = vtk_to_numpy(kept.GetCellData().GetArray('id')) if kept.GetNumberOfCells() else []
    return dict(ids=ids, points=kept.GetNumberOfPoints(), surface=surface(kept))

output = [
    dict(thresholds=[answer(data, choice) for choice in input['choices']], surface=surface(data),
         edges=run(vtk.vtkExtractEdges(), data).GetNumberOfCells())
    for data in map(load, input['files'])]`,
    { files, choices: CHOICES },
  );

  for (const [at, { name, data }] of cases.entries()) {
    await expectSurface(await data.surface(), answers[at].surface, name);
    // VTK leaves out edges within strips, so those two grids have a test of their own.
    if (name !== 'mixed cells' && name !== 'polydata')
      expect((await data.edges()).cellCount, name).toBe(answers[at].edges);
    for (const [which, { range, ...options }] of CHOICES.entries()) {
      const [label, expected] = [`${name}, choice ${which}`, answers[at].thresholds[which]];
      const kept = await data.threshold(range, options);
      expect([...(await kept.values('id'))], label).toEqual(expected.ids);
      expect(kept.pointCount, label).toBe(expected.points);
      await expectSurface(await kept.surface(), expected.surface, label);
      await expectSurface(await data.threshold(range, options).surface(), expected.surface, label);
    }
  }
});

test.each(['image', 'tetrahedra', 'mixed cells'])('both devices extract the same from %s', async (name) => {
  const data = grids[name]();
  const [first, second] = await onBothDevices(async () => {
    const kept = data.threshold([0.1, 0.98], { field: 'level' });
    const results = [await kept, await kept.surface(), await data.edges()];
    return Promise.all(
      results.map(async (result) => [await meshOf(result), await result.values('id'), await result.values('level')]),
    );
  });
  expect(second).toEqual(first);
});

describe.skipIf(!corpus.present)('the corpus', () => {
  const entries = corpus.entries.filter((entry) => entry.threshold && entry.path.startsWith('vtk'));
  const thresholdOf = ({ path, threshold: { array, association, range } }, options = {}) =>
    read(corpus.file(path)).threshold(range, { field: { name: array, association }, ...options });

  test.each(entries)('$path has the thresholds of VTK', async (entry) => {
    const { cells, cellsAnyPoint = cells } = entry.threshold;
    expect((await thresholdOf(entry)).cellCount).toBe(cells);
    expect((await thresholdOf(entry, { corners: 'any' })).cellCount).toBe(cellsAnyPoint);
  });

  test('their surfaces are those of VTK', async () => {
    // VTK does not subdivide here, and leaves walls between the pieces of a parallel file.
    const linear = entries.filter((entry) => !entry.cellTypes[24] && !entry.path.includes('multi/'));
    const answers = await python(
      `${VTK}\noutput = [surface(threshold(load(file), it['array'], it['association'], *it['range'])) for file, it in input]`,
      linear.map((entry) => [corpus.file(entry.path), entry.threshold]),
    );
    for (const [at, entry] of linear.entries())
      await expectSurface(await thresholdOf(entry).surface(), answers[at], entry.path);
  });

  test('the pieces of a parallel file keep their own values, and have no walls between them', async () => {
    const file = corpus.file('vtk-multi/blood_vessels/T0000000500.pvtu');
    const [cells] = await python(
      `${VTK}\noutput = surface(run(vtk.vtkStaticCleanUnstructuredGrid(), load(input)))`,
      file,
    );
    const all = read(file).threshold([0, 3], { field: 'node_value' });
    for (const vessels of [read(file), all, await all]) expect((await vessels.surface()).cellCount).toBe(cells);
    expect((await all.largestRegion()).cellCount).toBe(39353);
    expect((await read(file).contour(1.5, { field: 'node_value' })).cellCount).toBe(0);
  });

  test('the surface of quadratic cells is closed, and has four triangles for each face', async () => {
    const cylinder = read(corpus.file('vtk-legacy/CylinderQuadratic.vtk'));
    const faces = await python(
      `${VTK}\noutput = run(vtk.vtkDataSetSurfaceFilter(), load(input), NonlinearSubdivisionLevel=0).GetNumberOfCells()`,
      corpus.file('vtk-legacy/CylinderQuadratic.vtk'),
    );
    expect((await cylinder.surface()).cellCount).toBe(4 * faces);
    expect((await cylinder.surface().checkMesh()).cellCount).toBe(0);
  });
});
