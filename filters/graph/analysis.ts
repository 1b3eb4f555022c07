// Plugins whose result is numbers, not a dataset.
import type { Data } from '../data/data.ts';
import type { Parameters } from './parameters.ts';
import { datasetFilter, type Filter, type FilterContext, type FilterPlugin } from './plugin.ts';

declare const answered: unique symbol;

export type AnalysisFilter<P extends Parameters, Positional extends readonly string[], Answer> = Filter<
  P,
  Positional
> & {
  readonly answers: true;
  readonly [answered]?: Answer;
};

export type AnswerOf<F> = F extends { readonly [answered]?: infer Answer } ? Answer : never;

/** It runs as a filter, so it is cached and follows controls like one. `run` gives plain data, and gets a multiblock whole. */
export function analysis<P extends Parameters, Answer, const Positional extends readonly (keyof P & string)[] = []>(
  plugin: Omit<FilterPlugin<P, Positional>, 'run'> & { run(input: Data, context: FilterContext<P>): Promise<Answer> },
): AnalysisFilter<P, Positional, Answer> {
  const run = async (input: Data, context: FilterContext<P>): Promise<Data> => ({
    grid: { kind: 'multiblock', blocks: [] },
    fields: [],
    answer: await plugin.run(input, context),
  });
  return { ...datasetFilter<P, Positional>({ ...plugin, run }), answers: true };
}
