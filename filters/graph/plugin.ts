// Readers, generated sources and filters are all plugins in one registry.
import type { Data } from '../data/data.ts';
import type { Grid, SingleGrid } from '../data/grids.ts';
import type { Workload } from '../device/choose.ts';
import type { Compute } from '../device/compute.ts';
import type { Scope } from '../device/scope.ts';
import type { Parameter, Parameters } from './parameters.ts';

/** What is asked of a node. A source may give more than this, and never less. */
export interface Request {
  /** The step of a series at or before this time. Default: the first. */
  readonly time?: number;
  /** A range of point indices, `[i0, i1, j0, j1, k0, k1]`, both ends included. Default: everything. */
  readonly region?: readonly number[];
  /** Layers of points around the region. */
  readonly ghosts: number;
  /** Default: all. */
  readonly fields?: readonly string[];
  /** Only the external faces will be used. It reaches only a filter that has `givesExterior`. */
  readonly exterior?: true;
}

export type ValuesOf<P extends Parameters> = {
  readonly [Name in keyof P]: P[Name] extends Parameter<infer _Given, infer Value> ? Value : never;
};

export interface Context<P extends Parameters> {
  /** Allocates columns and runs worklets. What the result does not refer to is freed afterwards. */
  readonly compute: Compute;
  readonly parameters: ValuesOf<P>;
  readonly request: Request;
}

export interface FilterContext<P extends Parameters> extends Context<P> {
  /** Computes the whole input at another of its times. `holder` holds that step: release it when the step is done with. */
  readonly inputAt: (time: number, holder: Scope) => Promise<Data>;
}

interface Plugin<P extends Parameters, Positional extends readonly string[]> {
  readonly name: string;
  readonly doc: string;
  readonly parameters: P;
  /** The parameters that come before the options. */
  readonly positional?: Positional;
  /** Names that users of other tools may try, each with what to do instead. */
  readonly refused?: Record<string, string>;
}

export interface SourcePlugin<
  P extends Parameters = Parameters,
  Positional extends readonly string[] = readonly string[],
> extends Plugin<P, Positional> {
  /** Without it, the source runs on the host. */
  workload?(parameters: ValuesOf<P>): Workload;
  /** Changes when the same parameters would give other data, such as a file's size and date. */
  version?(parameters: ValuesOf<P>): Promise<string>;
  /** Called as a pipeline starts, to keep alive what `run` will need and something else may free meanwhile. */
  hold?(parameters: ValuesOf<P>, scope: Scope): void;
  run(context: Context<P>): Promise<Data>;
}

export interface FilterPlugin<
  P extends Parameters = Parameters,
  Positional extends readonly string[] = readonly string[],
  G extends Grid = Grid,
> extends Plugin<P, Positional> {
  /** `'local'`: a piece of the result needs only that piece of the input, and its ghosts. Default `'whole'`. */
  readonly reach?: 'local' | 'whole';
  readonly ghosts?: number;
  /** When the request has `exterior`, it gives the surface of its result. */
  readonly givesExterior?: boolean;
  /** Changes what is asked of the input. */
  request?(request: Request, parameters: ValuesOf<P>): Request;
  /** What `auto` weighs, or undefined for a filter that needs no device. Default: a light pass over the input. */
  workload?(input: Data<G>, parameters: ValuesOf<P>): Workload | undefined;
  run(input: Data<G>, context: FilterContext<P>): Promise<Data>;
}

export type Filter<
  P extends Parameters = Parameters,
  Positional extends readonly string[] = readonly string[],
> = FilterPlugin<P, Positional> & { readonly blocks: 'each' | 'together' };

type Names<P> = readonly (keyof P & string)[];

/** A filter of one grid. On a multiblock it runs for each block. */
export const blockFilter = <P extends Parameters, const Positional extends Names<P> = []>(
  plugin: FilterPlugin<P, Positional, SingleGrid>,
): Filter<P, Positional> => ({ ...(plugin as FilterPlugin<P, Positional>), blocks: 'each' });

/** A filter that is given a multiblock whole. */
export const datasetFilter = <P extends Parameters, const Positional extends Names<P> = []>(
  plugin: FilterPlugin<P, Positional>,
): Filter<P, Positional> => ({ ...plugin, blocks: 'together' });

export const source = <P extends Parameters, const Positional extends Names<P> = []>(
  plugin: SourcePlugin<P, Positional>,
): SourcePlugin<P, Positional> => plugin;

export const isFilter = (plugin: Filter | SourcePlugin): plugin is Filter => 'blocks' in plugin;

export const registry = new Map<string, Filter | SourcePlugin>();
