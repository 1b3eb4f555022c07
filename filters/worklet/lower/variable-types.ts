// A variable's type is the narrowest that holds everything assigned to it. Passes repeat until those types settle.
import { is64Bit, isFloat, isVector, type Type } from '../ir.ts';

/** `whole` has met only small whole numbers without a type. `mixed` has met both signed and unsigned integers. */
export type Need = Type | 'whole' | 'mixed';

const sizeOf = (need: Need): Type => (need === 'whole' || need === 'mixed' ? 'i32' : need);

/** Undefined when no type holds both. */
export function join(a: Need, b: Need): Need | undefined {
  if (a === b) return a;
  const [first, second] = [sizeOf(a), sizeOf(b)];
  if ([first, second].some((type) => type === 'bool' || isVector(type))) return undefined;
  if (a === 'whole' || b === 'whole') return a === 'whole' ? b : a;
  const wide = is64Bit(first) || is64Bit(second);
  if (isFloat(first) || isFloat(second)) return wide ? 'f64' : 'f32';
  if (!wide) return 'mixed';
  return first === 'u64' || second === 'u64' ? 'u64' : 'i64';
}

export class VariableTypes {
  #assumed = new Map<string, Need>();
  #seen = new Map<string, Need>();
  /** The first complaint that stands if the types turn out to be settled. */
  conflict?: string;

  has(site: string): boolean {
    return this.#assumed.has(site);
  }

  /** The type to give the variable at `site` in this pass. */
  assume(site: string, first: Need): Type {
    return sizeOf(this.#assumed.getOrInsertComputed(site, () => first));
  }

  record(site: string, need: Need): Need | undefined {
    const joined = join(this.#seen.get(site) ?? need, need);
    if (joined) this.#seen.set(site, joined);
    return joined;
  }

  /** Ends a pass, and tells whether what it assumed was right. One that was cut short can only widen types. */
  settle({ complete }: { complete: boolean }): boolean {
    let settled = true;
    for (const [site, seen] of this.#seen) {
      const assumed = this.#assumed.get(site);
      const need = complete ? seen : (join(assumed ?? seen, seen) ?? seen);
      if (!assumed || sizeOf(assumed) !== sizeOf(need)) settled = false;
      this.#assumed.set(site, need);
    }
    this.#seen = new Map();
    if (!settled) this.conflict = undefined;
    return settled;
  }
}
