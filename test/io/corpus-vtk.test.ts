import { describe, expect, test } from 'vitest';
import { leavesOf } from '../../filters/data/data.ts';
import { corpus } from '../support/index.ts';
import { checkArrays, checkGeometry } from './corpus-checks.ts';
import { withFile } from './support.ts';

async function checkDataset(data, entry) {
  if (entry.kind !== 'FieldData') await checkGeometry(data.grid, entry);
  checkArrays(data, entry.arrays);
}

async function checkBlocks(data, blocks) {
  const leaves = leavesOf(data);
  expect(leaves).toHaveLength(blocks.length);
  for (const [at, block] of blocks.entries()) await checkDataset(leaves[at], block);
}

describe.skipIf(!corpus.present)("the corpus's VTK files", () => {
  const entries = corpus.entries.filter(({ format }) => format.startsWith('vtk-'));
  test.for(entries.map((entry) => [entry.path, entry]))('%s', async ([name, entry]) => {
    for (const time of entry.times ?? [undefined]) {
      const check = async (data) => {
        expect(data.times).toEqual(entry.times);
        if (!entry.blocks) return checkDataset(data, entry);
        await checkBlocks(
          data,
          entry.blocks.filter((block) => block.time === time),
        );
      };
      await withFile(corpus.file(name), {}, check, { time });
    }
  });
});
