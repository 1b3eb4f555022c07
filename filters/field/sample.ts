// Sampling at points, along a line and onto a grid.
import { mapLeavesOf } from '../data/blocks.ts';
import { intervalsOf } from '../data/bounds.ts';
import { buildPolydata } from '../data/build.ts';
import { type Data, leavesOf } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import { cellCountOf, type Grid, IDENTITY, isStructured, pointCountOf, product, triple } from '../data/grids.ts';
import type { Workload } from '../device/choose.ts';
import type { Compute } from '../device/compute.ts';
import type { Source } from '../graph/node.ts';
import { finiteNumbers, isSource, parameter, parameterKind } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { boundsParameter, sizeParameter } from '../source/generate.ts';
import { assertNames, carrying, inSeriesOf, namesParameter } from './choices.ts';
import { probe } from './probe.ts';

export type Positions = ArrayLike<number> | readonly ArrayLike<number>[];

/** x, y and z of each point, from a flat list or from triples. */
export function positionsIn(given: unknown): Float64Array | undefined {
  if (ArrayBuffer.isView(given) && 'length' in given) {
    const flat = Float64Array.from(given as Float64Array, Number);
    return flat.length % 3 === 0 ? flat : undefined;
  }
  const isNested = Array.isArray(given) && typeof given[0] === 'object';
  const numbers = finiteNumbers(isNested ? given.flatMap((point) => finiteNumbers(point, 3) ?? NaN) : given);
  return numbers && numbers.length % 3 === 0 ? Float64Array.from(numbers) : undefined;
}

const targetParameter = parameterKind<Source | Positions, Data | Float64Array>(
  'dataset',
  'a Dataset, a Pipeline, or positions as [x, y, z] triples',
  (given) => (isSource(given) ? (given as unknown as Data) : positionsIn(given)),
);

const fields = namesParameter('The fields to sample. Default: all.', { optional: true });

export function samplingWork(input: Data, points: number): Workload {
  const leaves = leavesOf(input);
  const isSearched = (grid: Grid) => !isStructured(grid) || grid.kind === 'curvilinear';
  const cost = leaves.map(({ grid }) => (isSearched(grid) ? 300 * points + 20 * cellCountOf(grid) : 15 * points));
  return carrying(
    leaves.flatMap((leaf) => leaf.fields),
    cost.reduce((sum, part) => sum + part, 0),
  );
}

async function sampleOnto(compute: Compute, input: Data, target: Data, owner: string, names?: string[]): Promise<Data> {
  const { grid } = target;
  if (grid.kind === 'multiblock') {
    const sampled = await mapLeavesOf(compute, target, (work, leaf) => sampleOnto(work, input, leaf, owner, names));
    return { grid: sampled.grid, fields: target.fields, texts: target.texts };
  }
  assertNames(input, names, owner);
  const sampled = await probe(compute, input, grid, { names, owner });
  const replaced = new Set([...sampled.fields, ...sampled.texts].map(({ name }) => name));
  const isKept = ({ name, association }: { name: string; association: string }) =>
    association !== 'point' || !replaced.has(name);
  const texts = [...(target.texts?.filter(isKept) ?? []), ...sampled.texts];
  return {
    grid,
    fields: withFields(target.fields.filter(isKept), ...sampled.fields),
    texts: texts.length > 0 ? texts : undefined,
    axisUnits: input.axisUnits ?? target.axisUnits,
    frame: input.frame,
    timeUnits: input.timeUnits,
    calendar: input.calendar,
  };
}

/**
 * The fields at the points of another dataset, or at listed positions. A sample outside the data is NaN.
 *
 * @example
 * const painted = await volume.sample(surface);
 * const [here] = await (await volume.sample([0, 0, 1])).values('pressure');
 */
export const sample = datasetFilter({
  name: 'sample',
  doc: 'The fields at the points of another dataset, or at listed positions. A sample outside the data is NaN.',
  positional: ['at'],
  parameters: { at: targetParameter('The result has its grid and its fields.'), fields },
  reach: 'whole',
  workload: (input, { at }) => samplingWork(input, 'grid' in at ? pointCountOf(at.grid) : at.length / 3),
  async run(input, { compute, parameters: { at, fields: names } }) {
    const target = 'grid' in at ? at : buildPolydata(compute, { points: at });
    if (input.frame && target.frame && input.frame !== target.frame)
      throw new TypeError(`sample: the data is in the ${input.frame} frame, and 'at' is in ${target.frame}.`);
    return inSeriesOf(input, target, await sampleOnto(compute, input, target, 'sample', names));
  },
});

/**
 * The fields at even steps along a line, both ends included.
 *
 * @example
 * plot.line(volume.sampleOverLine([0, 0, -1], [0, 0, 1]));
 */
export const sampleOverLine = datasetFilter({
  name: 'sampleOverLine',
  doc: 'The fields at even steps along a line, both ends included.',
  positional: ['from', 'to'],
  parameters: {
    from: parameter.vector('The first point.'),
    to: parameter.vector('The last point.'),
    count: parameter.count('The number of points, 2 or more.', { default: 200 }),
    fields,
  },
  reach: 'whole',
  workload: (input, { count }) => samplingWork(input, count),
  run(input, { compute, parameters: { from, to, count, fields: names } }) {
    if (count < 2) throw new RangeError(`sampleOverLine: 'count' must be 2 or more, not ${count}.`);
    const points = new Float64Array(3 * count);
    for (let at = 0; at < count; at++)
      for (let axis = 0; axis < 3; axis++)
        points[3 * at + axis] = from[axis] + ((to[axis] - from[axis]) * at) / (count - 1);
    const line = buildPolydata(compute, { points, lines: [Array.from({ length: count }, (_, at) => at)] });
    return sampleOnto(compute, input, line, 'sampleOverLine', names);
  },
});

/**
 * The fields on a new image.
 *
 * @example
 * const volume = await mesh.resample(128);
 */
export const resample = datasetFilter({
  name: 'resample',
  doc: 'The fields on a new image.',
  positional: ['size'],
  parameters: {
    size: sizeParameter('The number of points, for all axes or for each. An axis with no length gets one.'),
    bounds: boundsParameter("Default: the data's.", { optional: true }),
    fields,
  },
  reach: 'whole',
  workload: (input, { size }) => samplingWork(input, product(size)),
  run(input, { compute, parameters: { size, bounds = intervalsOf(input.grid).flat(), fields: names } }) {
    if (!bounds.every(Number.isFinite)) throw new RangeError("resample needs 'bounds', since the data has no points.");
    const lengths = triple((axis) => bounds[2 * axis + 1] - bounds[2 * axis]);
    const dimensions = triple((axis) => (lengths[axis] > 0 ? size[axis] : 1));
    const grid = {
      kind: 'image',
      dimensions,
      start: [0, 0, 0],
      origin: triple((axis) => bounds[2 * axis] + (dimensions[axis] > 1 ? 0 : lengths[axis] / 2)),
      spacing: triple((axis) => (dimensions[axis] > 1 ? lengths[axis] / (dimensions[axis] - 1) : 1)),
      direction: IDENTITY,
    } as const;
    return sampleOnto(compute, input, { grid, fields: [] }, 'resample', names);
  },
});
