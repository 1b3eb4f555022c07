'use worklets';
// Puts seeds into a table of particles, with neighbours in space side by side, so that they share what they read.
import { intervalsOf } from '../../data/bounds.ts';
import { idAt, xyz } from '../../data/coordinates.ts';
import { type Points, product, type SingleGrid, triple } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { scan } from '../../device/primitives/scan.ts';
import { type Inside, trustedWorklet, uniform } from '../../worklet/define.ts';
import { atomicAdd, clamp, constant, i32, real } from '../../worklet/intrinsics.ts';
import type { Vec3 } from '../../worklet/lanes.ts';
import { cursorIn, type Flow, placesOf, type Snapshot } from '../sampler/flow.ts';
import { add, multiply, subtract, type Vector, vector } from '../sampler/precision.ts';
import { allocateRows, MOVING, particleAt, type Particles, STRAY, Word } from './particles.ts';

/** Seed `i` is at `values[3i ..] * scale + shift` from the domain's origin. */
export interface Seeds {
  readonly count: number;
  readonly values: Column;
  readonly scale: Vec3;
  readonly shift: Vec3;
  /** Whether neighbours follow each other already. */
  readonly isOrdered?: boolean;
}

/** `relative` points are fractions of the grid's bounds. */
export function seedsIn({ data, flow }: Snapshot, points: Points, relative = false): Seeds {
  const exact = flow.wide ? points.exact : undefined;
  const intervals = intervalsOf(data.grid);
  const scale = triple((axis) => (relative ? intervals[axis][1] - intervals[axis][0] : 1));
  const start = (axis: number) => (relative ? intervals[axis][0] : 0) + (exact ? 0 : points.origin[axis] * scale[axis]);
  const shift = triple((axis) => start(axis) - flow.domain.origin[axis]);
  return { count: points.count, values: exact ?? points.offsets, scale: xyz(scale), shift: xyz(shift) };
}

/** Within a worklet. */
export const seedAt = ({ values, scale, shift }: Inside<Seeds>, i: number, wide: boolean): Vector =>
  add(multiply(vector(wide, values[3 * i], values[3 * i + 1], values[3 * i + 2]), scale), shift);

interface Bins {
  readonly corner: Vec3;
  readonly scale: Vec3;
  readonly size: Vec3;
}

const FEW_SEEDS = 4096;
const SEEDS_PER_BIN = 16;

function binsOver(grid: SingleGrid, flow: Flow, seeds: number): Bins {
  const intervals = intervalsOf(grid);
  const extent = triple((axis) => intervals[axis][1] - intervals[axis][0]);
  const side = Math.ceil((seeds / SEEDS_PER_BIN) ** (1 / Math.max(extent.filter(Boolean).length, 1)));
  return {
    corner: xyz(triple((axis) => intervals[axis][0] - flow.domain.origin[axis])),
    scale: xyz(triple((axis) => extent[axis] && side / extent[axis])),
    size: xyz(triple((axis) => (extent[axis] ? side : 1))),
  };
}

function binOf(bins: Bins, position: Vector): number {
  const spot = multiply(subtract(position, bins.corner), bins.scale);
  const along = (axis: keyof Vec3) => clamp(i32(spot[axis]), 0, bins.size[axis] - 1);
  return idAt(bins.size, { x: along('x'), y: along('y'), z: along('z') });
}

/** Threads arrive in any order. That decides only which row a particle has, and results are read out by seed. */
const queueInBins = trustedWorklet(
  { seeds: uniform<Seeds>(), bins: uniform<Bins>(), wide: 'boolean', counts: 'scatter', rows: 'element' },
  ({ seeds, bins, wide, counts, rows }, i) => {
    rows[i] = atomicAdd(counts, binOf(bins, seedAt(seeds, i, wide)), 1);
  },
);

const placeSeeds = trustedWorklet(
  {
    flow: uniform<Flow>(),
    seeds: uniform<Seeds>(),
    bins: uniform<Bins | undefined>(),
    starts: 'gather',
    rows: 'scatter',
    words: 'scatter',
    stride: 'constant',
    times: 'gather',
    outside: 'scatter',
  },
  ({ flow, seeds, bins, starts, rows, words, stride, times, outside }, i) => {
    const seed = seedAt(seeds, i, flow.wide);
    const row = bins ? starts[binOf(bins, seed)] + rows[i] : i;
    if (bins) rows[i] = row;
    const cursor = cursorIn(flow);
    const isInside = cursor.place(seed);
    const particle = particleAt(flow, words, stride, row);
    cursor.save(particle.place);
    particle.setProgress(times ? real(times[i]) : real(0), 0, isInside ? MOVING : STRAY);
    for (let word = constant(flow.domain.words) + constant(Word.size); word < stride; word++)
      words[stride * row + word] = 0;
    if (!isInside) atomicAdd(outside, 0, 1);
  },
);

export interface Released extends Particles {
  /** Its one value counts the seeds that are outside. */
  readonly outside: Column<'int32'>;
}

interface Release {
  readonly stride: number;
  readonly sorted: boolean;
  /** When each seed starts to move. Default 0. */
  readonly times?: Column;
}

export async function release(
  compute: Compute,
  { data, flow }: Snapshot,
  seeds: Seeds,
  { stride, sorted, times }: Release,
): Promise<Released> {
  const { count } = seeds;
  const bins = sorted && !seeds.isOrdered && count > FEW_SEEDS ? binsOver(data.grid, flow, count) : undefined;
  const rows = bins && compute.allocate('int32', count);
  const starts = bins && compute.zeros('int32', product([bins.size.x, bins.size.y, bins.size.z]) + 1);
  if (starts) {
    await compute.map(queueInBins, count, { seeds, bins, wide: flow.wide, counts: starts, rows });
    await scan(compute, starts);
  }
  const table = allocateRows(compute, flow, stride, count);
  const outside = compute.zeros('int32', 1);
  await compute.map(placeSeeds, count, { flow: placesOf(flow), seeds, bins, starts, rows, ...table, times, outside });
  compute.drop(starts);
  return { ...table, count, rows, outside };
}
