// Search structures that last as long as their grid.
import { columnsIn } from '../data/data.ts';
import type { SingleGrid } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { countAsHeld, whenUnreachable } from '../device/handles.ts';
import { Scope } from '../device/scope.ts';

interface Slot<T> {
  kept?: { readonly inputs: readonly unknown[]; readonly value: T };
  readonly scope: Scope;
}

type Obtain<T> = (
  compute: Compute,
  grid: SingleGrid,
  inputs: readonly unknown[],
  make: (compute: Compute) => Promise<T>,
) => Promise<T>;

/** Keeps one value for each grid, until one of its other `inputs` differs. It must not refer to the grid itself. */
export function perGrid<T>(): Obtain<T> {
  const slots = new WeakMap<SingleGrid, Slot<T>>();
  function slotOf(grid: SingleGrid): Slot<T> {
    if (!slots.has(grid)) {
      const scope = new Scope();
      slots.set(grid, { scope });
      whenUnreachable(grid, scope.release.bind(scope));
    }
    return slots.get(grid)!;
  }

  return async (compute, grid, inputs, make) => {
    const slot = slotOf(grid);
    const isLost = [...slot.scope.storages].some(({ lost }) => lost);
    if (isLost || !slot.kept?.inputs.every((input, at) => input === inputs[at])) {
      const work = compute.child();
      try {
        const value = await make(work);
        await work.finish();
        slot.scope.release();
        slot.kept = { inputs, value };
        for (const column of columnsIn(value)) slot.scope.keep(column);
        countAsHeld(slot.scope.storages);
      } finally {
        work.release();
      }
    }
    for (const column of columnsIn(slot.kept.value)) compute.keep(column);
    return slot.kept.value;
  };
}
