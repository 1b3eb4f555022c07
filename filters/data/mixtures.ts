'use worklets';
// New points that are weighted means of others, such as the centres of cells.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { type Inside, trustedWorklet, uniform } from '../worklet/define.ts';
import { castLike, real } from '../worklet/intrinsics.ts';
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
    // Three components at a time. Summing differences keeps a constant field exact.
    for (let k = 0; k < components; k += 3) {
      const valueAt = (at: number, lane: number) => values[components * point(at) + Math.min(k + lane, components - 1)];
      const base = [valueAt(first, 0), valueAt(first, 1), valueAt(first, 2)];
      let [x, y, z] = [real(0), real(0), real(0)];
      for (let at = first + 1; at < size; at++) {
        if (weight(at) === 0) continue;
        const step = (lane: number, value: number) => (value === base[lane] ? 0 : weight(at) * (value - base[lane]));
        [x, y, z] = [x + step(0, valueAt(at, 0)), y + step(1, valueAt(at, 1)), z + step(2, valueAt(at, 2))];
      }
      const scale = mixtures.weights ? 1 : 1 / castLike(size, x);
      for (let lane = 0; lane < Math.min(3, components - k); lane++)
        values[components * (start + item) + k + lane] = base[lane] + scale * [x, y, z][lane];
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
