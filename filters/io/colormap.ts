// ParaView's colour maps, as its preset dialog exports them.
import { type CustomColormap, isCustomColormap } from '../scene/colormaps.ts';
import { within } from './errors.ts';
import { decodeText } from './files/bytes.ts';
import { Cursor } from './files/cursor.ts';
import { fileSystem } from './files/file-system.ts';

/**
 * A colour map from a ParaView JSON file, for a view's `colormap`. `name` picks one of several.
 *
 * @example
 * view(slice, { colormap: await readColormap('ocean.json') });
 */
export function readColormap(path: string, name?: string): Promise<CustomColormap> {
  return within(`Cannot read '${path}'`, undefined, async () => {
    const file = (await fileSystem()).open(path);
    let presets: Partial<CustomColormap>[];
    try {
      presets = [JSON.parse(decodeText(new Cursor(file).take(file.size))) ?? []].flat();
    } finally {
      file.close();
    }
    const fitting = presets.filter((preset) => name === undefined || preset.Name === name);
    if (fitting.length !== 1)
      throw new Error(`Name one of its colour maps: ${presets.map(({ Name }) => Name).join(', ')}.`);
    const [{ Name, ColorSpace = 'RGB', RGBPoints }] = fitting;
    const colormap = { Name, ColorSpace, RGBPoints };
    if (isCustomColormap(colormap)) return colormap;
    throw new Error('It needs "RGBPoints": a value, red, green and blue for each of two or more ascending values.');
  });
}
