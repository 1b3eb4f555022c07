'use worklets';
// Any grid's cells as elements. A cell with no fixed shape is a series of simplices, which may use its centre.
import { cellSizeOf, CellType, cellTypeName } from '../data/cell-types.ts';
import { type Coordinates, coordinatesOf, pointAt } from '../data/coordinates.ts';
import type { SingleGrid, UnstructuredGrid } from '../data/grids.ts';
import { rankOfType } from '../data/shapes.ts';
import { type Cell, cellAt, type CellRun, cellRunsOf, listAt } from '../data/topology.ts';
import type { Scope } from '../device/scope.ts';
import type { Inside, Position } from '../worklet/define.ts';
import { constant, f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cornerCountOf, type Element, listOf } from './elements.ts';

export interface Mesh {
  readonly coordinates: Coordinates;
  /** Each with the types that its cells may have. */
  readonly runs: readonly { readonly run: CellRun; readonly types: readonly number[] }[];
  readonly polyhedra?: UnstructuredGrid['polyhedra'];
  /** The highest among those types. */
  readonly rank: number;
  /** Whether x is a longitude in degrees, so that a cell may lie across the seam. */
  readonly wraps: boolean;
}

const polyTypes = {
  vertices: [CellType.vertex, CellType.polyVertex],
  lines: [CellType.line, CellType.polyLine],
  polygons: [CellType.triangle, CellType.quad, CellType.polygon],
  strips: [CellType.triangleStrip],
};

function typesIn(grid: SingleGrid, run: CellRun): readonly number[] {
  if (run.kind === 'lattice') return [run.type];
  if (run.kind === 'unstructured') return (grid as UnstructuredGrid).distinctTypes;
  const types = polyTypes[run.kind];
  return run.list.offsets ? types : [types.find((type) => cellSizeOf[type] === run.list.size) ?? types.at(-1)!];
}

export function meshOf(scope: Scope, grid: SingleGrid, owner: string, wraps = false): Mesh {
  const runs = cellRunsOf(grid).map((run) => ({ run, types: typesIn(grid, run) }));
  const types = runs.flatMap((part) => part.types);
  const unknown = types.find((type) => !Object.values<number>(CellType).includes(type));
  if (unknown !== undefined) throw new TypeError(`${owner} takes linear cells, not ${cellTypeName(unknown)}.`);
  return {
    coordinates: coordinatesOf(scope, grid),
    runs,
    polyhedra: grid.kind === 'unstructured' ? grid.polyhedra : undefined,
    rank: Math.max(0, ...types.map(rankOfType)),
    wraps,
  };
}

// The rest runs within worklets.

/** Its type is known at compile time. */
export interface TypedCell extends Cell {
  readonly id: number;
}

/** Calls `use` once, unless the cell has no points. It is compiled once for each type in the mesh. */
export function withCell(mesh: Inside<Mesh>, id: number, use: (cell: TypedCell) => void): void {
  for (const { run, types } of mesh.runs) {
    if (mesh.runs.length > 1 && (id < run.first || id >= run.first + run.count)) continue;
    const cell = cellAt(run, id - run.first);
    for (const type of types) {
      if (type === CellType.empty || (types.length > 1 && cell.type !== constant(type))) continue;
      const size = constant(cellSizeOf[constant(type)] ?? 0) || cell.size;
      if (size > 0) use({ ...cell, id, size, type: constant(type) });
    }
  }
}

export const hasFixedShape = (type: number): boolean => cellSizeOf[type] !== undefined;

/** Whether its simplices have its centre as their first corner. They overlap where it is not star-shaped. */
export const isFan = (type: number): boolean => type === CellType.polygon || type === CellType.polyhedron;

export const elementTypeOf = (type: number): number =>
  hasFixedShape(type)
    ? type
    : constant([CellType.vertex, CellType.line, CellType.triangle, CellType.tetrahedron][rankOfType(type)]);

export const baseOf = (mesh: Inside<Mesh>, cell: Cell): Vec3 => pointAt(mesh.coordinates, cell.point(0));

export const shortestWay = (wraps: boolean, offset: Vec3): Vec3 =>
  wraps ? subtract(offset, vec3(360 * Math.floor(offset.x / 360 + 0.5), 0, 0)) : offset;

export const offsetFrom = (mesh: Inside<Mesh>, base: Vec3, point: number): Vec3 =>
  shortestWay(mesh.wraps, subtract(pointAt(mesh.coordinates, point), base));

type Ring = Omit<Cell, 'type'>;

const nextIn = (ring: Ring, at: number): number => ring.point(at + 1 < ring.size ? at + 1 : 0);

/** `which` tells an element from the others of its cell. */
export function forEachElement(
  mesh: Inside<Mesh>,
  cell: TypedCell,
  visit: (element: Element, which: Position) => void,
): void {
  const type = elementTypeOf(cell.type);
  const base = baseOf(mesh, cell);
  const at = (point: number) => offsetFrom(mesh, base, point);
  const meanOf = (ring: Ring) => {
    let total = vec3(0);
    for (let corner = i32(0); corner < ring.size; corner++) total = add(total, at(ring.point(corner)));
    return multiply(total, 1 / f32(ring.size));
  };
  const fan = (ring: Ring, centres: Vec3[], face: number) => {
    for (let edge = i32(0); edge < ring.size; edge++)
      visit({ type, corners: [...centres, at(ring.point(edge)), at(nextIn(ring, edge))] }, { x: edge, y: face, z: 0 });
  };
  const from = (first: number) => {
    // A long line may run more than half way round the globe from its first point.
    const start = at(cell.point(first));
    const near = (offset: Vec3) => (mesh.wraps ? add(start, shortestWay(true, subtract(offset, start))) : offset);
    return { type, corners: listOf(cornerCountOf(type), (corner) => near(at(cell.point(first + corner)))) };
  };

  if (hasFixedShape(cell.type)) visit(from(0), { x: 0, y: 0, z: 0 });
  else if (cell.type === CellType.polygon) fan(cell, [meanOf(cell)], 0);
  else if (cell.type === CellType.polyhedron) {
    const centre = meanOf(cell);
    const faces = listAt(mesh.polyhedra!.cellFaces, cell.id);
    for (let face = i32(0); face < faces.size; face++) {
      const ring = listAt(mesh.polyhedra!.faces, faces.point(face));
      fan(ring, [centre, meanOf(ring)], faces.point(face));
    }
  } else {
    for (let first = i32(0); first < cell.size - rankOfType(type); first++)
      visit(from(first), { x: first, y: 0, z: 0 });
  }
}

/** Visits the points that make up each corner of an element, with the share that each has in it. */
export function forEachPointOf(
  mesh: Inside<Mesh>,
  cell: TypedCell,
  which: Position,
  visit: (point: number, corner: number, share: number) => void,
): void {
  const mean = (ring: Ring, corner: number) => {
    for (let at = i32(0); at < ring.size; at++) visit(ring.point(at), corner, 1 / f32(ring.size));
  };
  const count = cornerCountOf(elementTypeOf(cell.type));
  if (!isFan(cell.type)) {
    const first = hasFixedShape(cell.type) ? 0 : which.x;
    for (let corner = 0; corner < count; corner++) visit(cell.point(first + corner), corner, 1);
    return;
  }
  const ring = cell.type === CellType.polygon ? cell : listAt(mesh.polyhedra!.faces, which.y);
  mean(cell, 0);
  if (cell.type === CellType.polyhedron) mean(ring, 1);
  visit(ring.point(which.x), count - 2, 1);
  visit(nextIn(ring, which.x), count - 1, 1);
}
