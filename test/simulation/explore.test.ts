import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { encode } from 'fast-png';
import { BlowUpError, configure, fromFunction, image, models, read, simulate, slider } from 'isoflux';
import { describe, expect, test, vi } from 'vitest';
import { hostMemory } from '../../filters/device/arenas.ts';
import { collect } from '../../filters/device/handles.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { onEachDevice } from '../support/devices.ts';
import { python, temporaryFolder } from '../support/index.ts';
import { counter, valuesOf } from './support.ts';

const folder = temporaryFolder();
const file = (name) => path.join(folder, name);
const poll = (get) => expect.poll(get, { timeout: 20_000, interval: 5 });

onEachDevice((device) => {
  test('the ring wraps, and what is held never changes', async () => {
    const sim = await simulate(counter({ historyLength: 3 }));
    await sim.run(10);
    const [held, series] = [await sim.state, sim.series()];
    await sim.run(53);
    expect(sim.times).toEqual([40, 50, 60, 63]);
    expect([held.time, (await held.values('n'))[9]]).toEqual([10, 21]);
    expect((await valuesOf(series.atTime(0), 'n'))[9]).toBe(11);

    const history = await sim.history({ timeScale: 0.5 });
    expect([history.kind, history.dimensions, history.bounds]).toEqual(['image', [8, 6, 3], [0, 7, 0, 5, 20, 30]]);
    expect((await history.values()).filter((_, id) => id % 48 === 9)).toEqual(Float32Array.of(51, 61, 71));
  });

  test('probes, traces and cuts read between the points, and a brush changes only its stroke', async () => {
    const sim = await simulate(
      counter({ derived: { rate: ({ n }, _, { previous, elapsed }) => (n - previous.n) / elapsed } }),
    );
    await sim.run(10);
    sim.parameters.by.value = 2;
    await sim.run(10);
    expect(await sim.probe([1.5, 2.25])).toEqual({ n: 54, rate: 2 });
    expect(await sim.probe([9, 2])).toEqual({ n: NaN, rate: NaN });
    expect(await sim.trace([7, 5])).toEqual({ step: [0, 10, 20], n: [57, 67, 87], rate: [0, 1, 2] });

    const corners = [
      [1, 1],
      [3, 1],
      [3, 2],
    ];
    const cut = await sim.cut(corners);
    expect(cut.bounds).toEqual([0, 3, 0, 20, 0, 0]);
    expect([...(await cut.values())]).toEqual([0, 10, 30].flatMap((added) => [11, 12, 13, 23].map((n) => n + added)));

    const before = await sim.state;
    await sim.paint(corners, { n: -1 }, { radius: 0.6 });
    const isStroke = (id) => [9, 10, 11, 19].includes(id);
    expect(await valuesOf(sim, 'n')).toEqual((await before.values('n')).map((n, id) => (isStroke(id) ? -1 : n)));
    expect([...(await valuesOf(sim.cut(corners))).subarray(-5)]).toEqual([33, -1, -1, -1, -1]);
    expect(sim.times).toEqual([0, 10, 20]);
  });

  test('a blow-up stops at the last finite step, and names the field', async () => {
    const sim = await simulate({
      grid: [9, 7, 5],
      fields: { calm: 1, wild: (x, y, z) => x + y + z === 18 },
      step: ({ wild }) => ({ wild: 2 * wild }),
    });
    const error = await sim.run(1000).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(BlowUpError);
    expect(error.message).toContain("step 128: 'wild'");
    expect([sim.time, (await valuesOf(sim, 'wild')).at(-1)]).toEqual([127, 2 ** 127]);
  });

  test('a checkpoint resumes exactly, and a live isosurface leaves the state where it is', async () => {
    const model = models.grayScott({ grid: [14, 9, 11] });
    const [sim, resumed] = [await simulate(model), await simulate(model)];
    const surface = sim.state.contour(0.05, { field: 'v', normals: false });
    const first = await surface;
    sim.parameters.F.value = 0.037;
    await sim.run(13);
    expect((await surface).cellCount).toBeGreaterThan(first.cellCount);
    await sim.probe([3, 3, 3]);
    expect((await sim.state)[NODE].data.fields[1].column.storage.onlyOnGpu).toBe(device === 'webgpu');

    await sim.checkpoint(file('saved.vti'));
    await resumed.restore(file('saved.vti'));
    for (const each of [sim, resumed]) await each.run(25);
    expect([resumed.time, resumed.parameters.F.value]).toEqual([38, 0.037]);
    expect(await valuesOf(resumed, 'v')).toEqual(await valuesOf(sim, 'v'));
  });
});

describe('time', () => {
  test('seek, replay, resume and reset', async () => {
    const sim = await simulate(counter());
    await sim.run(45);
    await sim.seek(29);
    expect([await sim.probe([0, 0]), sim.times.length]).toEqual([{ n: 20 }, 6]);
    sim.parameters.by.value = 100;
    await sim.replay({ fps: 1000 });
    await poll(() => sim.playing).toBe(false);
    expect(await sim.probe([0, 0])).toEqual({ n: 45 });
    await sim.seek(10);
    await sim.step();
    expect([await sim.probe([0, 0]), sim.times]).toEqual([{ n: 110 }, [0, 10, 11]]);
    await expect(sim.seek(-1)).rejects.toThrow('starts at step 0');
    await sim.reset();
    expect([await sim.probe([1, 0]), sim.times]).toEqual([{ n: 1 }, [0]]);
  });

  test('uneven frames keep their true times, and the history takes filters', async () => {
    const sim = await simulate(counter());
    await sim.run(20);
    const level = await (await sim.history().contour(30.5)).points();
    for (let at = 0; at < level.length; at += 3)
      expect(level[at] + 10 * level[at + 1] + level[at + 2]).toBeCloseTo(30.5, 4);
    expect(level.length).toBeGreaterThan(30);
    sim.stepsPerFrame = 5;
    await sim.run(5);
    const history = await sim.history();
    expect([history.kind, history.bounds[5]]).toEqual(['rectilinear', 25]);
    const standing = await sim.cut(
      [
        [1, 1],
        [2, 1],
      ],
      { standing: true, timeScale: 2 },
    );
    expect([...(await standing.points())]).toEqual([50, 30, 10, 0].flatMap((z) => [1, 1, z, 2, 1, z]));
  });

  test('it plays until it is paused, stopped, done or blown up', async () => {
    const sim = await simulate(counter());
    sim.play({ steps: 25, fps: 1000 });
    await poll(() => sim.playing).toBe(false);
    expect(sim.time).toBe(25);
    const controller = new AbortController();
    sim.play({ signal: controller.signal });
    await poll(() => sim.time).toBeGreaterThan(40);
    controller.abort();
    await poll(() => sim.playing).toBe(false);
    await expect(sim.run(1e12, { signal: AbortSignal.timeout(30) })).rejects.toThrow('timeout');
    sim.play();
    await sim.pause();
    const { time } = sim;
    await sleep(60);
    expect([sim.time, await sim.probe([0, 0])]).toEqual([time, { n: time }]);

    const reported = vi.spyOn(console, 'error').mockImplementation(() => {});
    sim.parameters.by.value = 1e38;
    sim.play();
    await poll(() => sim.playing).toBe(false);
    expect([sim.failure.step, sim.failure.field, reported.mock.calls.length]).toEqual([time + 4, 'n', 1]);
    reported.mockRestore();
  });

  test('the branches of a pipeline see one moment, while the ring wraps', async () => {
    const sim = await simulate(counter({ historyLength: 2 }));
    const later = sim.state.calculate('m', ({ n }) => n).select('m');
    const gap = sim.state
      .calculate('first', ({ n }) => n)
      .join(later)
      .calculate('gap', ({ first, m }) => first - m);
    sim.play({ fps: Infinity });
    for (let round = 0; round < 20; round++) {
      const [result] = await Promise.all([gap, sim.run(50)]);
      expect(await result.range('gap')).toEqual([0, 0]);
    }
    await sim.pause();
  });

  test('the history keeps to its budget, and goes with the simulation', async () => {
    await collect();
    const before = hostMemory().inUse;
    await (async () => {
      const sim = await simulate(counter({ grid: [256, 256], stepsPerFrame: 1, historyBytes: 2 ** 22 }));
      await sim.run(200);
      expect(sim.times).toHaveLength(15);
      expect(hostMemory().inUse - before).toBeLessThan(1.1 * 2 ** 22);
      sim.play();
    })();
    await poll(async () => (await collect(), hostMemory().inUse - before)).toBeLessThan(2 ** 18);
  });

  test('a run is exported as a series that VTK reads', async () => {
    const sim = await simulate(counter({ historyLength: 2 }));
    await sim.record(file('run.pvd'), 35);
    await sim.series().save(file('kept.pvd'));
    const script = `
import os, vtk, xml.etree.ElementTree as tree
def first_value(name):
    reader = vtk.vtkXMLImageDataReader(file_name=os.path.join(input, name))
    reader.Update()
    return reader.GetOutput().GetPointData().GetArray('n').GetValue(1)
output = [[[float(step.get('timestep')), first_value(step.get('file'))] for step in tree.parse(f'{input}/{name}.pvd').iter('DataSet')] for name in ('run', 'kept')]`;
    const steps = (times) => times.map((time) => [time, time + 1]);
    expect(await python(script, folder)).toEqual([steps([0, 10, 20, 30, 35]), steps([20, 30, 35])]);
  });
});

describe('swapping', () => {
  test('new rules keep the state, and ones that fail change nothing', async () => {
    const sim = await simulate(counter());
    await sim.run(3);
    const gain = slider(0, 10, { value: 2 });
    await sim.swap({
      step: ({ n }, { gain }) => ({ n: gain * n }),
      parameters: { gain },
      derived: { half: ({ n }) => n / 2 },
    });
    await sim.step();
    expect(await sim.probe([0, 0])).toEqual({ n: 6, half: 3 });

    const failure = (rules) => sim.swap({ parameters: { gain: 9 }, ...rules }).catch(({ message }) => message);
    expect(await failure({ step: ({ n }, { typo }) => ({ n: n * typo }) })).toMatch(
      /explore\.test\.ts:\d+:\d+\n.*n \* typo.*\n +\^\nThe fields are: n\. The parameters are: by, gain\.$/,
    );
    expect(await failure({ step: ({ n }) => ({ m: n }) })).toContain('some of the fields n, and no others');
    expect(await failure({ step: ({ n }) => n })).toContain('must return an object');
    expect(await failure({ step: (_, __, { at }) => at(5, 0) })).toContain('beyond the radius');
    expect(await failure({ derived: { half: ({ n }) => `${n}` } })).toContain('template literal');
    gain.value = 3;
    await sim.step();
    await sim.swap({ derived: { half: undefined, slope: (_, __, { at }) => at(1, 0).n - at(0, 0).n } });
    expect(await sim.probe([0, 0])).toEqual({ n: 18, slope: 6 });
  });
});

describe('starting', () => {
  test("from a PNG's channels, upright, with scale and bias", async () => {
    const data = Uint8Array.from({ length: 60 }, (_, at) => at);
    writeFileSync(file('start.png'), encode({ width: 5, height: 4, channels: 3, data }));
    const from = file('start.png');
    const sim = await simulate({
      fields: { u: { from, field: 'red', scale: 0.5, bias: 1 }, green: read(from) },
      mask: { from, field: 'red' },
      step: () => ({}),
    });
    expect(await sim.probe([1, 0])).toEqual({ u: 25, green: 49 });
    expect(await sim.probe([0, 3])).toEqual({ u: NaN, green: NaN });
  });

  test('PNGs of other depths read as Pillow wrote them', async () => {
    const script = `
import numpy as np
from PIL import Image
ids = np.arange(15).reshape(3, 5)
Image.fromarray(ids % 2 == 1).save(input + '/bits.png')
Image.fromarray((4000 * ids).astype('uint16')).save(input + '/deep.png')
indexed = Image.fromarray((ids % 4).astype('uint8'))
indexed.putpalette([0, 9, 0, 1, 19, 0, 2, 29, 0, 3, 39, 0])
indexed.save(input + '/indexed.png', bits=2)
output = ids[::-1].ravel().tolist()`;
    const ids = await python(script, folder);
    const listed = async (name, field) => [...(await valuesOf(read(file(name)), field))];
    expect(await listed('bits.png')).toEqual(ids.map((id) => 255 * (id % 2)));
    expect(await listed('deep.png')).toEqual(ids.map((id) => 4000 * id));
    expect(await listed('indexed.png', 'green')).toEqual(ids.map((id) => 9 + 10 * (id % 4)));
  });

  test('from a dataset, whose geometry it takes', async () => {
    const start = fromFunction((x, y) => x * y, { size: [5, 5, 1], bounds: [2, 4, 0, 1, 0, 0] });
    const sim = await simulate({ fields: { a: start }, step: () => ({}) });
    expect([(await sim.state).bounds, await sim.probe([3, 0.5])]).toEqual([[2, 4, 0, 1, 0, 0], { a: 1.5 }]);
  });

  test.each([
    [{ grid: [8] }, '[nx, ny]'],
    [{ grid: [8, 3] }, '4 points or more'],
    [{ grid: undefined }, "needs 'grid'"],
    [{ fields: { n: NaN } }, 'a finite number'],
    [{ fields: { n: (x) => 1 / x } }, "'n' are not all finite"],
    [
      { fields: { n: image({ dimensions: [6, 8], pointData: { n: new Float32Array(48) } }) } },
      'needs 8 × 6 × 1 values',
    ],
    [{ walls: 'closed' }, 'not "closed"'],
    [{ walls: { fixed: { m: 0 } } }, "has no 'm'"],
    [{ parameters: { by: '1' } }, "'by' must be a finite number"],
    [{ stepsPerFrame: 0 }, 'stepsPerFrame must be'],
    [{ wall: 'noFlux' }, "has no 'wall'"],
  ])('a wrong model is refused: %#', (changes, message) => expect(simulate(counter(changes))).rejects.toThrow(message));

  test('a checkpoint that does not fit is refused, and nothing is lost', async () => {
    configure({ device: 'workers' });
    const sim = await simulate(counter());
    await sim.checkpoint(file('small.vti'));
    await sim.run(2);
    await expect((await simulate(counter({ grid: [6, 8] }))).restore(file('small.vti'))).rejects.toThrow(
      '8 × 6 × 1 points',
    );
    await sim.state.save(file('plain.vti'));
    await expect(sim.restore(file('plain.vti'))).rejects.toThrow('not a checkpoint');
    const newer = readFileSync(file('small.vti'), 'latin1').replace('"format":1', '"format":2');
    writeFileSync(file('newer.vti'), newer, 'latin1');
    await expect(sim.restore(file('newer.vti'))).rejects.toThrow('It has format 2');
    expect(sim.time).toBe(2);
  });
});
