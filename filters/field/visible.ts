'use worklets';
// Values without those that ghost flags take out.
import type { Data } from '../data/data.ts';
import { ghostFlagsOf, SKIPPED } from '../data/ghosts.ts';
import type { SingleGrid } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { skippedCellsOf } from '../locate/skipped.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { castLike, real } from '../worklet/intrinsics.ts';

const DUPLICATE = 1;

export interface Mask {
  readonly flags: Column;
  readonly bits: number;
}

/** The flags of what is hidden, and with `once` also of duplicates, which another piece counts. */
export async function maskOf(
  compute: Compute,
  data: Data<SingleGrid>,
  association: string,
  { once = false } = {},
): Promise<Mask | undefined> {
  const flags = association === 'cell' ? await skippedCellsOf(compute, data) : ghostFlagsOf(data, 'point');
  const bits = association === 'cell' ? SKIPPED.cell | SKIPPED.point : SKIPPED.point;
  return flags && { flags, bits: once ? bits | DUPLICATE : bits & ~DUPLICATE };
}

const blank = trustedWorklet(
  { values: 'element', flags: 'element', result: 'element', bits: 'number', components: 'constant' },
  ({ values, flags, result, bits, components }, i) => {
    for (let k = 0; k < components; k++)
      result[components * i + k] = flags[i] & bits ? NaN : castLike(values[components * i + k], real(0));
  },
);

/** A float copy with NaN where the mask says so. Without a mask, the column itself. */
export async function masked(compute: Compute, values: Column, mask: Mask | undefined): Promise<Column> {
  if (!mask) return values;
  const result = compute.allocate(/int32|64/.test(values.type) ? 'float64' : 'float32', values.length);
  await compute.map(blank, mask.flags.length, {
    values,
    result,
    ...mask,
    components: values.length / mask.flags.length,
  });
  return result;
}
