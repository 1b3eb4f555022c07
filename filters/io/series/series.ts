// A series whose steps are in other files.
import type { Data } from '../../data/data.ts';
import type { Job, Reading } from '../reading.ts';

export interface Entry {
  readonly file: string;
  /** Without a time, the file is part of every step. */
  readonly time?: number;
  readonly name?: string;
}

/** Reads only the step that is asked for. Several files with one time are its blocks. */
export async function readSeries(
  entries: readonly Entry[],
  reading: Reading,
  changes: Partial<Job> = {},
): Promise<Data> {
  if (entries.length === 0) throw new Error('It lists no files.');
  const times = [...new Set(entries.flatMap(({ time }) => time ?? []))].sort((a, b) => a - b);
  if (!times.every(Number.isFinite)) throw new Error('A step has a time that is not a finite number.');
  const time = times.at(await reading.stepAmong(times));

  const blocks = [];
  const inBlocks = entries.length > Math.max(times.length, 1);
  const region = inBlocks ? undefined : reading.job.region;
  for (const { name = '', file } of entries.filter((entry) => (entry.time ?? time) === time)) {
    blocks.push({ name, data: await reading.other(file, { ...changes, region }) });
  }
  const data: Data = inBlocks ? { grid: { kind: 'multiblock', blocks }, fields: [] } : blocks[0].data;
  return time === undefined ? data : { ...data, times, time };
}
