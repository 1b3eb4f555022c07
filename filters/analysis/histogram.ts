'use worklets';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { leastAtOrAbove } from '../device/primitives/pack.ts';
import type { Interval } from '../device/primitives/reduce.ts';
import { analysis } from '../graph/analysis.ts';
import { finiteNumbers, parameter, parameterKind } from '../graph/parameters.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { atomicAdd, castLike, clamp, f32, floatBits, i32, real, u32 } from '../worklet/intrinsics.ts';
import { rangeOfSamples, samplesOf, scalarParameter, scalarWork } from './samples.ts';
import { sumOfRows } from './totals.ts';

/** A row for each bin. A bin holds its low edge, and only the last holds its high edge. */
export interface Histogram {
  centre: Float64Array;
  count: Float64Array;
  low: Float64Array;
  high: Float64Array;
}

interface Tallying {
  readonly bins: number;
  readonly low: number;
  readonly top: number;
  readonly perUnit: number;
  readonly items: number;
  readonly fanIn: number;
  /** The rows of counts, less one, where items share them. On workers each item has its own. */
  readonly rowMask?: number;
}

const tally = trustedWorklet(
  { values: 'gather', edges: 'gather', counts: 'scatter', how: uniform<Tallying>() },
  ({ values, edges, counts, how }, item) => {
    const { bins, rowMask } = how;
    const isShared = rowMask !== undefined;
    const row = bins * (isShared ? item & rowMask : item);
    const first = isShared ? item : item * how.fanIn;
    const end = isShared ? values.length : first + Math.min(how.fanIn, values.length - first);
    for (let at = first; at < end; at += isShared ? how.items : 1) {
      const value = castLike(values[at], real(0));
      // Arithmetic only guesses, and the edges decide. The sum's low bits are its whole part, which beats converting.
      const guess = floatBits(f32((value - how.low) * how.perUnit) - 0.499 + 1.5 * 2 ** 23) - 0x4b400000;
      let bin = i32(Math.min(u32(guess), u32(bins - 1)));
      if (isShared && isNaN(value)) continue;
      if (!(value >= edges[bin] && value < edges[bin + 1])) {
        if (!(value >= how.low && value <= how.top)) continue;
        if (guess < 0) bin = 0;
        while (value < edges[bin]) bin--;
        while (bin < bins - 1 && value >= edges[bin + 1]) bin++;
      }
      if (isShared) atomicAdd(counts, row + bin, 1);
      else counts[row + bin]++;
    }
  },
);

async function countIn(compute: Compute, values: Column, edges: Float64Array): Promise<Float64Array> {
  const bins = edges.length - 1;
  const type = /int32|64/.test(values.type) ? 'float64' : 'float32';
  const stored = (type === 'float64' ? Float64Array : Float32Array).from(
    edges.map((edge) => leastAtOrAbove(type, edge)!),
  );
  const isShared = compute.deviceName === 'webgpu' && type === 'float32';
  const fanIn = isShared ? 16 : Math.max(2 ** 13, 64 * bins);
  const items = Math.ceil(values.length / fanIn);
  const rows = isShared ? 2 ** clamp(20 - Math.ceil(Math.log2(bins)), 0, 8) : items;
  const how = {
    bins,
    low: stored[0],
    top: -leastAtOrAbove(type, -edges[bins])!,
    perUnit: bins / (edges[bins] - edges[0]),
    items,
    fanIn,
    rowMask: isShared ? rows - 1 : undefined,
  };
  const counts = compute.zeros('int32', rows * bins);
  await compute.map(tally, items, { values, edges: compute.copyOf(stored), counts, how });
  return sumOfRows(compute, counts, bins);
}

const intervalParameter = parameterKind<ArrayLike<number>, Interval>('interval', '[low, high], ascending', (given) => {
  const ends = finiteNumbers(given, 2);
  return ends && ends[0] < ends[1] ? (ends as Interval) : undefined;
});

const MOST_BINS = 2 ** 22;

/**
 * How many values fall in each of some equal bins, as in NumPy. NaN is left out.
 *
 * @example
 * plot.line(await head.histogram({ bins: 256 }), { x: 'centre', y: 'count', log: true });
 */
export const histogram = analysis({
  name: 'histogram',
  doc: 'How many values fall in each of some equal bins, as in NumPy. NaN is left out.',
  positional: ['field'],
  parameters: {
    field: scalarParameter,
    bins: parameter.count('The number of bins.', { default: 64 }),
    range: intervalParameter("Both ends are included. Default: the field's range.", { optional: true }),
  },
  workload: (input, { field }) => scalarWork(input, field, 'histogram', 3),

  async run(input, { compute, parameters: { field, bins, range } }): Promise<Histogram> {
    if (bins < 1 || bins > MOST_BINS)
      throw new RangeError(`histogram: 'bins' must be from 1 to ${MOST_BINS}, not ${bins}.`);
    const blocks = await samplesOf(compute, input, field, 'histogram');
    let [low, high] = range ?? (await rangeOfSamples(compute, blocks));
    if (Number.isNaN(low)) [low, high] = [0, 1];
    if (!Number.isFinite(high - low))
      throw new RangeError("histogram needs 'range', since the field holds infinities.");
    if (low === high) [low, high] = [low - 0.5, high + 0.5];
    const edges = Float64Array.from({ length: bins + 1 }, (_, at) =>
      at < bins ? low + at * ((high - low) / bins) : high,
    );
    const count = new Float64Array(bins);
    for (const { values } of blocks) (await countIn(compute, values, edges)).forEach((own, bin) => (count[bin] += own));
    return {
      centre: count.map((_, bin) => (edges[bin] + edges[bin + 1]) / 2),
      count,
      low: edges.slice(0, -1),
      high: edges.slice(1),
    };
  },
});
