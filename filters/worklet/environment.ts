// A compiled program reaches its arguments and captured values through slots. Reading the slots again tells whether
// the program fits another dispatch, and gives that dispatch's uniforms and arrays.

type Probe = (value: never) => unknown;

export interface Slot {
  readonly index: number;
  /** Reads the value, given those of the slots before it. */
  readonly read: (values: readonly unknown[]) => unknown;
  /** Set for the body's helpers, and for theirs. */
  isHelper?: boolean;
  /** What the program assumes about the value. */
  readonly guards: { readonly probe: Probe; readonly expected: unknown }[];
}

/** The first slots, which a dispatch fills. */
export const ARGUMENTS_SLOT = 0;
export const BODY_SLOT = 1;

export class Environment {
  readonly slots: Slot[] = [];
  readonly values: unknown[];
  readonly #byKey = new Map<string, Slot>();

  constructor(args: object, body: unknown) {
    this.values = [args, body];
    for (const index of [ARGUMENTS_SLOT, BODY_SLOT])
      this.slots.push({ index, read: (values) => values[index], guards: [] });
  }

  /** One slot for each `key`, so that a value read twice is one uniform or one binding. */
  slot(key: string, read: Slot['read']): Slot {
    let slot = this.#byKey.get(key);
    if (!slot) {
      this.values.push(read(this.values));
      this.slots.push((slot = { index: this.slots.length, read, guards: [] }));
      this.#byKey.set(key, slot);
    }
    return slot;
  }

  member({ index }: Slot, name: string): Slot {
    return this.slot(`${index}.${name}`, (values) => (values[index] as Record<string, unknown>)[name]);
  }

  /** Asks something of a slot's value. The program is then valid only where the answer is the same. */
  assume<T>(slot: Slot, probe: (value: never) => T): T {
    const expected = probe(this.values[slot.index] as never);
    if (!slot.guards.some((guard) => guard.probe === probe)) slot.guards.push({ probe, expected });
    return expected;
  }
}

/** The slots' values for a dispatch, or undefined if a guard fails. `values` has those of any slots that are left out. */
export function readSlots(
  slots: readonly Slot[],
  args: object,
  body: unknown,
  values: unknown[] = [],
): unknown[] | undefined {
  values[ARGUMENTS_SLOT] = args;
  values[BODY_SLOT] = body;
  try {
    for (const { index, read, guards } of slots) {
      const value = (values[index] = read(values));
      for (const { probe, expected } of guards) if (!Object.is(probe(value as never), expected)) return undefined;
    }
  } catch {
    // A captured name has gone. Compiling again reports it with its line.
    return undefined;
  }
  return values;
}
