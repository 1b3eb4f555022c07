// ParaView's `.series` files: a list of files and times in JSON.
import type { Data } from '../../data/data.ts';
import { decodeText } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import type { Reading } from '../reading.ts';
import { readSeries } from './series.ts';

export function read(file: InputFile, reading: Reading): Promise<Data> {
  const { files } = (JSON.parse(decodeText(new Cursor(file).take(file.size))) ?? {}) as {
    files?: { name: string; time: number }[];
  };
  if (
    !Array.isArray(files) ||
    !files.every((step) => typeof step?.name === 'string' && typeof step.time === 'number')
  ) {
    throw new Error('It must have a list "files", whose entries each have a "name" and a numeric "time".');
  }
  return readSeries(
    files.map(({ name, time }) => ({ file: name, time })),
    reading,
  );
}
