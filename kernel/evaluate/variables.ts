type Evaluate = (code: string) => unknown;

/** Held in variables because looking them up past `with` would slow a numeric loop many times over. */
const HOT_GLOBALS = `undefined NaN Infinity isNaN isFinite Math Number BigInt String Array Object Map Set Atomics
  Int8Array Uint8Array Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array`.split(/\s+/);

/**
 * The notebook's variables. Each is a real `let` in a chain of nested scopes, so cells run at full speed and the
 * global object, which the library shares, is untouched. Declaring a name again reuses its variable.
 */
export class Variables {
  /** Outermost in the chain: here a function finds names that were first declared after its own cell. */
  readonly #byName: Record<string, unknown> = Object.create(null);
  #evaluate: Evaluate;

  constructor(initial: Record<string, unknown>) {
    const outermost = 'with (__byName) return (() => { "use strict"; return (__code) => eval(__code); })();';
    // oxlint-disable-next-line typescript/no-implied-eval -- running the user's code is the job
    this.#evaluate = new Function('__byName', outermost)(this.#byName) as Evaluate;
    const hot = Object.fromEntries(HOT_GLOBALS.map((name) => [name, Reflect.get(globalThis, name) as unknown]));
    const values = { ...hot, ...initial };
    this.declare(Object.keys(values));
    Object.assign(this.#byName, values);
  }

  declare(names: string[]): void {
    const fresh = names.filter((name) => !(name in this.#byName));
    if (fresh.length === 0) return;
    const accessors = fresh.map((name) => `get ${name}() { return ${name}; }, set ${name}(__v) { ${name} = __v; }`);
    const scope = `let ${fresh.join()}; [(__code) => eval(__code), { ${accessors.join()} }]`;
    const [evaluate, variables] = this.#evaluate(scope) as [Evaluate, object];
    this.#evaluate = evaluate;
    Object.defineProperties(this.#byName, Object.getOwnPropertyDescriptors(variables));
  }

  /** Evaluates strict-mode code that sees every variable declared so far. */
  evaluate(code: string): unknown {
    return this.#evaluate(code);
  }

  get declared(): string[] {
    return Object.keys(this.#byName);
  }

  get names(): string[] {
    return [...this.declared, ...Object.getOwnPropertyNames(globalThis)];
  }

  get(name: string): unknown {
    return Reflect.get(name in this.#byName ? this.#byName : globalThis, name);
  }
}
