'use worklets';
// Moving values between columns.
import { trustedWorklet } from '../../worklet/define.ts';
import type { ElementType } from '../../worklet/element-types.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';

const copyValues = trustedWorklet({ from: 'element', to: 'element' }, ({ from, to }, i) => {
  to[i] = from[i];
});

/** Copies into the start of `to`, converting to its type. */
export const copy = (compute: Compute, from: Column, to: Column): Promise<void> =>
  compute.map(copyValues, from.length, { from, to });

/** The same bits as a type that every device can move without changing them. */
const asBits = (column: Column): Column => (/32|64/.test(column.type) ? column.as('int32') : column);

export async function concatenate<T extends ElementType>(
  compute: Compute,
  columns: readonly Column<T>[],
): Promise<Column<T>> {
  const whole = compute.allocate(
    columns[0].type,
    columns.reduce((length, column) => length + column.length, 0),
  );
  let start = 0;
  for (const column of columns)
    await copy(compute, asBits(column), asBits(whole.slice(start, (start += column.length))));
  return whole;
}

const takeTuples = trustedWorklet(
  { from: 'gather', ids: 'element', to: 'element', width: 'constant' },
  ({ from, ids, to, width }, i) => {
    for (let k = 0; k < width; k++) to[width * i + k] = from[width * ids[i] + k];
  },
);

const takeLongTuples = trustedWorklet(
  { from: 'gather', ids: 'gather', to: 'element', width: 'number' },
  ({ from, ids, to, width }, i, at) => {
    to[i] = from[width * ids[at.y] + at.x];
  },
);

/** The tuples that `ids` names, in that order. */
export async function take<T extends ElementType>(
  compute: Compute,
  column: Column<T>,
  ids: Column<'int32' | 'uint32'>,
  components = 1,
): Promise<Column<T>> {
  const taken = compute.allocate(column.type, components * ids.length);
  const width = components * (column.type.endsWith('64') ? 2 : 1);
  await takeInto(compute, asBits(column), ids, width, asBits(taken));
  return taken;
}

/** Likewise into the start of `to`, converting to its type. */
export function takeInto(compute: Compute, from: Column, ids: Column<'int32' | 'uint32'>, width: number, to: Column) {
  const args = { from, ids: ids.as('int32'), to, width };
  return width <= 9
    ? compute.map(takeTuples, ids.length, args)
    : compute.map(takeLongTuples, [width, ids.length], args);
}
