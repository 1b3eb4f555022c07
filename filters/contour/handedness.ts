'use worklets';
// Which cells are left-handed, so that their triangles must be wound the other way.
import { type Coordinates, indexOf, isMirrored } from '../data/coordinates.ts';
import type { SingleGrid } from '../data/grids.ts';
import { rankOfType, shapes } from '../data/shapes.ts';
import { cellAt, type CellRun } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { lookupTable } from '../device/scope.ts';
import { type Inside, trustedWorklet, uniform } from '../worklet/define.ts';
import { constant } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, vec3 } from '../worklet/lanes.ts';
import { cross, dot, loadVec3 } from '../worklet/vectors.ts';
import { note, runOf } from './marching-cubes/classify.ts';
import { forReusedGrids } from './reused.ts';

/** Each corner's parametric coordinates, from the centre of its shape. */
const armTable = lookupTable(() => {
  const table = new Float32Array(16 * 8 * 3);
  for (const type of Object.keys(shapes).map(Number)) {
    const { corners } = shapes[type]!;
    const mean = (axis: number) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
    table.set(
      corners.flatMap((corner) => corner.map((value, axis) => value - mean(axis))),
      8 * 3 * type,
    );
  }
  return table;
});

export interface Handedness {
  readonly coordinates: Coordinates;
  readonly arms: Column<'float32'>;
  /** Whether the solid cells are left-handed, where they are known to be alike. */
  readonly ofAll?: boolean;
}

export function isLeftHanded(
  { coordinates, arms, ofAll }: Inside<Handedness>,
  run: Inside<CellRun>,
  id: number,
): boolean {
  if (ofAll !== undefined) return ofAll && rankOfType(cellAt(run, id).type) === 3;
  if (coordinates.kind !== 'listed')
    return run.kind === 'lattice' && constant(run.rank) === 3 && isMirrored(coordinates, indexOf(run.cells, id));
  // The sign of the linear map that fits the corners best, which holds up where edges have collapsed.
  const { type, size, point } = cellAt(run, id);
  if (rankOfType(type) < 3) return false;
  const origin = loadVec3(coordinates.offsets, point(0));
  let [x, y, z] = [vec3(0), vec3(0), vec3(0)];
  for (let corner = 1; corner < size; corner++) {
    const step = subtract(loadVec3(coordinates.offsets, point(corner)), origin);
    const along = (axis: number) => multiply(step, arms[3 * (8 * type + corner) + axis]);
    [x, y, z] = [add(x, along(0)), add(y, along(1)), add(z, along(2))];
  }
  return dot(cross(x, y), z) < 0;
}

const [RIGHT, LEFT] = [1, 2];

const findHands = trustedWorklet(
  { handedness: uniform<Handedness>(), run: uniform<CellRun>(), found: 'scatter' },
  ({ handedness, run, found }, id) => {
    if (rankOfType(cellAt(run, id).type) === 3) note(found, isLeftHanded(handedness, run, id) ? LEFT : RIGHT);
  },
);

const handsOf = forReusedGrids<number>();

/** The grid's cells are simple ones. */
export async function handednessOf(outer: Compute, grid: SingleGrid, coordinates: Coordinates): Promise<Handedness> {
  const handedness = { coordinates, arms: armTable() };
  if (!('points' in grid)) return handedness;
  const run = runOf(grid);
  const hands = await handsOf(outer, grid, async (compute) => {
    const found = compute.zeros('int32', 1);
    await compute.map(findHands, run.count, { handedness, run, found });
    return (await found.read())[0];
  });
  return hands === RIGHT || hands === LEFT ? { ...handedness, ofAll: hands === LEFT } : handedness;
}
