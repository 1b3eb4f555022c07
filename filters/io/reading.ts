// One call of `read`, as a format sees it.
import { type Data, GHOST_FIELD } from '../data/data.ts';
import type { Grid } from '../data/grids.ts';
import { nextTask } from '../device/platform.ts';
import type { Scope } from '../device/scope.ts';
import { within } from './errors.ts';
import { asciiOf } from './files/bytes.ts';
import { Cursor } from './files/cursor.ts';
import type { FileSystem, InputFile } from './files/file-system.ts';
import { beside, extensionOf } from './files/paths.ts';
import { CHUNK, inParallel } from './files/streams.ts';
import { loaded, type Reader, readers } from './formats.ts';
import { particular, type ReadOptions, reshaping } from './options.ts';

/** What all the files of one call share. */
export interface Job {
  readonly files: FileSystem;
  readonly scope: Scope;
  readonly signal?: AbortSignal;
  readonly report?: (fraction: number) => void;
  readonly options: ReadOptions;
  readonly time?: number;
  /** The points that later filters need. A reader may give more. */
  readonly region?: readonly number[];
  /** Set for `inspect`, which needs only types and sizes. */
  readonly outline?: boolean;
  /** The grids to which the options have been applied. */
  readonly reshaped: WeakSet<Grid>;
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
  #base?: string;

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

  /** Whether any option changes the grid. */
  get reshapes(): boolean {
    return Object.keys(this.options).some((key) => key in reshaping);
  }

  /** The index of the step that is asked for, among ascending times. */
  async stepAmong(times: readonly number[], about: Pick<Data, 'timeUnits' | 'calendar'> = {}): Promise<number> {
    const given = this.options.time ?? this.job.time ?? -Infinity;
    const wanted = typeof given === 'number' ? given : (await import('./cf/calendar.ts')).clockOf(about)?.timeAt(given);
    if (wanted === undefined) throw new Error("Its times are not dates, so 'time' must be a number.");
    const step = times.findLastIndex((time) => time <= wanted);
    return Math.max(step, 0);
  }

  /** Says where any error from `work` arose. */
  within<T>(context: string | undefined, work: () => T | Promise<T>): Promise<T> {
    return within(context, this.job.signal, work);
  }

  /** Reads the file or folder, in whatever format it has. */
  async dataset(): Promise<Data> {
    if (this.job.files.describe(this.path)?.folder) {
      const name = this.options.format ?? folderFormatOf(this.members());
      const { readFolder } = await this.#load(name);
      if (!readFolder) throw new Error('It is a folder.');
      return readFolder(this);
    }
    return this.#open(this.path, async (file) => {
      const name = this.options.format ?? (this.options.dimensions ? 'raw' : formatOf(this.path, file));
      const { read } = await this.#load(name);
      if (!read) throw new Error(`A dataset in the format ${name} is a folder, and this is a file.`);
      return read(file, this);
    });
  }

  #load(name: keyof typeof readers): ReturnType<Reader['load']> {
    const reader: Reader = readers[name];
    const unused = Object.keys(this.options).find((key) => key in particular && !reader.options?.includes(key));
    if (unused && name !== 'series') throw new Error(`The option '${unused}' does not apply to the format ${name}.`);
    return loaded(reader);
  }

  /** Reads a dataset that this file refers to. */
  other(reference: string, changes: Partial<Job> = {}): Promise<Data> {
    if (this.#depth === DEEPEST) throw new Error('The files refer to each other in a circle.');
    const { format: _, ...options } = this.options;
    const job = { ...this.job, options, region: undefined, ...changes };
    const reading = new Reading(job, beside(this.path, reference), this.#depth + 1);
    return this.within(this.#depth > 2 ? undefined : `In '${reference}'`, () => reading.dataset());
  }

  /** Lends a file that this one refers to, or one within this folder. */
  companion<T>(reference: string, use: (file: InputFile) => Promise<T>): Promise<T> {
    return this.within(`In '${reference}'`, () => this.#open(this.#pathOf(reference), use));
  }

  /** What has that name beside this file, or within this folder. */
  find(reference: string): { folder: boolean } | undefined {
    const path = this.#pathOf(reference);
    this.job.depend(path);
    return this.job.files.describe(path);
  }

  /** The names beside this file, or within this folder, or in a folder there. Numbers sort by their value. */
  members(folder = '.'): string[] {
    const names = this.find(folder)?.folder ? this.job.files.list(this.#pathOf(folder)) : [];
    return names.sort(new Intl.Collator('en', { numeric: true }).compare);
  }

  #pathOf(reference: string): string {
    this.#base ??= this.job.files.describe(this.path)?.folder ? `${this.path}/` : this.path;
    return beside(this.#base, reference);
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

const allReaders = Object.entries(readers) as [keyof typeof readers, Reader][];

function formatOf(path: string, file: InputFile): keyof typeof readers {
  if (file.size === 0) throw new Error('The file is empty.');
  const start = asciiOf(new Cursor(file).peek(1024));
  const found =
    allReaders.find(([, { signature }]) => signature?.test(start)) ??
    allReaders.find(([, { extensions }]) => extensions.some((extension) => path.toLowerCase().endsWith(extension)));
  if (found) return found[0];
  const known = Object.keys(readers).join(', ');
  throw new Error(`Neither its content nor the extension '${extensionOf(path)}' tells its 'format': one of ${known}.`);
}

/** DICOM files often have no extension. */
const folderFormatOf = (names: readonly string[]): keyof typeof readers =>
  allReaders.find(([, { member }]) => names.some((name) => member?.test(name)))?.[0] ?? 'dicom';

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
    nativePath: file.nativePath,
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
