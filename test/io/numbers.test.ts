import { expect, test } from 'vitest';
import { Cursor } from '../../filters/io/files/cursor.ts';
import { fileInMemory } from '../../filters/io/files/file-system.ts';
import { scanNumbers } from '../../filters/io/files/text.ts';
import { textChunks } from '../../filters/io/files/text-writer.ts';
import { seededRandom } from '../support/index.ts';
import { ramp } from './support.ts';

const print = (values) => Array.from(textChunks(values, 6), (bytes) => Buffer.from(bytes).toString()).join('');
const scan = (text, count) => scanNumbers(new Cursor(fileInMemory(Buffer.from(text))), new Float64Array(count));
const firstDifference = (found, wanted) => wanted.findIndex((value, at) => !Object.is(value, found[at]));

test('floats are printed briefly', () => {
  expect(print(Float32Array.of(0.1, -2.5, 1e-7, 100, 3.4e38, 0.00999999978, 1234567.9, -0, NaN))).toBe(
    '0.1 -2.5 1e-7 100 3.4e38 0.01\n1234567.9 -0 nan\n',
  );
});

test('every float32 reads back as itself', () => {
  const random = seededRandom(8);
  const edges = ramp(255, (exponent) => [0, 1, 0x7fffff].map((fraction) => (exponent << 23) | fraction)).flat();
  const bits = Uint32Array.from([...edges, ...ramp(2e5, () => random() * 2 ** 32)]);
  const values = new Float32Array(bits.buffer).filter(Number.isFinite);
  const text = print(values);
  expect(firstDifference(Float32Array.from(text.split(/\s/), Number), values)).toBe(-1);
  expect(firstDifference(new Float32Array(scan(text, values.length)), values)).toBe(-1);
});

test('decimals are rounded as the engine rounds them', () => {
  const random = seededRandom(9);
  const words = ramp(1e5, () => {
    const value = (random() + random() * 2 ** -32 - 0.5) * 10 ** random.integer(-40, 40);
    return random() < 0.5 ? value.toPrecision(random.integer(1, 21)) : value.toExponential(random.integer(0, 20));
  });
  expect(firstDifference(scan(words.join(' '), words.length), words.map(Number))).toBe(-1);
  expect([...scan('1.5D+2 1.0-100 +.5 -1.#INF NaN 9007199254740993', 6)]).toEqual([
    150,
    1e-100,
    0.5,
    -Infinity,
    NaN,
    2 ** 53,
  ]);
});
