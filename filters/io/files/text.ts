// Arrays of numbers as text, separated by white space.
import type { Column } from '../../device/column.ts';
import { nextTask } from '../../device/platform.ts';
import type { Scope } from '../../device/scope.ts';
import { type ElementType, isFloatType } from '../../worklet/element-types.ts';
import { Cursor, quote } from './cursor.ts';
import { scanDecimals } from './decimal.ts';

const BATCH = 2 ** 14;

/** A number as C, Fortran or Windows prints it, or undefined. */
export function parseNumber(word: string): number | undefined {
  const sign = word.startsWith('-') ? -1 : 1;
  // Fortran writes D for E, and leaves it out before an exponent of three digits.
  const parts = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[ed]([+-]?\d+)|([+-]\d{3}))?$/i.exec(word);
  if (parts) return Number(`${parts[1]}e${parts[2] ?? parts[3] ?? 0}`);
  if (/^[+-]?(inf|infinity|1\.#inf\d*)$/i.test(word)) return sign * Infinity;
  return /^[+-]?(nan(\(\w*\))?|1\.#(ind|qnan)\d*)$/i.test(word) ? NaN : undefined;
}

/** The numbers in a header's value. `counts` lists how many there may be. */
export function parseNumbers(name: string, text: string | undefined, ...counts: number[]): number[] {
  if (text === undefined) throw new Error(`${name} is missing.`);
  const numbers = text.split(/\s+/).filter(Boolean).map(parseNumber);
  if (!numbers.includes(undefined) && (counts.length === 0 || counts.includes(numbers.length)))
    return numbers as number[];
  const expected = counts.join() === '1' ? 'a number' : `${counts.join(' or ')} numbers`.trim();
  throw new Error(`${name} must be ${expected}, not ${quote(text)}.`);
}

export function parseCount(name: string, text: string | undefined): number {
  const [count] = parseNumbers(name, text, 1);
  if (Number.isSafeInteger(count) && count >= 0) return count;
  throw new Error(`${name} must be a whole number, 0 or more, not ${quote(text)}.`);
}

function notNumber(cursor: Cursor, word: string | undefined): Error {
  if (word === undefined) return cursor.error('The numbers end early: the file is truncated, or its header is wrong.');
  const advice = word.includes(',') ? ' Write a decimal point, and separate numbers with spaces.' : '';
  return cursor.error(`A number is expected, not ${quote(word)}.${advice}`);
}

/** Fills `into`, from index `from` up to `to`. */
export function scanNumbers(cursor: Cursor, into: Float64Array, from = 0, to = into.length): Float64Array {
  for (let at = from; (at = scanDecimals(cursor, into, at, to)) < to; at++) {
    const word = cursor.word();
    const value = word === undefined ? undefined : parseNumber(word);
    if (value === undefined) throw notNumber(cursor, word);
    into[at] = value;
  }
  return into;
}

function scanBigIntegers(cursor: Cursor, into: BigInt64Array | BigUint64Array, type: ElementType): void {
  const one = new Float64Array(1);
  for (let at = 0; at < into.length; at++) {
    const { position } = cursor;
    let value: number | bigint = scanNumbers(cursor, one)[0];
    if (Number.isSafeInteger(value)) value = BigInt(value);
    else {
      cursor.position = position;
      const word = cursor.word()!;
      if (/^[+-]?\d+$/.test(word)) value = BigInt(word);
    }
    if (typeof value === 'bigint') into[at] = value;
    if (into[at] !== value) throw cursor.error(`${value} does not fit the type ${type}.`);
  }
}

/** `length` numbers, after `lead` zeros. */
export async function readText<T extends ElementType>(
  scope: Scope,
  cursor: Cursor,
  type: T,
  length: number,
  lead = 0,
): Promise<Column<T>> {
  if (2 * length - 1 > cursor.remaining) {
    throw new Error(
      `The file is too short: ${length} numbers do not fit in the ${cursor.remaining} bytes that are left.`,
    );
  }
  const column = scope.allocate(type, lead + length);
  const all = column.write() as Float64Array;
  const values = lead > 0 ? all.fill(0, 0, lead).subarray(lead) : all;
  const scratch = new Float64Array(Math.min(length, BATCH));
  for (let at = 0; at < length; at += BATCH) {
    if (at > 0 && at % (64 * BATCH) === 0) await nextTask();
    const part = values.subarray(at, at + BATCH);
    if (type === 'int64' || type === 'uint64') {
      scanBigIntegers(cursor, part as unknown as BigInt64Array, type);
      continue;
    }
    const { position } = cursor;
    part.set(scanNumbers(cursor, scratch.subarray(0, part.length)));
    const unfit = isFloatType(type) ? -1 : firstDifference(part, scratch);
    if (unfit < 0) continue;
    cursor.position = position;
    scanNumbers(cursor, scratch, 0, unfit + 1);
    throw cursor.error(`${scratch[unfit]} does not fit the type ${type}.`);
  }
  return column;
}

function firstDifference(stored: ArrayLike<number>, given: Float64Array): number {
  for (let at = 0; at < stored.length; at++) if (stored[at] !== given[at]) return at;
  return -1;
}

/** How many words follow. The cursor stays where it is. */
export function countWords({ file, position, end }: Cursor): number {
  const cursor = new Cursor(file, position, end);
  let count = 0;
  for (let before = 0; cursor.remaining > 0;) {
    const bytes = cursor.take(Math.min(cursor.remaining, 2 ** 16));
    for (let at = 0; at < bytes.length; before = bytes[at++]) if (bytes[at] > 32 && before <= 32) count++;
  }
  return count;
}
