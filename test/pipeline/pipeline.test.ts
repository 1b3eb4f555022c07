import { tableFromIPC, tableToIPC } from 'apache-arrow';
import {
  configure,
  Dataset,
  defineFilter,
  fromFunction,
  image,
  multiblock,
  parameter,
  slider,
  tangle,
  withFields,
  worklet,
} from 'isoflux';
import { afterEach, expect, test } from 'vitest';
import { openGpu, prefersGpu } from '../../filters/device/choose.ts';
import { Scope } from '../../filters/device/scope.ts';
import { lend } from '../../filters/execute/evaluate.ts';
import { planOf } from '../../filters/graph/node.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { elementTypes, typedArrayOf } from '../../filters/worklet/element-types.ts';
import { onEachDevice } from '../support/devices.ts';

const defaults = configure();
afterEach(() => void configure({ threads: defaults.threads, cacheBytes: defaults.cacheBytes }));

const runs = [];
const scale = worklet({ values: 'element', result: 'element', by: 'number' }, ({ values, result, by }, i) => {
  result[i] = by * values[i];
});
const scaled = defineFilter({
  name: 'scaled',
  positional: ['by'],
  parameters: { by: parameter.number('The factor.') },
  async run(input, { compute, parameters: { by } }) {
    runs.push(by);
    const [field] = input.fields;
    const result = compute.allocate('float32', field.column.length);
    await compute.map(scale, result.length, { values: field.column, result, by });
    return { ...input, fields: withFields(input.fields, { ...field, column: result }) };
  },
});
const line = () => image({ dimensions: [3], pointData: Float32Array.of(1, 2, 3) });

onEachDevice((device) => {
  test('nothing runs before await, and a control recomputes only what is downstream', async () => {
    runs.length = 0;
    const factor = slider(0, 10, { value: 3 });
    const pipeline = scaled(line(), 2).scaled(factor).scaled(5);
    expect(String(pipeline)).toBe('Pipeline: scaled → scaled → scaled');
    expect(runs).toEqual([]);
    const first = await pipeline;
    await pipeline;
    factor.value = 4;
    const second = await pipeline;
    expect(runs).toEqual([2, 3, 5, 4, 5]);
    expect([[...(await first.values())], [...(await second.values())], second.device]).toEqual([
      [30, 60, 90],
      [40, 80, 120],
      device,
    ]);
    expect(second).toBeInstanceOf(Dataset);
    expect('then' in second).toBe(false);
  });

  test('pipelines can run at the same time', async () => {
    const volume = await tangle({ size: 40 });
    const values = [0.3, 0.5, 0.7, 0.9];
    const together = await Promise.all(values.map((value) => volume.contour(value)));
    for (const [at, value] of values.entries())
      expect(await together[at].points()).toEqual(await (await volume.contour(value)).points());
  });

  test('a source gives a region with its ghosts', async () => {
    const pipeline = fromFunction((x, y) => x + 10 * y, { size: [9, 5], bounds: [0, 8, 0, 4, 0, 0] }).cast('int16');
    await lend(planOf(pipeline[NODE]), { region: [3, 4, 0, 0, 0, 0], ghosts: 1 }, {}, async ({ grid, fields }) => {
      expect([grid.start, grid.dimensions]).toEqual([
        [2, 0, 0],
        [4, 2, 1],
      ]);
      expect([...(await fields[0].column.read())]).toEqual([2, 3, 4, 5, 12, 13, 14, 15]);
    });
  });

  test('a multiblock is filtered block by block', async () => {
    const blocks = await multiblock({ small: await tangle({ size: 12 }), large: await tangle({ size: 20 }) }).contour(
      0.5,
    );
    const alone = await tangle({ size: 20 }).contour(0.5);
    expect(blocks.blocks.map(({ name }) => name)).toEqual(['small', 'large']);
    expect(await blocks.blocks[1].dataset.points()).toEqual(await alone.points());
    expect(await blocks.values('Normals')).toHaveLength(3 * blocks.pointCount);
  });
});

test('a pipeline keeps the values that its functions captured when it was made', async () => {
  let gain = 1;
  const pipeline = fromFunction((x) => gain * x, { size: [2] });
  gain = 5;
  expect([...(await (await pipeline).values())]).toEqual([-1, 1]);
});

test('without a cache the result is the same', async () => {
  configure({ cacheBytes: 0 });
  runs.length = 0;
  const pipeline = line().scaled(2);
  expect(await (await pipeline).values()).toEqual(await (await pipeline).values());
  expect(runs).toEqual([2, 2]);
});

test('a signal stops long work, which reports progress', async () => {
  const controller = new AbortController();
  const slow = (x) => {
    for (let k = 0; k < 100_000; k++) x = Math.sin(x);
    return x;
  };
  const reports = [];
  const onProgress = (progress) => {
    reports.push(progress);
    controller.abort(new Error('Enough.'));
  };
  await expect(fromFunction(slow, { size: 128 }).run({ signal: controller.signal, onProgress })).rejects.toThrow(
    'Enough.',
  );
  expect(reports).toEqual([{ stage: 'fromFunction', fraction: expect.closeTo(0, 1) }]);
});

test.each(elementTypes)('%s goes in and out unchanged, as copies and through Arrow', async (type) => {
  const given = typedArrayOf[type].from([1, 2, 3, 4, 5, 127], type.endsWith('int64') ? BigInt : Number);
  const original = given.slice();
  const dataset = image({ dimensions: [2], pointData: { v: { values: given, components: 3, units: 'm' } } });
  given.reverse();
  (await dataset.values('v')).reverse();
  expect(await dataset.values('v')).toEqual(original);
  expect(dataset.fields).toEqual([{ name: 'v', association: 'point', components: 3, type, units: 'm' }]);
  expect(await dataset.range('v')).toEqual([1, 127]);
  const table = tableFromIPC(tableToIPC(await dataset.toArrow({ points: true })));
  expect([...table.getChild('v').get(1)]).toEqual([...original.subarray(3)]);
  expect([...table.getChild('Points').get(1)]).toEqual([1, 0, 0]);
  expect(table.schema.fields[1].metadata.get('units')).toBe('m');
});

test('settings are checked', () => {
  expect(() => configure({ device: 'cuda' })).toThrow("'auto', 'webgpu' or 'workers'");
  expect(() => configure({ threads: 0 })).toThrow('from 1 to');
  expect(() => configure({ thread: 2 })).toThrow("no setting 'thread'");
  expect(() => defineFilter({ name: 'contour', run() {} })).toThrow('built in');
});

test('forcing WebGPU on float64 names the cast, which works', async () => {
  const doubles = image({ dimensions: [2, 2, 2], pointData: Float64Array.of(1, 0, 0, 0, 0, 0, 0, 0) });
  configure({ device: 'webgpu' });
  await expect(doubles.contour(0.5).run()).rejects.toThrow(".cast('float32')");
  expect((await doubles.cast('float32').contour(0.5)).device).toBe('webgpu');
  configure({ device: 'auto' });
  expect((await doubles.contour(0.5)).device).toBe('workers');
});

test('auto weighs the transfer, and moves a field once that would have paid', () => {
  configure({ threads: 8 });
  const scope = new Scope();
  const workload = (points) => ({ columns: [scope.allocate('float32', points)], nanoseconds: points });
  const choices = (work) => Array.from({ length: 30 }, () => prefersGpu(work, true));
  expect(choices(workload(32 ** 3))).not.toContain(true);
  const later = choices(workload(512 ** 3)).indexOf(true);
  expect(later).toBeGreaterThan(0);
  expect(later).toBeLessThan(15);
});

test('auto never picks a software GPU, and finishes on workers what a lost one began', async () => {
  configure({ device: 'webgpu' });
  const volume = tangle({ size: 160 });
  const surface = volume.contour(0.5);
  const { cellCount } = await surface;
  const gpu = await openGpu();
  configure({ device: 'auto', threads: 1 });
  const resident = async () => {
    configure({ device: 'webgpu' });
    const dataset = await tangle({ size: 160 });
    await dataset.values();
    configure({ device: 'auto' });
    return dataset;
  };
  gpu.isSoftware = true;
  expect((await (await resident()).contour(0.5)).device).toBe('workers');
  gpu.isSoftware = false;
  const dataset = await resident();
  expect((await dataset.contour(0.5)).device).toBe('webgpu');

  const pack = gpu.pack.bind(gpu);
  gpu.pack = (packing) => {
    gpu.commands.device.destroy();
    return pack(packing);
  };
  const rescued = await dataset.contour(0.5);
  expect([rescued.device, rescued.cellCount]).toEqual(['workers', cellCount]);
  configure({ device: 'webgpu' });
  expect((await surface).cellCount).toBe(cellCount);
  configure({ device: 'auto' });
});
