// The board as a page receives it, and the simulation notebook, in a real kernel.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { startKernel } from '../support/kernel.ts';
import { watch } from './page.ts';

const folder = temporaryFolder();
let kernel;
beforeAll(async () => void (kernel = await startKernel(folder)));
afterAll(() => kernel.close());

const COUNTER = `const sim = await simulate({ grid: [8, 4], fields: { n: (x, y) => x + 10 * y }, parameters: { by: 1 },
  step: ({ n }, { by }) => ({ n: n + by }) });`;

test('a board runs, scrubs, takes sliders and new parameters, and pauses on Stop', async () => {
  const page = await watch(kernel, `${COUNTER} const board = explore(sim, { pins: [[1, 2]] });`);
  const { controls } = await page.frame();
  expect(controls.map(({ label }) => label)).toEqual(['steps per frame', 'by']);
  page.send({ type: 'set', id: controls[1].id, value: 2, moving: false });
  page.act({ do: 'run', steps: 35 });
  await page.frame(({ board }) => board.time === 35 && !board.playing);
  page.act({ do: 'seek', time: 25 });
  page.act({ do: 'hover', at: [0.2, 0.6] });
  page.act({
    do: 'cut',
    path: [
      [0, 0],
      [1, 0],
    ],
  });
  const { board } = await page.frame(({ board }) => board.time === 20 && board.readout && board.cut);
  expect(board).toMatchObject({ readout: '(1, 2): n 61', kept: [0, 35], cut: { width: 8, height: 3 } });
  expect(await kernel.value('JSON.stringify(board.cut)')).toBe("'[[0,0,0],[7,0,0]]'");

  await kernel.value('await sim.swap({ parameters: { loss: 0.5 }, derived: { less: ({ n }, { loss }) => n - loss } })');
  const swapped = await page.frame(({ board }) => board.derived);
  expect([swapped.board.derived.legend.range, swapped.controls.at(-1).label]).toEqual([[39.5, 76.5], 'loss']);

  page.act({ do: 'play' });
  await page.frame(({ board }) => board.playing && board.time > 40);
  await kernel.interrupt();
  await page.frame(({ board }) => !board.playing);
});

test('a view of a pipeline follows the simulation, and shows only its own controls', async () => {
  const page = await watch(kernel, `${COUNTER} view(sim.state.threshold([0, slider(0, 99)]));`);
  expect((await page.frame()).controls).toHaveLength(1);
  await kernel.value('sim.play({ steps: 100 })');
  const { notes } = await page.frame(({ parts }) => parts.length === 0);
  expect(notes[0]).toBe('The result is empty.');
});

test('the simulation notebook runs', async () => {
  const { cells } = JSON.parse(readFileSync(new URL('../../notebooks/04-simulation.ipynb', import.meta.url), 'utf8'));
  const replies = {};
  for (const { id, source } of cells.filter((cell) => cell.cell_type === 'code')) {
    replies[id] = await kernel.run(source.join(''));
    expect(replies[id].trace, id).toBe('');
  }
  for (const id of ['board', 'history', 'patterns', 'solid', 'flow'])
    expect(JSON.stringify(replies[id].outputs)).toContain('isoflux.view');
  expect(replies.sequence.printed).toMatch(/^step 100: .*\nstep 600: .*\nstep 2000: .*\nstep 3000: u 0\.\d+\n$/);
  for (const name of ['spots.vti', 'spots.pvd']) expect(existsSync(path.join(folder, name))).toBe(true);
});
