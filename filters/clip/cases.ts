// What is left of a cell in each case, as cells of fixed shapes. Neighbours cut the face between them alike.
import { CellType } from '../data/cell-types.ts';
import { type Shape, shapes } from '../data/shapes.ts';
import { type Edge, edgeBetween, loopsIn, triangulate } from '../contour/cases.ts';
import type { Side } from '../contour/marching-cubes/classify.ts';
import type { Node, Piece } from '../contour/marching-cubes/recipes.ts';

/** Three or four nodes, anticlockwise from outside. */
type Facet = readonly Node[];

const same = (a: Node, b: Node): boolean => String(a) === String(b);
const has = (nodes: readonly Node[], node: Node): boolean => nodes.some((other) => same(other, node));
const rotated = <T>(loop: readonly T[], first: number): T[] => [...loop.slice(first), ...loop.slice(0, first)];

/** The kept part of a face. As in a contour, two opposite corners are apart if they are above, and joined if not. */
function facetsOn(face: readonly number[], kept: number, side: Side): Facet[] {
  const isKept = (at: number) => (kept >> face[at % face.length]) & 1;
  const entry = face.findIndex((_, at) => !isKept(at) && isKept(at + 1));
  if (entry < 0) return isKept(0) ? [face] : [];
  const loop = rotated([...face.keys()], entry).flatMap((at): Node[] => [
    ...(isKept(at) ? [face[at]] : []),
    ...(isKept(at) === isKept(at + 1) ? [] : [edgeBetween(face[at], face[(at + 1) % face.length])]),
  ]);
  const pick = (...places: number[][]) => places.map((facet) => facet.map((at) => loop[at]));
  if (loop.length === 5) return pick([1, 2, 3], [0, 1, 3, 4]);
  if (loop.length === 6) return side === 'above' ? pick([0, 1, 2], [3, 4, 5]) : pick([1, 2, 3, 4], [4, 5, 0, 1]);
  return [loop];
}

/** Joins triangles that share an edge in pairs, which makes fewer cells. */
function paired([first, ...rest]: readonly (readonly Edge[])[]): Facet[] {
  if (!first) return [];
  const partner = rest.find((other) => other.filter((node) => has(first, node)).length === 2);
  if (!partner) return [first, ...paired(rest)];
  const [apex, before, after] = rotated(
    first,
    first.findIndex((node) => !has(partner, node)),
  );
  return [
    [apex, before, partner.find((node) => !has(first, node))!, after],
    ...paired(rest.filter((other) => other !== partner)),
  ];
}

/** The sets of facets that touch each other. */
function solidsIn(facets: readonly Facet[]): Facet[][] {
  return facets.reduce<Facet[][]>((solids, facet) => {
    const met = solids.filter((solid) => solid.flat().some((node) => has(facet, node)));
    return [...solids.filter((solid) => !met.includes(solid)), [...met.flat(), facet]];
  }, []);
}

const nameOf = (facets: readonly Facet[]): string =>
  facets
    .map((facet) => facet.map(String).sort().join(' '))
    .sort()
    .join('/');

const coneOn = (base: Facet, apex: Node): Piece => ({
  type: base.length === 3 ? CellType.tetrahedron : CellType.pyramid,
  nodes: [...base.toReversed(), apex],
});

/** The one cell that has exactly these faces, if there is one. */
function asOneCell(solid: readonly Facet[]): Piece | undefined {
  const candidates =
    solid.length > 6
      ? []
      : solid.flatMap((base): Piece[] => {
          const leaving = (node: Node) =>
            solid.flatMap((facet) => facet.filter((next, at) => same(facet.at(at - 1)!, node) && !has(base, next)))[0];
          const top = base.toReversed().map(leaving);
          if (top.some((node) => node === undefined)) return [];
          const type = base.length === 3 ? CellType.wedge : CellType.hexahedron;
          return [coneOn(base, top[0]), { type, nodes: [...base.toReversed(), ...top] }];
        });
  const facesOf = ({ type, nodes }: Piece) => shapes[type]!.faces.map((face) => face.map((corner) => nodes[corner]));
  return candidates.find((piece) => nameOf(facesOf(piece)) === nameOf(solid));
}

export const trianglesOf = (facet: Facet): Facet[] => facet.slice(2).map((node, at) => [facet[0], facet[at + 1], node]);

export function keptPieces(shape: Shape, above: number, side: Side): Piece[] {
  const { corners, faces } = shape;
  const kept = (side === 'above' ? above : ~above) & (2 ** corners.length - 1);
  if (kept === 0) return [];
  if (faces.length === 0) {
    const nodes = corners.map((_, corner): Node => ((kept >> corner) & 1 ? corner : [0, 1]));
    return [{ type: nodes.length === 1 ? CellType.vertex : CellType.line, nodes }];
  }
  const walls = faces.flatMap((face) => facetsOn(face, kept, side));
  if (faces.length === 1) {
    const facets = corners.length === 3 ? walls.flatMap(trianglesOf) : walls;
    return facets.map((nodes) => ({ type: nodes.length === 3 ? CellType.triangle : CellType.quad, nodes }));
  }
  const cut = loopsIn(shape, above).flatMap((loop) => paired(triangulate(shape, loop)));
  const facets = [...walls, ...cut.map((facet) => (side === 'above' ? facet : facet.toReversed()))];
  return solidsIn(facets).flatMap((solid) => asOneCell(solid) ?? solid.map((facet) => coneOn(facet, 'centre')));
}
