'use worklets';
// What a contour misses where a knife lies on the data's boundary: the walls on it that have nothing below them.
import { coordinatesOf } from '../../data/coordinates.ts';
import type { Data } from '../../data/data.ts';
import { cellAt } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { setBitsOf } from '../../device/primitives/compact.ts';
import { pack } from '../../device/primitives/pack.ts';
import { bitAt, type Ids, indicesWhere, inside } from '../../extract/lists.ts';
import { withoutSeams } from '../../extract/weld.ts';
import type { SimpleGrid } from '../../subdivide/irregular.ts';
import { trustedWorklet } from '../../worklet/define.ts';
import { i32 } from '../../worklet/intrinsics.ts';
import type { Cut } from '../cut.ts';
import { caseOf, withRows } from '../marching-cubes/cases.ts';
import { classifyCells, type Marks, note, ranksOf, runOf, typesOf } from '../marching-cubes/classify.ts';
import { generate } from '../marching-cubes/pieces.ts';
import { capTable, type Walls, wallsOf } from '../marching-cubes/walls.ts';

const findTies = trustedWorklet(
  { above: 'element', tied: 'element', found: 'scatter' },
  ({ above, tied, found }, word) => {
    tied[word] = above[word] & ~tied[word];
    note(found, i32(tied[word] !== 0));
  },
);

/** The points at depth 0, if there are any. */
export async function tiesIn(compute: Compute, depths: Column<'float32'>, above: Ids): Promise<Ids | undefined> {
  const [tied, found] = [await pack(compute, depths, Number.MIN_VALUE), compute.zeros('int32', 1)];
  await compute.map(findTies, tied.length, { above, tied, found });
  return (await found.read())[0] ? tied : undefined;
}

async function cutFrom(compute: Compute, grid: SimpleGrid, { run, owners }: Walls, ids: Ids, tied: Ids, size: number) {
  const group = { ...(await withRows(compute, { run, table: capTable(), ids }, tied)), owners };
  return generate(compute, [group], { coordinates: coordinatesOf(compute, grid), size, cellIds: true });
}

async function wallsOnKnife(
  compute: Compute,
  input: Data<SimpleGrid>,
  rank: number,
  marks: Marks,
  tied: Ids,
  isPlane: boolean,
) {
  const cells = runOf(input.grid);
  const { cut, whole } = await classifyCells(compute, cells, { above: tied }, { side: 'above' });
  // Flat cells that lie in a plane give their outline. On other shapes, cells with only tied corners are inside.
  const touches = (cell: number) => bitAt(inside(cut), cell) === 1 || (!isPlane && bitAt(inside(whole), cell) === 1);
  const walls = await wallsOf(compute, (await withoutSeams(compute, input)) as Data<SimpleGrid>, rank, touches);
  const { run, owners } = walls;
  const { above } = marks;
  const ids = await indicesWhere(compute, run.count, (id) => {
    const isOff = caseOf(cellAt(inside(run), id), (point) => 1 - bitAt(inside(tied), point));
    const isCut = caseOf(cellAt(inside(cells), inside(owners!)[id]), (point) => 1 - bitAt(inside(above), point));
    return (isOff | isCut) === 0;
  });
  return cutFrom(compute, input.grid, walls, ids, tied, rank);
}

/** The cuts to add to a contour at depth 0. If that is empty, flat cells that lie on the knife are given whole. */
export async function cutsOfTies(
  compute: Compute,
  input: Data<SimpleGrid>,
  marks: Marks,
  tied: Ids,
  contour: readonly Cut[],
  isPlane: boolean,
): Promise<Cut[]> {
  const run = runOf(input.grid);
  const ranks = ranksOf(typesOf(input.grid));
  const cuts: Cut[] = [];
  for (const rank of ranks) if (rank > 0) cuts.push(await wallsOnKnife(compute, input, rank, marks, tied, isPlane));

  const isEmpty = [...contour, ...cuts].every(({ cells }) => cells.count === 0);
  for (const rank of isEmpty ? ranks.filter((each) => each < 3) : []) {
    const { whole } = await classifyCells(compute, run, { ...marks, above: tied }, { rank, side: 'above' });
    const { indices } = await setBitsOf(compute, whole);
    cuts.push(await cutFrom(compute, input.grid, { run }, indices, tied, rank + 1));
  }
  return cuts.filter(({ cells }) => cells.count > 0);
}
