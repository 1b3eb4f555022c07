// The headers of NIfTI-1, NIfTI-2 and Analyze 7.5.
import { type Triple, triple } from '../../data/grids.ts';
import { asciiOf, dataViewOf } from '../files/bytes.ts';
import { type ByteStream, readBytes } from '../files/streams.ts';

type Kind = 'Uint8' | 'Int16' | 'Int32' | 'BigInt64' | 'Float32' | 'Float64';
type Place = readonly [offset: number, kind: Kind];

/** Each member's number of values, and its place in version 1 and in version 2. */
const members = {
  datatype: [1, [70, 'Int16'], [12, 'Int16']],
  dim: [8, [40, 'Int16'], [16, 'BigInt64']],
  pixdim: [8, [76, 'Float32'], [104, 'Float64']],
  voxOffset: [1, [108, 'Float32'], [168, 'BigInt64']],
  scaling: [2, [112, 'Float32'], [176, 'Float64']],
  timeOffset: [1, [136, 'Float32'], [216, 'Float64']],
  formCodes: [2, [252, 'Int16'], [344, 'Int32']],
  quaternion: [6, [256, 'Float32'], [352, 'Float64']],
  rows: [12, [280, 'Float32'], [400, 'Float64']],
  units: [1, [123, 'Uint8'], [500, 'Int32']],
  intent: [1, [68, 'Int16'], [504, 'Int32']],
} satisfies Record<string, [number, Place, Place]>;

export type Header = Record<keyof typeof members, number[]> & {
  readonly bigEndian: boolean;
  readonly size: number;
  /** Analyze has none, and lacks every member from `timeOffset` on. */
  readonly magic?: string;
};

export async function readHeader(stream: ByteStream): Promise<Header> {
  const start = await readBytes(stream, 348);
  const bigEndian = start[0] === 0;
  const size = dataViewOf(start).getInt32(0, !bigEndian);
  if (size !== 348 && size !== 540) throw new Error('It does not start like a NIfTI or Analyze header.');
  const bytes = Uint8Array.of(...start, ...(await readBytes(stream, size - 348)));
  const view = dataViewOf(bytes);
  const values = Object.entries(members).map(([name, [count, ...places]]) => {
    const [offset, kind] = places[size === 348 ? 0 : 1];
    const width = Number(kind.replace(/\D+/, '')) / 8;
    return [
      name,
      Array.from({ length: count }, (_, at) => Number(view[`get${kind}`](offset + at * width, !bigEndian))),
    ];
  });
  const magic = /^n[+i][12]/.exec(asciiOf(bytes.subarray(size === 348 ? 344 : 4)))?.[0];
  return { ...(Object.fromEntries(values) as Header), bigEndian, size, magic };
}

/** The first point and each axis's step, in the RAS frame. Undefined if the file does not place itself. */
export function placementOf({
  magic,
  formCodes,
  rows,
  quaternion,
  pixdim,
}: Header): [Triple, Triple<Triple>] | undefined {
  if (!magic || formCodes.every((code) => code <= 0)) return undefined;
  if (formCodes[1] > 0)
    return [triple((row) => rows[4 * row + 3]), triple((axis) => triple((row) => rows[4 * row + axis]))];

  const length = Math.hypot(...quaternion.slice(0, 3));
  const halfTurn = length ** 2 > 1 - 1e-7;
  const [b, c, d] = triple((at) => quaternion[at] / (halfTurn ? length : 1));
  const a = halfTurn ? 0 : Math.sqrt(1 - length ** 2);
  const axes = [
    [a * a + b * b - c * c - d * d, 2 * (b * c + a * d), 2 * (b * d - a * c)],
    [2 * (b * c - a * d), a * a + c * c - b * b - d * d, 2 * (c * d + a * b)],
    [2 * (b * d + a * c), 2 * (c * d - a * b), a * a + d * d - b * b - c * c],
  ];
  const scale = (axis: number): number => (Math.abs(pixdim[axis + 1]) || 1) * (axis === 2 && pixdim[0] < 0 ? -1 : 1);
  return [triple((row) => quaternion[3 + row]), triple((axis) => triple((row) => axes[axis][row] * scale(axis)))];
}
