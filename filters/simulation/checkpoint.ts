// A checkpoint is an image of the fields, with the step and the parameters as text beside them.
import type { Data } from '../data/data.ts';
import type { Compute } from '../device/compute.ts';
import { copy } from '../device/primitives/copy.ts';
import { lengthOf, planeOf } from './domain.ts';
import type { Engine } from './engine.ts';
import { dataOf } from './fields.ts';
import type { Moment } from './moment.ts';
import { checkCount } from './parameters.ts';
import { unboundedField } from './stepper.ts';

const CHECKPOINT_FORMAT = 1;
const NAME = 'isofluxCheckpoint';

interface Header {
  readonly format: number;
  readonly step: number;
  readonly parameters: Readonly<Record<string, unknown>>;
}

export async function checkpointOf(compute: Compute, moment: Moment): Promise<Data> {
  const { current, parameters, stage } = moment;
  const header: Header = { format: CHECKPOINT_FORMAT, step: current.step, parameters };
  const data = await dataOf(compute, moment, current, [...stage.domain.names]);
  return { ...data, texts: [{ name: NAME, association: 'dataset', components: 1, values: [JSON.stringify(header)] }] };
}

/** Changes nothing unless all of the checkpoint fits. */
export async function restore(compute: Compute, engine: Engine, { grid, fields, texts }: Data): Promise<void> {
  const text = texts?.find(({ name }) => name === NAME)?.values[0];
  if (text === undefined) throw new Error("It is not a checkpoint. To start from a dataset, give it in 'fields'.");
  const { format, step, parameters } = JSON.parse(text) as Header;
  if (format !== CHECKPOINT_FORMAT)
    throw new Error(`It has format ${format}, and this version of Isoflux reads format ${CHECKPOINT_FORMAT}.`);
  checkCount('Its step', step, 0);

  const { domain } = engine.stage;
  const [theirs, ours] = [grid.kind === 'image' ? grid.dimensions : [], domain.grid.dimensions].map((sizes) =>
    sizes.join(' × '),
  );
  if (theirs !== ours) throw new Error(`It has ${theirs} points, and the simulation has ${ours}.`);
  const column = compute.allocate('float32', lengthOf(domain));
  for (const [at, name] of domain.names.entries()) {
    const to = planeOf(domain, column, at);
    const from = fields.find((field) => field.name === name)?.column;
    if (from?.length !== to.length || from.type !== to.type) throw new Error(`It has no float32 field '${name}'.`);
    await copy(compute, from, to);
  }
  const unbounded = await unboundedField(compute, domain, column);
  if (unbounded) throw new Error(`Its field '${unbounded}' is not finite.`);
  const stray = Object.keys(parameters).find((name) => !Object.hasOwn(engine.parameters, name));
  if (stray !== undefined) throw new Error(`It has the parameter '${stray}', and the model has none of that name.`);

  const setAll = (values: Header['parameters']) =>
    Object.entries(values).forEach(([name, value]) => (engine.parameters[name].value = value));
  const before = engine.now.parameters;
  try {
    setAll(parameters);
  } catch (error) {
    setAll(before);
    throw error;
  }
  engine.publish({ states: [{ step, column, isFrame: true }], index: 0 });
}
