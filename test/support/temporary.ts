import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, onTestFinished, TestRunner } from 'vitest';

const create = () => realpathSync(mkdtempSync(path.join(tmpdir(), 'isoflux-')));
const remove = (folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

/** A new empty folder, removed when the test ends. Called at the top of a file or a `describe`, it lasts for that. */
export function temporaryFolder() {
  const folder = create();
  const whenFinished = TestRunner.getCurrentTest() ? onTestFinished : afterAll;
  whenFinished(() => remove(folder));
  return folder;
}

/** Lends a new empty folder to `use`. */
export async function withTemporaryFolder(use) {
  const folder = create();
  try {
    return await use(folder);
  } finally {
    remove(folder);
  }
}
