// One scalar field across the blocks of a dataset.
import { type Data, leavesOf } from '../data/data.ts';
import { type ChosenField, chooseField, type FieldChoice } from '../data/fields.ts';
import { pointCountOf, type SingleGrid } from '../data/grids.ts';
import { rangeOf, scalarsOf } from '../data/scalars.ts';
import type { Workload } from '../device/choose.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import type { Interval } from '../device/primitives/reduce.ts';
import { masked, maskOf } from '../field/visible.ts';
import { parameter } from '../graph/parameters.ts';

export const scalarParameter = parameter.field('Default: the only scalar field, or the one that the file marks.', {
  optional: true,
});

/** The blocks that have the field. The first decides which field that is. */
function chooseInBlocks(
  input: Data,
  choice: FieldChoice | undefined,
  owner: string,
): [Data<SingleGrid>, ChosenField][] {
  const leaves = leavesOf(input);
  const [first] = leaves.filter(({ grid }) => pointCountOf(grid) > 0).concat(leaves);
  const wanted = typeof choice === 'string' ? { name: choice } : choice;
  const named = leaves.find((leaf) => leaf.fields.some((field) => field.name === wanted?.name));
  const needs = { owner, shape: 'scalar' } as const;
  const { field } = chooseField(named ?? first ?? input, choice, needs);
  const { name, association } = field as { name: string; association: 'point' | 'cell' };
  return leaves
    .filter((leaf) => leaf.fields.some((other) => other.name === name && other.association === association))
    .map((leaf) => [
      { ...leaf, axisUnits: leaf.axisUnits ?? input.axisUnits },
      chooseField(leaf, { ...wanted, name, association }, needs),
    ]);
}

export function scalarWork(input: Data, choice: FieldChoice | undefined, owner: string, each: number): Workload {
  const columns = chooseInBlocks(input, choice, owner).map(([, { field }]) => field.column);
  return {
    columns,
    nanoseconds: columns.reduce((sum, { length }) => sum + each * length, 0),
    parts: 2 * columns.length,
  };
}

export interface Samples {
  readonly data: Data<SingleGrid>;
  readonly chosen: ChosenField;
  /** As they are stored. */
  readonly all: Column;
  /** NaN where a ghost flag takes a value out. */
  readonly values: Column;
}

export async function samplesOf(
  compute: Compute,
  input: Data,
  choice: FieldChoice | undefined,
  owner: string,
): Promise<Samples[]> {
  const blocks: Samples[] = [];
  for (const [data, chosen] of chooseInBlocks(input, choice, owner)) {
    const all = await scalarsOf(compute, chosen);
    const mask = all.length > 0 ? await maskOf(compute, data, chosen.field.association, { once: true }) : undefined;
    blocks.push({ data, chosen, all, values: await masked(compute, all, mask) });
  }
  return blocks;
}

export async function rangeOfSamples(compute: Compute, blocks: readonly Samples[]): Promise<Interval> {
  const ends: number[] = [];
  for (const { chosen, values: column } of blocks)
    ends.push(...(await rangeOf(compute, { field: { ...chosen.field, components: 1, column } })));
  const numbers = ends.filter((end) => !Number.isNaN(end));
  return numbers.length > 0 ? [Math.min(...numbers), Math.max(...numbers)] : [NaN, NaN];
}
