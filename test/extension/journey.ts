import { expect } from 'vitest';
import { drag, pictureOf } from '../support/lab.ts';

/** What a newcomer does, in JupyterLab or JupyterLite. */
export async function expectFirstNotebookToWork(notebook) {
  await notebook.runAll();
  const view = await notebook.view(3);
  const before = await pictureOf(view);
  expect(before.ink).toBeGreaterThan(0.05);

  await drag(view.getByRole('slider'), [0.17, 0.5], [0.7, 0.5]);
  await expect.poll(async () => Number(await notebook.print('level.value'))).toBeGreaterThan(2);
  await view
    .getByText(await notebook.print('(await surface).cellCount.toLocaleString("en-US") + " triangles"'))
    .waitFor();
  expect((await pictureOf(view)).ink).toBeGreaterThan(1.2 * before.ink);
  expect((await pictureOf(await notebook.view(7))).ink).toBeGreaterThan(0.05);
}
