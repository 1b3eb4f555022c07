// Reads a TIFF stack: one file of pages, or a folder with a file for each slice.
import type { Data } from '../../data/data.ts';
import { byteSizeOf } from '../../worklet/element-types.ts';
import type { InputFile } from '../files/file-system.ts';
import type { Reading } from '../reading.ts';
import { stackedArray, type StoredArray } from '../volume/arrays.ts';
import { dimensionsOf, evenTimes, readImage } from '../volume/axes.ts';
import { productOf } from '../volume/strides.ts';
import { describe, type Description } from './description.ts';
import { type Page, pagesOf, plainArray } from './pages.ts';

const CENTIMETRE = 3;
/** Grey values, with black or white at zero. */
const isGrey = ({ image }: Page): boolean => (image.fileDirectory.getValue('PhotometricInterpretation') ?? 1) < 2;

async function descriptionOf({ image, array }: Page, pages: number): Promise<Description> {
  const tags = image.fileDirectory;
  const resolutions = [await tags.loadValue('XResolution'), await tags.loadValue('YResolution')] as (
    | number[]
    | undefined
  )[];
  return describe(String((await tags.loadValue('ImageDescription')) ?? '').replaceAll('\0', ''), {
    pages,
    samples: array.shape[2],
    pixel: resolutions.map(([pixels, length] = [1, 1]) => (pixels && length / pixels) || 1),
    inCentimetres: (await tags.loadValue('ResolutionUnit')) === CENTIMETRE,
  });
}

function checkAlike(first: StoredArray, other: StoredArray): StoredArray {
  const [a, b] = [first, other].map(
    ({ type, shape: [rows, columns, samples] }) => `${columns} × ${rows} × ${samples} of ${type}`,
  );
  if (a !== b) throw new Error(`The pages make no one volume: one is ${a}, and another is ${b}.`);
  return other;
}

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const pages = await pagesOf(file);
  const [first] = pages;
  const description = await descriptionOf(first, pages.length);
  const count = productOf(description.axes.map(([, length]) => length));
  const { type, shape } = first.array;
  const size = productOf(shape) * byteSizeOf(type);
  // ImageJ lists only the first page of a stack that is over 4 GiB.
  if (pages.length === 1 && count > 1 && first.start !== undefined && first.start + count * size <= file.size) {
    const layout = { type, shape, bigEndian: !first.image.littleEndian };
    return readStack(reading, first, description, (index) => plainArray(file, layout, first.start! + index * size));
  }
  if (!(count >= 1 && count <= pages.length))
    throw new Error(`Its description needs ${count} pages, and it has ${pages.length}.`);
  const arrays = pages.slice(0, count).map(({ array }) => checkAlike(first.array, array));
  return readStack(reading, first, description, (index) => arrays[index]);
}

export async function readFolder(reading: Reading): Promise<Data> {
  const names = reading.members().filter((name) => /^[^.].*\.tiff?$/i.test(name));
  if (names.length === 0) throw new Error('It holds no TIFF files.');
  const withPage = <T>(index: number, use: (page: Page) => Promise<T>): Promise<T> =>
    reading.companion(names[index], async (file) => {
      const pages = await pagesOf(file);
      if (pages.length > 1) throw new Error(`A folder is a stack of single pages, and this file has ${pages.length}.`);
      return use(pages[0]);
    });
  const [first, description] = await withPage(0, async (page) => [page, await descriptionOf(page, 1)] as const);
  return readStack(reading, first, { ...description, axes: [['z', names.length]], channels: undefined }, (index) => ({
    read: (slices, into) => withPage(index, ({ array }) => checkAlike(first.array, array).read(slices, into)),
  }));
}

function readStack(
  reading: Reading,
  first: Page,
  { axes: all, spacing, interval, ...about }: Description,
  pageAt: (index: number) => Pick<StoredArray, 'read'>,
): Promise<Data> {
  const axes = all.filter(([, length]) => length !== 1);
  const array = stackedArray(
    first.array.type,
    axes.map(([, length]) => length),
    first.array.shape,
    pageAt,
  );
  const outer = axes.map(([letter]) => letter).join('');
  // The samples of a colour stay together. Further grey samples are channels.
  const letters = `${outer}yx${first.array.shape[2] > 1 && isGrey(first) && !outer.includes('f') ? 'f' : 'c'}`;
  return readImage(reading, array, letters, {
    ...about,
    lattice: { kind: 'image', dimensions: dimensionsOf(letters, array.shape), spacing },
    times: evenTimes(array.shape[letters.indexOf('t')], 0, interval),
  });
}
