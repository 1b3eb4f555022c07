import { blockFilter } from '../graph/plugin.ts';
import { linearCellsOf } from './quadratic.ts';

/**
 * Cuts quadratic cells into linear ones through their nodes, and leaves all other cells.
 *
 * @example
 * await read('bracket.vtu').subdivideQuadratic().save('linear.vtu');
 */
export const subdivideQuadratic = blockFilter({
  name: 'subdivideQuadratic',
  doc: 'Cuts quadratic cells into linear ones through their nodes, and leaves all other cells.',
  parameters: {},
  reach: 'local',
  run: (input, { compute }) => linearCellsOf(compute, input),
});
