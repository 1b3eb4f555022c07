'use worklets';
// Sets of points for particles to start from.
import { xyz } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { type PolyGrid, product, type Triple, triple } from '../data/grids.ts';
import { localOrigin } from '../data/points.ts';
import type { Compute } from '../device/compute.ts';
import { parameter } from '../graph/parameters.ts';
import { source } from '../graph/plugin.ts';
import { boundsParameter, sizeParameter } from '../source/generate.ts';
import { type Position, trustedWorklet, uniform } from '../worklet/define.ts';
import { f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, type Vec3, vec3 } from '../worklet/lanes.ts';
import { storeVec3 } from '../worklet/vectors.ts';
import { cloudOf, pointsOfSeeds, RELATIVE } from './clouds.ts';
import { directionParameter, seedsParameter } from './options.ts';
import { combine } from './sampler/precision.ts';

type Pattern = (item: number, at: Position) => Vec3;

/** The points are `centre` plus a pattern's coordinates, from -1 to 1, times `axes`. */
interface Box {
  readonly centre: Triple;
  readonly axes: Triple<Triple>;
}

const fill = trustedWorklet(
  { offsets: 'element', pattern: uniform<Pattern>(), centre: uniform<Vec3>(), axes: uniform<Triple<Vec3>>() },
  ({ offsets, pattern, centre, axes }, i, at) => storeVec3(offsets, i, add(combine(axes, pattern(i, at)), centre)),
);

async function generate(
  compute: Compute,
  shape: Triple,
  { centre, axes }: Box,
  pattern: Pattern,
): Promise<Data<PolyGrid>> {
  const reach = triple((row) => axes.reduce((sum, axis) => sum + Math.abs(axis[row]), 0));
  const origin = localOrigin(
    triple((row) => centre[row] - reach[row]),
    triple((row) => centre[row] + reach[row]),
  );
  const count = product(shape);
  const offsets = compute.allocate('float32', 3 * count);
  const local = xyz(triple((row) => centre[row] - origin[row]));
  await compute.map(fill, shape, { offsets, pattern, centre: local, axes: triple((axis) => xyz(axes[axis])) });
  return { grid: cloudOf(compute, { count, origin, offsets }), fields: [] };
}

/** From wall to wall, or in the middle where there is one point. */
function evenly([nx, ny, nz]: Triple): Pattern {
  const spread = (index: number, count: number) => f32(2 * index - (count - 1)) / Math.max(count - 1, 1);
  return (_, at) => vec3(spread(at.x, nx), spread(at.y, ny), spread(at.z, nz));
}

/** MurmurHash3's finaliser. */
function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b | 0);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35 | 0);
  return twice ^ (twice >>> 16);
}

/** Each point follows from its number alone, so every device makes the same. */
function randomly(seed: number): Pattern {
  const key = scramble(scramble(seed | 0) + Math.floor(seed / 2 ** 32) + 1);
  const draw = (index: number) => (f32(scramble(scramble(index) + i32(key)) >>> 9) + 0.5) * 2 ** -22 - 1;
  return (item) => vec3(draw(3 * item), draw(3 * item + 1), draw(3 * item + 2));
}

const diagonal = (lengths: Triple): Triple<Triple> =>
  triple((axis) => triple((row) => (row === axis ? lengths[axis] : 0)));

/** Without bounds, the points are in the unit cube and marked as fractions of the bounds of whatever they seed. */
async function inBounds(
  compute: Compute,
  shape: Triple,
  given: readonly number[] | undefined,
  pattern: Pattern,
): Promise<Data> {
  const bounds = given ?? [0, 1, 0, 1, 0, 1];
  const centre = triple((axis) => (bounds[2 * axis] + bounds[2 * axis + 1]) / 2);
  const made = await generate(
    compute,
    shape,
    { centre, axes: diagonal(triple((axis) => centre[axis] - bounds[2 * axis])) },
    pattern,
  );
  if (given) return made;
  return {
    ...made,
    fields: [{ name: RELATIVE, association: 'dataset', components: 1, column: compute.copyOf(Uint8Array.of(1)) }],
    notes: ['As seeds, these points are stretched over the bounds of the field.'],
  };
}

const bounds = boundsParameter('Default: those of the field.', { optional: true });

export const points = source({
  name: 'seeds.points',
  doc: 'Seeds at given points.',
  positional: ['points'],
  parameters: { points: seedsParameter },
  run: async ({ compute, parameters }) => ({
    grid: cloudOf(compute, await pointsOfSeeds(compute, parameters.points)),
    fields: [],
  }),
});

export const line = source({
  name: 'seeds.line',
  doc: 'Seeds evenly along a line, both ends included.',
  positional: ['from', 'to', 'count'],
  parameters: {
    from: parameter.vector('The first point.'),
    to: parameter.vector('The last point.'),
    count: parameter.count('How many.', { default: 50 }),
  },
  run({ compute, parameters: { from, to, count } }) {
    const axes = triple((axis) => triple((row) => (axis === 0 ? (to[row] - from[row]) / 2 : 0)));
    return generate(
      compute,
      [count, 1, 1],
      { centre: triple((row) => (from[row] + to[row]) / 2), axes },
      evenly([count, 1, 1]),
    );
  },
});

export const plane = source({
  name: 'seeds.plane',
  doc: 'Seeds in rows on a square.',
  parameters: {
    center: parameter.vector('Its middle.'),
    normal: directionParameter('What it faces.'),
    width: parameter.positive('The length of its sides.'),
    size: parameter.count('Points along each side.', { default: 10 }),
  },
  run({ compute, parameters: { center, normal, width, size } }) {
    // The axis that is most nearly within the plane gives one side.
    const least = normal.map(Math.abs).indexOf(Math.min(...normal.map(Math.abs)));
    const scale = width / 2 / Math.sqrt(1 - normal[least] ** 2);
    const side = triple((row) => scale * (+(row === least) - normal[least] * normal[row]));
    const other = triple(
      (row) => normal[(row + 1) % 3] * side[(row + 2) % 3] - normal[(row + 2) % 3] * side[(row + 1) % 3],
    );
    return generate(
      compute,
      [size, size, 1],
      { centre: center, axes: [side, other, [0, 0, 0]] },
      evenly([size, size, 1]),
    );
  },
});

export const sphere = source({
  name: 'seeds.sphere',
  doc: 'Seeds spread evenly within a sphere, or over its surface.',
  positional: ['center', 'radius', 'count'],
  parameters: {
    center: parameter.vector('Its middle.'),
    radius: parameter.positive('Its radius.'),
    count: parameter.count('How many.', { default: 100 }),
    surface: parameter.boolean('Puts them on the surface only.', { default: false }),
  },
  run({ compute, parameters: { center, radius, count, surface } }) {
    // Multiples of two irrational numbers, kept as 32-bit fractions so that they do not round.
    const turns = (item: number, ratio: number) => (f32(Math.imul(item, ratio) >>> 9) + 0.5) * 2 ** -23;
    const spiral: Pattern = (item) => {
      const z = (2 * f32(item) + 1) / count - 1;
      const [ring, angle] = [Math.sqrt(1 - z * z), 2 * Math.PI * turns(item, 0x9e3779b9 | 0)];
      const depth = surface ? 1 : Math.exp(Math.log(turns(item + 1, 0x6a09e667)) / 3);
      return multiply(vec3(ring * Math.cos(angle), ring * Math.sin(angle), z), depth);
    };
    return generate(compute, [count, 1, 1], { centre: center, axes: diagonal([radius, radius, radius]) }, spiral);
  },
});

export const grid = source({
  name: 'seeds.grid',
  doc: 'Seeds on a regular grid, walls included.',
  positional: ['size'],
  parameters: { size: sizeParameter('Points along each axis.'), bounds },
  run: ({ compute, parameters }) => inBounds(compute, parameters.size, parameters.bounds, evenly(parameters.size)),
});

export const random = source({
  name: 'seeds.random',
  doc: 'Seeds at random within a box.',
  positional: ['count'],
  parameters: {
    count: parameter.count('How many.'),
    bounds,
    seed: parameter.count('The same number gives the same points.', { default: 0 }),
  },
  workload: ({ count }) => ({ columns: [], nanoseconds: 5 * count }),
  run: ({ compute, parameters }) =>
    inBounds(compute, [parameters.count, 1, 1], parameters.bounds, randomly(parameters.seed)),
});
