'use worklets';
// The FFT of a field on an image, and its radial power spectrum.
import { affineOf, indexGradientsOf } from '../../data/affine.ts';
import { xyz } from '../../data/coordinates.ts';
import type { Data, Field } from '../../data/data.ts';
import { chooseField, labelOf } from '../../data/fields.ts';
import { cellDimensionsOf, type ImageGrid, product, type Triple, triple } from '../../data/grids.ts';
import { assertLengths, metricOf } from '../../data/metric.ts';
import { scalarsOf } from '../../data/scalars.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { partOf } from '../../field/blend.ts';
import { computingOn } from '../../field/choices.ts';
import { masked, maskOf } from '../../field/visible.ts';
import { analysis } from '../../graph/analysis.ts';
import { parameter } from '../../graph/parameters.ts';
import { blockFilter } from '../../graph/plugin.ts';
import { type Position, trustedWorklet, uniform } from '../../worklet/define.ts';
import { f32, i32, quotient } from '../../worklet/intrinsics.ts';
import { add, multiply, type Vec3 } from '../../worklet/lanes.ts';
import { magnitude } from '../../worklet/vectors.ts';
import { scalarParameter } from '../samples.ts';
import { sumOfRows } from '../totals.ts';
import { frequenciesAlong, type Transformed, transformed } from './halves.ts';

interface Sampling {
  readonly size: Triple;
  /** The frequency that one step along each axis adds, in cycles per unit of length. */
  readonly steps: Triple<Triple>;
  /** The field's values, with NaN where they are blanked. */
  readonly visible: (values: Column) => Promise<Column>;
}

async function samplingOf(compute: Compute, input: Data, { association }: Field, owner: string): Promise<Sampling> {
  const { grid } = input;
  if (grid.kind !== 'image')
    throw new TypeError(`${owner} takes an image, not ${grid.kind}. Make one with .resample().`);
  const size = association === 'cell' ? cellDimensionsOf(grid) : grid.dimensions;
  if (product(size) === 0) throw new RangeError(`${owner} needs an image with at least one point.`);
  const gradients = indexGradientsOf(affineOf(grid));
  const mask = await maskOf(compute, input as Data<ImageGrid>, association);
  return {
    size,
    steps: triple((axis) => triple((row) => gradients[axis][row] / size[axis])),
    visible: (values) => masked(compute, values, mask),
  };
}

const centre = trustedWorklet(
  { spectrum: uniform<Transformed>(), result: 'element', size: uniform<Position>() },
  ({ spectrum, result, size }, i, at) => {
    const from = (axis: keyof Position) => {
      const index = at[axis] - (size[axis] >> 1);
      return index < 0 ? index + size[axis] : index;
    };
    const { re, im } = frequenciesAlong(spectrum, from('y'), from('z'))(from('x'));
    result[2 * i] = re;
    result[2 * i + 1] = im;
  },
);

/**
 * The discrete Fourier transform, as an image over frequency with zero in its middle: NumPy's `fftshift(fftn(f))`.
 *
 * @example
 * view(volume.fft().magnitude().slice({ normal: 'z' }), { log: true });
 */
export const fft = blockFilter({
  name: 'fft',
  doc: 'The discrete Fourier transform, as an image over frequency with zero in its middle.',
  positional: ['field'],
  parameters: { field: scalarParameter },
  reach: 'whole',
  workload: (input, { field }) => computingOn(chooseField(input, field, { owner: 'fft', shape: 'scalar' }).field, 20),

  async run(input, { compute, parameters }) {
    const chosen = chooseField(input, parameters.field, { owner: 'fft', shape: 'scalar' });
    const { size, steps, visible } = await samplingOf(compute, input, chosen.field, 'fft');
    const spectrum = await transformed(compute, { re: await visible(await scalarsOf(compute, chosen)) }, size, 'fft');
    const column = compute.allocate(spectrum.signal.re.type, 2 * product(size));
    await compute.map(centre, size, { spectrum, result: column, size: xyz(size) });
    const spacing = triple((axis) => Math.hypot(...steps[axis]));
    const grid: ImageGrid = {
      kind: 'image',
      dimensions: size,
      start: [0, 0, 0],
      origin: triple((row) => steps.reduce((sum, step, axis) => sum - (size[axis] >> 1) * step[row], 0)),
      spacing,
      direction: triple((row) => triple((axis) => steps[axis][row] / spacing[axis])).flat(),
    };
    const { name, units } = chosen.field;
    return {
      grid,
      fields: [{ name, units, association: 'point', components: 2, componentNames: ['real', 'imaginary'], column }],
      axisUnits: input.axisUnits && triple((axis) => input.axisUnits![axis] && `1/${input.axisUnits![axis]}`),
      notes: [`Fourier transform of ${labelOf(chosen)}.`],
    };
  },
});

interface Shells {
  readonly size: Position;
  /** In bins. */
  readonly steps: Triple<Vec3>;
  readonly bins: number;
  readonly items: number;
  readonly scale: number;
}

/** Each item has a row of the table to itself, since floats have no atomics. */
const addToShells = trustedWorklet(
  { spectrum: uniform<Transformed>(), table: 'scatter', shells: uniform<Shells>() },
  ({ spectrum, table, shells }, item) => {
    const { size, steps, bins, scale } = shells;
    const { axis } = spectrum;
    // The upper half of a real signal's frequencies mirrors the lower.
    const counted = axis ? { ...size, [axis]: spectrum.size[axis] + 1 } : size;
    const signed = (index: number, length: number) => f32(2 * index > length ? index - length : index);
    for (let row = item; row < counted.y * counted.z; row += shells.items) {
      const z = quotient(row, counted.y);
      const y = row - z * counted.y;
      const across = add(multiply(steps[1], signed(y, size.y)), multiply(steps[2], signed(z, size.z)));
      const frequencyAt = frequenciesAlong(spectrum, y, z);
      for (let x = i32(0); x < counted.x; x++) {
        // A little over a half, so that rounding does not decide a tie.
        const bin = Math.min(i32(magnitude(add(across, multiply(steps[0], signed(x, size.x)))) + 0.5001), bins - 1);
        const at = { x, y, z };
        const { re, im } = frequencyAt(x);
        const copies = axis && at[axis] > 0 && at[axis] < spectrum.size[axis] ? 2 : 1;
        const place = 2 * (item * bins + bin);
        table[place] += copies * ((scale * re) ** 2 + (scale * im) ** 2);
        table[place + 1] += copies;
      }
    }
  },
);

/** A row for each shell of frequencies. */
export interface Spectrum {
  /** The middle of the shell, in cycles per unit of length. */
  frequency: Float64Array;
  /** The sum of the shell's |F|² / N². All shells add up to the field's mean square. */
  power: Float64Array;
  /** How many frequencies the shell holds. */
  modes: Float64Array;
}

const TABLE_ENTRIES = 2 ** 21;

function shellsOf({ size, steps }: Sampling, scales: Triple, given: number | undefined): Shells & { width: number } {
  const lengths = triple((axis) =>
    triple((row) => (size[axis] > 1 && steps[axis][row] ? steps[axis][row] / scales[row] : 0)),
  );
  const fundamentals = lengths.map((step) => Math.hypot(...step)).filter(Boolean);
  const width = given ?? (fundamentals.length > 0 ? Math.min(...fundamentals) : 1);
  const corners = [1, -1].flatMap((y) =>
    [1, -1].map((z) =>
      triple((row) => [1, y, z].reduce((sum, sign, axis) => sum + sign * (size[axis] >> 1) * lengths[axis][row], 0)),
    ),
  );
  const bins = Math.floor(Math.max(...corners.map((corner) => Math.hypot(...corner))) / width + 0.5001) + 1;
  if (bins > TABLE_ENTRIES) throw new RangeError(`powerSpectrum would have ${bins} shells. Give a larger 'binWidth'.`);
  return {
    size: xyz(size),
    steps: triple((axis) => xyz(triple((row) => lengths[axis][row] / width))),
    bins,
    items: Math.min(size[1] * size[2], Math.floor(TABLE_ENTRIES / bins)),
    scale: 1 / product(size),
    width,
  };
}

/**
 * The power in each shell of frequencies. That of a vector field is summed over its components.
 *
 * @example
 * plot.line(await turbulence.powerSpectrum('velocity'), { x: 'frequency', y: 'power', log: true });
 */
export const powerSpectrum = analysis({
  name: 'powerSpectrum',
  doc: 'The power in each shell of frequencies. That of a vector field is summed over its components.',
  positional: ['field'],
  parameters: {
    field: parameter.field('Default: the only field, or the scalars that the file marks.', { optional: true }),
    binWidth: parameter.positive("In cycles per unit of length. Default: one cycle along the image's longest side.", {
      optional: true,
    }),
  },
  workload: (input, { field }) => computingOn(chooseField(input, field, { owner: 'powerSpectrum' }).field, 20),

  async run(input, { compute, parameters }): Promise<Spectrum> {
    const owner = 'powerSpectrum';
    const chosen = chooseField(input, parameters.field, { owner });
    const sampling = await samplingOf(compute, input, chosen.field, owner);
    const { sphere, scales } = metricOf(input);
    if (sphere) throw new TypeError(`${owner} needs evenly spaced lengths, and longitude and latitude are not.`);
    assertLengths(input, owner);
    const { width, ...all } = shellsOf(sampling, scales, parameters.binWidth);
    const shells = { ...all, items: Math.min(all.items, compute.deviceName === 'workers' ? 256 : Infinity) };
    const components = chosen.component === undefined ? chosen.field.components : 1;
    const field = { ...chosen.field, components, column: await sampling.visible(await scalarsOf(compute, chosen)) };

    const power = new Float64Array(shells.bins);
    let modes = power;
    // A shell holds each frequency and its opposite, so two components can go through as one complex signal.
    for (let first = 0; first < components; first += 2) {
      const work = compute.child();
      try {
        const second = first + 1 < components ? await partOf(work, field, first + 1) : undefined;
        const spectrum = await transformed(
          work,
          { re: await partOf(work, field, first), im: second },
          sampling.size,
          owner,
        );
        const table = work.zeros(
          work.deviceName === 'workers' ? 'float64' : spectrum.signal.re.type,
          2 * shells.bins * shells.items,
        );
        await work.map(addToShells, shells.items, { spectrum, table, shells });
        const sums = await sumOfRows(work, table, 2 * shells.bins);
        power.forEach((_, bin) => (power[bin] += sums[2 * bin]));
        modes = power.map((_, bin) => sums[2 * bin + 1]);
      } finally {
        work.release();
      }
    }
    return { frequency: power.map((_, bin) => bin * width), power, modes };
  },
});
