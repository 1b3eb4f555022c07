'use worklets';
// Whether two grids have the same cells, and points that differ by no more than storing them may have caused.
import { affineOf, positionAt } from '../data/affine.ts';
import { intervalsOf } from '../data/bounds.ts';
import { type Coordinates, coordinatesOf, pointAt, xyz } from '../data/coordinates.ts';
import { columnsIn } from '../data/data.ts';
import { cellCountOf, isStructured, pointCountOf, type SingleGrid, triple } from '../data/grids.ts';
import { ticksOf } from '../data/metric.ts';
import { cellAt, type CellRun, cellRunsOf } from '../data/topology.ts';
import { onHolder } from '../device/choose.ts';
import { sizeOf } from '../locate/elements.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { add, subtract, type Vec3 } from '../worklet/lanes.ts';

const comparePoints = trustedWorklet(
  { both: uniform<Coordinates[]>(), shift: uniform<Vec3>(), tolerance: 'number', differs: 'scatter' },
  ({ both, shift, tolerance, differs }, i) => {
    if (sizeOf(subtract(add(pointAt(both[0], i), shift), pointAt(both[1], i))) > tolerance) differs[0] = 1;
  },
);

const compareCells = trustedWorklet({ both: uniform<CellRun[]>(), differs: 'scatter' }, ({ both, differs }, i) => {
  const [a, b] = [cellAt(both[0], i), cellAt(both[1], i)];
  if (a.size !== b.size) differs[0] = 1;
  else for (let corner = 0; corner < a.size; corner++) if (a.point(corner) !== b.point(corner)) differs[0] = 1;
});

/** The coordinates that fix an image or a rectilinear grid. */
function landmarksOf(a: SingleGrid, b: SingleGrid): number[][] | undefined {
  if (a.kind === 'image' && b.kind === 'image') {
    const ends = [-1, 0, 1, 2].map((far) => triple((axis) => (axis === far ? a.dimensions[axis] - 1 : 0)));
    return [a, b].map((grid) => ends.flatMap((end) => positionAt(affineOf(grid), end)));
  }
  const both = [ticksOf(a), ticksOf(b)];
  return both[0] && both[1] && both.map((ticks) => ticks!.flatMap((axis) => [...axis]));
}

export async function isSameGrid(a: SingleGrid, b: SingleGrid): Promise<boolean> {
  if (a === b) return true;
  if (pointCountOf(a) !== pointCountOf(b) || cellCountOf(a) !== cellCountOf(b)) return false;
  if (pointCountOf(a) === 0) return true;
  const areStructured = isStructured(a) && isStructured(b);
  if (areStructured && a.dimensions.join() !== b.dimensions.join()) return false;
  const intervals = intervalsOf(a);
  const size = intervals.reduce((sum, [low, high]) => sum + high - low, 0);
  // Files often round coordinates to float32. That is allowed for, up to a thousandth of the grid.
  const tolerance = 1e-6 * size + Math.min(2e-7 * Math.max(...intervals.flat().map(Math.abs)), 1e-3 * size);
  const landmarks = landmarksOf(a, b);
  if (landmarks) return landmarks[0].every((value, at) => Math.abs(value - landmarks[1][at]) <= tolerance);

  const [runs, otherRuns] = areStructured ? [[], []] : [cellRunsOf(a), cellRunsOf(b)];
  if (runs.map(({ count }) => count).join() !== otherRuns.map(({ count }) => count).join()) return false;
  const holder = columnsIn([a, b]).find(({ storage }) => storage.onlyOnGpu);
  return onHolder(holder, async (compute) => {
    const differs = compute.zeros('int32', 1);
    const both = [coordinatesOf(compute, a), coordinatesOf(compute, b)];
    const shift = xyz(triple((axis) => both[0].origin[axis] - both[1].origin[axis]));
    await compute.map(comparePoints, pointCountOf(a), { both, shift, tolerance, differs });
    for (const [at, run] of runs.entries())
      await compute.map(compareCells, run.count, { both: [run, otherRuns[at]], differs });
    return (await differs.read())[0] === 0;
  });
}
