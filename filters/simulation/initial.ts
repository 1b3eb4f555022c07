'use worklets';
// Fills the fields of a first state, and the mask.
import type { Data } from '../data/data.ts';
import { chooseField } from '../data/fields.ts';
import { cellDimensionsOf, type ImageGrid, isStructured } from '../data/grids.ts';
import { scalarsOf } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { uniform, worklet } from '../worklet/define.ts';
import { f32, real } from '../worklet/intrinsics.ts';
import type { Loaded } from './model.ts';

type OfPosition = (x: number, y: number, z: number) => number | boolean;

/** An initial value, with its dataset computed. */
export type Filling = number | OfPosition | (Omit<Loaded, 'from'> & { readonly data: Data });

const stored = (value: number | boolean, isMask: boolean): number => f32(isMask ? !!value : value);

const fromPositions = worklet(
  { to: 'element', at: uniform<OfPosition>(), grid: uniform<ImageGrid>(), isMask: 'boolean' },
  ({ to, at, grid: { origin, spacing }, isMask }, i, { x, y, z }) => {
    const world = (axis: number, index: number) => origin[axis] + spacing[axis] * f32(index);
    to[i] = stored(at(world(0, x), world(1, y), world(2, z)), isMask);
  },
);

const fromValues = worklet(
  { to: 'element', from: 'element', scale: 'number', bias: 'number', isMask: 'boolean' },
  ({ to, from, scale, bias, isMask }, i) => {
    to[i] = stored(scale * real(from[i]) + bias, isMask);
  },
);

/** `name` is the field's, and undefined for the mask. */
export async function fill(compute: Compute, grid: ImageGrid, to: Column, filling: Filling, name?: string) {
  const isMask = name === undefined;
  if (typeof filling !== 'object') {
    const at = typeof filling === 'number' ? () => filling : filling;
    return compute.map(fromPositions, grid.dimensions, { to, at, grid, isMask });
  }
  const owner = `simulate: ${isMask ? 'the mask' : `the field '${name}'`}`;
  const { data, scale = 1, bias = 0 } = filling;
  if (!Number.isFinite(scale) || !Number.isFinite(bias))
    throw new TypeError(`${owner} needs finite numbers for 'scale' and 'bias'.`);
  const namesake = data.fields.find((field) => field.name === (name ?? 'mask'))?.name;
  const chosen = chooseField(data, filling.field ?? namesake, { owner, shape: 'scalar' });
  const sizes =
    isStructured(data.grid) &&
    (chosen.field.association === 'cell' ? cellDimensionsOf(data.grid) : data.grid.dimensions).join(' × ');
  if (sizes !== grid.dimensions.join(' × ')) {
    throw new RangeError(
      `${owner} needs ${grid.dimensions.join(' × ')} values, and is given ${sizes || `a dataset of the kind ${data.grid.kind}`}. Use .resample().`,
    );
  }
  await compute.map(fromValues, to.length, { to, from: await scalarsOf(compute, chosen), scale, bias, isMask });
}
