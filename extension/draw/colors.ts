import vtkColorTransferFunction from '@kitware/vtk.js/Rendering/Core/ColorTransferFunction';
import vtkColorMaps from '@kitware/vtk.js/Rendering/Core/ColorTransferFunction/ColorMaps';
import { colormaps, distinctColor } from '../../filters/scene/colormaps.ts';
import type { Legend, Triple } from '../../filters/scene/scene.ts';

export interface Theme {
  background: string;
  text: string;
  font: string;
}

/** The theme that the style sheet gives `node`. */
export function themeOf(node: HTMLElement): Theme {
  // A cell that is scrolled out of a long notebook may be detached, and then has no style.
  const style = getComputedStyle(node.isConnected ? node : document.body);
  const variable = (name: string) => node.style.getPropertyValue(name) || style.getPropertyValue(name);
  return {
    background: variable('--jp-layout-color0') || 'white',
    text: variable('--jp-ui-font-color1') || 'black',
    font: variable('--jp-ui-font-family') || 'sans-serif',
  };
}

const swatch = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;

/** Red, green and blue from 0 to 1. */
export function parseColor(css: string): Triple {
  if (!CSS.supports('color', css)) throw new Error(`'${css}' is not a CSS colour.`);
  swatch.reset();
  swatch.fillStyle = css;
  swatch.fillRect(0, 0, 1, 1);
  const [red, green, blue] = swatch.getImageData(0, 0, 1, 1).data;
  return [red / 255, green / 255, blue / 255];
}

/** A legend's colours, over the shades from `low` to `high`. */
export function colorTable({ colormap, categories, nanColor }: Legend, low = 0, high = 1): vtkColorTransferFunction {
  const table = vtkColorTransferFunction.newInstance();
  table.set({ nanColor: [...parseColor(nanColor), 1] });
  if (categories) {
    const RGBPoints = categories.flatMap((_, index) => {
      const color = parseColor(distinctColor(index));
      return [index, ...color, index + 0.999, ...color];
    });
    table.applyColorMap({ ColorSpace: 'RGB', RGBPoints });
  } else {
    const { RGBPoints, ColorSpace } =
      typeof colormap === 'string' ? vtkColorMaps.getPresetByName(colormaps[colormap]) : colormap;
    // Some finely sampled presets ask for diverging interpolation, which puts stray hues between their samples.
    table.applyColorMap({ RGBPoints, ColorSpace: RGBPoints.length > 4 * 16 ? 'RGB' : ColorSpace });
  }
  table.setMappingRange(low, high);
  return table;
}

/** Red, green, blue and alpha bytes for each of a raster's 256 shades. */
export function palette(legend: Legend): Uint8ClampedArray {
  const table = colorTable(legend, 1, 255);
  const bytes = new Uint8ClampedArray(4 * 256);
  const rgb = parseColor(legend.nanColor);
  for (let shade = 0; shade < 256; shade++) {
    if (shade > 0) table.getColor(shade, rgb);
    bytes.set([255 * rgb[0], 255 * rgb[1], 255 * rgb[2], 255], 4 * shade);
  }
  return bytes;
}

/** The colour map as CSS colours, from low to high. */
export function colorStops(legend: Legend): string[] {
  const bytes = palette(legend);
  return Array.from({ length: 128 }, (_, stop) => `rgb(${bytes.subarray(8 * stop + 4, 8 * stop + 7).join(' ')})`);
}
