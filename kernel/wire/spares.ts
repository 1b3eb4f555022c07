// A drag needs arrays of about the same sizes again and again. Fresh ones cost page faults and collections.
const SMALLEST_BYTES = 2 ** 16;
const MOST_SPARES = 8;
const KEEP_MS = 5000;

const spares: ArrayBuffer[] = [];
const lent = new WeakSet<ArrayBufferLike>();
let timer: ReturnType<typeof setTimeout> | undefined;

interface ArrayType<A> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): A;
  BYTES_PER_ELEMENT: number;
}

/** An array whose values are arbitrary. */
export function spareArray<A>(Type: ArrayType<A>, length: number): A {
  const bytes = length * Type.BYTES_PER_ELEMENT;
  if (bytes < SMALLEST_BYTES) return new Type(new ArrayBuffer(bytes), 0, length);
  const fitting = spares.findIndex(({ byteLength }) => byteLength >= bytes && byteLength < 1.5 * bytes);
  // With room for the next frame to be a little larger.
  const buffer = fitting < 0 ? new ArrayBuffer(Math.ceil(1.2 * bytes)) : spares.splice(fitting, 1)[0];
  lent.add(buffer);
  return new Type(buffer, 0, length);
}

export function spareCopy<A extends Float32Array | Uint32Array>(values: A): A {
  const copy = spareArray(values.constructor as unknown as ArrayType<A>, values.length);
  copy.set(values);
  return copy;
}

/** Nothing may use the array afterwards. One that did not come from here is left alone. */
export function giveBack({ buffer }: ArrayBufferView): void {
  if (!lent.delete(buffer)) return;
  if (spares.push(buffer as ArrayBuffer) > MOST_SPARES) spares.shift();
  clearTimeout(timer);
  timer = setTimeout(() => (spares.length = 0), KEEP_MS);
}
