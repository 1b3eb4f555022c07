'use worklets';
import { affineOf, indexGradientsOf } from '../data/affine.ts';
import { type Coordinates, coordinatesOf, pointAt, pointAtIndex, xyz } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { type ChosenField, chooseField, type FieldChoice, labelOf } from '../data/fields.ts';
import { isStructured, type Points, pointCountOf, type SingleGrid, type Triple } from '../data/grids.ts';
import { scalarsOf } from '../data/scalars.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { f32 } from '../worklet/intrinsics.ts';
import { add, multiply, type Vec3, vec3 } from '../worklet/lanes.ts';
import { loadVec3, storeVec3 } from '../worklet/vectors.ts';
import { computingOn } from './choices.ts';

const displace = trustedWorklet(
  {
    grid: uniform<Coordinates>(),
    values: 'element',
    normals: 'element',
    moved: 'element',
    components: 'constant',
    direction: uniform<Vec3>(),
    factor: 'number',
  },
  ({ grid, values, normals, moved, components, direction, factor }, i, at) => {
    const part = (k: number) => (k < components ? f32(values[components * i + k]) : 0);
    const given =
      components > 1 ? vec3(part(0), part(1), part(2)) : multiply(normals ? loadVec3(normals, i) : direction, part(0));
    const point = grid.kind === 'listed' ? pointAt(grid, i) : pointAtIndex(grid, at);
    storeVec3(moved, i, isFinite(given.x + given.y + given.z) ? add(point, multiply(given, factor)) : point);
  },
);

/** The same cells on other points. */
export const withPoints = (grid: SingleGrid, points: Points): SingleGrid =>
  isStructured(grid)
    ? { kind: 'curvilinear', dimensions: grid.dimensions, start: grid.start, points }
    : { ...grid, points };

function chooseFor(input: Data, choice: FieldChoice | undefined, direction: Triple | undefined): ChosenField {
  const isVector = ({ association, components, role }: Data['fields'][number]) =>
    association === 'point' &&
    (components === 2 || components === 3) &&
    role !== 'normals' &&
    role !== 'textureCoordinates';
  const needs = { owner: 'warp', association: 'point' } as const;
  if (!direction && choice === undefined && input.fields.some(isVector))
    return chooseField(input, choice, { ...needs, shape: 'vector' });
  const named = choice !== undefined && !direction ? chooseField(input, choice, needs) : undefined;
  return named && named.field.components <= 3 ? named : chooseField(input, choice, { ...needs, shape: 'scalar' });
}

/** Across a flat image or rectilinear grid, and otherwise z. */
function upwardsOf(grid: SingleGrid): Triple {
  const axis = isStructured(grid) ? grid.dimensions.lastIndexOf(1) : -1;
  if (axis >= 0 && grid.kind === 'image') return indexGradientsOf(affineOf({ ...grid, spacing: [1, 1, 1] }))[axis];
  return grid.kind === 'rectilinear' && axis >= 0 ? [+(axis === 0), +(axis === 1), +(axis === 2)] : [0, 0, 1];
}

/**
 * Moves each point by a vector field, or by a scalar field along a direction. A point whose value is NaN stays.
 *
 * @example
 * const deformed = part.warp(100, { field: 'displacement' });
 * const terrain = elevation.warp();
 */
export const warp = blockFilter({
  name: 'warp',
  doc: 'Moves each point by a vector field, or by a scalar field along a direction.',
  positional: ['factor'],
  parameters: {
    factor: parameter.number('Multiplies the field.', { default: 1 }),
    field: parameter.field('A point field. Default: the vectors, or else the scalars.', { optional: true }),
    direction: parameter.vector('For a scalar. Default: the normals, or across a flat grid, or z.', { optional: true }),
  },
  reach: 'local',
  workload: (input, { field, direction }) => computingOn(chooseFor(input, field, direction).field, 2),

  async run(input, { compute, parameters: { factor, field, direction } }) {
    const { grid } = input;
    const chosen = chooseFor(input, field, direction);
    const towards = direction ?? upwardsOf(grid);
    const length = Math.hypot(...towards);
    if (length === 0) throw new RangeError("warp: 'direction' must not be zero.");
    const normals = input.fields.find(({ role, association }) => role === 'normals' && association === 'point');
    const [count, coordinates] = [pointCountOf(grid), coordinatesOf(compute, grid)];
    const moved = compute.allocate('float32', 3 * count);
    await compute.map(displace, isStructured(grid) ? grid.dimensions : count, {
      grid: coordinates,
      values: await scalarsOf(compute, chosen),
      components: chosen.component === undefined ? chosen.field.components : 1,
      normals: direction ? undefined : normals?.column,
      direction: multiply(xyz(towards), 1 / length),
      moved,
      factor,
    });
    return {
      ...input,
      grid: withPoints(grid, { count, origin: coordinates.origin, offsets: moved }),
      // The old normals would light the new shape wrongly.
      fields: input.fields.filter(({ role }) => role !== 'normals'),
      notes: [`Warped by ${labelOf(chosen)}.`],
    };
  },
});
