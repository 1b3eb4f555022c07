// What users hold: a Pipeline is a recipe, and a Dataset is a result. Both have every filter as a method.
import * as builtIns from './built-ins.ts';
import type { Call } from './calls.ts';
import type { Cells } from './data/cells.ts';
import { cellsOf } from './data/cells.ts';
import { type Bounds, boundsOf } from './data/bounds.ts';
import { type Data, leavesOf } from './data/data.ts';
import { type FieldInfo, fieldInfosOf, notesOf, summaryOf } from './data/describe.ts';
import type { FieldChoice } from './data/fields.ts';
import { cellCountOf, type Grid, pointCountOf, type Triple } from './data/grids.ts';
import { pointsOf, rangeAcross, textsOf, valuesOf } from './data/read-out.ts';
import type { ArrowOptions, Table } from './data/arrow.ts';
import type { Interval } from './device/primitives/reduce.ts';
import type { DeviceName } from './device/settings.ts';
import { lend, type RunOptions, signalFor } from './execute/evaluate.ts';
import type { AnswerOf } from './graph/analysis.ts';
import { callNode, callsBehind, dataNode, type DataNode, type Node, planOf } from './graph/node.ts';
import { NODE } from './graph/parameters.ts';
import { type Filter, registry, type SourcePlugin } from './graph/plugin.ts';
import type { SaveOptions } from './io/options.ts';
import type { TypedArray } from './worklet/element-types.ts';

const INSPECT = Symbol.for('nodejs.util.inspect.custom');

type FilterMethods = { readonly [Name in keyof typeof builtIns]: Method<(typeof builtIns)[Name]> };

type Method<F> = Call<F, F extends { answers: true } ? Analysis<AnswerOf<F>> : Pipeline>;

/** The methods are installed from the registry. To type one of your own, add it to this interface. */
// oxlint-disable-next-line typescript/no-unsafe-declaration-merging
export interface Filterable extends FilterMethods {}

// oxlint-disable-next-line typescript/no-unsafe-declaration-merging
export abstract class Filterable {
  abstract readonly [NODE]: Node;

  /** Writes a file, in the format that its extension names. An old file stays intact until the new one is complete. */
  async save(path: string, options: SaveOptions = {}): Promise<void> {
    const plan = planOf(this[NODE]);
    const signal = signalFor(options);
    const { save } = await import('./io/save.ts');
    await save(path, { borrow: (time, use) => lend(plan, { time }, { signal }, use) }, { ...options, signal });
  }

  abstract toString(): string;

  [INSPECT](): string {
    return this.toString();
  }
}

/** Filters that have not run yet. `await` runs them, with the values that their controls have then. */
export class Pipeline extends Filterable implements PromiseLike<Dataset> {
  readonly [NODE]: Node;

  constructor(node: Node) {
    super();
    this[NODE] = node;
  }

  /** Like `await`, with a signal to stop it or a callback for its progress. */
  async run(options: RunOptions = {}): Promise<Dataset> {
    const plan = planOf(this[NODE]);
    return lend(plan, {}, options, (data) => new Dataset(dataNode(data, data.times && plan)));
  }

  then<A = Dataset, B = never>(
    onResult?: ((dataset: Dataset) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return this.run().then(onResult, onError);
  }

  catch<B>(onError: (error: unknown) => B | PromiseLike<B>): Promise<Dataset | B> {
    return this.run().catch(onError);
  }

  /** The times of a series. Finding them computes its first step. */
  get times(): Promise<readonly number[] | undefined> {
    return this.run().then(({ times }) => times);
  }

  override toString(): string {
    return `Pipeline: ${stagesTo(this[NODE])}`;
  }
}

/** Numbers that have not been computed yet. `await` computes them, with the values that the controls have then. */
export class Analysis<Answer> implements PromiseLike<Answer> {
  readonly #node: Node;

  constructor(node: Node) {
    this.#node = node;
  }

  /** Like `await`, with a signal to stop it or a callback for its progress. */
  async run(options: RunOptions = {}): Promise<Answer> {
    return lend(planOf(this.#node), {}, options, ({ answer }) => structuredClone(answer as Answer));
  }

  then<A = Answer, B = never>(
    onResult?: ((answer: Answer) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return this.run().then(onResult, onError);
  }

  catch<B>(onError: (error: unknown) => B | PromiseLike<B>): Promise<Answer | B> {
    return this.run().catch(onError);
  }

  [INSPECT](): string {
    return `${stagesTo(this.#node)}: await it for the result`;
  }
}

const stagesTo = (node: Node): string => [...callsBehind(node)].map(({ plugin }) => plugin.name).join(' → ');

/** A grid and its fields. It never changes, and the arrays that it gives out are copies. */
export class Dataset extends Filterable {
  readonly [NODE]: DataNode;

  constructor(node: DataNode) {
    super();
    this[NODE] = node;
  }

  get #data(): Data {
    return this[NODE].data;
  }

  get kind(): Grid['kind'] {
    return this.#data.grid.kind;
  }

  get pointCount(): number {
    return pointCountOf(this.#data.grid);
  }

  get cellCount(): number {
    return cellCountOf(this.#data.grid);
  }

  /** `[xmin, xmax, ymin, ymax, zmin, zmax]`. All are NaN when there are no points. */
  get bounds(): Bounds {
    return boundsOf(this.#data.grid);
  }

  get fields(): FieldInfo[] {
    return fieldInfosOf(this.#data);
  }

  /** Points along each axis of a structured grid. */
  get dimensions(): Triple | undefined {
    const { grid } = this.#data;
    return 'dimensions' in grid ? [...grid.dimensions] : undefined;
  }

  /** Of an image: point (i, j, k) is at `origin + direction * (spacing * (start + [i, j, k]))`. */
  get geometry(): { origin: Triple; spacing: Triple; direction: number[]; start: Triple } | undefined {
    const { grid } = this.#data;
    if (grid.kind !== 'image') return undefined;
    return {
      origin: [...grid.origin],
      spacing: [...grid.spacing],
      direction: [...grid.direction],
      start: [...grid.start],
    };
  }

  get axisUnits(): Triple<string> | undefined {
    return this.#data.axisUnits && [...this.#data.axisUnits];
  }

  /** The parts of a multiblock. One that is empty has no dataset. */
  get blocks(): { name: string; dataset?: Dataset }[] | undefined {
    const { grid } = this.#data;
    return grid.kind === 'multiblock'
      ? grid.blocks.map(({ name, data }) => ({ name, dataset: data && new Dataset(dataNode(data)) }))
      : undefined;
  }

  /** The times of the series that this is a step of. */
  get times(): number[] | undefined {
    return this.#data.times?.slice();
  }

  get time(): number | undefined {
    return this.#data.time;
  }

  /** What computed it. */
  get device(): DeviceName | undefined {
    return this.#data.device;
  }

  /** What its summary says besides, such as the field that was used or why it is empty. */
  get notes(): string[] {
    return notesOf(this.#data);
  }

  /** x, y and z of each point, in the world. A multiblock gives its blocks one after another, here and below. */
  points(): Promise<Float64Array> {
    return this.#read((data) => pointsOf(leavesOf(data)));
  }

  /** Each cell's type and points, as in VTK. */
  cells(): Promise<Cells> {
    return this.#read((data) => cellsOf(leavesOf(data)));
  }

  /** A field's values in its own type. The components of a point or cell are adjacent. */
  values(field?: FieldChoice): Promise<TypedArray> {
    return this.#read((data) => valuesOf(data, field));
  }

  /** The values of a field whose type is `'string'`. */
  strings(name: string): string[] {
    return textsOf(this.#data, name);
  }

  /** A field's least and greatest value, ignoring NaN. Without a component, it spans them all. */
  range(field?: FieldChoice): Promise<Interval> {
    return this.#read((data) => rangeAcross(data, field));
  }

  /** A table with a row for each point or cell. It shares the dataset's memory, so only read it. */
  toArrow(options?: ArrowOptions): Promise<Table> {
    return this.#read(async (data) => (await import('./data/arrow.ts')).tableOf(data, options));
  }

  override toString(): string {
    return summaryOf(this.#data);
  }

  /** Holds the columns even if this handle is collected meanwhile. */
  #read<T>(use: (data: Data) => Promise<T>): Promise<T> {
    return lend({ data: this.#data }, {}, {}, use);
  }
}

export function registerFilter(filter: Filter): void {
  registry.set(filter.name, filter);
  function method(this: Filterable, ...args: unknown[]): Pipeline | Analysis<unknown> {
    const node = callNode(filter, args, this[NODE]);
    return 'answers' in filter ? new Analysis(node) : new Pipeline(node);
  }
  Object.defineProperty(method, 'name', { value: filter.name });
  Object.defineProperty(Filterable.prototype, filter.name, { value: method, configurable: true, writable: true });
}

/** Registers a source, and gives the function that starts a pipeline from it. */
export function registerSource<S extends SourcePlugin<never, readonly string[]> | SourcePlugin>(
  plugin: S,
): Call<S, Pipeline> {
  registry.set(plugin.name, plugin as SourcePlugin);
  const start = (...args: unknown[]) => new Pipeline(callNode(plugin as SourcePlugin, args));
  return Object.defineProperty(start, 'name', { value: plugin.name }) as Call<S, Pipeline>;
}

for (const filter of Object.values(builtIns)) registerFilter(filter as unknown as Filter);
