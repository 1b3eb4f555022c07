import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { startKernel } from '../support/kernel.ts';

test('the filters notebook runs, and its own filter finds the same peaks on both devices', async () => {
  const { cells } = JSON.parse(readFileSync(new URL('../../notebooks/02-filters.ipynb', import.meta.url), 'utf8'));
  const kernel = await startKernel(temporaryFolder());
  try {
    const replies = {};
    for (const { id, source } of cells.filter((cell) => cell.cell_type === 'code')) {
      replies[id] = await kernel.run(source.join(''));
      expect(replies[id].trace, id).toBe('');
    }
    // (A² + B² + C²) / 2, with the coefficients √3, √2 and 1.
    expect(Number(await kernel.value('mean'))).toBeCloseTo(3, 4);
    expect(replies.devices.printed).toMatch(/^workers: ([1-9]\d*) peaks\nwebgpu: \1 peaks\n$/);
    for (const id of ['vortices', 'profile', 'show'])
      expect(JSON.stringify(replies[id].outputs)).toContain('isoflux.view');
  } finally {
    await kernel.close();
  }
});
