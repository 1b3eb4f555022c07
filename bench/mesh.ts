// The mesh operators, connectivity and halos, beside VTK's filters for them and SciPy.
import { type Dataset, polydata } from 'isoflux';
import { type Bench, bytesOf, type Row } from './harness/bench.ts';
import { sample, type SampleKind } from './harness/samples.ts';

type Rows = Record<string, Omit<Row<Dataset>, 'name'>>;

const CELLS = 'result.GetNumberOfCells()';
const cells = { summary: (result: Dataset) => result.cellCount };
const regions = { summary: async (result: Dataset) => (await result.values('RegionSizes')).length };
const REGIONS = 'finder.GetNumberOfExtractedRegions()';

const FRIENDS = `
from scipy.sparse import coo_array, csgraph
from scipy.spatial import cKDTree
points = vtk_to_numpy(data.GetPoints().GetData())
pairs = cKDTree(points, balanced_tree=False, compact_nodes=False).query_pairs(length, output_type='ndarray')
links = coo_array((np.ones(len(pairs), bool), (pairs[:, 0], pairs[:, 1])), (len(points),) * 2)
sizes = np.bincount(csgraph.connected_components(links, directed=False)[1])`;

async function timeRows(
  bench: Bench,
  label: string,
  jobs: string[],
  make: () => Promise<Dataset>,
  rowsFor: (data: Dataset) => Rows,
): Promise<void> {
  if (!bench.wants(...jobs.map((job) => `${job}, ${label}`))) return;
  const data = await make();
  await bench.vtk?.load('data', data);
  const rows = rowsFor(data);
  for (const job of jobs) await bench.row({ name: `${job}, ${label}`, ...rows[job] });
}

/** Half of the particles are spread evenly over a unit box, and half are in clumps. */
function particles(count: number): Dataset {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const points = new Float32Array(3 * count).map(random);
  const spacing = count ** (-1 / 3);
  for (let at = count >> 1; at < count;) {
    const [centre, size] = [at, Math.min(Math.ceil(10 / (random() + 0.002)), count - at)];
    const radius = 0.25 * spacing * Math.cbrt(size);
    for (const end = at++ + size; at < end; at++) {
      const reach = radius * random();
      for (let axis = 0; axis < 3; axis++)
        points[3 * at + axis] = points[3 * centre + axis] + reach * (random() + random() - 1);
    }
  }
  return polydata({ points });
}

export default async function (bench: Bench): Promise<void> {
  const peer =
    (code: string, output?: string, variables = {}) =>
    () =>
      bench.vtk!.time(code, variables, output);
  const vtk = (filter: string, settings = '', output?: string) =>
    peer(`finder = vtk.${filter}()\nresult = run(finder, data, ${settings})`, output);

  const rowsFor = (data: Dataset): Rows => {
    const isSurface = data.kind === 'polydata';
    const finder = isSurface ? 'vtkPolyDataConnectivityFilter' : 'vtkConnectivityFilter';
    const append = `finder = vtk.vtkAppend${isSurface ? 'PolyData' : 'Filter'}()\nfinder.AddInputData(data)\nfinder.AddInputData(data)\nresult = run(finder)`;
    const unsplit = 'Splitting=False, ComputePointNormals=True';
    return {
      smooth: {
        ours: () => data.smooth(),
        peers: { VTK: vtk('vtkWindowedSincPolyDataFilter', 'BoundarySmoothing=False') },
      },
      normals: {
        ours: () => data.normals(),
        peers: {
          'VTK for triangles': vtk('vtkTriangleMeshPointNormals'),
          VTK: vtk('vtkPolyDataNormals', `${unsplit}, Consistency=False`),
        },
        inputBytes: bytesOf(data),
      },
      'oriented normals': {
        ours: () => data.normals({ orient: true }),
        peers: { VTK: vtk('vtkPolyDataNormals', `${unsplit}, Consistency=True`) },
      },
      decimate: {
        ours: () => data.decimate(0.9),
        ...cells,
        tolerance: 0.02,
        peers: {
          DecimatePro: vtk('vtkDecimatePro', 'TargetReduction=0.9, PreserveTopology=True', CELLS),
          Quadric: vtk('vtkQuadricDecimation', 'TargetReduction=0.9', CELLS),
        },
      },
      checkMesh: {
        ours: () => data.checkMesh(),
        ...cells,
        peers: { VTK: vtk('vtkFeatureEdges', 'FeatureEdges=False', CELLS) },
      },
      cap: {
        ours: () => data.cap(),
        summary: (result) => result.pointCount,
        tolerance: 0.01,
        peers: { VTK: vtk('vtkFillHolesFilter', 'HoleSize=100', 'result.GetNumberOfPoints()') },
      },
      clean: {
        ours: () => data.clean(),
        peers: { VTK: vtk(`vtkStaticClean${isSurface ? 'PolyData' : 'UnstructuredGrid'}`) },
      },
      merge: { ours: () => data.merge(data), peers: { VTK: peer(append) }, inputBytes: 2 * bytesOf(data) },
      connectivity: {
        ours: () => data.connectivity(),
        ...regions,
        peers: { VTK: vtk(finder, 'ExtractionMode=5, ColorRegions=True', REGIONS) },
      },
      largestRegion: {
        ours: () => data.largestRegion(),
        ...cells,
        peers: { VTK: vtk(finder, 'ExtractionMode=4', CELLS) },
      },
    };
  };

  const forAny = ['merge', 'connectivity', 'largestRegion'];
  for (const size of [32, 192]) {
    const closed = () => sample('triangles', size);
    await timeRows(
      bench,
      `triangles ${size}³`,
      ['smooth', 'normals', 'oriented normals', 'checkMesh', 'clean', ...forAny],
      closed,
      rowsFor,
    );
  }
  for (const size of [32, 96]) {
    await timeRows(bench, `triangles ${size}³`, ['decimate'], () => sample('triangles', size), rowsFor);
  }
  for (const size of [32, 192]) {
    const open = async () => (await sample('triangles', size)).clip({ normal: 'z' });
    await timeRows(bench, `triangles ${size}³`, ['cap'], open, rowsFor);
  }
  const solids: [SampleKind, number[]][] = [
    ['image', [16, 80]],
    ['rectilinear', [16, 80]],
    ['curvilinear', [16, 80]],
    ['hexahedra', [16, 80]],
    ['tetrahedra', [16, 64]],
  ];
  for (const [kind, sizes] of solids) {
    const jobs = kind.endsWith('hedra') ? ['clean', ...forAny] : ['merge', 'connectivity'];
    for (const size of sizes) await timeRows(bench, `${kind} ${size}³`, jobs, () => sample(kind, size), rowsFor);
  }

  for (const side of [24, 100]) {
    const length = 0.2 / side;
    await timeRows(
      bench,
      `${side}³ particles`,
      ['halos'],
      () => Promise.resolve(particles(side ** 3)),
      (data) => ({
        halos: {
          ours: () => data.halos(length),
          summary: async (result) => (await result.values('HaloSizes')).length,
          // Distances are in float32.
          tolerance: 1e-3,
          peers: { SciPy: peer(FRIENDS, '(sizes >= 20).sum()', { length }) },
        },
      }),
    );
  }
}
