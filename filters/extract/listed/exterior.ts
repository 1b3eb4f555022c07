'use worklets';
// The surface of listed cells: the faces that only one solid cell has, and the cells that are not solid.
import { CellType, cellTypeName } from '../../data/cell-types.ts';
import { coordinatesOf } from '../../data/coordinates.ts';
import { type CellList, pointCountOf, polyCellKinds, type SingleGrid } from '../../data/grids.ts';
import { rankOfType, shapes, shapeTable } from '../../data/shapes.ts';
import { cellAt, cellRunsOf } from '../../data/topology.ts';
import type { Compute } from '../../device/compute.ts';
import { repeatedKeys } from '../equal-keys.ts';
import { type Ids, indicesWhere, inside, partAt, partsOf, selected, storeLists, tabulate } from '../lists.ts';
import { keepsAll, type Marks } from '../marks.ts';
import { joinIds, type Subset, usedPoints } from '../subset.ts';
import { copyCells, isKept, marked } from './cells.ts';
import { faceAt, faceCountAt, facesInwards, isSolid, keyOf, type Mesh } from './faces.ts';
import { sieveFor, sift } from './sieve.ts';

/** Within a worklet too: where a cell or its faces go, as an index into `polyCellKinds`. */
const kindOfType = (type: number): number => (type === CellType.triangleStrip ? 3 : Math.min(rankOfType(type), 2));

const linearTypes: readonly number[] = Object.values(CellType);

export const typesIn = (grid: SingleGrid): readonly number[] =>
  grid.kind === 'unstructured'
    ? grid.distinctTypes
    : cellRunsOf(grid).flatMap((run) => ('type' in run ? run.type : []));

/** For a grid that is not polydata. */
export function meshOf(compute: Compute, grid: SingleGrid, owner: string): Mesh {
  const other = typesIn(grid).find((type) => !linearTypes.includes(type));
  if (other !== undefined) throw new TypeError(`${owner} cannot handle cells of ${cellTypeName(other)}.`);
  return {
    run: cellRunsOf(grid)[0],
    coordinates: coordinatesOf(compute, grid),
    table: shapeTable(),
    polyhedra: grid.kind === 'unstructured' ? grid.polyhedra : undefined,
    hasPolygons: typesIn(grid).includes(CellType.polygon),
  };
}

async function polygonsOf(compute: Compute, grid: SingleGrid, mesh: Mesh, marks: Marks, covering: Marks) {
  const { run, polyhedra, hasPolygons } = mesh;
  const types = typesIn(grid);
  const faceLists = types.map((type) => shapes[type]?.faces ?? []);
  const cells = keepsAll(covering) ? undefined : await marked(compute, covering)(run);
  const places = polyhedra
    ? await partsOf(compute, cells?.length ?? run.count, undefined, (at) => faceCountAt(mesh, selected(cells, at)))
    : undefined;
  const sifted = places ? undefined : await sift(compute, sieveFor(run, types, cells), pointCountOf(grid));
  const count = places?.count ?? sifted!.length;
  const sideAt = (place: number) => {
    const { owner, rank } = places
      ? partAt(places, place)
      : { owner: selected(sifted, place) >> 3, rank: selected(sifted, place) & 7 };
    return { id: selected(cells, owner), rank };
  };

  const isMixed = types.length > 1;
  const keyAt = (place: number) => {
    const { id, rank } = sideAt(place);
    if (isMixed && !isSolid(mesh, id)) return [-1, 0, 0, 0];
    return keyOf(faceAt(mesh, id, rank), !!polyhedra);
  };
  const hasSolids = types.some((type) => rankOfType(type) === 3);
  const keys = { count, keyAt, span: pointCountOf(grid) };
  const shared = hasSolids ? await repeatedKeys(compute, keys) : undefined;
  const hasGhosts = covering !== marks;
  const exposed = await indicesWhere(compute, count, (place) => {
    if (shared && inside(shared)[place] !== 0) return false;
    const { id, rank } = sideAt(place);
    if (hasGhosts && !isKept(marks, run, id)) return false;
    return isSolid(mesh, id) ? keyAt(place)[0] >= 0 : rank < faceCountAt(mesh, id);
  });
  compute.drop(shared);

  const sizes = new Set(faceLists.flat().map(({ length }) => length));
  const size = polyhedra || hasPolygons || sizes.size > 1 ? undefined : [...sizes][0];
  const list = await storeLists(compute, exposed.length, size, (index) => {
    const { id, rank } = sideAt(inside(exposed)[index]);
    const face = faceAt(mesh, id, rank);
    const isReversed = isSolid(mesh, id) && facesInwards(mesh, id, rank);
    return { size: face.size, point: (at) => face.point(isReversed && at > 0 ? face.size - at : at) };
  });
  return { list, ids: await tabulate(compute, 'int32', [list.count], (index) => sideAt(inside(exposed)[index]).id) };
}

/** The surface of the marked cells. A face is left out if one of the `covering` cells shares it. */
export async function exteriorOfCells(
  compute: Compute,
  grid: SingleGrid,
  marks: Marks,
  covering: Marks,
): Promise<Subset> {
  const mesh = meshOf(compute, grid, 'surface');
  const { run } = mesh;
  const lists: Record<string, CellList> = {};
  const cellIds: Ids[] = [];
  for (const [at, kind] of polyCellKinds.entries()) {
    if (!typesIn(grid).some((type) => type !== CellType.empty && kindOfType(type) === at)) continue;
    const whole = async () => {
      const isWanted = (id: number) => kindOfType(cellAt(inside(run), id).type) === at && isKept(marks, run, id);
      const ids = await indicesWhere(compute, run.count, isWanted);
      return { list: await copyCells(compute, run, ids), ids };
    };
    const { list, ids } = await (kind === 'polygons' ? polygonsOf(compute, grid, mesh, marks, covering) : whole());
    if (list.count > 0) lists[kind] = list;
    cellIds.push(ids);
  }
  const { points, pointIds } = await usedPoints(compute, grid, Object.values(lists));
  return { grid: { kind: 'polydata', points, ...lists }, pointIds, cellIds: await joinIds(compute, cellIds) };
}
