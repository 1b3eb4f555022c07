// The shapes that slice and clip cut by. Each is plain data, so a control can stand for any of its parts.
import { intervalsOf } from '../data/bounds.ts';
import { type Grid, type Triple, triple } from '../data/grids.ts';
import { finiteNumbers, parameter, parameterKind } from '../graph/parameters.ts';
import { boundsParameter } from '../source/generate.ts';
import { isPlainData } from '../worklet/source.ts';

type Axis = 'x' | 'y' | 'z';
export type Direction = Axis | `-${Axis}` | ArrayLike<number>;

/** Negative inside. It is compiled into a worklet. */
export type ImplicitFunction = (x: number, y: number, z: number) => number;

export type Implicit =
  | { readonly origin?: ArrayLike<number>; readonly normal: Direction }
  | { readonly center?: ArrayLike<number>; readonly radius: number; readonly axis?: Direction }
  | { readonly bounds: ArrayLike<number> }
  | ImplicitFunction;

/** Shapes for `slice` and `clip`. The value of each is the signed distance, which is negative inside or behind it. */
export const implicit = {
  plane: <O, N>(origin: O, normal: N) => ({ origin, normal }),
  sphere: <C, R>(center: C, radius: R) => ({ center, radius }),
  /** It has no ends. */
  cylinder: <C, A, R>(center: C, axis: A, radius: R) => ({ center, axis, radius }),
  /** `[xmin, xmax, ymin, ymax, zmin, zmax]` */
  box: <B>(bounds: B) => ({ bounds }),
};

/** An implicit function as filters work with it. Directions have unit length. */
export type Knife =
  | { readonly kind: 'plane'; readonly origin: Triple; readonly normal: Triple }
  | { readonly kind: 'sphere'; readonly center: Triple; readonly radius: number }
  | { readonly kind: 'cylinder'; readonly center: Triple; readonly radius: number; readonly axis: Triple }
  | { readonly kind: 'box'; readonly bounds: readonly number[] }
  | { readonly kind: 'function'; readonly at: ImplicitFunction };

export const along = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

function directionOf(given: unknown): Triple | undefined {
  const [, minus, name] = (typeof given === 'string' && /^(-?)([xyz])$/.exec(given)) || [];
  if (name) return triple((axis) => ('xyz'[axis] === name ? (minus ? -1 : 1) : 0));
  const vector = finiteNumbers(given, 3);
  const length = vector && Math.hypot(...vector);
  return length ? triple((axis) => vector[axis] / length) : undefined;
}

const DIRECTION = "'x', 'y', 'z', '-x', '-y', '-z' or a vector [x, y, z] that is not zero";

export const directionParameter = parameterKind<Direction, Triple>('direction', DIRECTION, directionOf);

export const directionsParameter = parameterKind<Direction | readonly Direction[], Triple[]>(
  'directions',
  `${DIRECTION}, or a list of those`,
  (given) => {
    const list = Array.isArray(given) && typeof given[0] !== 'number' ? given.map(directionOf) : [directionOf(given)];
    return list.length > 0 && list.every((direction) => direction !== undefined) ? list : undefined;
  },
);

/** The parts of the shapes but `normal`, which may also be given as a filter's options. */
export const shapeParameters = {
  origin: parameter.vector("A point on the plane. Default: the middle of the input's bounds.", { optional: true }),
  center: parameter.vector('Of a sphere or a cylinder. Default: the middle of the bounds.', { optional: true }),
  radius: parameter.positive('Of a sphere, or with `axis`, of a cylinder.', { optional: true }),
  axis: directionParameter("The cylinder's direction.", { optional: true }),
  bounds: boundsParameter('Of a box.', { optional: true }),
};

export interface ShapeValues {
  readonly normal?: readonly Triple[];
  readonly origin?: Triple;
  readonly center?: Triple;
  readonly radius?: number;
  readonly axis?: Triple;
  readonly bounds?: readonly number[];
  readonly at?: ImplicitFunction;
}

export const SHAPES =
  'a plane { normal, origin? }, a sphere { radius, center? }, a cylinder { radius, axis, center? }, a box { bounds } or a function of x, y and z';

const partsOfShape = {
  plane: ['normal', 'origin'],
  sphere: ['radius', 'center'],
  cylinder: ['radius', 'axis', 'center'],
  box: ['bounds'],
  function: ['at'],
} as const;

const allParts = [...new Set(Object.values(partsOfShape).flat())];
export const partsIn = (values: ShapeValues) => allParts.filter((part) => values[part] !== undefined);

function kindOf(values: ShapeValues): Knife['kind'] | undefined {
  const fits = (parts: readonly (keyof ShapeValues)[]) =>
    values[parts[0]] !== undefined && partsIn(values).every((part) => parts.includes(part));
  return (Object.keys(partsOfShape) as Knife['kind'][]).find((kind) => fits(partsOfShape[kind]));
}

/** Gives undefined for what is not one whole shape. */
export function parseImplicit(given: unknown): ShapeValues | undefined {
  if (typeof given === 'function') return { at: given as ImplicitFunction };
  if (!isPlainData(given)) return undefined;
  const parsers: Record<string, { parse(given: never): unknown } | undefined> = {
    ...shapeParameters,
    normal: directionsParameter(''),
  };
  const parts = Object.entries(given).filter(([, part]) => part !== undefined);
  const parsed = parts.map(([name, part]) => [name, parsers[name]?.parse?.(part as never)] as const);
  const values: ShapeValues = Object.fromEntries(parsed);
  return parsed.every(([, part]) => part !== undefined) && kindOf(values) ? values : undefined;
}

/** Whether the shape is placed by the bounds of the whole input, which a piece of it does not know. */
export const needsBounds = ({ normal, radius, origin, center }: ShapeValues): boolean =>
  (!!normal || !!radius) && !origin && !center;

/** The shape that is given first, or else among the options. A plane gives one knife for each normal. */
export function knivesOf(owner: string, first: ShapeValues | undefined, options: ShapeValues, grid: Grid): Knife[] {
  const values = first ?? options;
  const kind = first && partsIn(options).length > 0 ? undefined : kindOf(values);
  if (!kind) {
    const given = [...partsIn(first ?? {}), ...partsIn(options)].map((part) => (part === 'at' ? 'a function' : part));
    throw new TypeError(`${owner} needs one of ${SHAPES}.${given.length ? ` It was given ${given.join(', ')}.` : ''}`);
  }
  const intervals = needsBounds(values) ? intervalsOf(grid) : undefined;
  const place =
    values.origin ?? values.center ?? triple((k) => (intervals && (intervals[k][0] + intervals[k][1]) / 2) || 0);
  if (kind === 'plane') return values.normal!.map((normal) => ({ kind, origin: place, normal }));
  return [{ ...values, kind, center: place } as Knife];
}

const shown = (numbers: readonly number[]) => `[${numbers.map((number) => +number.toPrecision(10)).join(', ')}]`;

/** As a summary names it. */
export function describeKnife(knife: Knife): string {
  if (knife.kind === 'plane') return `the plane through ${shown(knife.origin)} with normal ${shown(knife.normal)}`;
  if (knife.kind === 'box') return `the box ${shown(knife.bounds)}`;
  if (knife.kind === 'function') return 'a function';
  return `the ${knife.kind} of radius ${knife.radius} around ${shown(knife.center)}`;
}

export const describeBounds = (grid: Grid): string => shown(intervalsOf(grid).flat());
