// Decimal numbers straight from bytes, correctly rounded, with no string for each.
import type { Cursor } from './cursor.ts';

const [SPACE, PLUS, MINUS, POINT, ZERO, LOWER_E] = [' ', '+', '-', '.', '0', 'e'].map((text) => text.charCodeAt(0));
/** Below this, one more digit still gives an exact integer. */
const EXACT = 9e14;
const LARGEST_POWER = 64;

const powers = Float64Array.from({ length: LARGEST_POWER + 1 }, (_, exponent) => Number(`1e${exponent}`));
/** What rounding took from each power. */
const powerErrors = powers.map((power, exponent) => Number(10n ** BigInt(exponent) - BigInt(power)));

/** `a * b - product`, exactly, where `product` is the rounded `a * b` (Dekker). */
function productError(a: number, b: number, product: number): number {
  const aHigh = a * 134217729 - (a * 134217729 - a);
  const bHigh = b * 134217729 - (b * 134217729 - b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** `(head * scale + tail) / 10 ** places` in double-double arithmetic, or NaN if that is too near a tie to round. */
function divide(head: number, scale: number, tail: number, places: number): number {
  const digits = head * scale;
  const power = powers[places];
  const quotient = digits / power;
  const back = quotient * power;
  const rest = digits - back - productError(quotient, power, back) + (productError(head, scale, digits) + tail);
  const correction = (rest - quotient * powerErrors[places]) / power;
  const result = quotient + correction * (1 - 1e-9);
  return result === quotient + correction * (1 + 1e-9) ? result : NaN;
}

/**
 * Reads ordinary numbers into `into`, from index `from` up to `to`, and gives the index reached. It stops before
 * anything unusual, and before a number that touches the end of the cursor's window.
 */
export function scanDecimals(cursor: Cursor, into: Float64Array, from: number, to: number): number {
  const bytes = cursor.window;
  const last = bytes.length - 1;
  let done = cursor.at;
  let index = from;
  while (index < to && done < last) {
    let at = done;
    let byte = bytes[at];
    while (byte <= SPACE && at < last) byte = bytes[++at];
    const negative = byte === MINUS;
    if ((negative || byte === PLUS) && at < last) byte = bytes[++at];

    const first = at;
    let head = 0;
    let tail = 0;
    let scale = 1;
    let point = -1;
    for (; at < last; byte = bytes[++at]) {
      const digit = byte - ZERO;
      if (digit < 0 || digit > 9) {
        if (byte !== POINT || point >= 0) break;
        point = at;
      } else if (head < EXACT) head = head * 10 + digit;
      else {
        tail = tail * 10 + digit;
        scale *= 10;
      }
    }
    if (at - first === (point < 0 ? 0 : 1)) break;

    let places = point < 0 ? 0 : at - point - 1;
    if ((byte | 32) === LOWER_E && at + 2 < last) {
      const sign = bytes[++at];
      if (sign === MINUS || sign === PLUS) at++;
      const start = at;
      let exponent = 0;
      for (byte = bytes[at]; at < last && byte >= ZERO && byte <= ZERO + 9 && exponent < 1000; byte = bytes[++at])
        exponent = exponent * 10 + byte - ZERO;
      if (at === start) break;
      places = sign === MINUS ? places + exponent : places - exponent;
    }
    if (byte > SPACE) break;

    let value = NaN;
    if (scale === 1 && places >= -22 && places <= 22)
      value = places > 0 ? head / powers[places] : head * powers[0 - places];
    else if (scale <= 1e8 && places >= 0 && places <= LARGEST_POWER) value = divide(head, scale, tail, places);
    if (Number.isNaN(value)) break;
    into[index++] = negative ? -value : value;
    done = at;
  }
  cursor.at = done;
  return index;
}
