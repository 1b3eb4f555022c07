// All that the readers and writers know of storage.
import { node } from '../../device/platform.ts';

export interface InputFile {
  readonly size: number;
  /** For libraries that open files themselves. */
  readonly nativePath?: string;
  /** Fills `into`, which ends within the file. For headers and text. */
  readNow(position: number, into: Uint8Array): void;
  /** The same, for large arrays. */
  read(position: number, into: Uint8Array): Promise<void>;
  close(): void;
}

/** Text is written as UTF-8. A chunk's bytes may be reused once the next chunk is asked for. */
export type Chunks = Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>;

/** A file that is being written under a temporary name. */
export interface Draft {
  /** For libraries that write files themselves. */
  readonly nativePath?: string;
  append(bytes: Uint8Array): void;
  /** Ends the writing. */
  close(): void;
  /** Gives the file its name, replacing any that has it. */
  publish(): void;
  discard(): void;
}

export interface FileSystem {
  /** Undefined where nothing has that path. `stamp` changes with the content. */
  describe(path: string): { folder: boolean; stamp: string } | undefined;
  list(folder: string): string[];
  open(path: string): InputFile;
  draft(path: string): Draft;
  /** Makes a folder unless it exists. Gives a function that takes that back, if the folder is still empty. */
  makeFolder(path: string): () => void;
}

let current: FileSystem | undefined;

/** Supplies files where there is no Node. */
export function useFileSystem(files: FileSystem | undefined): void {
  current = files;
}

export async function fileSystem(): Promise<FileSystem> {
  if (!current && !node) throw new Error('This host has no file system.');
  return (current ??= (await import('./node-files.ts')).nodeFiles);
}

export function fileInMemory(bytes: Uint8Array): InputFile {
  const readNow = (position: number, into: Uint8Array): void =>
    into.set(bytes.subarray(position, position + into.length));
  return { size: bytes.length, readNow, read: async (position, into) => readNow(position, into), close() {} };
}
