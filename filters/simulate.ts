// Makes a simulation from a model.
import { type Data, hold } from './data/data.ts';
import { product } from './data/grids.ts';
import { withDevice } from './device/choose.ts';
import { Scope } from './device/scope.ts';
import { lend, progressOf } from './execute/evaluate.ts';
import { callNode, planOf } from './graph/node.ts';
import { isSource, NODE } from './graph/parameters.ts';
import type { SourcePlugin } from './graph/plugin.ts';
import { read } from './io/read.ts';
import { Simulation } from './simulation.ts';
import { domainOf, gridFrom, gridLike, lengthOf, planeOf, refuseOthers } from './simulation/domain.ts';
import { Engine } from './simulation/engine.ts';
import { MASK_FIELD } from './simulation/fields.ts';
import { fill, type Filling } from './simulation/initial.ts';
import type { Initial, Loaded, Model } from './simulation/model.ts';
import { checkCount } from './simulation/parameters.ts';
import { unboundedField } from './simulation/stepper.ts';
import { swap } from './simulation/swap.ts';
import { RecentlyUsed } from './worklet/recently-used.ts';
import { isPlainData } from './worklet/source.ts';

// oxfmt-ignore
const MEMBERS = [
  'grid', 'fields', 'parameters', 'step', 'derived', 'walls', 'mask', 'stepsPerFrame', 'historyLength', 'historyBytes',
];
/** `auto` weighs the devices for a run of this many steps. */
const TYPICAL_STEPS = 10_000;

async function fillingOf(owner: string, initial: Initial, holder: Scope): Promise<Filling> {
  if (Number.isFinite(initial) || typeof initial === 'function') return initial as Filling;
  const { from, ...loaded } = (isSource(initial) ? { from: initial } : Object(initial)) as Loaded;
  if (typeof from !== 'string' && !isSource(from)) {
    throw new TypeError(
      `simulate: ${owner} must be a finite number, a function of x, y and z, a dataset, or { from, field, scale, bias }.`,
    );
  }
  refuseOthers(`simulate: ${owner}`, loaded, ['from', 'field', 'scale', 'bias']);
  const node = typeof from === 'string' ? callNode(read as unknown as SourcePlugin, [from]) : from[NODE];
  return { ...loaded, data: await lend(planOf(node), {}, {}, (data): Data => (hold(data, holder), data)) };
}

async function engineFor(model: Model, holder: Scope): Promise<Engine> {
  const { fields, walls = 'periodic', stepsPerFrame = 10, historyLength = 256, historyBytes = 2 ** 28 } = model;
  const names = isPlainData(fields) && !Array.isArray(fields) ? Object.keys(fields) : [];
  if (names.length === 0) throw new TypeError("simulate needs 'fields': an object with each field's initial value.");
  if (model.mask !== undefined && names.includes(MASK_FIELD))
    throw new TypeError(`simulate: the name '${MASK_FIELD}' is taken by the mask.`);
  checkCount('historyLength', historyLength, 2);
  if (!(historyBytes >= 0)) throw new RangeError(`historyBytes must be a number of bytes, not ${historyBytes}.`);

  const fillings: Filling[] = [];
  for (const name of names) fillings.push(await fillingOf(`the field '${name}'`, fields[name], holder));
  const masking = model.mask === undefined ? undefined : await fillingOf("'mask'", model.mask, holder);
  const [loaded] = [...fillings, masking].filter((filling) => typeof filling === 'object');
  const domain = domainOf(model.grid ? gridFrom(model.grid) : gridLike(loaded?.data.grid), names, walls);
  const length = lengthOf(domain);
  const capacity = Math.min(historyLength, Math.max(Math.floor(historyBytes / (4 * length)), 2));

  const workload = { columns: [], nanoseconds: 0.3 * length * TYPICAL_STEPS };
  return withDevice(workload, progressOf('simulate', {}), async (compute) => {
    const state = compute.allocate('float32', length);
    for (const [field, name] of names.entries())
      await fill(compute, domain.grid, planeOf(domain, state, field), fillings[field], name);
    const unbounded = await unboundedField(compute, domain, state);
    if (unbounded) throw new RangeError(`simulate: the initial values of '${unbounded}' are not all finite.`);
    const mask = masking === undefined ? undefined : compute.allocate('float32', product(domain.grid.dimensions));
    if (mask) await fill(compute, domain.grid, mask, masking!);
    return new Engine(
      { domain, device: compute.device, mask, samples: new RecentlyUsed(32) },
      state,
      capacity,
      stepsPerFrame,
    );
  });
}

/**
 * Starts a simulation on a 2D or 3D grid. `step` is compiled, like a worklet, and gives a cell's next values.
 *
 * @example
 * const plate = await simulate({
 *   grid: [128, 128],
 *   fields: { T: (x, y) => Math.hypot(x - 64, y - 64) < 10 },
 *   parameters: { alpha: 0.1 },
 *   step: ({ T }, { alpha }, { laplacian }) => ({ T: T + alpha * laplacian.T }),
 * });
 * await plate.run(1000);
 */
export async function simulate<Name extends string>(given: Model<Name>): Promise<Simulation<Name>> {
  const model = given as Model;
  if (typeof model?.step !== 'function')
    throw new TypeError('simulate takes a model, such as models.grayScott(), or { grid, fields, parameters, step }.');
  refuseOthers('A model', model, MEMBERS);
  const holder = new Scope();
  try {
    const engine = await engineFor(model, holder);
    await swap(engine, model);
    return new Simulation(engine);
  } finally {
    holder.release();
  }
}
