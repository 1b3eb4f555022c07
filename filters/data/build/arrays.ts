// Copies of the arrays that users pass: typed, plain or Arrow.
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import { elementTypeOf, type TypedArray } from '../../worklet/element-types.ts';

/** What is used of an Arrow vector. Naming the class would load Arrow. */
export interface ArrowVector extends Iterable<unknown> {
  readonly length: number;
  readonly nullCount: number;
  readonly type: { readonly typeId: number; readonly listSize?: number; readonly precision?: number };
  isValid(index: number): boolean;
  toArray(): unknown;
  getChildAt(index: number): ArrowVector | null;
}

export type Numbers = TypedArray | Uint8ClampedArray | readonly number[] | ArrowVector;

const ArrowType = { dictionary: -1, int: 2, float: 3, utf8: 5, bool: 6, fixedSizeList: 16, largeUtf8: 20 };
const HALF_PRECISION = 0;

export const isArrowVector = (given: unknown): given is ArrowVector =>
  typeof (given as ArrowVector | undefined)?.getChildAt === 'function' &&
  'nullCount' in (given as object) &&
  'type' in (given as object);

export const isArray = (given: unknown): boolean =>
  Array.isArray(given) || !!elementTypeOf(given) || isArrowVector(given);

/** A few numbers, flat or in rows. */
export function numbersOf(name: string, given: unknown): number[] {
  const numbers = isArray(given) ? flatten(Array.from(given as unknown[])) : [undefined];
  if (!numbers.every(Number.isFinite)) throw new TypeError(`'${name}' must be a list of finite numbers.`);
  return numbers as number[];
}

const flatten = (items: unknown[]): unknown[] =>
  isArray(items[0]) ? items.flatMap((item) => (isArray(item) ? Array.from(item as unknown[]) : [undefined])) : items;

/** The strings of an array that holds text, or undefined for any other. */
export function stringsOf(label: string, given: unknown): string[] | undefined {
  const { dictionary, utf8, largeUtf8 } = ArrowType;
  const items = isArrowVector(given) && [dictionary, utf8, largeUtf8].includes(given.type.typeId) ? [...given] : given;
  if (!Array.isArray(items) || !items.some((item) => typeof item === 'string')) return undefined;
  const other = items.findIndex((item) => typeof item !== 'string');
  if (other >= 0) throw new TypeError(`${label} mixes text with ${String(items[other])}, at index ${other}.`);
  return [...(items as string[])];
}

/** `components` is given where the array itself has rows. */
export function columnOf(scope: Scope, label: string, given: unknown): { column: Column; components?: number } {
  if (elementTypeOf(given)) return { column: scope.copyOf(given as TypedArray) };
  if (isArrowVector(given)) return arrowColumn(scope, label, given);
  if (!Array.isArray(given))
    throw new TypeError(`${label} must be a typed array, an array of numbers or an Arrow vector.`);

  const components = isArray(given[0]) ? (given[0] as unknown[]).length : undefined;
  const uneven = components === undefined ? -1 : given.findIndex((row) => row?.length !== components);
  if (uneven >= 0) throw new RangeError(`${label}: row ${uneven} must have ${components} numbers, like the first.`);
  const numbers = flatten(given);
  const other = numbers.findIndex((item) => typeof item !== 'number');
  if (other >= 0)
    throw new TypeError(`${label} must hold numbers, but has ${String(numbers[other])} at index ${other}.`);
  const column = scope.allocate('float64', numbers.length);
  column.write().set(numbers as number[]);
  return { column, components };
}

function arrowColumn(scope: Scope, label: string, vector: ArrowVector): { column: Column; components?: number } {
  const components = vector.type.typeId === ArrowType.fixedSizeList ? vector.type.listSize : undefined;
  const items = components ? vector.getChildAt(0)! : vector;
  const { typeId, precision } = items.type;
  if (![ArrowType.int, ArrowType.float, ArrowType.bool].includes(typeId)) {
    throw new TypeError(
      `${label} is an Arrow vector of a type that holds neither numbers nor fixed-size lists of them.`,
    );
  }
  const hasNulls = vector.nullCount > 0 || items.nullCount > 0;
  if (hasNulls && typeId !== ArrowType.float) {
    throw new TypeError(`${label} has nulls, which integers cannot hold. Convert it to floats, where they become NaN.`);
  }

  const size = components ?? 1;
  let values: TypedArray;
  if (typeId === ArrowType.bool) values = Uint8Array.from(items, Number);
  else if (typeId === ArrowType.float && precision === HALF_PRECISION) values = Float32Array.from(items, Number);
  else values = items.toArray() as TypedArray;
  const column: Column = scope.copyOf(values.subarray(0, vector.length * size));
  if (hasNulls) {
    const floats = column.write() as Float64Array;
    for (let at = 0; at < floats.length; at++)
      if (!items.isValid(at) || !vector.isValid(Math.floor(at / size))) floats[at] = NaN;
  }
  return { column, components };
}
