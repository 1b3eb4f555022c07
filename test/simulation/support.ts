import { readFileSync } from 'node:fs';
import { python } from '../support/index.ts';

const reference = readFileSync(new URL('reference.py', import.meta.url), 'utf8');

/** Like `python`, with the names of reference.py. `script` starts at the margin. */
export const withReference = (script, input) => python(`${reference}\n${script}`, input);

export const valuesOf = async (source, field) => (await (source.state ?? source)).values(field);

export const farthest = (ours, theirs) =>
  ours.length === theirs.length
    ? ours.reduce((most, value, at) => Math.max(most, Math.abs(value - theirs[at])), 0)
    : NaN;

export const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** Its field is `x + 10 y + step`, so every value that is read can be told. */
export const counter = (changes = {}) => ({
  grid: [8, 6],
  fields: { n: (x, y) => x + 10 * y },
  parameters: { by: 1 },
  step: ({ n }, { by }) => ({ n: n + by }),
  ...changes,
});
