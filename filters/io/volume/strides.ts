// The one copy behind cropping, striding and transposing.
import type { TypedArray } from '../../worklet/element-types.ts';

export const productOf = (lengths: readonly number[]): number =>
  lengths.reduce((product, length) => product * length, 1);

/** For a shape whose last axis varies fastest. */
export const stridesOf = (shape: readonly number[]): number[] =>
  shape.map((_, axis) => productOf(shape.slice(axis + 1)));

/** The same bits as unsigned integers, so that one loop serves every type and changes no NaN. */
export function bitsOf({ buffer, byteOffset, length, BYTES_PER_ELEMENT: width }: TypedArray): Uint32Array {
  const Type = width === 1 ? Uint8Array : width === 2 ? Uint16Array : width === 4 ? Uint32Array : BigUint64Array;
  return new Type(buffer as ArrayBuffer, byteOffset, length) as Uint32Array;
}

interface Axis {
  count: number;
  from: number;
  to: number;
}

const TILE = 32;

/** Copies `counts` items, which lie `steps` apart along each axis of `source`, to lie `targetSteps` apart. */
export function copyStrided(
  source: TypedArray,
  counts: readonly number[],
  steps: readonly number[],
  target: TypedArray,
  targetSteps: readonly number[] = stridesOf(counts),
): void {
  const [from, to] = [bitsOf(source), bitsOf(target)];
  const axes: Axis[] = [];
  for (const [at, count] of counts.entries()) {
    const [axis, last] = [{ count, from: steps[at], to: targetSteps[at] }, axes.at(-1)];
    if (last?.from === count * axis.from && last.to === count * axis.to) {
      axes[axes.length - 1] = { ...axis, count: count * last.count };
    } else if (count !== 1) axes.push(axis);
  }
  const single = { count: 1, from: 1, to: 1 };
  const columns = axes.pop() ?? single;
  // Pairing the axes that are quickest on either side keeps a transposition within the cache.
  const rows = axes.reduce((best, axis) => (axis.from < best.from ? axis : best), axes[0] ?? single);
  const outer = axes.filter((axis) => axis !== rows);

  const visit = (depth: number, read: number, write: number): void => {
    if (depth === outer.length) return copyPlane(from, read, to, write, rows, columns);
    const axis = outer[depth];
    for (let at = 0; at < axis.count; at++) visit(depth + 1, read + at * axis.from, write + at * axis.to);
  };
  visit(0, 0, 0);
}

function copyPlane(from: Uint32Array, read: number, to: Uint32Array, write: number, rows: Axis, columns: Axis): void {
  const { count, from: fromStep, to: toStep } = columns;
  const solid = fromStep === 1 && toStep === 1 && count > TILE;
  const width = rows.from < fromStep && rows.count > 4 ? TILE : count;
  for (let first = 0; first < count; first += width) {
    const length = Math.min(width, count - first);
    for (let row = 0; row < rows.count; row++) {
      let source = read + row * rows.from + first * fromStep;
      let target = write + row * rows.to + first * toStep;
      if (solid) to.set(from.subarray(source, source + length), target);
      else for (let left = length; left > 0; left--, source += fromStep, target += toStep) to[target] = from[source];
    }
  }
}
