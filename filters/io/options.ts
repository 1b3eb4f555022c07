// What `read` and `save` take.
import { type Triple, triple } from '../data/grids.ts';
import { finiteNumbers, type Parameter, parameter, parameterKind } from '../graph/parameters.ts';
import type { ValuesOf } from '../graph/plugin.ts';
import { elementTypes } from '../worklet/element-types.ts';
import { readers } from './formats.ts';

const optional = { optional: true } as const;

const names = parameterKind<string | readonly string[], string[]>('strings', 'a name or a list of names', (given) => {
  const list: unknown[] = [given].flat();
  return list.every((name) => typeof name === 'string') ? list : undefined;
});

const isCount = (value: number): boolean => Number.isSafeInteger(value) && value > 0;

/** A single number stands for all axes. A missing axis gets 1. */
const perAxis = (expected: string, accepts: (value: number) => boolean) =>
  parameterKind<number | ArrayLike<number>, Triple>('numbers', `${expected}, or one for each axis`, (given) => {
    const numbers = finiteNumbers(typeof given === 'number' ? [given] : given) ?? [];
    const fits = numbers.length >= 1 && numbers.length <= 3 && numbers.every(accepts);
    return fits ? triple((axis) => numbers[numbers.length > 1 ? axis : 0] ?? 1) : undefined;
  });

const region = parameterKind<ArrayLike<number>, number[]>('numbers', '[i0, i1, j0, j1, k0, k1]', (given) => {
  const ends = finiteNumbers(given, 6) ?? finiteNumbers(given, 4);
  return ends?.every((end, at) => Number.isInteger(end) && (at % 2 === 0 || end >= ends[at - 1])) ? ends : undefined;
});

const time = parameterKind<number | string>('string', "a number, or a date such as '2001-06-16'", (given) => {
  if (typeof given === 'string' && /^-?\d+-\d/.test(given)) return given;
  const isNumber = typeof given === 'number' || (typeof given === 'string' && given.trim() !== '');
  return isNumber && !Number.isNaN(Number(given)) ? Number(given) : undefined;
});

const axes = parameterKind<string>('string', "letters from x, y, z, t, c and f, such as 'zyx'", (given) =>
  typeof given === 'string' && /^[xyztcf]+$/.test(given) && !/([^c]).*\1/.test(given) ? given : undefined,
);

const counts = perAxis('a whole number, 1 or more', isCount);

/** These change a structured grid, whatever its format. */
export const reshaping = {
  region: region('The point indices to read, both ends included.', optional),
  stride: counts('Reads every nth point.', optional),
  origin: parameter.vector("An image's origin, in place of the file's.", optional),
  spacing: perAxis('a number other than 0', Boolean)("An image's spacing, in place of the file's.", optional),
  frame: parameter.choice('LPS', 'RAS')('The patient frame of medical data. Default: LPS.', optional),
};

/** Each of these applies to only some formats. */
export const particular = {
  axes: axes("What each axis of an array runs along, in the order of its shape. Default: 'zyx'.", optional),
  dimensions: counts('The points of a raw file along x, y and z.', optional),
  type: parameter.choice(...elementTypes)("The type of a raw file's values.", optional),
  components: parameter.count("A raw file's values for each point. Default 1.", optional),
  byteOrder: parameter.choice('little', 'big')("A raw file's byte order. Default: little.", optional),
  offset: parameter.count("The bytes before a raw file's values.", optional),
  series: parameter.string('The number, description or UID of one DICOM series in a folder.', optional),
  q: parameter.string("The solution for a PLOT3D grid, from the grid's folder. Default: found by name.", optional),
  gamma: parameter.positive('The ratio of specific heats, for the pressure in PLOT3D. Default 1.4.', optional),
  coordinates: names("A table's columns for x, y and z. Default: found by name.", optional),
  decimal: parameter.choice('.', ',')("A CSV file's decimal mark. Default: found from the numbers.", optional),
};

export const readParameters = {
  path: parameter.string('The file or folder. A `*` in its name stands for the step numbers of a series.'),
  fields: names('The point and cell fields to read. Default: all.', optional),
  time: time('Reads only the step at or before this time.', optional),
  format: parameter.choice(...(Object.keys(readers) as (keyof typeof readers)[]))(
    "The format, where the file's start and extension do not tell it.",
    optional,
  ),
  ...reshaping,
  ...particular,
};

export type ReadOptions = Partial<ValuesOf<typeof readParameters>>;

export type InspectOptions = {
  [Name in Exclude<keyof typeof readParameters, 'path'>]?: (typeof readParameters)[Name] extends Parameter<
    infer Given,
    unknown
  >
    ? Given
    : never;
};

export const saveParameters = {
  compress: parameter.boolean('Compresses the arrays.', { default: false }),
  ascii: parameter.boolean('Writes numbers as text.', { default: false }),
  field: parameter.string('The field to write, in the formats that hold only one.', optional),
};

export interface SaveOptions {
  /** Stops the saving, and leaves any old file as it was. */
  signal?: AbortSignal;
  /** Compresses the arrays, in the formats that allow it. Default: false. */
  compress?: boolean;
  /** Writes numbers as text, in the formats that allow it. Default: false. */
  ascii?: boolean;
  /** The field to write, in the formats that hold only one. */
  field?: string;
}
