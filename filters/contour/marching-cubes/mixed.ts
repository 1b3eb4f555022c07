'use worklets';
// Pass 1 for a label map: which cells have more than one label at their corners, as one bit for each cell.
import { cellAt, type CellRun } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { pack } from '../../device/primitives/pack.ts';
import { bitsWhere, type Ids, inside, tabulate } from '../../extract/lists.ts';
import { stencil, trustedWorklet } from '../../worklet/define.ts';
import { i32, neighbor } from '../../worklet/intrinsics.ts';
import { caseOf } from './cases.ts';
import { type Marks, overCorners, validAmong } from './classify.ts';

/** Flags the first point of each such cell. */
const compareCorners = trustedWorklet({ values: stencil(1), flags: 'element' }, ({ values, flags }, i) => {
  let differs = 0;
  for (let corner = 1; corner < 8; corner++)
    differs |= i32(neighbor(values, corner & 1, (corner >> 1) & 1, corner >> 2) !== values[i]);
  flags[i] = differs;
});

export async function mixedCells(
  compute: Compute,
  run: CellRun,
  values: Column,
  marks: Marks,
  rank?: number,
): Promise<Ids> {
  let bits: Ids;
  if (run.kind === 'lattice') {
    const flags = compute.allocate('uint8', values.length);
    await compute.map(compareCorners, [run.points.x, run.points.y, run.points.z], { values, flags });
    bits = await pack(compute, flags, 1);
    compute.drop(flags);
  } else {
    bits = await bitsWhere(compute, run.count, (id) => {
      const cell = cellAt(inside(run), id);
      return caseOf(cell, (point) => i32(inside(values)[point] !== inside(values)[cell.point(0)])) !== 0;
    });
  }
  const mixed = await tabulate(compute, 'int32', [Math.ceil(run.count / 32)], (word) => {
    const cells = run.kind === 'lattice' ? overCorners(inside(run), inside(bits), word, 1)[0] : inside(bits)[word];
    return validAmong(cells, word, inside(run), inside(marks), rank);
  });
  compute.drop(bits);
  return mixed;
}
