// The quickest way to slice each kind of grid with each kind of knife.
import type { Data } from '../../data/data.ts';
import { type SingleGrid, triple } from '../../data/grids.ts';
import type { Compute } from '../../device/compute.ts';
import { isVolume } from '../../extract/marks.ts';
import { type SimpleGrid, simpleCellsOf } from '../../subdivide/irregular.ts';
import { type Cut, needsOf, surfaceOf } from '../cut.ts';
import { depthsIn, probeOf } from '../depth.ts';
import type { Knife } from '../implicit.ts';
import { markPoints, runOf } from '../marching-cubes/classify.ts';
import { marchingCubes } from '../marching-cubes/index.ts';
import { cutsAt } from '../methods.ts';
import { boxesOf, markByProbe } from './boxes.ts';
import { withoutSkippedCells } from './ghosts.ts';
import { cutByPlane } from './plane.ts';
import { cutsOfTies, tiesIn } from './ties.ts';

/** A knife, and the value of its function on the slice. */
export type Stroke = readonly [knife: Knife, level: number];

const FEW_CELLS = 100_000;

async function throughAllPoints(compute: Compute, input: Data<SimpleGrid>, [knife, level]: Stroke): Promise<Cut[]> {
  const values = await depthsIn(compute, input.grid, knife, level);
  const cuts = await cutsAt(compute, input, { values, value: 0, cap: false, normals: false, ...needsOf(input) });
  const marks = await markPoints(compute, input, values, 0);
  const tied = await tiesIn(compute, values, marks.above);
  compute.drop(values);
  return tied ? [...cuts, ...(await cutsOfTies(compute, input, marks, tied, cuts, knife.kind === 'plane'))] : cuts;
}

/** `given` is the grid that `input` has the simple cells of. */
async function cutsOf(compute: Compute, given: SingleGrid, input: Data<SimpleGrid>, stroke: Stroke): Promise<Cut[]> {
  const [{ grid }, [knife, level]] = [input, stroke];
  if (grid.kind === 'image' || grid.kind === 'rectilinear') {
    if (knife.kind !== 'plane' || !isVolume(grid)) return throughAllPoints(compute, input, stroke);
    const plane = { ...knife, origin: triple((axis) => knife.origin[axis] + level * knife.normal[axis]) };
    return [await withoutSkippedCells(compute, input, (needs) => cutByPlane(compute, grid, plane, needs))];
  }
  // On a curvilinear grid, boxes beat Flying Edges only for a plane through many cells.
  if (
    knife.kind === 'function' ||
    (grid.kind === 'curvilinear' && (knife.kind !== 'plane' || runOf(grid).count < FEW_CELLS))
  )
    return throughAllPoints(compute, input, stroke);

  const [probe, boxes] = [probeOf(grid.points, knife, level), await boxesOf(compute, given, runOf(grid), grid.points)];
  const { marks, tied } = (await markByProbe(compute, input, probe, boxes)) ?? {};
  if (!marks) return throughAllPoints(compute, input, stroke);
  const near = boxes && { probe, boxes: boxes.ofCells };
  const cuts = await marchingCubes(compute, input, marks, { probe, near, value: 0, cap: false, ...needsOf(input) });
  return tied ? [...cuts, ...(await cutsOfTies(compute, input, marks, tied, cuts, knife.kind === 'plane'))] : cuts;
}

export async function sliceOf(compute: Compute, given: Data<SingleGrid>, strokes: readonly Stroke[]): Promise<Data> {
  const input = await simpleCellsOf(compute, given, 'slice');
  const cuts: Cut[] = [];
  for (const stroke of strokes) cuts.push(...(await cutsOf(compute, given.grid, input, stroke)));
  return surfaceOf(compute, input, cuts);
}
