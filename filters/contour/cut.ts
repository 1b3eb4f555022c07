'use worklets';
// What a contouring method gives for one value, and the dataset that is made of it.
import { type Blend, blendFields, nearestEnds, takeFields, takeTexts } from '../data/carry.ts';
import { type Association, type Data, type Field, GHOST_FIELD } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import type { CellList, Points, PolyGrid } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { concatenate } from '../device/primitives/copy.ts';
import { trustedWorklet } from '../worklet/define.ts';
import type { ElementType } from '../worklet/element-types.ts';

export interface CutRequest {
  /** One for each point. */
  readonly values: Column;
  readonly value: number;
  readonly cap: boolean;
  /** Which of the optional parts of a cut to make. */
  readonly normals: boolean;
  readonly blend: boolean;
  readonly cellIds: boolean;
}

export interface Cut {
  readonly points: Points;
  /** Vertices, segments or triangles. */
  readonly cells: CellList & { readonly size: number };
  readonly normals?: Column<'float32'>;
  readonly blend?: Blend;
  /** The input's cell that each piece lies in. */
  readonly cellIds?: Column<'int32'>;
}

const shiftIds = trustedWorklet({ ids: 'element', by: 'number' }, ({ ids, by }, i) => {
  ids[i] += by;
});

/** Cuts of one input by one request, one after another. Their columns are used up. */
export async function joinCuts(compute: Compute, cuts: readonly Cut[]): Promise<Cut> {
  const [first] = cuts;
  if (cuts.length === 1) return first;
  let count = 0;
  for (const { points, cells } of cuts) {
    await compute.map(shiftIds, count && cells.connectivity.length, { ids: cells.connectivity, by: count });
    count += points.count;
  }
  async function join<T extends ElementType>(part: (cut: Cut) => Column<T>): Promise<Column<T>> {
    const whole = await concatenate(compute, cuts.map(part));
    compute.drop(...cuts.map(part));
    return whole;
  }
  const connectivity = await join(({ cells }) => cells.connectivity);
  return {
    points: { count, origin: first.points.origin, offsets: await join(({ points }) => points.offsets) },
    cells: { count: connectivity.length / first.cells.size, size: first.cells.size, connectivity },
    normals: first.normals && (await join(({ normals }) => normals!)),
    cellIds: first.cellIds && (await join(({ cellIds }) => cellIds!)),
    blend: first.blend && {
      from: await join(({ blend }) => blend!.from),
      to: await join(({ blend }) => blend!.to),
      weights: await join(({ blend }) => blend!.weights),
    },
  };
}

const carried = <F extends { name: string; association: Association }>(
  fields: readonly F[] = [],
  association: Association,
): F[] => fields.filter((field) => field.association === association && field.name !== GHOST_FIELD);

/** What a cut must hold for the fields of `input` to be carried onto it. */
export function needsOf({ fields, texts }: Data): Pick<CutRequest, 'blend' | 'cellIds'> {
  const has = (association: Association) =>
    carried(fields, association).length + carried(texts, association).length > 0;
  return { blend: has('point'), cellIds: has('cell') };
}

export async function surfaceOf(
  compute: Compute,
  input: Data,
  { points, cells, normals, blend, cellIds }: Cut,
): Promise<Data<PolyGrid>> {
  const fields = [
    ...(blend ? await blendFields(compute, carried(input.fields, 'point'), blend) : []),
    ...(cellIds ? await takeFields(compute, carried(input.fields, 'cell'), cellIds) : []),
    ...carried(input.fields, 'dataset'),
  ];
  const pointTexts = carried(input.texts, 'point');
  const texts = input.texts && [
    ...(pointTexts.length > 0 ? await takeTexts(pointTexts, await nearestEnds(compute, blend!)) : []),
    ...(cellIds ? await takeTexts(carried(input.texts, 'cell'), cellIds) : []),
    ...carried(input.texts, 'dataset'),
  ];
  const normalFields: Field[] = normals
    ? [{ name: 'Normals', association: 'point', components: 3, column: normals, role: 'normals' }]
    : [];
  const kind = cells.size === 3 ? 'polygons' : cells.size === 2 ? 'lines' : 'vertices';
  return { grid: { kind: 'polydata', points, [kind]: cells }, fields: withFields(fields, ...normalFields), texts };
}
