// Reads a DICOM file, or a series from a folder.
import type { DataSet } from 'dicom-parser';
import type { Data } from '../../data/data.ts';
import { type ElementType, typedArrayOf } from '../../worklet/element-types.ts';
import type { InputFile } from '../files/file-system.ts';
import type { Reading } from '../reading.ts';
import { decodedArray, stackedArray } from '../volume/arrays.ts';
import { readImage } from '../volume/axes.ts';
import { type Frame, framesOf, isDicom, parseWhole } from './frames.ts';
import { pixelsOf, storedTypeOf } from './pixels.ts';
import { stackOf } from './stack.ts';

type Open = <T>(name: string, use: (file: InputFile) => Promise<T>) => Promise<T>;

const DEEPEST = 4;

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const frames = await framesOf(file, '');
  if (frames.length === 0) throw new Error('It holds no image. For a series, read its folder.');
  return readFrames(reading, frames, (_, use) => use(file));
}

export async function readFolder(reading: Reading): Promise<Data> {
  const frames: Frame[] = [];
  // Discs keep their images in folders within folders.
  async function search(folder: string, depth: number): Promise<void> {
    const names = reading
      .members(folder || '.')
      .filter((name) => !name.startsWith('.'))
      .map((name) => folder + name);
    const folders = names.filter((name) => reading.find(name)?.folder);
    const before = frames.length;
    for (const name of names.filter((other) => !folders.includes(other))) {
      const named = /\.(dcm|dicom|ima)$/i.test(name);
      for (const frame of await reading.companion(name, async (file) =>
        named || isDicom(file) ? framesOf(file, name) : [],
      ))
        frames.push(frame);
    }
    if (frames.length === before && depth < DEEPEST) for (const name of folders) await search(`${name}/`, depth + 1);
  }
  await search('', 0);
  if (frames.length === 0) throw new Error('It is a folder, and holds no DICOM images, TIFF slices or Zarr arrays.');
  return readFrames(reading, frames, (name, use) => reading.companion(name, use));
}

function chooseSeries(frames: readonly Frame[], wanted: string | undefined): Frame[] {
  const all = [...Map.groupBy(frames, ({ series }) => series.uid).values()];
  const fitting = all.filter(([{ series }]) => wanted === undefined || Object.values(series).includes(wanted));
  if (fitting.length === 1) return fitting[0];
  const choices = all.map(({ 0: { series }, length }) => {
    const unique = series.number && all.filter(([other]) => other.series.number === series.number).length === 1;
    return `'${unique ? series.number : series.uid}' (${series.description || 'no description'}, ${length} images)`;
  });
  throw new Error(`Set 'series' to one of ${choices.join(', ')}.`);
}

/** The narrowest type that holds whatever the frames could hold after rescaling. */
function rescaledType(frames: readonly Frame[]): ElementType {
  const stored = new Set(frames.map(storedTypeOf));
  if (stored.size === 1 && frames.every(({ slope, intercept }) => slope === 1 && intercept === 0))
    return [...stored][0];
  const float = frames.some(({ bitsStored }) => bitsStored > 16) ? 'float64' : 'float32';
  if (!frames.every(({ slope, intercept }) => Number.isInteger(slope) && Number.isInteger(intercept))) return float;
  const fits = (bits: number): boolean =>
    frames.every(({ bitsStored, signed, slope, intercept }) => {
      const low = signed ? -(2 ** (bitsStored - 1)) : 0;
      return [low, low + 2 ** bitsStored - 1].every((end) => Math.abs(end * slope + intercept + 0.5) < 2 ** (bits - 1));
    });
  return fits(16) ? 'int16' : fits(32) ? 'int32' : 'float64';
}

function readFrames(reading: Reading, all: readonly Frame[], open: Open): Promise<Data> {
  const { frames, steps, lattice, notes } = stackOf(reading.scope, chooseSeries(all, reading.options.series));
  const [{ rows, columns, samples, units }] = frames;
  const type = rescaledType(frames);
  let latest: { name: string; data: DataSet } | undefined;

  const shape = [rows, columns, samples];
  const array = stackedArray(type, [steps, frames.length / steps], shape, (index) =>
    decodedArray(type, shape, () =>
      open(frames[index].name, async (file) => {
        const { name, slope, intercept } = frames[index];
        if (latest?.name !== name) latest = { name, data: await parseWhole(file) };
        const stored = (await pixelsOf(latest.data, frames[index])) as Int32Array;
        if (slope === 1 && intercept === 0 && storedTypeOf(frames[index]) === type) return stored;
        const values = new typedArrayOf[type](stored.length) as Float64Array;
        for (let at = 0; at < values.length; at++) values[at] = stored[at] * slope + intercept;
        return values;
      }),
    ),
  );
  return readImage(reading, array, steps > 1 ? 'tzyxc' : '-zyxc', {
    lattice,
    notes,
    field: { units },
    frame: 'LPS',
    axisUnits: ['mm', 'mm', 'mm'],
  });
}
