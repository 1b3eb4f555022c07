'use worklets';
// Reductions over a fixed tree, so that a device repeats its result with any number of threads. NaN is ignored.
import { type Arguments, trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant, f32, f64, floatBits, i32 } from '../../worklet/intrinsics.ts';
import type { Column } from '../column.ts';
import type { Compute } from '../compute.ts';
import type { Device } from '../device.ts';
import { Scope } from '../scope.ts';
import { mapOnHost, workers } from '../workers/index.ts';

/** One level of the tree. */
interface Level {
  readonly tuples: number;
  readonly items: number;
  readonly fanIn: number;
  /** A GPU's neighbouring threads should read neighbouring values, and a core should read on along a row. */
  readonly interleaved: boolean;
}

/** The host finishes this many partial results sooner than another level would. */
const FEW = 512;

function levelOf(device: Device, tuples: number): Level {
  const interleaved = device.outputsPerItem === 1;
  const fanIn = interleaved ? 32 : 4096;
  return { tuples, items: Math.ceil(tuples / fanIn), fanIn, interleaved };
}

const firstTuple = (level: Level, item: number): number => (level.interleaved ? item : item * level.fanIn);

function forEachTuple(level: Level, item: number, visit: (tuple: number) => void): void {
  const first = firstTuple(level, item);
  const end = level.interleaved ? level.tuples : first + Math.min(level.fanIn, level.tuples - first);
  for (let tuple = first; tuple < end; tuple += level.interleaved ? level.items : 1) visit(tuple);
}

/** An integer that sorts as a float32 does, even on a GPU that flushes denormals. */
const orderedBits = (value: number): number => floatBits(value) ^ ((floatBits(value) >> 31) & 0x7fffffff);

/** A partial result holds each component's low and then its high, and `merging` says that `values` are such results. */
const findExtremes = trustedWorklet(
  {
    values: 'gather',
    partials: 'scatter',
    components: 'constant',
    merging: 'boolean',
    byBits: 'boolean',
    level: uniform<Level>(),
  },
  ({ values, partials, components, merging, byBits, level }, item) => {
    const key = (value: number) => (byBits ? orderedBits(value) : value);
    const width = merging ? 2 : 1;
    for (let component = 0; component < components; component++) {
      const placeOf = (tuple: number) => width * (components * tuple + component);
      let low = values[placeOf(firstTuple(level, item))];
      let high = low;
      forEachTuple(level, item, (tuple) => {
        const [least, most] = [values[placeOf(tuple)], values[placeOf(tuple) + width - 1]];
        if (!(key(least) >= key(low) && key(most) <= key(high)) && !isNaN(least)) {
          if (isNaN(low) || key(least) < key(low)) low = least;
          if (isNaN(high) || key(most) > key(high)) high = most;
        }
      });
      partials[2 * (components * item + component)] = low;
      partials[2 * (components * item + component) + 1] = high;
    }
  },
);

/** Both are NaN where there is no number. */
export type Interval = [low: number, high: number];

function extremesStep(scope: Scope, device: Device, values: Column, components: number, merging: boolean) {
  const level = levelOf(device, values.length / components / (merging ? 2 : 1));
  const partials = scope.allocate(values.type, 2 * components * level.items);
  const byBits = values.type === 'float32' && device !== workers;
  return { values, partials, components, merging, byBits, level } satisfies Arguments<typeof findExtremes.signature>;
}

function finishExtremes(partials: ArrayLike<number | bigint>, components: number): Interval[] {
  return Array.from({ length: components }, (_, component) => {
    let [low, high] = [NaN, NaN];
    for (let at = 2 * component; at < partials.length; at += 2 * components) {
      if (Number.isNaN(low) || partials[at] < low) low = Number(partials[at]);
      if (Number.isNaN(high) || partials[at + 1] > high) high = Number(partials[at + 1]);
    }
    return [low, high];
  });
}

const deviceFor = (compute: Compute, { type }: Column): Device => (type.endsWith('64') ? workers : compute.device);

/** The least and the greatest value of each component. */
export async function extremes(compute: Compute, column: Column, components = 1): Promise<Interval[]> {
  for (let values = column; ;) {
    const step = extremesStep(compute, deviceFor(compute, column), values, components, values !== column);
    await compute.map(findExtremes, step.level.items, step);
    values = step.partials;
    if (step.level.items <= FEW) return finishExtremes(await values.read(), components);
  }
}

/** Like `extremes`, without pausing, for a column on the host. */
export function extremesOnHost(column: Column, components = 1): Interval[] {
  const scope = new Scope();
  try {
    const step = extremesStep(scope, workers, column, components, false);
    mapOnHost(findExtremes, step.level.items, step);
    return finishExtremes(step.partials.view(), components);
  } finally {
    scope.release();
  }
}

const addUp = trustedWorklet(
  { values: 'gather', partials: 'scatter', components: 'number', double: 'boolean', level: uniform<Level>() },
  ({ values, partials, components, double, level }, item) => {
    const widen = double ? f64 : f32;
    for (let component = 0; component < constant(components); component++) {
      let total = widen(0);
      forEachTuple(level, item, (tuple) => {
        const value = widen(values[i32(components) * tuple + component]);
        total += isNaN(value) ? 0 : value;
      });
      partials[components * item + component] = total;
    }
  },
);

/** The sum of each component. Workers add in float64, and a GPU does so only at the top of its tree. */
export async function sum(compute: Compute, column: Column, components = 1): Promise<number[]> {
  const device = deviceFor(compute, column);
  const double = device === workers;
  for (let values = column; ;) {
    const level = levelOf(device, values.length / components);
    const partials = compute.allocate(double ? 'float64' : 'float32', components * level.items);
    await compute.map(addUp, level.items, { values, partials, components, double, level });
    values = partials;
    if (level.items > FEW) continue;
    const totals = Array.from({ length: components }, () => 0);
    (await partials.read()).forEach((partial, at) => (totals[at % components] += partial));
    return totals;
  }
}
