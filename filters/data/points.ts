// Between world positions and the float64 origin with float32 offsets that grids keep.
import type { Column } from '../device/column.ts';
import type { Scope } from '../device/scope.ts';
import { type Points, type Triple, triple } from './grids.ts';

/**
 * An origin for coordinates between `low` and `high`. It is zero unless they are far from zero for their size, so
 * that ordinary positions are plain float32 and can be saved as they are.
 */
export function localOrigin(low: Triple, high: Triple): Triple {
  return triple((axis) => {
    const middle = (low[axis] + high[axis]) / 2;
    const size = high[axis] - low[axis] || Math.max(...triple((other) => high[other] - low[other]));
    return Number.isFinite(middle) && Math.abs(middle) > 4 * size ? middle : 0;
  });
}

/** Points from a host column of xyz triples of any type. */
export function pointsFrom(scope: Scope, positions: Column): Points {
  const count = positions.length / 3;
  if (positions.type === 'float32') return { count, origin: [0, 0, 0], offsets: positions as Column<'float32'> };

  let exact = positions as Column<'float64'>;
  if (positions.type !== 'float64') exact = scope.copyOf(Float64Array.from(positions.view() as Int32Array, Number));
  const world = exact.view();
  const low: [number, number, number] = [Infinity, Infinity, Infinity];
  const high: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < world.length; at += 3) {
    for (let axis = 0; axis < 3; axis++) {
      const value = world[at + axis];
      if (value < low[axis]) low[axis] = value;
      if (value > high[axis]) high[axis] = value;
    }
  }
  const origin = localOrigin(low, high);
  const offsets = scope.allocate('float32', world.length);
  shift(
    world,
    triple((axis) => -origin[axis]),
    offsets.write(),
  );
  return { count, origin, offsets, exact };
}

/** World positions, for reading only: float32 where that is exact, and otherwise float64. */
export async function worldPositions({ origin, offsets, exact }: Points): Promise<Float32Array | Float64Array> {
  if (exact) return exact.read();
  const local = await offsets.read();
  return origin.every((value) => value === 0) ? local : shift(local, origin, new Float64Array(local.length));
}

function shift<A extends Float32Array | Float64Array>(from: Float32Array | Float64Array, [x, y, z]: Triple, to: A): A {
  for (let at = 0; at < from.length; at += 3) {
    to[at] = from[at] + x;
    to[at + 1] = from[at + 1] + y;
    to[at + 2] = from[at + 2] + z;
  }
  return to;
}
