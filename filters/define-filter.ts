import * as builtIns from './built-ins.ts';
import type { Call } from './calls.ts';
import type { SingleGrid } from './data/grids.ts';
import { type Helpers, helpersFor, type Made, resultOf } from './field/custom.ts';
import { callNode, type Source } from './graph/node.ts';
import { isSource, NODE, type Parameter, parameter, type Parameters } from './graph/parameters.ts';
import { blockFilter, type Filter, type FilterContext, type FilterPlugin, isFilter, registry } from './graph/plugin.ts';
import type { Data } from './data/data.ts';
import { Dataset, Pipeline, registerFilter } from './pipeline.ts';

/** A number, a boolean or a string declares a parameter of that kind, with that default. */
type Declarations = Readonly<Record<string, Parameter | number | boolean | string>>;

type Declared<D extends Declarations> = {
  readonly [Name in keyof D]: D[Name] extends Parameter
    ? D[Name]
    : D[Name] extends boolean
      ? Parameter<boolean, boolean, true>
      : Parameter<D[Name], D[Name], true>;
};

export interface FilterDefinition<D extends Declarations, Positional extends readonly string[]> extends Partial<
  Omit<FilterPlugin<Declared<D>, Positional, SingleGrid>, 'name' | 'parameters' | 'run'>
> {
  readonly name: string;
  readonly parameters?: D;
  /** Runs once for each block. */
  readonly run: (input: Data<SingleGrid>, context: FilterContext<Declared<D>> & Helpers) => Promise<Made | Data>;
}

type Apply<F> =
  Call<F, Pipeline> extends (...args: infer Arguments) => Pipeline
    ? (input: Dataset | Pipeline, ...args: Arguments) => Pipeline
    : never;

function parametersOf(owner: string, declarations: Declarations): Parameters {
  const declare = ([name, given]: [string, Declarations[string]]): [string, Parameter] => {
    if (typeof given === 'number') return [name, parameter.number('', { default: given })];
    if (typeof given === 'boolean') return [name, parameter.boolean('', { default: given })];
    if (typeof given === 'string') return [name, parameter.string('', { default: given })];
    if (typeof given?.parse === 'function') return [name, given];
    throw new TypeError(`${owner}: declare '${name}' by its default, or as in parameter.number('What it is.').`);
  };
  return Object.fromEntries(Object.entries(declarations).map(declare));
}

/**
 * Adds a filter as a method of every Dataset and Pipeline, and gives it as a function too. Defining it again replaces it.
 *
 * @example
 * const square = worklet({ values: 'element', result: 'element' }, ({ values, result }, i) => {
 *   result[i] = values[i] ** 2;
 * });
 * const squared = defineFilter({
 *   name: 'squared',
 *   async run(input, { compute, field }) {
 *     const { column: values } = await field();
 *     const result = compute.allocate('float32', values.length);
 *     await compute.map(square, values.length, { values, result });
 *     return { pointData: { squared: result } };
 *   },
 * });
 */
export function defineFilter<
  D extends Declarations = Record<never, never>,
  const Positional extends readonly (keyof D & string)[] = [],
>(definition: FilterDefinition<D, Positional>): Apply<Filter<Declared<D>, Positional>> {
  const { name, run, positional = [] } = definition ?? {};
  if (typeof name !== 'string' || !/^\p{ID_Start}\p{ID_Continue}*$/u.test(name) || typeof run !== 'function') {
    throw new TypeError('defineFilter takes { name, run }, where the name could be that of a method.');
  }
  const known = registry.get(name);
  const isOwn = known && isFilter(known) && !(name in builtIns);
  if (!isOwn && (known || name in Dataset.prototype || name in Pipeline.prototype)) {
    throw new TypeError(`'${name}' is built in. Choose another name for the filter.`);
  }
  const parameters = parametersOf(name, definition.parameters ?? {}) as Declared<D>;
  const undeclared = positional.find((leading) => !Object.hasOwn(parameters, leading));
  if (undeclared)
    throw new TypeError(`${name}: 'positional' names '${undeclared}', which is not among its parameters.`);
  const filter = blockFilter<Declared<D>, Positional>({
    doc: '',
    ...definition,
    parameters,
    async run(input, context) {
      const made = await run(input, { ...context, ...helpersFor(context.compute, input, name) });
      return resultOf(context.compute, input, made, name);
    },
  }) as unknown as Filter;
  registerFilter(filter);
  const apply = (input: Source, ...args: unknown[]): Pipeline => {
    if (!isSource(input)) throw new TypeError(`${name} takes a Dataset or a Pipeline first.`);
    return new Pipeline(callNode(filter, args, input[NODE]));
  };
  return apply as unknown as Apply<Filter<Declared<D>, Positional>>;
}
