'use worklets';
// A user's function of the fields and the position, compiled into a worklet.
import { affineOf, positionAt } from '../data/affine.ts';
import { intervalsOf } from '../data/bounds.ts';
import type { Data, Field } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import {
  cellCountOf,
  cellDimensionsOf,
  isStructured,
  pointCountOf,
  type SingleGrid,
  type Triple,
  triple,
} from '../data/grids.ts';
import { midpointsOf } from '../data/metric.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { lookupTable } from '../device/scope.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { listOf } from '../locate/elements.ts';
import { compile } from '../worklet/compile.ts';
import {
  type Inside,
  type Position,
  type Signature,
  uniform,
  type Values,
  type Worklet,
  worklet,
} from '../worklet/define.ts';
import { type ElementType, elementTypes } from '../worklet/element-types.ts';
import { constant, f32, f64 } from '../worklet/intrinsics.ts';
import { addressOf, flatten } from '../worklet/ir.ts';
import type { Vec3 } from '../worklet/lanes.ts';
import { WorkletError } from '../worklet/source.ts';
import { componentsWritten, storeTuple, type Tuple } from '../worklet/tuples.ts';
import { averageOnto } from './average.ts';
import { convertColumn } from './cast.ts';
import { nameParameter } from './choices.ts';

/** A field is a number, a vector with `x`, `y`, `z` and perhaps `w`, or with more components a list. */
export type Operands = Vec3 & { readonly position: Vec3 } & Readonly<Record<string, number & Vec3 & readonly number[]>>;
export type Formula = (operands: Operands) => Tuple;

interface Operand {
  readonly name: string;
  /** Its argument of the worklet, which is undefined where the function does not use it. */
  readonly key: string;
  readonly components: number;
  readonly isWhole: boolean;
}

type Places =
  | { readonly kind: 'image'; readonly corner: Triple; readonly steps: Triple<Triple> }
  | { readonly kind: 'rectilinear'; readonly axes: Triple<Column> }
  | { readonly kind: 'listed'; readonly origin: Triple };

interface Setting {
  readonly formula: Formula;
  readonly operands: readonly Operand[];
  readonly double: boolean;
  readonly places: Places;
}

type Arrays = Readonly<Record<string, Values | undefined>> & {
  readonly result: Values;
  readonly setting: Inside<Setting>;
};

function evaluate(arrays: Arrays, i: number, at: Position): void {
  const { formula, operands, double, places } = arrays.setting;
  const widen = double ? f64 : f32;
  const { points } = arrays;
  const index = [at.x, at.y, at.z];
  const [x, y, z] = listOf(3, (row) => {
    if (places.kind === 'rectilinear') return places.axes[row][index[row]];
    if (places.kind === 'listed') return points ? widen(points[3 * i + row]) + places.origin[row] : widen(0);
    const along = (axis: number) => widen(index[axis]) * places.steps[axis][row];
    return along(0) + (along(1) + along(2) + places.corner[row]);
  });
  const operandOf = ({ key, components, isWhole }: Operand) => {
    const [values, width] = [arrays[key], constant(components)];
    const part = (k: number) =>
      !values || k >= width ? 0 : isWhole ? values[width * i + k] : widen(values[width * i + k]);
    if (width === 1) return part(0);
    if (width <= 3) return { x: part(0), y: part(1), z: part(2) };
    return width === 4 ? { x: part(0), y: part(1), z: part(2), w: part(3) } : listOf(width, part);
  };
  const record = (first: number, end: number): object => {
    if (end - first < 2) return end > first ? { [operands[first].name]: operandOf(operands[first]) } : {};
    return { ...record(first, (first + end) >> 1), ...record((first + end) >> 1, end) };
  };
  storeTuple(arrays.result, i, formula({ x, y, z, position: { x, y, z }, ...record(0, operands.length) } as Operands));
}

const worklets: Worklet[] = [];

function workletFor(fields: number): Worklet {
  const keys = ['result', 'points', ...Array.from({ length: fields }, (_, at) => `field${at}`)];
  const signature: Signature = { ...Object.fromEntries(keys.map((key) => [key, 'element'])), setting: uniform() };
  return (worklets[fields] ??= worklet(signature, evaluate as never));
}

function argumentsFor(fields: readonly Field[], used: readonly Field[], setting: Omit<Setting, 'operands'>) {
  const operands = fields.map(({ name, components, categorical }, at) => ({
    name,
    key: `field${at}`,
    components,
    isWhole: !!categorical,
  }));
  const columns = fields.map((field, at) => [`field${at}`, used.includes(field) ? field.column : undefined]);
  return { ...(Object.fromEntries(columns) as object), setting: { ...setting, operands } };
}

const placeholder = lookupTable(() => new Float32Array(0));

interface Uses {
  readonly association: 'point' | 'cell';
  /** What the function can see, and what it reads. */
  readonly visible: Field[];
  readonly used: Field[];
  readonly usesPosition: boolean;
}

/** Only compiling the function tells what it reads, since it may pass its argument on to helpers. */
function usesOf(input: Data, formula: Formula, given?: 'point' | 'cell'): Uses {
  const all = input.fields.filter(({ association }) => association !== 'dataset');
  const outranks = (field: Field, other: Field) =>
    other.name === field.name && other !== field && other.association === (given ?? 'point');
  const visible = all.filter((field) => !all.some((other) => outranks(field, other)));
  const setting = { formula, double: false, places: { kind: 'listed', origin: [0, 0, 0] } } as const;
  let read: Set<string | undefined>;
  try {
    const args = { ...argumentsFor(visible, visible, setting), points: placeholder(), result: placeholder() };
    const addresses = flatten(compile(workletFor(visible.length), args).program.body).map(addressOf);
    read = new Set(addresses.map((address) => (address?.kind === 'own' ? address.array.name : undefined)));
  } catch (error) {
    if (error instanceof WorkletError && error.message.includes('undefined'))
      error.message += `\nThe function is given: ${[...visible.map(({ name }) => name), 'x', 'y', 'z', 'position'].join(', ')}.`;
    throw error;
  }
  const used = visible.filter((_, at) => read.has(`field${at}`));
  const association = given ?? (used[0]?.association as Uses['association'] | undefined) ?? 'point';
  const stray = used.find((field) => field.association !== association);
  if (stray) {
    const conversion = association === 'point' ? 'cellDataToPointData' : 'pointDataToCellData';
    throw new TypeError(
      `calculate works on ${association} data here, and '${stray.name}' is ${stray.association} data. Convert it with .${conversion}().`,
    );
  }
  return { association, visible, used, usesPosition: read.has('points') };
}

async function placesOf(
  compute: Compute,
  grid: SingleGrid,
  onCells: boolean,
  double: boolean,
): Promise<[Places, Column?]> {
  if (grid.kind === 'image') {
    const affine = affineOf(grid);
    const corner = positionAt(
      affine,
      triple((axis) => (onCells && grid.dimensions[axis] > 1 ? 0.5 : 0)),
    );
    return [{ kind: grid.kind, corner, steps: affine.steps }];
  }
  if (grid.kind === 'rectilinear') {
    const axes = triple((axis) => (onCells ? midpointsOf(grid.axes[axis]) : grid.axes[axis]));
    return [
      { kind: grid.kind, axes: triple((axis) => compute.copyOf(double ? axes[axis] : Float32Array.from(axes[axis]))) },
    ];
  }
  const { origin, offsets, exact } = grid.points;
  const own = { name: '', association: 'point', components: 3, column: (double && exact) || offsets } as const;
  const [{ column }] = onCells ? await averageOnto(compute, { grid, fields: [] }, 'cell', [own]) : [own];
  return [{ kind: 'listed', origin: own.column === exact ? [0, 0, 0] : origin }, column];
}

/** Whether float32 would blur the grid's shape. */
function isFarAway(grid: SingleGrid): boolean {
  const intervals = intervalsOf(grid);
  const size = Math.max(...intervals.map(([low, high]) => high - low));
  return intervals.some(([low, high]) => Math.abs(low + high) > 256 * size);
}

/**
 * Adds a field that is a function of the other fields and of the position. It is compiled, like a worklet.
 *
 * @example
 * const withEnergy = flow.calculate('energy', ({ density, velocity }) => 0.5 * density * dot(velocity, velocity));
 * const swirl = volume.calculate('swirl', ({ x, y }) => [-y, x, 0]);
 */
export const calculate = blockFilter({
  name: 'calculate',
  doc: 'Adds a field that is a function of the other fields and of the position.',
  positional: ['name', 'formula'],
  parameters: {
    name: nameParameter('The new field. It replaces one of that name.'),
    formula: parameter.function<Formula>()(
      'Takes { x, y, z, position } and the fields. Gives a number, a vector or a list.',
    ),
    association: parameter.choice('point', 'cell')('Default: that of the fields that it reads, or else point.', {
      optional: true,
    }),
    type: parameter.choice(...elementTypes)('Default: float64 if it reads a 64-bit field, and otherwise float32.', {
      optional: true,
    }),
    units: parameter.string("The new field's units.", { optional: true }),
  },
  reach: 'local',
  workload(input, { formula, association }) {
    const columns = usesOf(input, formula, association).used.map(({ column }) => column);
    return { columns, nanoseconds: (1 + columns.length) * pointCountOf(input.grid) };
  },

  async run(input, { compute, parameters: { name, formula, units, ...given } }) {
    const { grid } = input;
    const { association, visible, used, usesPosition } = usesOf(input, formula, given.association);
    const onCells = association === 'cell';
    const isWide = used.some(({ column }) => column.type.endsWith('64'));
    const type: ElementType = given.type ?? (isWide ? 'float64' : 'float32');
    const double = isWide || /int32|64/.test(type) || (usesPosition && isFarAway(grid));
    const [places, points] = usesPosition
      ? await placesOf(compute, grid, onCells, double)
      : [{ kind: 'listed', origin: [0, 0, 0] } as const];
    const args = { ...argumentsFor(visible, used, { formula, double, places }), points };

    const [program, computed] = [workletFor(visible.length), double ? 'float64' : 'float32'] as const;
    const components = componentsWritten(
      program,
      { ...args, result: compute.allocate(computed, 0) } as never,
      'result',
    );
    const count = onCells ? cellCountOf(grid) : pointCountOf(grid);
    const result = compute.allocate(computed, components * count);
    const shape = isStructured(grid) && usesPosition ? (onCells ? cellDimensionsOf(grid) : grid.dimensions) : count;
    await compute.map(program, shape, { ...args, result } as never);
    const role = components === 1 ? 'scalars' : components === 3 ? 'vectors' : undefined;
    const column = await convertColumn(compute, result, type);
    return { ...input, fields: withFields(input.fields, { name, association, components, column, units, role }) };
  },
});
