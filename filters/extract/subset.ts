'use worklets';
// The dataset that is made of some of an input's points and cells.
import { takeFields, takeTexts } from '../data/carry.ts';
import { coordinatesOf, pointAt } from '../data/coordinates.ts';
import { type Association, type Data, type Field, GHOST_FIELD, type TextField } from '../data/data.ts';
import { type CellList, type Grid, pointCountOf, type Points, type SingleGrid } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { concatenate, take } from '../device/primitives/copy.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { i32 } from '../worklet/intrinsics.ts';
import { type Ids, inside, selected, tabulate } from './lists.ts';

/** A new grid, and which of the input's points and cells its own stand for. Without ids, they are the same ones. */
export interface Subset<G extends Grid = SingleGrid> {
  readonly grid: G;
  readonly pointIds?: Ids;
  readonly cellIds?: Ids;
}

export const hasCellData = ({ fields, texts = [] }: Data): boolean =>
  [...fields, ...texts].some(({ association, name }) => association === 'cell' && name !== GHOST_FIELD);

/** Carries the fields over. Ghost flags stay behind unless they are asked for, since flagged cells do too. */
export async function dataOn<G extends Grid>(
  compute: Compute,
  input: Data,
  { grid, pointIds, cellIds }: Subset<G>,
  { ghostFlags = false } = {},
): Promise<Data<G>> {
  const idsFor = (association: Association) => ({ point: pointIds, cell: cellIds, dataset: undefined })[association];
  const fields: Field[] = [];
  for (const field of input.fields) {
    const ids = idsFor(field.association);
    if (field.name !== GHOST_FIELD || ghostFlags)
      fields.push(...(ids ? await takeFields(compute, [field], ids) : [field]));
  }
  const texts: TextField[] = [];
  for (const text of input.texts ?? []) {
    const ids = idsFor(text.association);
    texts.push(...(ids ? await takeTexts([text], ids) : [text]));
  }
  return { ...input, grid, fields, texts: input.texts && texts, notes: undefined };
}

/** Without ids, all of them. */
export async function pointsAt(compute: Compute, grid: SingleGrid, ids?: Ids): Promise<Points> {
  const count = ids?.length ?? pointCountOf(grid);
  if ('points' in grid) {
    if (!ids) return grid.points;
    const { origin, offsets, exact } = grid.points;
    const taken = await take(compute, offsets, ids, 3);
    return { count, origin, offsets: taken, exact: exact && (await take(compute, exact, ids, 3)) };
  }
  const coordinates = coordinatesOf(compute, grid);
  const offsets = await tabulate(compute, 'float32', [count, 3], (at) =>
    pointAt(inside(coordinates), selected(ids, at)),
  );
  return { count, origin: coordinates.origin, offsets };
}

const markUsed = trustedWorklet({ ids: 'element', used: 'scatter' }, ({ ids, used }, i) => {
  // Reading first keeps the cores from taking a cache line from each other.
  if (used[i32(ids[i])] === 0) used[i32(ids[i])] = 1;
});

const listUsed = trustedWorklet({ ranks: 'gather', pointIds: 'scatter' }, ({ ranks, pointIds }, point) => {
  if (ranks[point + 1] > ranks[point]) pointIds[ranks[point]] = point;
});

const replaceIds = trustedWorklet({ ids: 'element', newIds: 'gather' }, ({ ids, newIds }, i) => {
  ids[i] = newIds[i32(ids[i])];
});

/** The points that new lists use, in their old order. The lists are renumbered in place. */
export async function usedPoints(
  compute: Compute,
  grid: SingleGrid,
  lists: readonly (CellList | undefined)[],
): Promise<{ points: Points; pointIds: Ids }> {
  const count = pointCountOf(grid);
  const columns = lists.flatMap((list) => list?.connectivity ?? []);
  const ranks = compute.zeros('int32', count + 1);
  for (const ids of columns) await compute.map(markUsed, ids.length, { ids, used: ranks });
  const pointIds = compute.allocate('int32', await scanTotal(compute, ranks));
  await compute.map(listUsed, pointIds.length && count, { ranks, pointIds });
  if (pointIds.length < count)
    for (const ids of columns) await compute.map(replaceIds, ids.length, { ids, newIds: ranks });
  compute.drop(ranks);
  return { points: await pointsAt(compute, grid, pointIds.length < count ? pointIds : undefined), pointIds };
}

export const joinIds = async (compute: Compute, parts: readonly Ids[]): Promise<Ids> =>
  parts.length > 1 ? concatenate(compute, parts) : (parts[0] ?? compute.allocate('int32', 0));
