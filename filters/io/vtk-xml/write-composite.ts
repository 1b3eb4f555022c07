// Writes `.vtm` and `.pvd`: an index, and a folder of the same name for the files that it lists.
import type { Data } from '../../data/data.ts';
import type { MultiblockGrid } from '../../data/grids.ts';
import { beside, extensionOf, nameOf, withoutExtension } from '../files/paths.ts';
import type { Saving } from '../saving.ts';
import { markedFields } from '../vtk/marks.ts';
import { extensions } from './names.ts';
import { documentChunks, sectionTag, type Tag, tag } from './write-arrays.ts';
import { write as writeSerial } from './write.ts';

export const write = (path: string, data: Data, saving: Saving): Promise<void> =>
  (extensionOf(path) === '.pvd' ? writeCollection : writeMultiblock)(path, data, saving);

/** Writes a dataset into the index's folder, and gives its name as the index spells it. */
async function writeMember(index: string, label: string, data: Data, saving: Saving): Promise<string> {
  const stem = nameOf(withoutExtension(index)) || 'data';
  const { kind } = data.grid;
  const name = `${stem}/${stem}_${label}${kind === 'multiblock' ? '.vtm' : extensions[kind]}`;
  saving.makeFolder(beside(index, stem));
  await (kind === 'multiblock' ? writeMultiblock : writeSerial)(beside(index, name), data, saving);
  return name;
}

async function writeMultiblock(path: string, data: Data, saving: Saving): Promise<void> {
  let count = 0;
  const tagsOf = async ({ blocks }: MultiblockGrid): Promise<Tag[]> => {
    const tags: Tag[] = [];
    for (const [index, { name, data: block }] of blocks.entries()) {
      const attributes = { index, name: name || undefined };
      if (block?.grid.kind !== 'multiblock') {
        tags.push(
          tag('DataSet', { ...attributes, file: block && (await writeMember(path, String(count++), block, saving)) }),
        );
      } else if (block.fields.length > 0 || block.texts?.length) {
        throw new Error(`A .vtm file cannot hold the fields of the nested multiblock '${name}'.`);
      } else tags.push(tag('Block', attributes, await tagsOf(block.grid)));
    }
    return tags;
  };
  const whole: Data<MultiblockGrid> =
    data.grid.kind === 'multiblock'
      ? { ...data, grid: data.grid }
      : { grid: { kind: 'multiblock', blocks: [{ name: '', data }] }, fields: [] };
  const blocks = tag('vtkMultiBlockDataSet', {}, await tagsOf(whole.grid));
  const fields = markedFields(saving.scope, whole);
  await saving.write(
    path,
    documentChunks(fields.length > 0 ? [blocks, sectionTag('FieldData', fields)] : [blocks], { ascii: true }),
  );
}

async function writeCollection(path: string, first: Data, saving: Saving): Promise<void> {
  const times = first.times ?? [first.time ?? 0];
  const entries: Tag[] = [];
  for (const [step, timestep] of times.entries()) {
    // The `t` keeps these apart from the blocks of a .vtm with the same name.
    const label = `t${String(step).padStart(String(times.length - 1).length, '0')}`;
    const writeStep = (data: Data): Promise<string> => writeMember(path, label, { ...data, time: undefined }, saving);
    const file = await (timestep === (first.time ?? times[0])
      ? writeStep(first)
      : saving.steps.borrow(timestep, writeStep));
    entries.push(tag('DataSet', { timestep, part: 0, file }));
  }
  await saving.write(path, documentChunks([tag('Collection', {}, entries)], { ascii: true }));
}
