// The names that every cell has. In a notebook, `isoflux` means this module.
export * from '../filters/index.ts';
export { checkbox, player, range, select } from '../filters/graph/control.ts';
export { clearOutput, display, input } from './display/display.ts';
export { explore } from './views/explore.ts';
export { handles } from './views/handles.ts';
export { particles } from './views/particles.ts';
export { plot } from './views/plot.ts';
export { view } from './views/view.ts';
