'use worklets';
// One pass of a self-sorting FFT. It takes the top digit of the fastest axis and makes that digit of the frequency
// the slowest, so every pass reads and writes along rows, and after all three axes they are back in their order.
import { floatTable } from '../../data/scalars.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { listOf } from '../../locate/elements.ts';
import { trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { quotient, real } from '../../worklet/intrinsics.ts';

export const MAX_RADIX = 16;

export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** Complex values as two columns. Without `im` they are real. */
export interface Signal {
  readonly re: Column;
  readonly im?: Column;
  /** After each `block` values, `pad` places are unused. */
  readonly layout?: { readonly block: number; readonly pad: number };
}

/** Within a worklet. */
export const placeOf = ({ layout }: Pick<Signal, 'layout'>, index: number): number =>
  layout ? index + quotient(index, layout.block) * layout.pad : index;

export const times = (a: Complex, b: Complex): Complex => ({
  re: a.re * b.re - a.im * b.im,
  im: a.re * b.im + a.im * b.re,
});

/** `turns` clockwise, on the unit circle. */
export const phase = (turns: number): Complex => ({
  re: Math.cos(2 * Math.PI * turns),
  im: -Math.sin(2 * Math.PI * turns),
});

function rotate(a: Complex, steps: number, circle: number): Complex {
  const quarters = (4 * (steps % circle)) / circle;
  if (quarters === 0) return a;
  if (quarters === 1) return { re: a.im, im: -a.re };
  if (quarters === 2) return { re: -a.re, im: -a.im };
  return quarters === 3 ? { re: -a.im, im: a.re } : times(a, phase(steps / circle));
}

const leastFactor = (n: number, from = 2): number => (n % from === 0 ? from : leastFactor(n, from + 1));

/** Unrolled at compile time. */
function butterfly(values: readonly Complex[]): readonly Complex[] {
  const n = values.length;
  if (n === 1) return values;
  const p = leastFactor(n);
  const m = n / p;
  const parts = listOf(p, (r) => {
    const part = butterfly(listOf(m, (at) => values[at * p + r]));
    return listOf(m, (k) => rotate(part[k], r * k, n));
  });
  return listOf(n, (k) => {
    let total = parts[0][k % m];
    for (const r of listOf(p - 1, (at) => at + 1)) {
      const term = rotate(parts[r][k % m], r * Math.floor(k / m), p);
      total = { re: total.re + term.re, im: total.im + term.im };
    }
    return total;
  });
}

/** Each digit's results are an array of their own, so that neighbouring items write neighbouring values. */
const outputs = Array.from({ length: MAX_RADIX }, (_, digit) => ({ re: `re${digit}`, im: `im${digit}` }));

const combine = trustedWorklet(
  {
    ...Object.fromEntries(outputs.flatMap(({ re, im }) => [re, im].map((name) => [name, 'element' as const]))),
    re: 'gather',
    im: 'gather',
    twiddles: 'gather',
    radix: 'constant',
    rest: 'number',
    layout: uniform<Required<Signal>['layout']>(),
  },
  (args, i, { x, y }) => {
    const { re, im, twiddles, radix, rest, layout } = args;
    const row = twiddles ? placeOf({ layout }, y * radix * rest) : y * layout.pad;
    const results = butterfly(
      listOf(radix, (digit) => {
        const at = twiddles ? x + (row + digit * rest) : radix * i + row + digit;
        return { re: real(re[at]), im: im ? real(im[at]) : real(0) };
      }),
    );
    const arrays = args as unknown as Record<string, Values>;
    for (let digit = 0; digit < radix; digit++) {
      const twiddle = () => ({ re: twiddles[x + 2 * digit * rest], im: twiddles[x + (2 * digit + 1) * rest] });
      const result = twiddles && digit > 0 ? times(results[digit], twiddle()) : results[digit];
      arrays[outputs[digit].re][i] = result.re;
      arrays[outputs[digit].im][i] = result.im;
    }
  },
);

/** Turns rows of `radix * rest` values into rows of `rest`. */
export async function pass(
  compute: Compute,
  from: Signal,
  to: Required<Signal>,
  radix: number,
  rest: number,
): Promise<void> {
  const { block: items, pad } = to.layout;
  const { layout = { block: radix * items, pad: 0 } } = from;
  const table = new Float64Array(2 * radix * rest);
  for (let digit = 0; digit < radix; digit++) {
    for (let x = 0; x < rest; x++) {
      const { re, im } = phase((digit * x) / (radix * rest));
      [table[x + 2 * digit * rest], table[x + (2 * digit + 1) * rest]] = [re, im];
    }
  }
  const slices = outputs.slice(0, radix).flatMap(({ re, im }, digit) => [
    [re, to.re.slice(digit * (items + pad))],
    [im, to.im.slice(digit * (items + pad))],
  ]);
  const twiddles = rest > 1 ? floatTable(compute, to.re.type, table) : undefined;
  const args = { ...(Object.fromEntries(slices) as object), re: from.re, im: from.im, twiddles, radix, rest, layout };
  const rowLength = rest > 1 ? rest : layout.block / radix;
  await compute.map(combine, [rowLength, items / rowLength], args);
  compute.drop(twiddles);
}
