// Finds or makes the program that fits a dispatch.
import type { Worklet } from './define.ts';
import { readSlots, type Slot } from './environment.ts';
import type { Program } from './ir.ts';
import { lower } from './lower/index.ts';
import { RecentlyUsed } from './recently-used.ts';
import { attachedTo } from './source.ts';

const MAX_VARIANTS = 96;

interface Variant {
  readonly program: Program;
  readonly slots: readonly Slot[];
}

/** By source, so that a cell which is run again compiles nothing. */
const variantsBySource = new RecentlyUsed<string, Variant[]>(512);
const variantsByWorklet = new WeakMap<Worklet, Variant[]>();

/** The program, and the values of its slots for these arguments. */
export function compile(worklet: Worklet, args: object): { program: Program; values: readonly unknown[] } {
  let variants = variantsByWorklet.get(worklet);
  if (!variants) {
    const key = `${worklet.checked} ${JSON.stringify(worklet.signature)} ${attachedTo(worklet.body).source}`;
    variantsByWorklet.set(worklet, (variants = variantsBySource.obtain(key, () => [])));
  }
  for (const [at, variant] of variants.entries()) {
    const values = readSlots(variant.slots, args, worklet.body);
    if (!values) continue;
    if (at > 0) variants.unshift(...variants.splice(at, 1));
    return { program: variant.program, values };
  }
  const { values, ...variant } = lower(worklet, args);
  variants.unshift(variant);
  variants.length = Math.min(variants.length, MAX_VARIANTS);
  return { program: variant.program, values };
}
