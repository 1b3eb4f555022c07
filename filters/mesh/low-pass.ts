// Smoothing as a polynomial in W, which moves each point halfway to the mean of its neighbours. A mode with the
// frequency k, from 0 to 2, is multiplied by that polynomial at 1 - k / 2 (Taubin, Zhang and Golub, 1996).

/** The weights of the Chebyshev polynomials T0, T1, ... They add up to 1, so that moving a mesh moves the result. */
export type Series = readonly number[];

function windowedSinc(degree: number, cutoff: number): Series {
  const terms = Array.from({ length: degree + 1 }, (_, n) => {
    const angle = (n * Math.PI) / (degree + 1);
    const nuttall =
      0.355768 + 0.487396 * Math.cos(angle) + 0.144232 * Math.cos(2 * angle) + 0.012604 * Math.cos(3 * angle);
    return nuttall * (n === 0 ? cutoff : (2 * Math.sin(n * cutoff)) / n);
  });
  const sum = terms.reduce((a, b) => a + b);
  return terms.map((term) => term / sum);
}

/** Keeps 99.9% or more of every frequency up to `passBand`, and damps the rest as soon after it as the degree allows. */
export function lowPass(degree: number, passBand: number): Series {
  const edge = Math.acos(1 - passBand / 2);
  const gainAtEdge = (series: Series) => series.reduce((sum, weight, n) => sum + weight * Math.cos(n * edge), 0);
  let [low, high] = [edge, Math.PI];
  while (high - low > 1e-5) {
    const middle = (low + high) / 2;
    if (gainAtEdge(windowedSinc(degree, middle)) < 0.999) low = middle;
    else high = middle;
  }
  return windowedSinc(degree, high);
}

/** W to the power of `degree`. */
export function repeatedMean(degree: number): Series {
  let series = [1];
  for (let power = 1; power <= degree; power++) {
    const next = Array<number>(power + 1).fill(0);
    series.forEach((weight, n) => [n + 1, Math.abs(n - 1)].forEach((term) => (next[term] += weight / 2)));
    series = next;
  }
  return series;
}
