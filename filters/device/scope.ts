import {
  byteSizeOf,
  bytesOf,
  type ElementType,
  elementTypeOf,
  type TypedArray,
  viewAs,
} from '../worklet/element-types.ts';
import { Column } from './column.ts';
import { Storage } from './storage.ts';

/** Indices within a worklet are 32-bit and signed. */
export const MAX_LENGTH = 2 ** 31 - 1;

type ElementOf<A> = { [T in ElementType]: A extends TypedArray<T> ? T : never }[ElementType];

/** Holds columns until it is released. A column is freed when no scope holds it. */
export class Scope {
  readonly storages = new Set<Storage>();

  /** A column whose values are arbitrary until they are written. */
  allocate<T extends ElementType>(type: T, length: number): Column<T> {
    if (!Number.isInteger(length) || length < 0 || length > MAX_LENGTH) {
      throw new RangeError(`A column holds from 0 to ${MAX_LENGTH} values, not ${length}.`);
    }
    return this.keep(new Column(type, length, new Storage(length * byteSizeOf(type))));
  }

  zeros<T extends ElementType>(type: T, length: number): Column<T> {
    const column = this.allocate(type, length);
    column.storage.initial = 'zeros';
    return column;
  }

  /** A column that takes no memory until it is used, and is then filled on the host. */
  deferred<T extends ElementType>(type: T, length: number, fill: (values: TypedArray<T>) => void): Column<T> {
    const column = this.allocate(type, length);
    column.storage.initial = (bytes) => fill(viewAs(type, bytes.buffer, bytes.byteOffset, length));
    return column;
  }

  copyOf<A extends TypedArray>(values: A): Column<ElementOf<A>> {
    const column = this.allocate(elementTypeOf(values) as ElementOf<A>, values.length);
    bytesOf(column.write()).set(bytesOf(values));
    return column;
  }

  keep<C extends Column>(column: C): C {
    if (!this.storages.has(column.storage)) {
      column.storage.retain();
      this.storages.add(column.storage);
    }
    return column;
  }

  /** Lets go of scratch early, so that later steps can reuse its memory. */
  drop(...columns: (Column | undefined)[]): void {
    for (const column of columns) if (column && this.storages.delete(column.storage)) column.storage.release();
  }

  release(): void {
    for (const storage of this.storages) storage.release();
    this.storages.clear();
  }
}

const permanent = new Scope();

/** A constant table, made on first use and kept. */
export function lookupTable<A extends TypedArray>(make: () => A): () => Column<ElementOf<A>> {
  let table: Column<ElementOf<A>> | undefined;
  return () => (table ??= permanent.copyOf(make()));
}
