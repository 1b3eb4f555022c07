import { expect, test } from 'vitest';
import { drag, pictureOf } from '../support/lab.ts';
import { colors, print, show } from './shared.ts';

const poll = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });

test('a simulation is painted, given a new rule, cut and pinned', async () => {
  const view =
    await show(`const sim = await simulate({ grid: [32, 32], fields: { a: 0 }, historyLength: 4, step: () => ({}) });
    const board = explore(sim, { range: [0, 1], brush: { value: 1 } });`);
  const canvas = view.locator('.isoflux-board canvas');
  const press = (name) => view.getByRole('button', { name, exact: true }).click();
  const highIn = async (box) => (await pictureOf(view, { box, colors })).high;

  await press('Paint');
  await drag(canvas, [0.5, 0.3], [0.5, 0.7]);
  await poll(() => highIn([0.49, 0.32, 0.51, 0.68])).toBe(1);
  expect(await print('[(await sim.probe([16, 16])).a, (await sim.probe([2, 16])).a].join()')).toBe('1,0');
  await poll(() => view.locator('.isoflux-readout').textContent()).toMatch(/^\(1[56], \d+\): a 1$/);

  await print('await sim.swap({ step: ({ a }, _, { at }) => ({ a: Math.max(a, at(-1, 0).a, at(1, 0).a) }) })');
  await press('Cut');
  await drag(canvas, [0.42, 0.5], [0.58, 0.5]);
  await poll(() => print('board.cut.length')).toBe('2');
  await view.getByLabel('Steps to run').fill('40');
  await press('Run');
  await poll(() => view.locator('output').textContent()).toBe('step 40');
  // The paint has spread along the cut in each of the four frames that are kept.
  await poll(() => highIn([0.4, 0.15, 0.6, 0.85])).toBe(1);

  await press('Pin');
  const { width, height } = await canvas.boundingBox();
  await canvas.click({ position: { x: width / 6, y: 0.4 * height } });
  await view.getByLabel('A plot of a against step').waitFor();
  await view.getByLabel('Time').fill('20');
  await poll(() => print('sim.time')).toBe('20');
});
