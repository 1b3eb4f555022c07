// Reading and writing the values of four items at once.
import { byteSizeOf } from '../element-types.ts';
import type { ArrayBinding, OwnAddress } from '../ir.ts';
import { type Frame, get, set } from './frame.ts';

const LANES = [0, 1, 2, 3];

/** Each lane's address, and how many values past it the lane's value is. */
type Places = readonly { address: string; after: number }[];

function widen({ type }: ArrayBinding, packed: string): string {
  const sign = type[0] === 'u' ? 'u' : 's';
  const shorts = byteSizeOf(type) === 1 ? `(i16x8.extend_low_i8x16_${sign} ${packed})` : packed;
  return byteSizeOf(type) === 4 ? packed : `(i32x4.extend_low_i16x8_${sign} ${shorts})`;
}

export function loadLanes(frame: Frame, array: ArrayBinding, places: Places): string {
  const bits = 8 * byteSizeOf(array.type);
  const [first, ...rest] = places;
  const packed = rest.reduce(
    (vector, { address, after }, at) =>
      `(${frame.access(`v128.load${bits}_lane`, array.id, after)} ${at + 1} ${address} ${vector})`,
    `(${frame.access(bits === 32 ? 'v128.load32_zero' : `v128.load${bits}_splat`, array.id, first.after)} ${first.address})`,
  );
  return widen(array, packed);
}

const strided = ({ array, offset }: OwnAddress, address: string): Places =>
  LANES.map((lane) => ({ address, after: offset + lane * array.stride }));

export function loadOwn(frame: Frame, own: OwnAddress, address: string): string {
  return own.array.stride > 1
    ? loadLanes(frame, own.array, strided(own, address))
    : loadAdjacent(frame, own.array, address);
}

export function loadAdjacent(frame: Frame, array: ArrayBinding, address: string): string {
  const size = byteSizeOf(array.type);
  return widen(
    array,
    `(${frame.access(size === 4 ? 'v128.load' : `v128.load${32 * size}_zero`, array.id)} ${address})`,
  );
}

export function storeOwn(frame: Frame, own: OwnAddress, address: string, value: string): string {
  const { array } = own;
  const size = byteSizeOf(array.type);
  if (array.stride === 1 && size === 4) return `(${frame.access('v128.store', array.id)} ${address} ${value})`;
  const held = frame.local('v128');
  const storeLane = (bits: number, after: number, lane: number, vector: string) =>
    `(${frame.access(`v128.store${bits}_lane`, array.id, after)} ${lane} ${address} ${vector})`;
  if (array.stride > 1) {
    return (
      set(held, value) +
      strided(own, address)
        .map(({ after }, lane) => storeLane(8 * size, after, (lane * 4) / size, get(held)))
        .join('')
    );
  }
  const lowBytes = Array.from({ length: 16 }, (_, byte) => (4 * Math.floor(byte / size) + (byte % size)) % 16);
  return (
    set(held, value) + storeLane(32 * size, 0, 0, `(i8x16.shuffle ${lowBytes.join(' ')} ${get(held)} ${get(held)})`)
  );
}
