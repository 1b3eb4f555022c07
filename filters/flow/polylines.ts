'use worklets';
// Joins runs of points into lines.
import type { Field } from '../data/data.ts';
import type { CellList, Points, PolyGrid } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { compact } from '../device/primitives/compact.ts';
import { take } from '../device/primitives/copy.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { subtract } from '../worklet/lanes.ts';
import { loadVec3, magnitude } from '../worklet/vectors.ts';
import { countingUp } from './clouds.ts';
import { labelField } from './integrator/read-out.ts';
import type { Flow } from './sampler/flow.ts';
import { AXES } from './sampler/lattice.ts';

const markStarts = trustedWorklet(
  { owners: 'gather', serials: 'gather', offsets: 'gather', jump: 'number', flags: 'element' },
  ({ owners, serials, offsets, jump, flags }, i) => {
    const jumps = () => jump > 0 && magnitude(subtract(loadVec3(offsets, i), loadVec3(offsets, i - 1))) > jump;
    const skips = () => serials !== undefined && serials[i] !== serials[i - 1] + 1;
    flags[i] = i === 0 || i === owners.length || owners[i] !== owners[i - 1] || skips() || jumps() ? 1 : 0;
  },
);

const findSeeds = trustedWorklet(
  { owners: 'element', seeds: 'number', ids: 'element' },
  ({ owners, seeds, ids }, i) => {
    ids[i] = owners[i] % seeds;
  },
);

const measureLines = trustedWorklet({ starts: 'gather', sizes: 'element' }, ({ starts, sizes }, line) => {
  sizes[line] = Math.max(starts[line + 1] - starts[line], 2);
});

const listPoints = trustedWorklet(
  { starts: 'gather', offsets: 'gather', ids: 'scatter' },
  ({ starts, offsets, ids }, line) => {
    for (let at = offsets[line]; at < offsets[line + 1]; at++)
      ids[at] = Math.min(starts[line] + at - offsets[line], starts[line + 1] - 1);
  },
);

/** A line needs two ends, so a point that is alone is listed twice. */
async function listOf(compute: Compute, starts: Column<'int32'>, points: number): Promise<CellList> {
  const count = starts.length - 1;
  const offsets = compute.allocate('int32', count + 1);
  await compute.map(measureLines, count, { starts, sizes: offsets });
  const total = await scanTotal(compute, offsets);
  const ids = total === points ? countingUp(compute, total) : compute.allocate('uint32', total);
  if (total > points) await compute.map(listPoints, count, { starts, offsets, ids });
  return { count, offsets: offsets.as('uint32'), connectivity: ids };
}

/** The displacement in the world of one lap around each periodic axis. */
export const lapsOf = ({ domain }: Flow): number[][] =>
  AXES.flatMap((axis, at) =>
    domain.kind === 'lattice' && domain.periodic[axis]
      ? [AXES.map((row) => domain.steps[at][row] * domain.lap[axis])]
      : [],
  );

/** Neighbours that are further apart than this lie on either side of a periodic seam. 0 where there is none. */
export function jumpIn(flow: Flow): number {
  const lengths = lapsOf(flow).map((lap) => Math.hypot(...lap));
  return lengths.length > 0 ? Math.min(...lengths) / 2 : 0;
}

export interface Runs {
  readonly points: Points;
  /** Each point's seed, plus any multiple of the number of seeds. */
  readonly owners: Column<'int32'>;
  readonly seeds: number;
  /** Where some points were left out, each one's number before that. */
  readonly serials?: Column<'int32'>;
  /** For each owner. */
  readonly reasons?: Column<'uint8'>;
  readonly jump: number;
}

/** A line for each run of points that have one owner. It is broken where it jumps, or points are missing. */
export async function linesOf(
  compute: Compute,
  { points, owners, serials, seeds, reasons, jump }: Runs,
): Promise<{ grid: PolyGrid; cellFields: Field[] }> {
  const flags = compute.allocate('int32', points.count + 1);
  await compute.map(markStarts, flags.length, { owners, serials, offsets: points.offsets, jump, flags });
  const starts = await compact(compute, flags);
  const count = starts.length - 1;
  const lineOwners = await take(compute, owners, starts.slice(0, count));
  const ids = compute.allocate('int32', count);
  await compute.map(findSeeds, count, { owners: lineOwners, seeds, ids });
  const cellFields = [labelField('SeedIds', 'cell', ids)];
  if (reasons) cellFields.push(labelField('ReasonForTermination', 'cell', await take(compute, reasons, lineOwners)));
  return { grid: { kind: 'polydata', points, lines: await listOf(compute, starts, points.count) }, cellFields };
}
