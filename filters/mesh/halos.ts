'use worklets';
import { withFields } from '../data/fields.ts';
import { ghostFlagsOf } from '../data/ghosts.ts';
import { pointCountOf, type Triple, triple } from '../data/grids.ts';
import { geometryWorkload } from '../extract/extract.ts';
import { inside } from '../extract/lists.ts';
import { finiteNumbers, parameter, parameterKind } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { firstFriends } from './friends.ts';
import { asOneGrid } from './merge.ts';
import { idField, rankBySize } from './regions.ts';

const lengths = parameterKind<number | ArrayLike<number>, Triple>(
  'numbers',
  'a positive number, or three of them',
  (given) => {
    const sides = finiteNumbers(typeof given === 'number' ? [given, given, given] : given, 3);
    return sides?.every((side) => side > 0) ? triple((axis) => sides[axis]) : undefined;
  },
);

const leaveOut = trustedWorklet({ flags: 'element', ids: 'element' }, ({ flags, ids }, point) => {
  ids[point] = flags[point] === 0 ? ids[point] : -1;
});

/**
 * Finds friends-of-friends halos: the groups of points that are linked by steps of at most a length. `HaloId` numbers
 * them from the largest down, and `HaloSizes` holds the number of points in each.
 *
 * @example
 * const found = await particles.halos(0.2, { minSize: 20, period: 256 });
 * view(found.threshold([0, 9], { field: 'HaloId' }));
 */
export const halos = datasetFilter({
  name: 'halos',
  doc: "Finds friends-of-friends halos among the points, and numbers them from the largest down as 'HaloId'.",
  positional: ['linkingLength'],
  parameters: {
    linkingLength: parameter.positive("Points at most this far apart are friends. It is in the points' own units."),
    minSize: parameter.count('The points of a smaller group get the id -1.', { default: 20 }),
    period: lengths('The size of a periodic box.', { optional: true }),
  },
  reach: 'whole',
  workload: geometryWorkload(200),

  async run(given, { compute, parameters: { linkingLength: distance, minSize, period } }) {
    const input = await asOneGrid(compute, given);
    if (input.axisUnits?.some((units) => units.startsWith('degree')))
      throw new TypeError('halos measures straight distances, and these coordinates are in degrees.');
    const flags = ghostFlagsOf(input, 'point');
    const takesPart = flags && ((point: number) => inside(flags)[point] === 0);
    const ids = await firstFriends(compute, input.grid, { distance, period, takesPart });
    if (flags) await compute.map(leaveOut, ids.length, { flags, ids });
    const sizes = await rankBySize(compute, [ids], pointCountOf(input.grid), Math.max(minSize, 1));
    const fields = withFields(input.fields, idField('HaloId', 'point', ids), {
      name: 'HaloSizes',
      association: 'dataset',
      components: 1,
      column: sizes,
    });
    return {
      ...input,
      fields,
      notes: [`Halos of ${minSize} points or more, linked within ${distance}: ${sizes.length}.`],
    };
  },
});
