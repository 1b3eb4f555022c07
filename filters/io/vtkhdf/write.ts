// Writes VTKHDF, with every step of a series in one file.
import { isNumeric } from '../../data/build/fields.ts';
import type { Data } from '../../data/data.ts';
import {
  cellDimensionsOf,
  type CellList,
  isStructured,
  type MultiblockGrid,
  polyCellKinds,
  type PolyGrid,
  type SingleGrid,
  type StructuredGrid,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { worldPositions } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { extentOf } from '../assemble/grids.ts';
import { idsAndOffsets } from '../assemble/id-lists.ts';
import { type Group, writeHdf5 } from '../hdf5/library.ts';
import type { Saving } from '../saving.ts';
import { kindNames, roleNames, sectionNames } from '../vtk-xml/names.ts';
import { markedFields } from '../vtk/marks.ts';
import {
  BLOCK_NAME,
  cellNames,
  COMPONENT_NAMES,
  type ListNames,
  polyCellNames,
  polyhedronNames,
  UNITS,
} from './names.ts';
import { Sink } from './sink.ts';
import { nameFor } from './source.ts';

export function write(path: string, first: Data, saving: Saving): Promise<void> {
  const times = first.times ?? (first.time === undefined ? [undefined] : [first.time]);
  const sinks = new Map<string, Sink>();
  const outlineOf = (data: Data | undefined): unknown =>
    data?.grid.kind === 'multiblock'
      ? data.grid.blocks.map((block) => outlineOf(block.data))
      : data && [
          headerOf(data.grid),
          'points' in data.grid && (!!data.grid.points.exact || data.grid.points.origin.some(Boolean)),
          markedFields(saving.scope, data).map((field) => [
            field.name,
            field.association,
            field.components,
            isNumeric(field) && field.column.type,
          ]),
        ];
  const outline = JSON.stringify(outlineOf({ ...first, time: undefined }));

  return writeHdf5(saving.draft(path), async (file) => {
    const root = file.create_group('VTKHDF', true);
    const sinkFor = (name: string, grid?: SingleGrid): Sink => {
      if (!sinks.has(name))
        sinks.set(
          name,
          new Sink(name ? root.create_group(name, true) : root, headerOf(grid), saving, times[0] !== undefined),
        );
      return sinks.get(name)!;
    };
    for (const time of times) {
      const writeStep = async (given: Data): Promise<void> => {
        const data = { ...given, time: undefined };
        if (JSON.stringify(outlineOf(data)) !== outline) {
          throw new Error('The steps differ in their grids or fields, which VTKHDF cannot hold. Save them as .pvd.');
        }
        if (data.grid.kind !== 'multiblock')
          return writeDataset(sinkFor('', data.grid), data as Data<SingleGrid>, time);
        const top = sinkFor('');
        if (time === times[0]) await writeFields(top.withoutSteps(), data);
        let count = 0;
        const writeBlocks = async ({ blocks }: MultiblockGrid, node: Group | undefined): Promise<void> => {
          for (const [at, { name, data: block }] of blocks.entries()) {
            const usable = name && blocks.findIndex((other) => other.name === name) === at;
            const key = usable ? nameFor(name) : `${nameFor(name) || 'Block'}_${at}`;
            let owner: Group | undefined;
            if (block && block.grid.kind !== 'multiblock') {
              const sink = sinkFor(`Block_${count++}`, block.grid);
              await writeDataset(sink, { ...block, time: undefined } as Data<SingleGrid>, time);
              node?.create_soft_link(sink.group.path, key);
              owner = sink.group;
            } else {
              if (block?.fields.length || block?.texts?.length)
                throw new Error(`VTKHDF cannot hold the fields of the nested multiblock '${name}'.`);
              owner = node?.create_group(key, true);
              if (block) await writeBlocks(block.grid as MultiblockGrid, owner);
            }
            if (node && !usable) owner!.create_attribute(BLOCK_NAME, name);
          }
        };
        await writeBlocks(data.grid, time === times[0] ? root.create_group('Assembly', true) : undefined);
      };
      await (time === first.time ? writeStep(first) : saving.steps.borrow(time, writeStep));
      saving.scope.release();
    }
    for (const sink of sinks.values()) sink.finish();
  });
}

/** The attributes of a dataset's group, which all its steps share. */
function headerOf(grid: SingleGrid | undefined): Sink['header'] {
  if (!grid) return { Type: 'MultiBlockDataSet' };
  const header = { Type: kindNames[grid.kind] };
  if (!isStructured(grid)) return header;
  const WholeExtent = Int32Array.from(extentOf(grid));
  if (grid.kind !== 'image') return { ...header, WholeExtent, Dimensions: Int32Array.from(grid.dimensions) };
  const [Origin, Spacing, Direction] = [grid.origin, grid.spacing, grid.direction].map((numbers) =>
    Float64Array.from(numbers),
  );
  return { ...header, WholeExtent, Origin, Spacing, Direction };
}

async function writeDataset(sink: Sink, data: Data<SingleGrid>, time: number | undefined): Promise<void> {
  const { grid } = data;
  await (isStructured(grid) ? writeStructured(sink, grid) : writeMesh(sink, grid));
  await writeFields(sink, data);
  if (time !== undefined) await sink.append('Steps/Values', Float64Array.of(time), []);
}

async function writeFields(sink: Sink, data: Data): Promise<void> {
  const { grid } = data;
  for (const field of markedFields(sink.scope, data)) {
    const { association, components } = field;
    const [section, name] = [sectionNames[association], nameFor(field.name)];
    const onGrid = isStructured(grid) && association !== 'dataset';
    if (onGrid && !isNumeric(field))
      throw new Error(`VTKHDF cannot hold text on a structured grid, as in '${field.name}'.`);
    const shape = [
      ...(onGrid ? sink.gridShape(association === 'cell' ? cellDimensionsOf(grid) : grid.dimensions) : []),
      ...(components > 1 ? [components] : []),
    ];
    const values = isNumeric(field) ? field.column.view() : field.values;
    const marks = isNumeric(field)
      ? {
          Attribute: field.role && roleNames[field.role],
          [UNITS]: field.units,
          [COMPONENT_NAMES]: field.componentNames,
        }
      : {};
    await sink.noteStep(`${section}Offsets/${name}`, await sink.append(`${section}/${name}`, values, shape, marks));
    if (association === 'dataset')
      await sink.noteStep(`FieldDataSizes/${name}`, components, values.length / components);
  }
}

async function writeStructured(sink: Sink, grid: StructuredGrid): Promise<void> {
  if (grid.kind === 'curvilinear') {
    const first = await sink.append('Points', await worldPositions(grid.points), [
      ...sink.gridShape(grid.dimensions),
      3,
    ]);
    await sink.noteStep('PointOffsets', first);
  }
  for (const [axis, values] of grid.kind === 'rectilinear' ? grid.axes.entries() : []) {
    const name = `${'XYZ'[axis]}Coordinates`;
    await sink.noteStep(`${name}Offsets`, await sink.append(name, values, []));
  }
}

const count = (value: number): BigInt64Array => BigInt64Array.of(BigInt(value));

async function writeMesh(sink: Sink, grid: PolyGrid | UnstructuredGrid): Promise<void> {
  const part = await sink.append('NumberOfPoints', count(grid.points.count), []);
  await sink.noteStep('PartOffsets', part);
  await sink.noteStep('NumberOfParts', 1);
  await sink.noteStep('PointOffsets', await sink.append('Points', await worldPositions(grid.points), [3]));

  /** Gives the list's first cell and first id. */
  const writeList = async (folder: string, names: ListNames, cells: CellList, counted = true): Promise<number[]> => {
    const { ids, offsets } = idsAndOffsets(sink.scope, cells);
    if (counted) await sink.append(folder + names.count, count(cells.count), []);
    await sink.append(folder + names.idCount, count(ids.length), []);
    return [
      (await sink.append(folder + names.offsets, offsets, [])) - part,
      await sink.append(folder + names.ids, ids, []),
    ];
  };
  const starts: number[][] = [];
  if (grid.kind === 'polydata') {
    for (const kind of polyCellKinds)
      starts.push(await writeList(`${polyCellNames[kind]}/`, cellNames, grid[kind] ?? noCells(sink.scope)));
  } else {
    const { cells, types, polyhedra } = grid;
    starts.push(await writeList('', cellNames, cells));
    await sink.append('Types', typeof types === 'number' ? new Uint8Array(cells.count).fill(types) : types.view(), []);
    if (part > 0 && !polyhedra === sink.has(polyhedronNames.faces.ids))
      throw new Error('Only some of the steps have polyhedra. Save them as .pvd.');
    for (const key of polyhedra ? (['faces', 'cellFaces'] as const) : []) {
      const names = polyhedronNames[key];
      const [firstCell, firstId] = await writeList('', names, polyhedra![key], key === 'faces');
      if (key === 'faces') await sink.noteStep(names.firstCell, firstCell);
      await sink.noteStep(names.firstId, firstId);
    }
  }
  await sink.noteStep(cellNames.firstCell, ...starts.map(([cell]) => cell));
  await sink.noteStep(cellNames.firstId, ...starts.map(([, id]) => id));
}

const noCells = (scope: Scope): CellList => ({ count: 0, connectivity: scope.zeros('uint32', 0), size: 1 });
