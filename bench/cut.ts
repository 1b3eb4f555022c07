// Contours, slices, clips and label surfaces of each kind of grid, beside VTK's fastest filter for each.
import { type Dataset, fromFunction } from 'isoflux';
import { type Bench, bytesOf, type Row } from './harness/bench.ts';
import { sample, type SampleKind } from './harness/samples.ts';

const sizes: Record<SampleKind, number[]> = {
  image: [32, 256],
  rectilinear: [32, 160],
  curvilinear: [32, 160],
  hexahedra: [32, 128],
  tetrahedra: [16, 80],
  triangles: [32, 192],
};

const JOBS = ['contour', 'slice z', 'slice oblique', 'slice sphere', 'clip value', 'clip plane'];

/** Every call has a new value, plane and sphere. */
function settingsAt(trial: number) {
  const value = 0.1 + trial / 4096;
  return { value, origin: [value, value, value], radius: 2 + value };
}

const OBLIQUE = [1, 2, 3];

/** Python for each peer that can do a job. VTK hands `vtk.name()` to Viskores where it can, and `plain(name)` not. */
function peersFor(kind: SampleKind, job: string): Record<string, string> {
  // On the other grids Viskores is many times slower, and merges points differently.
  const hasViskores = kind === 'image' || kind === 'curvilinear' || (kind === 'hexahedra' && job.startsWith('clip'));
  const both = (name: string, settings: string) => ({
    VTK: `run(plain('${name}'), data, ${settings})`,
    ...(hasViskores && { Viskores: `run(vtk.${name}(), data, ${settings})` }),
  });
  const only = (name: string, settings: string) => ({ VTK: `run(vtk.${name}(), data, ${settings})` });
  const plane = `vtk.vtkPlane(origin=origin, normal=${job === 'slice z' ? '(0, 0, 1)' : `(${OBLIQUE.join()})`})`;
  const isListed = kind === 'hexahedra' || kind === 'tetrahedra';

  if (job === 'contour') {
    const settings = 'Value=(0, value), ComputeNormals=True, ComputeScalars=False';
    if (kind === 'image') return only('vtkMarchingCubes', settings);
    const general = both('vtkContourFilter', settings);
    return isListed ? { ...general, ...only('vtkContour3DLinearGrid', `${settings}`) } : general;
  }
  if (job === 'slice sphere') return both('vtkCutter', 'CutFunction=vtk.vtkSphere(radius=radius)');
  if (job.startsWith('slice')) {
    if (kind === 'image') return only('vtkFlyingEdgesPlaneCutter', `Plane=${plane}`);
    if (kind === 'triangles') return only('vtkPolyDataPlaneCutter', `Plane=${plane}`);
    if (isListed) return only('vtk3DLinearGridPlaneCutter', `Plane=${plane}`);
    return only('vtkStructuredDataPlaneCutter', `Plane=${plane}, BuildTree=False, GeneratePolygons=False`);
  }
  if (job === 'clip value') return both('vtkTableBasedClipDataSet', 'Value=value');
  if (kind === 'triangles') return only('vtkPolyDataPlaneClipper', `Plane=${plane}`);
  return both('vtkTableBasedClipDataSet', `ClipFunction=${plane}`);
}

function oursFor(data: Dataset, job: string): Row<Dataset>['ours'] {
  return (trial) => {
    const { value, origin, radius } = settingsAt(trial);
    // Flying Edges on images has a suite of its own.
    if (job === 'contour') return data.contour(value, data.kind === 'image' ? { method: 'marching-cubes' } : {});
    if (job === 'slice sphere') return data.slice({ center: [0, 0, 0], radius });
    if (job.startsWith('slice')) return data.slice({ origin, normal: job === 'slice z' ? 'z' : OBLIQUE });
    return data.clip(job === 'clip value' ? value : { origin, normal: OBLIQUE }, { keep: 'above' });
  };
}

async function timeGrid(bench: Bench, kind: SampleKind, size: number): Promise<void> {
  const nameOf = (job: string) => `${job}, ${kind} ${size}³`;
  if (!bench.wants(...JOBS.map(nameOf))) return;
  const [{ vtk }, data] = [bench, await sample(kind, size)];
  await vtk?.load('data', data);
  await vtk?.run('data.GetPointData().SetActiveScalars(data.GetPointData().GetArrayName(0))');
  for (const job of JOBS) {
    const timed = (code: string) => (trial: number) =>
      vtk!.time(`result = ${code}`, settingsAt(trial), 'result.GetNumberOfPoints()');
    const skipsTheVolume = /slice [zo]/.test(job) && (kind === 'image' || kind === 'rectilinear');
    await bench.row({
      name: nameOf(job),
      ours: oursFor(data, job),
      peers: Object.fromEntries(Object.entries(peersFor(kind, job)).map(([name, code]) => [name, timed(code)])),
      summary: (result) => result.pointCount,
      // Clips differ in which cut cells get a point at their centre.
      tolerance: job.startsWith('clip') ? 0.1 : 1e-3,
      inputBytes: skipsTheVolume ? 0 : bytesOf(data),
    });
  }
}

async function timeLabels(bench: Bench, size: number): Promise<void> {
  const name = `labels, image ${size}³`;
  if (!bench.wants(name)) return;
  const { vtk } = bench;
  const shells = (x: number, y: number, z: number) =>
    Math.hypot(x, y, z) > 0.9
      ? 0
      : 1 + Math.floor(3 * Math.hypot(x, y, z)) + 3 * (+(x > y * z) + 2 * +(y > x * x) + 4 * +(z > 0.1));
  const data = await fromFunction(shells, { size, bounds: [-1, 1, -1, 1, -1, 1] }).cast('uint8');
  await vtk?.load('data', data);
  await vtk?.run('data.GetPointData().SetActiveScalars(data.GetPointData().GetArrayName(0))');
  const peer = (made: string, labels: string) => () =>
    vtk!.time(
      `f = vtk.${made}\nfor k in range(24): f.SetValue(k, k + 1)\nresult = run(f, data)`,
      {},
      `len(set(vtk_to_numpy(result.${labels}).ravel()) - {0})`,
    );
  await bench.row({
    name,
    // The peers make neither caps nor normals.
    ours: () => data.contourLabels({ cap: false, normals: false }),
    peers: {
      'Flying Edges': peer('vtkDiscreteFlyingEdges3D(compute_normals=False)', 'GetPointData().GetScalars()'),
      'Surface Nets': peer('vtkSurfaceNets3D(smoothing=False)', "GetCellData().GetArray('BoundaryLabels')"),
    },
    summary: async (result) => new Set<unknown>(await result.values(result.fields[0].name)).size,
    inputBytes: bytesOf(data),
  });
}

export default async function (bench: Bench): Promise<void> {
  for (const [kind, list] of Object.entries(sizes))
    for (const size of list) await timeGrid(bench, kind as SampleKind, size);
  for (const size of [32, 256]) await timeLabels(bench, size);
}
