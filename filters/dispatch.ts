import { withDevice } from './device/choose.ts';
import type { Column } from './device/column.ts';
import { launchOf, type Shape } from './device/launch.ts';
import { Scope } from './device/scope.ts';
import { progressOf, type RunOptions } from './execute/evaluate.ts';
import type { Arguments, Signature, Worklet } from './worklet/define.ts';
import { bytesOf, elementTypeOf, type TypedArray } from './worklet/element-types.ts';

/**
 * Runs a worklet on typed arrays, and copies what it writes back into them. After an error they are unchanged.
 *
 * @example
 * await dispatch(double, values.length, { values, result });
 */
export async function dispatch<S extends Signature>(
  worklet: Worklet<S>,
  shape: Shape,
  args: Arguments<S, TypedArray | undefined>,
  options: RunOptions = {},
): Promise<void> {
  const scope = new Scope();
  const copies = new Map<TypedArray, Column>();
  const copyOf = (values: TypedArray): Column =>
    copies.get(values) ?? copies.set(values, scope.copyOf(values)).get(values)!;
  const withColumns = () =>
    Object.fromEntries(
      Object.entries(args).map(([name, value]) => [name, elementTypeOf(value) ? copyOf(value as TypedArray) : value]),
    ) as Arguments<S>;
  try {
    const launch = launchOf(worklet, shape, withColumns());
    if (!launch) return;
    const workload = { columns: launch.columns, nanoseconds: 2 * launch.shape.reduce((a, b) => a * b) };
    const written = await withDevice(workload, progressOf('dispatch', options), async (compute) => {
      // A second attempt must not start from what the first had written.
      if ([...copies.values()].some(({ storage }) => storage.gpu)) copies.clear();
      const columns = withColumns();
      await compute.map(worklet, shape, columns);
      const { kernel, columns: bound } = launchOf(worklet, shape, columns)!;
      const outputs = [...copies].filter(([, column]) =>
        kernel.arrays.some(({ id, written }) => written && bound[id] === column),
      );
      for (const [, { storage }] of outputs) await storage.moveToHost();
      return outputs;
    });
    for (const [values, column] of written) bytesOf(values).set(bytesOf(column.view()));
  } finally {
    scope.release();
  }
}
