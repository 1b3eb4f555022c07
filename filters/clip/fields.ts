'use worklets';
// Pass 4: the positions and the fields.
import { carried } from '../contour/cut.ts';
import { type CountedCells, placeVertices } from '../contour/marching-cubes/edges.ts';
import { ROW } from '../contour/marching-cubes/recipes.ts';
import { type Blend, blendInto, nearestEnds, takeFields, takeTexts } from '../data/carry.ts';
import { coordinatesOf, pointAt } from '../data/coordinates.ts';
import type { Data, Field } from '../data/data.ts';
import type { Points, SingleGrid } from '../data/grids.ts';
import { mixIds, type Mixtures, mixTuples } from '../data/mixtures.ts';
import { floatTypeFor } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { copy, takeInto } from '../device/primitives/copy.ts';
import { offsetIn } from '../device/primitives/tally.ts';
import { fill, type Ids, inside } from '../extract/lists.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { constant } from '../worklet/intrinsics.ts';

/** Where the result's points come from, in their order. */
export interface Origins {
  readonly kept: Ids;
  readonly blend: Blend;
  readonly centres: Mixtures;
}

const countOf = ({ kept, blend, centres }: Origins): number => kept.length + blend.weights.length + centres.count;

async function interpolated(compute: Compute, origins: Origins, values: Column, components: number): Promise<Column> {
  const result = compute.allocate(floatTypeFor(values), components * countOf(origins));
  await takeInto(compute, values, origins.kept, components, result);
  await blendInto(compute, values, components, origins.blend, result.slice(components * origins.kept.length));
  await mixTuples(compute, origins.centres, result, components);
  return result;
}

export async function pointsOf(compute: Compute, grid: SingleGrid, origins: Origins): Promise<Points> {
  const { kept, blend, centres } = origins;
  const [count, coordinates] = [countOf(origins), coordinatesOf(compute, grid)];
  const offsets = compute.allocate('float32', 3 * count);
  await fill(compute, offsets, kept.length, (at) => pointAt(inside(coordinates), inside(kept)[at]));
  await compute.map(placeVertices, blend.weights.length, {
    coordinates,
    ...blend,
    points: offsets.slice(3 * kept.length),
  });
  await mixTuples(compute, centres, offsets, 3);
  const given = 'points' in grid ? grid.points.exact : undefined;
  const exact = given && ((await interpolated(compute, origins, given, 3)) as Column<'float64'>);
  return { count, origin: coordinates.origin, offsets, exact };
}

/** For each point, the input's point whose labels it takes. */
async function nearestPoints(compute: Compute, origins: Origins): Promise<Ids> {
  const ids = compute.allocate('int32', countOf(origins));
  await copy(compute, origins.kept, ids);
  await copy(compute, await nearestEnds(compute, origins.blend), ids.slice(origins.kept.length));
  await mixIds(compute, origins.centres, ids);
  return ids;
}

const nameCells = trustedWorklet({ cut: uniform<CountedCells>(), ids: 'scatter' }, ({ cut, ids }, item) => {
  const end = offsetIn(cut.counts, constant(ROW.pieces), item + 1);
  for (let piece = offsetIn(cut.counts, constant(ROW.pieces), item); piece < end; piece++) ids[piece] = cut.ids[item];
});

/** For each cell, the input's cell that it is part of. */
export async function cellIdsOf(compute: Compute, whole: Ids, cut: CountedCells): Promise<Ids> {
  const ids = compute.allocate('int32', whole.length + cut.counts.totals[ROW.pieces]);
  await copy(compute, whole, ids);
  await compute.map(nameCells, cut.ids.length, { cut, ids: ids.slice(whole.length) });
  return ids;
}

export async function fieldsOf(compute: Compute, input: Data, origins: Origins, cellIds?: Ids) {
  let nearest: Ids | undefined;
  const pointIds = async () => (nearest ??= await nearestPoints(compute, origins));
  const fields: Field[] = [];
  for (const field of carried(input.fields, 'point')) {
    if (field.categorical) fields.push(...(await takeFields(compute, [field], await pointIds())));
    else fields.push({ ...field, column: await interpolated(compute, origins, field.column, field.components) });
  }
  if (cellIds) fields.push(...(await takeFields(compute, carried(input.fields, 'cell'), cellIds)));
  const pointTexts = carried(input.texts, 'point');
  const texts = input.texts && [
    ...(pointTexts.length > 0 ? await takeTexts(pointTexts, await pointIds()) : []),
    ...(cellIds ? await takeTexts(carried(input.texts, 'cell'), cellIds) : []),
    ...carried(input.texts, 'dataset'),
  ];
  return { fields: [...fields, ...carried(input.fields, 'dataset')], texts };
}
