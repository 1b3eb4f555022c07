'use worklets';
import { columnsIn, type Data, leavesOf } from '../../data/data.ts';
import { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { trustedWorklet } from '../../worklet/define.ts';
import { atomicOr } from '../../worklet/intrinsics.ts';

const compare = trustedWorklet({ a: 'element', b: 'element', differs: 'scatter' }, ({ a, b, differs }, i) => {
  if (a[i] !== b[i]) atomicOr(differs, 0, 1);
});

const outlineOf = (grids: unknown): string =>
  JSON.stringify(grids, (_, value: unknown) => (value instanceof Column ? `${value.length} ${value.type}` : value));

const bitsOf = (column: Column): Column => (/32|64/.test(column.type) ? column.as('int32') : column);

/** Whether two datasets have the same points and cells. */
export async function isSameGrid(compute: Compute, first: Data, second: Data): Promise<boolean> {
  const grids = [first, second].map((data) => leavesOf(data).map(({ grid }) => grid));
  if (outlineOf(grids[0]) !== outlineOf(grids[1])) return false;
  const [ours, theirs] = grids.map((list) => columnsIn(list));
  const differs = compute.zeros('int32', 1);
  for (const [at, column] of ours.entries()) {
    const [a, b] = [bitsOf(column), bitsOf(theirs[at])];
    if (column !== theirs[at]) await compute.map(compare, a.length, { a, b, differs });
  }
  return (await differs.read())[0] === 0;
}
