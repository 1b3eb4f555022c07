// Bytes that come in order: from a file, or out of a decoder.

export interface ByteStream {
  /** No more bytes than this can follow. */
  readonly remaining: number;
  /** Fills `into`, or fails. */
  read(into: Uint8Array): Promise<void>;
  /** Moves on, where that is quicker than reading. */
  skip?(length: number): void | Promise<void>;
}

export const CHUNK = 2 ** 20;

/** Refuses a header's claim before anything is allocated for it. */
export function checkAvailable({ remaining }: Pick<ByteStream, 'remaining'>, byteLength: number): void {
  if (byteLength <= remaining) return;
  throw new Error(
    `The file is too short: ${byteLength} bytes are needed, and what is left holds ${remaining} at most.`,
  );
}

export async function readBytes(stream: ByteStream, length: number): Promise<Uint8Array> {
  checkAvailable(stream, length);
  const bytes = new Uint8Array(length);
  await stream.read(bytes);
  return bytes;
}

export async function skipBytes(stream: ByteStream, length: number): Promise<void> {
  checkAvailable(stream, length);
  if (stream.skip || length === 0) return stream.skip?.(length);
  const scratch = new Uint8Array(Math.min(length, CHUNK));
  for (let left = length; left > 0; left -= CHUNK) await stream.read(scratch.subarray(0, left));
}

/** The next `length` bytes, each chunk in its own buffer. */
export async function* chunksOf(stream: ByteStream, length = stream.remaining): AsyncGenerator<Uint8Array> {
  for (let left = length; left > 0; left -= CHUNK) yield readBytes(stream, Math.min(left, CHUNK));
}

export class DecodedStream implements ByteStream {
  remaining: number;
  readonly #chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  #chunk: Uint8Array = new Uint8Array();

  constructor(chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array>, mostBytes: number) {
    this.#chunks = chunks;
    this.remaining = mostBytes;
  }

  async read(into: Uint8Array): Promise<void> {
    for (let done = 0; done < into.length;) {
      if (this.#chunk.length === 0) {
        const next = await this.#chunks.next();
        if (next.done) throw new Error('The data ends early: the file is truncated, or its header is wrong.');
        this.#chunk = next.value;
      }
      const part = this.#chunk.subarray(0, into.length - done);
      into.set(part, done);
      done += part.length;
      this.#chunk = this.#chunk.subarray(part.length);
    }
    this.remaining -= into.length;
  }

  /** Decodes what is left, because a checksum comes last. Gives the number of bytes that were not read. */
  async finish(): Promise<number> {
    let unread = this.#chunk.length;
    for (let next; !(next = await this.#chunks.next()).done;) unread += next.value.length;
    return unread;
  }

  /** Stops the decoder. */
  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}

/** Runs several jobs at once, and gives their results in order. Nothing is left running when it ends. */
export async function* inParallel<T, R>(
  items: Iterable<T> | AsyncIterable<T>,
  width: number,
  run: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  const running: Promise<R>[] = [];
  try {
    for await (const item of items) {
      const job = run(item);
      // Its failure is raised when its turn comes.
      job.catch(() => {});
      if (running.push(job) >= width) yield running.shift()!;
    }
    while (running.length > 0) yield running.shift()!;
  } finally {
    await Promise.allSettled(running);
  }
}
