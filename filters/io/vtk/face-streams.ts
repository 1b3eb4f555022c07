// VTK's older layout of a polyhedron: the number of faces, and then each face's size and points.
import type { UnstructuredGrid } from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';
import { IdLists, idsOf } from '../assemble/id-lists.ts';

type Polyhedra = NonNullable<UnstructuredGrid['polyhedra']>;

/** `streamOf` gives nothing for a cell that is not a polyhedron. */
export function fromFaceStreams(
  scope: Scope,
  cellCount: number,
  streamOf: (cell: number) => Uint32Array | undefined,
): Polyhedra {
  const [faces, cellFaces] = [new IdLists(), new IdLists()];
  for (let cell = 0; cell < cellCount; cell++) {
    const stream = streamOf(cell);
    for (let left = stream?.[0] ?? 0, at = 1; stream && left > 0; left--, at += stream[at] + 1) {
      if (!(at + stream[at] < stream.length)) throw new Error(`The faces of cell ${cell} run past their end.`);
      cellFaces.add(faces.count);
      faces.addCell(stream.subarray(at + 1, at + 1 + stream[at]));
    }
    cellFaces.endCell();
  }
  return { faces: faces.finish(scope), cellFaces: cellFaces.finish(scope) };
}

/** Each cell's faces, as lists of points. */
export function facesOf({ faces, cellFaces }: Polyhedra): (cell: number) => number[][] {
  const [faceIds, pointIds] = [idsOf(cellFaces), idsOf(faces)];
  return (cell) => Array.from(faceIds(cell), (face) => [...pointIds(face)]);
}

export const faceStream = (faces: readonly number[][]): number[] => [
  faces.length,
  ...faces.flatMap((face) => [face.length, ...face]),
];
