'use worklets';
// The edges of listed cells, each once.
import { CellType } from '../../data/cell-types.ts';
import { type CellList, pointCountOf, type SingleGrid } from '../../data/grids.ts';
import { edgeCountOf, edgeOf, shapes } from '../../data/shapes.ts';
import { cellAt, cellRunsOf } from '../../data/topology.ts';
import type { Compute } from '../../device/compute.ts';
import { take } from '../../device/primitives/copy.ts';
import { firstWithSameKey } from '../equal-keys.ts';
import { type Ids, indicesWhere, inside, joinLists, partAt, partsOf, tabulate } from '../lists.ts';
import { joinIds } from '../subset.ts';
import { meshOf, typesIn } from './exterior.ts';
import { faceAt, faceCountAt, type Mesh } from './faces.ts';

/** A polyhedron has each of its edges twice. */
function edgeCountAt(mesh: Mesh, id: number): number {
  const { type, size } = cellAt(inside(mesh.run), id);
  if (type === CellType.polygon) return size;
  if (type === CellType.polyLine) return size - 1;
  if (type === CellType.triangleStrip) return 2 * size - 3;
  let count = edgeCountOf(inside(mesh.table), type);
  if (mesh.polyhedra && type === CellType.polyhedron)
    for (let face = 0; face < faceCountAt(mesh, id); face++) count += faceAt(mesh, id, face).size;
  return count;
}

function edgeAt(mesh: Mesh, id: number, rank: number, isFixed: boolean): readonly number[] {
  const { type, size, point } = cellAt(inside(mesh.run), id);
  if (!isFixed) {
    if (type === CellType.polygon || type === CellType.polyLine)
      return [point(rank), point(rank + 1 < size ? rank + 1 : 0)];
    if (type === CellType.triangleStrip) return [point(rank >> 1), point((rank >> 1) + 1 + (rank & 1))];
    if (mesh.polyhedra && type === CellType.polyhedron) {
      let [index, at] = [0, rank];
      while (at >= faceAt(mesh, id, index).size) at -= faceAt(mesh, id, index++).size;
      const face = faceAt(mesh, id, index);
      return [face.point(at), face.point(at + 1 < face.size ? at + 1 : 0)];
    }
  }
  const edge = edgeOf(inside(mesh.table), type, rank);
  return [point(edge.corner(0)), point(edge.corner(1))];
}

/** Within a worklet. The same in both directions. An edge from a point to itself has none. */
export const keyOfEdge = ([from, to]: readonly number[]): readonly number[] => [
  from === to ? -1 : Math.min(from, to),
  Math.max(from, to),
];

type EndsAt = (index: number) => readonly number[];

async function distinctEdges(compute: Compute, count: number, span: number, endsAt: EndsAt) {
  const firsts = await firstWithSameKey(compute, { count, span, keyAt: (index) => keyOfEdge(endsAt(index)) });
  const kept = await indicesWhere(compute, count, (index) => inside(firsts)[index] === index);
  compute.drop(firsts);
  const connectivity = await tabulate(compute, 'uint32', [kept.length, 2], (at) => endsAt(inside(kept)[at]));
  return { kept, list: { count: kept.length, size: 2, connectivity } };
}

/** Each comes with the first cell that has it. */
export async function segmentsOf(compute: Compute, grid: SingleGrid): Promise<{ list: CellList; cellIds: Ids }> {
  const [types, span] = [typesIn(grid), pointCountOf(grid)];
  const found = [];
  for (const run of cellRunsOf(grid)) {
    const mesh = { ...meshOf(compute, grid, 'edges'), run };
    const isFixed = types.length > 0 && types.every((type) => shapes[type]);
    const isTriangles = run.kind === 'polygons' && run.list.size === 3;
    const width = isTriangles ? 3 : isFixed && types.length === 1 ? shapes[types[0]]!.edges.length : undefined;
    const parts = await partsOf(compute, run.count, width, (id) => edgeCountAt(mesh, id));
    const { kept, list } = await distinctEdges(compute, parts.count, span, (part) => {
      const { owner, rank } = partAt(parts, part);
      return edgeAt(mesh, owner, rank, isFixed);
    });
    const cellIds = await tabulate(
      compute,
      'int32',
      [kept.length],
      (at) => run.first + partAt(parts, inside(kept)[at]).owner,
    );
    compute.drop(kept, parts.starts, parts.owners);
    found.push({ list, cellIds });
  }
  if (found.length === 1) return found[0];
  const ends =
    found.length > 0 ? (await joinLists(compute, found)).connectivity.as('int32') : compute.allocate('int32', 0);
  const { kept, list } = await distinctEdges(compute, ends.length / 2, span, (at) => [
    inside(ends)[2 * at],
    inside(ends)[2 * at + 1],
  ]);
  return {
    list,
    cellIds: await take(
      compute,
      await joinIds(
        compute,
        found.map(({ cellIds }) => cellIds),
      ),
      kept,
    ),
  };
}
