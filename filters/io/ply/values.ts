// The values in the body of a PLY file, one at a time.
import { dataViewOf } from '../files/bytes.ts';
import type { Cursor } from '../files/cursor.ts';
import { scanDecimals } from '../files/decimal.ts';
import { checkAvailable } from '../files/streams.ts';
import { scanNumbers } from '../files/text.ts';
import type { Format } from './header.ts';
import { type PlyType, typeNames } from './names.ts';

/** A type as a small number, on which a switch is quick. */
export const codeOf = (type: PlyType): number => Object.keys(typeNames).indexOf(type);

const widths = [1, 1, 2, 2, 4, 4, 4, 8];

export interface ValueReader {
  readonly next: (code: number) => number;
  /** Whether text is left over. */
  hasMore(): boolean;
}

export const valueReader = (cursor: Cursor, format: Format): ValueReader =>
  format === 'ascii'
    ? textReader(cursor)
    : { next: binaryReader(cursor, format === 'binary_little_endian'), hasMore: () => false };

function textReader(cursor: Cursor): ValueReader {
  const batch = new Float64Array(4096);
  let [at, count] = [0, 0];
  const refill = (): void => {
    at = 0;
    count = scanDecimals(cursor, batch, 0, batch.length);
    if (count === 0) scanNumbers(cursor, batch, 0, (count = 1));
  };
  return {
    next() {
      if (at === count) refill();
      return batch[at++];
    },
    hasMore: () => at < count || cursor.skipSpace() !== undefined,
  };
}

function binaryReader(cursor: Cursor, little: boolean): ValueReader['next'] {
  let view = dataViewOf(cursor.window);
  return (code) => {
    const width = widths[code];
    if (cursor.at + width > cursor.window.length) {
      checkAvailable(cursor, width);
      cursor.peek(width);
      view = dataViewOf(cursor.window);
    }
    const at = cursor.at;
    cursor.at += width;
    switch (code) {
      case 0:
        return view.getInt8(at);
      case 1:
        return view.getUint8(at);
      case 2:
        return view.getInt16(at, little);
      case 3:
        return view.getUint16(at, little);
      case 4:
        return view.getInt32(at, little);
      case 5:
        return view.getUint32(at, little);
      case 6:
        return view.getFloat32(at, little);
      default:
        return view.getFloat64(at, little);
    }
  };
}

/** Writes a value in little-endian order, and gives the place after it. */
export function putValue(view: DataView, at: number, code: number, value: number): number {
  if (code < 2) view.setUint8(at, value);
  else if (code < 4) view.setUint16(at, value, true);
  else if (code < 6) view.setUint32(at, value, true);
  else if (code === 6) view.setFloat32(at, value, true);
  else view.setFloat64(at, value, true);
  return at + widths[code];
}
