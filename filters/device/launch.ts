// From a worklet and its arguments to something that a device can run.
import { compile } from '../worklet/compile.ts';
import type { Arguments, Signature, Worklet } from '../worklet/define.ts';
import type { Program } from '../worklet/ir.ts';
import { WorkletError } from '../worklet/source.ts';
import type { Column } from './column.ts';
import { itemCount, type Launch } from './device.ts';
import { MAX_LENGTH } from './scope.ts';

/** A number of items, or that along each of up to three axes. */
export type Shape = number | readonly number[];

/** Undefined when there are no items. */
export function launchOf<S extends Signature>(
  worklet: Worklet<S>,
  given: Shape,
  args: Arguments<S>,
): Launch<Program> | undefined {
  const [nx, ny = 1, nz = 1, ...extra] = typeof given === 'number' ? [given] : given;
  const shape = [nx, ny, nz] as const;
  const items = itemCount(shape);
  if (extra.length > 0 || !shape.every((size) => Number.isInteger(size) && size >= 0) || items > MAX_LENGTH) {
    throw new RangeError(
      `A dispatch takes one to three whole numbers, with a product of at most ${MAX_LENGTH}, not ${String(given)}.`,
    );
  }
  if (items === 0) return undefined;
  const { program, values } = compile(worklet, args);
  const columns = program.arrays.map(({ slot, name, stride }) => {
    const column = values[slot] as Column;
    if (column.length < items * stride) {
      throw new WorkletError(`"${name}" has ${column.length} values, and ${items} items need ${items * stride}.`);
    }
    return column;
  });
  return { kernel: program, columns, uniforms: program.uniforms.map(({ slot }) => values[slot] as number), shape };
}
