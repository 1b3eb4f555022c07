'use worklets';
// A velocity field on any grid, ready for worklets.
import { affineOf, indexGradientsOf } from '../../data/affine.ts';
import { intervalsOf } from '../../data/bounds.ts';
import { xyz } from '../../data/coordinates.ts';
import type { Data, Field } from '../../data/data.ts';
import { cellCountOf, type SingleGrid, type Triple, triple } from '../../data/grids.ts';
import { isOnSphere, metresIn } from '../../data/metric.ts';
import type { Compute } from '../../device/compute.ts';
import { locatorOf } from '../../locate/index.ts';
import { skippedCellsOf } from '../../locate/skipped.ts';
import { asOneGrid } from '../../mesh/merge.ts';
import type { Inside } from '../../worklet/define.ts';
import { cellSizesOf } from './cell-sizes.ts';
import type { Cursor, Velocities } from './cursor.ts';
import { latticeCursor } from './lattice-cursor.ts';
import { type Lattice, latticeOf, type Periods } from './lattice.ts';
import { type Mesh, MESH_WORDS, meshCursor } from './mesh-cursor.ts';
import { type Sphere, sphereCursor } from './sphere.ts';
import { chooseVelocity, componentsOf, type VelocityChoice, velocityOf } from './velocity.ts';

export interface Flow extends Velocities {
  readonly domain: Lattice | Mesh;
  readonly sphere?: Sphere;
}

/** Within a worklet. */
export function cursorIn(flow: Inside<Flow>): Cursor {
  const { domain, sphere } = flow;
  const cursor = domain.kind === 'lattice' ? latticeCursor(domain, flow) : meshCursor(domain, flow);
  return sphere ? sphereCursor(sphere, cursor, flow.wide) : cursor;
}

/** For worklets that need places and no velocity, so that they neither bind nor hold it. */
export const placesOf = (flow: Flow): Flow => ({ ...flow, first: { columns: [], components: 0 }, second: undefined });

export interface FlowChoice {
  /** The filter, for errors. */
  readonly owner: string;
  readonly field?: VelocityChoice;
  readonly periodic?: Periods;
}

/** One step of the input. */
export interface Snapshot {
  /** A multiblock is joined into one grid. */
  readonly data: Data<SingleGrid>;
  readonly fields: readonly Field[];
  readonly flow: Flow;
}

/** `known` is an equal grid that has been used already. */
export async function snapshotOf(
  compute: Compute,
  input: Data,
  choice: FlowChoice,
  known?: SingleGrid,
): Promise<Snapshot> {
  const { owner, periodic } = choice;
  const joined = await asOneGrid(compute, input);
  const grid = known ?? joined.grid;
  const data = { ...joined, grid };
  const fields = chooseVelocity(data, choice.field, owner);
  if (cellCountOf(grid) === 0) throw new RangeError(`${owner} needs a grid with cells for particles to move in.`);
  const wide = fields.some(({ column }) => column.type.endsWith('64'));
  const onSphere = isOnSphere(data);
  const intervals = intervalsOf(grid);

  let domain: Lattice | Mesh;
  if (grid.kind === 'image' || grid.kind === 'rectilinear') {
    const skipped = await skippedCellsOf(compute, data);
    domain = latticeOf(compute, grid, { periods: periodic ?? {}, wide, onSphere, skipped });
  } else {
    if (periodic)
      throw new TypeError(`${owner}: 'periodic' needs an image or a rectilinear grid, not ${input.grid.kind}.`);
    const locator = await locatorOf(compute, data, { owner });
    const { origin } = locator;
    const reach = Math.max(...intervals.flatMap((ends, axis) => ends.map((end) => Math.abs(end - origin[axis]))));
    const sizes = locator.kind === 'mesh' ? await cellSizesOf(compute, grid, locator.mesh) : undefined;
    domain = {
      kind: 'mesh',
      origin,
      words: MESH_WORDS,
      locator,
      sizes,
      grain: 2 ** Math.ceil(Math.log2(reach || 1) - 20),
    };
  }

  const first = velocityOf(data, fields, normalsOf(grid), owner);
  const rises = componentsOf(fields) === 3 && intervals[2][1] > intervals[2][0];
  const sphere = {
    origin: xyz(domain.origin),
    west: intervals[0][0] - domain.origin[0],
    zPerMetre: rises ? 1 / (metresIn(data.axisUnits?.[2] ?? '') ?? 1) : 0,
  };
  return { data, fields, flow: { domain, wide, first, sphere: onSphere ? sphere : undefined } };
}

/** The unit directions in which a grid has no extent. */
function normalsOf(grid: SingleGrid): Triple[] {
  if (grid.kind !== 'image') {
    return intervalsOf(grid).flatMap(([low, high], axis) => (low === high ? [triple((row) => +(row === axis))] : []));
  }
  return indexGradientsOf(affineOf(grid))
    .filter((_, axis) => grid.dimensions[axis] === 1)
    .map((gradient) => triple((row) => gradient[row] / Math.hypot(...gradient)));
}
