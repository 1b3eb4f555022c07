'use worklets';
// Closes a contour at the walls.
import { cellAt } from '../../data/topology.ts';
import type { Compute } from '../../device/compute.ts';
import { bitAt, indicesWhere, inside } from '../../extract/lists.ts';
import { caseOf, withRows } from './cases.ts';
import type { Marks } from './classify.ts';
import type { Group } from './pieces.ts';
import { capTable, type Walls } from './walls.ts';

/** The parts of the walls that are above the value. */
export async function capsOn(compute: Compute, { run, owners }: Walls, { above, valid }: Marks): Promise<Group> {
  const ids = await indicesWhere(compute, run.count, (id) => {
    const side = cellAt(inside(run), id);
    const isValid = !valid || caseOf(side, (point) => 1 - bitAt(inside(valid), point)) === 0;
    return isValid && caseOf(side, (point) => bitAt(inside(above), point)) !== 0;
  });
  return { ...(await withRows(compute, { run, table: capTable(), ids }, above)), owners };
}
