// What the summary of a flow filter's result says.
import { boundsOf } from '../data/bounds.ts';
import type { Released } from './integrator/release.ts';
import type { Snapshot } from './sampler/flow.ts';

export async function notesOn(
  title: string,
  { data, fields, flow }: Snapshot,
  { count, outside }: Pick<Released, 'count' | 'outside'>,
): Promise<string[]> {
  const names = fields.map(({ name }) => `'${name}'`).join(', ');
  const notes = [`${title} ${names}${flow.sphere ? ', on the sphere and in seconds' : ''}.`];
  if (count === 0) return [...notes, 'Empty: there are no seeds.'];
  const [strays] = await outside.read();
  if (strays === 0) return notes;
  const bounds = boundsOf(data.grid)
    .map((end) => +end.toPrecision(7))
    .join(', ');
  return [...notes, `${strays} of ${count} seeds are outside the grid, whose bounds are [${bounds}].`];
}
