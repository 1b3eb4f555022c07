// A series whose steps are in other files.
import type { Data } from '../../data/data.ts';
import type { Reading } from '../reading.ts';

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
  readFile = (file: string) => reading.other(file),
): Promise<Data> {
  if (entries.length === 0) throw new Error('It lists no files.');
  const times = [...new Set(entries.flatMap(({ time }) => time ?? []))].sort((a, b) => a - b);
  if (!times.every(Number.isFinite)) throw new Error('A step has a time that is not a finite number.');
  const time = times.at(reading.stepAmong(times));

  const blocks = [];
  for (const entry of entries)
    if ((entry.time ?? time) === time) blocks.push({ name: entry.name ?? '', data: await readFile(entry.file) });
  const inBlocks = entries.length > Math.max(times.length, 1);
  const data: Data = inBlocks ? { grid: { kind: 'multiblock', blocks }, fields: [] } : blocks[0].data;
  return time === undefined ? data : { ...data, times, time };
}
