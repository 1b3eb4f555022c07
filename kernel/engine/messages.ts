// The engine's messages: the length of some JSON, that JSON, and then the values of each array that it names.
// The values lie as they do in an Arrow column's data buffer, so neither side converts them.
import type { Writable } from 'node:stream';
import { decodeText, encodeText } from '../../filters/io/files/bytes.ts';
import { type ByteStream, readBytes } from '../../filters/io/files/streams.ts';
import {
  bytesOf,
  type ElementType,
  elementTypeOf,
  type TypedArray,
  typedArrayOf,
} from '../../filters/worklet/element-types.ts';

export async function receive(stream: ByteStream): Promise<unknown> {
  const [length] = new Uint32Array((await readBytes(stream, 4)).buffer);
  const arrays: TypedArray[] = [];
  const message: unknown = JSON.parse(decodeText(await readBytes(stream, length)), (_, value) => {
    const { $array, $length } = Object(value) as { $array?: ElementType; $length: number };
    return typeof $array === 'string' ? arrays[arrays.push(new typedArrayOf[$array]($length)) - 1] : value;
  });
  for (const array of arrays) await stream.read(bytesOf(array));
  return message;
}

export async function send(stream: Writable, message: object): Promise<void> {
  const parts: Uint8Array[] = [];
  const json = encodeText(
    JSON.stringify(message, (_, value: unknown) => {
      if (!ArrayBuffer.isView(value)) return typeof value === 'bigint' ? Number(value) : value;
      parts.push(bytesOf(value));
      return { $array: elementTypeOf(value), $length: (value as TypedArray).length };
    }),
  );
  // An array may be freed once this returns, so every part must have left.
  for (const part of [bytesOf(Uint32Array.of(json.length)), json, ...parts]) {
    await new Promise<void>((resolve, reject) => stream.write(part, (error) => (error ? reject(error) : resolve())));
  }
}
