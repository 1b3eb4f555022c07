// Writes polydata as PLY, with the numeric fields of its points and faces.
import { startsOf } from '../../data/build/cell-lists.ts';
import type { Data, Field } from '../../data/data.ts';
import { worldPositions } from '../../data/points.ts';
import { elementTypeOf, type TypedArray } from '../../worklet/element-types.ts';
import { Growing, IdLists } from '../assemble/id-lists.ts';
import { dataViewOf } from '../files/bytes.ts';
import { SPACE, TextWriter } from '../files/text-writer.ts';
import { asSurface, eachCell, eachStripTriangle, segmentsOf } from '../mesh/surface.ts';
import type { Saving } from '../saving.ts';
import { encodeWord } from '../vtk-legacy/names.ts';
import { conventions, type PlyType, typeNames } from './names.ts';
import { codeOf, putValue } from './values.ts';

/** Properties that lie side by side in one array. */
interface Group {
  readonly names: readonly string[];
  readonly values: TypedArray;
}

interface Element {
  readonly name: string;
  readonly count: number;
  readonly groups: readonly Group[];
  /** For faces: their points, and the cell that each comes from. */
  readonly list?: { ids: Uint32Array; startOf: (row: number) => number; longest: number; sources: Uint32Array };
}

const ROWS = 4096;

export async function write(path: string, given: Data, saving: Saving): Promise<void> {
  const data = asSurface(given, 'PLY');
  const [faces, sources] = [new IdLists(), new Growing(Uint32Array)];
  let longest = 3;
  eachCell(data, 'polygons', (ids, start, end, cell) => {
    for (let at = start; at < end; at++) faces.add(ids[at]);
    faces.endCell();
    sources.push(cell);
    longest = Math.max(longest, end - start);
  });
  eachStripTriangle(data, (corners, cell) => {
    faces.addCell(corners);
    sources.push(cell);
  });
  const cells = faces.finish(saving.scope);
  const list = { ids: cells.connectivity.view(), startOf: startsOf(cells), longest, sources: sources.values };
  const segments = segmentsOf(data);
  const groupsOf = (association: string): Group[] =>
    data.fields.filter((field) => field.association === association).map(groupOf);

  const { points } = data.grid;
  const elements: Element[] = [
    {
      name: 'vertex',
      count: points.count,
      groups: [{ names: ['x', 'y', 'z'], values: await worldPositions(points) }, ...groupsOf('point')],
    },
    { name: 'face', count: cells.count, groups: groupsOf('cell'), list },
  ];
  if (segments.length > 0) {
    elements.push({
      name: 'edge',
      count: segments.length / 2,
      groups: [{ names: ['vertex1', 'vertex2'], values: new Int32Array(segments) }],
    });
  }
  await saving.write(path, chunksOf(elements, !!saving.options.ascii));
}

function groupOf({ name, role, components, column }: Field): Group {
  let values: TypedArray = column.view();
  if (column.type.endsWith('int64')) {
    values = Float64Array.from(values as BigInt64Array, Number);
    if (!values.every(Number.isSafeInteger)) throw new Error(`PLY cannot hold the 64-bit integers of '${name}'.`);
  }
  const usual = conventions.find(
    (usage) => usage.properties.length === components && (usage.role ? usage.role === role : usage.name === name),
  );
  const stem = encodeWord(name).replace(/^[xyz]$/, '$&_');
  const names = components === 1 ? [stem] : Array.from({ length: components }, (_, at) => `${stem}_${at}`);
  return { names: usual?.properties ?? names, values };
}

const typeOf = ({ values }: Group): PlyType => elementTypeOf(values) as PlyType;
const lengthTypeOf = ({ longest }: NonNullable<Element['list']>): PlyType => (longest > 255 ? 'int32' : 'uint8');

function* chunksOf(elements: readonly Element[], ascii: boolean): Generator<string | Uint8Array> {
  const lines = elements.flatMap(({ name, count, groups, list }) => [
    `element ${name} ${count}`,
    ...(list ? [`property list ${typeNames[lengthTypeOf(list)]} int vertex_indices`] : []),
    ...groups.flatMap((group) => group.names.map((property) => `property ${typeNames[typeOf(group)]} ${property}`)),
  ]);
  yield ['ply', `format ${ascii ? 'ascii' : 'binary_little_endian'} 1.0`, ...lines, 'end_header\n'].join('\n');
  for (const element of elements) {
    if (ascii) yield* textRows(element);
    for (let first = 0; !ascii && first < element.count; first += ROWS) {
      yield binaryRows(element, first, Math.min(first + ROWS, element.count));
    }
  }
}

function textRows({ count, groups, list }: Element): Generator<Uint8Array> {
  const writer = new TextWriter();
  return writer.rows(count, (row) => {
    if (list) {
      writer.number(list.startOf(row + 1) - list.startOf(row), SPACE);
      writer.values(list.ids, list.startOf(row), list.startOf(row + 1), SPACE);
    }
    const item = list ? list.sources[row] : row;
    for (const { names, values } of groups)
      writer.values(values, item * names.length, (item + 1) * names.length, SPACE);
    writer.endLine();
  });
}

function binaryRows({ groups, list }: Element, first: number, end: number): Uint8Array {
  const rowSize = groups.reduce((sum, { names, values }) => sum + names.length * values.BYTES_PER_ELEMENT, 4);
  const bytes = new Uint8Array(rowSize * (end - first) + (list ? 4 * (list.startOf(end) - list.startOf(first)) : 0));
  const view = dataViewOf(bytes);
  const plan = groups.map((group) => ({
    code: codeOf(typeOf(group)),
    length: group.names.length,
    values: group.values as Float64Array,
  }));
  const [lengthCode, idCode] = [codeOf(list ? lengthTypeOf(list) : 'uint8'), codeOf('int32')];
  let to = 0;
  for (let row = first; row < end; row++) {
    if (list) {
      const stop = list.startOf(row + 1);
      to = putValue(view, to, lengthCode, stop - list.startOf(row));
      for (let at = list.startOf(row); at < stop; at++) to = putValue(view, to, idCode, list.ids[at]);
    }
    const item = list ? list.sources[row] : row;
    for (const { code, length, values } of plan) {
      for (let at = item * length; at < (item + 1) * length; at++) to = putValue(view, to, code, values[at]);
    }
  }
  return bytes.subarray(0, to);
}
