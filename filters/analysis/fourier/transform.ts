'use worklets';
// The discrete Fourier transform along every axis, for any sizes.
import { floatTable, floatTypeFor } from '../../data/scalars.ts';
import type { Compute } from '../../device/compute.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { real } from '../../worklet/intrinsics.ts';
import { type Complex, MAX_RADIX, pass, phase, placeOf, type Signal, times } from './passes.ts';

type Full = Required<Signal>;

/** As few as possible, as even as possible, ascending. Undefined if a prime factor is too large. */
function radicesOf(n: number, most = MAX_RADIX): number[] | undefined {
  if (n === 1) return [];
  let best: number[] | undefined;
  for (let radix = 2; radix <= most; radix++) {
    const rest = n % radix === 0 && radicesOf(n / radix, radix);
    if (rest && (!best || rest.length + 1 < best.length)) best = [...rest, radix];
  }
  return best;
}

/** A pass writes to all its blocks at once. Without a gap they would compete for the same lines of the cache. */
const PAD = 32;

/** Replaces one signal with the next, and frees it unless it is the caller's. */
class Chain {
  readonly compute: Compute;
  signal: Signal;
  length: number;
  #isOwn: boolean;

  constructor(compute: Compute, signal: Signal, isOwn = false) {
    [this.compute, this.signal, this.length, this.#isOwn] = [compute, signal, signal.re.length, isOwn];
  }

  async step(length: number, run: (from: Signal, to: Full) => Promise<void>, blocks = 1, pad = 0): Promise<void> {
    // Equal sizes let each step reuse the memory of the one before last.
    const allocate = () => this.compute.allocate(floatTypeFor(this.signal.re), length + MAX_RADIX * PAD);
    const to = { re: allocate(), im: allocate(), layout: { block: length / blocks, pad } };
    await run(this.signal, to);
    if (this.#isOwn) this.compute.drop(this.signal.re, this.signal.im);
    [this.signal, this.length, this.#isOwn] = [to, length, true];
  }

  /** Transforms the fastest axis, whose length has small factors, and makes it the slowest. */
  async passes(length: number): Promise<void> {
    // A gap must not fall within a row of the result.
    const pad = length < this.length ? PAD : 0;
    let rest = length;
    for (const radix of radicesOf(length)!)
      await this.step(this.length, (from, to) => pass(this.compute, from, to, radix, (rest /= radix)), radix, pad);
  }
}

/** Value (x, y) is `factors[x or y]` times the value at `x * stepX + y * stepY`, and zero from `x = width` on. */
const modulate = trustedWorklet(
  {
    re: 'gather',
    im: 'gather',
    factorsRe: 'gather',
    factorsIm: 'gather',
    toRe: 'element',
    toIm: 'element',
    stepX: 'number',
    stepY: 'number',
    width: 'number',
    alongY: 'boolean',
    conjugate: 'boolean',
    layout: uniform<Signal['layout']>(),
  },
  ({ re, im, factorsRe, factorsIm, toRe, toIm, stepX, stepY, width, alongY, conjugate, layout }, i, { x, y }) => {
    const column = Math.min(x, width - 1);
    const [at, along] = [placeOf({ layout }, column * stepX + y * stepY), alongY ? y : column];
    const value = { re: real(re[at]), im: im ? real(im[at]) : real(0) };
    const result = times(value, { re: factorsRe[along], im: factorsIm[along] });
    toRe[i] = x < width ? result.re : 0;
    toIm[i] = x < width ? (conjugate ? -result.im : result.im) : 0;
  },
);

/** Bluestein's method: the transform as a convolution with a chirp, at a length that has small factors. */
async function byChirp(chain: Chain, n: number): Promise<void> {
  const { compute } = chain;
  const [rows, type] = [chain.length / n, floatTypeFor(chain.signal.re)];
  let padded = 2 * n - 1;
  while (padded % 4 || padded % 11 === 0 || padded % 13 === 0 || !radicesOf(padded)) padded++;
  const chirpAt = (k: number) => phase(Number(BigInt(k) ** 2n % BigInt(2 * n)) / (2 * n));
  const signalOf = (length: number, at: (k: number) => Complex): Signal => {
    const values = Array.from({ length }, (_, k) => at(k));
    return {
      re: floatTable(
        compute,
        type,
        values.map(({ re }) => re),
      ),
      im: floatTable(
        compute,
        type,
        values.map(({ im }) => im),
      ),
    };
  };
  const conjugateChirp = (k: number, scale = 1) => ({ re: scale * chirpAt(k).re, im: -scale * chirpAt(k).im });
  const kernel = new Chain(
    compute,
    signalOf(padded, (k) => {
      const distance = Math.min(k, padded - k);
      return conjugateChirp(distance, distance < n ? 1 / padded : 0);
    }),
  );
  await kernel.passes(padded);

  const multiply = (
    shape: number[],
    factors: Signal,
    how: Record<'stepX' | 'stepY' | 'width', number>,
    alongY: boolean,
    conjugate: boolean,
  ) =>
    chain.step(shape[0] * shape[1], ({ re, im, layout }, to) =>
      compute.map(modulate, shape, {
        layout,
        re,
        im,
        factorsRe: factors.re,
        factorsIm: factors.im,
        toRe: to.re,
        toIm: to.im,
        ...how,
        alongY,
        conjugate,
      }),
    );
  await multiply([padded, rows], signalOf(n, chirpAt), { stepX: 1, stepY: n, width: n }, false, false);
  await chain.passes(padded);
  // The inverse transform is the forward one between two conjugations.
  await multiply([padded, rows], kernel.signal, { stepX: rows, stepY: 1, width: padded }, false, true);
  await chain.passes(padded);
  await multiply([rows, n], signalOf(n, conjugateChirp), { stepX: 1, stepY: rows, width: rows }, true, true);
}

/** Unnormalised, with frequency 0 first along each axis. */
export async function transform(
  compute: Compute,
  signal: Signal,
  dimensions: readonly number[],
  owner: string,
  { isScratch = false } = {},
): Promise<Full> {
  const chain = new Chain(compute, signal, isScratch);
  for (const n of dimensions) await (radicesOf(n) ? chain.passes(n) : byChirp(chain, n));
  if (chain.signal === signal) await chain.step(signal.re.length, (from, to) => pass(compute, from, to, 1, 1));
  const result = chain.signal as Full;
  for (const part of [result.re, result.im]) {
    if (Number.isFinite((await part.slice(0, 1).read())[0])) continue;
    throw new RangeError(
      `${owner} needs finite values everywhere. Fill in NaN and blanked values with .calculate() first.`,
    );
  }
  return result;
}
