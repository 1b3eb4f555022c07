import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

const folder = path.resolve(process.env.ISOFLUX_CORPUS ?? path.join(import.meta.dirname, '../../../shared/corpus'));
const index = path.join(folder, 'expected.json');
const present = existsSync(index);
const entries = present ? JSON.parse(readFileSync(index, 'utf8')) : [];

/** Public files with reference answers, kept outside the repository. Guard with `describe.skipIf(!corpus.present)`. */
export const corpus = {
  path: folder,
  present,
  /** The records of expected.json; none where the corpus is absent. */
  entries,
  /** The full path of a file, such as `vtk-legacy/ironProt.vtk`. */
  file: (name) => path.join(folder, name),
  /** The reference answers for that file. */
  entry(name) {
    const entry = entries.find((candidate) => candidate.path === name);
    if (!entry) throw new Error(`${index} has no entry for ${name}.`);
    return entry;
  },
};
