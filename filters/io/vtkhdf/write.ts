// Writes VTKHDF, with every step of a series in one file.
import { affineOf } from '../../data/affine.ts';
import { isNumeric } from '../../data/build/fields.ts';
import type { Data } from '../../data/data.ts';
import {
  cellDimensionsOf,
  type CellList,
  isStructured,
  type MultiblockGrid,
  type Points,
  polyCellKinds,
  type PolyGrid,
  type SingleGrid,
  type StructuredGrid,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { worldPositions } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { toUnstructured } from '../assemble/convert.ts';
import { allFieldsOf } from '../assemble/fields.ts';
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
import { type Attributes, Sink } from './sink.ts';
import { nameFor } from './source.ts';

export function write(path: string, first: Data, saving: Saving): Promise<void> {
  const { scope } = saving;
  const times = first.times ?? [first.time];
  const sinks = new Map<string, Sink>();
  const outline = JSON.stringify(outlineOf(scope, first));

  return writeHdf5(saving.draft(path), async (file) => {
    const root = file.create_group('VTKHDF', true);
    /** The dataset's group is the root, unless it has a name. */
    const writeStepOf = async (name: string, data: Data, time: number | undefined): Promise<Group> => {
      const grid = storable(scope, data.grid as SingleGrid);
      const sink =
        sinks.get(name) ??
        new Sink(name ? root.create_group(name, true) : root, headerOf(grid), saving, time !== undefined);
      sinks.set(name, sink);
      await writeDataset(sink, { ...data, grid, time: undefined }, time);
      return sink.group;
    };
    let assembly: Group | undefined;
    if (first.grid.kind === 'multiblock') {
      sinks.set('', new Sink(root, { Type: 'MultiBlockDataSet' }, saving, false));
      await writeFields(sinks.get('')!, { ...first, time: undefined });
      assembly = root.create_group('Assembly', true);
    }

    for (const time of times) {
      const writeStep = async (data: Data): Promise<void> => {
        if (JSON.stringify(outlineOf(scope, data)) !== outline) {
          throw new Error('The steps differ in their grids or fields, which VTKHDF cannot hold. Save them as .pvd.');
        }
        let count = 0;
        if (data.grid.kind !== 'multiblock') await writeStepOf('', data, time);
        else
          await writeBlocks(data.grid, time === times[0] ? assembly : undefined, (block) =>
            writeStepOf(`Block_${count++}`, block, time),
          );
      };
      await (time === first.time ? writeStep(first) : saving.steps.borrow(time, writeStep));
      scope.release();
    }
    for (const sink of sinks.values()) sink.finish();
  });
}

/** Writes each dataset, and mirrors the tree of blocks in `node` if that is given. */
async function writeBlocks(
  { blocks }: MultiblockGrid,
  node: Group | undefined,
  writeLeaf: (data: Data) => Promise<Group>,
): Promise<void> {
  for (const [at, { name, data }] of blocks.entries()) {
    const usable = name && blocks.findIndex((other) => other.name === name) === at;
    const key = usable ? nameFor(name) : `${nameFor(name) || 'Block'}_${at}`;
    let owner: Group | undefined;
    if (data && data.grid.kind !== 'multiblock') {
      owner = await writeLeaf(data);
      node?.create_soft_link(owner.path, key);
    } else if (data && allFieldsOf(data).length > 0) {
      throw new Error(`VTKHDF cannot hold the fields of the nested multiblock '${name}'.`);
    } else {
      owner = node?.create_group(key, true);
      if (data) await writeBlocks(data.grid as MultiblockGrid, owner, writeLeaf);
    }
    if (node && !usable) owner!.create_attribute(BLOCK_NAME, name);
  }
}

/** What all steps must have in common. */
function outlineOf(scope: Scope, data: Data | undefined): unknown {
  if (!data) return null;
  const { grid } = data;
  if (grid.kind === 'multiblock') return grid.blocks.map((block) => outlineOf(scope, block.data));
  const fields = markedFields(scope, { ...data, time: undefined });
  return [
    headerOf(grid),
    fields.map((field) => [field.name, field.association, field.components, isNumeric(field) && field.column.type]),
  ];
}

/** VTK misreads extents that do not start at zero, and most structured grids that are flat. No point moves here. */
function storable(scope: Scope, grid: SingleGrid): SingleGrid {
  if (!isStructured(grid)) return grid;
  const [x, y, z] = grid.dimensions.map((length) => length > 1);
  if (!x || !(grid.kind === 'curvilinear' ? y && z : y || !z)) return toUnstructured(scope, grid);
  return { ...grid, start: [0, 0, 0], ...(grid.kind === 'image' && { origin: affineOf(grid).corner }) };
}

/** The attributes of a dataset's group, which all its steps share. */
function headerOf(grid: SingleGrid): Attributes {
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
      ...(onGrid ? sink.gridShape(grid, association === 'cell' ? cellDimensionsOf(grid) : undefined) : []),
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
    const first = await sink.append('Points', await positionsFor(sink, grid.points), [...sink.gridShape(grid), 3]);
    await sink.noteStep('PointOffsets', first);
  }
  for (const [axis, values] of grid.kind === 'rectilinear' ? grid.axes.entries() : []) {
    const name = `${'XYZ'[axis]}Coordinates`;
    await sink.noteStep(`${name}Offsets`, await sink.append(name, values, []));
  }
}

/** Any later step may need float64, and an array has one type. */
async function positionsFor(sink: Sink, points: Points): Promise<Float32Array | Float64Array> {
  const positions = await worldPositions(points);
  return sink.stepped && positions instanceof Float32Array ? Float64Array.from(positions) : positions;
}

const count = (value: number): BigInt64Array => BigInt64Array.of(BigInt(value));

async function writeMesh(sink: Sink, grid: PolyGrid | UnstructuredGrid): Promise<void> {
  const part = await sink.append('NumberOfPoints', count(grid.points.count), []);
  await sink.noteStep('PartOffsets', part);
  await sink.noteStep('NumberOfParts', 1);
  await sink.noteStep('PointOffsets', await sink.append('Points', await positionsFor(sink, grid.points), [3]));

  /** Gives the list's first cell and first id. */
  const writeList = async (folder: string, names: ListNames, cells: CellList, counted = true): Promise<number[]> => {
    const { ids, offsets: needed } = idsAndOffsets(sink.scope, cells);
    // In polydata, VTK finds a step by counting cells, and would overlook an empty one. A spare offset marks it.
    const offsets = folder && sink.stepped && cells.count === 0 ? Int32Array.of(0, 0) : needed;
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
