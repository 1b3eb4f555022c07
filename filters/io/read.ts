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
    readPath(parameters.path, {
      scope: compute,
      signal: compute.signal,
      report: compute.report,
      options: parameters,
      time: request.time,
      region: request.region?.map((end, at) => end + (at % 2 ? request.ghosts : -request.ghosts)),
      wanted: request.fields,
    }),
});

type Call = Omit<Job, 'files' | 'offered' | 'reshaped' | 'depend'>;

export function readPath(path: string, call: Call): Promise<Data> {
  return within(`Cannot read '${path}'`, call.signal, async () => {
    const { fields, time } = call.options;
    const files = await fileSystem();
    const job: Job = {
      ...call,
      files,
      wanted: fields ?? call.wanted,
      offered: new Set(),
      reshaped: new WeakSet(),
      depend: (other) => noteDependency(files, path, other),
    };
    const reading = new Reading(job, path);
    const numbered = nameOf(path).includes('*') && !files.describe(path);
    let data = await (numbered ? (await import('./series/numbered.ts')).readNumbered(reading) : reading.dataset());
    if (reading.reshapes) data = await (await import('./volume/reshape.ts')).reshape(data, reading);
    if (fields) data = withWantedFields(data, reading);

    const missing = fields?.find((name) => !job.offered.has(name));
    if (missing !== undefined) {
      throw new Error(`It has no point or cell field '${missing}'. It has: ${[...job.offered].join(', ') || 'none'}.`);
    }
    if (time !== undefined && data.time === undefined) throw new Error("It has no steps for 'time' to choose from.");
    return time === undefined ? data : { ...data, times: undefined };
  });
}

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
