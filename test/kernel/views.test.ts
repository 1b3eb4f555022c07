// What a view sends, as a page would see it.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decodeArray, encodeArray, unpack } from '../../kernel/wire/arrays.ts';
import { VIEW_COMM_TARGET, VIEW_MIME_TYPE } from '../../kernel/wire/view.ts';
import { temporaryFolder } from '../support/index.ts';
import { startKernel } from '../support/kernel.ts';

const folder = temporaryFolder();
let kernel;
beforeAll(async () => void (kernel = await startKernel(folder)));
afterAll(() => kernel.close());

/** Runs a cell, and watches its view. */
async function watch(code) {
  const { outputs, trace } = await kernel.run(code, { cellId: 'cell' });
  expect(trace).toBe('');
  const comm_id = randomUUID();
  const arrays = new Map();
  let since = kernel.messages.length;
  let controls;
  const send = (data) => kernel.send('comm_msg', { comm_id, data });
  const isMine = ({ content }) => content.comm_id === comm_id;
  const data = outputs.find(({ content }) => content.data?.[VIEW_MIME_TYPE]).content.data[VIEW_MIME_TYPE];
  kernel.send('comm_open', { comm_id, target_name: VIEW_COMM_TARGET, data });
  const page = {
    set: (value, moving = false) => send({ type: 'set', id: controls[0].id, value, moving }),
    async frame() {
      if (controls) send({ type: 'drawn' });
      const last = await kernel.next((message) => isMine(message) && message.content.data.type === 'frame', since);
      const messages = kernel.messages.slice(since, (since = kernel.messages.indexOf(last) + 1)).filter(isMine);
      const pieces = messages.flatMap(({ content, buffers }) =>
        buffers.map((bytes, at) => [content.data.ids[at], bytes]),
      );
      for (const [id, own] of Map.groupBy(pieces, ([key]) => key))
        arrays.set(id, decodeArray(own.map(([, bytes]) => new Uint8Array(bytes))));
      ({ controls } = last.content.data);
      const { layers } = unpack(last.content.data.scene, arrays).scene;
      const sizes = messages.slice(0, -1).map(({ buffers }) => buffers.reduce((sum, bytes) => sum + bytes.length, 0));
      return {
        ...layers[0],
        ...layers[0].parts[0],
        controls,
        sizes,
        arraysSent: new Set(pieces.map(([id]) => id)).size,
      };
    },
  };
  return [page, await page.frame()];
}

test('arrays survive the wire, in pieces that are encoded differently', () => {
  const lists = [
    [[]],
    [[7]],
    [
      [2 ** 32 - 1, 2 ** 32 - 32769],
      [0, 32767, 0],
      [0, 32768],
      [32769, 0],
    ],
    [
      [0, 1e6],
      [5, 4],
    ],
  ];
  for (const pieces of lists) {
    for (const Type of [Uint32Array, Float64Array, Int8Array]) {
      const decoded = decodeArray(pieces.map((piece) => encodeArray(Type.from(piece))));
      expect(decoded).toEqual(Type.from(pieces.flat()));
    }
  }
});

test('the mesh is the dataset', async () => {
  const [, { mesh }] = await watch('const small = await tangle({ size: 9 }).contour(1); view(small)');
  expect(mesh.positions.join()).toBe((await kernel.run('console.log((await small.points()).join())')).printed.trim());
  expect(mesh.triangles.join()).toBe(
    (await kernel.run('console.log((await small.cells()).connectivity.join())')).printed.trim(),
  );
});

test('reused memory never shows in a later frame', async () => {
  const [page] = await watch('const cube = await tangle({ size: 48 }); view(cube.contour(slider(0, 3)))');
  const meshes = [];
  for (const value of [1, 1.1, 0.9, 1.05, 1]) {
    page.set(value);
    meshes.push((await page.frame()).mesh);
  }
  expect(meshes.at(-1)).toEqual(meshes[0]);
  expect(meshes[0].positions.join()).toBe(
    (await kernel.run('console.log((await (await cube.contour(1)).points()).join())')).printed.trim(),
  );
});

test('only the arrays that changed are sent again', async () => {
  const [page, first] = await watch(
    `view(tangle({ size: 9 }).contour(1), { range: [slider(0, 2), 3] }).add(tangle({ size: 9 }))`,
  );
  expect(first.arraysSent).toBe(7);
  page.set(0);
  expect((await page.frame()).arraysSent).toBe(1);
});

test('a page that is busy gets only the latest value', async () => {
  const [page] = await watch('view(tangle({ size: 9 }).contour(slider(0, 3)))');
  for (const value of [0.5, 1, 2]) page.set(value, true);
  const { caption, controls } = await page.frame();
  expect([caption, controls[0].value]).toEqual([
    `${await kernel.value('(await tangle({ size: 9 }).contour(2)).cellCount')} triangles`,
    2,
  ]);
});

test('a control works while a cell is running', async () => {
  const [page] = await watch('const level = slider(0, 3); view(tangle({ size: 9 }).contour(level))');
  const running = kernel.value('await new Promise((resolve) => { console.log("waiting"); level.subscribe(resolve) })');
  await kernel.next(({ content }) => content.text === 'waiting\n');
  page.set(2);
  expect(await running).toBe('2');
});

test('a large mesh comes in pieces, coarse during a drag and whole after it', async () => {
  const [page] = await watch('view(gyroid({ size: 160, k: 5 }).contour(slider(0, 1, { value: 0.1 })))');
  page.set(0.2, true);
  const coarse = await page.frame();
  page.set(0.2, false);
  const whole = await page.frame();
  expect([coarse.notes, whole.notes]).toEqual([[expect.stringMatching(/^Reduced to .* while the control moves/)], []]);
  expect(whole.caption).toBe(`${(whole.mesh.triangles.length / 3).toLocaleString('en-US')} triangles`);
  expect(coarse.mesh.triangles.length).toBeLessThan(whole.mesh.triangles.length / 2);
  expect(whole.sizes.length).toBeGreaterThan(3);
  expect(Math.max(...whole.sizes)).toBeLessThan(4.3e6);
});

test('a volume that is too large is reduced, and keeps its size in the world', async () => {
  const [, { raster, notes }] = await watch(
    'view(image({ dimensions: [2047, 2, 2], pointData: new Uint8Array(8188) }))',
  );
  expect([notes, raster.steps[0][0]]).toEqual([['Reduced to 1024 × 2 × 2 samples for the browser.'], 2]);
});

test('the colour range holds still while a player plays', async () => {
  const [page, first] = await watch('view(tangle({ size: 9 }).contour(player([1, 2])), { colormap: "gray" })');
  page.set(1, true);
  expect((await page.frame()).appearance.legend.range).toEqual(first.appearance.legend.range);
  page.set(1, false);
  expect((await page.frame()).appearance.legend.range[0]).toBeCloseTo(2);
});

test('the colour bar has the units, and a vector gives its magnitude or a component', async () => {
  const data = `image({ dimensions: [2, 2], pointData: { u: { values: Float32Array.of(3, 4, 0, 0, 6, 8, 0, 1), components: 2, units: 'm/s' } } })`;
  expect((await watch(`view(${data})`))[1].appearance.legend).toMatchObject({
    title: 'u magnitude (m/s)',
    range: [0, 10],
  });
  const [, { appearance }] = await watch(`view(${data}, { colorBy: { name: 'u', component: 0 } })`);
  expect(appearance.legend).toMatchObject({ title: 'u 0 (m/s)', range: [0, 6] });
});

test('a histogram counts every value but NaN, and a line follows its points', async () => {
  const data = 'image({ dimensions: [5], spacing: 2, pointData: { v: Float32Array.of(0, 1, NaN, 3, 4) } })';
  const [page, { chart }] = await watch(`plot.histogram(${data}, { bins: select([2, 4]) })`);
  expect([chart.x.join(), chart.series[0].y.join()]).toEqual(['0,2,4', '2,2']);
  page.set(1);
  expect((await page.frame()).chart.series[0].y.join()).toBe('1,1,0,2');
  const [, line] = await watch(`plot.line(${data})`);
  expect([line.chart.x.join(), line.chart.series[0].y.join()]).toEqual(['0,2,4,6,8', '0,1,NaN,3,4']);
});

test.each([
  ['view(3)', /takes a Dataset or a Pipeline/],
  ['view(tangle({ size: 4 }), { colour: "red" })', /no option 'colour'.*color/],
  ['view(tangle({ size: 4 }), { colormap: "sunset" })', /one of viridis/],
  ['view(tangle({ size: 4 }), { colorBy: "absent" })', /no field 'absent'/],
  ['view(tangle({ size: 4 }), { log: true, range: [0, 1] })', /range above 0/],
  ['await view(tangle({ size: 4 })).save("a.vtp")', /saved as \.html/],
  ['slider(1, 0)', /first below the second/],
  ['slider(0, 1).value = 2', /from 0 to 1, not 2/],
  ['handles.plane([0, 0, 0], [0, 0, 0])', /must not be zero/],
])('%s is refused', async (code, message) => {
  expect((await kernel.run(code)).evalue).toMatch(message);
});
