// Reads VTKHDF: every kind of grid, composites, and their steps.
import type { Data } from '../../data/data.ts';
import { cellDimensionsOf, type MultiblockGrid, triple } from '../../data/grids.ts';
import { asTriple, fromExtent } from '../assemble/grids.ts';
import { lookUp } from '../errors.ts';
import { attributesOf, type Group, groupIn, holdsText } from '../hdf5/library.ts';
import type { Reading } from '../reading.ts';
import type { StoredArray } from '../volume/arrays.ts';
import type { Lattice } from '../volume/lattice.ts';
import { type Axis, readVariable, type Variable } from '../volume/volume.ts';
import { inverse, kindNames, sectionNames } from '../vtk-xml/names.ts';
import { dataFromVtk, readVtkVolume } from '../vtk/marks.ts';
import { BLOCK_NAME } from './names.ts';
import { readMesh } from './read-mesh.ts';
import { marksOf, nameFrom, Source, timesOf } from './source.ts';

const DEEPEST = 64;

export async function readVtkHdf(root: Group, reading: Reading): Promise<Data> {
  const stored = await timesOf(root, reading);
  if (!stored?.length) return readGroup(new Source(root, reading, 0));
  const times = [...new Set(stored)].sort((a, b) => a - b);
  const time = times[await reading.stepAmong(times)];
  const data = await readGroup(new Source(root, reading, stored.lastIndexOf(time)));
  return { ...data, time, times: times.length > 1 ? times : undefined };
}

async function readGroup(source: Source): Promise<Data> {
  const attributes = attributesOf(source.group);
  // The first version of the format had no Type.
  const type = String(attributes.get('Type') ?? (attributes.has('WholeExtent') ? 'ImageData' : 'UnstructuredGrid'));
  const kind = lookUp(inverse(kindNames), type);
  if (kind === 'polydata' || kind === 'unstructured') return readMesh(source, kind);
  if (kind) return readStructured(source, kind);
  const assembly = groupIn(source.group, 'Assembly');
  if (!assembly) throw new Error(`VTKHDF files of the type ${type} are not supported.`);
  // A collection need not list its datasets in the assembly.
  const grid = await readBlocks(source, type === 'MultiBlockDataSet' ? assembly : source.group, 0);
  return dataFromVtk(source.reading.scope, grid, await source.datasetFields());
}

async function readBlocks(source: Source, parent: Group, depth: number): Promise<MultiblockGrid> {
  if (depth > DEEPEST) throw new Error('The blocks hold each other in a circle.');
  const blocks: MultiblockGrid['blocks'][number][] = [];
  for (const key of parent.keys()) {
    const group = groupIn(parent, key);
    if (!group || (parent === source.group && ['Assembly', 'FieldData', 'Steps'].includes(key))) continue;
    const attributes = attributesOf(group);
    const name = String(attributes.get(BLOCK_NAME) ?? nameFrom(key));
    const isLeaf = attributes.has('Type') && String(attributes.get('Type')) in inverse(kindNames);
    if (isLeaf) blocks.push({ name, data: await readGroup(new Source(group, source.reading, source.step)) });
    else if (group.keys().length === 0) blocks.push({ name });
    else blocks.push({ name, data: { grid: await readBlocks(source, group, depth + 1), fields: [] } });
  }
  return { kind: 'multiblock', blocks };
}

async function readStructured(source: Source, kind: Lattice['kind']): Promise<Data> {
  const { group, reading, steps } = source;
  const attributes = attributesOf(group);
  const numbers = (name: string, count: number): number[] | undefined => {
    const value = attributes.get(name);
    if (value === undefined || (typeof value !== 'string' && value.length === count))
      return value && [...(value as number[])];
    throw new Error(`The attribute ${name} must be ${count} numbers.`);
  };
  const [extent, sizes] = [numbers('WholeExtent', 6), numbers('Dimensions', 3)];
  if (!extent && !sizes) throw new Error('The attribute WholeExtent or Dimensions is missing.');
  const { dimensions, start } = extent ? fromExtent(extent) : { dimensions: asTriple(sizes!), start: asTriple([]) };

  /** An array has an axis for the step if there are steps, and may leave out flat axes. */
  const axesOf = (name: string, { shape }: StoredArray, lengths: readonly number[], step: number): Axis[] => {
    const lead = steps ? [step] : [];
    const rest = shape.slice(lead.length);
    const present = [[2, 1, 0], [1, 0], [2, 0], [2, 1], [0], [1], [2]].find(
      (axes) =>
        rest.length <= axes.length + 1 &&
        lengths.every((length, axis) => length === (axes.includes(axis) ? rest[axes.indexOf(axis)] : 1)),
    );
    if (!present || (steps && !(step >= 0 && step < shape[0]))) {
      throw new Error(
        `The array '${name}' has the shape (${shape.join(', ')}), which does not fit a grid of ${lengths.join(' × ')}.`,
      );
    }
    return [...lead, ...rest.map((_, at) => ('xyz'[present[at]] ?? 'c') as Axis)];
  };

  const variables: Variable[] = [];
  for (const association of ['point', 'cell'] as const) {
    const lengths = association === 'cell' ? cellDimensionsOf({ dimensions, start }) : dimensions;
    for (const { name, dataset, section } of source.datasetsOf(association)) {
      if (holdsText(dataset)) throw new Error(`Text on a structured grid, as in '${name}', is not supported.`);
      const array = source.array(name, section);
      const step = (await source.stepValue(`${sectionNames[association]}Offsets/${name}`)) ?? source.step;
      variables.push({
        ...marksOf(name, dataset, section),
        association,
        array,
        axes: axesOf(name, array, lengths, step),
      });
    }
  }

  let lattice: Lattice;
  if (kind === 'image') {
    const [origin, spacing] = [numbers('Origin', 3) ?? [], numbers('Spacing', 3) ?? []];
    lattice = {
      kind,
      dimensions,
      start,
      origin: asTriple(origin),
      spacing: asTriple(spacing, 1),
      direction: numbers('Direction', 9),
    };
  } else if (kind === 'rectilinear') {
    const axes: Float64Array[] = [];
    for (const [axis, name] of ['XCoordinates', 'YCoordinates', 'ZCoordinates'].entries()) {
      const column = await source.rows(name, (await source.stepValue(`${name}Offsets`)) ?? 0, dimensions[axis]);
      axes.push(Float64Array.from(column.view() as Float64Array, Number));
    }
    lattice = { kind, dimensions, start, axes: triple((axis) => axes[axis]) };
  } else {
    const array = source.array('Points');
    const axes = axesOf('Points', array, dimensions, (await source.stepValue('PointOffsets')) ?? source.step);
    lattice = { kind, dimensions, start, positions: (slices) => readVariable(reading, { array, axes }, slices) };
  }
  return readVtkVolume(reading, { lattice, variables, others: await source.datasetFields() });
}
