// The grid of one <Piece>.
import { cellsWithOffsets } from '../../data/build/cell-lists.ts';
import { type PolyCells, typesOf } from '../../data/build/cells.ts';
import { checkDimensions, curvilinearGrid, type ImageGeometry, rectilinearGrid } from '../../data/build/structured.ts';
import { CellType } from '../../data/cell-types.ts';
import type { Data } from '../../data/data.ts';
import {
  cellDimensionsOf,
  type CellList,
  type Points,
  polyCellKinds,
  product,
  type SingleGrid,
  triple,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Column } from '../../device/column.ts';
import { asTriple, fromExtent, imageFromFile, polydataFromFile, unstructuredFromFile } from '../assemble/grids.ts';
import type { AnyField } from '../assemble/fields.ts';
import { unreadMesh, unreadPoints } from '../assemble/outline.ts';
import { idsOf } from '../assemble/id-lists.ts';
import { parseCount, parseNumbers } from '../files/text.ts';
import { fromFaceStreams } from '../vtk/face-streams.ts';
import { readVtkVolume } from '../vtk/marks.ts';
import { childOf, type Element, required } from './document.ts';
import { LAGRANGE_HEXAHEDRON, polyCellNames } from './names.ts';
import { type ArrayReader, componentsOf } from './read-arrays.ts';

export interface PieceSource {
  readonly arrays: ArrayReader;
  readonly version: number;
  /** The element that holds the pieces. */
  readonly dataset: Element;
  readonly piece: Element;
}

const countIn = ({ attributes }: Element, name: string): number => parseCount(name, attributes[name] ?? '0');

export async function readPieceGrid(kind: SingleGrid['kind'], source: PieceSource): Promise<SingleGrid> {
  const { arrays, piece } = source;
  const { outline } = arrays.reading.job;
  if (outline && (kind === 'unstructured' || kind === 'polydata')) {
    const counts = ['Cells', ...Object.values(polyCellNames)].map((name) => countIn(piece, `NumberOf${name}`));
    const cellCount = kind === 'polydata' ? counts.slice(1).reduce((sum, count) => sum + count) : counts[0];
    return unreadMesh(kind, countIn(piece, 'NumberOfPoints'), cellCount);
  }
  if (kind === 'unstructured') return readUnstructured(source);
  if (kind === 'polydata') {
    const lists: PolyCells = {};
    for (const cellKind of polyCellKinds) {
      const name = polyCellNames[cellKind];
      const count = countIn(piece, `NumberOf${name}`);
      if (count > 0) lists[cellKind] = await readCells(arrays, required(childOf(piece, name), `<${name}>`), count);
    }
    return polydataFromFile(arrays.reading.scope, await readPoints(source, countIn(piece, 'NumberOfPoints')), lists);
  }

  const { dimensions, start } = extentIn(source);
  checkDimensions(dimensions, start);
  if (kind === 'curvilinear') return curvilinearGrid(dimensions, await readPoints(source, product(dimensions)), start);
  if (kind === 'rectilinear') {
    const elements = arrays.arraysIn(childOf(piece, 'Coordinates'));
    const axes: (Column | number[])[] = [];
    for (const [axis, length] of dimensions.entries()) {
      axes.push(
        length > 0
          ? await arrays.column(required(elements[axis], `The array of ${'xyz'[axis]} coordinates`), length)
          : [],
      );
    }
    return rectilinearGrid(
      triple((axis) => axes[axis]),
      start,
    );
  }
  return imageFromFile(imageGeometryOf(source));
}

const extentIn = ({ dataset, piece }: PieceSource): ReturnType<typeof fromExtent> =>
  fromExtent(parseNumbers('The extent', piece.attributes.Extent ?? dataset.attributes.WholeExtent, 6));

function imageGeometryOf(source: PieceSource): ImageGeometry {
  const { Origin = '0 0 0', Spacing = '1 1 1', Direction } = source.dataset.attributes;
  return {
    ...extentIn(source),
    origin: asTriple(parseNumbers('Origin', Origin, 2, 3)),
    spacing: asTriple(parseNumbers('Spacing', Spacing, 2, 3), 1),
    direction: Direction === undefined ? undefined : parseNumbers('Direction', Direction, 9),
  };
}

/** Reads only the selected part of an image, if its arrays allow that. */
export async function readImagePart(source: PieceSource, shared: readonly AnyField[]): Promise<Data | undefined> {
  const { arrays, piece } = source;
  const geometry = { start: [0, 0, 0] as const, ...imageGeometryOf(source) };
  const point = arrays.variables(piece, 'point', geometry.dimensions);
  const cell = arrays.variables(piece, 'cell', cellDimensionsOf(geometry));
  if (!point || !cell) return undefined;
  const variables = [...point, ...cell];
  return readVtkVolume(arrays.reading, { lattice: { kind: 'image', ...geometry }, variables, others: shared });
}

async function readPoints({ arrays, piece }: PieceSource, count: number): Promise<Points> {
  const { scope } = arrays.reading;
  if (arrays.reading.job.outline) return unreadPoints(count);
  if (count === 0) return pointsFrom(scope, scope.zeros('float32', 0));
  const array = required(arrays.arraysIn(childOf(piece, 'Points'))[0], 'The array of points');
  if (componentsOf(array) !== 3) throw new Error(`The points have ${componentsOf(array)} components, not 3.`);
  return pointsFrom(scope, await arrays.column(array, 3 * count));
}

const findArray = (arrays: ArrayReader, parent: Element, name: string): Element | undefined =>
  arrays.arraysIn(parent).find(({ attributes }) => attributes.Name === name);

const arrayIn = (arrays: ArrayReader, parent: Element, name: string): Element =>
  required(findArray(arrays, parent, name), `The array '${name}' of <${parent.name}>`);

async function readCells(
  arrays: ArrayReader,
  parent: Element,
  count?: number,
  [idsName, endsName] = ['connectivity', 'offsets'],
): Promise<CellList> {
  const offsets = await arrays.ids(arrayIn(arrays, parent, endsName), count, 1);
  const connectivity = await arrays.ids(arrayIn(arrays, parent, idsName), offsets.view().at(-1));
  return cellsWithOffsets(arrays.reading.scope, parent.name, connectivity, offsets);
}

async function readUnstructured(source: PieceSource): Promise<UnstructuredGrid> {
  const { arrays, piece } = source;
  const { scope } = arrays.reading;
  const points = await readPoints(source, countIn(piece, 'NumberOfPoints'));
  const count = countIn(piece, 'NumberOfCells');
  if (count === 0) {
    return unstructuredFromFile(scope, {
      points,
      cells: { count, connectivity: scope.zeros('uint32', 0), size: 1 },
      types: CellType.empty,
    });
  }
  const parent = required(childOf(piece, 'Cells'), '<Cells>');
  const cells = await readCells(arrays, parent, count);
  const types = await arrays.column(arrayIn(arrays, parent, 'types'), count);
  const grid = unstructuredFromFile(scope, {
    points,
    cells,
    types,
    polyhedra: await readPolyhedra(arrays, parent, types),
  });
  if (source.version < 2.1 && grid.distinctTypes.includes(LAGRANGE_HEXAHEDRON)) swapLastEdges(grid);
  return grid;
}

async function readPolyhedra(
  arrays: ArrayReader,
  parent: Element,
  types: Column,
): Promise<UnstructuredGrid['polyhedra']> {
  if (findArray(arrays, parent, 'polyhedron_offsets')) {
    return {
      faces: await readCells(arrays, parent, undefined, ['face_connectivity', 'face_offsets']),
      cellFaces: await readCells(arrays, parent, types.length, ['polyhedron_to_faces', 'polyhedron_offsets']),
    };
  }
  const faces = findArray(arrays, parent, 'faces');
  if (!faces) return undefined;
  const streams = (await arrays.ids(faces)).view();
  const ends = (await arrays.column(arrayIn(arrays, parent, 'faceoffsets'), types.length)).view();
  const typeOf = typesOf({ types });
  let end = 0;
  return fromFaceStreams(arrays.reading.scope, types.length, (cell) => {
    const start = end;
    end = Math.max(end, Number(ends[cell]));
    return typeOf(cell) === CellType.polyhedron ? streams.subarray(start, end) : undefined;
  });
}

/** Brings the Lagrange hexahedra of an old file to today's order. */
function swapLastEdges(grid: UnstructuredGrid): void {
  const [typeOf, cellIds] = [typesOf(grid), idsOf(grid.cells)];
  for (let cell = 0; cell < grid.cells.count; cell++) {
    const ids = cellIds(cell);
    const perEdge = Math.round(Math.cbrt(ids.length)) - 2;
    if (typeOf(cell) !== LAGRANGE_HEXAHEDRON || ids.length !== (perEdge + 2) ** 3) continue;
    for (let at = 8 + 10 * perEdge; at < 8 + 11 * perEdge; at++)
      [ids[at], ids[at + perEdge]] = [ids[at + perEdge], ids[at]];
  }
}
