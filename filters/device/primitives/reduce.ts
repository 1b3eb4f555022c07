'use worklets';
// Reductions over a fixed tree, so that a device repeats its result with any number of threads. NaN is ignored.
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { byteSizeOf, type ElementType, viewAs } from '../../worklet/element-types.ts';
import { atomicMax, constant, f32, f64, floatBits, i32 } from '../../worklet/intrinsics.ts';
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

const SIGN = -(2 ** 31);

/** An integer that sorts as a value of 32 bits or fewer does, even on a GPU that flushes denormals. It is its own inverse. */
function reorder(bits: number, type: ElementType): number {
  return type === 'float32' ? bits ^ ((bits >> 31) & ~SIGN) : type === 'uint32' ? bits ^ SIGN : bits;
}

/** On workers each item writes its low and high. On a GPU all items raise the same two, from zero. */
const findExtremes = trustedWorklet(
  { values: 'gather', found: 'scatter', components: 'constant', type: uniform<ElementType>(), level: uniform<Level>() },
  ({ values, found, components, type, level }, item) => {
    const key = (value: number) =>
      level.interleaved ? reorder(type === 'float32' ? floatBits(value) : i32(value), type) : value;
    for (let component = 0; component < components; component++) {
      const first = values[components * firstTuple(level, item) + component];
      let [low, high, isEmpty] = [key(first), key(first), isNaN(first)];
      forEachTuple(level, item, (tuple) => {
        const value = values[components * tuple + component];
        if ((key(value) >= low && key(value) <= high) || isNaN(value)) return;
        if (isEmpty || key(value) < low) low = key(value);
        if (isEmpty || key(value) > high) high = key(value);
        isEmpty = false;
      });
      if (level.interleaved) {
        atomicMax(found, 2 * component, isEmpty ? 0 : ~low ^ SIGN);
        atomicMax(found, 2 * component + 1, isEmpty ? 0 : high ^ SIGN);
      } else [found[2 * (components * item + component)], found[2 * (components * item + component) + 1]] = [low, high];
    }
  },
);

/** A block has this many rows of four tuples. */
const FOLD = 64;

/** The least and the greatest value in each column of each block. It has no loop, and so runs in SIMD lanes. */
const foldBlocks = trustedWorklet(
  { values: 'gather', lows: 'element', highs: 'element', width: 'constant', isFloat: 'boolean' },
  ({ values, lows, highs, width, isFloat }, item, { x, y }) => {
    const size = constant(FOLD) * width;
    // The last block overlaps the one before.
    const start = Math.min(y * size, values.length - size);
    let [low, high] = isFloat ? [f32(Infinity), f32(-Infinity)] : [values[x + start], values[x + start]];
    for (let row = 0; row < constant(FOLD); row += 16) {
      for (let k = 0; k < 16; k++) {
        const value = values[x + (start + (row + k) * width)];
        [low, high] = [value < low ? value : low, value > high ? value : high];
      }
    }
    lows[item] = isFloat && low > high ? NaN : low;
    highs[item] = isFloat && low > high ? NaN : high;
  },
);

/** Few values with the same extremes, and the dispatch that makes them. Undefined where that gains nothing. */
function folding(scope: Scope, device: Device, values: Column, components: number) {
  const width = 4 * components;
  const blocks = Math.ceil(values.length / (FOLD * width));
  if (device !== workers || blocks < 16 || components > 9 || values.type.endsWith('64')) return undefined;
  const folded = scope.allocate(values.type, 2 * blocks * width);
  const [lows, highs] = [folded, folded.slice(blocks * width)];
  return { folded, shape: [width, blocks], args: { values, lows, highs, width, isFloat: values.type === 'float32' } };
}

/** Both are NaN where there is no number. */
export type Interval = [low: number, high: number];

function searchFor(scope: Scope, device: Device, values: Column, components: number) {
  const level = levelOf(device, values.length / components);
  const found = level.interleaved
    ? scope.zeros('uint32', 2 * components)
    : scope.allocate(values.type, 2 * components * level.items);
  return { values, found, components, type: values.type, level };
}

function merge(partials: ArrayLike<number | bigint>, components: number): Interval[] {
  return Array.from({ length: components }, (_, component) => {
    let [low, high] = [NaN, NaN];
    for (let at = 2 * component; at < partials.length; at += 2 * components) {
      if (Number.isNaN(low) || partials[at] < low) low = Number(partials[at]);
      if (Number.isNaN(high) || partials[at + 1] > high) high = Number(partials[at + 1]);
    }
    return [low, high];
  });
}

function decode(found: Uint32Array, type: ElementType): Interval[] {
  const valueOf = (key: number) =>
    viewAs(byteSizeOf(type) < 4 ? 'int32' : type, Int32Array.of(reorder(key, type)).buffer)[0] as number;
  return Array.from({ length: found.length / 2 }, (_, component) => {
    const [low, high] = [~found[2 * component] ^ SIGN, found[2 * component + 1] ^ SIGN];
    return low <= high ? [valueOf(low), valueOf(high)] : [NaN, NaN];
  });
}

const deviceFor = (compute: Compute, { type }: Column): Device => (type.endsWith('64') ? workers : compute.device);

/** The least and the greatest value of each component. */
export async function extremes(compute: Compute, column: Column, components = 1): Promise<Interval[]> {
  const device = deviceFor(compute, column);
  const fold = folding(compute, device, column, components);
  if (fold) await compute.map(foldBlocks, fold.shape, fold.args);
  const search = searchFor(compute, device, fold?.folded ?? column, components);
  await compute.map(findExtremes, search.level.items, search);
  const found = await search.found.read();
  return search.level.interleaved ? decode(found as Uint32Array, column.type) : merge(found, components);
}

/** Like `extremes`, without pausing, for a column on the host. */
export function extremesOnHost(column: Column, components = 1): Interval[] {
  const scope = new Scope();
  try {
    const fold = folding(scope, workers, column, components);
    if (fold) mapOnHost(foldBlocks, fold.shape, fold.args);
    const search = searchFor(scope, workers, fold?.folded ?? column, components);
    mapOnHost(findExtremes, search.level.items, search);
    return merge(search.found.view(), components);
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
