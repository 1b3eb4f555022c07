'use worklets';
import type { Data } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import { cellCountOf, pointCountOf, type SingleGrid } from '../data/grids.ts';
import { cellAt, cellRunsOf } from '../data/topology.ts';
import type { Compute } from '../device/compute.ts';
import { geometryWorkload } from '../extract/extract.ts';
import { extractCells, isKept, withVertices } from '../extract/listed/cells.ts';
import { fill, indicesWhere, inside } from '../extract/lists.ts';
import { unflagged } from '../extract/marks.ts';
import { dataOn } from '../extract/subset.ts';
import { withoutSeams } from '../extract/weld.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { asOneGrid } from './merge.ts';
import { idField, rankBySize } from './regions.ts';
import { rootsAfter, type Sets } from './union-find.ts';

const asOneMesh = async (compute: Compute, input: Data): Promise<Data<SingleGrid>> =>
  withVertices(compute, await withoutSeams(compute, await asOneGrid(compute, input)));

async function regionsOf(compute: Compute, input: Data<SingleGrid>) {
  const marks = await unflagged(compute, input, { inRows: false });
  const runs = cellRunsOf(input.grid);
  const passes = runs.map((run) => ({
    items: run.count,
    link: (id: number, { unite, parentOf }: Sets) => {
      if (!isKept(marks, run, id)) return;
      const { size, point } = cellAt(inside(run), id);
      let root = parentOf(point(0));
      for (let corner = 1; corner < size; corner++)
        if (parentOf(point(corner)) !== root) root = unite(root, point(corner));
    },
  }));
  const ofPoints = await rootsAfter(compute, pointCountOf(input.grid), ...passes);
  const ofCells = compute.allocate('int32', cellCountOf(input.grid));
  for (const run of runs) {
    const rootAt = (id: number) => (isKept(marks, run, id) ? inside(ofPoints)[cellAt(inside(run), id).point(0)] : -1);
    await fill(compute, ofCells.slice(run.first), run.count, rootAt);
  }
  return { ofPoints, ofCells, sizes: await rankBySize(compute, [ofCells, ofPoints], ofPoints.length) };
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Numbers the regions of cells that are joined through points, from the largest down, as `RegionId`. `RegionSizes`
 * holds the number of cells in each.
 *
 * @example
 * const blobs = await volume.threshold([100, Infinity]).connectivity();
 * const sizes = await blobs.values('RegionSizes');
 */
export const connectivity = datasetFilter({
  name: 'connectivity',
  doc: "Numbers the regions of cells that are joined through points, from the largest down, as 'RegionId'.",
  parameters: {},
  reach: 'whole',
  workload: geometryWorkload(20),

  async run(given, { compute }) {
    const input = await asOneMesh(compute, given);
    const { ofPoints, ofCells, sizes } = await regionsOf(compute, input);
    const fields = withFields(
      input.fields,
      idField('RegionId', 'point', ofPoints),
      idField('RegionId', 'cell', ofCells),
      {
        name: 'RegionSizes',
        association: 'dataset',
        components: 1,
        column: sizes,
      },
    );
    return { ...input, fields, notes: sizes.length > 0 ? [`${counted(sizes.length, 'region')}.`] : given.notes };
  },
});

/**
 * The connected region with the most cells.
 *
 * @example
 * const skull = await head.contour(1150).largestRegion();
 */
export const largestRegion = datasetFilter({
  name: 'largestRegion',
  doc: 'The connected region with the most cells.',
  parameters: {},
  reach: 'whole',
  workload: geometryWorkload(30),

  async run(given, { compute }) {
    const input = await asOneMesh(compute, given);
    const { ofPoints, ofCells, sizes } = await regionsOf(compute, input);
    compute.drop(ofPoints);
    const subset = await extractCells(compute, input.grid, ({ first, count }) =>
      indicesWhere(compute, count, (id) => inside(ofCells)[first + id] === 0),
    );
    const notes = sizes.length > 0 ? [`The largest of ${counted(sizes.length, 'region')}.`] : given.notes;
    return { ...(await dataOn(compute, input, subset)), notes };
  },
});
