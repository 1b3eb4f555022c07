// Numbered files as a series: `step_*.vti`.
import type { Data } from '../../data/data.ts';
import { nameOf } from '../files/paths.ts';
import type { Reading } from '../reading.ts';
import { readSeries } from './series.ts';

export function readNumbered(reading: Reading): Promise<Data> {
  const [before, after, ...more] = nameOf(reading.path).split('*');
  if (more.length > 0) throw new Error("A name can have one '*', which stands for the step numbers.");
  const entries = reading.members().flatMap((file) => {
    const middle = file.slice(before.length, file.length - after.length);
    const number = /^[_.-]?(\d+(\.\d+)?(e[+-]?\d+)?)$/i.exec(middle)?.[1];
    return number && file === before + middle + after ? [{ file, time: Number(number) }] : [];
  });
  if (entries.length === 0) throw new Error("No file has that name with a number in place of the '*'.");
  return readSeries(entries, reading, reading.options.format);
}
