'use worklets';
// Where a grid's points are, as worklets see it. A worklet that takes these is compiled once for each kind of grid.
import type { Column } from '../device/column.ts';
import type { Scope } from '../device/scope.ts';
import type { Inside, Position } from '../worklet/define.ts';
import { f32, i32, quotient, u32 } from '../worklet/intrinsics.ts';
import { add, divide, multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cross, dot, loadVec3, mix } from '../worklet/vectors.ts';
import { affineOf, cellVolumeOf, indexGradientsOf } from './affine.ts';
import { intervalsOf } from './bounds.ts';
import { type SingleGrid, type StructuredGrid, type Triple, triple } from './grids.ts';
import { localOrigin } from './points.ts';

/** Positions within a worklet are float32 offsets from `origin`. */
export type LatticeCoordinates = { readonly origin: Triple; readonly size: Position } & (
  | {
      readonly kind: 'image';
      readonly corner: Vec3;
      readonly steps: Triple<Vec3>;
      readonly gradients: Triple<Vec3>;
      /** Whether the grid's axes are the world's. */
      readonly aligned: boolean;
      readonly mirrored: boolean;
    }
  | { readonly kind: 'rectilinear'; readonly axes: Triple<Column<'float32'>>; readonly mirrored: boolean }
  | { readonly kind: 'curvilinear'; readonly offsets: Column<'float32'>; readonly mirrored?: boolean }
);

export type Coordinates =
  | LatticeCoordinates
  | { readonly kind: 'listed'; readonly origin: Triple; readonly offsets: Column<'float32'> };

export const xyz = ([x, y, z]: Triple): Vec3 => ({ x, y, z });

export function coordinatesOf(scope: Scope, grid: StructuredGrid): LatticeCoordinates;
export function coordinatesOf(scope: Scope, grid: SingleGrid): Coordinates;
export function coordinatesOf(scope: Scope, grid: SingleGrid): Coordinates {
  if (!('dimensions' in grid)) return { kind: 'listed', origin: grid.points.origin, offsets: grid.points.offsets };
  const size = xyz(grid.dimensions);
  if (grid.kind === 'curvilinear')
    return { kind: grid.kind, size, origin: grid.points.origin, offsets: grid.points.offsets };

  const intervals = intervalsOf(grid);
  const origin = localOrigin(
    triple((axis) => intervals[axis][0]),
    triple((axis) => intervals[axis][1]),
  );
  if (grid.kind === 'rectilinear') {
    const axes = triple((axis) => scope.copyOf(Float32Array.from(grid.axes[axis], (value) => value - origin[axis])));
    return {
      kind: grid.kind,
      size,
      origin,
      axes,
      mirrored: grid.axes.filter((axis) => axis[1] < axis[0]).length % 2 === 1,
    };
  }
  const affine = affineOf(grid);
  const gradients = indexGradientsOf(affine);
  return {
    kind: grid.kind,
    size,
    origin,
    corner: xyz(triple((axis) => affine.corner[axis] - origin[axis])),
    steps: triple((axis) => xyz(affine.steps[axis])),
    gradients: triple((axis) => xyz(gradients[axis])),
    aligned: grid.direction.every((value, at) => value === 0 || at % 4 === 0),
    mirrored: cellVolumeOf(affine) < 0,
  };
}

// The rest runs within worklets.

export const idAt = (size: Position, { x, y, z }: Position): number => x + size.x * (y + size.y * z);

export function indexOf(size: Position, id: number): Position {
  // Unsigned division needs fewer checks.
  const row = i32(quotient(u32(id), u32(size.x)));
  const z = i32(quotient(u32(row), u32(size.y)));
  return { x: id - row * size.x, y: row - z * size.y, z };
}

const combine = ([a, b, c]: Triple<Vec3>, by: Vec3, aligned = false): Vec3 =>
  aligned ? multiply(vec3(a.x, b.y, c.z), by) : add(add(multiply(a, by.x), multiply(b, by.y)), multiply(c, by.z));

const asVector = ({ x, y, z }: Position): Vec3 => vec3(f32(x), f32(y), f32(z));

export function pointAtIndex(grid: Inside<LatticeCoordinates>, at: Position): Vec3 {
  if (grid.kind === 'image') return add(combine(grid.steps, asVector(at), grid.aligned), grid.corner);
  if (grid.kind === 'rectilinear') return vec3(grid.axes[0][at.x], grid.axes[1][at.y], grid.axes[2][at.z]);
  return loadVec3(grid.offsets, idAt(grid.size, at));
}

/** At either end it is that point exactly. */
export function pointBetween(grid: Inside<LatticeCoordinates>, from: Position, to: Position, weight: number): Vec3 {
  if (grid.kind === 'image') return pointAtIndex(grid, mix(asVector(from), asVector(to), weight));
  const end = pointAtIndex(grid, to);
  const between = mix(pointAtIndex(grid, from), end, weight);
  return weight === 1 ? end : between;
}

export function pointAt(grid: Inside<Coordinates>, id: number): Vec3 {
  return grid.kind === 'listed' || grid.kind === 'curvilinear'
    ? loadVec3(grid.offsets, id)
    : pointAtIndex(grid, indexOf(grid.size, i32(id)));
}

/** The three lines through `at`, each from its index in `low` to its index in `high`. */
function spans(grid: Inside<LatticeCoordinates>, at: Position, low: Position, high: Position): Triple<Vec3> {
  return [
    subtract(pointAtIndex(grid, { ...at, x: high.x }), pointAtIndex(grid, { ...at, x: low.x })),
    subtract(pointAtIndex(grid, { ...at, y: high.y }), pointAtIndex(grid, { ...at, y: low.y })),
    subtract(pointAtIndex(grid, { ...at, z: high.z }), pointAtIndex(grid, { ...at, z: low.z })),
  ];
}

/** The gradient in the world of what differs by `change` along those three lines, none of which is empty. */
export function gradientFrom(
  grid: Inside<LatticeCoordinates>,
  at: Position,
  low: Position,
  high: Position,
  change: Vec3,
): Vec3 {
  if (grid.kind === 'image') {
    const counts = { x: high.x - low.x, y: high.y - low.y, z: high.z - low.z };
    return combine(grid.gradients, divide(change, asVector(counts)), grid.aligned);
  }
  const [a, b, c] = spans(grid, at, low, high);
  if (grid.kind === 'rectilinear') return vec3(change.x / a.x, change.y / b.y, change.z / c.z);
  return multiply(combine([cross(b, c), cross(c, a), cross(a, b)], change), 1 / dot(a, cross(b, c)));
}

/** Whether the cell whose first point is `at` is left-handed. */
export function isMirrored(grid: Inside<LatticeCoordinates>, at: Position): boolean {
  if (grid.mirrored !== undefined) return grid.mirrored;
  // The four long diagonals give the mean of the edges along each axis, which holds up where one edge has collapsed.
  const diagonal = (dx: number, dy: number) =>
    subtract(
      pointAtIndex(grid, { x: at.x + 1 - dx, y: at.y + 1 - dy, z: at.z + 1 }),
      pointAtIndex(grid, { x: at.x + dx, y: at.y + dy, z: at.z }),
    );
  const [a, b, c, d] = [diagonal(0, 0), diagonal(1, 0), diagonal(0, 1), diagonal(1, 1)];
  const [alongX, alongY] = [subtract(add(a, c), add(b, d)), subtract(add(a, b), add(c, d))];
  return dot(cross(alongX, alongY), add(add(a, b), add(c, d))) < 0;
}
