import * as builtIns from './built-ins.ts';
import type { Call } from './calls.ts';
import type { SingleGrid } from './data/grids.ts';
import { callNode, type Source } from './graph/node.ts';
import { isSource, NODE, type Parameters } from './graph/parameters.ts';
import { blockFilter, type Filter, type FilterPlugin, isFilter, registry } from './graph/plugin.ts';
import { Dataset, Pipeline, registerFilter } from './pipeline.ts';

export type FilterDefinition<P extends Parameters, Positional extends readonly string[]> = Pick<
  FilterPlugin<P, Positional, SingleGrid>,
  'name' | 'run'
> &
  Partial<FilterPlugin<P, Positional, SingleGrid>>;

type Apply<F> =
  Call<F, Pipeline> extends (...args: infer Arguments) => Pipeline
    ? (input: Dataset | Pipeline, ...args: Arguments) => Pipeline
    : never;

/** Adds a filter as a method of every Dataset and Pipeline, and gives it as a function too. Defining it again replaces it. */
export function defineFilter<
  P extends Parameters = Record<never, never>,
  const Positional extends readonly (keyof P & string)[] = [],
>(definition: FilterDefinition<P, Positional>): Apply<Filter<P, Positional>> {
  const { name, run } = definition ?? {};
  if (typeof name !== 'string' || !/^\p{ID_Start}\p{ID_Continue}*$/u.test(name) || typeof run !== 'function') {
    throw new TypeError('defineFilter takes { name, run }, where the name could be that of a method.');
  }
  const known = registry.get(name);
  const isOwn = known && isFilter(known) && !(name in builtIns);
  if (!isOwn && (known || name in Dataset.prototype || name in Pipeline.prototype)) {
    throw new TypeError(`'${name}' is built in. Choose another name for the filter.`);
  }
  const filter = blockFilter<P, Positional>({ doc: '', parameters: {} as P, ...definition }) as unknown as Filter;
  registerFilter(filter);
  const apply = (input: Source, ...args: unknown[]): Pipeline => {
    if (!isSource(input)) throw new TypeError(`${name} takes a Dataset or a Pipeline first.`);
    return new Pipeline(callNode(filter, args, input[NODE]));
  };
  return apply as unknown as Apply<Filter<P, Positional>>;
}
