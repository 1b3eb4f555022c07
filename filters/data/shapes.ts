'use worklets';
// The cell types that have a fixed number of corners, with their edges and faces in VTK's order.
import { lookupTable } from '../device/scope.ts';
import type { Values } from '../worklet/define.ts';
import { constant } from '../worklet/intrinsics.ts';
import { CellType } from './cell-types.ts';

export interface Shape {
  /** Parametric coordinates, which are right-handed. */
  readonly corners: readonly (readonly number[])[];
  readonly edges: readonly (readonly number[])[];
  /** Each face's corners, in a loop that is anticlockwise from outside. A flat cell has one face. */
  readonly faces: readonly (readonly number[])[];
}

/** Each word is a list, and each digit a number. */
const lists = (words: string): number[][] => (words.match(/\d+/g) ?? []).map((word) => Array.from(word, Number));

const shape = (corners: string, edges: string, faces: string): Shape => ({
  corners: lists(corners),
  edges: lists(edges),
  faces: lists(faces),
});

export const shapes: Readonly<Record<number, Shape | undefined>> = {
  [CellType.vertex]: shape('000', '', ''),
  [CellType.line]: shape('000 100', '01', ''),
  [CellType.triangle]: shape('000 100 010', '01 12 20', '012'),
  [CellType.pixel]: shape('000 100 010 110', '01 13 23 02', '0132'),
  [CellType.quad]: shape('000 100 110 010', '01 12 23 30', '0123'),
  [CellType.tetrahedron]: shape('000 100 010 001', '01 12 20 03 13 23', '013 123 203 021'),
  [CellType.voxel]: shape(
    '000 100 010 110 001 101 011 111',
    '01 13 23 02 45 57 67 46 04 15 26 37',
    '0462 1375 0154 2673 0231 4576',
  ),
  [CellType.hexahedron]: shape(
    '000 100 110 010 001 101 111 011',
    '01 12 32 03 45 56 76 47 04 15 37 26',
    '0473 1265 0154 3762 0321 4567',
  ),
  [CellType.wedge]: shape('000 100 010 001 101 011', '01 12 20 34 45 53 03 14 25', '021 345 0143 1254 2035'),
  [CellType.pyramid]: shape('000 100 110 010 001', '01 12 23 30 04 14 24 34', '0321 014 124 234 304'),
};

/** 0 for points, 1 for lines, 2 for surfaces and 3 for solids. It takes any linear type, and works within worklets. */
export const rankOfType = (type: number): number => (type < 3 ? 0 : type < 5 ? 1 : type < 10 ? 2 : 3);

/** A row holds the numbers of faces and of edges, six faces and twelve edges. */
const [ROW, FACES, EDGES] = [20, 2, 8];

const packed = (corners: readonly number[]): number =>
  corners.reduce((code, corner, at) => code | (corner << (4 * at)), corners.length << 16);

/** For the functions below. It has a row for every uint8, and types without a shape have no faces or edges. */
export const shapeTable = lookupTable(() => {
  const table = new Int32Array(256 * ROW);
  for (const type of Object.keys(shapes).map(Number)) {
    const { faces, edges } = shapes[type]!;
    table.set([faces.length, edges.length, ...faces.map(packed)], ROW * type);
    table.set(edges.map(packed), ROW * type + EDGES);
  }
  return table;
});

// The rest runs within worklets.

/** A face or an edge. */
export interface Side {
  readonly size: number;
  /** Which of the cell's corners is at this place along it. */
  corner(at: number): number;
}

const unpacked = (code: number): Side => ({ size: code >> 16, corner: (at) => (code >> (4 * at)) & 15 });

export const faceCountOf = (table: Readonly<Values>, type: number): number => table[constant(ROW) * type];
export const edgeCountOf = (table: Readonly<Values>, type: number): number => table[constant(ROW) * type + 1];

export const faceOf = (table: Readonly<Values>, type: number, face: number): Side =>
  unpacked(table[constant(ROW) * type + constant(FACES) + face]);
export const edgeOf = (table: Readonly<Values>, type: number, edge: number): Side =>
  unpacked(table[constant(ROW) * type + constant(EDGES) + edge]);
