'use worklets';
// Takes steps, and finds where they blow up.
import { product } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { type Repeat, repeated } from '../device/repeat.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { floatBits } from '../worklet/intrinsics.ts';
import { type Application, stepping } from './cell.ts';
import { type Domain, lengthOf } from './domain.ts';
import type { State } from './moment.ts';

export class BlowUpError extends Error {
  override name = 'BlowUpError';
  readonly step: number;
  readonly field: string;

  constructor(step: number, field: string) {
    super(
      `The simulation blew up at step ${step}: '${field}' is no longer finite. It is paused at step ${step - 1}. Try a smaller time step, from an earlier state.`,
    );
    this.step = step;
    this.field = field;
  }
}

/** A float's exponent, which is all ones for infinity and NaN. */
const EXPONENT = 0x7f800000;
const FOLD = 16;

/** Each item takes values that are far apart, so that neighbouring items can share SIMD loads. */
const foldExponents = trustedWorklet(
  { state: 'gather', exponents: 'element', pitch: 'number', cells: 'number', width: 'number' },
  ({ state, exponents, pitch, cells, width }, i, { x, y }) => {
    let greatest = 0;
    for (let k = 0; k < FOLD; k++)
      greatest = Math.max(greatest, floatBits(state[x + (y * pitch + Math.min(k * width, cells - width))]) & EXPONENT);
    exponents[i] = greatest;
  },
);

const flagFields = trustedWorklet({ exponents: 'element', flags: 'scatter' }, ({ exponents, flags }, i, { y }) => {
  if (exponents[i] === EXPONENT) flags[y] = 1;
});

/** The first field that has a value that is not finite. */
export async function unboundedField(compute: Compute, domain: Domain, state: Column): Promise<string | undefined> {
  const { names, pitch } = domain;
  const cells = product(domain.grid.dimensions);
  // Values that are a power of two apart would fight over the same cache sets.
  const width = Math.min(Math.ceil(cells / FOLD) + 80, cells);
  const [exponents, flags] = [compute.allocate('int32', width * names.length), compute.zeros('int32', names.length)];
  await compute.map(foldExponents, [width, names.length], { state, exponents, pitch, cells, width });
  await compute.map(flagFields, [width, names.length], { exponents, flags });
  const field = names[(await flags.read()).indexOf(1)];
  compute.drop(exponents, flags);
  return field;
}

/** One rule with one set of parameters. `compute` holds the states that it makes. */
export class Stepper {
  readonly #compute: Compute;
  readonly #domain: Domain;
  readonly #spare: Column;
  readonly #repeat: Repeat;

  constructor(compute: Compute, application: Omit<Application, 'otherState'>) {
    const { domain, state } = application;
    this.#compute = compute;
    this.#domain = domain;
    this.#spare = compute.allocate('float32', lengthOf(domain));
    const [worklet, args] = stepping({ ...application, otherState: this.#spare });
    this.#repeat = repeated(compute, worklet, domain.grid.dimensions, args as never, [state, this.#spare]);
  }

  async after(from: State, steps: number, isFrame = false): Promise<State> {
    const column = this.#compute.allocate('float32', lengthOf(this.#domain));
    await this.#repeat(steps, from.column, this.#spare, column);
    return { step: from.step + steps, column, isFrame };
  }

  unboundedField({ column }: State): Promise<string | undefined> {
    return unboundedField(this.#compute, this.#domain, column);
  }

  /** The last finite state between one that is finite and one that is not. Steps repeat exactly, so it bisects. */
  async lastFinite(finite: State, blown: State): Promise<[State, BlowUpError]> {
    while (blown.step > finite.step + 1) {
      const middle = await this.after(finite, (blown.step - finite.step) >> 1);
      if (await this.unboundedField(middle)) blown = middle;
      else finite = middle;
    }
    return [finite, new BlowUpError(blown.step, (await this.unboundedField(blown))!)];
  }
}
