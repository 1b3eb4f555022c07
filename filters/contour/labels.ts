'use worklets';
// Marching cubes for every label at once. A cell is cut once for each label at its corners, with that label as "above".
import { coordinatesOf } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { chooseField, labelOf, withFields } from '../data/fields.ts';
import { cellCountOf } from '../data/grids.ts';
import { cellAt, type CellRun } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { setBitsOf } from '../device/primitives/compact.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { lastAtMost } from '../device/primitives/search.ts';
import { bitAt, type Ids, indicesWhere, inside } from '../extract/lists.ts';
import { withoutSeams } from '../extract/weld.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import type { SimpleGrid } from '../subdivide/irregular.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { i32, prefetch, trailingZeros } from '../worklet/intrinsics.ts';
import { type Cut, needsOf, surfaceOf } from './cut.ts';
import { type Handedness, handednessOf, isLeftHanded } from './handedness.ts';
import { caseOf, rowFor } from './marching-cubes/cases.ts';
import { markPoints, ranksOf, runOf, typesOf } from './marching-cubes/classify.ts';
import { mixedCells } from './marching-cubes/mixed.ts';
import { generate, type Group, surfaceTables } from './marching-cubes/pieces.ts';
import { capTable, wallsOf } from './marching-cubes/walls.ts';
import { onSimpleCells } from './methods.ts';
import { withMeanNormals } from './normals.ts';

interface LabelMap {
  readonly values: Column;
  /** Labels, ascending, in the type of the values. */
  readonly listed: Column;
  /** Whether those are the ones that get a surface, or the ones that get none. */
  readonly isWanted: boolean;
}

/** For each cell, the case of each wanted label at its corners, as up to eight bytes in two words. */
const findCases = trustedWorklet(
  { map: uniform<LabelMap>(), run: uniform<CellRun>(), cells: 'gather', cases: 'scatter', counts: 'scatter' },
  ({ map: { values, listed, isWanted }, run, cells, cases, counts }, item) => {
    const cell = cellAt(run, cells[item]);
    for (let corner = 2; corner < 8; corner += 2) prefetch(values, cell.point(Math.min(corner, cell.size - 1)));
    let [low, high, count] = [0, 0, 0];
    for (let left = ~(-1 << cell.size); left !== 0;) {
      const label = values[cell.point(trailingZeros(left))];
      const corners = caseOf(cell, (point) => i32(values[point] === label));
      left &= ~corners & (left - 1);
      const at = lastAtMost(listed, label, 0, listed.length);
      if ((at >= 0 && listed[at] === label) !== isWanted) continue;
      [low, high, count] = [(low << 8) | corners, (high << 8) | (low >>> 24), count + 1];
    }
    cases[2 * item] = low;
    cases[2 * item + 1] = high;
    counts[item] = count;
  },
);

const listCases = trustedWorklet(
  {
    run: uniform<CellRun>(),
    handedness: uniform<Handedness | undefined>(),
    table: 'gather',
    cells: 'element',
    cases: 'gather',
    starts: 'gather',
    ids: 'scatter',
    rows: 'scatter',
  },
  ({ run, handedness, table, cells, cases, starts, ids, rows }, item) => {
    const id = cells[item];
    const mirrored = handedness ? isLeftHanded(handedness, run, id) : false;
    for (let at = 0; at < starts[item + 1] - starts[item]; at++) {
      ids[starts[item] + at] = id;
      rows[starts[item] + at] = rowFor(
        table,
        cellAt(run, id).type,
        (cases[2 * item + (at >> 2)] >> (8 * at)) & 255,
        mirrored,
      );
    }
  },
);

type Source = Pick<Group, 'run' | 'table' | 'owners'> & { readonly handedness?: Handedness };

async function groupOf(compute: Compute, map: LabelMap, { handedness, ...source }: Source, cells: Ids): Promise<Group> {
  const { run, table } = source;
  const [cases, starts] = [compute.allocate('int32', 2 * cells.length), compute.allocate('int32', cells.length + 1)];
  await compute.map(findCases, cells.length, { map, run, cells, cases, counts: starts });
  const total = await scanTotal(compute, starts);
  const [ids, rows] = [compute.allocate('int32', total), compute.allocate('int32', total)];
  await compute.map(listCases, cells.length, { run, handedness, table, cells, cases, starts, ids, rows });
  compute.drop(cells, cases, starts);
  return { ...source, ids, rows };
}

async function cutsOf(compute: Compute, input: Data<SimpleGrid>, map: LabelMap, cap: boolean): Promise<Cut[]> {
  const [run, types] = [runOf(input.grid), typesOf(input.grid)];
  const ranks = ranksOf(types);
  const coordinates = coordinatesOf(compute, input.grid);
  const marks = await markPoints(compute, input, map.values, -Infinity);
  const { valid } = marks;
  const cuts: Cut[] = [];
  for (const size of ranks.filter((rank) => rank > 0)) {
    const mixed = await mixedCells(compute, run, map.values, marks, ranks.length > 1 ? size : undefined);
    const handedness = size === 3 ? await handednessOf(compute, input.grid, coordinates) : undefined;
    const source = { run, table: surfaceTables(types), handedness };
    const groups = [await groupOf(compute, map, source, (await setBitsOf(compute, mixed)).indices)];
    if (cap) {
      const walls = await wallsOf(compute, input, size);
      const isValid = (id: number) =>
        !valid || caseOf(cellAt(inside(walls.run), id), (point) => 1 - bitAt(inside(valid), point)) === 0;
      groups.push(
        await groupOf(
          compute,
          map,
          { ...walls, table: capTable() },
          await indicesWhere(compute, walls.run.count, isValid),
        ),
      );
    }
    cuts.push(await generate(compute, groups, { coordinates, size, cellIds: needsOf(input).cellIds }));
  }
  return cuts;
}

/** Those of `labels` that the type of `values` can hold. */
function columnOfLabels(compute: Compute, { type }: Column, labels: readonly number[]): Column {
  const column = compute.allocate(type, labels.length + 1);
  const stored = column.write() as { [at: number]: number | bigint };
  let count = 0;
  for (const label of labels.toSorted((a, b) => a - b)) {
    stored[count] = type.endsWith('int64') ? BigInt(Math.round(label)) : label;
    if (Number(stored[count]) === (type === 'float32' ? Math.fround(label) : label)) count++;
  }
  return column.slice(0, count);
}

const NEEDS = { owner: 'contourLabels', shape: 'scalar', association: 'point' } as const;

/**
 * One boundary surface for each label of a label map, or in 2D its outline. The result's first field is the label.
 *
 * @example
 * const organs = await read('segmentation.nrrd').contourLabels();
 * const kidneys = await segmentation.contourLabels({ labels: [2, 3] }).smooth();
 */
export const contourLabels = blockFilter({
  name: 'contourLabels',
  doc: 'One boundary surface for each label of a label map, or in 2D its outline.',
  parameters: {
    field: parameter.field('The point field of labels. Default: as for contour.', { optional: true }),
    labels: parameter.numbers('The labels that get a surface. Default: all but the background.', { optional: true }),
    background: parameter.numbers('The label, or labels, of empty space.', { default: 0 }),
    cap: parameter.boolean("Closes the surfaces at the grid's walls.", { default: true }),
    normals: parameter.boolean("Adds 'Normals', which point out of each label.", { default: true }),
  },
  reach: 'local',
  ghosts: 1,

  workload: (input, { field }) => ({
    columns: [chooseField(input, field, NEEDS).field.column],
    nanoseconds: 5 * cellCountOf(input.grid),
  }),

  async run(given, { compute, parameters: { field, labels, background, cap, normals } }) {
    const original = chooseField(given, field, NEEDS);
    const asLabels = { ...original.field, categorical: true, role: 'scalars' as const };
    const marked = { ...given, fields: [asLabels, ...withFields(given.fields, asLabels).slice(0, -1)] };
    const choice = { name: asLabels.name, association: 'point', component: original.component } as const;
    const { input, values } = await onSimpleCells(compute, await withoutSeams(compute, marked), choice, NEEDS);

    const map = { values, listed: columnOfLabels(compute, values, labels ?? background), isWanted: !!labels };
    const surface = await surfaceOf(compute, input, await cutsOf(compute, input, map, cap));
    const notes = [`Boundaries of the labels in ${labelOf(original)}.`];
    if (surface.grid.points.count === 0)
      notes.push(
        `Empty: no ${labels ? `label among ${labels.join(', ')}` : 'label but the background'} has a boundary.`,
      );
    return { ...(normals ? await withMeanNormals(compute, surface) : surface), notes };
  },
});
