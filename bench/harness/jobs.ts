// Rows for one job on several kinds of grid, small and large.
import type { Dataset } from 'isoflux';
import { NODE } from '../../filters/graph/parameters.ts';
import type { Bench } from './bench.ts';
import { sample, type SampleKind } from './samples.ts';

type Change = (data: Dataset) => PromiseLike<Dataset>;

export interface Job<Result = Dataset> {
  readonly name: string;
  readonly kinds: readonly SampleKind[];
  /** Makes the input from a grid with the point field `f`. */
  readonly prepare?: Change;
  /** Likewise, anew for each call and before the clock starts. */
  readonly fresh?: Change;
  readonly other?: (isLarge: boolean) => Dataset | PromiseLike<Dataset>;
  ours(data: Dataset, other: Dataset): PromiseLike<Result>;
  /** Python, which has `data`, `other`, and the first field as `values`. It leaves `result`. */
  peers(kind: SampleKind): Record<string, string>;
  /** A number from our result, and the Python expression that must agree with it. */
  readonly check: readonly [(result: Result) => unknown, string];
  readonly tolerance?: number;
  /** For a job that streams through its data. The bytes of a result that `adds` to its input include the input's. */
  readonly traffic?: 'adds' | 'replaces';
}

/** Points along each axis, small and large. */
const SIZES: Record<SampleKind, readonly number[]> = {
  image: [48, 160],
  rectilinear: [48, 128],
  curvilinear: [48, 100],
  hexahedra: [32, 80],
  tetrahedra: [24, 50],
  triangles: [48, 128],
};

const ACTIVATE = `
fields = data.GetPointData() if data.GetPointData().GetNumberOfArrays() else data.GetCellData()
(fields.SetActiveVectors if fields.GetArray(0).GetNumberOfComponents() == 3 else fields.SetActiveScalars)(fields.GetArrayName(0))
values = vtk_to_numpy(fields.GetArray(0))`;

async function runJob(bench: Bench, job: Job, name: string, kind: SampleKind, grid: Dataset, isLarge: boolean) {
  const { vtk } = bench;
  const data = await (job.prepare?.(grid) ?? grid);
  const other = await job.other?.(isLarge);
  await vtk?.load('data', data);
  await vtk?.run(ACTIVATE);
  if (other) await vtk?.load('other', other);
  const [summary, output] = job.check;
  const fieldBytes = data[NODE].data.fields.reduce((sum, { column }) => sum + column.byteLength, 0);
  let input = await (job.fresh?.(data) ?? data);
  await bench.row({
    name,
    ours: () => job.ours(input, other!),
    peers: Object.fromEntries(
      Object.entries(job.peers(kind)).map(([peer, code]) => [peer, () => vtk!.time(code, {}, output)]),
    ),
    async summary(result) {
      input = await (job.fresh?.(data) ?? data);
      return vtk && summary(result);
    },
    tolerance: job.tolerance ?? 1e-3,
    inputBytes: job.traffic && { adds: 0, replaces: fieldBytes }[job.traffic],
  });
}

export async function runJobs(bench: Bench, jobs: readonly Job[]): Promise<void> {
  for (const [kind, sizes] of Object.entries(SIZES) as [SampleKind, number[]][]) {
    for (const [at, given] of sizes.entries()) {
      // A GPU needs more to be kept busy than the peers could get through.
      const size = at > 0 && bench.options.alone ? given * (kind === 'image' ? 2.4 : 2) : given;
      const nameOf = (job: Job) => `${job.name}, ${kind} ${size}³`;
      const wanted = jobs.filter((job) => job.kinds.includes(kind) && bench.wants(nameOf(job)));
      if (wanted.length === 0) continue;
      const made = await sample(kind, size);
      const grid = await made.rename({ [made.fields[0].name]: 'f' });
      for (const job of wanted) await runJob(bench, job, nameOf(job), kind, grid, at > 0);
    }
  }
}
