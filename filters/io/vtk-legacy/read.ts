// Reads VTK's legacy files, versions 1.0 to 5.1.
import type { Data } from '../../data/data.ts';
import type { MultiblockGrid, SingleGrid } from '../../data/grids.ts';
import type { AnyField } from '../assemble/fields.ts';
import { Cursor, quote } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import type { Reading } from '../reading.ts';
import { dataFromVtk } from '../vtk/marks.ts';
import { kindNames } from './names.ts';
import { Scanner } from './read-arrays.ts';
import { readAttribute, type Section } from './read-fields.ts';
import { type Geometry, gridOf, readGeometry } from './read-geometry.ts';

const DEEPEST = 64;

export const read = (file: InputFile, reading: Reading): Promise<Data> => readDataset(Cursor.atText(file), reading, 0);

async function readDataset(cursor: Cursor, reading: Reading, depth: number): Promise<Data> {
  cursor.skipSpace();
  if (!/^# vtk DataFile/i.test(cursor.line() ?? ''))
    throw new Error("A legacy VTK file starts with '# vtk DataFile Version'.");
  const title = cursor.line();
  const encoding = cursor.word()?.toUpperCase();
  if (encoding !== 'ASCII' && encoding !== 'BINARY')
    throw cursor.error(`ASCII or BINARY must follow the title, ${quote(title)}.`);
  const scanner = new Scanner(cursor, reading, encoding === 'BINARY');
  if (cursor.skipSpace() === undefined) throw new Error('The file is truncated: nothing follows its header.');

  // A file of nothing but fields has no DATASET line.
  const kindName = cursor.accept('dataset') ? scanner.keyword() : kindNames.polydata;
  const kind = (Object.keys(kindNames) as SingleGrid['kind'][]).find((candidate) => kindNames[candidate] === kindName);
  const blocks = kindName === 'MULTIBLOCK' && depth < DEEPEST ? await readBlocks(scanner, depth) : undefined;
  if (!kind && !blocks)
    throw scanner.error(
      `The DATASET must be one of ${Object.values(kindNames).join(', ')}, MULTIBLOCK, not ${quote(kindName)}.`,
    );

  const geometry: Geometry = {};
  const fields: AnyField[] = [];
  let section: Section = { association: 'dataset', count: 0 };
  for (let keyword; (keyword = scanner.keyword()) !== (depth > 0 ? 'ENDCHILD' : undefined);) {
    if (keyword === undefined) throw new Error('The file is truncated: it ends within a block.');
    if (keyword === 'POINT_DATA' || keyword === 'CELL_DATA') {
      section = { association: keyword === 'POINT_DATA' ? 'point' : 'cell', count: scanner.count(keyword) };
      continue;
    }
    const found = (await readGeometry(scanner, keyword)) ?? (await readAttribute(scanner, keyword, section));
    if (!found)
      throw scanner.error(
        `${quote(keyword)} is not a keyword that can stand here. The array before it may be longer than it says.`,
      );
    if (Array.isArray(found)) fields.push(...found);
    else Object.assign(geometry, found);
  }
  return dataFromVtk(reading.scope, blocks ?? gridOf(reading, kind!, geometry), fields);
}

async function readBlocks(scanner: Scanner, depth: number): Promise<MultiblockGrid> {
  const { cursor, reading } = scanner;
  if (!cursor.accept('children')) throw scanner.error('CHILDREN is missing.');
  const blocks: MultiblockGrid['blocks'][number][] = [];
  for (let left = scanner.count('CHILDREN'); left > 0; left--) {
    if (!cursor.accept('child')) throw scanner.error('A CHILD is missing.');
    const name = /\[(.*)\]/.exec(cursor.line() ?? '')?.[1] ?? '';
    blocks.push(cursor.accept('endchild') ? { name } : { name, data: await readDataset(cursor, reading, depth + 1) });
  }
  return { kind: 'multiblock', blocks };
}
