// The group of one VTKHDF dataset, whose arrays grow with each step.
import type { StructuredGrid } from '../../data/grids.ts';
import { nextTask } from '../../device/platform.ts';
import type { Scope } from '../../device/scope.ts';
import type { TypedArray } from '../../worklet/element-types.ts';
import { type Dataset, type Group, groupIn } from '../hdf5/library.ts';
import type { Saving } from '../saving.ts';
import { productOf } from '../volume/strides.ts';

export type Attributes = Readonly<Record<string, string | readonly string[] | TypedArray | undefined>>;

const CHUNK_BYTES = 2 ** 20;
const SLAB_BYTES = 2 ** 23;

export class Sink {
  readonly group: Group;
  readonly stepped: boolean;
  readonly scope: Scope;
  readonly #saving: Saving;
  readonly #datasets = new Map<string, Dataset>();
  /** Text cannot be added to later, so it waits until the end. */
  readonly #texts = new Map<string, { values: string[]; shape: number[] }>();

  constructor(group: Group, header: Attributes, saving: Saving, stepped: boolean) {
    this.group = group;
    this.scope = saving.scope;
    this.#saving = saving;
    this.stepped = stepped;
    group.create_attribute('Version', Int32Array.of(2, 5));
    setAttributes(group, header);
  }

  has = (path: string): boolean => this.#datasets.has(path);

  /** The shape of a row of a structured array. A row is a step, or without steps a slice. VTK wants no flat axes. */
  gridShape(grid: StructuredGrid, lengths = grid.dimensions): number[] {
    const shape = lengths.filter((_, axis) => grid.dimensions[axis] > 1).reverse();
    return this.stepped ? shape : shape.slice(1);
  }

  async noteStep(name: string, ...numbers: number[]): Promise<void> {
    if (this.stepped)
      await this.append(
        `Steps/${name}`,
        BigInt64Array.from(numbers, BigInt),
        numbers.length > 1 ? [numbers.length] : [],
      );
  }

  /** Adds rows of a shape to an array, and gives the index of the first. */
  async append(
    path: string,
    values: TypedArray | readonly string[],
    shape: number[],
    attributes: Attributes = {},
  ): Promise<number> {
    const size = productOf(shape);
    if (!ArrayBuffer.isView(values)) {
      const before = this.#texts.get(path)?.values ?? [];
      this.#texts.set(path, { values: before.concat(values), shape });
      return before.length / size;
    }
    const count = size && values.length / size;
    const dataset = this.#datasets.get(path) ?? this.#create(path, values, [count, ...shape], attributes);
    const first = dataset.shape![0];
    dataset.resize([first + count, ...shape]);
    if (count > 0) await this.#fill(dataset, values, [count, ...shape], [first]);
    return first;
  }

  #parentOf(path: string): [Group, string] {
    const names = path.split('/');
    const parent = names
      .slice(0, -1)
      .reduce((group, name) => groupIn(group, name) ?? group.create_group(name, true), this.group);
    return [parent, names.at(-1)!];
  }

  #create(path: string, values: TypedArray, whole: number[], attributes: Attributes): Dataset {
    let room = CHUNK_BYTES / values.BYTES_PER_ELEMENT;
    const chunks = whole.toReversed().map((length, at) => {
      // Arrays that get a few values with each step still have chunks of a useful size.
      const wanted = at === whole.length - 1 && this.stepped && values.length < 256 ? 64 : length;
      const parts = Math.ceil(wanted / Math.max(1, Math.floor(room))) || 1;
      const chunk = Math.ceil(wanted / parts) || 1;
      room /= chunk;
      return chunk;
    });
    const [parent, name] = this.#parentOf(path);
    const dataset = parent.create_dataset({
      name,
      data: values.slice(0, 0),
      shape: whole.with(0, 0),
      maxshape: whole.map((length, axis) => (axis > 0 && length > 0 ? length : null)),
      chunks: chunks.reverse(),
      ...(this.#saving.options.compress && { compression: 'gzip', compression_opts: 2 }),
    });
    setAttributes(dataset, attributes);
    this.#datasets.set(path, dataset);
    return dataset;
  }

  /** Writes in slabs, because the library copies what it is given. `corner` is where the values go. */
  async #fill(dataset: Dataset, values: TypedArray, shape: number[], corner: number[]): Promise<void> {
    const axis = corner.length - 1;
    const size = productOf(shape.slice(axis + 1));
    const chunk = dataset.metadata.chunks![axis];
    const rows = chunk * Math.floor(SLAB_BYTES / (chunk * size * values.BYTES_PER_ELEMENT));
    for (let row = 0; row < shape[axis]; row += rows || 1) {
      const part = values.subarray(row * size, (row + (rows || 1)) * size);
      const place = corner.with(axis, corner[axis] + row);
      if (rows === 0) await this.#fill(dataset, part, shape, [...place, 0]);
      else
        dataset.write_slice(
          place.map((start, at) => [start, start + (at === axis ? part.length / size : 1)]),
          part,
        );
      if (part.byteLength > CHUNK_BYTES) await nextTask();
      this.#saving.options.signal?.throwIfAborted();
    }
  }

  finish(): void {
    for (const [path, { values, shape }] of this.#texts) {
      const [parent, name] = this.#parentOf(path);
      // VTK reads only text that is labelled as ASCII, and takes its bytes for UTF-8.
      parent.create_dataset({ name, data: values, shape: [values.length / productOf(shape), ...shape], dtype: 'A' });
    }
    const times = this.#datasets.get('Steps/Values');
    if (times) groupIn(this.group, 'Steps')!.create_attribute('NSteps', Int32Array.of(times.shape![0]), []);
  }
}

/** VTK reads `Type` and `Attribute` only as strings of a fixed length. */
function setAttributes(owner: Group | Dataset, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    const fixed = name === 'Type' || name === 'Attribute';
    if (value !== undefined) owner.create_attribute(name, value as string, null, fixed ? `A${value.length}` : null);
  }
}
