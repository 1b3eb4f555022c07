// Reads NIfTI and Analyze: one file or a pair, plain or gzipped.
import type { Data } from '../../data/data.ts';
import { type Triple, triple } from '../../data/grids.ts';
import type { ElementType } from '../../worklet/element-types.ts';
import { decompressed, gzipIn } from '../compression/streams.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { nameOf } from '../files/paths.ts';
import type { Reading } from '../reading.ts';
import { evenTimes, readImage } from '../volume/axes.ts';
import { imageLattice, type Lattice } from '../volume/lattice.ts';
import { arrayInFile } from '../volume/streamed.ts';
import { productOf } from '../volume/strides.ts';
import { unpacked } from '../volume/unpack.ts';
import { type Header, placementOf, readHeader } from './header.ts';

/** Complex numbers and colours have components. */
const types: Record<number, [ElementType, components: number] | undefined> = {
  2: ['uint8', 1],
  4: ['int16', 1],
  8: ['int32', 1],
  16: ['float32', 1],
  32: ['float32', 2],
  64: ['float64', 1],
  128: ['uint8', 3],
  256: ['int8', 1],
  512: ['uint16', 1],
  768: ['uint32', 1],
  1024: ['int64', 1],
  1280: ['uint64', 1],
  1792: ['float64', 2],
  2304: ['uint8', 4],
};

const LABELS = 1002;

/** The other file of a pair. */
function partner(reading: Reading, extension: string): string {
  const wanted = nameOf(reading.path).replace(/\.\w+(\.gz)?$/i, extension);
  const names = reading.members();
  const matches = (name: string): boolean => name.toLowerCase().replace(/\.gz$/, '') === wanted.toLowerCase();
  return names.find((name) => name === wanted) ?? names.find(matches) ?? wanted;
}

async function headerIn(file: InputFile): Promise<Header> {
  if (!gzipIn(file)) return readHeader(new Cursor(file));
  const stream = await decompressed(new Cursor(file), 'gzip', 0);
  return readHeader(stream).finally(() => stream.close());
}

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const isImage = /\.img(\.gz)?$/i.test(reading.path);
  const header = await (isImage ? reading.companion(partner(reading, '.hdr'), headerIn) : headerIn(file));
  const { magic, bigEndian, pixdim } = header;
  const [[rank, ...lengths], [datatype], [slope, intercept]] = [header.dim, header.datatype, header.scaling];
  const sizes = lengths.map((length, axis) => (axis < rank ? length || Number(axis > 2) : 1));
  if (rank < 1 || rank > 7 || sizes.some((size) => size < 1))
    throw new Error(`'dim' cannot be ${header.dim.join(' ')}.`);
  const [type, parts] = types[datatype] ?? [];
  if (!type || !parts) throw new Error(`The NIfTI datatype ${datatype} is not supported.`);

  const single = magic?.[1] === '+';
  const skip = header.voxOffset[0] || (single ? header.size + 4 : 0);
  if (!Number.isSafeInteger(skip) || skip < (single ? header.size : 0))
    throw new Error(`The data cannot start at ${skip}.`);
  const source = single || isImage ? file : partner(reading, '.img');
  const zipped =
    typeof source === 'string' ? /\.gz$/i.test(source) : (single || /\.gz$/i.test(reading.path)) && gzipIn(file);
  const [nx, ny, nz, steps] = sizes;
  const layout = { type, bigEndian, shape: [productOf(sizes.slice(4)), steps, nz, ny, nx, parts] };
  const stored = await arrayInFile(reading, layout, { file: source, skip, encoding: zipped ? 'gzip' : undefined });

  const scaled = slope !== 0 && Number.isFinite(slope) && !(type === 'uint8' && parts > 1);
  const array = scaled ? unpacked(reading.scope, stored, { scale: slope, offset: intercept || 0 }) : stored;
  const units = magic ? header.units[0] : 0;
  const length = [undefined, 'm', 'mm', 'um'][units & 7];
  return readImage(reading, array, steps > 1 ? 'ctzyxc' : 'c-zyxc', {
    lattice: latticeOf(header, [nx, ny, nz]),
    field: magic && header.intent[0] === LABELS ? { categorical: true } : {},
    times: steps > 1 ? evenTimes(steps, magic ? header.timeOffset[0] : 0, pixdim[4]) : undefined,
    timeUnits: steps > 1 ? [undefined, 's', 'ms', 'us'][(units >> 3) & 7] : undefined,
    axisUnits: length ? [length, length, length] : undefined,
    frame: placementOf(header) && 'LPS',
  });
}

function latticeOf(header: Header, dimensions: Triple): Lattice {
  const placement = placementOf(header);
  if (!placement)
    return { kind: 'image', dimensions, spacing: triple((axis) => Math.abs(header.pixdim[axis + 1]) || 1) };
  const toLps = ([x, y, z]: Triple): Triple => [0 - x, 0 - y, z];
  const steps = triple((axis) => toLps(placement[1][axis]));
  return imageLattice(dimensions, toLps(placement[0]), steps);
}
