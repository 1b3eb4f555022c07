import { runInThisContext } from 'node:vm';
import { dispatch, worklet } from 'isoflux';
import { expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';
import { seededRandom } from '../support/random.ts';
import { OUTPUTS, randomProgram, referenceHelpers } from './programs.ts';

const ITEMS = 131;
const PROGRAMS = {
  workers: Number(process.env.ISOFLUX_PROGRAMS ?? 60),
  webgpu: Number(process.env.ISOFLUX_PROGRAMS ?? 16),
};
const integers = [0, 1, -1, 2, 7, -8, 31, 32, 33, 1000, 65536, 2 ** 31 - 1, -(2 ** 31), 0x55555555];
const floats = [0, 1, -1, 0.5, -2.5, 3.25, 1024, 2 ** 31, -(2 ** 33), NaN, Infinity, -Infinity];

const freshOutputs = () => ({
  i32s: new Int32Array(OUTPUTS.i32 * ITEMS),
  u32s: new Uint32Array(OUTPUTS.u32 * ITEMS),
  f32s: new Float32Array(OUTPUTS.f32 * ITEMS),
  counts: new Int32Array(ITEMS),
});

// The sign of a zero is not promised.
const plain = (outputs) => Object.values(outputs).map((values) => Array.from(values, (value) => value + 0));

// WGSL lets a driver reorder products, and divide to within 2.5 units in the last place.
const isNear = (a, b) => Math.abs(a - b) < 4e-7 * Math.abs(b);

onEachDevice((device) => {
  test.each(Array.from({ length: PROGRAMS[device] }, (_, seed) => seed))(
    'random program %i equals JavaScript',
    async (seed) => {
      const random = seededRandom(seed);
      const [text, reference] = randomProgram(random);
      const draw = (Type, choices) => Type.from({ length: 2 * ITEMS }, () => random.pick(choices));
      const inputs = {
        ints: draw(Int32Array, integers),
        uints: draw(Uint32Array, integers),
        floats: draw(Float32Array, floats),
      };

      const expected = freshOutputs();
      const run = runInThisContext(`{ ${referenceHelpers} ${reference} }`);
      for (let i = 0; i < ITEMS; i++) run({ ...inputs, ...expected }, i);

      // Element outputs run four items at a time on workers, and scattered ones one at a time.
      for (const access of device === 'workers' ? ['element', 'scatter'] : ['element']) {
        const signature = {
          ints: 'element',
          uints: 'element',
          i32s: access,
          u32s: access,
          f32s: access,
          counts: access,
        };
        const actual = freshOutputs();
        await dispatch(
          worklet({ ...signature, floats: seed % 2 ? 'gather' : 'element' }, runInThisContext(text)),
          ITEMS,
          { ...inputs, ...actual },
        );
        if (device === 'webgpu')
          actual.f32s = actual.f32s.map((value, at) => (isNear(value, expected.f32s[at]) ? expected.f32s[at] : value));
        expect(plain(actual), `${access}: ${text}`).toEqual(plain(expected));
      }
    },
  );
});
