/** A cache that keeps its most recently used entries, so that a long session stays flat. */
export class RecentlyUsed<Key, Value> {
  readonly #entries = new Map<Key, Value>();
  readonly #capacity: number;
  readonly #onEvict?: (value: Value) => void;

  constructor(capacity: number, onEvict?: (value: Value) => void) {
    this.#capacity = capacity;
    this.#onEvict = onEvict;
  }

  obtain(key: Key, create: () => Value): Value {
    const value = this.#entries.get(key) ?? create();
    this.#entries.delete(key);
    this.#entries.set(key, value);
    if (this.#entries.size > this.#capacity) {
      const [[oldestKey, oldest]] = this.#entries;
      this.#entries.delete(oldestKey);
      this.#onEvict?.(oldest);
    }
    return value;
  }

  values(): Iterable<Value> {
    return this.#entries.values();
  }
}
