'use worklets';
// Analyses of every step of a series. Only one step is held at a time.
import { mapLeavesOf } from '../data/blocks.ts';
import { buildPolydata } from '../data/build.ts';
import { type Data, type Field, leavesOf } from '../data/data.ts';
import { chooseField } from '../data/fields.ts';
import { floatTypeFor } from '../data/scalars.ts';
import type { Compute } from '../device/compute.ts';
import { assertNames, blendable, carrying, isValueField, namesParameter } from '../field/choices.ts';
import { probe, VALID_FIELD } from '../field/probe.ts';
import { samplingWork } from '../field/sample.ts';
import { analysis } from '../graph/analysis.ts';
import { parameter, type Parameters } from '../graph/parameters.ts';
import { datasetFilter, type FilterContext } from '../graph/plugin.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { real } from '../worklet/intrinsics.ts';
import { scalarWork } from './samples.ts';
import { type Stats, statsOf, statsParameters } from './stats.ts';

type Steps = Pick<FilterContext<Parameters>, 'compute' | 'inputAt'>;

async function forEachStep(
  { times }: Data,
  { compute, inputAt }: Steps,
  owner: string,
  visit: (work: Compute, step: Data, index: number) => Promise<void>,
): Promise<Float64Array> {
  if (!times) throw new TypeError(`${owner} needs a series, and this dataset has no times.`);
  for (const [index, time] of times.entries()) {
    const work = compute.child();
    try {
      await visit(work, await inputAt(time, work), index);
    } finally {
      work.release();
    }
    compute.report((index + 1) / times.length);
  }
  return Float64Array.from(times);
}

/**
 * What `stats` gives, as a table with a row for each step of a series.
 *
 * @example
 * plot.line(await climate.statsOverTime('tas', { weighted: true }), { x: 'time', y: 'mean' });
 */
export const statsOverTime = analysis({
  name: 'statsOverTime',
  doc: 'What stats gives, as a table with a row for each step of a series.',
  positional: ['field'],
  parameters: statsParameters,
  workload: (input, { field }) => scalarWork(input, field, 'statsOverTime', 2),
  async run(input, context): Promise<Record<'time' | keyof Stats, Float64Array>> {
    const rows: Stats[] = [];
    const time = await forEachStep(input, context, 'statsOverTime', async (work, step) => {
      rows.push(await statsOf(work, step, context.parameters, 'statsOverTime'));
    });
    const columns = Object.keys(rows[0]).map((name) => [
      name,
      Float64Array.from(rows, (row) => row[name as keyof Stats]),
    ]);
    return { time, ...(Object.fromEntries(columns) as Record<keyof Stats, Float64Array>) };
  },
});

function columnNames({ name, components, componentNames }: Field): string[] {
  if (components === 1) return [name === 'time' ? 'time (field)' : name];
  return Array.from(
    { length: components },
    (_, k) => `${name}.${componentNames?.[k] ?? (components > 3 ? k : 'xyz'[k])}`,
  );
}

/**
 * The fields at one position, as a table with a row for each step of a series. It is NaN while that is outside.
 *
 * @example
 * plot.line(await climate.history([13.4, 52.5, 0]), { x: 'time', y: 'tas' });
 */
export const history = analysis({
  name: 'history',
  doc: 'The fields at one position, as a table with a row for each step of a series.',
  positional: ['at'],
  parameters: { at: parameter.vector('The position.'), fields: namesParameter('Default: all.', { optional: true }) },
  workload: (input) => samplingWork(input, 1),
  async run(input, context): Promise<{ time: Float64Array } & Record<string, Float64Array>> {
    const { at, fields: names } = context.parameters;
    assertNames(input, names, 'history');
    const [{ grid }] = leavesOf(buildPolydata(context.compute, { points: Float64Array.from(at) }));
    const columns = new Map<string, Float64Array>();
    const time = await forEachStep(input, context, 'history', async (work, step, row) => {
      const { fields } = await probe(work, step, grid, { names, owner: 'history' });
      const flags = fields.find(({ name }) => name === VALID_FIELD);
      const isOutside = flags && !(await flags.column.read())[0];
      for (const field of fields.filter((other) => other !== flags)) {
        const tuple = await field.column.read();
        for (const [k, name] of columnNames(field).entries()) {
          if (!columns.has(name)) columns.set(name, new Float64Array(input.times!.length).fill(NaN));
          if (!isOutside) columns.get(name)![row] = Number(tuple[k]);
        }
      }
    });
    return { time, ...Object.fromEntries(columns) };
  },
});

/** Welford's update. `stddev` holds the sum of squared deviations until the last step. */
const update = trustedWorklet(
  {
    values: 'element',
    count: 'element',
    average: 'element',
    stddev: 'element',
    minimum: 'element',
    maximum: 'element',
    isLast: 'boolean',
  },
  ({ values, count, average, stddev, minimum, maximum, isLast }, i) => {
    const value = real(values[i]);
    if (!isNaN(value)) {
      const [seen, change] = [count[i] + 1, value - average[i]];
      count[i] = seen;
      average[i] += change / seen;
      stddev[i] += change * (value - average[i]);
      minimum[i] = seen === 1 ? value : Math.min(minimum[i], value);
      maximum[i] = seen === 1 ? value : Math.max(maximum[i], value);
    }
    if (!isLast) return;
    stddev[i] = Math.sqrt(stddev[i] / count[i]);
    if (count[i] === 0) for (const result of [average, stddev, minimum, maximum]) result[i] = NaN;
  },
);

const SUFFIXES = ['average', 'minimum', 'maximum', 'stddev'] as const;

function accumulatorFor(compute: Compute, field: Field) {
  const zeros = () => compute.zeros(floatTypeFor(field.column), field.column.length);
  return { field, count: zeros(), average: zeros(), stddev: zeros(), minimum: zeros(), maximum: zeros() };
}

/**
 * Replaces each field with its average, minimum, maximum and standard deviation over a series, at each point or cell.
 *
 * @example
 * view(climate.temporalStats('tas'), { colorBy: 'tas_stddev' });
 */
export const temporalStats = datasetFilter({
  name: 'temporalStats',
  doc: 'The average, minimum, maximum and standard deviation over a series, at each point or cell.',
  positional: ['fields'],
  parameters: { fields: namesParameter('Default: every field that is not categorical.', { optional: true }) },
  reach: 'local',
  request: (request) => ({ ...request, time: undefined }),
  workload(input, { fields: names }) {
    const fields = leavesOf(input).flatMap((leaf) => blendable(leaf, names));
    return carrying(
      fields,
      fields.reduce((sum, { column }) => sum + 2 * column.length, 0),
    );
  },
  async run(input, context) {
    const { compute, parameters } = context;
    assertNames(input, parameters.fields, 'temporalStats');
    const blocks = leavesOf(input).map((leaf) =>
      blendable(leaf, parameters.fields).map((field) => accumulatorFor(compute, field)),
    );
    const times = await forEachStep(input, context, 'temporalStats', async (work, step, index) => {
      const isLast = index === input.times!.length - 1;
      for (const [at, block] of blocks.entries()) {
        for (const { field, ...sums } of block) {
          const choice = { name: field.name, association: field.association as 'point' | 'cell' };
          const values = chooseField(leavesOf(step)[at] ?? step, choice, { owner: 'temporalStats' }).field.column;
          if (values.length !== field.column.length)
            throw new RangeError(
              `temporalStats needs one grid for all steps, and that at time ${step.time} differs. Use .resample() first.`,
            );
          await work.map(update, values.length, { values, ...sums, isLast });
        }
      }
    });
    const timeless = { time: undefined, times: undefined };
    const result = await mapLeavesOf(compute, input, (_, leaf) => {
      const made = blocks.shift()!.flatMap(({ field, ...sums }) =>
        SUFFIXES.map((suffix) => ({
          ...field,
          name: `${field.name}_${suffix}`,
          column: sums[suffix],
          categorical: undefined,
          role: suffix === 'average' ? field.role : undefined,
        })),
      );
      return Promise.resolve({
        ...leaf,
        fields: [...made, ...leaf.fields.filter((field) => !isValueField(field))],
        ...timeless,
      });
    });
    return { ...result, ...timeless, notes: [`Over ${times.length} steps, each with the same weight.`] };
  },
});
