// The controls that a model's declarations become.
import { Control, slider } from '../graph/control.ts';
import { isPlainData } from '../worklet/source.ts';
import { refuseOthers } from './domain.ts';
import type { Declared } from './model.ts';

/** Its slider only suggests a range: code may set any finite value. */
export function controlFor(name: string, declared: Declared): Control {
  if (declared instanceof Control) return declared;
  const check = (next: unknown): unknown => {
    if (Number.isFinite(next)) return next;
    throw new TypeError(`The parameter '${name}' must be a finite number, not ${String(next)}.`);
  };
  const given = (isPlainData(declared) ? declared : { value: declared }) as Record<string, number>;
  refuseOthers(`The parameter '${name}'`, given, ['value', 'min', 'max']);
  const value = check(given.value) as number;
  const { min = Math.min(2 * value, 0), max = Math.max(2 * value, 0) || 1 } = given;
  return new Control(slider(Math.min(min, value), Math.max(max, value)).widget, value, check);
}

export function checkCount(name: string, count: unknown, least: number): number {
  if (Number.isSafeInteger(count) && (count as number) >= least) return count as number;
  throw new RangeError(`${name} must be a whole number, ${least} or more, not ${String(count)}.`);
}

export const stepsPerFrameControl = (steps: number): Control<number> =>
  new Control({ kind: 'slider', min: 1, max: Math.max(200, steps), step: 1 }, steps, (next) =>
    checkCount('stepsPerFrame', next, 1),
  );

export const valuesOf = (controls: Readonly<Record<string, Control>>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));
