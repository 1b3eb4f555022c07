import fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Draft, FileSystem, InputFile } from './file-system.ts';

const readAt = promisify(fs.read);
const shrank = (): Error => new Error('The file got shorter while it was being read.');
const expand = (path: string): string => path.replace(/^~(?=[\\/]|$)/, homedir);

function statOf(path: string): fs.Stats | undefined {
  return fs.statSync(path, { throwIfNoEntry: false });
}

function open(path: string): InputFile {
  // Opening a pipe would wait for ever.
  const stats = statOf(path);
  if (!stats) throw new Error(`There is no such file: ${resolve(path)}`);
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'It is a folder.' : 'It is not an ordinary file.');
  const descriptor = fs.openSync(path, 'r');
  return {
    size: fs.fstatSync(descriptor).size,
    nativePath: resolve(path),
    readNow(position, into) {
      for (let done = 0, count; done < into.length; done += count) {
        count = fs.readSync(descriptor, into, done, into.length - done, position + done);
        if (count === 0) throw shrank();
      }
    },
    async read(position, into) {
      for (let done = 0, count; done < into.length; done += count) {
        count = (await readAt(descriptor, into, done, into.length - done, position + done)).bytesRead;
        if (count === 0) throw shrank();
      }
    },
    close: () => fs.closeSync(descriptor),
  };
}

function checkParent(path: string): void {
  if (!statOf(dirname(path))) throw new Error(`There is no such folder: ${resolve(dirname(path))}`);
}

function draft(path: string): Draft {
  checkParent(path);
  const old = statOf(path);
  if (old && !old.isFile()) throw new Error('Something that is not a file has that name.');
  // As when writing in place, a link stays a link and a read-only file is refused.
  const target = old ? fs.realpathSync(path) : path;
  if (old) fs.accessSync(target, fs.constants.W_OK);
  const temporary = join(
    dirname(target),
    `.${basename(target).slice(0, 50)}.${Math.random().toString(36).slice(2)}.part`,
  );
  let descriptor: number | undefined = fs.openSync(temporary, 'wx', old?.mode);
  const close = (): void => {
    const closing = descriptor;
    descriptor = undefined;
    if (closing !== undefined) fs.closeSync(closing);
  };
  return {
    nativePath: resolve(temporary),
    append(bytes) {
      for (let done = 0; done < bytes.length;) done += fs.writeSync(descriptor!, bytes, done);
    },
    close,
    publish() {
      if (old && statOf(temporary)?.mode !== old.mode) fs.chmodSync(temporary, old.mode);
      fs.renameSync(temporary, target);
    },
    discard() {
      try {
        close();
      } finally {
        fs.rmSync(temporary, { force: true });
      }
    },
  };
}

function makeFolder(path: string): () => void {
  checkParent(path);
  if (statOf(path)?.isDirectory()) return () => {};
  fs.mkdirSync(path);
  return () => {
    if (fs.readdirSync(path).length === 0) fs.rmdirSync(path);
  };
}

export const nodeFiles: FileSystem = {
  describe(path) {
    const stats = statOf(expand(path));
    return stats && { folder: stats.isDirectory(), stamp: `${stats.size} ${stats.mtimeMs} ${stats.ino}` };
  },
  list: (folder) => fs.readdirSync(expand(folder)),
  open: (path) => open(expand(path)),
  draft: (path) => draft(expand(path)),
  makeFolder: (path) => makeFolder(expand(path)),
};
