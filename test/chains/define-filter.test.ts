import { defineFilter, image, multiblock, parameter, primitives, worklet } from 'isoflux';
import { expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';

const data = image({
  dimensions: [4],
  origin: [6e6],
  pointData: { f: Float32Array.of(3, 1, 4, 1) },
  cellData: { c: new Int8Array(3) },
});

const scale = worklet({ values: 'element', result: 'element', by: 'number' }, ({ values, result, by }, i) => {
  result[i] = by * values[i];
});

const scaled = defineFilter({
  name: 'scaled',
  positional: ['by'],
  parameters: { by: 2, sparse: false, field: parameter.field('What to scale.', { default: 'f' }) },
  async run(input, { compute, parameters, field }) {
    const { column: values, count } = await field(parameters.field);
    const result = compute.allocate('float32', count);
    await compute.map(scale, count, { values, result, by: parameters.by });
    return {
      pointData: { scaled: result },
      pointIds: parameters.sparse ? await primitives.compact(compute, result) : undefined,
    };
  },
});

onEachDevice((device) => {
  test('a filter adds fields and picks points, as a method and as a function', async () => {
    expect([...(await (await multiblock([data, data]).scaled()).values('scaled'))]).toEqual([6, 2, 8, 2, 6, 2, 8, 2]);
    const sparse = await scaled(data, 0.5, { sparse: true });
    expect([...(await sparse.points())]).toEqual([6e6, 0, 0, 6e6 + 2, 0, 0]);
    expect([...(await sparse.values('f')), sparse.cellCount, sparse.device]).toEqual([3, 4, 2, device]);
  });
});

test('mistakes in a definition or in a result are named', async () => {
  const giving = (make) =>
    defineFilter({ name: 'faulty', run: async (input, { compute }) => make(compute, input) })(data);
  expect(() => data.scaled('twice')).toThrow("scaled: 'by' must be a finite number, not 'twice'.");
  expect(() => defineFilter({ name: 'contour', run() {} })).toThrow(/built in/);
  expect(() => defineFilter({ name: 'faulty', parameters: { by: null }, run() {} })).toThrow(/declare 'by'/);
  await expect(giving(() => undefined)).rejects.toThrow(/run must return/);
  await expect(giving(() => ({ pointData: { g: new Float32Array(4) } }))).rejects.toThrow(/'g' must be a column/);
  await expect(giving((compute) => ({ pointData: { g: compute.zeros('float32', 3) } }))).rejects.toThrow(
    /would fit as cellData/,
  );
  await expect(giving((compute) => ({ pointIds: compute.copyOf(Int32Array.of(4)) }))).rejects.toThrow(
    /there are 4 points/,
  );
  await expect(giving((_, input) => ({ ...input, grid: { ...input.grid, dimensions: [9, 1, 1] } }))).rejects.toThrow(
    /has 4 values/,
  );
});
