import { describe, expect, test } from 'vitest';
import { colormaps } from '../../filters/scene/colormaps.ts';
import { pictureOf } from '../support/lab.ts';
import { colors, command, halves, LEFT, RIGHT, show } from './shared.ts';

const CORNERS = '[0,0,0], [1,0,0], [0,1,0], [1,1,0], [0,0,1], [1,0,1], [0,1,1], [1,1,1.5]';
const BAR = [0.85, 0.2, 1, 0.8];
/** Two squares, side by side. */
const squares = (more, at = 0) => `polydata({
  points: [[0,0,0], [1,0,0], [2,0,0], [0,2,0], [1,2,0], [2,2,0]].map(([x, y, z]) => [x + ${at}, y + ${at}, z]),
  polygons: [[0,1,4,3], [1,2,5,4]], ${more} })`;

async function expectSides(view, left, right) {
  expect((await pictureOf(view, { box: LEFT, colors: { left } })).left).toBe(1);
  expect((await pictureOf(view, { box: RIGHT, colors: { right } })).right).toBe(1);
}

describe('pictures', () => {
  test.each([
    'tangle({ size: 16 })',
    'image({ dimensions: [2, 3, 4] })',
    'image({ dimensions: [4, 1, 3], pointData: new Int16Array(12).map((_, i) => i) })',
    'rectilinear({ x: [0, 1, 3], y: [0, 2], z: [0, 1], cellData: Float64Array.of(1, 2) })',
    `curvilinear({ dimensions: [2, 2, 2], points: [${CORNERS}] })`,
    `unstructured({ points: [${CORNERS}], cells: [0, 1, 2, 4], types: 'tetrahedron' })`,
    `polydata({ points: [${CORNERS}], strips: [[0, 1, 4, 5, 6, 7]] })`,
  ])('view alone shows %s', async (data) => {
    expect((await pictureOf(await show(`view(${data}, { height: 200 })`))).ink).toBeGreaterThan(0.02);
  });

  test('each style has its own look', async () => {
    const styles = ['', 'opacity: 0.3', 'edges: true', 'style: "wireframe"', 'style: "points"', 'style: "outline"'];
    const pictures = [];
    for (const style of styles)
      pictures.push(await pictureOf(await show(`view(tangle({ size: 12 }).contour(1), { ${style} })`)));
    expect(new Set(pictures.map(({ hash }) => hash)).size).toBe(styles.length);
    const [surface, , , wireframe, points, outline] = pictures.map(({ ink }) => ink);
    expect([surface > wireframe, wireframe > points, points > 0.005, outline > 0.002]).toEqual([
      true,
      true,
      true,
      true,
    ]);
  });

  test('lines are drawn', async () => {
    const view = await show(
      `view(polydata({ points: [${CORNERS}], lines: [[0, 1, 3, 7]] }), { color: 'red', lineWidth: 4 })`,
    );
    expect((await pictureOf(view, { colors: { red: [255, 0, 0] } })).red).toBeGreaterThan(0.002);
  });

  test.each([
    ['an image', halves()],
    ['cells', squares('cellData: Float32Array.of(0, 1)')],
    ['64-bit integers that differ by 1', squares('cellData: BigInt64Array.of(2n ** 62n, 2n ** 62n + 1n)')],
    ['a mesh near 6e6', squares('cellData: Float32Array.of(0, 1)', 6e6 + 0.1)],
    ['an image near 6e6', halves('origin: [6e6, 6e6, 0], spacing: 0.01')],
  ])('%s: the colours are those of the bar', async (_name, data) => {
    const view = await show(`view(${data})`);
    await expectSides(view, colors.low, colors.high);
    const bar = await pictureOf(view, { box: BAR, colors });
    expect(Math.min(bar.low, bar.high)).toBeGreaterThan(0);
  });

  test('a contour near 6e6 looks like the same one at 0', async () => {
    const at = (x) =>
      show(`const ball = await tangle({ size: 12 });
        view(image({ dimensions: [12, 12, 12], origin: [${x}, ${x}, 0], spacing: 0.01, pointData: await ball.values(ball.fields[0].name) }).contour(1))`);
    const near = await pictureOf(await at(0));
    expect((await pictureOf(await at(6e6))).ink).toBeCloseTo(near.ink, 3);
  });

  test('NaN, a logarithmic scale and categories have their colours', async () => {
    const grey = `{ colormap: 'gray', range: [1, 1e4], log: true, nanColor: 'red' }`;
    for (const data of [
      squares('cellData: Float32Array.of(NaN, 100)'),
      halves().replace('0, 1, 0, 1', 'NaN, 100, NaN, 100'),
    ]) {
      await expectSides(await show(`view(${data}, ${grey})`), [255, 0, 0], [128, 128, 128]);
    }
    const labels = await show(`view(${squares('cellData: Int32Array.of(7, 900)')}, { categorical: true })`);
    await expectSides(labels, [0x5b, 0x9b, 0xd5], [0xf0, 0xa0, 0x50]);
  });

  test('every colour map draws, and differently', async () => {
    const view = await show(
      `view(${halves()}, { colormap: select(${JSON.stringify(Object.keys(colormaps))}, { label: 'map' }) })`,
    );
    const seen = new Set();
    for (const name of Object.keys(colormaps)) {
      await view.getByLabel('map').selectOption(name);
      await expect
        .poll(async () => seen.add((await pictureOf(view, { box: BAR })).hash).size, { interval: 5 })
        .toBe(Object.keys(colormaps).indexOf(name) + 1);
    }
  });

  test('a colour map has no stray colours', async () => {
    const ramp =
      'image({ dimensions: [255, 2], spacing: [1, 100], pointData: new Uint8Array(510).map((_, i) => i % 255) })';
    const { pink } = await pictureOf(await show(`view(${ramp})`), { colors: { pink: [200, 110, 120] }, slack: 60 });
    expect(pink).toBe(0);
  });

  test('exaggeration stretches z', async () => {
    const inkAt = async (factor) => {
      const code = `view(image({ dimensions: [21, 2, 2] }), { camera: '-y', parallel: true, exaggeration: ${factor} })`;
      return (await pictureOf(await show(code), { box: [0.3, 0, 0.7, 1] })).ink;
    };
    expect((await inkAt(4)) / (await inkAt(1))).toBeCloseTo(4, 0);
  });

  test("the theme is JupyterLab's, unless the view has one", async () => {
    expect((await pictureOf(await show(`view(${halves()}, { theme: 'dark' })`))).background).toEqual([17, 17, 17]);
    const view = await show(`view(${halves()})`);
    for (const [theme, level] of [
      ['JupyterLab Dark', 17],
      ['JupyterLab Light', 255],
    ]) {
      await command('apputils:change-theme', { theme });
      await expect
        .poll(async () => (await pictureOf(view)).background, { timeout: 30_000 })
        .toEqual([level, level, level]);
    }
    await view.page().locator('#jupyterlab-splash').waitFor({ state: 'detached' });
  });

  test('an empty result says why', async () => {
    const view = await show('view(tangle({ size: 8 }).contour(1e6))');
    expect(await view.locator('.isoflux-notes').textContent()).toMatch(/empty.*outside/);
  });

  test('a picture that is too large is reduced, and says so', async () => {
    const view = await show(
      'view(image({ dimensions: [5000, 2], spacing: [1, 2000], pointData: new Uint16Array(1e4).map((_, i) => i % 5000) }))',
    );
    expect(await view.locator('.isoflux-notes').textContent()).toBe('Reduced to 4096 × 2 samples for the browser.');
    expect((await pictureOf(view)).ink).toBeGreaterThan(0.3);
  });

  test.each([
    'plot.histogram(tangle({ size: 8 }), { log: true })',
    'plot.line({ t: [0, 1, 2], u: [3, 1, 2] }, { x: "t" })',
  ])('%s is drawn', async (code) => {
    const { blue } = await pictureOf(await show(code), { colors: { blue: [0x5b, 0x9b, 0xd5] } });
    expect(blue).toBeGreaterThan(0.001);
  });
});
