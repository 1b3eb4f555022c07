import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { drag, pictureOf } from '../support/lab.ts';
import { halves, print, show } from './shared.ts';

const SURFACE = 'tangle({ size: 12 }).contour(1)';
const canvasOf = (view) => view.locator('canvas:visible');
const hashOf = async (view, options) => (await pictureOf(view, options)).hash;
const poll = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });

async function expectChange(view, action, options) {
  const before = await hashOf(view, options);
  await action();
  await poll(() => hashOf(view, options)).not.toBe(before);
}

describe('interaction', () => {
  test('the camera answers to the pointer, the keyboard and the buttons', async () => {
    const view = await show(`view(${SURFACE})`);
    const first = await hashOf(view);
    await expectChange(view, () => drag(canvasOf(view), [0.5, 0.5], [0.6, 0.6]));
    await expectChange(view, () => view.page().keyboard.press('ArrowLeft'));
    await view.page().keyboard.press('Home');
    expect(await hashOf(view)).toBe(first);
    await expectChange(view, () => view.getByLabel('Look from').selectOption('+z'));
    for (const name of ['Parallel', 'Axes']) await expectChange(view, () => view.getByRole('button', { name }).click());
  });

  test('the wheel scrolls the page until the view has the focus', async () => {
    const view = await show(`view(${SURFACE}, { height: 900 })`);
    const { mouse } = view.page();
    const top = async () => (await view.boundingBox()).y;
    const [first, start] = [await hashOf(view), await top()];
    await mouse.move(700, 400);
    await mouse.wheel(0, 60);
    await poll(top).toBe(start - 60);
    expect(await hashOf(view)).toBe(first);
    await canvasOf(view).evaluate((canvas) => canvas.focus({ preventScroll: true }));
    await expectChange(view, () => mouse.wheel(0, 60));
    expect(await top()).toBe(start - 60);
  });

  test('pictures side by side turn together', async () => {
    const view = await show(`view(${SURFACE}).beside(${SURFACE}, { color: 'red' })`);
    await expectChange(view, () => drag(canvasOf(view), [0.2, 0.5], [0.3, 0.6]), { box: [0.6, 0, 1, 1] });
    const [left, right] = [
      await pictureOf(view, { box: [0.01, 0, 0.49, 1] }),
      await pictureOf(view, { box: [0.51, 0, 0.99, 1] }),
    ];
    expect(right.ink).toBeCloseTo(left.ink, 2);
  });

  test('a click shows the position and the values, and a name stays text', async () => {
    const name = '<img src=x onerror="window.attacked=1">';
    const view =
      await show(`const named = image({ dimensions: [2, 2], origin: [6e6, 0, 0], cellData: { ${JSON.stringify(name)}: BigInt64Array.of(2n ** 62n + 1n) } });
      view(named, { colorBy: select(named.fields.map((field) => field.name)) }); named`);
    await canvasOf(view).click();
    await poll(() => view.locator('dt, dd').allTextContents()).toEqual([
      'position',
      expect.stringMatching(/^6000000\.6\d*, 0\.(5|49)\d*, 0$/),
      `${name}, cell`,
      '4611686018427387905',
    ]);
    expect(await view.page().locator('.jp-OutputArea img[src=x]').count()).toBe(0);
    expect(await view.page().evaluate(() => window.attacked)).toBeUndefined();
  });

  test('every control works by keyboard', async () => {
    const view =
      await show(`const controls = [slider(0, 2, { step: 0.5 }), range(0, 4, { step: 1 }), select(['gray', 'jet']), checkbox()];
      view(tangle({ size: 12 }).contour(controls[0]), { range: controls[1], colormap: controls[2], edges: controls[3] })`);
    const { keyboard } = view.page();
    await view.getByRole('slider').first().focus();
    const keys = 'ArrowRight Tab Tab ArrowRight Tab Tab ArrowLeft Tab Tab ArrowDown Tab Space'.split(' ');
    await expectChange(view, async () => {
      for (const key of keys) await keyboard.press(key);
    });
    await poll(() => print('JSON.stringify(controls.map((control) => control.value))')).toBe('[1.5,[1,3],"jet",true]');
    await print('controls[0].value = 0.5');
    await poll(() => view.getByRole('slider').first().inputValue()).toBe('0.5');
  });

  test('a player steps through its values in order, and pauses', async () => {
    const view = await show(`const time = player([0.5, 1, 2], { fps: 50 }), seen = [];
      time.subscribe((value) => seen.push(value));
      view(tangle({ size: 12 }).contour(time))`);
    await view.getByRole('button', { name: 'Play' }).click();
    await poll(() => print('seen.join()')).toMatch(/^1,2,0\.5,1/);
    await view.getByRole('button', { name: 'Pause' }).click();
    await view.getByRole('button', { name: 'Play' }).waitFor();
  });

  test('a failure during a drag is shown, and the view recovers', async () => {
    const view = await show(`view(${halves()}, { colorBy: select(['side', 'absent']) })`);
    await view.getByLabel('colorBy').selectOption('absent');
    await poll(() => view.getByRole('alert').textContent()).toMatch(/no field 'absent'.*'side'/);
    await view.getByLabel('colorBy').selectOption('side');
    await view.getByRole('alert').waitFor({ state: 'hidden' });
  });

  test("a volume's opacity is edited", async () => {
    const view = await show('view(tangle({ size: 12 }), { height: 200 })');
    await expectChange(view, () => view.locator('.isoflux-curve').click({ position: { x: 200, y: 4 } }));
    await expectChange(view, () => view.page().keyboard.press('ArrowDown'));
  });

  test.each([
    ['plane([3, 3, 3])', 'data.slice(handle)', 'origin'],
    ['plane([3, 3, 3])', 'data.clip(handle)', 'origin'],
    ['line([3, 3, 3], [3, 3, 5])', 'data.streamlines(seeds.line(handle.start, handle.end, 3))', 'start'],
    ['sphere([3, 3, 3], 1)', 'data.streamlines(seeds.sphere(handle.center, handle.radius, 3))', 'center'],
  ])('a dragged %s drives %s', async (handle, pipeline, part) => {
    // The knob is at the middle of the data, and so of the picture.
    const view = await show(`const data = abcFlow({ size: 8 }), handle = handles.${handle}, result = ${pipeline};
      view(result, { color: 'tan', height: 200 }).add(data, { style: 'outline' })`);
    const points = () => print('(await (await result).points()).join()');
    const before = await points();
    await expectChange(view, () => drag(canvasOf(view), [0.5, 0.5], [0.53, 0.5]));
    await poll(async () => Number(await print(`handle.${part}.value[0]`))).toBeGreaterThan(3.3);
    expect(await points()).not.toBe(before);
  });

  test('PNG downloads the picture, and Full screen fills the screen', async () => {
    const view = await show(`view(${halves()})`);
    const [download] = await Promise.all([
      view.page().waitForEvent('download'),
      view.getByRole('button', { name: 'PNG' }).click(),
    ]);
    const png = readFileSync(await download.path());
    const { width } = await canvasOf(view).boundingBox();
    expect([png.toString('latin1', 1, 4), png.readUInt32BE(16)]).toEqual(['PNG', 2 * Math.round(width)]);

    for (const wider of [true, false]) {
      await view.getByRole('button', { name: 'Full screen' }).click();
      await poll(async () => (await canvasOf(view).boundingBox()).width > width).toBe(wider);
    }
  });
});
