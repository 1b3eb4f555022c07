'use worklets';
// Makes cells share the points that coincide.
import type { Data } from '../data/data.ts';
import {
  type CellList,
  isStructured,
  type Points,
  polyCellKinds,
  type PolyGrid,
  type SingleGrid,
  type UnstructuredGrid,
} from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { take } from '../device/primitives/copy.ts';
import { firstWithSameKey } from './equal-keys.ts';
import { type Ids, inside } from './lists.ts';

/** For each point, the first at the same position. Positions that were given in float64 are compared as that. */
export function firstAtSamePosition(compute: Compute, { count, offsets, exact }: Points): Promise<Ids> {
  const [bits, isWide] = [inside((exact ?? offsets).as('int32')), exact !== undefined];
  function keyAt(point: number): readonly number[] {
    // Only the sign tells -0 from 0.
    const coordinate = (at: number) => {
      const [low, high] = isWide ? [bits[2 * at], bits[2 * at + 1]] : [0, bits[at]];
      const signed = ((high << 1) | low) === 0 ? 0 : high;
      return isWide ? [low, signed] : [signed];
    };
    return [...coordinate(3 * point), ...coordinate(3 * point + 1), ...coordinate(3 * point + 2)];
  }
  return firstWithSameKey(compute, { count, keyAt });
}

/** The same points, with cells that use `firsts` in place of their own. */
export async function welded<G extends PolyGrid | UnstructuredGrid>(
  compute: Compute,
  grid: G,
  firsts: Ids,
): Promise<G> {
  const weld = async (list: CellList) => ({
    ...list,
    connectivity: await take(compute, firsts.as('uint32'), list.connectivity),
  });
  if (grid.kind === 'unstructured') {
    const polyhedra = grid.polyhedra && { ...grid.polyhedra, faces: await weld(grid.polyhedra.faces) };
    return { ...grid, cells: await weld(grid.cells), polyhedra };
  }
  const lists: Record<string, CellList> = {};
  for (const kind of polyCellKinds) if (grid[kind]) lists[kind] = await weld(grid[kind]);
  return { ...grid, ...lists };
}

/** For a filter to which the pieces of a parallel file must be one mesh. */
export async function withoutSeams(compute: Compute, input: Data<SingleGrid>): Promise<Data<SingleGrid>> {
  const { grid } = input;
  if (!input.seams || isStructured(grid)) return input;
  return {
    ...input,
    grid: await welded(compute, grid, await firstAtSamePosition(compute, grid.points)),
    seams: undefined,
  };
}
