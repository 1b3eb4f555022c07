import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pictureOf } from '../support/lab.ts';
import { lab } from './shared.ts';

const poll = (read) => expect.poll(read, { timeout: 60_000, interval: 50 });

/** Runs in the page before JupyterLab: counts WebGL's contexts and live objects, and notes the websockets. */
function watchResources() {
  const counts = (window.resources = { contexts: 0, objects: 0 });
  const contexts = new WeakSet();
  const after = (owner, name, note) => {
    const original = owner[name];
    owner[name] = function (...args) {
      const result = original.apply(this, args);
      note(result, ...args);
      return result;
    };
  };
  after(HTMLCanvasElement.prototype, 'getContext', (context, kind) => {
    if (kind.startsWith('webgl') && !contexts.has(context) && contexts.add(context)) counts.contexts++;
  });
  for (const kind of ['Buffer', 'Texture', 'VertexArray', 'Framebuffer']) {
    after(WebGL2RenderingContext.prototype, `create${kind}`, () => counts.objects++);
    after(WebGL2RenderingContext.prototype, `delete${kind}`, (_, object) => object && counts.objects--);
  }
  window.sockets = new Set();
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    window.sockets.add(this);
    send.call(this, data);
  };
}

describe('a long notebook', () => {
  const cellOf = (index) =>
    `const level${index} = slider(0.5, 3); view(tangle({ size: 10 }).contour(level${index}), { height: 160 })`;
  const cells = Array.from({ length: 40 }, (_, index) => cellOf(index));
  let notebook;
  const resources = () => notebook.page.evaluate(() => window.resources);
  const comms = () =>
    notebook.page.evaluate(async () => {
      const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
      return Object.keys((await kernel.requestCommInfo({})).content.comms).length;
    });

  async function expectSliderToWork(index) {
    const view = await notebook.view(index);
    const { hash } = await pictureOf(view);
    await view.getByRole('slider').press('PageUp');
    await poll(async () => (await pictureOf(view)).hash).not.toBe(hash);
  }

  beforeAll(async () => {
    notebook = await lab.open('long.ipynb', cells, { beforeLoad: watchResources });
    await notebook.runAll();
  });
  afterAll(() => notebook.close());

  test('shows all 40 views on one WebGL context, also after scrolling away and back', async () => {
    for (const index of [...cells.keys(), 0])
      expect((await pictureOf(await notebook.view(index))).ink).toBeGreaterThan(0.02);
    expect((await resources()).contexts).toBe(1);
    await expectSliderToWork(0);
  });

  test('leaks no context, comm or memory when a cell runs 100 times', async () => {
    const { page } = notebook;
    const devtools = await page.context().newCDPSession(page);
    async function runAndMeasure(times) {
      await page.evaluate(async (count) => {
        for (let run = 0; run < count; run++) {
          const drawn = new Promise((resolve) => document.addEventListener('isoflux:drawn', resolve, { once: true }));
          await Promise.all([drawn, jupyterapp.commands.execute('notebook:run-cell')]);
        }
      }, times);
      await notebook.save();
      await devtools.send('HeapProfiler.collectGarbage');
      const { usedSize, backingStorageSize } = await devtools.send('Runtime.getHeapUsage');
      const kernel = await notebook.print(
        `(await import('node:v8')).queryObjects(Float32Array), process.memoryUsage().arrayBuffers`,
      );
      return {
        page: usedSize + backingStorageSize,
        kernel: Number(kernel.split(' ').at(-1)),
        comms: await comms(),
        ...(await resources()),
      };
    }
    // Each run has 400 kB of positions, so 100 that stayed would show.
    await notebook.run(
      0,
      'view(polydata({ points: new Float32Array(1e5 + 2).map((_, i) => Math.sin(i * i)), polygons: [[0, 1, 2]] }), { height: 120 })',
    );
    await notebook.view(0);
    const before = await runAndMeasure(3);
    const after = await runAndMeasure(100);
    expect(after).toMatchObject({ comms: 40, contexts: 1, objects: before.objects });
    expect(after.page - before.page).toBeLessThan(12e6);
    expect(after.kernel - before.kernel).toBeLessThan(12e6);
  });

  test('recovers from a dropped websocket', async () => {
    await notebook.view(1);
    await notebook.page.evaluate(() => {
      for (const socket of window.sockets) if (socket.url.includes('/kernels/')) socket.close(4000);
    });
    await poll(() =>
      notebook.page.evaluate(() => [...sockets].filter(({ url }) => url.includes('/kernels/')).at(-1).readyState),
    ).toBe(1);
    await expectSliderToWork(1);
    await poll(comms).toBe(40);
  });

  test('keeps its views when JupyterLab detaches the cells that are out of sight', async () => {
    await notebook.page.evaluate(() => {
      const { content } = jupyterapp.shell.currentWidget;
      content.notebookConfig = { ...content.notebookConfig, windowingMode: 'full' };
    });
    for (const index of [39, 3, 20]) await expectSliderToWork(index);
  });

  test('reconnects after a reload, with the values that the controls had', async () => {
    await notebook.print('level2.value = 0.75');
    await notebook.save();
    await notebook.page.reload();
    await notebook.ready();
    await poll(async () => (await notebook.view(2)).getByRole('slider').inputValue()).toBe('0.75');
    await expectSliderToWork(2);
  });

  test('keeps its pictures through a restart, and is live again when run', async () => {
    await notebook.page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.restartKernel());
    await notebook.ready();
    const view = await notebook.view(2, 'saved');
    expect((await pictureOf(view)).ink).toBeGreaterThan(0.02);
    expect(await view.getByRole('slider').isDisabled()).toBe(true);
    await notebook.run(2);
    await expectSliderToWork(2);
  });
});
