import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { python, seededRandom, temporaryFolder } from './index.ts';

describe('python', () => {
  test('carries every kind of number there and back', async () => {
    const values = [1.5, -0, NaN, Infinity, -Infinity, 2n ** 63n - 1n, 'é"\n', null, { a: [true] }];
    expect(await python('output = input', values)).toEqual(values);
  });

  test('takes typed arrays, returns NumPy arrays and ignores what is printed', async () => {
    const script = `
      import numpy
      print('noise')
      output = numpy.cumsum(input)`;
    expect(await python(script, Uint8Array.of(1, 2, 3))).toEqual([1, 3, 6]);
  });

  test('rejects with the traceback', async () => {
    await expect(python('1 / 0')).rejects.toThrow('ZeroDivisionError');
  });
});

describe('temporaryFolder', () => {
  const shared = temporaryFolder();
  let own;

  test('exists during its test', () => {
    own = temporaryFolder();
    expect(existsSync(own)).toBe(true);
  });

  test('lasts as long as the test or the suite that asked', () => {
    expect([existsSync(own), existsSync(shared)]).toEqual([false, true]);
  });
});

test('seededRandom repeats, and reaches both ends of a range', () => {
  const draw = (random) => Array.from({ length: 100 }, () => random.integer(-1, 1));
  expect(draw(seededRandom(7))).toEqual(draw(seededRandom(7)));
  expect(draw(seededRandom(7))).not.toEqual(draw(seededRandom(8)));
  expect(new Set(draw(seededRandom(7)))).toEqual(new Set([-1, 0, 1]));
});

test('WebGPU has an adapter', async () => {
  const { create } = await import('webgpu');
  const gpu = create([]);
  expect(await gpu.requestAdapter(), 'Install a Vulkan driver, or name one in VK_DRIVER_FILES').not.toBeNull();
});
