// Reads the grid of a legacy file. Its parts may come in any order.
import { cellsWithOffsets } from '../../data/build/cell-lists.ts';
import { type PolyCells, typesOf } from '../../data/build/cells.ts';
import { curvilinearGrid, rectilinearGrid } from '../../data/build/structured.ts';
import { CellType } from '../../data/cell-types.ts';
import {
  type CellList,
  polyCellKinds,
  type SingleGrid,
  type Triple,
  triple,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import { asTriple, fromExtent, imageFromFile, polydataFromFile, unstructuredFromFile } from '../assemble/grids.ts';
import { IdLists, idsOf } from '../assemble/id-lists.ts';
import { unreadCells, unreadMesh, unreadPoints } from '../assemble/outline.ts';
import type { Reading } from '../reading.ts';
import { facesOf, fromFaceStreams } from '../vtk/face-streams.ts';
import { polyCellNames } from './names.ts';
import type { Scanner } from './read-arrays.ts';

export interface Geometry extends PolyCells {
  dimensions?: Triple;
  start?: Triple;
  origin?: Triple;
  spacing?: Triple;
  direction?: number[];
  x?: Column;
  y?: Column;
  z?: Column;
  positions?: Column;
  cells?: CellList;
  types?: Column;
}

/** Gives undefined for a keyword that is not about the grid. */
export async function readGeometry(scanner: Scanner, keyword: string): Promise<Geometry | undefined> {
  const readArray = async (components: number): Promise<Column> => {
    const count = scanner.count(keyword);
    const column = await scanner.reading.within(`In ${keyword}`, () =>
      scanner[keyword === 'POINTS' ? 'bulk' : 'column'](scanner.type(), components * count),
    );
    scanner.metadata(components);
    return column;
  };
  const cellKind = polyCellKinds.find((kind) => polyCellNames[kind] === keyword);
  if (cellKind || keyword === 'CELLS')
    return { [cellKind ?? 'cells']: await scanner.reading.within(`In ${keyword}`, () => readCells(scanner)) };
  if (/^[XYZ]_COORDINATES$/.test(keyword)) return { [keyword[0].toLowerCase()]: await readArray(1) };
  switch (keyword) {
    case 'DIMENSIONS':
      return { dimensions: asTriple(scanner.numbers(keyword, 3)) };
    case 'EXTENT':
      return fromExtent(scanner.numbers(keyword, 6));
    case 'ORIGIN':
      return { origin: asTriple(scanner.numbers(keyword, 3)) };
    case 'SPACING':
    case 'ASPECT_RATIO':
      return { spacing: asTriple(scanner.numbers(keyword, 3)) };
    case 'DIRECTION':
      return { direction: scanner.numbers(keyword, 9) };
    case 'POINTS':
      return { positions: await readArray(3) };
    case 'CELL_TYPES':
      return {
        types: await scanner.reading.within(`In ${keyword}`, () => scanner.bulk('int32', scanner.count(keyword))),
      };
    default:
      return undefined;
  }
}

async function readCells(scanner: Scanner): Promise<CellList | undefined> {
  const { scope, job } = scanner.reading;
  const [count, length] = [scanner.count('The number of cells'), scanner.count('The size of the list')];
  if (!scanner.cursor.accept('offsets')) {
    const packed = await scanner.ids('int32', length);
    return job.outline ? unreadCells(count) : unpack(scope, packed, count);
  }

  // From version 5, the first number counts the offsets.
  const offsets = await scanner.ids(scanner.type(), count);
  scanner.metadata(1);
  if (!scanner.cursor.accept('connectivity')) throw scanner.error('CONNECTIVITY must follow the OFFSETS.');
  const connectivity = await scanner.ids(scanner.type(), length);
  scanner.metadata(1);
  if (count === 0) return undefined;
  return job.outline ? unreadCells(count - 1) : cellsWithOffsets(scope, 'cells', connectivity, offsets);
}

/** Each cell's size comes before its ids. */
function unpack(scope: Scope, packed: Column<'uint32'>, count: number): CellList {
  const values = packed.write();
  const mismatch = (): Error =>
    new Error(`The sizes of the ${count} cells do not add up to the ${values.length} numbers of their list.`);
  if (count > values.length) throw mismatch();
  const offsets = scope.allocate('uint32', count + 1);
  const starts = offsets.write().fill(0, 0, 1);
  let [from, to] = [0, 0];
  for (let cell = 0; cell < count; cell++) {
    const end = from + 1 + values[from++];
    if (!(end <= values.length)) throw mismatch();
    while (from < end) values[to++] = values[from++];
    starts[cell + 1] = to;
  }
  if (from !== values.length) throw mismatch();
  return cellsWithOffsets(scope, 'cells', packed.slice(0, to), offsets);
}

export function gridOf({ scope, job }: Reading, kind: SingleGrid['kind'], geometry: Geometry): SingleGrid {
  const { dimensions, start, origin, spacing, direction, positions = scope.zeros('float32', 0) } = geometry;
  const points = job.outline ? unreadPoints(positions.length / 3) : pointsFrom(scope, positions);
  if (job.outline && (kind === 'polydata' || kind === 'unstructured')) {
    const lists = [geometry.cells, ...polyCellKinds.map((cellKind) => geometry[cellKind])];
    return unreadMesh(
      kind,
      points.count,
      lists.reduce((sum, list) => sum + (list?.count ?? 0), 0),
    );
  }
  if (kind === 'polydata') return polydataFromFile(scope, points, geometry);
  if (kind === 'unstructured') {
    const { cells = new IdLists().finish(scope), types = scope.zeros('uint8', 0) } = geometry;
    return unstructuredFromFile(scope, {
      points,
      types,
      ...withPolyhedra(scope, cells, types),
    });
  }
  if (!dimensions) throw new Error('DIMENSIONS is missing.');
  if (kind === 'image') return imageFromFile({ dimensions, start, origin, spacing, direction });
  if (kind === 'curvilinear') return curvilinearGrid(dimensions, points, start);
  const axes = triple((axis) => {
    const values = [geometry.x, geometry.y, geometry.z][axis] ?? (dimensions[axis] === 1 ? [0] : []);
    if (values.length === dimensions[axis]) return values;
    throw new Error(
      `DIMENSIONS asks for ${dimensions[axis]} ${'xyz'[axis]} coordinates, but there are ${values.length}.`,
    );
  });
  return rectilinearGrid(axes, start);
}

/** A polyhedron lists its faces in place of its points. */
function withPolyhedra(scope: Scope, cells: CellList, types: Column): Pick<UnstructuredGrid, 'cells' | 'polyhedra'> {
  if (!(types.view() as Int32Array).includes(CellType.polyhedron)) return { cells };
  const [typeOf, listOf] = [typesOf({ types }), idsOf(cells)];
  const polyhedra = fromFaceStreams(scope, cells.count, (cell) =>
    typeOf(cell) === CellType.polyhedron ? listOf(cell) : undefined,
  );
  const cellFaces = facesOf(polyhedra);
  const points = new IdLists();
  for (let cell = 0; cell < cells.count; cell++) {
    points.addCell(
      typeOf(cell) === CellType.polyhedron ? new Set(Uint32Array.from(cellFaces(cell).flat()).sort()) : listOf(cell),
    );
  }
  return { cells: points.finish(scope), polyhedra };
}
