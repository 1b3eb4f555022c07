import { asciiOf, decodeBase64 } from '../files/bytes.ts';
import type { Cursor } from '../files/cursor.ts';

/** Decodes up to the next tag. VTK encodes a header and its data apart, so there may be padding in the middle. */
export function* base64Chunks(cursor: Cursor): Generator<Uint8Array> {
  let carried = '';
  // Appended arrays do not say where they end, and most are small.
  for (let size = 1024, ended = false; !ended; size = Math.min(4 * size, 2 ** 16)) {
    let text = asciiOf(cursor.take(Math.min(size, cursor.remaining)));
    const tag = text.indexOf('<');
    ended = tag >= 0 || cursor.remaining === 0;
    if (tag >= 0) text = text.slice(0, tag);
    if ([' ', '\n', '\r', '\t'].some((space) => text.includes(space))) text = text.replaceAll(/\s+/g, '');
    text = carried + text;
    const whole = ended ? text.length : text.length - (text.length % 4);
    carried = text.slice(whole);

    for (let start = 0, end; start < whole; start = end) {
      const padding = text.indexOf('=', start);
      end = padding < 0 ? whole : Math.min(whole, padding - (padding % 4) + 4);
      const bytes = decodeBase64(text.slice(start, end));
      const letters = (padding >= 0 && padding < end ? padding : end) - start;
      if (bytes.length !== Math.floor((3 * letters) / 4)) throw new Error('The data is not valid base64.');
      yield bytes;
    }
  }
}
