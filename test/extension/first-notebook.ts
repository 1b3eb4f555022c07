import { copyFileSync, existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../scripts/setup/paths.mjs';
import { expectFirstNotebookToWork } from './journey.ts';
import { lab } from './shared.ts';

test('the first notebook runs, and its slider changes the picture', async () => {
  copyFileSync(path.join(root, 'notebooks/01-first-contour.ipynb'), path.join(lab.files, 'first.ipynb'));
  const notebook = await lab.open('first.ipynb');
  await expectFirstNotebookToWork(notebook);
  expect(existsSync(path.join(lab.files, 'tangle.vtp'))).toBe(true);
  await notebook.close();
});
