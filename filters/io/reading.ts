// One call of `read`, as a format sees it.
import type { Data } from '../data/data.ts';
import { GHOST_FIELD } from '../data/data.ts';
import { nextTask } from '../device/platform.ts';
import type { Scope } from '../device/scope.ts';
import { within } from './errors.ts';
import { asciiOf } from './files/bytes.ts';
import { Cursor } from './files/cursor.ts';
import type { FileSystem, InputFile } from './files/file-system.ts';
import { beside, extensionOf } from './files/paths.ts';
import { CHUNK, inParallel } from './files/streams.ts';
import { type Reader, readers } from './formats.ts';
import type { ReadOptions } from './options.ts';

/** What all the files of one call share. */
export interface Job {
  readonly files: FileSystem;
  readonly scope: Scope;
  readonly signal?: AbortSignal;
  readonly report?: (fraction: number) => void;
  readonly options: ReadOptions;
  readonly time?: number;
  /** The point and cell fields that are needed. Default: all. */
  readonly wanted?: readonly string[];
  /** Collects the names of all that the files have. */
  readonly offered: Set<string>;
  /** Told of every file and folder that the result depends on. */
  readonly depend: (path: string) => void;
}

const DEEPEST = 16;
const SLICE = 4 * CHUNK;

export class Reading {
  readonly job: Job;
  readonly path: string;
  readonly scope: Scope;
  readonly options: ReadOptions;
  readonly #depth: number;

  constructor(job: Job, path: string, depth = 0) {
    this.job = job;
    this.path = path;
    this.scope = job.scope;
    this.options = job.options;
    this.#depth = depth;
  }

  /** Whether a point or cell field must be read. */
  wants(name: string): boolean {
    const { wanted, offered } = this.job;
    offered.add(name);
    return !wanted || wanted.includes(name) || name === GHOST_FIELD;
  }

  /** The index of the step that is asked for, among ascending times. */
  stepAmong(times: readonly number[]): number {
    return Math.max(
      0,
      times.findLastIndex((time) => time <= (this.job.time ?? -Infinity)),
    );
  }

  /** Says where any error from `work` arose. */
  within<T>(context: string, work: () => T | Promise<T>): Promise<T> {
    return within(context, this.job.signal, work);
  }

  /** Reads the file, in whatever format it has. */
  async dataset(): Promise<Data> {
    return this.#open(this.path, async (file) => {
      const name = this.options.format ?? formatOf(this.path, file);
      const reader: Reader = readers[name];
      const unused = Object.keys(this.options).find(
        (key) => !['path', 'fields', 'format', ...(reader.options ?? [])].includes(key),
      );
      if (unused && name !== 'series') throw new Error(`The option '${unused}' does not apply to the format ${name}.`);
      return (await reader.load()).read(file, this);
    });
  }

  /** Reads a dataset that this file refers to. */
  other(reference: string, options: ReadOptions = { ...this.options, format: undefined }): Promise<Data> {
    if (this.#depth === DEEPEST) throw new Error('The files refer to each other in a circle.');
    const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
    const reading = new Reading({ ...this.job, options: given }, beside(this.path, reference), this.#depth + 1);
    return this.#depth > 2 ? reading.dataset() : this.within(`In '${reference}'`, () => reading.dataset());
  }

  /** Lends a file that this one refers to. */
  companion<T>(reference: string, use: (file: InputFile) => Promise<T>): Promise<T> {
    return this.within(`In '${reference}'`, () => this.#open(beside(this.path, reference), use));
  }

  /** The names of the files in this one's folder. */
  neighbours(): string[] {
    const folder = beside(this.path, '.');
    this.job.depend(folder);
    return this.job.files.describe(folder) ? this.job.files.list(folder) : [];
  }

  async #open<T>(path: string, use: (file: InputFile) => Promise<T>): Promise<T> {
    this.job.depend(path);
    const file = watched(this.job.files.open(path), this.job);
    try {
      return await use(file);
    } finally {
      file.close();
    }
  }
}

function formatOf(path: string, file: InputFile): keyof typeof readers {
  if (file.size === 0) throw new Error('The file is empty.');
  const start = asciiOf(new Cursor(file).peek(1024));
  const all = Object.entries(readers) as [keyof typeof readers, Reader][];
  const found =
    all.find(([, { signature }]) => signature?.test(start)) ??
    all.find(([, { extensions }]) => extensions.some((extension) => path.toLowerCase().endsWith(extension)));
  if (found) return found[0];
  const known = all.flatMap(([, { extensions }]) => extensions).join(' ');
  throw new Error(
    `Neither its content nor the extension '${extensionOf(path)}' tells its format. Isoflux reads ${known}`,
  );
}

/** Adds progress and interruption to a file, and reads large arrays on several threads. */
function watched(file: InputFile, { signal, report }: Job): InputFile {
  let closed = false;
  let sincePause = 0;
  const before = (position: number): void => {
    // A decoder may still be reading ahead, and the descriptor may by now be another file's.
    if (closed) throw new Error('The file is closed.');
    signal?.throwIfAborted();
    if (file.size > SLICE) report?.(position / file.size);
  };
  return {
    size: file.size,
    readNow(position, into) {
      before(position);
      file.readNow(position, into);
    },
    async read(position, into) {
      if (into.length <= SLICE) {
        this.readNow(position, into);
        if ((sincePause += into.length) < 4 * SLICE) return;
        sincePause = 0;
        return nextTask();
      }
      const starts = Array.from({ length: Math.ceil(into.length / SLICE) }, (_, slice) => slice * SLICE);
      const slices = inParallel(starts, 4, async (start) => {
        await file.read(position + start, into.subarray(start, start + SLICE));
        return position + start;
      });
      for await (const reached of slices) before(reached);
    },
    close() {
      closed = true;
      file.close();
    },
  };
}
