'use worklets';
// Reads a few values of many states: probes, cuts through time, and pictures.
import { type ImageGrid, type Triple, triple } from '../data/grids.ts';
import { scalarsOf } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { finiteNumbers } from '../graph/parameters.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { floatFromBits, i32 } from '../worklet/intrinsics.ts';
import { fieldOf } from './fields.ts';
import type { Moment, State } from './moment.ts';

const NAN_BITS = 0x7fc00000;

/** One position or a list of them, each with two or three coordinates. Without z, it is that of the grid's origin. */
export function pathFrom(owner: string, { origin }: ImageGrid, given: unknown): Triple[] {
  const list: unknown[] = Array.isArray(given) && typeof given[0] === 'object' ? given : [given];
  return list.map((point) => {
    const numbers = finiteNumbers(point, 2) ?? finiteNumbers(point, 3);
    if (!numbers) throw new TypeError(`${owner} takes a position [x, y] or [x, y, z], or a list of them.`);
    return triple((axis) => numbers[axis] ?? origin[axis]);
  });
}

/** Evenly spaced along a polyline, both ends included, and no further apart than the grid's points, up to `most`. */
export function pointsAlong({ spacing, dimensions }: ImageGrid, path: readonly Triple[], most = 2 ** 16) {
  const lengths = path.slice(1).map((end, at) => Math.hypot(...triple((axis) => end[axis] - path[at][axis])));
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (total === 0) throw new RangeError('A cut needs two different points or more.');
  const finest = Math.min(...spacing.filter((_, axis) => dimensions[axis] > 1));
  const gaps = Math.min(Math.max(Math.ceil(total / finest - 1e-9), 1), most - 1);
  let [segment, passed] = [0, 0];
  const points = Array.from({ length: gaps + 1 }, (_, at) => {
    const distance = (at * total) / gaps;
    while (segment < lengths.length - 1 && distance >= passed + lengths[segment]) passed += lengths[segment++];
    const share = Math.min((distance - passed) / lengths[segment] || 0, 1);
    return triple((axis) => path[segment][axis] + share * (path[segment + 1][axis] - path[segment][axis]));
  });
  return { points, gap: total / gaps };
}

/** Blends the corners around each place, leaving out those that are masked. It is NaN if the nearest one is. */
const interpolate = trustedWorklet(
  { values: 'gather', mask: 'gather', places: 'element', result: 'element', size: uniform<Triple>() },
  ({ values, mask, places, result, size }, i) => {
    const place = [places[3 * i], places[3 * i + 1], places[3 * i + 2]];
    const along = (axis: number, index: number) => Math.min(Math.max(index, 0), size[axis] - 1);
    const idOf = (x: number, y: number, z: number) => along(0, x) + size[0] * (along(1, y) + size[1] * along(2, z));
    let [sum, weights] = [0, 0];
    for (let corner = 0; corner < 8; corner++) {
      const index = (axis: number) => i32(place[axis]) + ((corner >> axis) & 1);
      const share = (axis: number) => 1 - Math.abs(place[axis] - index(axis));
      const id = idOf(index(0), index(1), index(2));
      const weight = share(0) * share(1) * share(2) * (mask === undefined ? 1 : mask[id]);
      if (weight > 0) [sum, weights] = [sum + weight * values[id], weights + weight];
    }
    const nearest = idOf(i32(place[0] + 0.5), i32(place[1] + 0.5), i32(place[2] + 0.5));
    const isMissing = place[0] < 0 || (mask !== undefined && mask[nearest] === 0);
    result[i] = isMissing ? floatFromBits(NAN_BITS) : sum / weights;
  },
);

/** Indices with fractions. Each point stands for half a cell on either side, and what lies beyond that gets -1. */
function placesOf({ origin, spacing, dimensions }: ImageGrid, points: readonly Triple[]): Float32Array {
  return Float32Array.from(
    points.flatMap((point) => {
      const place = triple((axis) => (point[axis] - origin[axis]) / spacing[axis]);
      const isInside = place.every((index, axis) => index >= -0.5 && index <= dimensions[axis] - 0.5);
      return place.map((index, axis) => (isInside ? Math.min(Math.max(index, 0), dimensions[axis] - 1) : -1));
    }),
  );
}

/** Lends one value for each point. Of a vector, that is its magnitude. */
async function withScalars(
  compute: Compute,
  moment: Moment,
  state: State,
  name: string,
  use: (values: Column) => Promise<void>,
): Promise<void> {
  const scratch = compute.child();
  try {
    const field = await fieldOf(scratch, moment, state, name);
    await use(await scalarsOf(scratch, { field, component: field.components > 1 ? 'magnitude' : undefined }));
  } finally {
    scratch.release();
  }
}

const ruleIds = new WeakMap<object, number>();

/** A row of values for each state, which is not to be changed. */
export async function sampleStates(
  compute: Compute,
  moment: Moment,
  states: readonly State[],
  name: string,
  points: readonly Triple[],
): Promise<Float32Array[]> {
  const { domain, mask, samples } = moment.stage;
  const rule = Object.hasOwn(moment.derived, name) && moment.derived[name];
  if (rule && !ruleIds.has(rule)) ruleIds.set(rule, moment.revision);
  const key = JSON.stringify([name, rule && [ruleIds.get(rule), moment.parameters], points]);
  const known = states.length > 1 ? samples.obtain(key, () => new WeakMap()) : new WeakMap<State, Float32Array>();
  const missing = states.filter((state) => !known.has(state));
  if (missing.length > 0) {
    const [places, size, width] = [
      compute.copyOf(placesOf(domain.grid, points)),
      domain.grid.dimensions,
      points.length,
    ];
    const rows = compute.allocate('float32', width * missing.length);
    for (const [row, state] of missing.entries()) {
      const result = rows.slice(row * width, (row + 1) * width);
      await withScalars(compute, moment, state, name, (values) =>
        compute.map(interpolate, width, { values, mask, places, result, size }),
      );
    }
    const values = await rows.read();
    missing.forEach((state, row) => known.set(state, values.slice(row * width, (row + 1) * width)));
  }
  return states.map((state) => known.get(state)!);
}

const takePicture = trustedWorklet(
  { values: 'gather', mask: 'gather', result: 'element', first: 'number', nx: 'number', stride: 'number' },
  ({ values, mask, result, first, nx, stride }, i, { x, y }) => {
    const id = first + stride * (x + nx * y);
    result[i] = mask !== undefined && mask[id] === 0 ? floatFromBits(NAN_BITS) : values[id];
  },
);

/** One layer of the current state, thinned to `most` points a side. Masked cells are NaN. `compute` holds the values. */
export async function pictureOf(compute: Compute, moment: Moment, name: string, layer: number, most: number) {
  const { domain, mask } = moment.stage;
  const [nx, ny] = domain.grid.dimensions;
  const stride = Math.ceil(Math.max(nx, ny) / most);
  const [width, height] = [Math.ceil(nx / stride), Math.ceil(ny / stride)];
  const result = compute.allocate('float32', width * height);
  await withScalars(compute, moment, moment.current, name, (values) =>
    compute.map(takePicture, [width, height], { values, mask, result, first: layer * nx * ny, nx, stride }),
  );
  return { width, height, values: await result.read() };
}
