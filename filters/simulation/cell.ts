'use worklets';
// The worklets around a user's functions of one cell.
import type { Triple } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import { type Position, type Signature, uniform, type Values, type Worklet, worklet } from '../worklet/define.ts';
import { constant, f32, neighbor } from '../worklet/intrinsics.ts';
import { storeTuple } from '../worklet/tuples.ts';
import { type Domain, planeOf, REACH } from './domain.ts';
import type { Cell, Derived, Step, Surroundings } from './model.ts';

/** Smaller values become 0, because arithmetic on denormals is many times slower on some processors. */
const TINY = 1e-30;

interface Setting {
  readonly domain: Domain;
  /** The arguments that hold each field: now, and next or before. */
  readonly now: readonly string[];
  readonly other: readonly string[];
  readonly isFlat: boolean;
  readonly isEvenlySpaced: boolean;
  readonly rule: Step | Derived;
  readonly parameters: Cell;
  readonly elapsed: number;
}

type Arrays = Readonly<Record<string, Values>> & { readonly mask?: Values; readonly setting: Setting };

function cellOf<T>(names: readonly string[], make: (field: number) => T, first = 0, end = names.length) {
  const part = (from: number, to: number): Readonly<Record<string, T>> =>
    to - from === 1
      ? { [names[from]]: make(from) }
      : { ...part(from, (from + to) >> 1), ...part((from + to) >> 1, to) };
  return part(first, end);
}

/** Whatever the user's function does not read is dropped by the compiler. */
function surroundingsOf(arrays: Arrays, here: Cell, position: Position): Surroundings {
  const { mask, setting } = arrays;
  const { names, axes, masked, grid } = setting.domain;
  const index = [position.x, position.y, position.z];
  const offsetOf = (dx: number, dy = 0, dz = 0): Triple => [
    constant(dx),
    constant(dy),
    setting.isFlat ? 0 : constant(dz),
  ];
  const isBeyond = (axis: number, step: number) =>
    step !== 0 &&
    !axes[axis].periodic &&
    (step < 0 ? index[axis] < -step : index[axis] >= grid.dimensions[axis] - step);
  const isMasked = (offset: Triple) => mask !== undefined && neighbor(mask, ...offset) === 0;

  function at(dx: number, dy?: number, dz?: number): Cell {
    const offset = offsetOf(dx, dy, dz);
    const isBlocked = isMasked(offset);
    return cellOf(names, (field) => {
      const across = (axis: number, value: number) => {
        const fixed = (offset[axis] < 0 ? axes[axis].low : axes[axis].high)[field];
        return fixed === undefined ? value : isBeyond(axis, offset[axis]) ? fixed : value;
      };
      const value = neighbor(arrays[setting.now[field]], ...offset);
      return across(2, across(1, across(0, isBlocked ? (masked[field] ?? here[names[field]]) : value)));
    });
  }

  function open(dx: number, dy?: number, dz?: number): boolean {
    const offset = offsetOf(dx, dy, dz);
    return !(isMasked(offset) || isBeyond(0, offset[0]) || isBeyond(1, offset[1]) || isBeyond(2, offset[2]));
  }

  const sides = [at(-1), at(1), at(0, -1), at(0, 1), at(0, 0, -1), at(0, 0, 1)];
  const laplacian = cellOf(names, (field) => {
    const own = here[names[field]];
    const pair = (axis: number) => sides[2 * axis][names[field]] + sides[2 * axis + 1][names[field]];
    const weight = (axis: number) => 1 / grid.spacing[axis] ** 2;
    if (setting.isEvenlySpaced) {
      const sum = setting.isFlat ? pair(0) + pair(1) - 4 * own : pair(0) + pair(1) + pair(2) - 6 * own;
      return weight(0) === 1 ? sum : weight(0) * sum;
    }
    const along = (axis: number) => weight(axis) * (pair(axis) - 2 * own);
    return setting.isFlat ? along(0) + along(1) : along(0) + along(1) + along(2);
  });
  const world = (axis: number) => grid.origin[axis] + grid.spacing[axis] * f32(index[axis]);
  return { laplacian, at, open, x: world(0), y: world(1), z: world(2) };
}

function stepCell(arrays: Arrays, i: number, position: Position): void {
  const { domain, now, other, rule, parameters } = arrays.setting;
  const { names } = domain;
  const here = cellOf(names, (field) => arrays[now[field]][i]);
  const isOutside = arrays.mask !== undefined && arrays.mask[i] === 0;
  // A variable keeps its members, so this refuses a result that names anything but fields.
  let next = here;
  next = { ...here, ...((rule as Step)(here, parameters, surroundingsOf(arrays, here, position)) as Cell) };
  cellOf(names, (field) => {
    const value = Math.abs(next[names[field]]) < TINY ? 0 : next[names[field]];
    return (arrays[other[field]][i] = isOutside ? here[names[field]] : value);
  });
}

function deriveCell(arrays: Arrays, i: number, position: Position): void {
  const { domain, now, other, rule, parameters, elapsed } = arrays.setting;
  const [here, previous] = [
    cellOf(domain.names, (field) => arrays[now[field]][i]),
    cellOf(domain.names, (field) => arrays[other[field]][i]),
  ];
  const around = { ...surroundingsOf(arrays, here, position), previous, elapsed };
  storeTuple(arrays.result, i, (rule as Derived)(here, parameters, around));
}

export interface Application {
  readonly domain: Domain;
  readonly mask?: Column;
  readonly rule: Step | Derived;
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly state: Column;
  /** The next state, for a step. The previous one, for a derived field. */
  readonly otherState: Column;
  readonly elapsed?: number;
}

/** A worklet, and its arguments apart from a derived field's `result`. */
function applying(body: typeof stepCell, { mask, state, otherState, ...given }: Application): [Worklet, object] {
  const { domain } = given;
  const { dimensions, spacing } = domain.grid;
  const [now, other] = ['now', 'other'].map((prefix) => domain.names.map((_, field) => prefix + field));
  const periodic = domain.axes.map(({ periodic }, axis) => (periodic ? 'xyz'[axis] : '')).join('');
  const around = { access: 'stencil', radius: REACH, periodic } as const;
  const isEvenlySpaced = spacing.every((gap, axis) => gap === spacing[0] || dimensions[axis] === 1);
  const signature: Record<string, Signature[string]> = { result: 'element', mask: around, setting: uniform() };
  const args: Record<string, unknown> = {
    mask,
    setting: { ...given, now, other, isFlat: dimensions[2] === 1, isEvenlySpaced },
  };
  domain.names.forEach((_, field) => {
    [signature[now[field]], signature[other[field]]] = [around, 'element'];
    [args[now[field]], args[other[field]]] = [planeOf(domain, state, field), planeOf(domain, otherState, field)];
  });
  return [worklet(signature, body as never), args];
}

export const stepping = (application: Application) => applying(stepCell, application);
export const deriving = (application: Application) => applying(deriveCell, application);
