// Arrays of binary numbers.
import { idsFrom } from '../../data/build/cell-lists.ts';
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import { byteSizeOf, bytesOf, type ElementType, type TypedArray } from '../../worklet/element-types.ts';
import { swapBytes } from './bytes.ts';
import { type ByteStream, checkAvailable, CHUNK, readBytes } from './streams.ts';

export async function readBinary<T extends ElementType>(
  scope: Scope,
  stream: ByteStream,
  type: T,
  length: number,
  bigEndian = false,
): Promise<Column<T>> {
  checkAvailable(stream, length * byteSizeOf(type));
  const column = scope.allocate(type, length);
  await fillBinary(stream, column.write(), bigEndian);
  return column;
}

export async function fillBinary(stream: ByteStream, values: TypedArray, bigEndian: boolean): Promise<void> {
  if (!bigEndian || values.BYTES_PER_ELEMENT === 1) return stream.read(bytesOf(values));
  // Small steps are swapped while they are still in the cache.
  for (let at = 0, step = CHUNK / 8; at < values.length; at += step) {
    const part = values.subarray(at, at + step);
    await stream.read(bytesOf(part));
    swapBytes(part);
  }
}

/** Ids of any stored type, after `lead` zeros. 64-bit ones are narrowed as they arrive. */
export async function readBinaryIds(
  scope: Scope,
  stream: ByteStream,
  type: ElementType,
  length: number,
  bigEndian = false,
  lead = 0,
): Promise<Column<'uint32'>> {
  checkAvailable(stream, length * byteSizeOf(type));
  if (type !== 'int64' && type !== 'uint64') {
    const padded: ByteStream = { remaining: Infinity, read: withLeadingZeros(stream, lead * byteSizeOf(type)) };
    return idsFrom(scope, 'ids', await readBinary(scope, padded, type, lead + length, bigEndian));
  }
  const column = scope.allocate('uint32', lead + length);
  const ids = column.write().fill(0, 0, lead).subarray(lead);
  const scratch = new BigInt64Array(Math.min(length, CHUNK / 16));
  const halves = new Uint32Array(scratch.buffer);
  for (let at = 0; at < length; at += scratch.length) {
    const part = scratch.subarray(0, length - at);
    await stream.read(bytesOf(part));
    if (bigEndian) swapBytes(part);
    if (narrow(halves, ids.subarray(at, at + part.length))) continue;
    throw new RangeError(`${part.find((id) => id >> 32n !== 0n)} is not a valid index.`);
  }
  return column;
}

function withLeadingZeros(stream: ByteStream, zeros: number): ByteStream['read'] {
  return (into) => {
    const rest = into.fill(0, 0, zeros).subarray(zeros);
    zeros = 0;
    return stream.read(rest);
  };
}

/** Tells whether every value fitted. */
function narrow(halves: Uint32Array, ids: Uint32Array): boolean {
  let high = 0;
  for (let at = 0; at < ids.length; at++) {
    ids[at] = halves[2 * at];
    high |= halves[2 * at + 1];
  }
  return high === 0;
}

/** Bits, the highest of each byte first, as a byte each. */
export async function readBits(scope: Scope, stream: ByteStream, length: number): Promise<Column<'uint8'>> {
  const packed = await readBytes(stream, Math.ceil(length / 8));
  const column = scope.allocate('uint8', length);
  const bits = column.write();
  for (let at = 0; at < length; at++) bits[at] = (packed[at >>> 3] >> (7 - (at & 7))) & 1;
  return column;
}

export function* bigEndianChunks(values: TypedArray): Generator<Uint8Array> {
  const step = CHUNK / 16;
  const scratch = values.slice(0, step);
  for (let at = 0; at < values.length; at += step) {
    const part = scratch.subarray(0, values.length - at);
    bytesOf(part).set(bytesOf(values.subarray(at, at + step)));
    swapBytes(part);
    yield bytesOf(part);
  }
}
