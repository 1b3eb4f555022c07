import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../scripts/serve.mjs';
import { root } from '../../scripts/setup/paths.mjs';
import { execute, launchChromium, temporaryFolder } from '../support/index.ts';
import { Notebook, pictureOf } from '../support/lab.ts';
import { expectFirstNotebookToWork } from './journey.ts';

const site = path.join(temporaryFolder(), 'site');
let browser;

beforeAll(async () => {
  await execute(process.execPath, [path.join(root, 'scripts/build/main.mjs')]);
  await execute(process.execPath, [path.join(root, 'scripts/build/lite.mjs'), site]);
  browser = await launchChromium();
});
afterAll(() => browser.close());

async function open(isolated) {
  const { server, url } = await serve(site, { isolated });
  onTestFinished(() => void server.close());
  const notebook = await Notebook.open(browser, `${url}lab/index.html?path=01-first-contour.ipynb`);
  expect(await notebook.page.evaluate(() => crossOriginIsolated)).toBe(isolated);
  return notebook;
}

test('the first notebook runs on both devices, files are read and written, and Stop works', async () => {
  const notebook = await open(true);
  for (const device of ['workers', 'webgpu']) {
    await notebook.print(`configure({ device: '${device}' })`);
    await expectFirstNotebookToWork(notebook);
    expect(await notebook.print('(await surface).device')).toBe(device);
  }
  expect(await notebook.print('configure().threads === navigator.hardwareConcurrency')).toBe('true');

  const size = await notebook.page.evaluate(
    async () => (await jupyterapp.serviceManager.contents.get('tangle.vtp')).size,
  );
  expect(size).toBeGreaterThan(1e6);
  expect(await notebook.print('(await read("tangle.vtp")).cellCount')).toBe(
    await notebook.print('(await volume.contour(0.5)).cellCount'),
  );
  expect(await notebook.print('await read("absent.vti")')).toMatch(/no such file/);
  expect(await notebook.print('await surface.save("absent/a.vtp")')).toMatch(/no such folder/);

  const running = notebook.run(1, 'const kept = 7; console.log("spinning"); while (true);').catch((error) => error);
  await notebook.page.locator('.jp-OutputArea').getByText('spinning').waitFor();
  await notebook.command('notebook:interrupt-kernel');
  expect((await running).message).toContain('Interrupted');
  expect(await notebook.print('kept')).toBe('7');
  await notebook.close();
});

test('without cross-origin isolation it runs on one thread', async () => {
  const notebook = await open(false);
  await notebook.run(
    1,
    "const small = tangle({ size: 20 }).contour(0.5); await small.save('a.vtp'); view(read('a.vtp'))",
  );
  expect((await pictureOf(await notebook.view(1))).ink).toBeGreaterThan(0.05);
  expect(await notebook.print('configure().threads')).toBe('1');
  await notebook.close();
});
