/** Runs `work`, and puts `context` before the message of any error from it. An abort passes unchanged. */
export async function within<T>(
  context: string | undefined,
  signal: AbortSignal | undefined,
  work: () => T | Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    signal?.throwIfAborted();
    if (!context) throw cause;
    throw new Error(`${context}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

/** A table's entry for a word from a file. Words such as `constructor` have none. */
export const lookUp = <T>(table: Readonly<Record<string, T>>, word: string | undefined): T | undefined =>
  word !== undefined && Object.hasOwn(table, word) ? table[word] : undefined;
