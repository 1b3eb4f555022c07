// Live particles as a page receives them, and the flow notebook, in a real kernel.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decodeArray, unpack } from '../../kernel/wire/arrays.ts';
import { VIEW_COMM_TARGET, VIEW_MIME_TYPE } from '../../kernel/wire/view.ts';
import { temporaryFolder } from '../support/index.ts';
import { startKernel } from '../support/kernel.ts';
import { tuples } from '../support/meshes.ts';
import { alongHelix, distance, farthest } from './fields.ts';

const folder = temporaryFolder();
let kernel;
beforeAll(async () => {
  kernel = await startKernel(folder);
  await kernel.value('const helix = await fromFunction((x, y) => [-y, x, 0.1], { size: 9 })');
});
afterAll(() => kernel.close());

/** Runs a cell, and acts as the page of its view. */
async function watch(code) {
  const { outputs, trace } = await kernel.run(code, { cellId: 'live' });
  expect(trace).toBe('');
  const { data } = outputs.find(({ content }) => content.data?.[VIEW_MIME_TYPE]).content;
  return pageOf(data[VIEW_MIME_TYPE]);
}

function pageOf(data) {
  const comm_id = randomUUID();
  const isMine = ({ content }) => content.comm_id === comm_id;
  const send = (message) => kernel.send('comm_msg', { comm_id, data: message });
  let [arrays, controls] = [new Map(), undefined];
  kernel.send('comm_open', { comm_id, target_name: VIEW_COMM_TARGET, data });
  return {
    send,
    reopen: () => pageOf(data),
    close: () => kernel.send('comm_close', { comm_id }),
    set: (label, value) =>
      send({ type: 'set', id: controls.find((control) => control.label === label).id, value, moving: false }),
    /** How many frames come, unasked for, in a while. */
    async unasked() {
      await sleep(250);
      return kernel.messages.filter((message) => isMine(message) && message.content.data.type === 'frame').length;
    },
    async frame() {
      if (controls) send({ type: 'drawn' });
      const { content } = await kernel.next((message) => isMine(message) && message.content.data.type === 'frame');
      for (const message of kernel.messages.splice(0).filter(isMine)) {
        message.buffers.forEach((bytes, at) =>
          arrays.set(message.content.data.ids[at], decodeArray([new Uint8Array(bytes)])),
        );
      }
      expect(content.data.error).toBeUndefined();
      const unpacked = unpack(content.data.scene, arrays);
      [arrays, controls] = [unpacked.arrays, content.data.controls];
      const { mesh, appearance } = unpacked.scene.layers[0].parts[0];
      return { ...mesh, legend: appearance.legend };
    },
  };
}

test('particles move by dt in each frame, with trails, and pause and reseed', async () => {
  const page = await watch(
    'const shown = particles(helix, { seeds: [[0, 0, 9], [0.5, 0, -0.5]], count: 2, dt: 0.1, trails: 2 })',
  );
  const at = (time) => alongHelix([0.5, 0, -0.5], time);
  await page.frame();
  await page.frame();
  const [before, { positions, lines, vertices, pointShades, legend }] = [await page.frame(), await page.frame()];
  const time = (positions[11] + 0.5) / 0.1;
  expect(distance(tuples(before.positions)[3], at(time - 0.1))).toBeLessThan(1e-5);
  expect(farthest(tuples(positions).slice(3), [at(time), at(time - 0.1), at(time - 0.2)])).toBeLessThan(1e-5);
  expect(positions.slice(0, 9).every(Number.isNaN)).toBe(true);
  expect([[...vertices], [...lines]]).toEqual([
    [0, 3],
    [0, 1, 1, 2, 3, 4, 4, 5],
  ]);
  expect(pointShades[3] * legend.range[1]).toBeCloseTo(Math.hypot(0.5, 0.1), 3);

  page.set('play', false);
  const paused = await page.frame();
  page.send({ type: 'drawn' });
  expect(await page.unasked()).toBe(0);
  expect(paused.positions[11]).toBeGreaterThan(positions[11]);
  await kernel.value('shown.reseed()');
  expect(distance(tuples((await page.frame()).positions)[3], at(0))).toBeLessThan(1e-6);
});

test('no frame is queued for a slow page, cells run meanwhile, and nothing runs once the page has gone', async () => {
  const page = await watch('particles(helix, { seeds: [0.5, 0, -0.5], count: 1, dt: 0.01 })');
  const first = await page.frame();
  expect(await page.unasked()).toBe(0);
  expect(await kernel.value('(await helix.streamlines([0.5, 0, 0])).cellCount')).toBe('1');
  const second = await page.frame();
  expect(second.positions[2] - first.positions[2]).toBeLessThan(0.0021);

  page.close();
  await sleep(400);
  const later = await page.reopen().frame();
  expect(later.positions[2] - second.positions[2]).toBeLessThan(0.0021);
});

test('particles that leave start again, and memory stays flat', async () => {
  const page = await watch('particles(helix, { count: 50000, dt: 0.15 })');
  await page.frame();
  const [first, second] = [await page.frame(), await page.frame()];
  const rises = tuples(second.positions).map(([, , z], at) => z - first.positions[3 * at + 2]);
  for (const half of [rises.slice(0, 25000), rises.slice(25000)])
    expect(half.filter((rise) => Math.abs(rise - 0.015) < 1e-5).length).toBeGreaterThan(18000);
  const held = async (frames) => {
    let frame;
    for (let left = frames; left > 0; left--) frame = await page.frame();
    expect(frame.pointShades.filter(Number.isNaN).length).toBeLessThan(12500);
    const source = JSON.stringify(new URL('../../filters/device/', import.meta.url).href);
    return Number(
      await kernel.value(
        `await (await import(${source} + 'handles.ts')).collect(); process.memoryUsage().arrayBuffers + process.memoryUsage().heapUsed`,
      ),
    );
  };
  const before = await held(10);
  expect((await held(40)) - before).toBeLessThan(10e6);
  page.close();
});

test('mistakes are reported in the cell', async () => {
  expect((await kernel.run('particles(tangle({ size: 4 }))')).trace).toMatch(/particles found no vector field/);
  expect((await kernel.run('particles(helix, { trails: -1 })')).trace).toMatch(/'trails' must be a whole number/);
});

test('the flow notebook runs', async () => {
  const { cells } = JSON.parse(readFileSync(new URL('../../notebooks/03-flow.ipynb', import.meta.url), 'utf8'));
  let views = 0;
  for (const { cell_type, source, id } of cells) {
    if (cell_type !== 'code') continue;
    const { trace, outputs } = await kernel.run(source.join(''), { cellId: id });
    expect(trace, id).toBe('');
    views += outputs.filter(({ content }) => content.data?.[VIEW_MIME_TYPE]).length;
  }
  expect(views).toBe(7);
  expect(await kernel.value('[ends.pointCount, section.pointCount, (await ridges.range())[1] > 0.3]')).toBe(
    '[ 200000, 12000, true ]',
  );
});
