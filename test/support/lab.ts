import { readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/setup/paths.mjs';
import { launchChromium } from './chromium.ts';
import { execute } from './execute.ts';
import { startServer, writeNotebook } from './jupyter.ts';
import { pythonProgram } from './python.ts';

export { jupyterHome, writeNotebook } from './jupyter.ts';

/** Brings dist/ up to date, and registers it in `folder`. */
export async function installBuild(folder) {
  await execute(process.execPath, [path.join(root, 'scripts/build/main.mjs')]);
  await execute(process.execPath, [path.join(root, 'scripts/isoflux.mjs'), 'install', '--prefix', folder]);
}

/** JupyterLab and a browser, on the installation in `folder`. Close it when done. */
export async function startLab(folder) {
  const [server, browser] = await Promise.all([startServer(pythonProgram(), folder), launchChromium()]);
  return {
    files: server.files,
    browser,
    /** Opens a notebook in a page of its own. With `cells`, writes it first. */
    open(name, cells, options) {
      const file = path.join(server.files, name);
      if (cells) writeNotebook(file, cells);
      return Notebook.open(browser, server.urlOf(name), { ...options, file });
    },
    close: () => browser.close().finally(() => server.close()),
  };
}

/** A notebook in a page of JupyterLab or JupyterLite. */
export class Notebook {
  /** Requests to other hosts, which are refused, and the extension's uncaught errors. */
  faults = [];

  static async open(browser, url, { file, beforeLoad, kernel = true } = {}) {
    const notebook = new Notebook();
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
    Object.assign(notebook, { page, file });
    page.setDefaultTimeout(90_000);
    page.on('pageerror', (error) => /isoflux/.test(error.stack) && notebook.faults.push(error.stack));
    await page.route(
      (target) => target.origin !== new URL(url).origin,
      (route) => (notebook.faults.push(route.request().url()), route.abort()),
    );
    if (beforeLoad) await page.addInitScript(beforeLoad);
    await page.goto(url);
    await (kernel
      ? notebook.ready()
      : page.getByRole('button', { name: 'No Kernel' }).and(page.locator('.jp-Dialog-button')).click());
    return notebook;
  }

  ready() {
    return this.page.waitForFunction(() => {
      const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
      return (
        kernel?.status === 'idle' &&
        kernel.connectionStatus === 'connected' &&
        !document.querySelector('#jupyterlab-splash')
      );
    });
  }

  command(id, args) {
    return this.page.evaluate(
      async ([name, values]) => void (await jupyterapp.commands.execute(name, values)),
      [id, args],
    );
  }

  /** Runs every cell, and throws if one fails. */
  async runAll() {
    await this.command('notebook:run-all-cells').catch(() => {});
    await this.#throwFailure();
  }

  /** Runs one cell, after giving it a new `source` if there is one. */
  async run(index, source) {
    await this.page.evaluate(
      ([at, text]) => {
        const notebook = jupyterapp.shell.currentWidget.content;
        notebook.deselectAll();
        notebook.activeCellIndex = at;
        if (text) notebook.activeCell.model.sharedModel.setSource(text);
      },
      [index, source],
    );
    await this.command('notebook:run-cell').catch(() => {});
    await this.#throwFailure();
  }

  async #throwFailure() {
    const failure = (await this.outputs()).flat().find((output) => output.output_type === 'error');
    if (failure) throw new Error(failure.traceback.join('\n'));
  }

  /** For each cell. */
  outputs() {
    return this.page.evaluate(() =>
      jupyterapp.shell.currentWidget.model.toJSON().cells.map((cell) => cell.outputs ?? []),
    );
  }

  /** Runs code outside any cell, and gives what it printed. */
  print(code) {
    return this.page.evaluate(async (text) => {
      const future = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({
        code: `console.log(${text})`,
      });
      let printed = '';
      future.onIOPub = ({ content }) => (printed += content.text ?? content.evalue ?? '');
      await future.done;
      return printed.trim();
    }, code);
  }

  /** Scrolls to a cell's view, and waits until it is in `state`. */
  async view(index, state = 'live') {
    await this.page.evaluate((at) => jupyterapp.shell.currentWidget.content.scrollToItem(at), index);
    const view = this.page.locator(
      `.jp-Cell[data-windowed-list-index="${index}"] .isoflux-view[data-state="${state}"]`,
    );
    await view.scrollIntoViewIfNeeded();
    return view;
  }

  /** Saves once every view has its picture, and gives the file's JSON. */
  async save() {
    await this.page.waitForFunction(() => {
      const outputs = jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap((cell) => cell.outputs ?? []);
      return outputs.every(({ data }) => !data?.['application/vnd.isoflux.view+json'] || data['image/png']);
    });
    await this.page.evaluate(() => jupyterapp.shell.currentWidget.context.save());
    return JSON.parse(readFileSync(this.file, 'utf8'));
  }

  async close() {
    await this.page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.shutdown());
    await this.page.close();
    if (this.faults.length > 0) throw new Error(this.faults.join('\n'));
  }
}

/**
 * What a view's canvas or image shows, within a box given as shares of its size: the share that is not background, the share
 * near each of `colors`, and a hash.
 */
export function pictureOf(view, { box = [0.12, 0, 0.85, 1], colors = {}, slack = 12 } = {}) {
  return view.locator(':is(canvas, img):visible').evaluate(
    async (canvas, [[left, top, right, bottom], wanted, wantedSlack]) => {
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      const { width, height } = canvas;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(canvas, 0, 0);
      const { data } = context.getImageData(
        left * width,
        top * height,
        (right - left) * width,
        (bottom - top) * height,
      );
      const shareNear = (color, slack) => {
        let count = 0;
        for (let at = 0; at < data.length; at += 4)
          count += [0, 1, 2].every((part) => Math.abs(data[at + part] - color[part]) <= slack);
        return (4 * count) / data.length;
      };
      const background = [...context.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
      const shares = Object.entries(wanted).map(([name, color]) => [name, shareNear(color, wantedSlack)]);
      const hash = data.reduce((sum, byte) => (Math.imul(sum, 31) + byte) | 0, 0);
      return { background, ink: 1 - shareNear(background, 3), hash, ...Object.fromEntries(shares) };
    },
    [box, colors, slack],
  );
}

/** Drags across an element. Places are shares of its size. */
export async function drag(target, from, to) {
  const { x, y, width, height } = await target.boundingBox();
  const { mouse } = target.page();
  await mouse.move(x + from[0] * width, y + from[1] * height);
  await mouse.down();
  await mouse.move(x + to[0] * width, y + to[1] * height, { steps: 4 });
  await mouse.up();
}
