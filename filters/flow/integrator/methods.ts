// Explicit Runge-Kutta methods, as data.

/** A probe at `fraction` of the step, along a mean of the velocities found so far. `weights` start with the latest. */
export interface Stage {
  readonly fraction: number;
  readonly weights: readonly number[];
}

export interface Method {
  /** The last probes the end of the step, and its velocity starts the next. */
  readonly stages: readonly Stage[];
  /** The weights that estimate the step's error, over the last stage's velocity too. */
  readonly error?: readonly number[];
}

/** From the rows of a Butcher tableau, with the row of weights last. */
function method(rows: number[][], error?: number[]): Method {
  const stages = rows.map((row) => {
    const fraction = +row.reduce((sum, value) => sum + value).toPrecision(14);
    return { fraction, weights: rows.map((_, back) => (row[row.length - 1 - back] ?? 0) / fraction) };
  });
  return { stages, error: error?.toReversed() };
}

export const METHODS = {
  euler: method([[1]]),
  rk4: method([[1 / 2], [0, 1 / 2], [0, 0, 1], [1 / 6, 1 / 3, 1 / 3, 1 / 6]]),
  /** Dormand and Prince's pair. */
  rk45: method(
    [
      [1 / 5],
      [3 / 40, 9 / 40],
      [44 / 45, -56 / 15, 32 / 9],
      [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
      [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
      [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
    ],
    [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40],
  ),
};
