// Checked lists of ids, from host columns.
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import type { CellList } from '../grids.ts';

/** Any column as ids, which takes it over. A negative int32 comes out huge, and so fails the checks that follow. */
export function idsFrom(scope: Scope, label: string, column: Column): Column<'uint32'> {
  if (column.type === 'uint32' || column.type === 'int32') return column.as('uint32');
  const values = column.view();
  const result = scope.allocate('uint32', values.length);
  const ids = result.write();
  for (let at = 0; at < ids.length; at++) {
    const value = Number(values[at]);
    ids[at] = value;
    if (ids[at] !== value) throw new RangeError(`${label}: ${value}, at index ${at}, is not a valid index.`);
  }
  scope.drop(column);
  return result;
}

export function uniformCells(label: string, connectivity: Column<'uint32'>, size: number): CellList {
  if (!Number.isInteger(size) || size < 1 || connectivity.length % size) {
    throw new RangeError(`${label}: ${connectivity.length} ids do not divide into cells of ${size}.`);
  }
  return { count: connectivity.length / size, connectivity, size };
}

/** `offsets` has one more entry than there are cells. It is dropped if all cells have one size. */
export function cellsWithOffsets(
  scope: Scope,
  label: string,
  connectivity: Column<'uint32'>,
  offsets: Column<'uint32'>,
): CellList {
  const starts = offsets.view();
  const count = starts.length - 1;
  if (starts[0] !== 0 || starts[count] !== connectivity.length) {
    throw new RangeError(
      `${label}: the offsets must run from 0 to ${connectivity.length}, the number of ids, not from ${starts[0]} to ${starts[count]}.`,
    );
  }
  const size = count > 0 ? starts[1] : 1;
  let cell = 0;
  while (cell < count && starts[cell + 1] - starts[cell] === size) cell++;
  if (cell === count && size > 0) {
    scope.drop(offsets);
    return { count, connectivity, size };
  }
  for (; cell < count; cell++) {
    if (starts[cell + 1] >= starts[cell]) continue;
    throw new RangeError(
      `${label}: the offsets must not decrease, but ${starts[cell + 1] | 0} follows ${starts[cell] | 0}.`,
    );
  }
  return { count, connectivity, offsets };
}

export function cellsFromLists(scope: Scope, label: string, lists: readonly ArrayLike<number>[]): CellList {
  const offsets = scope.zeros('uint32', lists.length + 1);
  const starts = offsets.write();
  lists.forEach((list, cell) => (starts[cell + 1] = starts[cell] + list.length));
  const connectivity = scope.allocate('float64', starts[lists.length]);
  const ids = connectivity.write();
  lists.forEach((list, cell) => ids.set(list, starts[cell]));
  return cellsWithOffsets(scope, label, idsFrom(scope, label, connectivity), offsets);
}

/** Where each cell of a list on the host starts. It also takes the number of cells, and then gives the end. */
export function startsOf(cells: CellList): (cell: number) => number {
  const starts = cells.offsets?.view();
  const size = cells.size ?? 0;
  return (cell) => (starts ? starts[cell] : cell * size);
}

export function checkIds(label: string, cells: CellList, limit: number, noun = 'point'): void {
  const ids = cells.connectivity.view();
  const at = firstAtLeast(ids, limit);
  if (at < 0) return;
  const startOf = startsOf(cells);
  let cell = 0;
  while (startOf(cell + 1) <= at) cell++;
  throw new RangeError(`${label}: cell ${cell} refers to ${noun} ${ids[at] | 0}, but there are ${limit} ${noun}s.`);
}

function firstAtLeast(ids: Uint32Array, limit: number): number {
  for (let at = 0, end = ids.length; at < end; at++) if (ids[at] >= limit) return at;
  return -1;
}

/** The first cell with fewer than `minimum` ids, or -1. */
export function firstShortCell(cells: CellList, minimum: number): number {
  if (!cells.offsets) return cells.count > 0 && cells.size < minimum ? 0 : -1;
  const starts = cells.offsets.view();
  for (let cell = 0; cell < cells.count; cell++) if (starts[cell + 1] - starts[cell] < minimum) return cell;
  return -1;
}
