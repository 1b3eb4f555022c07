import {
  ArrayArgument,
  byteSizeOf,
  bytesOf,
  type ElementType,
  type TypedArray,
  viewAs,
} from '../worklet/element-types.ts';
import type { Storage } from './storage.ts';

/** A typed run of values within a storage, laid out as Arrow lays them out. */
export class Column<T extends ElementType = ElementType> extends ArrayArgument<T> {
  readonly type: T;
  readonly length: number;
  readonly storage: Storage;
  readonly byteOffset: number;

  constructor(type: T, length: number, storage: Storage, byteOffset = 0) {
    super();
    this.type = type;
    this.length = length;
    this.storage = storage;
    this.byteOffset = byteOffset;
  }

  get byteLength(): number {
    return this.length * byteSizeOf(this.type);
  }

  /** Shares the values from `start` up to `end`. */
  slice(start: number, end = this.length): Column<T> {
    if (!(start >= 0 && start <= end && end <= this.length)) {
      throw new RangeError(`Cannot take values ${start} to ${end} of a column of ${this.length}.`);
    }
    return new Column(this.type, end - start, this.storage, this.byteOffset + start * byteSizeOf(this.type));
  }

  /** Shares the same bits as another type. */
  as<U extends ElementType>(type: U): Column<U> {
    return new Column(type, Math.floor(this.byteLength / byteSizeOf(type)), this.storage, this.byteOffset);
  }

  /** The values, for reading only, and only while the column is held. A whole column stays on the host afterwards. */
  async read(): Promise<TypedArray<T>> {
    const { storage } = this;
    if (storage.onlyOnGpu && this.byteLength < storage.byteLength / 2) {
      const part = viewAs(this.type, new ArrayBuffer(this.byteLength));
      await storage.gpu!.download(this.byteOffset, bytesOf(part));
      return part;
    }
    await storage.moveToHost();
    return this.view();
  }

  /** Like `read`, for a column that is known to be on the host. */
  view(): TypedArray<T> {
    const { arena, offset } = this.storage.block();
    return viewAs(this.type, arena.memory.buffer, offset + this.byteOffset, this.length);
  }

  /** A view through which the host fills a new column. */
  write(): TypedArray<T> {
    const values = this.view();
    this.storage.willWrite('host');
    return values;
  }
}
