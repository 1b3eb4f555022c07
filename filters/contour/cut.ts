'use worklets';
// What a contouring method gives for one value, and the dataset that is made of it.
import { allocateBlend, type Blend, blendFields, nearestEnds, takeFields, takeTexts } from '../data/carry.ts';
import { type Association, type Data, type Field, GHOST_FIELD } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import { type CellList, type Points, polyCellKinds, type PolyGrid } from '../data/grids.ts';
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

async function joined<T extends ElementType>(compute: Compute, parts: readonly Column<T>[]): Promise<Column<T>> {
  if (parts.length === 1) return parts[0];
  const whole = await concatenate(compute, parts);
  compute.drop(...parts);
  return whole;
}

/** What a filter gives where it has no cut at all. */
const emptyCut = (compute: Compute): Cut => ({
  points: { count: 0, origin: [0, 0, 0], offsets: compute.allocate('float32', 0) },
  cells: { count: 0, size: 3, connectivity: compute.allocate('uint32', 0) },
  blend: allocateBlend(compute, 0, 'float32'),
  cellIds: compute.allocate('int32', 0),
});

/** Points stay in the order of the cuts, and cells are grouped as polydata numbers them. */
async function joinCuts(compute: Compute, cuts: readonly Cut[]) {
  let count = 0;
  for (const { points, cells } of cuts) {
    await compute.map(shiftIds, count && cells.connectivity.length, { ids: cells.connectivity, by: count });
    count += points.count;
  }
  const join = <T extends ElementType>(part: (cut: Cut) => Column<T>, among = cuts) => joined(compute, among.map(part));
  const points = { count, origin: cuts[0].points.origin, offsets: await join((cut) => cut.points.offsets) };
  let grid: PolyGrid = { kind: 'polydata', points };
  const bySize = cuts.toSorted((a, b) => a.cells.size - b.cells.size);
  for (const [size, alike] of Map.groupBy(bySize, ({ cells }) => cells.size)) {
    const connectivity = await join(({ cells }) => cells.connectivity, alike);
    grid = { ...grid, [polyCellKinds[size - 1]]: { count: connectivity.length / size, size, connectivity } };
  }
  const allHave = (part: keyof Cut) => cuts.every((cut) => cut[part]) || undefined;
  return {
    grid,
    normals: allHave('normals') && (await join(({ normals }) => normals!)),
    cellIds: allHave('cellIds') && (await join(({ cellIds }) => cellIds!, bySize)),
    blend: allHave('blend') && {
      from: await join(({ blend }) => blend!.from),
      to: await join(({ blend }) => blend!.to),
      weights: await join(({ blend }) => blend!.weights),
    },
  };
}

export const carried = <F extends { name: string; association: Association }>(
  fields: readonly F[] = [],
  association: Association,
): F[] => fields.filter((field) => field.association === association && field.name !== GHOST_FIELD);

/** What a cut must hold for the fields of `input` to be carried onto it. */
export function needsOf({ fields, texts }: Data): Pick<CutRequest, 'blend' | 'cellIds'> {
  const has = (association: Association) =>
    carried(fields, association).length + carried(texts, association).length > 0;
  return { blend: has('point'), cellIds: has('cell') };
}

/** One dataset from cuts of one input. Their columns are used up. */
export async function surfaceOf(compute: Compute, input: Data, cuts: readonly Cut[]): Promise<Data<PolyGrid>> {
  const { grid, normals, blend, cellIds } = await joinCuts(compute, cuts.length > 0 ? cuts : [emptyCut(compute)]);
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
  const surface = { ...input, grid, fields, texts, notes: undefined };
  return normals ? withNormals(surface, normals) : surface;
}

export function withNormals(surface: Data<PolyGrid>, column: Column<'float32'>): Data<PolyGrid> {
  const normals: Field = { name: 'Normals', association: 'point', components: 3, column, role: 'normals' };
  return { ...surface, fields: withFields(surface.fields, normals) };
}
