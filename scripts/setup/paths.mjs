import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const windows = process.platform === 'win32';
export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Everything that the scripts download or generate, apart from node_modules and dist. */
export const tools = path.join(root, '.tools');

/** A conda environment, or a Python virtual environment where there is no conda. */
export const prefix = path.join(tools, 'env');

export const prefixFolders = (windows ? ['.', 'Library/bin', 'Scripts'] : ['bin']).map((folder) =>
  path.join(prefix, folder),
);

export const findPython = () => findProgram(['python'], prefixFolders);

export function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The path of the first of `names` that is a program in one of `folders`. */
export function findProgram(names, folders = process.env.PATH?.split(path.delimiter) ?? []) {
  return names
    .flatMap((name) => folders.map((folder) => path.join(folder, windows ? `${name}.exe` : name)))
    .find(isProgram);
}
