// Thresholds, surfaces, crops, edges and outlines of each kind of grid, beside VTK's filters for them.
import type { Dataset } from 'isoflux';
import { type Bench, bytesOf, type Row } from './harness/bench.ts';
import { sample, type SampleKind } from './harness/samples.ts';

const sizes: Record<SampleKind, number[]> = {
  image: [32, 256],
  rectilinear: [32, 128],
  curvilinear: [32, 128],
  hexahedra: [32, 96],
  tetrahedra: [16, 64],
  triangles: [32, 192],
};

/** VTK takes many seconds over the edges of the large grids, so those rows are smaller. */
const JOBS = ['threshold', 'threshold and surface', 'surface', 'crop', 'crop by 2', 'outline'];

const CELLS = 'result.GetNumberOfCells()';
const WITHIN = 'LowerThreshold=low, UpperThreshold=2';
const byIndex: Partial<Record<SampleKind, string>> = {
  image: 'vtkExtractVOI',
  rectilinear: 'vtkExtractRectilinearGrid',
  curvilinear: 'vtkExtractGrid',
};

function rowsFor(bench: Bench, kind: SampleKind, data: Dataset): Record<string, Omit<Row<Dataset>, 'name'>> {
  const { vtk } = bench;
  const low = (trial: number) => 0.1 + trial / 4096;
  const peer = (code: string, output?: string) => (trial: number) =>
    vtk!.time(code, { low: low(trial), trial }, output);
  const cells = { summary: (result: Dataset) => result.cellCount };
  const threshold = `run(plain('vtkThreshold'), data, ${WITHIN})`;
  const last = (data.dimensions?.[0] ?? 0) - 3;
  const cropByIndex = (stride: number) => ({
    ours: () => data.crop([1, last, 1, last, 1, last], { stride }),
    peers: {
      VTK: peer(`result = run(vtk.${byIndex[kind]}(), data, VOI=(1, ${last}) * 3, SampleRate=(${stride},) * 3)`),
    },
  });
  const cropByBounds = {
    ours: () => data.crop({ bounds: [-2.01, 2.01, -2.01, 2.01, -2.01, 2.01] }),
    ...cells,
    peers: {
      VTK: peer(
        `box = vtk.vtkBox()\nbox.SetBounds(*(-2.01, 2.01) * 3)\nresult = run(vtk.vtkExtract${kind === 'triangles' ? 'PolyData' : ''}Geometry(), data, ImplicitFunction=box)`,
        CELLS,
      ),
    },
  };
  return {
    threshold: {
      ours: (trial) => data.threshold([low(trial), 2]),
      ...cells,
      peers: {
        VTK: peer(`result = ${threshold}`, CELLS),
        Viskores: peer(`result = run(vtk.vtkThreshold(), data, ${WITHIN})`, CELLS),
      },
      inputBytes: bytesOf(data),
    },
    ...(kind !== 'triangles' && {
      'threshold and surface': {
        ours: (trial: number) => data.threshold([low(trial), 2]).surface(),
        peers: { VTK: peer(`result = run(vtk.vtkGeometryFilter(), ${threshold})`) },
        inputBytes: bytesOf(data),
      },
      // VTK repeats the points along a structured grid's edges.
      surface: {
        ours: () => data.surface(),
        ...cells,
        peers: { VTK: peer('result = run(vtk.vtkGeometryFilter(), data)', CELLS) },
      },
    }),
    ...(byIndex[kind]
      ? { crop: { ...cropByIndex(1), inputBytes: bytesOf(data) }, 'crop by 2': cropByIndex(2) }
      : { crop: cropByBounds }),
    edges: {
      ours: () => data.edges(),
      peers: { VTK: peer('result = run(vtk.vtkExtractEdges(), data, UseAllPoints=True)') },
    },
    outline: {
      ours: () => data.outline(),
      ...cells,
      peers: {
        VTK: peer(`result = run(vtk.vtk${kind === 'curvilinear' ? 'StructuredGrid' : ''}OutlineFilter(), data)`, CELLS),
      },
    },
  };
}

export default async function (bench: Bench): Promise<void> {
  // A GPU needs more to be kept busy than the peers could get through.
  const scale = bench.options.alone && bench.options.device === 'webgpu' ? 1.5 : 1;
  for (const [kind, [small, large]] of Object.entries(sizes) as [SampleKind, number[]][]) {
    for (const [size, jobs] of [
      [small, [...JOBS, 'edges']],
      [kind === 'triangles' ? large / 2 : Math.min(large / 2, 64), ['edges']],
      [large * scale, JOBS],
    ] as const) {
      const label = `${kind} ${size}³`;
      if (!bench.wants(...jobs.map((job) => `${job}, ${label}`))) continue;
      const data = await sample(kind, size);
      await bench.vtk?.load('data', data);
      await bench.vtk?.run('data.GetPointData().SetActiveScalars(data.GetPointData().GetArrayName(0))');
      const rows = rowsFor(bench, kind, data);
      for (const job of jobs) if (rows[job]) await bench.row({ name: `${job}, ${label}`, ...rows[job] });
    }
  }
}
