// What `read` and `save` take.
import { parameter, parameterKind } from '../graph/parameters.ts';
import type { ValuesOf } from '../graph/plugin.ts';
import { readers } from './formats.ts';

const optional = { optional: true } as const;

const names = parameterKind<string | readonly string[], string[]>('strings', 'a name or a list of names', (given) => {
  const list: unknown[] = [given].flat();
  return list.every((name) => typeof name === 'string') ? list : undefined;
});

export const readParameters = {
  path: parameter.string('The file. A `*` in its name stands for the step numbers of a series.'),
  fields: names('The point and cell fields to read. Default: all.', optional),
  format: parameter.choice(...(Object.keys(readers) as (keyof typeof readers)[]))(
    "The format, where the file's start and extension do not tell it.",
    optional,
  ),
};

export type ReadOptions = Partial<ValuesOf<typeof readParameters>>;

export const saveParameters = {
  compress: parameter.boolean('Compresses the arrays.', { default: false }),
  ascii: parameter.boolean('Writes numbers as text.', { default: false }),
};

export interface SaveOptions {
  /** Stops the saving, and leaves any old file as it was. */
  signal?: AbortSignal;
  /** Compresses the arrays, in the formats that allow it. Default: false. */
  compress?: boolean;
  /** Writes numbers as text, in the formats that allow it. Default: false. */
  ascii?: boolean;
}
