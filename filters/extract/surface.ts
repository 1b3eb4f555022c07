import { pointCountOf } from '../data/grids.ts';
import { blockFilter } from '../graph/plugin.ts';
import { geometryWorkload, surfaceOf } from './extract.ts';

/**
 * The external faces, wound outwards, as polydata. Cells that are not solid are passed on.
 *
 * @example
 * await mesh.surface().save('skin.vtp');
 */
export const surface = blockFilter({
  name: 'surface',
  doc: 'The external faces, wound outwards, as polydata. Cells that are not solid are passed on.',
  parameters: {},
  reach: 'local',
  ghosts: 1,
  request: (request) => ({ ...request, exterior: true }),
  workload: (input) => geometryWorkload(input.grid.kind === 'unstructured' ? 60 : 0.5)(input),

  async run(input, { compute }) {
    const result = await surfaceOf(compute, input);
    if (result.grid.points.count > 0) return result;
    const isEmpty = pointCountOf(input.grid) === 0;
    return {
      ...result,
      notes: isEmpty ? input.notes : ['Empty: there is no cell that is neither a ghost nor blanked.'],
    };
  },
});
