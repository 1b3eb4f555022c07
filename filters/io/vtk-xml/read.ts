// Reads VTK's XML files: serial, parallel and composite.
import type { Data } from '../../data/data.ts';
import { cellCountOf, type MultiblockGrid, pointCountOf, type SingleGrid } from '../../data/grids.ts';
import { allFieldsOf } from '../assemble/fields.ts';
import { joinPieces } from '../assemble/pieces.ts';
import { lookUp } from '../errors.ts';
import type { InputFile } from '../files/file-system.ts';
import { parseNumbers } from '../files/text.ts';
import type { Reading } from '../reading.ts';
import { readSeries } from '../series/series.ts';
import { dataFromVtk } from '../vtk/marks.ts';
import { childOf, childrenOf, type Element, parseDocument, required } from './document.ts';
import { inverse, kindNames, roleNames, sectionNames } from './names.ts';
import { ArrayReader } from './read-arrays.ts';
import { readImagePart, readPieceGrid } from './read-piece.ts';

const kinds = inverse(kindNames);
const composites = [
  'vtkMultiBlockDataSet',
  'vtkMultiPieceDataSet',
  'vtkPartitionedDataSet',
  'vtkPartitionedDataSetCollection',
];

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const root = parseDocument(file);
  const type = root.attributes.type ?? root.children[0]?.name ?? '';
  const dataset = required(childOf(root, type), `<${type}>`);
  const arrays = new ArrayReader(file, root, reading);

  const kind = lookUp(kinds, type);
  if (kind) return readSerial(kind, arrays, dataset, Number.parseFloat(root.attributes.version ?? '0'));
  if (type.startsWith('P') && lookUp(kinds, type.slice(1))) return readParallel(dataset, reading);
  if (type === 'Collection') return readCollection(dataset, reading);
  if (!composites.includes(type)) throw new Error(`VTK files of the type ${type} are not supported.`);
  const fields = [...(await arrays.fields(root, 'dataset')), ...(await arrays.fields(dataset, 'dataset'))];
  return dataFromVtk(reading.scope, await readBlocks(dataset, reading), fields);
}

async function readSerial(
  kind: SingleGrid['kind'],
  arrays: ArrayReader,
  dataset: Element,
  version: number,
): Promise<Data> {
  const { reading } = arrays;
  const times = parseNumbers('TimeValues', dataset.attributes.TimeValues ?? '');
  if (times.length > 0) arrays.step = await reading.stepAmong(times);

  const elements = childrenOf(dataset, 'Piece');
  const pieces: Data[] = [];
  const shared = await arrays.fields(dataset, 'dataset');
  const partly = kind === 'image' && elements.length === 1 && (reading.reshapes || reading.job.region);
  const part = partly && (await readImagePart({ arrays, version, dataset, piece: elements[0] }, shared));
  if (part) pieces.push(part);
  for (const piece of part ? [] : elements.length > 0 ? elements : [dataset]) {
    const grid = await readPieceGrid(kind, { arrays, version, dataset, piece });
    const point = await arrays.fields(piece, 'point', pointCountOf(grid));
    const cell = await arrays.fields(piece, 'cell', cellCountOf(grid));
    const own = piece === dataset ? [] : await arrays.fields(piece, 'dataset');
    pieces.push(dataFromVtk(reading.scope, grid, [...point, ...cell, ...shared, ...own]));
  }
  const data = joinPieces(reading, pieces);
  return arrays.step === undefined ? data : { ...data, times, time: times[arrays.step] };
}

async function readParallel(dataset: Element, reading: Reading): Promise<Data> {
  const pieces: Data[] = [];
  for (const { attributes } of childrenOf(dataset, 'Piece'))
    pieces.push(await reading.other(required(attributes.Source, "A piece's Source"), { options: {} }));
  if (pieces.length === 0) throw new Error('It lists no pieces.');
  const data = joinPieces(reading, pieces);

  // Often only the parallel file says which fields are active.
  const roles = Object.entries(inverse(roleNames));
  const marked = allFieldsOf(data).map((field) => {
    const marks = childOf(dataset, `P${sectionNames[field.association]}`)?.attributes;
    const role = roles.find(([mark]) => marks?.[mark] === field.name)?.[1];
    return role ? { ...field, role } : field;
  });
  return { ...data, ...dataFromVtk(reading.scope, data.grid, marked) };
}

async function readBlocks(parent: Element, reading: Reading): Promise<MultiblockGrid> {
  const blocks: MultiblockGrid['blocks'][number][] = [];
  for (const child of parent.children) {
    const { name = '', file } = child.attributes;
    if (child.name === 'DataSet') blocks.push(file ? { name, data: await reading.other(file) } : { name });
    else if (['Block', 'Piece', 'Partitions'].includes(child.name))
      blocks.push({ name, data: { grid: await readBlocks(child, reading), fields: [] } });
  }
  return { kind: 'multiblock', blocks };
}

function readCollection(collection: Element, reading: Reading): Promise<Data> {
  const entries = childrenOf(collection, 'DataSet').map(({ attributes: { timestep, file, name, group } }) => ({
    time: timestep ? parseNumbers('timestep', timestep, 1)[0] : undefined,
    file: required(file, "A DataSet's file"),
    name: name || group,
  }));
  return readSeries(entries, reading);
}
