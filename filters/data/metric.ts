// What the units of the axes mean for distances.
import { affineOf } from './affine.ts';
import { intervalsOf } from './bounds.ts';
import type { Data } from './data.ts';
import { type SingleGrid, type Triple, triple } from './grids.ts';

/** The mean radius, in metres. */
export const EARTH_RADIUS = 6_371_000;

const lengths: readonly (readonly [RegExp, number])[] = [
  [/^(m|met(er|re)s?)$/, 1],
  [/^(km|kilomet(er|re)s?)$/, 1e3],
  [/^(cm|centimet(er|re)s?)$/, 1e-2],
  [/^(mm|millimet(er|re)s?)$/, 1e-3],
  [/^([uµμ]m|microns?|micromet(er|re)s?)$/, 1e-6],
  [/^(nm|nanomet(er|re)s?)$/, 1e-9],
  [/^(ft|feet)$/, 0.3048],
];

export const metresIn = (units: string): number | undefined => lengths.find(([name]) => name.test(units.trim()))?.[1];

const isAngle = (units: string): boolean => /^degrees?_?(e|n|east|north)$/i.test(units);
export const isPressure = (units: string): boolean => /^([hk]?pa|pascals?|(m|d|milli|deci)?bars?|mb)$/i.test(units);

export const isOnSphere = ({ axisUnits }: Pick<Data, 'axisUnits'>): boolean =>
  !!axisUnits && isAngle(axisUnits[0]) && isAngle(axisUnits[1]) && /e(ast)?$/i.test(axisUnits[0]);

export interface Metric {
  /** Whether x and y are longitude and latitude in degrees. The scale of x is then that at the equator. */
  readonly sphere: boolean;
  /** The length of one unit of each axis. It is 0 for an axis that is not a length, such as pressure. */
  readonly scales: Triple;
  /** Of those lengths, where they are known. */
  readonly units?: string;
}

export function metricOf(data: Pick<Data, 'axisUnits'>): Metric {
  const { axisUnits = ['', '', ''] } = data;
  if (isOnSphere(data)) {
    const degree = (EARTH_RADIUS * Math.PI) / 180;
    return { sphere: true, scales: [degree, degree, metresIn(axisUnits[2]) ?? 0], units: 'm' };
  }
  const named = axisUnits.filter((units) => units && !isAngle(units) && !isPressure(units));
  const units = named.find(metresIn) ?? named[0];
  const scaleOf = (own: string): number => {
    if (!own || own === units) return 1;
    return (metresIn(own) ?? 0) / (metresIn(units ?? '') ?? 1);
  };
  return { sphere: false, scales: triple((axis) => scaleOf(axisUnits[axis])), units };
}

/** The coordinates along each axis of a rectilinear grid, or of an image that is not rotated. */
export function ticksOf(grid: SingleGrid): Triple<Float64Array> | undefined {
  if (grid.kind !== 'image') return grid.kind === 'rectilinear' ? grid.axes : undefined;
  const { corner, steps } = affineOf(grid);
  if (steps.some((step, axis) => step.some((part, row) => row !== axis && part !== 0))) return undefined;
  return triple((axis) =>
    Float64Array.from({ length: grid.dimensions[axis] }, (_, index) => corner[axis] + index * steps[axis][axis]),
  );
}

/** The width of the cell that joins a periodic axis' last point to its first, or 0 if they are not neighbours. */
export function seamOf(ticks: Float64Array, period: number): number {
  if (ticks.length < 2 || !period) return 0;
  const gap = period - Math.abs(ticks.at(-1)! - ticks[0]);
  const step = Math.max(Math.abs(ticks[1] - ticks[0]), Math.abs(ticks.at(-1)! - ticks.at(-2)!));
  return gap > step / 100 && gap < 1.5 * step ? gap : 0;
}

/** Refuses data that extends along an axis which is not a length. */
export function assertLengths(data: Data, owner: string): void {
  const { scales } = metricOf(data);
  const axis = intervalsOf(data.grid).findIndex(([low, high], at) => high > low && scales[at] === 0);
  if (axis < 0) return;
  const units = data.axisUnits![axis] ? `'${data.axisUnits![axis]}'` : 'no known units';
  throw new TypeError(
    `${owner} needs lengths, and ${'xyz'[axis]} is in ${units}. Take one level with .slice() or .crop(), or set .mark({ axisUnits }).`,
  );
}

/** The centres of the cells along an axis. */
export const midpointsOf = (ticks: Float64Array): Float64Array =>
  ticks.length > 1 ? ticks.subarray(1).map((tick, at) => (tick + ticks[at]) / 2) : ticks;
