// What each case of each cell type makes, as a table for worklets.
import { type Shape, shapes } from '../../data/shapes.ts';
import type { Column } from '../../device/column.ts';
import { lookupTable } from '../../device/scope.ts';
import type { Edge } from '../cases.ts';

/** One of the cell's corners, a point on an edge (which may be from a corner to itself), or the mean of all others. */
export type Node = number | Edge | 'centre';

export interface Piece {
  readonly type: number;
  readonly nodes: readonly Node[];
}

/** Bit `c` of `above` is set where corner `c` is above the value. */
export type Recipe = (shape: Shape, above: number) => readonly Piece[];

/** Set in the case of a cell that is left-handed. */
export const MIRRORED = 256;
/** The start of a table gives, for each type, where the starts of its cases' rows are. */
const TYPES = 16;
/** The row of a case that makes nothing. */
export const EMPTY_ROW = TYPES;

/**
 * A row holds these numbers, then each edge as two corners of four bits, the one that is below first, and then each
 * piece as its type, its size and its nodes. The nodes of the centre come last. `types` has a bit for each type.
 */
export const ROW = { edges: 0, pieces: 1, ids: 2, centres: 3, centreIds: 4, types: 5, first: 6 } as const;

/** In a row a node is a corner, `FIRST_EDGE` plus its place among the row's edges, or `CENTRE`. */
export const [FIRST_EDGE, CENTRE] = [8, 20];

function rowOf(pieces: readonly Piece[], above: number): number[] {
  const edges: number[] = [];
  const codeOf = (node: Node): number => {
    if (typeof node !== 'object') return node === 'centre' ? CENTRE : node;
    const edge = (above >> node[0]) & 1 ? node[1] | (node[0] << 4) : node[0] | (node[1] << 4);
    return FIRST_EDGE + (edges.includes(edge) ? edges.indexOf(edge) : edges.push(edge) - 1);
  };
  const coded = pieces.map(({ nodes }) => nodes.map(codeOf));
  const around = new Set(coded.filter((nodes) => nodes.includes(CENTRE)).flat());
  const centres = +around.delete(CENTRE);
  const types = pieces.reduce((bits, { type }) => bits | (1 << type), 0);
  const cells = coded.flatMap((nodes, at) => [pieces[at].type, nodes.length, ...nodes]);
  return [edges.length, pieces.length, coded.flat().length, centres, around.size, types, ...edges, ...cells, ...around];
}

const backwards = ({ type, nodes }: Piece): Piece => ({ type, nodes: nodes.toReversed() });

function tableOf(recipe: Recipe, types: readonly number[], mirrors: boolean): Int32Array {
  const table: number[] = Array.from({ length: TYPES + ROW.first }, () => 0);
  for (const type of types) {
    const shape = shapes[type]!;
    const start = (table[type] = table.length);
    table.length += 2 * MIRRORED;
    for (let above = 0; above < 2 ** shape.corners.length; above++) {
      const pieces = recipe(shape, above);
      for (const mirrored of mirrors ? [0, MIRRORED] : [0]) {
        table[start + mirrored + above] = table.length;
        table.push(...rowOf(mirrored ? pieces.map(backwards) : pieces, above));
      }
    }
  }
  return Int32Array.from(table);
}

export type Tables = (types: readonly number[]) => Column<'int32'>;

/** Makes a table for each set of types when it is first needed. With `mirrors`, left-handed cells have rows too. */
export function tablesOf(recipe: Recipe, { mirrors }: { mirrors: boolean }): Tables {
  const tables = new Map<string, () => Column<'int32'>>();
  return (types) => {
    const key = types.join();
    return tables.getOrInsertComputed(key, () => lookupTable(tableOf.bind(undefined, recipe, types, mirrors)))();
  };
}
