'use worklets';
import type { Data } from '../../data/data.ts';
import type { SingleGrid } from '../../data/grids.ts';
import type { Compute } from '../../device/compute.ts';
import { take } from '../../device/primitives/copy.ts';
import { indicesWhere, inside } from '../../extract/lists.ts';
import { usedPoints } from '../../extract/subset.ts';
import { skippedCellsOf } from '../../locate/skipped.ts';
import { type Cut, needsOf } from '../cut.ts';

/** Makes a cut by a method that knows nothing of ghost and blanked cells, and then takes their pieces out of it. */
export async function withoutSkippedCells(
  compute: Compute,
  input: Data<SingleGrid>,
  make: (needs: ReturnType<typeof needsOf>) => Promise<Cut>,
): Promise<Cut> {
  const skipped = await skippedCellsOf(compute, input);
  if (!skipped) return make(needsOf(input));
  const { points: all, cells, blend, cellIds } = (await make({ blend: true, cellIds: true })) as Required<Cut>;
  const kept = await indicesWhere(compute, cells.count, (piece) => inside(skipped)[inside(cellIds)[piece]] === 0);
  const list = {
    count: kept.length,
    size: cells.size,
    connectivity: await take(compute, cells.connectivity, kept, cells.size),
  };
  const { points, pointIds } = await usedPoints(compute, { kind: 'polydata', points: all }, [list]);
  return {
    points,
    cells: list,
    cellIds: await take(compute, cellIds, kept),
    blend: {
      from: await take(compute, blend.from, pointIds),
      to: await take(compute, blend.to, pointIds),
      weights: await take(compute, blend.weights, pointIds),
    },
  };
}
