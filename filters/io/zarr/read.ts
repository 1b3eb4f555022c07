// Reads Zarr 2 and 3: one array, a group as xarray writes it, or an OME-Zarr image.
import * as zarr from 'zarrita';
import { UNNAMED } from '../../data/build/fields.ts';
import type { Data } from '../../data/data.ts';
import { triple } from '../../data/grids.ts';
import { elementTypes, type TypedArray, typedArrayOf } from '../../worklet/element-types.ts';
import { readNamedArrays } from '../cf/read.ts';
import type { Attribute, NamedArray } from '../cf/variables.ts';
import { dataViewOf, decodeBase64 } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import { readBytes } from '../files/streams.ts';
import type { Reading } from '../reading.ts';
import { lastOf, slabbedArray, type StoredArray } from '../volume/arrays.ts';
import { checkedAxes, dimensionsOf, evenTimes, readImage } from '../volume/axes.ts';
import { copyStrided, productOf, stridesOf } from '../volume/strides.ts';

type ZarrArray = zarr.Array<zarr.DataType, zarr.AsyncReadable>;

const DEEPEST = 8;

function storeOf(reading: Reading): zarr.AsyncReadable {
  const get = async (key: string, range?: zarr.RangeQuery): Promise<Uint8Array | undefined> => {
    if (reading.find(key.slice(1))?.folder !== false) return undefined;
    return reading.companion(key.slice(1), (file) => {
      const part =
        range && 'suffixLength' in range
          ? { offset: file.size - range.suffixLength, length: range.suffixLength }
          : range;
      return readBytes(new Cursor(file, part?.offset), part?.length ?? file.size);
    });
  };
  return { get: (key) => get(key), getRange: get };
}

export async function readFolder(reading: Reading): Promise<Data> {
  const root = zarr.root(storeOf(reading));
  const open = (path: string): Promise<ZarrArray | zarr.Group<zarr.AsyncReadable>> =>
    reading.within(path ? `In '${path}'` : undefined, () =>
      (reading.find(`./${path}/zarr.json`) ? zarr.open.v3 : zarr.open.v2)(root.resolve(path)),
    );

  const top = await open('');
  const ome = (top.attrs.ome ?? top.attrs) as Ome;
  if (ome.multiscales?.[0]?.datasets?.[0]?.path !== undefined) {
    return readOme(reading, ome, (await open(ome.multiscales[0].datasets[0].path)) as ZarrArray);
  }

  const arrays: NamedArray[] = [];
  async function visit(path: string, node: typeof top, depth: number): Promise<void> {
    if (node instanceof zarr.Array) {
      const array = arrayOf(reading, node);
      if (array) arrays.push(named(path, node, array, !reading.find(`./${path}/zarr.json`)));
      return;
    }
    for (const name of depth < DEEPEST ? reading.members(`./${path}`) : []) {
      const child = path ? `${path}/${name}` : name;
      const isNode =
        reading.find(child)?.folder &&
        ['zarr.json', '.zarray', '.zgroup'].some((file) => reading.find(`${child}/${file}`));
      if (isNode) await visit(child, await open(child), depth + 1);
    }
  }
  await visit('', top, 0);
  return readNamedArrays(reading, arrays);
}

/** Undefined for an array that does not hold numbers. */
function arrayOf({ job }: Reading, node: ZarrArray): StoredArray | undefined {
  const { shape, chunks, dtype } = node;
  const type = elementTypes.find((name) => name === dtype.replace('bool', 'uint8').replace('float16', 'float32'));
  if (!type) return undefined;
  if (![...shape, ...chunks].every((length) => Number.isSafeInteger(length) && length >= 0) || chunks.includes(0)) {
    throw new Error(`An array cannot have the shape (${shape.join(', ')}) with chunks of (${chunks.join(', ')}).`);
  }
  if (shape.length === 0)
    return { type, shape, read: async (_, into) => void (into[0] = (await zarr.get(node, [])) as never) };
  return slabbedArray({ type, shape }, chunks, job.signal, async (slices) => {
    const part = await zarr.get(
      node,
      slices.map((slice) => zarr.slice(slice.start, lastOf(slice) + 1, slice.step)),
    );
    const values = (
      type === dtype ? part.data : typedArrayOf[type as 'uint8'].from(part.data as Iterable<number>, Number)
    ) as TypedArray;
    if (part.stride.join() === stridesOf(part.shape).join()) return values;
    const ordered = new typedArrayOf[type](productOf(part.shape));
    copyStrided(values, part.shape, part.stride, ordered);
    return ordered;
  });
}

function named(path: string, node: ZarrArray, array: StoredArray, version2: boolean): NamedArray {
  const attributes = new Map<string, Attribute>();
  for (const [key, value] of Object.entries(node.attrs)) {
    const numbers = [value].flat();
    if (typeof value === 'string') attributes.set(key, value);
    else if (numbers.every((number) => typeof number === 'number')) attributes.set(key, numbers as number[]);
  }
  // xarray keeps the mark of missing values in `fill_value` in version 2, and a float's bytes in base64 in version 3.
  const names = (node.attrs._ARRAY_DIMENSIONS ?? node.dimensionNames) as (string | null)[] | undefined;
  const fill = attributes.get('_FillValue');
  if (typeof fill === 'string' && fill.length === 12) {
    attributes.set('_FillValue', [dataViewOf(decodeBase64(fill)).getFloat64(0, true)]);
  } else if (version2 && names && node.fillValue) attributes.set('_FillValue', [Number(node.fillValue)]);

  const group = path.replace(/[^/]*$/, '');
  const dimensions = Array.isArray(names) ? names.map((name) => (name ? group + name : undefined)) : undefined;
  return { name: path || UNNAMED, array, attributes, dimensions };
}

type Transforms = { coordinateTransformations?: { scale?: number[]; translation?: number[] }[] };

interface Ome {
  multiscales?: (Transforms & {
    axes?: (string | { name: string; unit?: string })[];
    datasets: (Transforms & { path: string })[];
  })[];
  omero?: { channels?: { label?: string }[] };
}

/** The level with the finest resolution. */
function readOme(reading: Reading, { multiscales, omero }: Ome, node: ZarrArray): Promise<Data> {
  const [image] = multiscales!;
  const array = node instanceof zarr.Array && arrayOf(reading, node);
  if (!array) throw new Error('The image is not an array of numbers.');
  const axes = (image.axes ?? 'tczyx'.split('')).map((axis) => (typeof axis === 'string' ? { name: axis } : axis));
  const letters = checkedAxes(
    reading.options.axes ?? axes.map(({ name }) => /^[xyzt]/i.exec(name)?.[0].toLowerCase() ?? 'f').join(''),
    array.shape,
  );

  const steps = [image.datasets[0], image].flatMap((owner) => owner.coordinateTransformations ?? []);
  const along = (letter: string): { first: number; step: number; units: string } => {
    const axis = letters.indexOf(letter);
    const place = (index: number): number =>
      steps.reduce((value, { scale, translation }) => value * (scale?.[axis] ?? 1) + (translation?.[axis] ?? 0), index);
    const step = steps.reduce((value, { scale }) => value * (scale?.[axis] ?? 1), 1);
    return { first: place(0), step, units: axes[axis]?.unit ?? '' };
  };
  const [space, time] = [triple((axis) => along('xyz'[axis])), along('t')];
  return readImage(reading, array, letters, {
    lattice: {
      kind: 'image',
      dimensions: dimensionsOf(letters, array.shape),
      origin: triple((axis) => space[axis].first),
      spacing: triple((axis) => space[axis].step),
    },
    channels: omero?.channels?.map(({ label }) => label),
    times: evenTimes(array.shape[letters.indexOf('t')], time.first, time.step),
    timeUnits: time.units || undefined,
    axisUnits: space.some(({ units }) => units) ? triple((axis) => space[axis].units) : undefined,
  });
}
