// One call of `save`, as a format sees it. No file gets its name until all of them are complete.
import type { Data } from '../data/data.ts';
import { nextTask } from '../device/platform.ts';
import { Scope } from '../device/scope.ts';
import { encodeText } from './files/bytes.ts';
import type { Chunks, Draft, FileSystem } from './files/file-system.ts';
import { CHUNK } from './files/streams.ts';
import type { SaveOptions } from './options.ts';

export interface Steps {
  /** Lends the step at a time, or without one the first or only step. */
  borrow<T>(time: number | undefined, use: (data: Data) => Promise<T>): Promise<T>;
}

const SLICE = 8 * CHUNK;

export class Saving {
  readonly options: SaveOptions;
  readonly steps: Steps;
  /** For conversions. It is emptied after each file. */
  readonly scope = new Scope();
  readonly #files: FileSystem;
  readonly #drafts: Draft[] = [];
  readonly #undoFolders: (() => void)[] = [];

  constructor(files: FileSystem, steps: Steps, options: SaveOptions) {
    this.#files = files;
    this.steps = steps;
    this.options = options;
  }

  makeFolder(path: string): void {
    this.#undoFolders.unshift(this.#files.makeFolder(path));
  }

  draft(path: string): Draft {
    this.#drafts.push(this.#files.draft(path));
    return this.#drafts.at(-1)!;
  }

  async write(path: string, chunks: Chunks): Promise<void> {
    const draft = this.draft(path);
    let paused = performance.now();
    for await (const chunk of chunks) {
      const bytes = typeof chunk === 'string' ? encodeText(chunk) : chunk;
      for (let at = 0; at < bytes.length; at += SLICE) {
        this.options.signal?.throwIfAborted();
        draft.append(bytes.subarray(at, at + SLICE));
        if (performance.now() - paused < 20) continue;
        await nextTask();
        paused = performance.now();
      }
    }
    draft.close();
    this.scope.release();
  }

  /** Runs `work`. If it fails, every old file stays as it was. */
  async transact(work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.options.signal?.throwIfAborted();
      for (const draft of this.#drafts) draft.publish();
    } catch (error) {
      for (const draft of this.#drafts) draft.discard();
      for (const undo of this.#undoFolders) undo();
      throw error;
    } finally {
      this.scope.release();
    }
  }
}
