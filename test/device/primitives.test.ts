import { primitives } from 'isoflux';
import { expect, test } from 'vitest';
import { openGpu, withDevice } from '../../filters/device/choose.ts';
import { elementTypes, isFloatType, typedArrayOf } from '../../filters/worklet/element-types.ts';
import { onEachDevice } from '../support/devices.ts';
import { largestGap } from '../support/meshes.ts';
import { seededRandom } from '../support/random.ts';

/** Around the sizes of a SIMD vector, a word, a workgroup, a block and a chunk. */
const LENGTHS = [0, 1, 3, 31, 32, 33, 255, 257, 2047, 2048, 2049, 4097, 16385, 70_001];

const computing = (work) => withDevice({ columns: [], nanoseconds: 0 }, {}, work);
const read = async (column) => Array.from(await (await column).read());

function randomValues(random, type, length) {
  const special = [NaN, 0, -0, Infinity, -Infinity, 1e-40, -1e-40, 0.1, 100];
  const draw = () =>
    isFloatType(type) ? (random() < 0.3 ? random.pick(special) : 200 * random() - 100) : random.integer(-300, 300);
  return typedArrayOf[type].from({ length }, type.endsWith('int64') ? () => BigInt(draw()) : draw);
}

async function checkPack(compute, random, type) {
  for (const rowLength of [1, 31, 32, 33, 100, 515]) {
    const rows = random.integer(1, 9);
    // A column need not start on a word.
    const all = randomValues(random, type, rowLength * rows + 3);
    const [values, column] = [all.subarray(3), compute.copyOf(all).slice(3)];
    for (const threshold of [0, 0.1, 1e-40, -1e-41, 100, 99.5, -128, 255.5, -Infinity, 1e300, -1e300]) {
      const metNaN = compute.zeros('int32', 1);
      const words = await read(primitives.pack(compute, column, threshold, { rowLength, metNaN }));
      const expected = Array(rows * Math.ceil(rowLength / 32)).fill(0);
      for (const [at, value] of values.entries()) {
        const x = at % rowLength;
        expected[Math.floor(at / rowLength) * Math.ceil(rowLength / 32) + (x >> 5)] |= (value >= threshold) << x;
      }
      expect(words, `${rowLength} × ${rows} at ${threshold}`).toEqual(expected);
      expect(await read(metNaN)).toEqual([+values.some(Number.isNaN)]);
    }
  }
}

onEachDevice((device) => {
  test.each(elementTypes)('pack decides exactly for %s', (type) =>
    computing((compute) => checkPack(compute, seededRandom(1), type)),
  );

  test.runIf(device === 'webgpu')('pack needs no subgroups', async () => {
    const gpu = await openGpu();
    gpu.commands.device.destroy();
    await gpu.commands.device.lost;
    (await openGpu()).hasSubgroups = false;
    await computing((compute) => checkPack(compute, seededRandom(2), 'float32'));
  });

  test('scan', () =>
    computing(async (compute) => {
      const random = seededRandom(3);
      for (const length of [...LENGTHS, 2048 * 2048 + 5]) {
        const counts = new Int32Array(length + 1).map(() => (random() < 0.5 ? 0 : 300 * random()));
        const column = compute.copyOf(counts);
        let sum = 0;
        const expected = counts.map((count) => (sum += count) - count);
        expect(await primitives.scanTotal(compute, column)).toBe(expected[length]);
        expect(largestGap(await column.read(), expected)).toBe(0);
      }
    }));

  test.each([5, 5000])('a total of %i counts that overflows is an error', (length) =>
    computing(async (compute) => {
      const counts = compute.copyOf(new Int32Array(length).fill(2 ** 30));
      await expect(primitives.scanTotal(compute, counts)).rejects.toThrow('more than 2147483647');
    }),
  );

  test.each([0, 0.002, 0.5, 1])('compact, keeping a share of %d', (share) =>
    computing(async (compute) => {
      const random = seededRandom(4);
      for (const length of LENGTHS) {
        const flags = Uint8Array.from({ length }, () => random() < share);
        const expected = [...flags.keys()].filter((at) => flags[at]);
        expect(largestGap(await read(primitives.compact(compute, compute.copyOf(flags))), expected)).toBe(0);
      }
    }),
  );

  test.each([3, 17, 32])('sortByKey is stable with %i bits', (bits) =>
    computing(async (compute) => {
      const random = seededRandom(5);
      for (const length of LENGTHS) {
        const keys = Uint32Array.from({ length }, () => random() * 2 ** bits);
        const values = length % 2 ? Int32Array.from(keys.keys(), (at) => -at) : undefined;
        const sorted = await primitives.sortByKey(compute, compute.copyOf(keys), {
          bits,
          values: values && compute.copyOf(values),
        });
        const order = [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
        expect(largestGap(await read(sorted.keys), keys.toSorted())).toBe(0);
        expect(largestGap(await read(sorted.order), values ? order.map((at) => -at) : order)).toBe(0);
      }
    }),
  );

  test('search', () =>
    computing(async (compute) => {
      const random = seededRandom(6);
      for (const length of LENGTHS.slice(0, 10)) {
        const sorted = Int32Array.from({ length }, () => random.integer(0, 99)).sort();
        const queries = Int32Array.from({ length: 105 }, (_, at) => at - 2);
        const found = await read(primitives.search(compute, compute.copyOf(sorted), compute.copyOf(queries)));
        expect(found).toEqual(Array.from(queries, (query) => sorted.findLastIndex((value) => value <= query)));
      }
    }));

  test.each(['uint8', 'int16', 'uint32', 'int64', 'float32', 'float64'])('extremes and sum of %s ignore NaN', (type) =>
    computing(async (compute) => {
      const random = seededRandom(7);
      for (const [components, length] of LENGTHS.map((length, at) => [at % 2 ? 3 : 1, length])) {
        const values = randomValues(random, type, components * length).map((value) =>
          Math.abs(Number(value)) === Infinity ? NaN : value,
        );
        const lists = Array.from({ length: components }, (_, k) =>
          Array.from(values, Number).filter((value, at) => at % components === k && !Number.isNaN(value)),
        );
        const column = compute.copyOf(values);
        const ends = lists.map((list) => (list.length > 0 ? [Math.min(...list), Math.max(...list)] : [NaN, NaN]));
        expect(largestGap((await primitives.extremes(compute, column, components)).flat(), ends.flat())).toBe(0);
        const sums = await primitives.sum(compute, column, components);
        for (const [k, list] of lists.entries()) {
          const size = list.reduce((total, value) => total + Math.abs(value), 1);
          expect(Math.abs(sums[k] - list.reduce((total, value) => total + value, 0)) / size).toBeLessThan(
            device === 'workers' ? 1e-12 : 1e-6,
          );
        }
      }
    }),
  );

  test.each(['int16', 'float32'])('extremes of %s find a lone value anywhere, beside a component of NaN', (type) =>
    computing(async (compute) => {
      const [tuples, missing] = [5003, type === 'float32' ? NaN : 0];
      for (const at of [0, 1, 255, 256, 4863, 4864, tuples - 1]) {
        const values = typedArrayOf[type].from({ length: 3 * tuples }, (_, index) => [2, missing, -2][index % 3]);
        [values[3 * at], values[3 * at + 2]] = [7, -9];
        const found = await primitives.extremes(compute, compute.copyOf(values), 3);
        expect(found.flat()).toEqual([2, 7, missing, missing, -9, -2]);
      }
    }),
  );

  test.each(['int8', 'uint16', 'float32', 'uint64'])('take moves %s tuples unchanged', (type) =>
    computing(async (compute) => {
      const random = seededRandom(8);
      for (const components of [1, 3, 11]) {
        const values = randomValues(random, type, 50 * components);
        const ids = Int32Array.from({ length: 77 }, () => random.integer(0, 49));
        const taken = await read(primitives.take(compute, compute.copyOf(values), compute.copyOf(ids), components));
        expect(taken).toEqual([...ids].flatMap((id) => [...values.subarray(components * id, components * (id + 1))]));
      }
    }),
  );
});
