'use worklets';
// Between the grid of bits and the dataset's own indices.
import { coordinatesOf, type LatticeCoordinates, xyz } from '../../data/coordinates.ts';
import { cellDimensionsOf, type StructuredGrid, type Triple, triple } from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';
import type { Inside, Position } from '../../worklet/define.ts';
import { clamp, constant } from '../../worklet/intrinsics.ts';

export interface Lattice {
  readonly coordinates: LatticeCoordinates;
  readonly cells: Position;
  readonly rank: number;
  /** Which of the bit grid's axes each of the dataset's is. Axes with one point come last there. */
  readonly axes: Triple;
  /** The dataset's points along each of the bit grid's axes. */
  readonly points: Position;
  /** A cap is the surface against a layer of points around the grid that are all below the value. */
  readonly capped: boolean;
}

export function latticeOf(scope: Scope, grid: StructuredGrid, capped: boolean): Lattice {
  const { dimensions } = grid;
  const order = [0, 1, 2].sort((a, b) => +(dimensions[a] < 2) - +(dimensions[b] < 2));
  return {
    coordinates: coordinatesOf(scope, grid),
    cells: xyz(cellDimensionsOf(grid)),
    rank: dimensions.filter((count) => count > 1).length,
    axes: triple((axis) => order.indexOf(axis)),
    points: xyz(triple((axis) => dimensions[order[axis]])),
    capped,
  };
}

/** The dataset's index for one in the bit grid. The layer of a cap lies on the wall of a grid of `size`. */
export function inDataset(lattice: Inside<Lattice>, size: Position, { x, y, z }: Position): Position {
  const along = (axis: number, count: number) => {
    const index = [x, y, z][constant(lattice.axes[axis])];
    return lattice.capped ? clamp(index - 1, 0, count - 1) : index;
  };
  return { x: along(0, size.x), y: along(1, size.y), z: along(2, size.z) };
}
