// The fields of a state: those that it stores, and those that are derived from it.
import type { Data, Field } from '../data/data.ts';
import { product } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { componentsWritten } from '../worklet/tuples.ts';
import { deriving } from './cell.ts';
import { planeOf } from './domain.ts';
import type { Moment, State } from './moment.ts';

export const MASK_FIELD = 'mask';

export const fieldNamesOf = ({ stage, derived }: Moment): string[] => [...stage.domain.names, ...Object.keys(derived)];

export async function fieldOf(compute: Compute, moment: Moment, state: State, name: string): Promise<Field> {
  const { stage, derived, parameters } = moment;
  const { domain } = stage;
  const stored = domain.names.indexOf(name);
  if (stored >= 0) {
    const role = stored === 0 ? 'scalars' : undefined;
    return { name, association: 'point', components: 1, column: planeOf(domain, state.column, stored), role };
  }
  if (!Object.hasOwn(derived, name))
    throw new TypeError(`The simulation has no field '${name}'. It has: ${fieldNamesOf(moment).join(', ')}.`);
  const previous = moment.before(state);
  const [worklet, args] = deriving({
    domain,
    mask: stage.mask,
    rule: derived[name],
    parameters,
    state: state.column,
    otherState: previous.column,
    elapsed: Math.max(state.step - previous.step, 1),
  });
  const components = componentsWritten(worklet, { ...args, result: compute.allocate('float32', 0) } as never, 'result');
  const column = compute.allocate('float32', components * product(domain.grid.dimensions));
  await compute.map(worklet, domain.grid.dimensions, { ...args, result: column } as never);
  return { name, association: 'point', components, column };
}

/** An image that shares the state's memory. */
export async function dataOf(
  compute: Compute,
  moment: Moment,
  state: State,
  names = fieldNamesOf(moment),
): Promise<Data> {
  const { domain, mask } = moment.stage;
  const fields: Field[] = [];
  for (const name of names) fields.push(await fieldOf(compute, moment, state, name));
  if (mask) fields.push({ name: MASK_FIELD, association: 'point', components: 1, column: mask, categorical: true });
  return { grid: domain.grid, fields, time: state.step };
}
