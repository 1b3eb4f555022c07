// The work behind `.save(path)`.
import { columnsIn, type Data } from '../data/data.ts';
import { parseParameters } from '../graph/parameters.ts';
import { within } from './errors.ts';
import { fileSystem } from './files/file-system.ts';
import { extensionOf } from './files/paths.ts';
import { loaded, type Writer, writers } from './formats.ts';
import { type SaveOptions, saveParameters } from './options.ts';
import { Saving, type Steps } from './saving.ts';

export type { SaveOptions } from './options.ts';
export type { Steps } from './saving.ts';

export async function save(path: string, steps: Steps, { signal, ...given }: SaveOptions = {}): Promise<void> {
  if (typeof path !== 'string' || !path) throw new TypeError("save needs a path, such as 'result.vtp'.");
  const options: SaveOptions = { ...parseParameters({ name: 'save', parameters: saveParameters }, given), signal };
  const explained = <T>(work: () => T | Promise<T>): Promise<T> => within(`Cannot save '${path}'`, signal, work);
  const writer = await explained(() => writerFor(path, options));
  const { write } = await loaded(writer);

  // Formats read columns with `view`, which needs them on the host.
  const onHost: Steps = {
    borrow: (time, use) =>
      steps.borrow(time, async (data) => {
        for (const { storage } of columnsIn(data)) await storage.moveToHost();
        return use(data);
      }),
  };
  await onHost.borrow(undefined, (data) =>
    explained(async () => {
      if (!writer.series) checkOneStep(data);
      const saving = new Saving(await fileSystem(), onHost, options);
      await saving.transact(() => write(path, data, saving));
    }),
  );
}

function writerFor(path: string, options: SaveOptions): Writer {
  const extension = extensionOf(path);
  const writer = writers.find(({ extensions }) => extensions.includes(extension));
  if (!writer)
    throw new Error(`The extension must be one of ${writers.flatMap(({ extensions }) => extensions).join(' ')}`);
  const unused = (['ascii', 'compress', 'field'] as const).find(
    (name) => options[name] && !writer.options.includes(name),
  );
  if (unused) throw new Error(`The option '${unused}' does not apply to ${extension} files.`);
  if (options.ascii && options.compress) throw new Error("Choose one of 'ascii' and 'compress'.");
  return writer;
}

function checkOneStep({ times }: Data): void {
  if (!times || times.length < 2) return;
  throw new Error(
    `This is a series of ${times.length} steps. Save them all as .pvd or .vtkhdf, or choose one with .atTime(t).`,
  );
}
