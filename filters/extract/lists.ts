'use worklets';
// Builds columns and lists of ids from functions of an index. Those functions are compiled into the worklets here.
import type { CellList } from '../data/grids.ts';
import type { Cell } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { setBitsOf } from '../device/primitives/compact.ts';
import { pack, wordsFor } from '../device/primitives/pack.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import type { ElementType } from '../worklet/element-types.ts';
import { constant, i32, quotient } from '../worklet/intrinsics.ts';
import { storeTuple, type Tuple } from '../worklet/tuples.ts';

export type Ids = Column<'int32'>;
export type List = Omit<Cell, 'type'>;

/** Lets a function that is compiled into a worklet index the columns that it captures. */
export const inside = <T>(value: T): Inside<T> => value as Inside<T>;

const storeEach = trustedWorklet(
  { valueAt: uniform<(index: number) => Tuple>(), values: 'element' },
  ({ valueAt, values }, i) => storeTuple(values, i, valueAt(i)),
);

/** Writes a value or a tuple for each of the first `count` indices. */
export const fill = (compute: Compute, values: Column, count: number, valueAt: (index: number) => Tuple) =>
  compute.map(storeEach, count, { valueAt, values });

export async function tabulate<T extends ElementType>(
  compute: Compute,
  type: T,
  [count, components = 1]: readonly number[],
  valueAt: (index: number) => Tuple,
): Promise<Column<T>> {
  const values = compute.allocate(type, components * count);
  await fill(compute, values, count, valueAt);
  return values;
}

/** Where each index's outputs start, and after the last their number. */
export async function startsFor(
  compute: Compute,
  count: number,
  sizeAt: (index: number) => number,
): Promise<{ starts: Ids; total: number }> {
  const starts = compute.allocate('int32', count + 1);
  await fill(compute, starts, count, sizeAt);
  return { starts, total: await scanTotal(compute, starts) };
}

type Test = (index: number) => boolean;

const testWords = trustedWorklet(
  { test: uniform<Test>(), rowLength: 'number', words: 'element' },
  ({ test, rowLength, words }, i, { x, y }) => {
    const first = y * rowLength + 32 * x;
    let bits = 0;
    const count = Math.min(32, rowLength - 32 * x);
    for (let bit = 0; bit < count; bit++) bits |= i32(test(first + bit)) << bit;
    words[i] = bits;
  },
);

/** One bit for each index, laid out as `pack` does. */
export async function bitsWhere(compute: Compute, count: number, test: Test, rowLength = count): Promise<Ids> {
  if (compute.device.outputsPerItem === 1) {
    // A GPU's neighbouring threads should test neighbouring indices.
    const flags = await tabulate(compute, 'int32', [count], test);
    const packed = await pack(compute, flags, 1, { rowLength });
    compute.drop(flags);
    return packed;
  }
  const shape = [wordsFor(rowLength), count && count / rowLength];
  const words = compute.allocate('int32', shape[0] * shape[1]);
  await compute.map(testWords, shape, { test, rowLength, words });
  return words;
}

export const bitAt = (words: Readonly<Values>, index: number): number => (words[index >> 5] >> (index & 31)) & 1;

/** Ascending. */
export async function indicesWhere(compute: Compute, count: number, test: Test): Promise<Ids> {
  const words = await bitsWhere(compute, count, test);
  const { indices, offsets } = await setBitsOf(compute, words);
  compute.drop(words, offsets);
  return indices;
}

type ListAt = (index: number) => List;

const storeShortLists = trustedWorklet(
  { listAt: uniform<ListAt>(), size: 'constant', ids: 'element' },
  ({ listAt, size, ids }, i) => {
    const list = listAt(i);
    for (let at = 0; at < size; at++) ids[size * i + at] = list.point(at);
  },
);

const storeAnyLists = trustedWorklet(
  { listAt: uniform<ListAt>(), starts: 'element', ids: 'scatter' },
  ({ listAt, starts, ids }, i) => {
    const list = listAt(i);
    for (let at = 0; at < list.size; at++) ids[starts[i] + at] = list.point(at);
  },
);

/** `size` is that of every list, where it is known to be the same. */
export async function storeLists(
  compute: Compute,
  count: number,
  size: number | undefined,
  listAt: ListAt,
): Promise<CellList> {
  if (count === 0 || (size && size <= 16)) {
    const ids = compute.allocate('uint32', (size ||= 1) * count);
    await compute.map(storeShortLists, count, { listAt, size, ids });
    return { count, size, connectivity: ids };
  }
  const { starts, total } = await startsFor(compute, count, (index) => listAt(index).size);
  const ids = compute.allocate('uint32', total);
  await compute.map(storeAnyLists, count, { listAt, starts, ids });
  return { count, offsets: starts.as('uint32'), connectivity: ids };
}

/** Numbers the parts of some owners, such as the faces of cells. Either each has `width` places, or its own number. */
export type Parts = { readonly count: number } & (
  | { readonly width: number; readonly starts?: undefined; readonly owners?: undefined }
  | { readonly width?: undefined; readonly starts: Ids; readonly owners: Ids }
);

const nameOwners = trustedWorklet({ starts: 'gather', owners: 'scatter' }, ({ starts, owners }, owner) => {
  for (let part = starts[owner]; part < starts[owner + 1]; part++) owners[part] = owner;
});

export async function partsOf(
  compute: Compute,
  count: number,
  width: number | undefined,
  widthAt: (owner: number) => number,
): Promise<Parts> {
  if (width !== undefined) return { count: width * count, width };
  const { starts, total } = await startsFor(compute, count, widthAt);
  const owners = compute.allocate('int32', total);
  await compute.map(nameOwners, count, { starts, owners });
  return { count: total, starts, owners };
}

/** Within a worklet: whose part it is, and which of that owner's. */
export function partAt(parts: Parts, part: number): { owner: number; rank: number } {
  const { starts, owners, width } = inside(parts);
  const owner = owners ? owners[part] : quotient(part, constant(width));
  return { owner, rank: part - (starts ? starts[owner] : constant(width) * owner) };
}

/** Within a worklet: an entry of a selection. Without one, everything is selected. */
export const selected = (ids: Ids | undefined, index: number): number => (ids ? inside(ids)[index] : index);

export const countUp = (compute: Compute, count: number, first = 0): Promise<Ids> =>
  tabulate(compute, 'int32', [count], (index) => first + index);

/** Lists one after another. Each part's `shift` is added to its ids. */
export async function joinLists(
  compute: Compute,
  parts: readonly { list: CellList; shift?: number }[],
): Promise<CellList> {
  if (parts.length === 1 && !parts[0].shift) return parts[0].list;
  const total = (measure: (list: CellList) => number) => parts.reduce((sum, { list }) => sum + measure(list), 0);
  const connectivity = compute.allocate(
    'uint32',
    total((list) => list.connectivity.length),
  );
  const [count, { size }] = [total((list) => list.count), parts[0].list];
  const offsets =
    size && parts.every(({ list }) => list.size === size) ? undefined : compute.allocate('uint32', count + 1);
  let [lists, ids] = [0, 0];
  for (const { list, shift = 0 } of parts) {
    const [own, start] = [inside(list), ids];
    await compute.map(shiftIds, own.connectivity.length, {
      from: list.connectivity,
      to: connectivity.slice(start),
      shift,
    });
    if (offsets)
      await fill(
        compute,
        offsets.slice(lists),
        list.count + 1,
        (at) => start + (own.offsets ? i32(own.offsets[at]) : own.size * at),
      );
    lists += list.count;
    ids += list.connectivity.length;
  }
  return offsets ? { count, connectivity, offsets } : { count, connectivity, size: size! };
}

const shiftIds = trustedWorklet({ from: 'element', to: 'element', shift: 'number' }, ({ from, to, shift }, i) => {
  to[i] = i32(from[i]) + shift;
});
