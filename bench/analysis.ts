// Analyses on each kind of grid, beside VTK, NumPy and SciPy.
import type { Dataset } from 'isoflux';
import type { Bench } from './harness/bench.ts';
import { type Job, runJobs } from './harness/jobs.ts';

const ALL = ['image', 'rectilinear', 'curvilinear', 'hexahedra', 'tetrahedra', 'triangles'] as const;

const positive = (data: Dataset) => data.calculate('f', ({ f }) => f + 2);

const FFT = 'import scipy.fft\nspectrum = scipy.fft.fftn(values.reshape(data.GetDimensions()[::-1]), workers=-1)\n';

const SPECTRUM = `import scipy.fft
n = data.GetDimensions()[0]
power = np.abs(scipy.fft.rfftn(values.reshape(n, n, n), workers=-1)) ** 2
power[..., 1:(n + 1) // 2] *= 2
k = np.fft.fftfreq(n, 1 / n).astype(np.float32) ** 2
shell = (np.sqrt(k[:, None, None] + k[:, None] + k[:n // 2 + 1]) + 0.5).astype(int)
result = np.bincount(shell.ravel(), power.ravel()) / n ** 6`;

const fft = (name: string, prepare: Job['prepare']): Job<Dataset> => ({
  name,
  kinds: ['image'],
  prepare,
  ours: (data) => data.fft(),
  peers: () => ({ SciPy: `${FFT}result = scipy.fft.fftshift(spectrum)` }),
  check: [async (result) => (await result.range({ name: 'f', component: 'magnitude' }))[1], 'np.abs(result).max()'],
});

const job = <Answer>(given: Job<Answer>) => given as unknown as Job;

const jobs: Job[] = [
  job({
    name: 'stats',
    traffic: 'replaces',
    kinds: ['image'],
    // The range of a field is remembered, so each call gets a field of its own.
    fresh: positive,
    ours: (data) => data.stats(),
    peers: () => ({
      VTK: `made = vtk.vtkImageAccumulate()\nrun(made, data)\nresult = made.GetStandardDeviation()[0]`,
      NumPy: 'values.min(), values.max(), values.mean()\nresult = values.std()',
    }),
    check: [({ std }) => std, 'result'],
  }),
  job({
    name: 'histogram',
    traffic: 'replaces',
    kinds: ['image'],
    ours: (data) => data.histogram({ bins: 256, range: [-2, 2] }),
    peers: () => ({
      VTK: `result = run(vtk.vtkImageAccumulate(), data, ComponentOrigin=(-2, 0, 0), ComponentSpacing=(1 / 64, 1, 1), ComponentExtent=(0, 255, 0, 0, 0, 0))
result = vtk_to_numpy(result.GetPointData().GetScalars())`,
      vtkImageHistogram: `made = vtk.vtkImageHistogram()
run(made, data, NumberOfBins=256, BinOrigin=-2 + 1 / 128, BinSpacing=1 / 64, GenerateHistogramImage=False)
result = vtk_to_numpy(made.GetHistogram())`,
    }),
    check: [({ count }) => count[100], 'int(result[100])'],
  }),
  job({
    name: 'integrate',
    kinds: ALL,
    prepare: positive,
    ours: (data) => data.integrate(),
    // VTK splits a hexahedron into tetrahedra, which is not exact.
    tolerance: 5e-3,
    peers: () => ({ VTK: 'result = run(vtk.vtkIntegrateAttributes(), data)' }),
    check: [({ integrals }) => integrals.f, "result.GetPointData().GetArray('f').GetValue(0)"],
  }),
  job({
    name: 'weighted stats',
    kinds: ['rectilinear', 'tetrahedra'],
    prepare: positive,
    ours: (data) => data.stats({ weighted: true }),
    peers: () => ({ VTK: 'result = run(vtk.vtkIntegrateAttributes(), data)' }),
    check: [({ sum }) => sum, "result.GetPointData().GetArray('f').GetValue(0)"],
  }),
  job(fft('fft', positive)),
  job(
    fft('fft of odd sizes', (data) => positive(data).resample(data.pointCount > 1e6 ? [151, 150, 105] : [31, 30, 21])),
  ),
  job({
    name: 'powerSpectrum',
    kinds: ['image'],
    ours: (data) => data.powerSpectrum(),
    peers: () => ({ SciPy: SPECTRUM }),
    check: [({ power }) => Math.max(...power), 'result.max()'],
  }),
];

export default (bench: Bench): Promise<void> => runJobs(bench, jobs);
