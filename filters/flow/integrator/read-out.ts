'use worklets';
// From rows of particles to points and fields.
import { type Data, type Field, GHOST_FIELD } from '../../data/data.ts';
import { xyz } from '../../data/coordinates.ts';
import type { Points } from '../../data/grids.ts';
import { floatTypeFor } from '../../data/scalars.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { take } from '../../device/primitives/copy.ts';
import { trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { i32, prefetch, real } from '../../worklet/intrinsics.ts';
import type { Vec3 } from '../../worklet/lanes.ts';
import { storeVec3 } from '../../worklet/vectors.ts';
import { cursorIn, type Flow, placesOf } from '../sampler/flow.ts';
import { prefetchCell } from '../sampler/lattice-cursor.ts';
import { add, addScaled, subtract, type Vector, vector } from '../sampler/precision.ts';
import type { Leg } from './journey.ts';
import { particleAt, type Particles, Reason, STRAY } from './particles.ts';
import { seedAt, type Seeds } from './release.ts';

const TABLE = { flow: uniform<Flow>(), words: 'gather', stride: 'constant', rows: 'element' } as const;

const readRows = trustedWorklet(
  {
    ...TABLE,
    seeds: uniform<Seeds | undefined>(),
    origin: uniform<Vec3>(),
    wrap: 'boolean',
    sign: 'number',
    stray: 'number',
    offsets: 'element',
    exact: 'element',
    times: 'element',
    steps: 'element',
    reasons: 'element',
  },
  ({ flow, words, stride, rows, seeds, origin, wrap, sign, stray, offsets, exact, times, steps, reasons }, i) => {
    if (seeds && rows) for (const word of [0, stride - 1]) prefetch(words, stride * rows[i] + word);
    const particle = particleAt(flow, words, stride, rows ? rows[i] : i);
    const cursor = cursorIn(flow);
    cursor.restore(particle.place);
    const position = seeds && particle.steps() === 0 ? seedAt(seeds, i, flow.wide) : cursor.position(wrap);
    storeVec3(offsets, i, position);
    if (exact) storeVec3(exact, i, add(position, origin));
    times[i] = sign * particle.time() + 0;
    steps[i] = particle.steps();
    reasons[i] = particle.reason() === STRAY ? stray : particle.reason();
  },
);

export interface ReadOut {
  readonly points: Points;
  readonly times: Column;
  readonly steps: Column<'int32'>;
  readonly reasons: Column<'uint8'>;
}

interface ReadOptions {
  readonly wrap: boolean;
  readonly sign: number;
  /** A particle that took no step is where its seed is, inside or not. */
  readonly seeds?: Seeds;
  /** The reason that a seed outside the grid gets. */
  readonly stray?: number;
}

export async function readOut(
  compute: Compute,
  flow: Flow,
  particles: Particles,
  { wrap, sign, seeds, stray = Reason.outOfDomain }: ReadOptions,
): Promise<ReadOut> {
  const { count, words, stride, rows } = particles;
  const { origin } = flow.domain;
  const positions = {
    offsets: compute.allocate('float32', 3 * count),
    exact: flow.wide ? compute.allocate('float64', 3 * count) : undefined,
  };
  const rest = {
    times: compute.allocate(flow.wide ? 'float64' : 'float32', count),
    steps: compute.allocate('int32', count),
    reasons: compute.allocate('uint8', count),
  };
  const table = { flow: placesOf(flow), words, stride, rows };
  await compute.map(readRows, count, {
    ...table,
    seeds,
    origin: xyz(origin),
    wrap,
    sign,
    stray,
    ...positions,
    ...rest,
  });
  return { points: { count, origin, ...positions }, ...rest };
}

export const timeField = (column: Column): Field => ({
  name: 'IntegrationTime',
  association: 'point',
  components: 1,
  column,
});

export const labelField = (name: string, association: 'point' | 'cell', column: Column): Field => ({
  name,
  association,
  components: 1,
  column,
  categorical: true,
});

type Interval = Pick<NonNullable<Flow['second']>, 'from' | 'duration'>;

const interpolateField = trustedWorklet(
  {
    ...TABLE,
    first: 'gather',
    second: 'gather',
    interval: uniform<Interval | undefined>(),
    components: 'constant',
    precise: 'boolean',
    result: 'scatter',
  },
  ({ flow, words, stride, rows, first, second, interval, components, precise, result }, i) => {
    const particle = particleAt(flow, words, stride, rows[i]);
    if (flow.domain.kind === 'lattice') prefetchCell(flow.domain, first, components, particle.place);
    const cursor = cursorIn(flow);
    cursor.restore(particle.place);
    const late = interval ? (particle.time() - interval.from) / interval.duration : 0;
    // Three components at a time.
    for (let from = 0; from < components; from += 3) {
      function tupleAt(values: Values, point: number): Vector {
        const start = components * point + from;
        const lane = (at: number) => (from + at < components ? real(values[start + at]) : 0);
        return vector(precise, lane(0), lane(1), lane(2));
      }
      let sum = vector(precise, 0, 0, 0);
      cursor.forEachCorner((point, weight) => {
        const early = tupleAt(first, point);
        const value = interval ? addScaled(early, subtract(tupleAt(second, point), early), late) : early;
        if (weight !== 0) sum = addScaled(sum, value, weight);
      });
      const lanes = [sum.x, sum.y, sum.z];
      for (let at = 0; at < 3; at++) if (from + at < components) result[components * i + from + at] = lanes[at];
    }
  },
);

const findNearest = trustedWorklet(
  { ...TABLE, point: 'element', cell: 'element' },
  ({ flow, words, stride, rows, point, cell }, i) => {
    const cursor = cursorIn(flow);
    cursor.restore(particleAt(flow, words, stride, rows[i]).place);
    let [nearest, heaviest] = [i32(0), real(-1)];
    cursor.forEachCorner((id, weight) => {
      if (weight > heaviest) [nearest, heaviest] = [id, weight];
    });
    point[i] = nearest;
    cell[i] = cursor.cell();
  },
);

/** The fields that particles pick up. A point field hides a cell field of its name. */
export const fieldsToSample = ({ fields }: Data): Field[] =>
  fields.filter(
    ({ name, association }) =>
      name !== GHOST_FIELD &&
      (association === 'point' ||
        (association === 'cell' && !fields.some((other) => other.name === name && other.association === 'point'))),
  );

/** The values of `fields` where particles are. Labels and cell fields are not blended, in space or in time. */
export async function sampleAt(
  compute: Compute,
  leg: Leg,
  fields: readonly Field[],
  particles: Particles,
): Promise<Column[]> {
  const { count, words, stride, rows } = particles;
  const table = { flow: placesOf(leg.flow), words, stride, rows };
  const interval = leg.flow.second && { from: leg.flow.second.from, duration: leg.flow.second.duration };
  let nearest: Record<'point' | 'cell', Column<'int32'>> | undefined;
  const sampled: Column[] = [];
  for (const field of fields) {
    const { name, association, components } = field;
    const [first, second] = leg.steps.map((step) => {
      const found = step.fields.find(
        (other) => other.name === name && other.association === association && other.components === components,
      );
      if (found?.column.type === field.column.type) return found.column;
      throw new TypeError(`The field '${name}' is missing or of another type at time ${step.time}.`);
    });
    if (field.categorical || association === 'cell') {
      if (!nearest) {
        nearest = { point: compute.allocate('int32', count), cell: compute.allocate('int32', count) };
        await compute.map(findNearest, count, { ...table, ...nearest });
      }
      sampled.push(await take(compute, first, nearest[association as 'point' | 'cell'], components));
      continue;
    }
    const result = compute.allocate(floatTypeFor(first), components * count);
    await compute.map(interpolateField, count, {
      ...table,
      first,
      second,
      interval,
      components,
      precise: result.type === 'float64',
      result,
    });
    sampled.push(result);
  }
  compute.drop(nearest?.point, nearest?.cell);
  return sampled;
}
