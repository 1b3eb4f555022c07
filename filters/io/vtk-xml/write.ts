// Writes VTK's serial XML files.
import type { Association, Data } from '../../data/data.ts';
import {
  type CellList,
  type Grid,
  isStructured,
  type Points,
  polyCellKinds,
  type SingleGrid,
  type UnstructuredGrid,
} from '../../data/grids.ts';
import { worldPositions } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { isAxisAligned, toCurvilinear, toRectilinear, toUnstructured } from '../assemble/convert.ts';
import { extentOf } from '../assemble/grids.ts';
import { Growing, idsAndOffsets } from '../assemble/id-lists.ts';
import { extensionOf } from '../files/paths.ts';
import type { Saving } from '../saving.ts';
import { faceStream, facesOf } from '../vtk/face-streams.ts';
import { markedFields } from '../vtk/marks.ts';
import { extensions, kindNames, LAGRANGE_HEXAHEDRON, polyCellNames, sectionNames } from './names.ts';
import { arrayTag, documentChunks, sectionTag, type Tag, tag } from './write-arrays.ts';

export async function write(path: string, data: Data, saving: Saving): Promise<void> {
  const { scope } = saving;
  const grid = gridFor(scope, data.grid, extensionOf(path));
  const fields = markedFields(scope, data);
  const section = (association: Association): Tag =>
    sectionTag(
      sectionNames[association],
      fields.filter((field) => field.association === association),
    );

  const { attributes, children } = await pieceOf(scope, grid);
  const piece = tag('Piece', attributes, [section('point'), section('cell'), ...children]);
  const geometry = grid.kind === 'image' && {
    Origin: grid.origin.join(' '),
    Spacing: grid.spacing.join(' '),
    Direction: grid.direction.join(' '),
  };
  const content = [section('dataset'), piece].filter((element) => element.children.length > 0);
  const dataset = tag(kindNames[grid.kind], { WholeExtent: attributes.Extent, ...geometry }, content);
  const version = grid.kind === 'unstructured' && grid.distinctTypes.includes(LAGRANGE_HEXAHEDRON) ? '2.2' : '1.0';
  await saving.write(path, documentChunks([dataset], saving.options, version));
}

function gridFor(scope: Scope, grid: Grid, extension: string): SingleGrid {
  if (grid.kind === 'multiblock')
    throw new Error(`A ${extension} file holds one grid, and this is a multiblock. Save it as .vtm.`);
  if (extension === extensions[grid.kind]) return grid;
  if (extension === '.vtu') return toUnstructured(scope, grid);
  if (extension === '.vts' && isStructured(grid)) return toCurvilinear(scope, grid);
  if (extension === '.vtr' && grid.kind === 'image' && isAxisAligned(grid)) return toRectilinear(grid);
  const surface = extension === '.vtp' ? ', or save its .surface()' : '';
  throw new Error(
    `A ${extension} file cannot hold this ${grid.kind} dataset. Save it as ${extensions[grid.kind]}${surface}.`,
  );
}

async function pieceOf(scope: Scope, grid: SingleGrid): Promise<Pick<Tag, 'attributes' | 'children'>> {
  if (isStructured(grid)) {
    const attributes = { Extent: extentOf(grid).join(' ') };
    if (grid.kind === 'image') return { attributes, children: [] };
    if (grid.kind === 'curvilinear') return { attributes, children: [await pointsTag(grid.points)] };
    return {
      attributes,
      children: [
        tag(
          'Coordinates',
          {},
          grid.axes.map((values, axis) => arrayTag('xyz'[axis], values)),
        ),
      ],
    };
  }
  const points = await pointsTag(grid.points);
  if (grid.kind === 'unstructured') {
    const cells = tag('Cells', {}, [...cellTags(scope, grid.cells), ...typeTags(grid)]);
    return {
      attributes: { NumberOfPoints: grid.points.count, NumberOfCells: grid.cells.count },
      children: [points, cells],
    };
  }
  const counts = Object.fromEntries(
    polyCellKinds.map((kind) => [`NumberOf${polyCellNames[kind]}`, grid[kind]?.count ?? 0]),
  );
  const lists = polyCellKinds.flatMap((kind) =>
    grid[kind] ? [tag(polyCellNames[kind], {}, cellTags(scope, grid[kind]))] : [],
  );
  return { attributes: { NumberOfPoints: grid.points.count, ...counts }, children: [points, ...lists] };
}

const pointsTag = async (points: Points): Promise<Tag> =>
  tag('Points', {}, [arrayTag('Points', await worldPositions(points), 3)]);

function cellTags(scope: Scope, cells: CellList): Tag[] {
  const { ids, offsets } = idsAndOffsets(scope, cells);
  return [arrayTag('connectivity', ids), arrayTag('offsets', offsets.subarray(1))];
}

function typeTags({ cells, types, polyhedra }: UnstructuredGrid): Tag[] {
  const typesTag = arrayTag(
    'types',
    typeof types === 'number' ? new Uint8Array(cells.count).fill(types) : types.view(),
  );
  if (!polyhedra) return [typesTag];
  // Every version of VTK reads this layout.
  const streams = new Growing(Uint32Array);
  const cellFaces = facesOf(polyhedra);
  const ends = Int32Array.from({ length: cells.count }, (_, cell) => {
    const faces = cellFaces(cell);
    if (faces.length === 0) return -1;
    for (const value of faceStream(faces)) streams.push(value);
    return streams.length;
  });
  return [typesTag, arrayTag('faces', new Int32Array(streams.values)), arrayTag('faceoffsets', ends)];
}
