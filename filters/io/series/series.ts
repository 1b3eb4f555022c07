// A series whose steps are in other files.
import type { Data } from '../../data/data.ts';
import type { ReadOptions } from '../options.ts';
import type { Reading } from '../reading.ts';

export interface Entry {
  readonly file: string;
  /** Without a time, the file is part of every step. */
  readonly time?: number;
  readonly name?: string;
}

/** Reads only the step that is asked for. Several files with one time are its blocks. `format` is that of the files. */
export async function readSeries(
  entries: readonly Entry[],
  reading: Reading,
  format?: ReadOptions['format'],
): Promise<Data> {
  if (entries.length === 0) throw new Error('It lists no files.');
  const times = [...new Set(entries.flatMap(({ time }) => time ?? []))].sort((a, b) => a - b);
  if (!times.every(Number.isFinite)) throw new Error('A step has a time that is not a finite number.');
  const time = times.at(await reading.stepAmong(times));

  const inBlocks = entries.length > Math.max(times.length, 1);
  const changes = { options: { ...reading.options, format }, region: inBlocks ? undefined : reading.job.region };
  const blocks = [];
  for (const entry of entries.filter((other) => (other.time ?? time) === time)) {
    const data = await reading.other(entry.file, changes);
    if (entry.time !== undefined && data.times) {
      throw new Error(`'${entry.file}' stands for one step, but it holds ${data.times.length}. Read it by itself.`);
    }
    blocks.push({ name: entry.name ?? '', data });
  }
  const data: Data = inBlocks ? { grid: { kind: 'multiblock', blocks }, fields: [] } : blocks[0].data;
  if (time === undefined) return data;
  // A file's units are those of its own time, where it has one.
  const ownClock = data.time !== undefined && data.time !== time && { timeUnits: undefined, calendar: undefined };
  return { ...data, times, time, ...ownClock };
}
