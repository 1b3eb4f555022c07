// Finds or makes the program that fits a dispatch.
import type { Worklet } from './define.ts';
import { readSlots, type Slot } from './environment.ts';
import type { Program } from './ir.ts';
import { lower } from './lower/index.ts';
import { RecentlyUsed } from './recently-used.ts';
import { type AnyFunction, attachedTo } from './source.ts';

const MAX_VARIANTS = 96;
const MAX_FUNCTIONS = 256;

interface Variant {
  readonly program: Program;
  readonly slots: readonly Slot[];
  /** The library's helpers never change, so for the same body only the other slots are read again. */
  readonly shortcut?: { readonly body: unknown; readonly slots: readonly Slot[]; readonly helpers: readonly unknown[] };
}

/** By the source of the first function among the arguments, since one worklet may be given hundreds of functions. */
type Variants = RecentlyUsed<string, Variant[]>;

/** By source, so that a cell which is run again compiles nothing. */
const variantsBySource = new RecentlyUsed<string, Variants>(512);
const variantsByWorklet = new WeakMap<Worklet, Variants>();

function variantsFor(worklet: Worklet, args: object): Variant[] {
  let all = variantsByWorklet.get(worklet);
  if (!all) {
    const key = `${worklet.checked} ${JSON.stringify(worklet.signature)} ${attachedTo(worklet.body).source}`;
    variantsByWorklet.set(worklet, (all = variantsBySource.obtain(key, () => new RecentlyUsed(MAX_FUNCTIONS))));
  }
  const given = Object.values(args).find((value): value is AnyFunction => typeof value === 'function');
  return all.obtain(given ? attachedTo(given).source : '', () => []);
}

/** The program, and the values of its slots for these arguments. */
export function compile(worklet: Worklet, args: object): { program: Program; values: readonly unknown[] } {
  const variants = variantsFor(worklet, args);
  for (const [at, variant] of variants.entries()) {
    const { shortcut } = variant;
    const values =
      shortcut?.body === worklet.body
        ? readSlots(shortcut.slots, args, worklet.body, shortcut.helpers.slice())
        : readSlots(variant.slots, args, worklet.body);
    if (!values) continue;
    if (at > 0) variants.unshift(...variants.splice(at, 1));
    return { program: variant.program, values };
  }
  const { program, slots, values } = lower(worklet, args);
  const helpers = values.map((value, at) => (slots[at].isHelper ? value : undefined));
  const shortcut = { body: worklet.body, slots: slots.filter(({ isHelper }) => !isHelper), helpers };
  variants.unshift({ program, slots, shortcut: worklet.checked ? undefined : shortcut });
  variants.length = Math.min(variants.length, MAX_VARIANTS);
  return { program, values };
}
