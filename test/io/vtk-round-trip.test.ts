import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { Scope } from '../../filters/device/scope.ts';
import { seededRandom, temporaryFolder } from '../support/index.ts';
import { extensions, kinds, randomData } from './random-data.ts';
import { load, reference, saveData, snapshot } from './support.ts';

const scope = new Scope();
afterAll(() => scope.release());

/** A dataset of each kind for each variant, in each of some rounds. */
async function casesOf(seed, variants, rounds) {
  const random = seededRandom(seed);
  const cases = [];
  for (const variant of Array.from({ length: rounds }, () => variants).flat()) {
    for (const kind of kinds) {
      const data = randomData(scope, random, kind, { tame: variant.tame, aligned: variant.extension === '.vtk' });
      const file = `${cases.length}${variant.extension ?? extensions[kind]}`;
      cases.push({ ...variant, file, data, expected: await snapshot(data) });
    }
  }
  return cases;
}

describe('round trips through VTK', () => {
  test('VTK reads what we write, and so do we', async () => {
    const folder = temporaryFolder();
    const cases = await casesOf(
      1,
      [
        {},
        { options: { compress: true } },
        { options: { ascii: true } },
        { extension: '.vtk' },
        // VTK cannot read nan or inf in a legacy text file.
        { extension: '.vtk', options: { ascii: true }, tame: true },
      ],
      4,
    );
    for (const { file, data, options } of cases) await saveData(path.join(folder, file), data, options);
    const files = cases.map(({ file }) => file);
    const seen = await reference('vtk_reference', folder, 'output = [describe(read(file)) for file in input]', files);
    for (const [at, { file, expected }] of cases.entries()) {
      expect(await load(path.join(folder, file)), file).toEqual(expected);
      expect(seen[at], file).toEqual(expected);
    }
  });

  test('we read what VTK writes, in every encoding, compressor, header width and byte order', async () => {
    const folder = temporaryFolder();
    const variants = [{ settings: { DataMode: 0 }, tame: true }];
    for (const mode of [{ DataMode: 1 }, { EncodeAppendedData: 0 }, { EncodeAppendedData: 1 }]) {
      for (const CompressorType of [0, 1, 2, 3]) {
        for (const HeaderType of [32, 64]) {
          for (const ByteOrder of [0, 1]) {
            variants.push({ settings: { ...mode, CompressorType, HeaderType, ByteOrder, BlockSize: 256 } });
          }
        }
      }
    }
    for (const FileVersion of [42, 51, 42, 51]) {
      for (const FileType of [1, 2]) {
        variants.push({ extension: '.vtk', settings: { FileVersion, FileType }, tame: FileType === 1 });
      }
    }
    const cases = await casesOf(2, variants, 1);
    // VTK does not escape names in XML.
    for (const { expected } of cases) for (const group of ['point', 'cell']) delete expected[group]['a<b & "c"'];
    await reference(
      'vtk_reference',
      folder,
      `for case in input: write(build(case['expected']), case['file'], case['settings'])`,
      cases.map(({ file, expected, settings }) => ({ file, expected, settings })),
    );
    for (const { file, expected, settings, extension } of cases) {
      // VTK's legacy writer moves an image's origin to the start of its extent, and drops that start.
      if (extension && expected.start) {
        expected.origin &&= expected.origin.map((value, axis) => value + expected.start[axis] * expected.spacing[axis]);
        expected.start = [0, 0, 0];
      }
      expect(await load(path.join(folder, file)), `${file} ${JSON.stringify(settings)}`).toEqual(expected);
    }
  });
});
