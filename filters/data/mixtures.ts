'use worklets';
// New points that are weighted means of others, such as the centres of cells.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { type Inside, trustedWorklet, uniform } from '../worklet/define.ts';
import { f32, real } from '../worklet/intrinsics.ts';
import type { CellList } from './grids.ts';
import { listAt } from './topology.ts';

export interface Mixtures {
  readonly count: number;
  readonly lists: CellList;
  /** The list of points that each is made of. Default: the list with its own number. */
  readonly picks?: Column<'int32'>;
  /** Where in `table` each one's weights start. Default: equal weights. */
  readonly weights?: { readonly table: Column<'float32'>; readonly starts: Column<'int32'> };
}

function partsOf({ lists, picks, weights }: Inside<Mixtures>, item: number) {
  const { size, point } = listAt(lists, picks ? picks[item] : item);
  const weight = (at: number) => (weights ? weights.table[weights.starts[item] + at] : 1);
  let first = 0;
  if (weights) while (weight(first) === 0) first++;
  return { first, size, point, weight };
}

const mix = trustedWorklet(
  { mixtures: uniform<Mixtures>(), values: 'scatter', start: 'number', components: 'constant' },
  ({ mixtures, values, start, components }, item) => {
    const { first, size, point, weight } = partsOf(mixtures, item);
    for (let k = 0; k < components; k++) {
      // Summing differences keeps a constant field exact.
      const base = values[components * point(first) + k];
      let change = real(0);
      for (let at = first + 1; at < size; at++) {
        const value = values[components * point(at) + k];
        const step = value === base ? 0 : value - base;
        change += !mixtures.weights ? step : weight(at) === 0 ? 0 : weight(at) * step;
      }
      values[components * (start + item) + k] = base + (mixtures.weights ? change : change / f32(size));
    }
  },
);

/** Fills in the last tuples of a float column from those before them. */
export const mixTuples = (compute: Compute, mixtures: Mixtures, values: Column, components: number): Promise<void> =>
  compute.map(mix, mixtures.count, {
    mixtures,
    values,
    components,
    start: values.length / components - mixtures.count,
  });

const pickFirst = trustedWorklet(
  { mixtures: uniform<Mixtures>(), ids: 'scatter', start: 'number' },
  ({ mixtures, ids, start }, item) => {
    const { first, point } = partsOf(mixtures, item);
    ids[start + item] = ids[point(first)];
  },
);

/** Likewise for ids, which cannot be mixed: each takes that of one of its points. */
export const mixIds = (compute: Compute, mixtures: Mixtures, ids: Column<'int32'>): Promise<void> =>
  compute.map(pickFirst, mixtures.count, { mixtures, ids, start: ids.length - mixtures.count });
