// Builds a cell list whose size is not known in advance.
import { cellsWithOffsets, startsOf } from '../../data/build/cell-lists.ts';
import type { CellList } from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';

export class Growing<A extends Uint32Array | Float32Array | Float64Array> {
  length = 0;
  #room = 1024;
  #items: A;
  readonly #Type: new (length: number) => A;

  constructor(Type: new (length: number) => A) {
    this.#Type = Type;
    this.#items = new Type(this.#room);
  }

  push(value: number): void {
    if (this.length === this.#room) this.#grow();
    this.#items[this.length++] = value;
  }

  #grow(): void {
    const larger = new this.#Type((this.#room *= 2));
    larger.set(this.#items);
    this.#items = larger;
  }

  get values(): A {
    return this.#items.subarray(0, this.length) as A;
  }
}

export class IdLists {
  readonly #ids = new Growing(Uint32Array);
  readonly #offsets = new Growing(Uint32Array);

  constructor() {
    this.endCell();
  }

  get count(): number {
    return this.#offsets.length - 1;
  }

  add(id: number): void {
    this.#ids.push(id);
  }

  endCell(): void {
    this.#offsets.push(this.#ids.length);
  }

  addCell(ids: Iterable<number>): void {
    for (const id of ids) this.add(id);
    this.endCell();
  }

  finish(scope: Scope): CellList {
    return cellsWithOffsets(scope, 'cells', scope.copyOf(this.#ids.values), scope.copyOf(this.#offsets.values));
  }
}

/** With an offset for each cell and one for the end. Ids are below 2³¹, and VTK uses signed ones as they are. */
export function idsAndOffsets(scope: Scope, cells: CellList): { ids: Int32Array; offsets: Int32Array } {
  const offsets =
    cells.offsets
      ?.as('int32')
      .view()
      .subarray(0, cells.count + 1) ?? multiples(scope, cells.count + 1, cells.size!);
  return { ids: cells.connectivity.as('int32').view().subarray(0, offsets[cells.count]), offsets };
}

function multiples(scope: Scope, count: number, step: number): Int32Array {
  const values = scope.allocate('int32', count).write();
  for (let at = 0; at < count; at++) values[at] = at * step;
  return values;
}

/** Each cell's ids. */
export function idsOf(cells: CellList): (cell: number) => Uint32Array {
  const ids = cells.connectivity.view();
  const startOf = startsOf(cells);
  return (cell) => ids.subarray(startOf(cell), startOf(cell + 1));
}
