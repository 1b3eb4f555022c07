export const typedArrayOf = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
} as const;

export type ElementType = keyof typeof typedArrayOf;

export interface TypedArrays {
  int8: Int8Array;
  uint8: Uint8Array;
  int16: Int16Array;
  uint16: Uint16Array;
  int32: Int32Array;
  uint32: Uint32Array;
  int64: BigInt64Array;
  uint64: BigUint64Array;
  float32: Float32Array;
  float64: Float64Array;
}

export type TypedArray<T extends ElementType = ElementType> = TypedArrays[T];

export const elementTypes = Object.keys(typedArrayOf) as ElementType[];

export const byteSizeOf = (type: ElementType): number => typedArrayOf[type].BYTES_PER_ELEMENT;

export const isFloatType = (type: ElementType): boolean => type === 'float32' || type === 'float64';

export function viewAs<T extends ElementType>(
  type: T,
  buffer: ArrayBufferLike,
  byteOffset = 0,
  length = (buffer.byteLength - byteOffset) / byteSizeOf(type),
): TypedArray<T> {
  return new typedArrayOf[type](buffer as ArrayBuffer, byteOffset, length) as TypedArray<T>;
}

export const bytesOf = (values: ArrayBufferView): Uint8Array =>
  new Uint8Array(values.buffer, values.byteOffset, values.byteLength);

/** The element type of a typed array from any realm, or undefined for anything else. */
export function elementTypeOf(values: unknown): ElementType | undefined {
  if (!ArrayBuffer.isView(values)) return undefined;
  const name = (values as TypedArray)[Symbol.toStringTag].replace('Clamped', '');
  return elementTypes.find((type) => typedArrayOf[type].name === name);
}

/** What the compiler needs to know of an array. Devices supply the storage. */
export abstract class ArrayArgument<T extends ElementType = ElementType> {
  abstract readonly type: T;
  abstract readonly length: number;
}
