// The grid, the fields and the walls of a simulation, checked, and how a state lies in memory.
import { affineOf } from '../data/affine.ts';
import { imageGrid } from '../data/build/structured.ts';
import { type Grid, IDENTITY, type ImageGrid, product, type Triple, triple } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import { finiteNumbers } from '../graph/parameters.ts';
import { isPlainData } from '../worklet/source.ts';
import type { AxisWalls, GridSpec, Wall, Walls } from './model.ts';

/** How far a model can look along each axis. */
export const REACH = 4;

/** The value of each field beyond a wall, or undefined where nothing flows through it. */
type Beyond = readonly (number | undefined)[];

export interface Domain {
  readonly grid: ImageGrid;
  readonly names: readonly string[];
  readonly axes: Triple<{ readonly periodic: boolean; readonly low: Beyond; readonly high: Beyond }>;
  readonly masked: Beyond;
  /** A state is one column, in which each field starts this far after the one before. */
  readonly pitch: number;
}

export const planeOf = ({ grid, pitch }: Domain, state: Column, field: number): Column =>
  state.slice(field * pitch, field * pitch + product(grid.dimensions));

export const lengthOf = ({ names, pitch }: Domain): number => names.length * pitch;

export function refuseOthers(owner: string, given: object, known: readonly string[]): void {
  const stray = Object.keys(given).find((name) => !known.includes(name));
  if (stray !== undefined) throw new TypeError(`${owner} has no '${stray}'. It takes: ${known.join(', ')}.`);
}

/** One entry for each field, from an object that names some of them. */
export function valuesByField(owner: string, names: readonly string[], given: unknown): Beyond {
  if (
    !isPlainData(given) ||
    !Object.values(given).every((value) => Number.isFinite(Math.fround(value)) && +value === value)
  )
    throw new TypeError(`${owner} must be an object with finite numbers for some of ${names.join(', ')}.`);
  refuseOthers(owner, given, names);
  return names.map((name) => (Object.hasOwn(given, name) ? (Reflect.get(given, name) as number) : undefined));
}

export function gridFrom(spec: GridSpec): ImageGrid {
  const described = (Array.isArray(spec) ? { dimensions: spec } : Object(spec)) as Exclude<GridSpec, readonly number[]>;
  refuseOthers("simulate: 'grid'", described, ['dimensions', 'spacing', 'origin']);
  const { dimensions, spacing = 1, origin = [] } = described;
  const [sizes, gaps, corner] = [dimensions, typeof spacing === 'number' ? triple(() => spacing) : spacing, origin].map(
    (given) => finiteNumbers(given),
  );
  if (!sizes || sizes.length < 2 || sizes.length > 3 || !gaps || !corner)
    throw new TypeError("simulate: 'grid' must be [nx, ny], [nx, ny, nz] or { dimensions, spacing, origin }.");
  return imageGrid({
    dimensions: triple((axis) => sizes[axis] ?? 1),
    spacing: triple((axis) => gaps[axis] ?? 1),
    origin: triple((axis) => corner[axis] ?? 0),
  });
}

export function gridLike(grid: Grid | undefined): ImageGrid {
  if (grid?.kind !== 'image' || grid.direction.some((value, at) => value !== IDENTITY[at]))
    throw new TypeError("simulate needs 'grid', unless a field comes from an image that is not rotated.");
  return { ...grid, origin: affineOf(grid).corner, start: [0, 0, 0] };
}

export function domainOf(grid: ImageGrid, names: readonly string[], walls: Walls): Domain {
  const { dimensions, spacing } = grid;
  if (dimensions.some((size, axis) => size < REACH && !(axis === 2 && size === 1)) || spacing.some((gap) => gap <= 0)) {
    throw new RangeError(
      `A simulation needs positive spacings and ${REACH} points or more along x, y and, in 3D, z. This grid has ${dimensions.join(' × ')}, spaced ${spacing.join(', ')}.`,
    );
  }
  function beyond(wall: Wall): Beyond {
    if (wall === 'noFlux') return names.map(() => undefined);
    if (isPlainData(wall) && Object.keys(wall).join() === 'fixed') return valuesByField("'fixed'", names, wall.fixed);
    throw new TypeError(
      `A wall is 'noFlux' or { fixed: { field: value } }, and an axis may also be 'periodic' or [low, high], not ${JSON.stringify(wall)}.`,
    );
  }
  const isByAxis = isPlainData(walls) && !('fixed' in walls);
  const byAxis = (isByAxis ? walls : { x: walls, y: walls, z: walls }) as Record<string, AxisWalls | undefined>;
  refuseOthers("simulate: 'walls'", byAxis, ['x', 'y', 'z', 'mask']);
  const axes = triple((axis) => {
    const given = (dimensions[axis] > 1 ? byAxis['xyz'[axis]] : undefined) ?? 'periodic';
    const periodic = given === 'periodic';
    const sides = (Array.isArray(given) && given.length === 2 ? given : [given, given]) as Wall[];
    const [low, high] = sides.map((wall) => beyond(periodic ? 'noFlux' : wall));
    return { periodic, low, high };
  });
  // Fields that start a power of two apart would fight over the same cache sets.
  const pitch = 64 * Math.ceil(product(dimensions) / 64) + 192;
  return { grid, names, axes, masked: beyond((byAxis.mask ?? 'noFlux') as Wall), pitch };
}
