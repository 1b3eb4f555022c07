export class Interrupted extends Error {
  override name = 'Interrupted';

  constructor() {
    super('The cell was stopped. Its variables are kept.');
  }
}

/** How Stop reaches running code: a flag for busy loops, rejections for awaits, and a signal for filters. */
export class Stop {
  /** In shared memory, another thread can raise it while this one is busy. */
  readonly flag: Int32Array;
  #controller = new AbortController();
  readonly #waiting = new Set<(reason: Interrupted) => void>();

  constructor(flag: Int32Array) {
    this.flag = flag;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  request(): void {
    this.flag[0] = 1;
    this.#controller.abort(new Interrupted());
    for (const reject of this.#waiting) reject(new Interrupted());
    this.#waiting.clear();
  }

  /** Lets code run again. */
  reset(): void {
    this.flag[0] = 0;
    if (this.signal.aborted) this.#controller = new AbortController();
  }

  /** Like `value`, unless a stop is requested first. */
  async wait<T>(value: T): Promise<Awaited<T>> {
    const { promise, resolve, reject } = Promise.withResolvers<Awaited<T>>();
    this.#waiting.add(reject);
    Promise.resolve(value).then(resolve, reject);
    try {
      return await promise;
    } finally {
      this.#waiting.delete(reject);
    }
  }

  /** Like `items`, but fails at the first item that arrives after a stop, however late. */
  async *each<T>(items: AsyncIterable<T> | Iterable<T>): AsyncIterable<T> {
    const { signal } = this;
    for await (const item of items) {
      signal.throwIfAborted();
      yield item;
    }
  }
}
