'use worklets';
// Pass 1: the cells that are kept whole, those that are cut, and the points that are kept.
import { type CutCells, caseOf, prefetchCell, rowFor } from '../contour/marching-cubes/cases.ts';
import { classifyCells, markPoints, note, runOf, type Side, typesOf } from '../contour/marching-cubes/classify.ts';
import { EMPTY_ROW, ROW, tablesOf } from '../contour/marching-cubes/recipes.ts';
import { coordinatesOf } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { faceCountOf, faceOf, rankOfType, shapeTable } from '../data/shapes.ts';
import { cellAt, type CellRun } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { setBitsOf } from '../device/primitives/compact.ts';
import { leastAtOrAbove } from '../device/primitives/pack.ts';
import { bitAt, type Ids, inside, tabulate } from '../extract/lists.ts';
import type { SimpleGrid } from '../subdivide/irregular.ts';
import { trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import { atomicOr, castLike, constant, i32, popCount, trailingZeros } from '../worklet/intrinsics.ts';
import { keptPieces } from './cases.ts';

export interface Criterion {
  /** One for each point. */
  readonly values: Column;
  readonly value: number;
  readonly side: Side;
}

const tables = {
  above: tablesOf((shape, above) => keptPieces(shape, above, 'above'), { mirrors: false }),
  below: tablesOf((shape, above) => keptPieces(shape, above, 'below'), { mirrors: false }),
};

/** Whether some corners enclose nothing: they are within a face of a solid, or an edge of a flat cell. */
function areFlat(shapes: Readonly<Values>, type: number, corners: number): boolean {
  if (rankOfType(type) < 3) return popCount(corners) <= rankOfType(type);
  for (let at = 0; at < faceCountOf(shapes, type); at++) {
    const face = faceOf(shapes, type, at);
    let others = corners;
    for (let k = 0; k < face.size; k++) others &= ~(1 << face.corner(k));
    if (others === 0) return true;
  }
  return false;
}

/** Beside the bits of the types that occur. */
export const DROPPED = 1;

const findRows = trustedWorklet(
  {
    cells: uniform<Omit<CutCells, 'rows'>>(),
    above: 'gather',
    /** Where a cut cell's kept corners can all equal the value. */
    tie: uniform<{ values: Column; value: number; shapes: Column } | undefined>(),
    rows: 'scatter',
    found: 'scatter',
  },
  ({ cells: { run, table, ids }, above, tie, rows, found }, item) => {
    prefetchCell(run, ids[item]);
    const cell = cellAt(run, ids[item]);
    const corners = caseOf(cell, (point) => bitAt(above, point));
    let row = rowFor(table, cell.type, corners, false);
    if (tie) {
      const isTied = (point: number) => i32(tie.values[point] === castLike(tie.value, tie.values[point]));
      const mayBe = isTied(cell.point(trailingZeros(corners))) === 1;
      if (mayBe && caseOf(cell, isTied) === corners && areFlat(tie.shapes, cell.type, corners)) row = EMPTY_ROW;
    }
    rows[item] = row;
    note(found, table[row + constant(ROW.types)] || DROPPED);
  },
);

const markCorners = trustedWorklet(
  { run: uniform<CellRun>(), ids: 'element', rows: 'element', sided: 'gather', used: 'scatter' },
  ({ run, ids, rows, sided, used }, item) => {
    if (rows && rows[item] === EMPTY_ROW) return;
    const { size, point } = cellAt(run, ids[item]);
    for (let corner = 0; corner < size; corner++) {
      const [word, bit] = [point(corner) >> 5, 1 << point(corner)];
      if ((bit & sided[word] & ~used[word]) !== 0) atomicOr(used, word, bit);
    }
  },
);

export interface Classified {
  readonly whole: Ids;
  readonly cut: CutCells;
  /** One bit for each point. */
  readonly kept: Ids;
  /** One bit for each type of piece. */
  readonly types: number;
}

/** The hexahedra of a mirrored image are given with y and z swapped, so that they come out upright. */
function uprightRunOf(compute: Compute, grid: SimpleGrid): CellRun {
  const [run, coordinates] = [runOf(grid), coordinatesOf(compute, grid)];
  const isMirrored = run.kind === 'lattice' && run.rank === 3 && 'mirrored' in coordinates && coordinates.mirrored;
  return isMirrored ? { ...run, strides: [run.strides[0], run.strides[2], run.strides[1]] } : run;
}

export async function classify(
  compute: Compute,
  input: Data<SimpleGrid>,
  { values, value, side }: Criterion,
): Promise<Classified> {
  const run = uprightRunOf(compute, input.grid);
  const marks = await markPoints(compute, input, values, value);
  const words = await classifyCells(compute, run, marks, { side });
  const [{ indices: whole }, { indices: ids }] = [
    await setBitsOf(compute, words.whole),
    await setBitsOf(compute, words.cut),
  ];

  const { above, valid } = marks;
  const cells = { run, table: tables[side](typesOf(input.grid)), ids };
  const canTie = side === 'above' && leastAtOrAbove(values.type, value) === value;
  const tie = canTie ? { values, value, shapes: shapeTable() } : undefined;
  const [rows, found] = [compute.allocate('int32', ids.length), compute.zeros('int32', 1)];
  await compute.map(findRows, ids.length, { cells, above, tie, rows, found });
  const [types] = await found.read();

  const count = values.length;
  let kept = await tabulate(compute, 'int32', [above.length], (word) => {
    const existing = ~(-2 << Math.min(count - 32 * word - 1, 31));
    return side === 'above' ? inside(above)[word] : existing & ~inside(above)[word];
  });
  if (valid || marks.cellFlags || types & DROPPED) {
    const marking = { run, sided: kept, used: compute.zeros('int32', kept.length) };
    await compute.map(markCorners, whole.length, { ...marking, ids: whole, rows: undefined });
    await compute.map(markCorners, ids.length, { ...marking, ids, rows });
    kept = marking.used;
  }
  return { whole, cut: { ...cells, rows }, kept, types: types & ~DROPPED };
}
