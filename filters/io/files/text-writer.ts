// Numbers as text, straight into bytes, with no string for each.
import type { TypedArray } from '../../worklet/element-types.ts';
import { encodeText } from './bytes.ts';

export const SPACE = 32;
export const COMMA = 44;
const NEWLINE = 10;
const [MINUS, POINT, ZERO, LOWER_E] = [45, 46, 48, 101];
const LONGEST_NUMBER = 32;
const BATCH = 2 ** 17;

/** Text that reads back as the same value. */
export function formatNumber(value: number | bigint): string {
  if (typeof value === 'bigint' || (Number.isFinite(value) && !Object.is(value, -0))) return String(value);
  return Number.isNaN(value) ? 'nan' : value === 0 ? '-0' : value > 0 ? 'inf' : '-inf';
}

const single = new Float32Array(1);
const singleBits = new Int32Array(single.buffer);
const SHIFT = 48;
const powersOfTen = Float64Array.from({ length: 2 * SHIFT }, (_, at) => Number(`1e${at - SHIFT}`));
/** For each binary exponent: the decimal exponent of its least value, and a little under half the gap between values. */
const decades = Int8Array.from({ length: 256 }, (_, exponent) => Math.floor((exponent - 127) * Math.log10(2)));
const reaches = Float64Array.from({ length: 256 }, (_, exponent) => 0.999 * 2 ** (exponent - 151));

function digitCount(value: number): number {
  if (value < 1e5) return value < 100 ? (value < 10 ? 1 : 2) : value < 1e3 ? 3 : value < 1e4 ? 4 : 5;
  return value < 1e7 ? (value < 1e6 ? 6 : 7) : value < 1e8 ? 8 : value < 1e9 ? 9 : 10;
}

/** Writes `count` digits from `at` on, with a point before the last `places`. Each of these gives the end. */
function putDigits(bytes: Uint8Array, at: number, digits: number, count: number, places: number): number {
  const end = at + count + (places > 0 ? 1 : 0);
  const point = places > 0 ? end - 1 - places : -1;
  for (let to = end - 1; to >= at; to--) {
    if (to === point) bytes[to--] = POINT;
    const rest = (digits / 10) | 0;
    bytes[to] = ZERO + digits - 10 * rest;
    digits = rest;
  }
  return end;
}

function putAscii(bytes: Uint8Array, at: number, text: string): number {
  for (let index = 0; index < text.length; index++) bytes[at++] = text.charCodeAt(index);
  return at;
}

function putNumber(bytes: Uint8Array, at: number, value: number): number {
  const size = Math.abs(value) | 0;
  if (size !== Math.abs(value) || Object.is(value, -0)) return putAscii(bytes, at, formatNumber(value));
  if (value < 0) bytes[at++] = MINUS;
  return putDigits(bytes, at, size, digitCount(size), 0);
}

/** With as few of nine digits as tell a float32 from its neighbours. */
function putSingle(bytes: Uint8Array, at: number, value: number): number {
  single[0] = value;
  const exponent = (singleBits[0] >>> 23) & 255;
  const size = Math.abs(single[0]);
  if (exponent === 0 || exponent === 255 || size === (size | 0)) return putNumber(bytes, at, single[0]);
  if (value < 0) bytes[at++] = MINUS;

  const decade = decades[exponent] + (size >= powersOfTen[SHIFT + decades[exponent] + 1] ? 1 : 0);
  let places = 8 - decade;
  const scale = powersOfTen[SHIFT + places];
  const scaled = size * scale;
  // Below a power of two, values are twice as close.
  const reach = reaches[exponent] * scale * (singleBits[0] & 0x7fffff ? 1 : 0.5);
  let digits = (scaled + 0.5) | 0;
  const tens = (scaled * 0.1 + 0.5) | 0;
  const hundreds = (scaled * 0.01 + 0.5) | 0;
  if (Math.abs(100 * hundreds - scaled) < reach) {
    for (digits = hundreds, places -= 2; digits % 10 === 0; places--) digits = (digits / 10) | 0;
  } else if (Math.abs(10 * tens - scaled) < reach) {
    digits = tens;
    places--;
  }

  const count = digitCount(digits);
  if (places >= 0 && decade >= -5) return putDigits(bytes, at, digits, Math.max(count, places + 1), places);
  at = putDigits(bytes, at, digits, count, count - 1);
  bytes[at++] = LOWER_E;
  return putNumber(bytes, at, count - 1 - places);
}

export class TextWriter {
  #bytes = new Uint8Array(2 * BATCH);
  #length = 0;

  #take(): Uint8Array {
    const bytes = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return bytes;
  }

  #roomFor(length: number): Uint8Array {
    if (this.#length + length <= this.#bytes.length) return this.#bytes;
    const larger = new Uint8Array(2 * (this.#length + length));
    larger.set(this.#bytes);
    return (this.#bytes = larger);
  }

  /** For the fixed words of a format. */
  ascii(text: string): void {
    this.#length = putAscii(this.#roomFor(text.length), this.#length, text);
  }

  text(text: string, separator: number): void {
    const encoded = encodeText(text);
    const bytes = this.#roomFor(encoded.length + 1);
    bytes.set(encoded, this.#length);
    this.#length += encoded.length;
    bytes[this.#length++] = separator;
  }

  number(value: number, separator: number): void {
    const bytes = this.#roomFor(LONGEST_NUMBER);
    this.#length = putNumber(bytes, this.#length, value);
    bytes[this.#length++] = separator;
  }

  /** Each is followed by the separator. With `asSingle`, they are rounded to float32. */
  values(
    values: TypedArray,
    from: number,
    to: number,
    separator: number,
    asSingle = values instanceof Float32Array,
  ): void {
    const bytes = this.#roomFor(LONGEST_NUMBER * (to - from));
    let at = this.#length;
    for (let index = from; index < to; index++) {
      const value = values[index];
      if (typeof value === 'bigint') at = putAscii(bytes, at, String(value));
      else at = asSingle ? putSingle(bytes, at, value) : putNumber(bytes, at, value);
      bytes[at++] = separator;
    }
    this.#length = at;
  }

  /** Puts a line break in place of the last separator. */
  endLine(): void {
    this.#bytes[this.#length - 1] = NEWLINE;
  }

  /** Calls `writeRow` for each of `count` rows, and gives the text in batches. */
  *rows(count: number, writeRow: (row: number) => void): Generator<Uint8Array> {
    for (let row = 0; row < count || this.#length > 0; yield this.#take()) row = this.#fill(row, count, writeRow);
  }

  #fill(row: number, count: number, writeRow: (row: number) => void): number {
    while (row < count && this.#length < BATCH) writeRow(row++);
    return row;
  }
}

/** Lines of `perLine` numbers. */
export function textChunks(values: TypedArray, perLine: number): Generator<Uint8Array> {
  const writer = new TextWriter();
  return writer.rows(Math.ceil(values.length / perLine), (line) => {
    writer.values(values, line * perLine, Math.min((line + 1) * perLine, values.length), SPACE);
    writer.endLine();
  });
}
