'use worklets';
// Cells with any number of points, as cells of the fixed shapes that case tables exist for.
import { CellType, cellTypeName } from '../data/cell-types.ts';
import type { Data } from '../data/data.ts';
import {
  cellCountOf,
  isStructured,
  type PolyGrid,
  type SingleGrid,
  type StructuredGrid,
  type UnstructuredGrid,
} from '../data/grids.ts';
import { shapes } from '../data/shapes.ts';
import { cellAt, type CellRun, cellRunsOf } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { offsetIn, type Tally, tally } from '../device/primitives/tally.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { atomicMax, constant, i32 } from '../worklet/intrinsics.ts';
import { clipEars } from './ears.ts';
import { centreOf, emitCones, forEachFace, fromLowestId, type Polyhedra } from './polyhedra.ts';
import { linearCellsOf } from './quadratic.ts';
import { allocatePieces, PIECES, rebuilt, SECTION, writePieces } from './rebuild.ts';

const { empty, vertex, polyVertex, line, polyLine, triangle, triangleStrip, polygon, quad } = CellType;
const { tetrahedron, pyramid, polyhedron } = CellType;

const piecesOfType: Record<number, readonly number[] | undefined> = {
  [empty]: [],
  [polyVertex]: [vertex],
  [polyLine]: [line],
  [triangleStrip]: [triangle],
  [polygon]: [triangle],
  [polyhedron]: [tetrahedron, pyramid],
};

/** The size of the pieces that a chain of points or a polygon is cut into, or 0 for any other cell. */
const pieceSizeOf = (type: number): number =>
  type === polyVertex ? 1 : type === polyLine ? 2 : type === triangleStrip || type === polygon ? 3 : 0;

const count = trustedWorklet(
  {
    run: uniform<CellRun>(),
    polyhedra: uniform<Polyhedra | undefined>(),
    pieces: 'element',
    ids: 'element',
    centres: 'element',
  },
  ({ run, polyhedra, pieces, ids, centres }, id) => {
    const { type, size } = cellAt(run, id);
    const pieceSize = pieceSizeOf(type);
    let number = pieceSize > 0 ? size + 1 - pieceSize : i32(type !== empty);
    let total = pieceSize > 0 ? number * pieceSize : size;
    if (polyhedra && type === polyhedron) {
      [number, total] = [0, 0];
      forEachFace(polyhedra, id, (face) => {
        number += face.size === 4 ? 1 : face.size - 2;
        total += face.size === 4 ? 5 : 4 * (face.size - 2);
      });
    }
    pieces[id] = number;
    ids[id] = total;
    centres[id] = i32(type === polyhedron);
  },
);

const write = trustedWorklet(
  {
    run: uniform<CellRun>(),
    polyhedra: uniform<Polyhedra | undefined>(),
    counts: uniform<Tally>(),
    positions: 'gather',
    spare: 'scatter',
    /** The cell of each centre, and then one more than the id of a polyhedron that its cones do not fit. */
    owners: 'scatter',
    firstCentre: 'number',
    ...PIECES,
  },
  (args, item) => {
    const { run, polyhedra, counts, positions, spare, owners, firstCentre } = args;
    const id = run.first + item;
    const cell = cellAt(run, item);
    const start = offsetIn(counts, constant(SECTION.ids), id);
    writePieces(args, counts, id, (emit) => {
      const pieceSize = pieceSizeOf(cell.type);
      if (polyhedra && cell.type === polyhedron) {
        const centre = offsetIn(counts, constant(SECTION.centres), id);
        const forEachBase = (visit: (base: readonly number[]) => void) =>
          forEachFace(polyhedra, id, (face) => {
            if (face.size === 4) visit([face.point(0), face.point(1), face.point(2), face.point(3)]);
            else clipEars(fromLowestId(face), positions, spare, start, (a, b, c) => visit([a, b, c, -1]));
          });
        const cones = { apex: firstCentre + centre, centre: centreOf(cell, positions), positions, forEachBase };
        atomicMax(owners, centre, id);
        if (!emitCones(emit, cones)) atomicMax(owners, owners.length - 1, id + 1);
      } else if (cell.type === polygon) {
        if (spare) clipEars(cell, positions, spare, start, (a, b, c) => emit(triangle, 3, (at) => [a, b, c][at]));
      } else if (pieceSize > 0) {
        for (let first = 0; first + pieceSize <= cell.size; first++) {
          const isBackwards = pieceSize === 3 && (first & 1) === 1;
          emit(2 * pieceSize - 1, pieceSize, (at) => cell.point(first + (isBackwards ? 2 - at : at)));
        }
      } else if (cell.type !== empty) emit(cell.type, cell.size, cell.point);
    });
  },
);

function typesIn(run: CellRun): readonly number[] {
  if (run.kind === 'lattice' || run.kind === 'unstructured') return [];
  const { size } = run.list;
  if (run.kind === 'vertices') return [size === 1 ? vertex : polyVertex];
  if (run.kind === 'lines') return [size === 2 ? line : polyLine];
  if (run.kind === 'strips') return [triangleStrip];
  return size === 3 ? [triangle] : size === 4 ? [quad] : size ? [polygon] : [polygon, quad];
}

async function decompose(compute: Compute, input: Data<UnstructuredGrid | PolyGrid>, owner: string) {
  const { grid } = input;
  const runs = cellRunsOf(grid);
  const given = grid.kind === 'unstructured' ? grid.distinctTypes : runs.flatMap(typesIn);
  const unknown = given.find((type) => !shapes[type] && !piecesOfType[type]);
  if (unknown !== undefined) throw new TypeError(`${owner} cannot handle ${cellTypeName(unknown)}.`);
  const types = [...new Set(given.flatMap((type) => piecesOfType[type] ?? type))].sort((a, b) => a - b);
  const [first] = runs;
  if (given.every((type) => shapes[type]) && runs.length === 1 && first.kind !== 'lattice') {
    if (grid.kind === 'unstructured') return input;
    const { points } = grid;
    return {
      ...input,
      grid: { kind: 'unstructured', points, cells: first.list, types: types[0], distinctTypes: types },
    };
  }

  const polyhedra = grid.kind === 'unstructured' && given.includes(polyhedron) ? grid.polyhedra : undefined;
  const counts = await tally(compute, cellCountOf(grid), 3, async (sections) => {
    for (const run of runs) {
      const [pieces, ids, centres] = sections.map((section) => section.slice(run.first));
      await compute.map(count, run.count, { run, polyhedra, pieces, ids, centres });
    }
  });
  const pieces = allocatePieces(compute, counts, types);
  const hasLoops = polyhedra || given.includes(polygon);
  const spare = hasLoops ? compute.allocate('int32', pieces.connectivity.length) : undefined;
  const centres = counts.totals[SECTION.centres];
  const owners = compute.zeros('int32', centres + 1);
  const { offsets: positions, count: firstCentre } = grid.points;
  for (const run of runs)
    await compute.map(write, run.count, { run, polyhedra, counts, positions, spare, owners, firstCentre, ...pieces });
  compute.drop(counts.offsets, spare);
  if (!polyhedra) return rebuilt(compute, input, pieces, types);

  const [misfit] = await owners.slice(centres).read();
  if (misfit > 0) {
    throw new RangeError(
      `${owner} cannot handle the polyhedron that is cell ${misfit - 1}: some of its faces are hidden from its centre.`,
    );
  }
  return rebuilt(compute, input, pieces, types, {
    count: centres,
    lists: (grid as UnstructuredGrid).cells,
    picks: owners,
  });
}

export type SimpleGrid = StructuredGrid | UnstructuredGrid;

/**
 * The same data on cells that all have a `Shape`, in the same order. Points keep their ids. `owner` is the filter, for
 * errors, and `guide` is as for `linearCellsOf`.
 */
export async function simpleCellsOf(
  compute: Compute,
  input: Data<SingleGrid>,
  owner: string,
  guide?: Column,
): Promise<Data<SimpleGrid>> {
  if (isStructured(input.grid)) return input as Data<StructuredGrid>;
  const linear = await linearCellsOf(compute, input as Data<UnstructuredGrid | PolyGrid>, guide);
  return (await decompose(compute, linear, owner)) as Data<UnstructuredGrid>;
}
