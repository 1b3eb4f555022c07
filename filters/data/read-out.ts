// Copies of a dataset's arrays, for users.
import { onHolder } from '../device/choose.ts';
import type { Interval } from '../device/primitives/reduce.ts';
import { bytesOf, type TypedArray, viewAs } from '../worklet/element-types.ts';
import { affineOf } from './affine.ts';
import { type Data, leavesOf } from './data.ts';
import { type ChosenField, chooseField, type FieldChoice } from './fields.ts';
import { type ImageGrid, pointCountOf, type RectilinearGrid, type SingleGrid } from './grids.ts';
import { worldPositions } from './points.ts';
import { rangeOf, scalarsOf } from './scalars.ts';

function writeLattice(grid: ImageGrid | RectilinearGrid, positions: Float64Array): void {
  const [nx, ny, nz] = grid.dimensions;
  const affine = grid.kind === 'image' ? affineOf(grid) : undefined;
  for (let row = 0; row < 3; row++) {
    // What each index adds to this coordinate.
    const [xs, ys, zs] = grid.dimensions.map((length, axis) =>
      Float64Array.from({ length }, (_, index) =>
        affine ? index * affine.steps[axis][row] : axis === row ? (grid as RectilinearGrid).axes[axis][index] : 0,
      ),
    );
    const corner = affine?.corner[row] ?? 0;
    for (let k = 0, at = row; k < nz; k++) {
      for (let j = 0; j < ny; j++) for (let i = 0; i < nx; i++, at += 3) positions[at] = corner + xs[i] + ys[j] + zs[k];
    }
  }
}

export async function pointsOf(leaves: readonly Data<SingleGrid>[]): Promise<Float64Array> {
  const positions = new Float64Array(3 * leaves.reduce((sum, { grid }) => sum + pointCountOf(grid), 0));
  let start = 0;
  for (const { grid } of leaves) {
    if ('points' in grid) positions.set(await worldPositions(grid.points), start);
    else writeLattice(grid, positions.subarray(start));
    start += 3 * pointCountOf(grid);
  }
  return positions;
}

/** The chosen field of each block that has points. With `partial`, a block may lack it. */
function chooseInEach(data: Data, choice: FieldChoice | undefined, owner: string, partial = false): ChosenField[] {
  const name = typeof choice === 'string' ? choice : choice?.name;
  const isWhole = typeof choice === 'string' || (choice?.association ?? choice?.component) === undefined;
  const named = (part: Data) => part.fields.filter((field) => field.name === name);
  if (isWhole && named(data).length === 1) return [{ field: named(data)[0] }];
  let leaves: Data[] = leavesOf(data);
  for (const keep of [
    (leaf: Data) => pointCountOf(leaf.grid) > 0,
    (leaf: Data) => !partial || named(leaf).length > 0,
  ]) {
    if (leaves.some(keep)) leaves = leaves.filter(keep);
  }
  return (leaves.length > 0 ? leaves : [data]).map((leaf) => chooseField(leaf, choice, { owner }));
}

export async function valuesOf(data: Data, choice: FieldChoice | undefined): Promise<TypedArray> {
  const fields = chooseInEach(data, choice, 'values');
  return onHolder(fields[0].field.column, async (compute) => {
    const columns = [];
    for (const chosen of fields) columns.push(await scalarsOf(compute, chosen));
    const [{ type }] = columns;
    if (columns.some((column) => column.type !== type))
      throw new TypeError("The blocks hold this field in different types. Convert them with .cast('float64').");
    const bytes = new Uint8Array(columns.reduce((sum, column) => sum + column.byteLength, 0));
    let start = 0;
    for (const column of columns) {
      bytes.set(bytesOf(await column.read()), start);
      start += column.byteLength;
    }
    return viewAs(type, bytes.buffer);
  });
}

export function textsOf(data: Data, name: string): string[] {
  const all = [...new Set([data, ...leavesOf(data)])].flatMap(({ texts = [] }) => texts);
  const found = all.filter((text) => text.name === name);
  if (found.length > 0) return found.flatMap((text) => text.values);
  throw new TypeError(
    `There is no field of strings '${name}'. There are: ${[...new Set(all.map((text) => text.name))].join(', ') || 'none'}.`,
  );
}

export async function rangeAcross(data: Data, choice: FieldChoice | undefined): Promise<Interval> {
  let [low, high] = [NaN, NaN];
  for (const chosen of chooseInEach(data, choice, 'range', true)) {
    const [least, most] = await onHolder(chosen.field.column, (compute) => rangeOf(compute, chosen));
    if (Number.isNaN(low) || least < low) low = least;
    if (Number.isNaN(high) || most > high) high = most;
  }
  return [low, high];
}
