// Case tables, generated from a cell's shape. Bit `c` of a case is set where corner `c` is above the value.
import { lookupTable } from '../device/scope.ts';

/** Two corners, the lower number first. */
export type Edge = readonly [number, number];

export interface Shape {
  readonly corners: readonly (readonly number[])[];
  /** Each face's corners, anticlockwise from outside. A flat cell has one face. */
  readonly faces: readonly (readonly number[])[];
}

export const edgeBetween = (a: number, b: number): Edge => (a < b ? [a, b] : [b, a]);

/** One segment for each run of corners that are above, so that runs are cut off apart. The run is on its right. */
export function segmentsOn(face: readonly number[], above: number): [Edge, Edge][] {
  const corner = (at: number) => face[at % face.length];
  const isAbove = (at: number) => (above >> corner(at)) & 1;
  return face.flatMap((_, before): [Edge, Edge][] => {
    if (isAbove(before) || !isAbove(before + 1)) return [];
    let last = before + 1;
    while (isAbove(last + 1)) last++;
    return [[edgeBetween(corner(before), corner(before + 1)), edgeBetween(corner(last), corner(last + 1))]];
  });
}

/** The closed loops that the faces' segments form, anticlockwise as seen from below the value. */
export function loopsIn({ faces }: Shape, above: number): Edge[][] {
  const next = new Map(faces.flatMap((face) => segmentsOn(face, above)).map(([from, to]) => [String(from), to]));
  const loops: Edge[][] = [];
  for (const start of next.keys()) {
    const loop: Edge[] = [];
    for (let key = start, edge; (edge = next.get(key)); key = String(edge)) {
      next.delete(key);
      loop.push(edge);
    }
    loops.push(loop);
  }
  return loops;
}

/**
 * The triangles with the most area when every vertex is midway along its edge, which keeps real surfaces' areas near
 * VTK's. Shorter diagonals settle ties. One within a face could meet the neighbour's, and is avoided.
 */
export function triangulate({ corners, faces }: Shape, loop: Edge[]): Edge[][] {
  const between = ([a, b]: Edge, [c, d]: Edge): number[] =>
    corners[0].map((_, axis) => (corners[c][axis] + corners[d][axis] - corners[a][axis] - corners[b][axis]) / 2);
  const costOf = (a: Edge, apex: Edge, b: Edge): number => {
    const [base, side] = [between(a, b), between(a, apex)];
    const twiceArea = Math.hypot(...[0, 1, 2].map((k) => base[k] * side[(k + 1) % 3] - base[(k + 1) % 3] * side[k]));
    const isInFace = faces.some((face) => [...a, ...b].every((corner) => face.includes(corner)));
    return (isInFace ? 100 : 0) - twiceArea + Math.hypot(...base) / 2000;
  };
  const best = (first: number, last: number): { cost: number; triangles: Edge[][] } => {
    let found = { cost: last - first > 1 ? Infinity : 0, triangles: [] as Edge[][] };
    for (let apex = first + 1; apex < last; apex++) {
      const [left, right] = [best(first, apex), best(apex, last)];
      const cost = left.cost + right.cost + costOf(loop[first], loop[apex], loop[last]);
      if (cost < found.cost + 1e-9)
        found = { cost, triangles: [...left.triangles, [loop[first], loop[apex], loop[last]], ...right.triangles] };
    }
    return found;
  };
  return best(0, loop.length - 1).triangles;
}

/** The vertices, segments or triangles of one case, as the edges that their points lie on. */
export function piecesOf(shape: Shape, above: number): Edge[][] {
  if (shape.faces.length === 0) return above === 1 || above === 2 ? [[[0, 1]]] : [];
  if (shape.faces.length === 1) return segmentsOn(shape.faces[0], above);
  return loopsIn(shape, above).flatMap((loop) => triangulate(shape, loop));
}

/** A row of a table holds the number of pieces, and then each piece with one byte for each of its edges. */
export const CASE_ROW = 8;

export const caseTable = (shape: Shape, codeOf: (edge: Edge) => number) =>
  lookupTable(() => {
    const table = new Int32Array(CASE_ROW << shape.corners.length);
    for (let above = 0; above < 2 ** shape.corners.length; above++) {
      const pieces = piecesOf(shape, above).map((edges) =>
        edges.reduce((code, edge, at) => code | (codeOf(edge) << (8 * at)), 0),
      );
      table.set([pieces.length, ...pieces], CASE_ROW * above);
    }
    return table;
  });
