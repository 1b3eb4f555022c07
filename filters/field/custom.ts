// What a user's filter is given, and what it may give back.
import { checkedData } from '../data/build/fields.ts';
import { type Data, type Field, leavesOf } from '../data/data.ts';
import { chooseField, type FieldChoice, type Needs, withFields } from '../data/fields.ts';
import {
  cellCountOf,
  cellDimensionsOf,
  isStructured,
  pointCountOf,
  type Points,
  type SingleGrid,
} from '../data/grids.ts';
import { scalarsOf } from '../data/scalars.ts';
import { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { extremes } from '../device/primitives/reduce.ts';
import { countUp } from '../extract/lists.ts';
import { dataOn, pointsAt } from '../extract/subset.ts';

export interface Helpers {
  /** Chooses a field as the built-in filters do. Its `shape` is what to dispatch a worklet over. */
  readonly field: (
    choice?: FieldChoice,
    needs?: Omit<Needs, 'owner'>,
  ) => Promise<Field & { count: number; shape: readonly number[] }>;
  /** The points of any kind of grid, as float32 `offsets` from an `origin`. */
  readonly points: () => Promise<Points>;
}

/** Changes to the input. The number of components follows from a column's length. */
export interface Made {
  readonly pointData?: Readonly<Record<string, Column>>;
  readonly cellData?: Readonly<Record<string, Column>>;
  /** Keeps only these points, as vertices with their fields. */
  readonly pointIds?: Column<'int32'>;
  readonly notes?: readonly string[];
}

const countOn = (grid: SingleGrid, association: string): number =>
  association === 'cell' ? cellCountOf(grid) : pointCountOf(grid);

export const helpersFor = (compute: Compute, input: Data<SingleGrid>, owner: string): Helpers => ({
  async field(choice, needs) {
    const { grid } = input;
    const chosen = chooseField(input, choice, { ...needs, owner });
    const { association, components } = chosen.field;
    const count = countOn(grid, association);
    return {
      ...chosen.field,
      column: await scalarsOf(compute, chosen),
      components: chosen.component === undefined ? components : 1,
      count,
      shape: isStructured(grid) ? (association === 'cell' ? cellDimensionsOf(grid) : grid.dimensions) : [count],
    };
  },
  points: () => pointsAt(compute, input.grid),
});

function fieldsIn(
  grid: SingleGrid,
  association: 'point' | 'cell',
  columns: Made['pointData'] = {},
  owner: string,
): Field[] {
  const count = countOn(grid, association);
  return Object.entries(columns).map(([name, column], at) => {
    if (!(column instanceof Column))
      throw new TypeError(
        `${owner}: '${name}' must be a column from compute.allocate(), or from compute.copyOf(array).`,
      );
    const components = Math.max(Math.floor(column.length / count) || 1, 1);
    const role = at > 0 ? undefined : components === 1 ? 'scalars' : components === 3 ? 'vectors' : undefined;
    return { name, association, components, column, role };
  });
}

async function verticesAt(
  compute: Compute,
  data: Data<SingleGrid>,
  ids: Column<'int32'>,
  owner: string,
): Promise<Data> {
  if (!(ids instanceof Column) || ids.type !== 'int32')
    throw new TypeError(`${owner}: 'pointIds' must be an int32 column, such as primitives.compact gives.`);
  const [[low, high]] = await extremes(compute, ids);
  if (low < 0 || high >= pointCountOf(data.grid))
    throw new RangeError(
      `${owner}: 'pointIds' runs from ${low} to ${high}, and there are ${pointCountOf(data.grid)} points.`,
    );
  const vertices = { count: ids.length, size: 1, connectivity: (await countUp(compute, ids.length)).as('uint32') };
  const grid = { kind: 'polydata', points: await pointsAt(compute, data.grid, ids), vertices } as const;
  const isKept = ({ association }: { association: string }) => association !== 'cell';
  return dataOn(
    compute,
    { ...data, fields: data.fields.filter(isKept), texts: data.texts?.filter(isKept) },
    { grid, pointIds: ids },
  );
}

/** Built-in filters trust the lengths of columns, so they are checked here. */
export async function resultOf(
  compute: Compute,
  input: Data<SingleGrid>,
  made: Made | Data,
  owner: string,
): Promise<Data> {
  if (made && 'grid' in made && Array.isArray(made.fields)) {
    for (const { grid, fields } of leavesOf(made)) checkedData(grid, fields);
    return made;
  }
  const { pointData, cellData, pointIds, notes, ...rest } = (made ?? {}) as Made;
  if (Object.keys(rest).length > 0 || !(pointData ?? cellData ?? pointIds))
    throw new TypeError(`${owner}: run must return { pointData, cellData, pointIds, notes }, or { grid, fields }.`);
  const added = [...fieldsIn(input.grid, 'point', pointData, owner), ...fieldsIn(input.grid, 'cell', cellData, owner)];
  checkedData(input.grid, added);
  const data = { ...input, fields: withFields(input.fields, ...added) };
  return { ...(pointIds ? await verticesAt(compute, data, pointIds, owner) : data), notes };
}
