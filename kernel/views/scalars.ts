// One number for each point or cell of a field, on the host, across the blocks of a dataset.
import { leavesOf, type Data } from '../../filters/data/data.ts';
import { chooseField, type ChosenField, type FieldChoice } from '../../filters/data/fields.ts';
import { rangeAcross } from '../../filters/data/read-out.ts';
import { withUnits } from '../display/text.ts';

export interface Scalars {
  count: number;
  /** A 64-bit integer stays a bigint. */
  exact: (id: number) => number | bigint;
}

type Ends = [low: number | bigint, high: number | bigint];

export function findScalars(data: Data, choice: FieldChoice, owner: string): ChosenField {
  const all = leavesOf(data).flatMap((leaf) => leaf.fields);
  const distinct = new Map(all.map((field) => [`${field.association} ${field.name}`, field]));
  return chooseField({ ...data, fields: [...distinct.values()] }, choice, { owner });
}

const componentOf = ({ field, component }: ChosenField) =>
  component ?? (field.components > 1 ? 'magnitude' : undefined);

/** The values last while `data` is held. A vector gives its magnitude, and a block that lacks the field is left out. */
export async function readScalars(data: Data, chosen: ChosenField) {
  const { name, association, components, componentNames, units } = chosen.field;
  const component = componentOf(chosen);
  const byLeaf = new Map<Data, Scalars>();
  for (const leaf of leavesOf(data)) {
    const own = leaf.fields.find((other) => other.name === name && other.association === association);
    if (own?.components !== components) continue;
    const values = await own.column.read();
    const magnitude = (id: number) => {
      let sum = 0;
      for (let at = id * components; at < (id + 1) * components; at++) sum += Number(values[at]) ** 2;
      return Math.sqrt(sum);
    };
    const exact = component === 'magnitude' ? magnitude : (id: number) => values[id * components + (component ?? 0)];
    byLeaf.set(leaf, { count: values.length / components, exact });
  }
  const part = typeof component === 'number' ? (componentNames?.[component] ?? component) : component;
  return { title: withUnits({ name: part === undefined ? name : `${name} ${part}`, units }), byLeaf };
}

/** Of the finite values, or only of those above 0. Exact for 64-bit integers. */
export async function finiteRangeOf(data: Data, chosen: ChosenField, positive = false): Promise<Ends | undefined> {
  const { name, association, column } = chosen.field;
  const floor = positive ? 0 : -Infinity;
  const quick = await rangeAcross(data, { name, association: association as 'point', component: componentOf(chosen) });
  const isExact = !column.type.includes('int64') || quick.every(Number.isSafeInteger);
  if (quick[0] > floor && quick[1] < Infinity && isExact) return [...quick];

  let [low, high]: Ends = [Infinity, -Infinity];
  for (const { count, exact } of (await readScalars(data, chosen)).byLeaf.values()) {
    for (let id = 0; id < count; id++) {
      const value = exact(id);
      if (value < low && value > floor) low = value;
      if (value > high && value > floor && value < Infinity) high = value;
    }
  }
  return low <= high ? [low, high] : undefined;
}
