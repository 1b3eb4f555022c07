// The units of time and speed that a flow converts between.
import { metresIn } from '../../data/metric.ts';

const SECONDS: readonly (readonly [RegExp, number])[] = [
  [/^(s|secs?|seconds?)$/, 1],
  [/^(ms|milliseconds?)$/, 1e-3],
  [/^([uµ]s|microseconds?)$/, 1e-6],
  [/^(ns|nanoseconds?)$/, 1e-9],
  [/^(mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86400],
];

/** Also of CF's `days since 2001-1-1`. */
export function secondsIn(units: string): number | undefined {
  const [name] = units
    .trim()
    .toLowerCase()
    .split(/\s+since\s/);
  return SECONDS.find(([pattern]) => pattern.test(name))?.[1];
}

export interface Speed {
  readonly metres: number;
  readonly seconds: number;
}

/** Reads `m/s`, `m s-1`, `m s**-1`, `km per hour` and the like. */
export function speedOf(units = ''): Speed | undefined {
  if (/^(knots?|kts?)$/i.test(units)) return { metres: 1852, seconds: 3600 };
  const [, length = '', time = ''] =
    /^(.+?)(?:\/| per )(.+)$/.exec(units) ?? /^(.+?)[ .*]?([a-z]+)(?:\*\*|\^)?-1$/i.exec(units) ?? [];
  const [metres, seconds] = [metresIn(length), secondsIn(time)];
  return metres && seconds ? { metres, seconds } : undefined;
}
