/** The colour maps, each with the name of its ParaView preset. */
export const colormaps = {
  viridis: 'Viridis (matplotlib)',
  inferno: 'Inferno (matplotlib)',
  magma: 'Magma (matplotlib)',
  plasma: 'Plasma (matplotlib)',
  coolwarm: 'Cool to Warm',
  coolwarmExtended: 'Cool to Warm (Extended)',
  coldhot: 'Cold and Hot',
  blackbody: 'Black-Body Radiation',
  gray: 'Grayscale',
  xray: 'X Ray',
  bone: 'bone_Matlab',
  copper: 'copper_Matlab',
  blues: 'Blues',
  greens: 'Greens',
  reds: 'Reds',
  earth: 'gist_earth',
  spectral: 'Spectral_lowBlue',
  rainbow: 'Rainbow Desaturated',
  jet: 'jet',
  hsv: 'hsv',
} as const;

/** As in ParaView's JSON. `RGBPoints` has a value, red, green and blue for each of its ascending values. */
export interface CustomColormap {
  readonly Name?: string;
  readonly ColorSpace?: string;
  readonly RGBPoints: number[];
}

export type Colormap = keyof typeof colormaps | CustomColormap;

export function isCustomColormap(given: unknown): given is CustomColormap {
  const { RGBPoints: points } = Object(given) as Partial<CustomColormap>;
  if (!Array.isArray(points) || points.length < 8 || points.length % 4 > 0) return false;
  return points.every(
    (value, at) => Number.isFinite(value) && (at % 4 > 0 ? value >= 0 && value <= 1 : !(value < points[at - 4])),
  );
}

const DISTINCT = ['#5b9bd5', '#f0a050', '#6dbb75', '#e0707a', '#a58ad0', '#4fc1c0', '#d9c84e', '#b08968', '#ee9fd0'];

/** For categories, layers and lines. Each reads well on white and on black. */
export function distinctColor(index: number): string {
  return DISTINCT[index] ?? `hsl(${Math.round(index * 137.5) % 360} 55% ${[40, 72, 56][index % 3]}%)`;
}
