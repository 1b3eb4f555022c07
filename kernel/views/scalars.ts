// One number for each point or cell of a field, on the host, across the blocks of a dataset.
import { leavesOf, type Data, type Field } from '../../filters/data/data.ts';
import type { FieldChoice } from '../../filters/scene/options.ts';
import { withUnits } from '../display/text.ts';

export interface ScalarSource {
  field: Field;
  /** Default: the only one, or else the magnitude. */
  component?: number;
}

export interface Scalars {
  count: number;
  /** A 64-bit integer stays a bigint. */
  exact(id: number): number | bigint;
}

export function findScalars(data: Data, choice: FieldChoice): ScalarSource {
  const { name, association, component = 'magnitude' } = typeof choice === 'string' ? { name: choice } : choice;
  const fields = leavesOf(data).flatMap((leaf) => leaf.fields.filter((field) => field.association !== 'dataset'));
  const named = fields.filter(
    (field) => field.name === name && field.association === (association ?? field.association),
  );
  const field = named.find((candidate) => candidate.association === 'point') ?? named[0];
  if (!field) {
    const choices = [...new Set(fields.map((other) => `'${other.name}' (${other.association})`))].join(', ') || 'none';
    throw new Error(`The data has no ${association ? `${association} ` : ''}field '${name}'. Its fields: ${choices}.`);
  }
  if (component === 'magnitude') return { field };
  if (Number.isInteger(component) && component >= 0 && component < field.components) return { field, component };
  throw new RangeError(`'${name}' has components 0 to ${field.components - 1} and 'magnitude', not ${component}.`);
}

/** The values last while `data` is held. A block that lacks the field is left out. */
export async function readScalars(data: Data, { field, component }: ScalarSource) {
  const { name, association, components } = field;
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
    const offset = component ?? 0;
    const exact =
      components > 1 && component === undefined ? magnitude : (id: number) => values[id * components + offset];
    byLeaf.set(leaf, { count: values.length / components, exact });
  }
  const part = component === undefined ? 'magnitude' : (field.componentNames?.[component] ?? component);
  return { title: withUnits({ name: components > 1 ? `${name} ${part}` : name, units: field.units }), byLeaf };
}

/** Of the finite values, or only of those above 0. */
export function rangeOf(blocks: Scalars[], positive: boolean): [number | bigint, number | bigint] | undefined {
  const floor = positive ? 0 : -Infinity;
  let low: number | bigint = Infinity;
  let high: number | bigint = -Infinity;
  for (const { count, exact } of blocks) {
    for (let id = 0; id < count; id++) {
      const value = exact(id);
      if (value < low && value > floor) low = value;
      if (value > high && value > floor && value < Infinity) high = value;
    }
  }
  return low <= high ? [low, high] : undefined;
}
