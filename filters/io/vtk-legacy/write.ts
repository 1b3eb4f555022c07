// Writes legacy files as version 4.2, the last that every program reads.
import { startsOf } from '../../data/build/cell-lists.ts';
import { isNumeric } from '../../data/build/fields.ts';
import type { Data, Field } from '../../data/data.ts';
import {
  cellCountOf,
  type CellList,
  isStructured,
  pointCountOf,
  polyCellKinds,
  type SingleGrid,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { worldPositions } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { elementTypeOf, type TypedArray } from '../../worklet/element-types.ts';
import { isAxisAligned, toCurvilinear } from '../assemble/convert.ts';
import type { AnyField } from '../assemble/fields.ts';
import { extentOf } from '../assemble/grids.ts';
import { IdLists, idsOf } from '../assemble/id-lists.ts';
import { bigEndianChunks } from '../files/binary.ts';
import { encodeText } from '../files/bytes.ts';
import { textChunks } from '../files/text-writer.ts';
import type { Saving } from '../saving.ts';
import { faceStream, facesOf } from '../vtk/face-streams.ts';
import { markedFields } from '../vtk/marks.ts';
import { encodeWord, kindNames, polyCellNames, roleNames, typeNames } from './names.ts';

/** A line, an array of numbers, or an array of strings. */
type Part = string | TypedArray | readonly string[];

export async function write(path: string, data: Data, saving: Saving): Promise<void> {
  const { scope, options } = saving;
  if (data.grid.kind === 'multiblock')
    throw new Error('A .vtk file holds one grid, and this is a multiblock. Save it as .vtm.');
  // The format has no direction.
  const grid = data.grid.kind === 'image' && !isAxisAligned(data.grid) ? toCurvilinear(scope, data.grid) : data.grid;
  const { dataset = [], point, cell } = Object.groupBy(markedFields(scope, data), (field) => field.association);
  const parts: Part[] = [
    '# vtk DataFile Version 4.2',
    'Written by Isoflux',
    options.ascii ? 'ASCII' : 'BINARY',
    `DATASET ${kindNames[grid.kind]}`,
    ...fieldBlock(dataset),
    ...(await geometryParts(scope, grid)),
    ...(point ? [`POINT_DATA ${pointCountOf(grid)}`, ...attributeParts(point)] : []),
    ...(cell ? [`CELL_DATA ${cellCountOf(grid)}`, ...attributeParts(cell)] : []),
  ];
  await saving.write(path, chunksOf(parts, !!options.ascii));
}

function* chunksOf(parts: readonly Part[], ascii: boolean): Generator<string | Uint8Array> {
  for (const part of parts) {
    if (typeof part === 'string') yield `${part}\n`;
    else if (ArrayBuffer.isView(part)) yield* ascii ? textChunks(part, 9) : bigEndianChunks(part);
    else yield ascii ? part.map((text) => `${encodeWord(text)}\n`).join('') : Uint8Array.from(part.flatMap(withLength));
    if (typeof part !== 'string' && !ascii) yield '\n';
  }
}

/** The top two bits say how many bytes the length takes. */
function withLength(text: string): number[] {
  const bytes = encodeText(text);
  const { length } = bytes;
  return [...(length < 64 ? [0xc0 | length] : [0x40 | (length >> 24), length >> 16, length >> 8, length]), ...bytes];
}

const typeOf = (values: TypedArray): string => typeNames[elementTypeOf(values)!];

async function geometryParts(scope: Scope, grid: SingleGrid): Promise<Part[]> {
  const parts: Part[] = [];
  if (isStructured(grid))
    parts.push(
      grid.start.some(Boolean) ? `EXTENT ${extentOf(grid).join(' ')}` : `DIMENSIONS ${grid.dimensions.join(' ')}`,
    );
  if (grid.kind === 'image') return [...parts, `SPACING ${grid.spacing.join(' ')}`, `ORIGIN ${grid.origin.join(' ')}`];
  if (grid.kind === 'rectilinear') {
    return [
      ...parts,
      ...grid.axes.flatMap((values, axis) => [`${'XYZ'[axis]}_COORDINATES ${values.length} double`, values]),
    ];
  }
  const positions = await worldPositions(grid.points);
  parts.push(`POINTS ${grid.points.count} ${typeOf(positions)}`, positions);
  if (grid.kind === 'polydata') {
    for (const kind of polyCellKinds) if (grid[kind]) parts.push(...cellParts(scope, polyCellNames[kind], grid[kind]));
  } else if (grid.kind === 'unstructured' && grid.cells.count > 0) {
    const types = scope.allocate('int32', grid.cells.count).write();
    if (typeof grid.types === 'number') types.fill(grid.types);
    else types.set(grid.types.view());
    parts.push(...cellParts(scope, 'CELLS', withFaceStreams(scope, grid)), `CELL_TYPES ${types.length}`, types);
  }
  return parts;
}

function cellParts(scope: Scope, keyword: string, cells: CellList): Part[] {
  const [ids, startOf] = [cells.connectivity.view(), startsOf(cells)];
  const packed = scope.allocate('int32', cells.count + startOf(cells.count)).write();
  for (let cell = 0, from = 0, to = 0; cell < cells.count; cell++) {
    const end = startOf(cell + 1);
    packed[to++] = end - from;
    while (from < end) packed[to++] = ids[from++];
  }
  return [`${keyword} ${cells.count} ${packed.length}`, packed];
}

function withFaceStreams(scope: Scope, { cells, polyhedra }: UnstructuredGrid): CellList {
  if (!polyhedra) return cells;
  const [pointsOf, cellFaces] = [idsOf(cells), facesOf(polyhedra)];
  const lists = new IdLists();
  for (let cell = 0; cell < cells.count; cell++) {
    const faces = cellFaces(cell);
    lists.addCell(faces.length > 0 ? faceStream(faces) : pointsOf(cell));
  }
  return lists.finish(scope);
}

/** VTK reads only the first attribute of each kind by default, so all other fields go into a FIELD block. */
function attributeParts(fields: readonly AnyField[]): Part[] {
  const numeric = fields.filter(isNumeric);
  const active = numeric.filter((field) => field.role && field === numeric.find(({ role }) => role === field.role));
  const others = fields.filter((field) => !active.includes(field as Field));
  return [...active.flatMap((field) => [attributeLine(field), ...valueParts(field)]), ...fieldBlock(others)];
}

function attributeLine({ name, role, components, column }: Field): string {
  const start = `${roleNames[role!]}${role === 'tensors' && components === 6 ? '6' : ''} ${encodeWord(name)}`;
  const type = typeNames[column.type];
  if (role === 'scalars') return `${start} ${type} ${components}\nLOOKUP_TABLE default`;
  return role === 'textureCoordinates' ? `${start} ${components} ${type}` : `${start} ${type}`;
}

function fieldBlock(fields: readonly AnyField[]): Part[] {
  const arrays = fields.flatMap((field): Part[] => {
    const [{ length }, type] = isNumeric(field)
      ? [field.column, typeNames[field.column.type]]
      : [field.values, 'string'];
    // As they are, these two names would be taken for keywords.
    const name = encodeWord(field.name).replace(
      /^(?=metadata|NULL_ARRAY)./i,
      (letter) => `%${letter.charCodeAt(0).toString(16)}`,
    );
    return [
      `${name} ${field.components} ${length / field.components} ${type}`,
      ...(isNumeric(field) ? valueParts(field) : [field.values]),
    ];
  });
  return fields.length > 0 ? [`FIELD FieldData ${fields.length}`, ...arrays] : [];
}

function valueParts({ column, componentNames, units }: Field): Part[] {
  const lines = [
    ...(componentNames ? ['COMPONENT_NAMES', ...componentNames.map(encodeWord)] : []),
    ...(units ? ['INFORMATION 1', 'NAME UNITS_LABEL LOCATION vtkDataArray', `DATA ${encodeWord(units)}`] : []),
  ];
  return lines.length > 0 ? [column.view(), 'METADATA', ...lines, ''] : [column.view()];
}
