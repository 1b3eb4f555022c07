import { tangle } from 'isoflux';
import { expect, test } from 'vitest';
import { hostMemory, takePeak } from '../../filters/device/arenas.ts';
import { openGpu } from '../../filters/device/choose.ts';
import { collect } from '../../filters/device/handles.ts';
import { onEachDevice } from '../support/devices.ts';
import { largestGap } from '../support/meshes.ts';

const MIB = 2 ** 20;

onEachDevice((device) => {
  test('200 runs leave memory flat, and what a user holds intact', async () => {
    const inUse = async () =>
      hostMemory().inUse + (device === 'webgpu' ? (await openGpu()).memory.arenas.bytesInUse : 0);
    const cell = (run) => tangle({ size: device === 'workers' ? 100 : 32 }).contour(0.5 + run / 1000);
    const kept = await cell(0);
    // Only a part of a view is kept, and not its dataset.
    const view = (await (await cell(1)).toArrow()).getChild('Normals').getChildAt(0).toArray().subarray(3);
    const copies = [await kept.points(), view.slice()];
    await collect();
    const before = await inUse();
    for (let run = 2; run < 200; run++) await cell(run);
    // With no collection in between, the runs on workers would take 1.2 GiB.
    expect(hostMemory().reserved).toBeLessThan(600 * MIB);
    await collect();
    expect((await inUse()) - before).toBeLessThan(device === 'workers' ? 8 * MIB : MIB);
    expect(largestGap(await kept.points(), copies[0])).toBe(0);
    expect(largestGap(view, copies[1])).toBe(0);
  });
});

test('a contour needs under 15% of a float32 field beyond its result', async () => {
  const volume = await tangle({ size: 128 });
  await volume.contour(0.4);
  await collect();
  takePeak();
  const before = hostMemory().inUse;
  const surface = await volume.contour(0.5);
  const result = 24 * surface.pointCount + 12 * surface.cellCount;
  expect(takePeak() - before - result).toBeLessThan(0.15 * 4 * 128 ** 3);
});
