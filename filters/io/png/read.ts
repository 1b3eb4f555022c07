// Reads a PNG as a 2D image with a field for each channel. Its top row has the greatest y, so it shows upright.
import { decode } from 'fast-png';
import { imageGrid } from '../../data/build/structured.ts';
import type { Data, Field } from '../../data/data.ts';
import type { InputFile } from '../files/file-system.ts';
import type { Reading } from '../reading.ts';

const CHANNELS = [['gray'], ['gray', 'alpha'], ['red', 'green', 'blue'], ['red', 'green', 'blue', 'alpha']];
/** Bytes of the header, which always comes first. */
const Header = { depth: 24, colorType: 25, interlace: 28 };
const INDEXED = 3;

export async function read(file: InputFile, { scope }: Reading): Promise<Data> {
  const bytes = new Uint8Array(file.size);
  await file.read(0, bytes);
  if (bytes[Header.interlace] && bytes[Header.depth] < 8)
    throw new Error('It is interlaced and has fewer than 8 bits to a sample. Save it without interlacing.');
  const { width, height, depth, channels, data, palette } = decode(bytes, { checkCrc: true });
  const colors = bytes[Header.colorType] === INDEXED ? palette : undefined;
  const [rowBytes, most] = [Math.ceil((width * depth) / 8), 2 ** depth - 1];

  function valueAt(x: number, row: number, channel: number): number {
    const sample =
      depth < 8
        ? (data[row * rowBytes + ((x * depth) >> 3)] >> (8 - depth - ((x * depth) & 7))) & most
        : data[(row * width + x) * channels + (colors ? 0 : channel)];
    if (colors) return colors[sample][channel] ?? 255;
    return depth < 8 ? (255 * sample) / most : sample;
  }

  const fields = CHANNELS[(colors?.[0].length ?? channels) - 1].map((name, channel): Field => {
    const column = scope.allocate(depth === 16 ? 'uint16' : 'uint8', width * height);
    const values = column.write();
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++) values[y * width + x] = valueAt(x, height - 1 - y, channel);
    return { name, association: 'point', components: 1, column, role: name === 'gray' ? 'scalars' : undefined };
  });
  return { grid: imageGrid({ dimensions: [width, height, 1] }), fields };
}
