import { dispatch, worklet } from 'isoflux';
import { expect, test } from 'vitest';
import { atomicClaim } from '../../filters/worklet/intrinsics.ts';
import { onEachDevice } from '../support/devices.ts';

onEachDevice(() => {
  test('one item wins each claim, and the others see its value', async () => {
    const [places, met] = [new Int32Array(1000), new Int32Array(200_000)];
    const claim = worklet({ places: 'scatter', met: 'element' }, ({ places, met }, i) => {
      met[i] = atomicClaim(places, i % 1000, i + 1);
    });
    await dispatch(claim, met.length, { places, met });
    expect(met.every((value, i) => value === (places[i % 1000] === i + 1 ? 0 : places[i % 1000]))).toBe(true);
    expect(met.filter((value) => value === 0)).toHaveLength(1000);
  });
});
