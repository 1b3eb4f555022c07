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

export type Colormap = keyof typeof colormaps;

const DISTINCT = ['#5b9bd5', '#f0a050', '#6dbb75', '#e0707a', '#a58ad0', '#4fc1c0', '#d9c84e', '#b08968', '#ee9fd0'];

/** For categories, layers and lines. Each reads well on white and on black. */
export function distinctColor(index: number): string {
  return DISTINCT[index] ?? `hsl(${Math.round(index * 137.5) % 360} 55% ${[40, 72, 56][index % 3]}%)`;
}
