// The parameters that the flow filters share.
import type { Data } from '../data/data.ts';
import { type Triple, triple } from '../data/grids.ts';
import { finiteNumbers, isSource, parameter, parameterKind } from '../graph/parameters.ts';
import type { Source } from '../graph/node.ts';
import type { ValuesOf } from '../graph/plugin.ts';
import { MAX_STEPS } from './integrator/particles.ts';
import { AXES, type Periods } from './sampler/lattice.ts';
import type { VelocityChoice } from './sampler/velocity.ts';

export type SeedsGiven = Source | ArrayLike<number> | readonly ArrayLike<number>[];

export const seedsParameter = parameterKind<SeedsGiven, Data | Float32Array | Float64Array>(
  'dataset',
  'a Dataset, one of `seeds`, or x, y and z of each point',
  (given) => {
    if (isSource(given)) return given as unknown as Data;
    if (Array.isArray(given)) {
      const numbers = given.every((point) => finiteNumbers(point, 3))
        ? given.flatMap((point) => Array.from<number>(point))
        : finiteNumbers(given);
      return numbers && numbers.length % 3 === 0 ? Float64Array.from(numbers) : undefined;
    }
    if (!ArrayBuffer.isView(given) || (given as Float32Array).length % 3 !== 0) return undefined;
    const values = given as Float32Array;
    return values[Symbol.toStringTag].startsWith('Float') ? values : Float64Array.from(values, Number);
  },
)('Where particles start.');

const anyField = parameter.field('');

const velocityParameter = parameterKind<VelocityChoice>(
  'field',
  "a vector field's name, or the names of two or three scalar fields",
  (given) => {
    if (!Array.isArray(given)) return anyField.parse(given as string);
    const fits =
      (given.length === 2 || given.length === 3) && given.every((part: string) => anyField.parse(part) !== undefined);
    return fits ? given : undefined;
  },
);

const periodsParameter = parameterKind<string | Periods, Periods>(
  'periods',
  "axes such as 'xy', or periods such as { x: 360 }",
  (given) => {
    const entries =
      typeof given === 'string' ? given.split('').map((axis) => [axis, true]) : Object.entries(given ?? {});
    const isPeriod = (period: unknown) => period === true || (Number.isFinite(period) && (period as number) > 0);
    const fits =
      entries.length > 0 && entries.every(([axis, period]) => AXES.includes(axis as 'x') && isPeriod(period));
    return fits ? (Object.fromEntries(entries) as Periods) : undefined;
  },
);

const stepsParameter = parameterKind<number>('integer', `a whole number from 0 to ${MAX_STEPS}`, (given) =>
  Number.isInteger(given) && (given as number) >= 0 && (given as number) <= MAX_STEPS ? (given as number) : undefined,
);

export const directionParameter = parameterKind<'x' | 'y' | 'z' | ArrayLike<number>, Triple>(
  'vector',
  "'x', 'y', 'z' or [x, y, z], not all 0",
  (given) => {
    const numbers = typeof given === 'string' ? triple((axis) => +(given === 'xyz'[axis])) : finiteNumbers(given, 3);
    const length = Math.hypot(...(numbers ?? []));
    return length > 0 ? triple((axis) => numbers![axis] / length) : undefined;
  },
);

const optional = { optional: true } as const;

/** How particles move. */
export const motion = {
  field: velocityParameter('The velocity. Default: the only vector field, or the one that the file marks.', optional),
  periodic: periodsParameter(
    "Axes whose last point repeats the first, as 'xy', or each one's period, as { x: 360 }.",
    optional,
  ),
  direction: parameter.choice('forward', 'backward')('Which way in time.', { default: 'forward' }),
  method: parameter.choice(
    'euler',
    'rk4',
    'rk45',
  )("Default: 'rk4' with 'dt', and otherwise the adaptive 'rk45'.", optional),
  dt: parameter.positive("The step in time. With 'rk45' it is the longest step.", optional),
  cellsPerStep: parameter.positive("Without 'dt', how many cells a step crosses at most.", { default: 0.5 }),
  tolerance: parameter.positive("The error that a step of 'rk45' may have, in cells.", { default: 1e-4 }),
};

/** When they stop. */
export const limits = {
  steps: stepsParameter('The most steps. Default: 2,000, or a million where there is another limit.', optional),
  time: parameter.positive('The longest time.', optional),
  length: parameter.positive('The longest path.', optional),
};

export const terminalSpeed = parameter.number('A particle that is this slow stops.', { default: 0 });
export const wrap = parameter.boolean('Brings positions back within periodic axes.', { default: true });
export const start = parameter.number(
  "In the series' units. Default: its first time, or going backward its last.",
  optional,
);

export const refused = {
  maxSteps: "Use 'steps'.",
  maxTime: "Use 'time'.",
  maxLength: "Use 'length'.",
  stepSize: "Use 'dt' for a step in time, or 'cellsPerStep'.",
  vectors: "Use 'field'.",
};

export type Options = ValuesOf<typeof motion> &
  Partial<ValuesOf<typeof limits & { terminalSpeed: typeof terminalSpeed; start: typeof start }>>;
