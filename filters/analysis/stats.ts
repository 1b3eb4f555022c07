'use worklets';
import type { Data } from '../data/data.ts';
import type { FieldChoice } from '../data/fields.ts';
import { cellCountOf } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { analysis } from '../graph/analysis.ts';
import { parameter } from '../graph/parameters.ts';
import { clamp } from '../worklet/intrinsics.ts';
import { type Domain, domainOf } from './domain.ts';
import { momentsOf, rankOf, type Spread } from './moments.ts';
import { rangeOfSamples, type Samples, samplesOf, scalarParameter, scalarWork } from './samples.ts';
import { addsInFloat64, type Sums, totalsOf } from './totals.ts';

export interface Stats {
  /** The values that are not NaN. When weighted, the length, area or volume that they cover. */
  count: number;
  min: number;
  max: number;
  mean: number;
  /** Of the population, as NumPy's is by default. */
  std: number;
  /** When weighted, the integral. */
  sum: number;
}

const terms: Sums<Spread & { values: Column }>['terms'] = ({ values, shift, scale }, item, _, add, widen) => {
  const value = values[item];
  const deviation = (widen(value) - shift) * scale;
  if (!isNaN(value)) add([1, deviation, deviation * deviation]);
};

/** Gives the sums of the weights, of the deviations and of their squares. */
async function summing(compute: Compute, blocks: readonly Samples[], weighted: boolean, owner: string) {
  const measurable = weighted ? blocks.filter(({ data }) => cellCountOf(data.grid) > 0) : blocks;
  const domains: Domain[] = [];
  if (weighted) for (const { data } of measurable) domains.push(await domainOf(compute, data, owner));
  return async (spread: Spread): Promise<number[]> => {
    const sums = [0, 0, 0];
    for (const [at, { chosen, all, values }] of measurable.entries()) {
      const integrand = { values: all, components: 1, onCells: chosen.field.association === 'cell', spread };
      const parts = weighted
        ? await momentsOf(compute, domains[at], rankOf(domains), integrand).then((own) => [
            own.covered,
            ...own.integrals,
          ])
        : await totalsOf(compute, { shape: [values.length, 1, 1], width: 3, source: { values, ...spread }, terms });
      parts.forEach((part, k) => (sums[k] += part));
    }
    return sums;
  };
}

export async function statsOf(
  compute: Compute,
  input: Data,
  { field, weighted }: { field?: FieldChoice; weighted: boolean },
  owner: string,
): Promise<Stats> {
  const blocks = await samplesOf(compute, input, field, owner);
  const [min, max] = await rangeOfSamples(compute, blocks);
  const sumsAbout = await summing(compute, blocks, weighted, owner);
  const scale = max > min && max - min < Infinity ? 2 ** -clamp(Math.round(Math.log2(max - min)), -100, 1000) : 1;
  const isExact = blocks.every(({ values }) => addsInFloat64(compute, values));
  const stored = isExact ? Number : Math.fround;
  let shift = Number.isFinite(max - min) ? stored(clamp(0, min, max)) : 0;
  for (let pass = 1; ; pass++) {
    const [count, first, second] = await sumsAbout({ shift, scale });
    const offset = first / count;
    const variance = Math.max(second / count - offset ** 2, 0);
    const mean = shift + offset / scale;
    // Far from the mean, the squares would drown the variance in rounding.
    if (pass === 3 || !(offset ** 2 > (isExact ? 1e4 : 4) * variance))
      return { count, min, max, mean, std: Math.sqrt(variance) / scale, sum: shift * count + first / scale };
    shift = stored(mean);
  }
}

export const statsParameters = {
  field: scalarParameter,
  weighted: parameter.boolean('Weighs by length, area or volume, on the sphere too.', { default: false }),
};

/**
 * The count, range, mean, standard deviation and sum of a field, without NaN.
 *
 * @example
 * const { mean } = await globe.stats('temperature', { weighted: true });
 */
export const stats = analysis({
  name: 'stats',
  doc: 'The count, range, mean, standard deviation and sum of a field, without NaN.',
  positional: ['field'],
  parameters: statsParameters,
  workload: (input, { field, weighted }) => scalarWork(input, field, 'stats', weighted ? 20 : 2),
  run: (input, { compute, parameters }) => statsOf(compute, input, parameters, 'stats'),
});
