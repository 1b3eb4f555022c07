import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { VIEW_MIME_TYPE } from '../../kernel/wire/view.ts';
import { execute, pythonProgram } from '../support/index.ts';
import { drag, jupyterHome, pictureOf } from '../support/lab.ts';
import { colors, folder, halves, lab } from './shared.ts';

const ATTACK = '</script><img src=x onerror="window.attacked=1">';

async function expectToTurn(view) {
  const before = await pictureOf(view);
  expect(before.ink).toBeGreaterThan(0.05);
  await drag(view.locator('canvas:visible'), [0.5, 0.5], [0.6, 0.6]);
  expect((await pictureOf(view)).hash).not.toBe(before.hash);
}

async function openOffline(name) {
  const page = await lab.browser.newPage({ offline: true });
  onTestFinished(() => page.close());
  await page.goto(pathToFileURL(path.join(lab.files, name)).href);
  return page;
}

describe('a saved notebook', () => {
  let saved;
  beforeAll(async () => {
    const notebook = await lab.open('saved.ipynb', [
      `await view(${halves().replace('side', JSON.stringify(ATTACK))}, { opacity: slider(0, 1, { value: 1 }) }).save('page.html')`,
      'view(tangle({ size: 110 }).contour(0.5))',
      'view(tangle({ size: 80 }).contour(0.5))',
    ]);
    await notebook.runAll();
    saved = await notebook.save();
    await notebook.close();
  });

  test('holds a picture of each view, its geometry if that is small, and at most 2 MB', () => {
    const outputs = saved.cells.map((cell) => cell.outputs[0]);
    expect(outputs.map(({ data }) => [data[VIEW_MIME_TYPE].format, 'scene' in data[VIEW_MIME_TYPE]])).toEqual([
      [1, true],
      [1, false],
      [1, true],
    ]);
    for (const output of outputs) expect(JSON.stringify(output, null, 1).length).toBeLessThan(2e6);
  });

  test('shows without a kernel and untrusted, and runs nothing', async () => {
    const [first] = saved.cells;
    const { data } = first.outputs[0];
    const altered = (changes, png = data['image/png']) => ({
      ...first,
      id: crypto.randomUUID(),
      outputs: [
        { ...first.outputs[0], data: { 'image/png': png, [VIEW_MIME_TYPE]: { ...data[VIEW_MIME_TYPE], ...changes } } },
      ],
    });
    const controls = [{ id: 1, kind: 'select', label: ATTACK, choices: [ATTACK], value: 0 }];
    const scene = {
      ...data[VIEW_MIME_TYPE].scene,
      json: data[VIEW_MIME_TYPE].scene.json.replace('"#999"', JSON.stringify(ATTACK)),
    };
    const cells = [...saved.cells, altered({ controls, scene }, `"${ATTACK}`), altered({ format: 2 })];
    const metadata = { kernelspec: { name: 'absent', display_name: 'Absent' } };
    writeFileSync(path.join(lab.files, 'foreign.ipynb'), JSON.stringify({ ...saved, metadata, cells }));

    const notebook = await lab.open('foreign.ipynb', undefined, { kernel: false });
    expect(await notebook.page.evaluate(() => jupyterapp.shell.currentWidget.model.cells.get(0).trusted)).toBe(false);
    await expectToTurn(await notebook.view(0, 'saved'));
    expect(await (await notebook.view(1, 'saved')).getByRole('img').evaluate((image) => image.naturalWidth)).toBe(760);
    expect(await (await notebook.view(3, 'saved')).getByRole('alert').textContent()).toContain(ATTACK);
    expect(await (await notebook.view(4, 'saved')).textContent()).toContain('Another version of Isoflux');
    expect(await notebook.page.evaluate(() => [window.attacked, document.querySelector('img[src=x]')])).toEqual([
      undefined,
      null,
    ]);
    await notebook.close();
  });

  test('exports to HTML with the picture and its colour bar', async () => {
    await execute(pythonProgram(), ['-m', 'nbconvert', '--to=html', '--template=basic', 'saved.ipynb'], {
      cwd: lab.files,
      env: jupyterHome(folder),
    });
    const page = await openOffline('saved.html');
    const bar = await pictureOf(page.locator('.output_png').first(), { box: [0.85, 0.2, 1, 0.8], colors });
    expect(Math.min(bar.low, bar.high)).toBeGreaterThan(0);
    expect(await page.locator('.output_png img').count()).toBe(3);
  });

  test('view.save writes one page that turns offline', async () => {
    expect(readFileSync(path.join(lab.files, 'page.html'), 'utf8')).toContain('"format":1');
    const page = await openOffline('page.html');
    await expectToTurn(page.locator('.isoflux-panel'));
    expect(await page.evaluate(() => window.attacked)).toBeUndefined();
  });
});
