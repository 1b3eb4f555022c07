'use worklets';
// Cell data to points, and point data to cells.
import { idAt, xyz } from '../data/coordinates.ts';
import type { Data, Field } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import { ghostFlagsOf, SKIPPED } from '../data/ghosts.ts';
import { cellCountOf, cellDimensionsOf, isStructured, pointCountOf, type SingleGrid } from '../data/grids.ts';
import { type CellRun, cellRunsOf } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { listOf } from '../locate/elements.ts';
import type { Groups } from '../locate/groups.ts';
import { forEachCellAround, forEachPointOfCell, linksOf } from '../locate/links.ts';
import { isHidden, skippedCellsOf } from '../locate/skipped.ts';
import { type Inside, type Position, trustedWorklet, uniform } from '../worklet/define.ts';
import { clamp, f32, real } from '../worklet/intrinsics.ts';
import { storeTuple } from '../worklet/tuples.ts';
import { blend, blendedTypeOf, inParts, type Mode } from './blend.ts';
import { carrying, fieldsFor, namesParameter } from './choices.ts';

/** The points of each cell, or the cells around each point. */
export type Neighbours = { readonly of: 'point' | 'cell'; readonly flags?: Column } & (
  | { readonly kind: 'lattice'; readonly size: Position; readonly spans: Readonly<Record<keyof Position, boolean>> }
  | { readonly kind: 'runs'; readonly runs: CellRun[] }
  | { readonly kind: 'links'; readonly links: Groups }
);

/** Within a worklet. */
export function forEachNeighbour(
  around: Inside<Neighbours>,
  item: number,
  at: Position,
  visit: (id: number) => void,
): void {
  if (around.kind === 'links') return forEachCellAround(around.links, item, visit);
  if (around.kind === 'runs') return forEachPointOfCell(around.runs, item, visit);
  const { size, spans } = around;
  const ends = (axis: keyof Position) => {
    if (!spans[axis]) return [0];
    // At a wall the one cell counts twice, which leaves the mean as it is.
    return around.of === 'cell'
      ? [at[axis], at[axis] + 1]
      : [clamp(at[axis] - 1, 0, size[axis] - 1), Math.min(at[axis], size[axis] - 1)];
  };
  const visitAll = (xs: number[]) => {
    for (const z of ends('z')) for (const y of ends('y')) for (const x of xs) visit(idAt(size, { x, y, z }));
  };
  // Away from the walls, neighbouring items read neighbouring values, which is much faster.
  if (around.of === 'point' && spans.x && at.x > 0 && at.x < size.x) visitAll([at.x - 1, at.x]);
  else visitAll(ends('x'));
}

const averageAround = trustedWorklet(
  { around: uniform<Neighbours>(), values: 'gather', result: 'element', components: 'constant', mode: uniform<Mode>() },
  ({ around, values, result, components, mode }, i, at) => {
    const { flags } = around;
    const isLeftOut = (id: number) =>
      around.of === 'point' ? isHidden(flags, id) : flags !== undefined && (flags[id] & SKIPPED.point) !== 0;
    const carefully = () =>
      blend(values, components, mode, (visit) =>
        forEachNeighbour(around, i, at, (id) => visit(id, isLeftOut(id) ? 0 : 1)),
      );
    if (flags || mode === 'nearest') return storeTuple(result, i, carefully());

    let [sums, count] = [listOf(components, () => real(0)), f32(0)];
    forEachNeighbour(around, i, at, (id) => {
      [sums, count] = [listOf(components, (k) => sums[k] + real(values[components * id + k])), count + 1];
    });
    let isValid = count > 0;
    for (const sum of sums) isValid &&= !isNaN(sum);
    storeTuple(
      result,
      i,
      listOf(components, (k) => sums[k] / count),
    );
    if (!isValid) storeTuple(result, i, carefully());
  },
);

export async function neighboursOf(compute: Compute, data: Data<SingleGrid>, of: 'point' | 'cell') {
  const { grid } = data;
  const flags = of === 'point' ? await skippedCellsOf(compute, data) : ghostFlagsOf(data, 'point');
  const count = of === 'point' ? pointCountOf(grid) : cellCountOf(grid);
  if (!isStructured(grid)) {
    const around: Neighbours =
      of === 'point'
        ? { kind: 'links', of, flags, links: await linksOf(compute, grid) }
        : { kind: 'runs', of, flags, runs: cellRunsOf(grid) };
    return { around, count, shape: count };
  }
  const sizes = [grid.dimensions, cellDimensionsOf(grid)];
  const [shape, size] = of === 'point' ? sizes : sizes.reverse();
  const [x, y, z] = grid.dimensions.map((points) => points > 1);
  const around: Neighbours = { kind: 'lattice', of, flags, size: xyz(size), spans: { x, y, z } };
  return { around, count, shape };
}

/** The fields as data of the other association. */
export async function averageOnto(
  compute: Compute,
  data: Data<SingleGrid>,
  association: 'point' | 'cell',
  fields: readonly Field[],
): Promise<Field[]> {
  if (fields.length === 0) return [];
  const { around, count, shape } = await neighboursOf(compute, data, association);
  const averaged: Field[] = [];
  for (const field of fields) {
    const mode = field.categorical ? 'nearest' : 'average';
    const made = { ...field, association, column: compute.allocate(blendedTypeOf(field), field.components * count) };
    averaged.push(
      await inParts(compute, field, made, (values, components, result) =>
        compute.map(averageAround, shape, { around, values, result, components, mode }),
      ),
    );
  }
  return averaged;
}

function conversion(name: string, doc: string, from: 'point' | 'cell', to: 'point' | 'cell') {
  return blockFilter({
    name,
    doc,
    positional: ['fields'],
    parameters: {
      fields: namesParameter(`Default: every ${from} field.`, { optional: true }),
      keep: parameter.boolean(`Keeps the ${from} fields too.`, { default: false }),
    },
    reach: 'local',
    ghosts: to === 'point' ? 1 : 0,
    workload(input, { fields: names }) {
      const fields = fieldsFor(input, from, names, name);
      return carrying(
        fields,
        fields.reduce((sum, { column }) => sum + 6 * column.length, 0),
      );
    },
    async run(input, { compute, parameters: { fields: names, keep } }) {
      const fields = fieldsFor(input, from, names, name);
      const rest = input.fields.filter((field) => keep || !fields.includes(field));
      return { ...input, fields: withFields(rest, ...(await averageOnto(compute, input, to, fields))) };
    },
  });
}

/**
 * Gives each point the mean of the cells around it.
 *
 * @example
 * const surface = await simulation.cellDataToPointData().contour(0.5);
 */
export const cellDataToPointData = conversion(
  'cellDataToPointData',
  'Gives each point the mean of the cells around it.',
  'cell',
  'point',
);

/**
 * Gives each cell the mean of its points.
 *
 * @example
 * const perCell = await mesh.pointDataToCellData('pressure');
 */
export const pointDataToCellData = conversion(
  'pointDataToCellData',
  'Gives each cell the mean of its points.',
  'point',
  'cell',
);
