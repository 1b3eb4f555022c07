// How each type of quadratic cell is cut into linear ones.
import { CellType } from '../data/cell-types.ts';
import { lookupTable } from '../device/scope.ts';

type Place = readonly number[];

/** A node that the cell lacks, in the middle of a face or of the cell. */
export interface Centre {
  /** Four nodes around it, in a loop. The cells that share it have them too. */
  readonly ring: readonly number[];
  /** The cell's shape functions there. */
  readonly weights: readonly number[];
}

export interface Pattern {
  /** Numbered after the nodes. */
  readonly centres: readonly Centre[];
  /** A tetrahedron has one way to be cut for each of `DIAGONALS`. */
  readonly ways: readonly (readonly { readonly type: number; readonly nodes: readonly number[] }[])[];
}

/** Each word is a list, and each character a digit in base 36. */
const lists = (words: string): number[][] =>
  words.split(' ').map((word) => Array.from(word, (digit) => parseInt(digit, 36)));

const moved = (place: Place, by: Place, times: number): Place => place.map((value, axis) => value + times * by[axis]);

const X = [1, 0, 0];
const Y = [0, 1, 0];
const Z = [0, 0, 1];
// oxfmt-ignore
const PLANES = [[X, Y], [X, Z], [Y, Z], [[1, -1, 0], Z]];

function centreAt(nodes: readonly Place[], place: Place): Centre {
  const nodeAt = (wanted: Place) => nodes.findIndex((node) => String(node) === String(wanted));
  const ringIn = ([u, v]: Place[]) => lists('00 20 22 02').map(([a, b]) => moved(moved(place, u, a - 1), v, b - 1));
  const plane = PLANES.find((axes) => ringIn(axes).every((corner) => nodeAt(corner) >= 0))!;
  const ring = ringIn(plane).map(nodeAt);
  const sides = plane
    .flatMap((axis) => [moved(place, axis, -1), moved(place, axis, 1)])
    .map((side) => (nodeAt(side) < 0 ? centreAt(nodes, side).weights : nodes.map((_, at) => +(at === nodeAt(side)))));
  const weightOf = (node: number) => sides.reduce((sum, side) => sum + side[node] / 2, ring.includes(node) ? -0.25 : 0);
  return { ring, weights: nodes.map((_, node) => weightOf(node)) };
}

/** From twice the parametric coordinates of the nodes, and of the corners of each piece. */
function onLattice(words: string, type: number, pieces: Place[][]): Pattern {
  const nodes = lists(words);
  const names = [...new Set([...nodes, ...pieces.flat()].map(String))];
  const centres = names.slice(nodes.length).map((name) => centreAt(nodes, name.split(',').map(Number)));
  const cells = pieces.map((piece) => ({ type, nodes: piece.map((place) => names.indexOf(String(place))) }));
  return { centres, ways: [cells] };
}

const cellsOf = (type: number, words: string) => lists(words).map((nodes) => ({ type, nodes }));

const [HALVES, WHOLE] = [lists('01 12'), lists('02')];
const triangles = ['000 100 010', '100 200 110', '010 110 020', '100 110 010'].map(lists);

// oxfmt-ignore
const quads = (alongY: number[][]): Place[][] =>
  alongY.flatMap(([y0, y1]) => HALVES.map(([x0, x1]) => [[x0, y0, 0], [x1, y0, 0], [x1, y1, 0], [x0, y1, 0]]));

const extruded = (bases: Place[][], alongZ: number[][]): Place[][] =>
  alongZ.flatMap((ends) => bases.map((base) => ends.flatMap((z) => base.map(([x, y]) => [x, y, z]))));

const QUAD = '000 200 220 020 100 210 120 010';
const WEDGE = '000 200 020 002 202 022 100 110 010 102 112 012';
const HEXAHEDRON = '000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 221 021';
const eighths = extruded(quads(HALVES), HALVES);

/** Between the middles of a tetrahedron's opposite edges. */
export const DIAGONALS = lists('68 49 57');

const octahedra = ['6845 6859 6897 6874', '4956 4967 4978 4985', '5764 5748 5789 5796'];

export const QUADRATIC_TETRAHEDRON = 24;

/** By VTK's number for the type. */
export const patterns: Readonly<Record<number, Pattern | undefined>> = {
  21: { centres: [], ways: [cellsOf(CellType.line, '02 21')] },
  22: onLattice('000 200 020 100 110 010', CellType.triangle, triangles),
  23: onLattice(QUAD, CellType.quad, quads(HALVES)),
  [QUADRATIC_TETRAHEDRON]: {
    centres: [],
    ways: octahedra.map((middle) => cellsOf(CellType.tetrahedron, `0467 4158 6529 7893 ${middle}`)),
  },
  25: onLattice(HEXAHEDRON, CellType.hexahedron, eighths),
  26: onLattice(`${WEDGE} 001 201 021`, CellType.wedge, extruded(triangles, HALVES)),
  27: {
    centres: [centreAt(lists('000 200 220 020 002 100 210 120 010 001 201 221 021'), [1, 1, 0])],
    ways: [
      [
        ...cellsOf(CellType.pyramid, '05d89 516da d627b 8d73c 9abc4 9cbad'),
        ...cellsOf(CellType.tetrahedron, '5d9a 6dab 7dbc 8dc9'),
      ],
    ],
  },
  28: onLattice(`${QUAD} 110`, CellType.quad, quads(HALVES)),
  29: onLattice(`${HEXAHEDRON} 011 211 101 121 110 112 111`, CellType.hexahedron, eighths),
  30: onLattice('000 200 220 020 100 120', CellType.quad, quads(WHOLE)),
  31: onLattice(WEDGE, CellType.wedge, extruded(triangles, WHOLE)),
  32: onLattice(`${WEDGE} 001 201 021 101 111 011`, CellType.wedge, extruded(triangles, HALVES)),
  33: onLattice(`${HEXAHEDRON} 011 211 101 121`, CellType.hexahedron, eighths),
  34: { centres: [], ways: [cellsOf(CellType.triangle, '036 316 146 426 256 506')] },
  35: { centres: [], ways: [cellsOf(CellType.line, '02 23 31')] },
};

export const [FIRST_TYPE, LAST_TYPE] = [21, 35];

/**
 * There is a row for each way of each type. It holds the numbers of pieces, of their ids and of centres,
 * then each centre's ring, and then each piece as its type, its size and its nodes.
 */
export const ROW = { length: 128, pieces: 0, ids: 1, centres: 2, rings: 3 } as const;
export const [MAX_NODES, MAX_CENTRES] = [27, 7];

const inOrder = Object.values(patterns) as Pattern[];

export const patternTable = lookupTable(() => {
  const table = new Int32Array(inOrder.length * DIAGONALS.length * ROW.length);
  for (const [at, { centres, ways }] of inOrder.entries()) {
    for (const [way, cells] of ways.entries()) {
      const counts = [cells.length, cells.flatMap((cell) => cell.nodes).length, centres.length];
      const pieces = cells.flatMap((cell) => [cell.type, cell.nodes.length, ...cell.nodes]);
      const row = [...counts, ...centres.flatMap(({ ring }) => ring), ...pieces];
      table.set(row, (DIAGONALS.length * at + way) * ROW.length);
    }
  }
  return table;
});

export const weightTable = lookupTable(() => {
  const table = new Float32Array(inOrder.length * MAX_CENTRES * MAX_NODES);
  for (const [at, { centres }] of inOrder.entries()) {
    for (const [centre, { weights }] of centres.entries()) table.set(weights, (MAX_CENTRES * at + centre) * MAX_NODES);
  }
  return table;
});
