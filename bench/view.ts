// npm run bench -- view: how long a slider takes, in real JupyterLab.
// The browser is driven over plain CDP, because Playwright inspects every websocket message and slows them fivefold.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { chromiumFlags } from '../test/support/chromium-flags.ts';
import { freePorts, startServer, writeNotebook } from '../test/support/jupyter.ts';

const MOVES = 11;
const CASES = [
  { size: 128, target: 40 },
  { size: 256, target: 150 },
];

interface Move {
  geometry: number;
  drawing: number;
  caption: string;
}

/** Runs in the page. Every move goes to a new isovalue. */
async function moveSlider(moves: number): Promise<Move[]> {
  const timeOf = (type: string) =>
    new Promise<number>((resolve) => addEventListener(type, () => resolve(performance.now()), { once: true }));
  const view = [...document.querySelectorAll('.isoflux-view')].at(-1)!;
  const slider = view.querySelector('input')!;
  const results = [];
  for (let move = 0; move < moves; move++) {
    const events = Promise.all([timeOf('isoflux:geometry'), timeOf('isoflux:drawn')]);
    slider.stepUp();
    const start = performance.now();
    slider.dispatchEvent(new Event('input'));
    const [handed] = await events;
    // Reading a pixel waits for the GPU.
    view.querySelector('canvas')!.getContext('2d')!.getImageData(0, 0, 1, 1);
    const caption = view.querySelector('.isoflux-caption')!.textContent;
    results.push({ geometry: handed - start, drawing: performance.now() - handed, caption });
    // Without a GPU, presenting and saving this picture would take the cores from the next move.
    for (const pause of [450, 150]) await new Promise((resolve) => window.setTimeout(resolve, pause));
  }
  return results;
}

async function openPage(url: string, profile: string) {
  const [port] = await freePorts(1);
  const { VK_DRIVER_FILES: _driver, ISOFLUX_CHROMIUM, ...env } = process.env;
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const flags = [
    '--headless',
    '--window-size=1200,900',
    `--user-data-dir=${profile}`,
    `--remote-debugging-port=${port}`,
  ];
  const browser = spawn(ISOFLUX_CHROMIUM!, [...chromiumFlags, ...sandbox, ...flags, url], { env, stdio: 'ignore' });
  const address = await until(async () => {
    const targets = (await (await fetch(`http://127.0.0.1:${port}/json`)).json()) as Record<string, string>[];
    return targets.find(({ type }) => type === 'page')?.webSocketDebuggerUrl;
  });
  const socket = new WebSocket(address);
  await once(socket, 'open');
  return {
    async evaluate<T>(expression: string): Promise<T> {
      const params = { expression, awaitPromise: true, returnByValue: true };
      socket.send(JSON.stringify({ id: 1, method: 'Runtime.evaluate', params }));
      const [{ data }] = (await once(socket, 'message')) as [MessageEvent<string>];
      const { result } = JSON.parse(data) as { result: { result: { value: T }; exceptionDetails?: object } };
      if (result.exceptionDetails) throw new Error(JSON.stringify(result.exceptionDetails));
      return result.result.value;
    },
    close: () => (socket.send('{ "id": 2, "method": "Browser.close" }'), once(browser, 'exit')),
  };
}

async function until<T>(read: () => Promise<T | undefined>): Promise<T> {
  for (const start = Date.now(); Date.now() - start < 60_000; await setTimeout(100)) {
    const value = await read().catch(() => undefined);
    if (value) return value;
  }
  throw new Error('JupyterLab did not get ready.');
}

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1].toFixed(0);

const folder = mkdtempSync(path.join(tmpdir(), 'isoflux-'));
execFileSync(process.execPath, ['scripts/isoflux.mjs', 'install', '--prefix', folder]);
const server = await startServer(process.env.ISOFLUX_PYTHON!, folder);
writeNotebook(path.join(server.files, 'bench.ipynb'), ['']);
const page = await openPage(server.urlOf('bench.ipynb'), path.join(folder, 'browser'));
try {
  const panel = 'jupyterapp.shell.currentWidget';
  await until(() => page.evaluate(`${panel}.sessionContext.session.kernel.status === 'idle'`));
  console.log(`Median of ${MOVES} moves on ${availableParallelism()} cores, in milliseconds`);
  const rows = [];
  for (const { size, target } of CASES) {
    const code = `view((await tangle({ size: ${size} })).contour(slider(0, 1, { step: 0.001 })))`;
    await page.evaluate(`${panel}.content.activeCell.model.sharedModel.setSource(${JSON.stringify(code)});
      jupyterapp.commands.execute('notebook:run-cell').then(() => {})`);
    await until(() => page.evaluate(`'image/png' in ${panel}.content.activeCell.model.outputs.get(0).data`));
    await setTimeout(1000);
    const moves = await page.evaluate<Move[]>(`(${String(moveSlider)})(${MOVES})`);
    const [geometry, drawing] = (['geometry', 'drawing'] as const).map((part) =>
      median(moves.map((move) => move[part])),
    );
    rows.push({
      volume: `${size}³`,
      surface: moves[0].caption,
      'slider to vtk.js': +geometry,
      target,
      drawing: +drawing,
    });
  }
  console.table(rows);
  console.log(
    'Drawn by',
    await page.evaluate(`const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL)`),
  );

  const starts = [];
  for (let run = 0; run < 5; run++) {
    starts.push(
      await page.evaluate<number>(`(async () => {
      const start = performance.now();
      const kernel = await jupyterapp.serviceManager.kernels.startNew({ name: 'isoflux' });
      await kernel.requestExecute({ code: '1' }).done;
      const time = performance.now() - start;
      await kernel.shutdown();
      return time;
    })()`),
    );
  }
  console.log(`From asking for a kernel to its first cell's answer: ${median(starts)} ms (target 1500)`);
} finally {
  await page.close();
  await server.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
