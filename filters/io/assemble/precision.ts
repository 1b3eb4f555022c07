// When float32 is enough for positions.

/** How far rounding to float32 moves a point, as a share of the size of them all. */
export function roundingOf(positions: Float64Array): number {
  let [size, error] = [0, 0];
  for (let at = 0; at < positions.length; at++) {
    size = Math.max(size, Math.abs(positions[at] - positions[at % 3]));
    error = Math.max(error, Math.abs(positions[at] - Math.fround(positions[at])));
  }
  return error && error / size;
}

/** Numbers from text as float32, unless they were written with more digits, or lie far from zero for their size. */
export function narrowest(values: Float64Array): Float32Array | Float64Array {
  for (let at = 0, step = 3 * Math.floor(values.length / 3000) + 1; at < values.length; at += step) {
    if (values[at] !== Math.fround(values[at]) && values[at] !== Number(values[at].toPrecision(9))) return values;
  }
  return roundingOf(values) > 1e-5 ? values : new Float32Array(values);
}
