'use worklets';
// What every way of cutting cells up shares: writing the pieces, and carrying the fields onto them.
import { takeFields, takeTexts } from '../data/carry.ts';
import { cellSizeOf } from '../data/cell-types.ts';
import { type Data, type Field, GHOST_FIELD } from '../data/data.ts';
import type { PolyGrid, UnstructuredGrid } from '../data/grids.ts';
import { mixIds, type Mixtures, mixTuples } from '../data/mixtures.ts';
import { floatTypeFor } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { copy } from '../device/primitives/copy.ts';
import { offsetIn, type Tally } from '../device/primitives/tally.ts';
import { type Inside, trustedWorklet, type Values } from '../worklet/define.ts';

/** The first sections of a tally. */
export const SECTION = { pieces: 0, ids: 1, centres: 2 } as const;

/** Cells that are being written. Those of a single type need neither `types` nor `offsets`. */
export interface Pieces<A = Column> {
  readonly connectivity: A;
  readonly types: A | undefined;
  readonly offsets: A | undefined;
  /** The input's cell that each is part of. */
  readonly cellIds: A;
}

export const PIECES = { connectivity: 'scatter', types: 'scatter', offsets: 'scatter', cellIds: 'scatter' } as const;

export function allocatePieces(compute: Compute, { totals }: Tally, distinctTypes: readonly number[]) {
  const isUniform = distinctTypes.length === 1 && cellSizeOf[distinctTypes[0]] !== undefined;
  const count = totals[SECTION.pieces];
  return {
    connectivity: compute.allocate('uint32', totals[SECTION.ids]),
    types: isUniform ? undefined : compute.allocate('uint8', count),
    offsets: isUniform ? undefined : compute.zeros('uint32', count + 1),
    cellIds: compute.allocate('int32', count),
  };
}

export type Emit = (type: number, size: number, point: (corner: number) => number) => void;

/** Within a worklet: gives `write` a function that adds a piece of cell `id`. */
export function writePieces(out: Pieces<Values>, counts: Inside<Tally>, id: number, write: (emit: Emit) => void): void {
  let [piece, end] = [offsetIn(counts, 0, id), offsetIn(counts, 1, id)];
  write((type, size, point) => {
    for (let corner = 0; corner < size; corner++) out.connectivity[end + corner] = point(corner);
    end += size;
    if (out.types) out.types[piece] = type;
    if (out.offsets) out.offsets[piece + 1] = end;
    out.cellIds[piece++] = id;
  });
}

const countUp = trustedWorklet({ ids: 'element' }, ({ ids }, i) => {
  ids[i] = i;
});

async function withCentres(compute: Compute, input: Data<UnstructuredGrid | PolyGrid>, centres: Mixtures) {
  const { points } = input.grid;
  const count = points.count + centres.count;
  async function extended<T extends 'float32' | 'float64'>(column: Column, type: T, components: number) {
    const values = compute.allocate(type, components * count);
    await copy(compute, column, values);
    await mixTuples(compute, centres, values, components);
    return values;
  }
  const nearest = compute.allocate('int32', count);
  await compute.map(countUp, points.count, { ids: nearest });
  await mixIds(compute, centres, nearest);

  const fields: Field[] = [];
  for (const field of input.fields) {
    const { association, column, components } = field;
    if (association !== 'point') fields.push(field);
    else if (field.categorical || field.name === GHOST_FIELD)
      fields.push(...(await takeFields(compute, [field], nearest)));
    else fields.push({ ...field, column: await extended(column, floatTypeFor(column), components) });
  }
  const offsets = await extended(points.offsets, 'float32', 3);
  const exact = points.exact && (await extended(points.exact, 'float64', 3));
  const texts = input.texts && (await takeOn('point', input.texts, (some) => takeTexts(some, nearest)));
  return { points: { count, origin: points.origin, offsets, exact }, fields, texts };
}

/** `fields` in the same order, with those of one association replaced. */
async function takeOn<F extends Pick<Field, 'association'>>(
  association: Field['association'],
  fields: readonly F[],
  take: (some: F[]) => Promise<F[]>,
): Promise<F[]> {
  const taken = await take(fields.filter((field) => field.association === association));
  return fields.map((field) => (field.association === association ? taken.shift()! : field));
}

/** The pieces as a dataset, whose points are the input's and then the centres. */
export async function rebuilt(
  compute: Compute,
  input: Data<UnstructuredGrid | PolyGrid>,
  { connectivity, types, offsets, cellIds }: ReturnType<typeof allocatePieces>,
  distinctTypes: readonly number[],
  centres?: Mixtures,
): Promise<Data<UnstructuredGrid>> {
  const { points, fields, texts } = centres?.count
    ? await withCentres(compute, input, centres)
    : { ...input, points: input.grid.points };
  const count = cellIds.length;
  const cells = offsets
    ? { count, connectivity, offsets }
    : { count, connectivity, size: cellSizeOf[distinctTypes[0]]! };
  return {
    ...input,
    grid: { kind: 'unstructured', points, cells, types: types ?? distinctTypes[0], distinctTypes },
    fields: await takeOn('cell', fields, (some) => takeFields(compute, some, cellIds)),
    texts: texts && (await takeOn('cell', texts, (some) => takeTexts(some, cellIds))),
  };
}
