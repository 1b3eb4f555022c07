// The source behind `read(path)`.
import type { Data } from '../data/data.ts';
import { source } from '../graph/plugin.ts';
import { within } from './errors.ts';
import { fileSystem } from './files/file-system.ts';
import { nameOf } from './files/paths.ts';
import { readParameters } from './options.ts';
import { type Job, Reading } from './reading.ts';
import { noteDependency, versionOf } from './versions.ts';

export const read = source({
  name: 'read',
  doc: 'Reads a dataset from a file. The format comes from the file.',
  positional: ['path'],
  parameters: readParameters,

  version: ({ path }) => within(`Cannot read '${path}'`, undefined, async () => versionOf(await fileSystem(), path)),

  run: ({ compute, parameters, request }) =>
    within(`Cannot read '${parameters.path}'`, compute.signal, async () => {
      const { path, fields } = parameters;
      const files = await fileSystem();
      const job: Job = {
        files,
        scope: compute,
        signal: compute.signal,
        report: (fraction) => compute.report?.(fraction),
        options: parameters,
        time: request.time,
        wanted: fields ?? request.fields,
        offered: new Set(),
        depend: (other) => noteDependency(files, path, other),
      };
      const reading = new Reading(job, path);
      const numbered = nameOf(path).includes('*') && !files.describe(path);
      const whole = await (numbered ? (await import('./series/numbered.ts')).readNumbered(reading) : reading.dataset());
      const data = fields ? withWantedFields(whole, reading) : whole;
      const missing = fields?.find((name) => !job.offered.has(name));
      if (missing === undefined) return data;
      throw new Error(`It has no point or cell field '${missing}'. It has: ${[...job.offered].join(', ') || 'none'}.`);
    }),
});

function withWantedFields(data: Data, reading: Reading): Data {
  if (data.grid.kind === 'multiblock') {
    const blocks = data.grid.blocks.map((block) => ({
      ...block,
      data: block.data && withWantedFields(block.data, reading),
    }));
    return { ...data, grid: { ...data.grid, blocks } };
  }
  const isWanted = (field: { name: string; association: string }) =>
    field.association === 'dataset' || reading.wants(field.name);
  return { ...data, fields: data.fields.filter(isWanted), texts: data.texts?.filter(isWanted) };
}
