// Field operators on each kind of grid, beside the fastest VTK filter, or NumPy and SciPy where they are faster.
import { type Dataset, dot, polydata } from 'isoflux';
import type { Bench } from './harness/bench.ts';
import { type Job, runJobs } from './harness/jobs.ts';

const own = (name: string, settings: string) => ({ VTK: `result = run(plain('${name}'), data, ${settings})` });

/** VTK's own class, and the Viskores filter that it swaps in. */
const either = (name: string, settings: string) => ({
  ...own(name, settings),
  Viskores: `result = run(vtk.${name}(), data, ${settings})`,
});

const meanOf = (name: string, association = 'Point') =>
  [
    async (result: Dataset) => {
      const values = (await result.values(name)) as Float32Array;
      let sum = 0;
      for (let at = 0; at < values.length; at += 31) sum += Math.abs(values[at]) || 0;
      return sum / Math.ceil(values.length / 31);
    },
    `np.abs((result if isinstance(result, np.ndarray) else vtk_to_numpy(result.Get${association}Data().GetArray('${name}'))).ravel()[::31]).mean(dtype=float)`,
  ] as const;

const STRUCTURED = ['image', 'rectilinear', 'curvilinear'] as const;
const SOLID = [...STRUCTURED, 'hexahedra', 'tetrahedra'] as const;
const ALL = [...SOLID, 'triangles'] as const;

const withVelocity = (data: Dataset) =>
  data.calculate('v', ({ f, x, y, z }) => [Math.sin(y) + f, x * z, Math.cos(x)]).select('v');
const withStress = (data: Dataset) => data.calculate('s', ({ f, x, y, z }) => [f, x, y, z, x * y, f * z]).select('s');

function scattered(count: number): Dataset {
  // Steps by irrational fractions cover the box evenly, in no spatial order.
  const points = Float32Array.from({ length: 3 * count }, (_, at) => {
    const fraction = (Math.floor(at / 3) * [0.8191725134, 0.6710436067, 0.5497004779][at % 3]) % 1;
    return 5.4 * fraction - 2.7;
  });
  return polydata({ points });
}

const CALCULATOR = `
calculator = vtk.vtkArrayCalculator()
calculator.AddVectorArrayName('v')
calculator.AddCoordinateScalarVariable('x', 0)
result = run(calculator, data, Function='0.5 * dot(v, v) + sin(x)', ResultArrayName='e', ResultArrayType=vtk.VTK_FLOAT)`;

const jobs: Job[] = [
  {
    name: 'gradient',
    traffic: 'adds',
    kinds: ALL,
    ours: (data) => data.gradient(),
    peers: (kind) => ({
      ...either('vtkGradientFilter', ''),
      ...(kind === 'image' && {
        vtkImageGradient: `result = vtk_to_numpy(run(vtk.vtkImageGradient(), data, Dimensionality=3).GetPointData().GetScalars())`,
      }),
    }),
    check: meanOf('Gradients'),
    // vtkImageGradient halves the derivative at the walls.
    tolerance: 0.05,
  },
  {
    name: 'Q-criterion and vorticity',
    traffic: 'adds',
    kinds: ['image', 'curvilinear', 'tetrahedra'],
    prepare: withVelocity,
    ours: (data) => data.gradient({ gradient: false, qCriterion: true, vorticity: true }),
    peers: () =>
      either(
        'vtkGradientFilter',
        "ComputeGradient=False, ComputeQCriterion=True, ComputeVorticity=True, InputScalars=(0, 'v')",
      ),
    check: meanOf('Vorticity'),
  },
  {
    name: 'calculate',
    traffic: 'adds',
    kinds: ['image', 'tetrahedra'],
    prepare: withVelocity,
    ours: (data) => data.calculate('e', ({ v, x }) => 0.5 * dot(v, v) + Math.sin(x)),
    peers: () => ({ VTK: CALCULATOR }),
    check: meanOf('e'),
  },
  {
    name: 'cast to int16',
    traffic: 'replaces',
    kinds: ['image'],
    prepare: (data) => data.calculate('f', ({ f }) => 1000 * f),
    ours: (data) => data.cast('int16'),
    peers: () => ({
      VTK: 'result = run(vtk.vtkImageCast(), data, OutputScalarType=vtk.VTK_SHORT, ClampOverflow=True)',
    }),
    check: meanOf('f'),
  },
  {
    name: 'pointDataToCellData',
    traffic: 'replaces',
    kinds: ALL,
    ours: (data) => data.pointDataToCellData(),
    peers: () => either('vtkPointDataToCellData', ''),
    check: meanOf('f', 'Cell'),
  },
  {
    name: 'cellDataToPointData',
    traffic: 'replaces',
    kinds: ALL,
    prepare: (data) => data.pointDataToCellData(),
    ours: (data) => data.cellDataToPointData(),
    peers: () => either('vtkCellDataToPointData', ''),
    check: meanOf('f'),
  },
  {
    name: 'blur',
    traffic: 'replaces',
    kinds: ['image'],
    ours: (data) => data.blur(2),
    peers: () => ({
      VTK: 'result = run(vtk.vtkImageGaussianSmooth(), data, StandardDeviations=(2, 2, 2), RadiusFactors=(3, 3, 3))',
    }),
    check: meanOf('f'),
  },
  {
    name: 'sample at scattered points',
    kinds: SOLID,
    other: (isLarge) => scattered(isLarge ? 200_000 : 5000),
    ours: (data, other) => data.sample(other),
    peers: () => either('vtkProbeFilter', 'SourceData=data, InputData=other'),
    check: meanOf('f'),
  },
  {
    name: 'sampleOverLine',
    kinds: ['image', 'tetrahedra'],
    ours: (data) => data.sampleOverLine([-2, -2.5, -1], [2, 1, 2.5], { count: 1000 }),
    peers: () => ({
      VTK: `line = run(vtk.vtkLineSource(), Point1=(-2, -2.5, -1), Point2=(2, 1, 2.5), Resolution=999)
result = run(plain('vtkProbeFilter'), line, SourceData=data)`,
    }),
    check: meanOf('f'),
  },
  {
    name: 'resample',
    kinds: SOLID,
    ours: (data) => data.resample(64, { bounds: [-2.7, 2.7, -2.7, 2.7, -2.7, 2.7] }),
    peers: (kind) => ({
      VTK: 'result = run(vtk.vtkResampleToImage(), InputDataObject=data, UseInputBounds=False, SamplingBounds=(-2.7, 2.7) * 3, SamplingDimensions=(64, 64, 64))',
      ...(kind === 'image' && {
        vtkImageReslice:
          'result = vtk_to_numpy(run(vtk.vtkImageReslice(), data, InterpolationMode=1, OutputOrigin=(-2.7,) * 3, OutputSpacing=(5.4 / 63,) * 3, OutputExtent=(0, 63) * 3).GetPointData().GetScalars())',
      }),
    }),
    check: meanOf('f'),
  },
  {
    name: 'warp',
    traffic: 'adds',
    kinds: ['image', 'curvilinear', 'tetrahedra', 'triangles'],
    prepare: withVelocity,
    ours: (data) => data.warp(0.1),
    peers: () => either('vtkWarpVector', 'ScaleFactor=0.1, OutputPointsPrecision=0'),
    check: [(result) => result.bounds[1], 'result.GetBounds()[1]'],
  },
  {
    name: 'transform',
    traffic: 'replaces',
    kinds: ['rectilinear', 'curvilinear', 'tetrahedra', 'triangles'],
    prepare: withVelocity,
    ours: (data) => data.transform({ rotate: [0, 0, 30] }),
    peers: () => ({
      VTK: 'turn = vtk.vtkTransform()\nturn.RotateZ(30)\nresult = run(vtk.vtkTransformFilter(), data, Transform=turn)',
    }),
    check: meanOf('v'),
  },
  {
    name: 'glyph',
    kinds: ['image'],
    prepare: (data) => withVelocity(data).sample(scattered(data.pointCount > 1e6 ? 100_000 : 2000)),
    other: () => polydata({ points: [0, 0, 0] }).glyph('arrow', { orient: false, factor: 1 }),
    ours: (data) => data.glyph('arrow', { factor: 0.1, count: 1e6 }),
    peers: () => ({ VTK: 'result = run(vtk.vtkGlyph3D(), data, SourceData=other, ScaleMode=1, ScaleFactor=0.1)' }),
    check: [(result) => [result.cellCount, result.bounds[1]], '[result.GetNumberOfCells(), result.GetBounds()[1]]'],
  },
  {
    name: 'magnitude',
    traffic: 'adds',
    kinds: ['image'],
    prepare: withVelocity,
    ours: (data) => data.magnitude({ name: 'm' }),
    peers: () => ({ VTK: 'result = vtk_to_numpy(run(vtk.vtkVectorNorm(), data).GetPointData().GetScalars())' }),
    check: meanOf('m'),
  },
  {
    name: 'component',
    traffic: 'adds',
    kinds: ['image'],
    prepare: withVelocity,
    ours: (data) => data.component(1, { name: 'c' }),
    peers: () => ({ NumPy: 'result = values[:, 1].copy()' }),
    check: meanOf('c'),
  },
  {
    name: 'vector',
    kinds: ['image'],
    ours: (data) => data.vector(['f', 'f', 'f']),
    traffic: 'adds',
    peers: () => ({ NumPy: 'result = np.stack([values] * 3, 1)' }),
    check: meanOf('vectors'),
  },
  {
    name: 'vonMises',
    traffic: 'adds',
    kinds: ['curvilinear'],
    prepare: withStress,
    ours: (data) => data.vonMises(),
    peers: () => ({
      NumPy:
        'a, b, c, d, e, f = values.T\nresult = np.sqrt(0.5 * ((a - b) ** 2 + (b - c) ** 2 + (c - a) ** 2) + 3 * (d * d + e * e + f * f))',
    }),
    check: meanOf('vonMises'),
  },
  {
    name: 'principalValues',
    kinds: ['hexahedra'],
    prepare: withStress,
    ours: (data) => data.principalValues(),
    peers: () => ({
      NumPy: 'result = np.linalg.eigvalsh(values[:, [0, 3, 5, 3, 1, 4, 5, 4, 2]].reshape(-1, 3, 3))[:, ::-1]',
    }),
    check: meanOf('principalValues'),
  },
];

export default (bench: Bench): Promise<void> => runJobs(bench, jobs);
