// What the pages of a TIFF file stand for, as ImageJ, OME and tifffile describe it.
import { parser } from 'sax';
import { type Triple, triple } from '../../data/grids.ts';
import { Header } from '../files/header.ts';

export interface Description {
  /** A letter and a length for each axis that runs across the pages, slowest first. */
  readonly axes: readonly (readonly [letter: string, length: number])[];
  readonly spacing?: Triple;
  readonly axisUnits?: Triple<string>;
  readonly interval?: number;
  readonly timeUnits?: string;
  readonly channels?: (string | undefined)[];
  readonly notes?: string[];
}

interface Known {
  readonly pages: number;
  readonly samples: number;
  /** A pixel's width and height, in whatever unit the file uses. */
  readonly pixel: readonly number[];
  readonly inCentimetres: boolean;
}

const fill = (units: string): Triple<string> => [units, units, units];

export function describe(text: string, known: Known): Description {
  if (text.startsWith('ImageJ=')) return fromImageJ(text, known);
  if (/<(\w+:)?OME[\s>]/.test(text)) return fromOme(text, known);
  const scale = known.inCentimetres && {
    spacing: triple((axis) => known.pixel[axis] ?? known.pixel[0]),
    axisUnits: fill('cm'),
  };
  const shape = /^\{"shape": \[([\d, ]+)\]/.exec(text)?.[1].split(',').map(Number);
  const outer = shape?.slice(0, known.samples > 1 ? -3 : -2) ?? [];
  if (outer.reduce((product, length) => product * length, 1) !== known.pages || outer.length > 3)
    return { axes: [['z', known.pages]], ...scale };
  const letters = /"axes": "(\w+)"/.exec(text)?.[1].toLowerCase().replace('c', 'f').slice(0, outer.length) ?? '';
  const usable = /^[tzf]+$/.test(letters) && new Set(letters).size === outer.length;
  return {
    axes: outer.map((length, at) => [(usable ? letters : ['z', 'tz', 'tzf'][outer.length - 1])[at], length]),
    ...scale,
  };
}

function fromImageJ(text: string, { pages, pixel }: Known): Description {
  const header = new Header();
  for (const line of text.split('\n')) header.add(line, '=');
  const [frames, channels] = [header.count('frames', 1), header.count('channels', 1)];
  const slices = header.count('slices', Math.ceil(header.count('images', pages) / frames / channels));
  const units = header.text('unit')?.replace(/^(micron|\\u00B5m)$/i, 'um');
  const calibrated = !!units && !/^pixels?$/.test(units);
  return {
    axes: [
      ['t', frames],
      ['z', slices],
      ['f', channels],
    ],
    spacing: calibrated
      ? triple((axis) => (axis < 2 ? pixel[axis] : header.numbers('spacing', 1)?.[0]) || 1)
      : undefined,
    axisUnits: calibrated ? triple((axis) => header.text(`${'xyz'[axis]}unit`) ?? units) : undefined,
    interval: header.numbers('finterval', 1)?.[0],
    timeUnits: header.text('finterval') && (header.text('tunit') ?? 's'),
  };
}

function fromOme(text: string, { samples }: Known): Description {
  const images: { pixels: Record<string, string | undefined>; channels: (string | undefined)[] }[] = [];
  const xml = parser(true, { strictEntities: true });
  xml.onerror = (error) => {
    throw new Error(`The OME description is malformed: ${error.message.split('\n')[0]}`);
  };
  xml.onopentag = ({ name, attributes }) => {
    if (/(^|:)Pixels$/.test(name)) images.push({ pixels: attributes as Record<string, string>, channels: [] });
    if (/(^|:)Channel$/.test(name)) images.at(-1)?.channels.push(attributes.Name as string | undefined);
  };
  xml.write(text).close();
  if (images.length === 0) throw new Error('Its OME description is in another file.');

  const [{ pixels, channels }] = images;
  const order = /^XY([ZCT]{3})$/.exec(pixels.DimensionOrder ?? 'XYZCT')?.[1].split('') ?? [];
  const lengthOf = (letter: string): number =>
    Math.ceil(Number(pixels[`Size${letter}`] ?? 1) / (letter === 'C' ? samples : 1));
  const sizes = triple((axis) => pixels[`PhysicalSize${'XYZ'[axis]}`]);
  return {
    axes: order.toReversed().map((letter) => [letter === 'C' ? 'f' : letter.toLowerCase(), lengthOf(letter)]),
    spacing: triple((axis) => Number(sizes[axis]) || 1),
    axisUnits: sizes.some(Boolean)
      ? triple((axis) => (pixels[`PhysicalSize${'XYZ'[axis]}Unit`] ?? 'um').replace('µ', 'u'))
      : undefined,
    interval: Number(pixels.TimeIncrement),
    timeUnits: pixels.TimeIncrement && (pixels.TimeIncrementUnit ?? 's'),
    channels,
    notes: images.length > 1 ? [`This is the first of the file's ${images.length} images.`] : undefined,
  };
}
