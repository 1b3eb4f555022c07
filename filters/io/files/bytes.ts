// Small operations on bytes. Node's Buffer does some of them many times faster than portable code.
import { bytesOf, type TypedArray } from '../../worklet/element-types.ts';

const NodeBuffer = globalThis.Buffer as typeof Buffer | undefined;
const asBuffer = (bytes: Uint8Array): Buffer | undefined =>
  NodeBuffer?.from(bytes.buffer, bytes.byteOffset, bytes.length);

const decoder = new TextDecoder();
const encoder = new TextEncoder();

export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);
export const encodeText = (text: string): Uint8Array => NodeBuffer?.from(text) ?? encoder.encode(text);

/** A character for each byte, for signatures and base64. */
export const asciiOf = (bytes: Uint8Array): string =>
  asBuffer(bytes)?.toString('latin1') ?? Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');

export const decodeBase64 = (text: string): Uint8Array =>
  NodeBuffer?.from(text, 'base64') ?? Uint8Array.fromBase64(text);

export const indexOfByte = (bytes: Uint8Array, byte: number): number => (asBuffer(bytes) ?? bytes).indexOf(byte);

export const dataViewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Changes the byte order in place. */
export function swapBytes(values: TypedArray): void {
  const width = values.BYTES_PER_ELEMENT;
  if (width === 1) return;
  const bytes = bytesOf(values);
  if (asBuffer(bytes)?.[width === 2 ? 'swap16' : width === 4 ? 'swap32' : 'swap64']()) return;
  for (let at = 0; at < bytes.length; at += width) bytes.subarray(at, at + width).reverse();
}
