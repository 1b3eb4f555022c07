// Makes one dataset of the named arrays in a file. A dataset has one grid, so it takes the arrays that share one.
import type { Data } from '../../data/data.ts';
import type { AnyField } from '../assemble/fields.ts';
import type { Reading } from '../reading.ts';
import { readPart } from '../volume/arrays.ts';
import { axesNote, checkedAxes, defaultAxes, variablesOf } from '../volume/axes.ts';
import { productOf } from '../volume/strides.ts';
import { readVolume } from '../volume/volume.ts';
import { clockOf } from './calendar.ts';
import { geometryOf, type Lead, timesOf } from './coordinates.ts';
import { axisOf, type NamedArray, textOf, valuesOf } from './variables.ts';

type Arrays = ReadonlyMap<string, NamedArray>;

interface Placed {
  readonly variable: NamedArray;
  /** Undefined if nothing tells what the axes are. */
  readonly letters?: string;
  /** Equal for the variables on one grid. */
  readonly grid: string;
  readonly clock?: string;
  readonly pointCount: number;
}

export async function readNamedArrays(reading: Reading, all: readonly NamedArray[]): Promise<Data> {
  const { scope, options } = reading;
  const arrays: Arrays = new Map(all.map((variable) => [variable.name, variable]));
  const describing = new Set(
    all.flatMap((variable) => [
      ...coordinatesOf(arrays, variable),
      ...['coordinates', 'bounds', 'climatology', 'grid_mapping'].flatMap((key) => namedBy(arrays, variable, key)),
    ]),
  );
  const isAsked = ({ name }: NamedArray): boolean =>
    !!options.fields?.some((field) => field === name || (!arrays.has(field) && field.startsWith(`${name} `)));
  const placed = all
    .filter(({ array }) => array.shape.length > 0)
    .map((variable) => place(arrays, variable, options.axes));
  const asked = placed.filter(({ variable }) => isAsked(variable));
  const ordinary = placed.filter(({ variable }) => !describing.has(variable));
  const [first] = (asked.length > 0 ? asked : ordinary).toSorted(byImportance);
  if (!first) throw new Error('It holds no arrays of numbers.');

  const shares = ({ letters, grid, clock = first.clock }: Placed): boolean =>
    !!letters && grid === first.grid && clock === first.clock;
  const lead: Lead = {
    variable: first.variable,
    letters: checkedAxes(first.letters, first.variable.array.shape),
    coordinates: coordinatesOf(arrays, first.variable),
    auxiliary: namedBy(arrays, first.variable, 'coordinates'),
  };
  const apart = asked.find((other) => !shares(other));
  if (apart)
    throw new Error(`'${first.variable.name}' and '${apart.variable.name}' are on different grids. Read them apart.`);
  const left = ordinary.filter((other) => !shares(other)).map(({ variable }) => variable.name);
  for (const name of left) reading.job.offered.add(name);

  const variables = [...new Set([...ordinary, ...asked])].filter(shares).flatMap(({ variable, letters }) => {
    const marks = {
      units: textOf(variable, 'units'),
      categorical: variable.attributes.has('flag_meanings') || undefined,
    };
    return variablesOf({ name: variable.name, array: valuesOf(scope, variable), ...marks }, letters!);
  });
  const others: AnyField[] = [];
  for (const variable of all.filter(({ array }) => array.shape.length === 0)) {
    const column = await readPart(scope, valuesOf(scope, variable));
    others.push({
      name: variable.name,
      association: 'dataset',
      components: 1,
      column,
      units: textOf(variable, 'units'),
    });
  }
  const timing = await timesOf(scope, lead);
  const data = await readVolume(reading, { ...(await geometryOf(scope, lead)), ...timing, variables, others });

  const date = data.time === undefined ? undefined : clockOf(data)?.dateAt(data.time);
  const notes = [
    ...(timing.notes ?? []),
    ...(date ? [`This step is dated ${date}.`] : []),
    ...(options.axes || first.variable.dimensions?.some(Boolean)
      ? []
      : axesNote(lead.letters, first.variable.array.shape)),
    ...(left.length > 0 && asked.length === 0
      ? [`On other grids, which 'fields' can choose: ${left.join(', ')}.`]
      : []),
  ];
  return { ...data, notes };
}

const byImportance = (a: Placed, b: Placed): number =>
  Number(!!b.letters) - Number(!!a.letters) || b.pointCount - a.pointCount || Number(!!b.clock) - Number(!!a.clock);

function coordinatesOf(arrays: Arrays, { array, dimensions = [] }: NamedArray): (NamedArray | undefined)[] {
  return array.shape.map((length, axis) => {
    const found = arrays.get(dimensions[axis] ?? '');
    return found?.array.shape.length === 1 && found.array.shape[0] === length ? found : undefined;
  });
}

/** The variables that an attribute lists. A name is looked for in the variable's group, and then at the top. */
function namedBy(arrays: Arrays, variable: NamedArray, key: string): NamedArray[] {
  const group = variable.name.replace(/[^/]*$/, '');
  const names = textOf(variable, key)?.split(/\s+/) ?? [];
  return names.flatMap((name) => arrays.get(group + name) ?? arrays.get(name.replace(/^\//, '')) ?? []);
}

function place(arrays: Arrays, variable: NamedArray, given: string | undefined): Placed {
  const { shape } = variable.array;
  const letters = given ? (given.length === shape.length ? given : undefined) : lettersOf(arrays, variable);
  const identify = (letter: string): string => {
    const axis = letters?.indexOf(letter) ?? -1;
    return axis < 0 || (shape[axis] === 1 && letter !== 't') ? '' : `${variable.dimensions?.[axis]} ${shape[axis]}`;
  };
  return {
    variable,
    letters,
    grid: ['x', 'y', 'z'].map(identify).join(),
    clock: identify('t') || undefined,
    pointCount: productOf(shape.filter((_, axis) => 'xyz'.includes(letters?.[axis] ?? 'x'))),
  };
}

/** Axes that nothing identifies take what is left of x, y and z, from the last one on. Any more are components. */
function lettersOf(arrays: Arrays, variable: NamedArray): string | undefined {
  const { shape } = variable.array;
  const coordinates = coordinatesOf(arrays, variable);
  const known = shape.map((_, axis) => axisOf(variable.dimensions?.[axis], coordinates[axis]));
  if (!known.some(Boolean)) return defaultAxes(shape);
  const letters = known.map((letter, axis) =>
    letter === 'c' || known.lastIndexOf(letter) === axis ? letter : undefined,
  );
  const lastInSpace = letters.findLastIndex((letter) => letter === 'x' || letter === 'y');
  const complete = letters.includes('x') && letters.includes('y');
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const free = ['x', 'y', 'z'].find((letter) => !letters.includes(letter));
    const trailing = complete && axis > lastInSpace && letters.indexOf('y') < letters.indexOf('x');
    letters[axis] ??= free && !trailing ? free : 'c';
  }
  return letters.join('');
}
