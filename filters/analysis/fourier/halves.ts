'use worklets';
// A real signal goes through as a complex one of half the size: its even layers along one axis, plus i times its odd ones.
import { idAt, xyz } from '../../data/coordinates.ts';
import { product, type Triple, triple } from '../../data/grids.ts';
import { floatTable, floatTypeFor } from '../../data/scalars.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { type Inside, type Position, trustedWorklet, uniform } from '../../worklet/define.ts';
import { type Complex, phase, placeOf, type Signal, times } from './passes.ts';
import { transform } from './transform.ts';

type Axis = keyof Position;

export interface Transformed {
  readonly signal: Required<Signal>;
  /** Of the signal, which is halved along `axis` if there is one. */
  readonly size: Position;
  readonly axis?: Axis;
  readonly twiddles?: Column;
}

const pairUp = trustedWorklet(
  { values: 'gather', re: 'element', im: 'element', size: uniform<Position>(), axis: uniform<Axis>() },
  ({ values, re, im, size, axis }, i, at) => {
    re[i] = values[idAt(size, { ...at, [axis]: 2 * at[axis] })];
    im[i] = values[idAt(size, { ...at, [axis]: 2 * at[axis] + 1 })];
  },
);

export async function transformed(compute: Compute, given: Signal, size: Triple, owner: string): Promise<Transformed> {
  const even = given.im ? -1 : size.findLastIndex((length) => length % 2 === 0);
  if (even < 0) return { signal: await transform(compute, given, size, owner), size: xyz(size) };
  const axis = (['x', 'y', 'z'] as const)[even];
  const half = triple((each) => (each === even ? size[each] / 2 : size[each]));
  const type = floatTypeFor(given.re);
  const [re, im] = [compute.allocate(type, product(half)), compute.allocate(type, product(half))];
  await compute.map(pairUp, half, { values: given.re, re, im, size: xyz(size), axis });
  const twiddles = new Float64Array(2 * size[even]);
  for (let k = 0; k < size[even]; k++) ({ re: twiddles[2 * k], im: twiddles[2 * k + 1] } = phase(k / size[even]));
  const signal = await transform(compute, { re, im }, half, owner, { isScratch: true });
  return { signal, size: xyz(half), axis, twiddles: floatTable(compute, type, twiddles) };
}

/** Within a worklet: the frequencies of one row, by their x. Frequency 0 is at index 0. */
export function frequenciesAlong(
  { signal, size, axis, twiddles }: Inside<Transformed>,
  y: number,
  z: number,
): (x: number) => Complex {
  const rowAt = (row: number, layer: number) => {
    const start = placeOf(signal, idAt(size, { x: 0, y: row, z: layer }));
    return (x: number) => ({ re: signal.re[x + start], im: signal.im[x + start] });
  };
  if (!axis) return rowAt(y, z);
  const own = (along: Axis, index: number) => (along === axis && index >= size[axis] ? index - size[axis] : index);
  const opposite = (along: Axis, index: number) => (own(along, index) === 0 ? 0 : size[along] - own(along, index));
  const [here, mirrored] = [rowAt(own('y', y), own('z', z)), rowAt(opposite('y', y), opposite('z', z))];
  const twiddleAt = (index: number) => ({ re: twiddles![2 * index], im: twiddles![2 * index + 1] });
  const ofRow = axis === 'x' ? undefined : twiddleAt(axis === 'y' ? y : z);
  return (x) => {
    const [a, b] = [here(own('x', x)), mirrored(opposite('x', x))];
    const odd = times({ re: a.im + b.im, im: b.re - a.re }, ofRow ?? twiddleAt(x));
    return { re: 0.5 * (a.re + b.re + odd.re), im: 0.5 * (a.im - b.im + odd.im) };
  };
}
