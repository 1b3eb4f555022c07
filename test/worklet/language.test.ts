import { runInThisContext } from 'node:vm';
import {
  add,
  atomicAdd,
  atomicMax,
  atomicMin,
  cross,
  dispatch,
  loadVec3,
  neighbor,
  popCount,
  quotient,
  stencil,
  storeVec3,
  uniform,
  vec3,
  worklet,
  WorkletError,
} from 'isoflux';
import { expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';
import { largestGap } from '../support/meshes.ts';
import { seededRandom } from '../support/random.ts';

const IN_OUT = { values: 'element', result: 'element' };
const random = seededRandom(1);

async function apply(body, values, Result = values.constructor) {
  const result = new Result(values.length);
  await dispatch(worklet(IN_OUT, body), values.length, { values, result });
  return result;
}

onEachDevice((device) => {
  test('helpers are inlined, and captured values are read at each dispatch', async () => {
    let gain = 2;
    const settings = {
      weights: [3, 5],
      twice(x) {
        return x + x;
      },
    };
    function shifted(x) {
      return gain * x + settings.twice(0.5) * settings.weights[1];
    }
    const body = ({ values, result }, i) => void (result[i] = shifted(values[i]));
    expect([...(await apply(body, Float32Array.of(1, 2, 3, 4, 5)))]).toEqual([7, 9, 11, 13, 15]);
    gain = 0.5;
    settings.weights[1] = 0;
    expect([...(await apply(body, Float32Array.of(1, 2)))]).toEqual([0.5, 1]);
  });

  test.each([Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array])(
    '%o wraps as a typed array does',
    async (Type) => {
      const values = Type.from({ length: 37 }, () => random.integer(-(2 ** 31), 2 ** 31));
      const result = await apply(({ values, result }, i) => {
        result[i] = 3 * values[i] - quotient(values[i], 7);
      }, values);
      expect(result).toEqual(values.map((value) => 3 * value - Math.trunc(value / 7)));
    },
  );

  test('the functions of Math are accurate to float32', async () => {
    const functions = [
      Math.sin,
      Math.cos,
      Math.tan,
      Math.exp,
      Math.log,
      Math.sqrt,
      Math.log10,
      (x) => x ** 1.7,
      (x) => x % 0.3,
      (x) => Math.hypot(x, 2),
    ];
    const values = Float32Array.from({ length: 200 }, (_, i) => (i % 2 ? 40 * random() : random()));
    const result = new Float32Array(functions.length * values.length);
    const body = ({ values, result }, i) => {
      for (let k = 0; k < functions.length; k++) result[functions.length * i + k] = functions[k](values[i]);
    };
    await dispatch(worklet(IN_OUT, body), values.length, { values, result });
    const errors = Array.from(result, (actual, at) => {
      const expected = functions[at % functions.length](values[Math.floor(at / functions.length)]);
      return Math.abs(actual - expected) / Math.max(Math.abs(expected), 1);
    });
    expect(Math.max(...errors)).toBeLessThan(4e-6);
  });

  test.each([
    [1, 1, 1],
    [2, 3, 1],
    [11, 4, 3],
    [70, 1, 2],
  ])('a stencil on %i × %i × %i reads the wall past a wall', async (...shape) => {
    const [nx, ny, nz] = shape;
    const values = Int16Array.from({ length: nx * ny * nz }, () => random.integer(-99, 99));
    const result = new Int32Array(values.length);
    const blend = worklet({ values: stencil(2), result: 'element' }, ({ values, result }, i, at) => {
      result[i] =
        neighbor(values, -2) +
        3 * neighbor(values, 1, -1) +
        5 * neighbor(values, 0, 1, 1) +
        values[i] +
        1000 * (at.x + at.y * at.z);
    });
    await dispatch(blend, shape, { values, result });
    const within = (index, count) => Math.min(Math.max(index, 0), count - 1);
    const read = (x, y, z) => values[within(x, nx) + nx * (within(y, ny) + ny * within(z, nz))];
    const expected = result.map((_, i) => {
      const [x, y, z] = [i % nx, Math.floor(i / nx) % ny, Math.floor(i / nx / ny)];
      return read(x - 2, y, z) + 3 * read(x + 1, y - 1, z) + 5 * read(x, y + 1, z + 1) + values[i] + 1000 * (x + y * z);
    });
    expect(result).toEqual(expected);
  });

  test('vectors, and functions as arguments', async () => {
    const values = Float32Array.from({ length: 30 }, () => random.integer(-9, 9));
    const result = new Float32Array(30);
    const move = worklet({ ...IN_OUT, by: uniform() }, ({ values, result, by }, i) =>
      storeVec3(result, i, by(loadVec3(values, i))),
    );
    const by = (point) => add(cross(point, vec3(1, 2, 3)), 0.5);
    await dispatch(move, 10, { values, result, by });
    const expected = Array.from({ length: 10 }, (_, i) => Object.values(by(loadVec3(values, i)))).flat();
    expect(largestGap(result, expected)).toBe(0);
  });

  test('atomics lose no update', async () => {
    const values = Int32Array.from({ length: 200_000 }, () => random.integer(-(2 ** 31), 2 ** 31 - 1));
    const [bins, ends] = [new Int32Array(33), new Int32Array(2)];
    const tally = worklet({ values: 'element', bins: 'scatter', ends: 'scatter' }, ({ values, bins, ends }, i) => {
      atomicAdd(bins, popCount(values[i]), 1);
      atomicMin(ends, 0, values[i]);
      atomicMax(ends, 1, values[i]);
    });
    await dispatch(tally, values.length, { values, bins, ends });
    const expected = new Int32Array(33);
    for (const value of values) expected[popCount(value)]++;
    expect(bins).toEqual(expected);
    expect([...ends]).toEqual([values.toSorted()[0], values.toSorted().at(-1)]);
  });

  test('an index out of range is an error at its line, and nothing changes', async () => {
    const result = new Int32Array(9).fill(7);
    const place = worklet({ ids: 'element', result: 'scatter' }, ({ ids, result }, i) => {
      result[ids[i]] = i;
    });
    for (const bad of [9, -1]) {
      const failure = dispatch(place, 3, { ids: Int32Array.of(0, bad, 2), result });
      await expect(failure).rejects.toThrow(/outside "result".*language\.test\.ts:\d+.*result\[ids\[i\]\] = i/s);
    }
    expect([...result]).toEqual(Array(9).fill(7));
  });

  test('64-bit values keep every digit on workers, and WebGPU refuses them', async () => {
    const body = ({ values, result }, i) => void (result[i] = 3 * values[i] + 1);
    const doubles = apply(body, Float64Array.of(0.1, 1e300));
    if (device === 'webgpu') return expect(doubles).rejects.toThrow(".cast('float32')");
    expect([...(await doubles)]).toEqual([3 * 0.1 + 1, 3 * 1e300 + 1]);
    expect([...(await apply(body, BigInt64Array.of(2n ** 60n + 1n, -5n)))]).toEqual([3n * 2n ** 60n + 4n, -14n]);
  });
});

test.each([
  [({ values, result }, i) => void (result[i] = `${values[i]}`), 'template literal'],
  [({ values, result }, i) => void (result[i] = values[i + 1]), "Declare it 'gather'"],
  [({ values, result }, i) => void (result[i] = values[i] << 1), 'needs an integer'],
  [({ result }, i) => void (result[i] = Math.random()), 'cannot call Math.random'],
  [
    ({ values, result }, i) =>
      void (result[i] = (function again(x) {
        return x > 0 ? again(x - 1) : 0;
      })(values[i])),
    /recurs|itself/,
  ],
])('what is outside the subset is an error at its line: %#', async (body, message) => {
  const error = await apply(body, new Float32Array(4)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(WorkletError);
  expect(error.message).toMatch(message);
  expect(error.message).toMatch(/language\.test\.ts:\d+:\d+/);
});

test('a function that was not transformed works if it is self-contained', async () => {
  const values = Float32Array.of(4, 9);
  expect([
    ...(await apply(runInThisContext('({ values, result }, i) => { result[i] = Math.sqrt(values[i]) }'), values)),
  ]).toEqual([2, 3]);
  await expect(apply(runInThisContext('({ result }, i) => { result[i] = gain }'), values)).rejects.toThrow(
    /"gain".*isoflux run/s,
  );
});

test('arguments are checked', async () => {
  const same = worklet(IN_OUT, ({ values, result }, i) => void (result[i] = values[i]));
  await expect(dispatch(same, 5, { values: new Int8Array(4), result: new Int8Array(5) })).rejects.toThrow(
    '"values" has 4 values',
  );
  await expect(dispatch(same, 1.5, {})).rejects.toThrow('whole numbers');
  expect(() => worklet({ values: 'read' }, () => {})).toThrow("'element', 'gather'");
});
