// Named arrays with attributes, as NetCDF, HDF5 and Zarr hold them, and what the CF conventions say of one.
import type { Scope } from '../../device/scope.ts';
import { type ElementType, isFloatType, viewAs } from '../../worklet/element-types.ts';
import type { StoredArray } from '../volume/arrays.ts';
import { unpacked } from '../volume/unpack.ts';

/** A Float32Array tells that the numbers were stored in single precision. */
export type Attribute = string | readonly number[] | Float32Array;

export interface NamedArray {
  /** With its groups, such as `ocean/salt`. */
  readonly name: string;
  readonly array: StoredArray;
  /** The name of each axis's dimension, which is also that of its coordinates. */
  readonly dimensions?: readonly (string | undefined)[];
  readonly attributes: ReadonlyMap<string, Attribute>;
  /** Whether a float that was never written has NetCDF's default fill value. */
  readonly prefilled?: boolean;
}

export function textOf(variable: NamedArray | undefined, key: string): string | undefined {
  const value = variable?.attributes.get(key);
  return typeof value === 'string' ? value.trim() || undefined : undefined;
}

function numbersOf({ attributes }: NamedArray, key: string): number[] {
  const value = attributes.get(key) ?? [];
  return typeof value === 'string' ? [] : [...value];
}

const DEFAULT_FILL = 9.969209968386869e36;

/** Unpacked, and with NaN where values are missing. */
export function valuesOf(scope: Scope, variable: NamedArray): StoredArray {
  let { array } = variable;
  let wrap = 0;
  if (textOf(variable, '_Unsigned')?.toLowerCase() === 'true' && array.type.startsWith('int')) {
    const signed = array;
    wrap = 2 ** Number(signed.type.slice(3));
    array = {
      type: `u${signed.type}` as ElementType,
      shape: signed.shape,
      read: (slices, into) => signed.read(slices, viewAs(signed.type, into.buffer, into.byteOffset, into.length)),
    };
  }
  const stored = (key: string): number[] => numbersOf(variable, key).map((value) => (value < 0 ? value + wrap : value));
  const [[scale], [offset]] = [numbersOf(variable, 'scale_factor'), numbersOf(variable, 'add_offset')];
  const packing = variable.attributes.get('scale_factor') ?? variable.attributes.get('add_offset');
  const packed = packing !== undefined && !isFloatType(array.type);
  const [low = stored('valid_min')[0] ?? -Infinity, high = stored('valid_max')[0] ?? Infinity] = stored('valid_range');
  // Some archives give the valid range of packed integers in unpacked floats, against the convention.
  const rangeIsUnpacked =
    packed &&
    ['valid_range', 'valid_min', 'valid_max'].some((key) => variable.attributes.get(key) instanceof Float32Array);
  const fill =
    variable.prefilled && isFloatType(array.type) && !variable.attributes.has('_FillValue') ? [DEFAULT_FILL] : [];
  return unpacked(scope, array, {
    scale,
    offset,
    missing: [...stored('_FillValue'), ...stored('missing_value'), ...fill],
    valid: rangeIsUnpacked ? undefined : [low, high],
    type: !packed ? undefined : packing instanceof Float32Array ? 'float32' : 'float64',
  });
}

export const isLongitude = (variable: NamedArray | undefined): boolean =>
  /^degrees?_?e(ast)?$/i.test(textOf(variable, 'units') ?? '') ||
  textOf(variable, 'standard_name') === 'longitude' ||
  /(^|\/)lon(gitude)?$/i.test(variable?.name ?? '');

export const isLatitude = (variable: NamedArray | undefined): boolean =>
  /^degrees?_?n(orth)?$/i.test(textOf(variable, 'units') ?? '') ||
  textOf(variable, 'standard_name') === 'latitude' ||
  /(^|\/)lat(itude)?$/i.test(variable?.name ?? '');

const dimensionNames: [RegExp, string][] = [
  [/^(t|times?|\w+_time|time_\w+)\d*$/, 't'],
  [/^(n?x|r?lon(gitude)?|west_east)(_\w+|\d*)$/, 'x'],
  [/^(n?y|r?lat(itude)?|south_north)(_\w+|\d*)$/, 'y'],
  [/^(n?z|[pz]?lev(el)?|depth|height|altitude|bottom_top)(_\w+|\d*)$/, 'z'],
  [/^(c|components?|comp)$/, 'c'],
  [/^(channel|band)s?$/, 'f'],
];

/** The letter of the axis that a dimension runs along, if its coordinates or its name tell. */
export function axisOf(dimension: string | undefined, coordinates: NamedArray | undefined): string | undefined {
  const [declared = '', units = ''] = [textOf(coordinates, 'axis')?.toLowerCase(), textOf(coordinates, 'units')];
  if (/^[xyzt]$/.test(declared)) return declared;
  if (/\ssince\s/i.test(units) || textOf(coordinates, 'standard_name') === 'time') return 't';
  if (isLongitude(coordinates)) return 'x';
  if (isLatitude(coordinates)) return 'y';
  if (textOf(coordinates, 'positive') || /^([hk]?Pa|m?bar|millibars?|mb|dbar)$/.test(units)) return 'z';
  const name = dimension?.replace(/^.*\//, '').toLowerCase() ?? '';
  return dimensionNames.find(([pattern]) => pattern.test(name))?.[1];
}
