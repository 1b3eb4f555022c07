import { createHash } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { root } from '../setup/paths.mjs';
import { announce } from '../setup/process.mjs';

/** The repository-relative paths of the files that match. */
export function filesMatching(patterns) {
  return globSync(patterns, { cwd: root, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(root, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, '/'))
    .sort();
}

const cache = path.join(root, 'node_modules/.cache/isoflux');

function digest(patterns) {
  const hash = createHash('sha256');
  for (const file of filesMatching(patterns)) hash.update(`${file}\0`).update(readFileSync(path.join(root, file)));
  return hash.digest('hex');
}

/** Calls `build` unless the files of `inputs` and of the folders `outputs` are just as its last success left them. */
export async function buildIfChanged(name, { inputs, outputs }, build) {
  const stamp = path.join(cache, name);
  const inputDigest = digest(inputs);
  const state = () => `${inputDigest} ${digest(outputs.map((folder) => `${folder}/**`))}`;
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state()) return;

  announce(`building the ${name}`);
  for (const folder of outputs) rmSync(path.join(root, folder), { recursive: true, force: true });
  await build();
  writeFileSync(stamp, state());
}

/** Waits until no other process is building, and keeps the others waiting until this one exits. */
export async function takeTurn() {
  const lock = path.join(cache, 'builder');
  mkdirSync(cache, { recursive: true });
  for (;;) {
    try {
      writeFileSync(lock, String(process.pid), { flag: 'wx' });
      return process.once('exit', () => rmSync(lock, { force: true }));
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    // No build takes this long, so its process was killed.
    if (Date.now() - statSync(lock, { throwIfNoEntry: false })?.mtimeMs > 60_000) rmSync(lock, { force: true });
    await setTimeout(100);
  }
}
