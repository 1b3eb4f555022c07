// Starts pipelines from a simulation. Each run of one sees a single moment, however far the simulation gets meanwhile.
import { type Data, hold } from '../data/data.ts';
import type { ImageGrid, Triple } from '../data/grids.ts';
import { Compute } from '../device/compute.ts';
import { whenUnreachable } from '../device/handles.ts';
import { Scope } from '../device/scope.ts';
import { Control } from '../graph/control.ts';
import { callNode, type CallNode } from '../graph/node.ts';
import { parameter, parameterKind, type Parameters } from '../graph/parameters.ts';
import { type Request, source, type ValuesOf } from '../graph/plugin.ts';
import { dataOf } from './fields.ts';
import { cutOf, historyOf } from './history.ts';
import type { Moment } from './moment.ts';
import { pathFrom } from './sampling.ts';

export interface Reading<P extends Parameters> {
  readonly name: string;
  readonly parameters: P;
  read(compute: Compute, moment: Moment, parameters: ValuesOf<P>, request: Request): Promise<Data>;
}

const momentParameter = parameterKind<Moment, { moment: Moment }>('moment', 'a moment', (moment) => ({
  moment: moment as Moment,
}))('The simulation as it was when the pipeline started.');

export function nodeFor<P extends Parameters>(clock: Control<Moment>, reading: Reading<P>, options: unknown): CallNode {
  const plugin = source({
    name: reading.name,
    doc: 'Reads a simulation.',
    parameters: { at: momentParameter, ...(reading.parameters as object) },
    positional: ['at'],
    hold({ at }, scope) {
      // `save` makes its plan a little before it starts, and that moment may have gone.
      (at.moment = clock.value).holdIn(scope);
    },
    async run({ compute: outer, parameters, request }) {
      const { moment } = parameters.at;
      const compute = new Compute(moment.stage.device, outer);
      try {
        const data = await reading.read(compute, moment, parameters as unknown as ValuesOf<P>, request);
        await compute.finish();
        hold(data, outer);
        return { ...data, device: compute.deviceName };
      } finally {
        compute.release();
      }
    },
  });
  return callNode(plugin as never, [clock, options]);
}

/** A clock that stays at one moment, and holds it for as long as something depends on it. */
export function stoppedAt(moment: Moment): Control<Moment> {
  const [clock, scope] = [new Control({ kind: 'clock' }, moment, () => moment), new Scope()];
  moment.holdIn(scope);
  whenUnreachable(clock, scope.release.bind(scope));
  return clock;
}

const reading = <P extends Parameters>(described: Reading<P>): Reading<P> => described;

export const stateReading = reading({
  name: 'state',
  parameters: {},
  read: (compute, moment) => dataOf(compute, moment, moment.current),
});

export const seriesReading = reading({
  name: 'series',
  parameters: {},
  async read(compute, moment, _, { time = -Infinity }) {
    const states = moment.states.slice(0, moment.index + 1);
    const state = states.findLast(({ step }) => step <= time) ?? states[0];
    return { ...(await dataOf(compute, moment, state)), times: states.map(({ step }) => step) };
  },
});

const historyParameters = {
  fields: parameterKind<string | readonly string[], string[]>('names', 'a name or a list of names', (given) => {
    const names = [given].flat();
    return names.length > 0 && names.every((name) => typeof name === 'string') ? [...new Set(names)] : undefined;
  })('Stored or derived. Default: the stored ones.', { optional: true }),
  timeScale: parameter.positive('The length that a step has along the axis of time.', { default: 1 }),
};

export const historyReading = reading({
  name: 'history',
  parameters: historyParameters,
  read: (compute, moment, { fields, timeScale }) =>
    historyOf(compute, moment, fields ?? moment.stage.domain.names, timeScale),
});

export const cutReading = (grid: ImageGrid) =>
  reading({
    name: 'cut',
    parameters: {
      path: parameterKind<unknown, Triple[]>('path', 'a list of two positions or more', (given) =>
        Array.isArray(given) && typeof given[1] === 'object' ? pathFrom('cut', grid, given) : undefined,
      )('The corners of the polyline.'),
      standing: parameter.boolean('Stands it on the grid.', { default: false }),
      ...historyParameters,
    },
    read: (compute, moment, { fields, ...cut }) =>
      cutOf(compute, moment, { ...cut, names: fields ?? moment.stage.domain.names }),
  });
