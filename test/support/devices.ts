import { configure } from 'isoflux';
import { afterAll, beforeAll, describe } from 'vitest';

export const devices = ['workers', 'webgpu'];

/** Declares the same tests once for each device, which is forced while they run. */
export function onEachDevice(declare) {
  describe.each(devices)('on %s', (device) => {
    beforeAll(() => void configure({ device }));
    afterAll(() => void configure({ device: 'auto' }));
    declare(device);
  });
}

/** What `compute` gives on workers, and on WebGPU. */
export async function onBothDevices(compute) {
  const before = configure().device;
  const results = [];
  try {
    for (const device of devices) {
      configure({ device });
      results.push(await compute(device));
    }
  } finally {
    configure({ device: before });
  }
  return results;
}
