// Reads PLY: vertices, faces and edges, with their properties as fields.
import { idsFrom, uniformCells } from '../../data/build/cell-lists.ts';
import { vertexForEachPoint } from '../../data/build/cell-specs.ts';
import type { Data, Field } from '../../data/data.ts';
import type { CellList } from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { type AnyField, dataFromFile } from '../assemble/fields.ts';
import { polydataFromFile } from '../assemble/grids.ts';
import { IdLists } from '../assemble/id-lists.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { checkAvailable } from '../files/streams.ts';
import type { Reading } from '../reading.ts';
import { interleave, joinComponents } from '../table/points.ts';
import { type Element, readHeader } from './header.ts';
import { conventions } from './names.ts';
import { codeOf, valueReader } from './values.ts';

interface Rows {
  readonly fields: Field[];
  readonly cells: CellList;
}

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const { scope } = reading;
  const cursor = Cursor.atText(file);
  const { format, elements } = readHeader(cursor);
  if (elements.some(({ name }) => name === 'tristrips')) throw new Error("The element 'tristrips' is not supported.");
  const values = valueReader(cursor, format);
  // Lines are numbered before polygons, so the fields of faces start with a zero for each edge.
  const edgeCount = elements.find(({ name }) => name === 'edge')?.count ?? 0;
  checkAvailable(
    cursor,
    elements.reduce((sum, { count, properties }) => sum + count * (properties.length || 1), 0),
  );
  const found = new Map<string, Rows>();
  for (const element of elements) {
    const lead = element.name === 'face' ? edgeCount : 0;
    found.set(
      element.name,
      await reading.within(`In the element '${element.name}'`, () => readRows(scope, element, values.next, lead)),
    );
  }
  if (values.hasMore()) throw new Error('There are more values than the header lists.');

  const [vertex, face, edge] = ['vertex', 'face', 'edge'].map((name) => found.get(name));
  const axes = take(vertex?.fields, ['x', 'y', 'z']) ?? take(vertex?.fields, ['x', 'y']);
  if (!axes) throw new Error("It has no element 'vertex' with the properties x and y.");
  const points = pointsFrom(scope, interleave(scope, axes, 3));
  const ends = take(edge?.fields, ['vertex1', 'vertex2']);
  const lines = ends && uniformCells('edges', idsFrom(scope, 'edges', interleave(scope, ends, 2)), 2);
  const polygons = face?.cells;
  const cells =
    polygons?.count || lines?.count ? { lines, polygons } : { vertices: vertexForEachPoint(scope, points.count) };
  const fields = [vertex, polygons?.count ? face : undefined].flatMap((rows) => joined(scope, rows?.fields ?? []));
  return dataFromFile(polydataFromFile(scope, points, cells), fields);
}

const isIndex = (value: number): boolean => value >= 0 && value === (value | 0);

/** Removes the fields with these names, if all are there. */
function take(fields: Field[] = [], names: readonly string[]): Field[] | undefined {
  const taken = names.flatMap((name) => fields.find((field) => field.name === name) ?? []);
  if (taken.length < names.length) return undefined;
  for (const field of taken) fields.splice(fields.indexOf(field), 1);
  return taken;
}

function joined(scope: Scope, fields: Field[]): AnyField[] {
  const usual = conventions.flatMap(({ properties, ...marks }) => {
    const parts = take(fields, properties);
    return parts
      ? { ...parts[0], ...marks, components: parts.length, column: interleave(scope, parts, parts.length) }
      : [];
  });
  return [...usual, ...joinComponents(scope, fields, '_')];
}

function readRows(
  scope: Scope,
  { name: element, count, properties }: Element,
  next: (code: number) => number,
  lead: number,
): Rows {
  const lists = new IdLists();
  const fields: Field[] = [];
  const plan = properties.map(({ name, type, lengthType }) => {
    const column = lengthType ? undefined : scope.zeros(type, lead + count);
    if (column) fields.push({ name, association: element === 'face' ? 'cell' : 'point', components: 1, column });
    return {
      code: codeOf(type),
      lengthCode: lengthType ? codeOf(lengthType) : 0,
      whole: !type.startsWith('float'),
      values: column?.write().subarray(lead),
      isCell: /^vertex_ind(ex|ices)$/.test(name),
    };
  });
  const readRow = (row: number): void => {
    for (let at = 0; at < plan.length; at++) {
      const { code, lengthCode, whole, values, isCell } = plan[at];
      const value = next(values ? code : lengthCode);
      if (values) values[row] = value;
      if (values ? whole && values[row] !== value : !isIndex(value))
        throw new Error(`${value} does not fit its type, in row ${row}.`);
      if (values) continue;
      for (let left = value; left > 0; left--) {
        const id = next(code);
        if (!isCell) continue;
        if (!isIndex(id)) throw new Error(`${id} is not a valid index, in row ${row}.`);
        lists.add(id);
      }
      if (isCell) lists.endCell();
    }
  };
  for (let row = 0; row < count; row++) readRow(row);
  if (element === 'face' && lists.count !== count) throw new Error("It needs one list 'vertex_indices'.");
  return { fields, cells: lists.finish(scope) };
}
