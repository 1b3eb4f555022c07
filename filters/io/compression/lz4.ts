// LZ4's block format. The libraries for it copy byte by byte, or through memory of their own.

/** From this length on, a native copy is quicker than a loop. */
const LONG = 48;

/** Fills `into`, or fails. */
export function decodeLz4(bytes: Uint8Array, into: Uint8Array): void {
  let from = 0;
  let to = 0;
  while (from < bytes.length) {
    // A sequence is some literal bytes and then a match. A length of 15 goes on in the bytes that follow.
    const token = bytes[from++];
    let length = token >> 4;
    for (let more = length === 15; more; more = bytes[from++] === 255) length += bytes[from];
    if (!(from + length <= bytes.length && to + length <= into.length)) break;
    if (length >= LONG) into.set(bytes.subarray(from, from + length), to);
    else for (let at = 0; at < length; at++) into[to + at] = bytes[from + at];
    from += length;
    to += length;
    if (from === bytes.length && to === into.length) return;

    const distance = bytes[from++] | (bytes[from++] << 8);
    length = (token & 15) + 4;
    for (let more = length === 19; more; more = bytes[from++] === 255) length += bytes[from];
    const start = to - distance;
    const end = to + length;
    if (!(distance > 0 && start >= 0 && end <= into.length)) break;
    if (length < LONG) for (; to < end; to++) into[to] = into[to - distance];
    // A match may overlap itself, and then what can be copied doubles each time.
    for (; to < end; to += length) into.copyWithin(to, start, start + (length = Math.min(to - start, end - to)));
  }
  throw new Error('a block is not valid LZ4');
}
