'use worklets';
// Gaussian blur, one axis at a time.
import type { Data } from '../data/data.ts';
import { chooseField } from '../data/fields.ts';
import { cellDimensionsOf, isStructured, type StructuredGrid, type Triple, triple } from '../data/grids.ts';
import { isOnSphere, seamOf, ticksOf } from '../data/metric.ts';
import { floatTable, floatTypeFor } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { copy } from '../device/primitives/copy.ts';
import { pack } from '../device/primitives/pack.ts';
import { finiteNumbers, parameter, parameterKind } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { stencil, trustedWorklet, uniform } from '../worklet/define.ts';
import { isFloatType } from '../worklet/element-types.ts';
import { clamp, constant, neighbor, real } from '../worklet/intrinsics.ts';
import { computingOn, refuseLabels } from './choices.ts';
import { masked, maskOf } from './visible.ts';

/** The components of a point count as neighbours along x, so a step is `spacing` items. */
interface Line {
  readonly axis: number;
  readonly length: number;
  readonly spacing: number;
}

/** Up to this radius the sum is unrolled, and runs four items at a time. */
const UNROLLED = 24;

const blurNear = trustedWorklet(
  { values: stencil(2 ** 16), result: 'element', norms: 'gather', line: uniform<Line>(), taps: uniform<number[][]>() },
  ({ values, result, norms, line, taps }, i, at) => {
    const axis = constant(line.axis);
    const index = [at.x, at.y, at.z][axis];
    const valueAt = (step: number) =>
      real(neighbor(values, axis === 0 ? step : 0, axis === 1 ? step : 0, axis === 2 ? step : 0));
    let total = valueAt(0);
    for (const [step, weight] of taps) {
      total += (index >= step ? weight : 0) * valueAt(-constant(step));
      total += (index < line.length - step ? weight : 0) * valueAt(constant(step));
    }
    result[i] = total * norms[index];
  },
);

const blurFar = trustedWorklet(
  {
    values: 'gather',
    result: 'element',
    norms: 'gather',
    weights: 'gather',
    line: uniform<Line>(),
    stride: 'number',
    wraps: 'boolean',
  },
  ({ values, result, norms, weights, line, stride, wraps }, i, at) => {
    const index = [at.x, at.y, at.z][constant(line.axis)];
    let total = real(values[i]);
    for (let tap = 1; tap < weights.length; tap++) {
      for (const other of [index - tap * line.spacing, index + tap * line.spacing]) {
        const within = wraps ? ((other % line.length) + line.length) % line.length : clamp(other, 0, line.length - 1);
        if (wraps || within === other) total += weights[tap] * values[i + (within - index) * stride];
      }
    }
    result[i] = total * norms[index];
  },
);

interface Kernel {
  readonly shape: Triple;
  readonly components: number;
  readonly sigma: Triple;
  readonly truncate: number;
  readonly wraps: boolean;
}

async function blurAlong(compute: Compute, values: Column, kernel: Kernel, axis: number): Promise<Column> {
  const { shape, sigma } = kernel;
  const [spacing, wraps] = axis === 0 ? [kernel.components, kernel.wraps] : [1, false];
  const line = { axis, length: shape[axis], spacing };
  const points = line.length / spacing;
  const radius = Math.min(Math.round(kernel.truncate * sigma[axis]), wraps ? 4 * points : points - 1);
  const weights = Array.from({ length: radius + 1 }, (_, tap) => Math.exp(-0.5 * (tap / sigma[axis]) ** 2));
  let side = -1;
  const sides = weights.map((weight) => (side += weight));
  const normAt = (point: number) =>
    1 /
    (1 +
      sides[wraps ? radius : Math.min(point, radius)] +
      sides[wraps ? radius : Math.min(points - 1 - point, radius)]);

  const result = compute.allocate(floatTypeFor(values), values.length);
  const norms = floatTable(
    compute,
    result.type,
    Array.from({ length: line.length }, (_, at) => normAt(Math.floor(at / spacing))),
  );
  if (radius <= UNROLLED && !wraps) {
    const taps = weights.map((weight, tap) => [tap * spacing, weight]).slice(1);
    await compute.map(blurNear, shape, { values, result, norms, line, taps });
  } else {
    const stride = [1, shape[0], shape[0] * shape[1]][axis];
    await compute.map(blurFar, shape, {
      values,
      result,
      norms,
      weights: floatTable(compute, result.type, weights),
      line,
      stride,
      wraps,
    });
  }
  return result;
}

async function blurAll(compute: Compute, given: Column, kernel: Kernel): Promise<Column> {
  let values = given;
  for (const axis of [0, 1, 2]) {
    if (kernel.sigma[axis] === 0 || kernel.shape[axis] === 1) continue;
    const before = values;
    values = await blurAlong(compute, values, kernel, axis);
    if (before !== given) compute.drop(before);
  }
  if (values === given) await copy(compute, given, (values = compute.allocate(floatTypeFor(given), given.length)));
  return values;
}

const splitValid = trustedWorklet(
  { values: 'element', filled: 'element', valid: 'element' },
  ({ values, filled, valid }, i) => {
    filled[i] = isNaN(values[i]) ? 0 : values[i];
    valid[i] = isNaN(values[i]) ? 0 : 1;
  },
);

const renormalise = trustedWorklet(
  { values: 'element', sums: 'element', weights: 'element' },
  ({ values, sums, weights }, i) => {
    sums[i] = isNaN(values[i]) ? values[i] : sums[i] / weights[i];
  },
);

async function holdsNaN(compute: Compute, values: Column): Promise<boolean> {
  if (!isFloatType(values.type)) return false;
  const metNaN = compute.zeros('int32', 1);
  compute.drop(await pack(compute, values, 0, { metNaN }));
  return (await metNaN.read())[0] !== 0;
}

const sigmaParameter = parameterKind<number | ArrayLike<number>, Triple>(
  'numbers',
  'a number that is 0 or more, or one for each axis',
  (given) => {
    const widths = finiteNumbers(typeof given === 'number' ? [given, given, given] : given);
    const fits = widths && widths.length >= 2 && widths.length <= 3 && widths.every((width) => width >= 0);
    return fits ? triple((axis) => widths[axis] ?? 0) : undefined;
  },
);

/**
 * Smooths a field of a structured grid with a Gaussian. At walls and beside NaN the weights that remain add up to 1.
 *
 * @example
 * const skull = head.blur(1).contour(1150);
 */
export const blur = blockFilter({
  name: 'blur',
  doc: 'Smooths a field of a structured grid with a Gaussian.',
  positional: ['sigma'],
  parameters: {
    sigma: sigmaParameter('The standard deviation in grid steps, for all axes or for each.', { default: 1 }),
    field: parameter.field('Default: the only field, or the scalars that the file marks.', { optional: true }),
    truncate: parameter.positive('How many standard deviations the kernel reaches.', { default: 3 }),
  },
  reach: 'local',
  request: (request, { sigma, truncate }) =>
    request.region ? { ...request, ghosts: request.ghosts + Math.round(truncate * Math.max(...sigma)) } : request,
  workload: (input, { field, sigma }) =>
    computingOn(chooseField(input, field, { owner: 'blur' }).field, 1 + sigma[0] + sigma[1] + sigma[2]),

  async run(input, { compute, parameters: { sigma, field: choice, truncate } }) {
    const { grid } = input;
    if (!isStructured(grid))
      throw new TypeError(`blur takes a structured grid, not ${grid.kind}. Make one with .resample().`);
    const { field, component } = chooseField(input, choice, { owner: 'blur' });
    if (component !== undefined)
      throw new TypeError('blur takes a whole field. Take a part of one with .component() first.');
    refuseLabels(field, 'blur');
    const { components, association } = field;
    const [nx, ny, nz] = association === 'cell' ? cellDimensionsOf(grid) : grid.dimensions;
    const longitudes = isOnSphere(input) ? ticksOf(grid)?.[0] : undefined;
    const wraps =
      !!longitudes &&
      (association === 'cell'
        ? Math.abs(Math.abs(longitudes.at(-1)! - longitudes[0]) - 360) < 1e-3
        : seamOf(longitudes, 360) > 0);
    const kernel: Kernel = { shape: [components * nx, ny, nz], components, sigma, truncate, wraps };
    if (field.column.length === 0) return input;

    const values = await masked(
      compute,
      field.column,
      await maskOf(compute, input as Data<StructuredGrid>, association),
    );
    let column: Column;
    if (await holdsNaN(compute, values)) {
      const [filled, valid] = [
        compute.allocate(values.type, values.length),
        compute.allocate(values.type, values.length),
      ];
      await compute.map(splitValid, values.length, { values, filled, valid });
      column = await blurAll(compute, filled, kernel);
      compute.drop(filled);
      await compute.map(renormalise, values.length, {
        values,
        sums: column,
        weights: await blurAll(compute, valid, kernel),
      });
    } else column = await blurAll(compute, values, kernel);
    return {
      ...input,
      fields: input.fields.map((other) => (other === field ? { ...field, column } : other)),
      notes: [`Blur of '${field.name}'.`],
    };
  },
});
