// Applies a worklet again and again, each time to what it wrote the time before.
import type { Arguments, Signature, Worklet } from '../worklet/define.ts';
import { Column } from './column.ts';
import type { Compute } from './compute.ts';
import type { Pass, Repeater } from './device.ts';
import { launchOf, type Shape } from './launch.ts';
import type { Storage } from './storage.ts';
import { workers } from './workers/index.ts';

/** `from` is only read, `spare` is scratch, and `to` gets the result. All have the same length. */
export type Repeat = (times: number, from: Column, spare: Column, to: Column) => Promise<void>;

/**
 * In `args`, the worklet reads parts of `input`, and writes the same parts of `output`, which is all that it writes.
 * The function that this gives puts other columns in their place, without compiling or checking again.
 */
export function repeated<S extends Signature>(
  compute: Compute,
  worklet: Worklet<S>,
  shape: Shape,
  args: Arguments<S>,
  [input, output]: readonly [Column, Column],
): Repeat {
  const launch = launchOf(worklet, shape, args)!;
  const { columns, kernel } = launch;
  const device = compute.device.canRun(launch) ? compute.device : workers;
  const sourceOf = (id: number) =>
    columns.findIndex(({ storage, byteOffset }) => storage === input.storage && byteOffset === columns[id].byteOffset);
  const sources = new Map(kernel.arrays.filter(({ written }) => written).map(({ id }) => [id, sourceOf(id)]));
  const oneByOne: Repeater = { most: 1, prepare: (pass) => Promise.resolve(() => device.run(pass, compute)) };
  const repeater = device.repeater?.(launch, sources) ?? oneByOne;

  function prepare(times: number, from: Column, to: Column) {
    const moved = (storage: Storage) =>
      storage === input.storage ? from.storage : storage === output.storage ? to.storage : storage;
    const swapped = columns.map(
      ({ type, length, storage, byteOffset }) => new Column(type, length, moved(storage), byteOffset),
    );
    return repeater.prepare({ ...launch, columns: swapped }, times);
  }

  return async (times, from, spare, to) => {
    const { most } = repeater;
    const later = Math.ceil(times / most) - 1;
    const targets = [to, spare];
    await (
      await prepare(times - later * most, from, targets[later % 2])
    )();
    const passes: Pass[] = [];
    for (let left = later - 1; left >= 0; left--) {
      const pending = (passes[left % 2] ??= await prepare(most, targets[1 - (left % 2)], targets[left % 2]))();
      if (pending) await pending;
    }
  };
}
