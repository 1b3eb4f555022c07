'use worklets';
// Rounds of half-edge collapses. In each, many points that do not touch move onto a neighbour.
import { intervalsOf } from '../../data/bounds.ts';
import type { CellList } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { concatenate, take } from '../../device/primitives/copy.ts';
import { geometryWorkload } from '../../extract/extract.ts';
import { countUp, type Ids, indicesWhere, inside, tabulate } from '../../extract/lists.ts';
import { dataOn, hasCellData, usedPoints } from '../../extract/subset.ts';
import { parameterKind } from '../../graph/parameters.ts';
import { blockFilter } from '../../graph/plugin.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { i32 } from '../../worklet/intrinsics.ts';
import { fansOf } from '../fans.ts';
import { withFreshNormals } from '../normals.ts';
import { asSurface, cellIdsWith, cornersOf, firstPolygonOf, type Surface } from '../polygons.ts';
import { NO_PROPOSAL, propose } from './propose.ts';
import { loadQuadric, merged, type Quadrics, storeQuadric } from './quadrics.ts';
import { select } from './select.ts';
import { pin, type Shape, start, stepBetween } from './start.ts';

interface Triangles {
  readonly list: CellList;
  readonly cellIds?: Ids;
}

const collapse = trustedWorklet(
  {
    shape: uniform<Shape>(),
    chosen: 'element',
    targets: 'gather',
    vectors: 'scatter',
    values: 'scatter',
    moved: 'scatter',
  },
  ({ shape, chosen, targets, moved, vectors, values }, i) => {
    const quadrics = { vectors, values };
    const [point, target] = [chosen[i], targets[chosen[i]]];
    moved[point] = target;
    storeQuadric(
      quadrics,
      target,
      merged(loadQuadric(quadrics, point), loadQuadric(quadrics, target), stepBetween(shape, point, target)),
    );
  },
);

/** The triangles that still have three points once those have moved. */
async function survivors(compute: Compute, { list, cellIds }: Triangles, moved: Ids): Promise<Triangles> {
  const [ids, to] = [inside(list.connectivity), inside(moved)];
  const pointsAt = (id: number) => [to[i32(ids[3 * id])], to[i32(ids[3 * id + 1])], to[i32(ids[3 * id + 2])]];
  const kept = await indicesWhere(compute, list.count, (id) => {
    const [a, b, c] = pointsAt(id);
    return a !== b && b !== c && c !== a;
  });
  const connectivity = await tabulate(compute, 'uint32', [kept.length, 3], (at) => pointsAt(inside(kept)[at]));
  const result = {
    list: { count: kept.length, size: 3, connectivity },
    cellIds: cellIds && (await take(compute, cellIds, kept)),
  };
  compute.drop(kept);
  return result;
}

const SAMPLES = 1024;

/** About this share of the proposals cost no more. */
async function costAtShare(compute: Compute, costs: Ids, { connectivity }: CellList, share: number): Promise<number> {
  const count = Math.min(SAMPLES, connectivity.length);
  const step = Math.floor(connectivity.length / count);
  const sample = await tabulate(compute, 'int32', [count], (at) => inside(costs)[i32(inside(connectivity)[at * step])]);
  const sorted = (await sample.read()).filter((cost) => cost !== NO_PROPOSAL).sort();
  return sorted[Math.floor(share * sorted.length)] ?? NO_PROPOSAL;
}

async function thinOut(compute: Compute, surface: Surface, wanted: number, size: number): Promise<Triangles> {
  const { grid } = surface;
  const { count, offsets: positions } = grid.points;
  const quadrics: Quadrics<Column> = {
    vectors: compute.allocate('float32', 9 * count),
    values: compute.allocate('float32', count),
  };
  const [removable, targets, costs] = [0, 1, 2].map(() => compute.allocate('int32', count));
  const moved = await countUp(compute, count);
  const cellIds = hasCellData(surface) ? await countUp(compute, grid.polygons!.count, firstPolygonOf(grid)) : undefined;
  let triangles = await survivors(compute, { list: grid.polygons!, cellIds }, moved);

  for (let round = 0; triangles.list.count > wanted; round++) {
    const { list } = triangles;
    const fans = await fansOf(compute, await cornersOf(compute, { ...grid, polygons: list }));
    const shape = { fans, positions, scale: 2 ** Math.round(Math.log2(256 / size)) };
    if (round === 0) {
      await compute.map(start, count, { shape, ...quadrics, removable });
      for (const { connectivity: ids } of [grid.vertices ?? [], grid.lines ?? []].flat())
        await compute.map(pin, ids.length, { ids, removable });
    }
    await compute.map(propose, count, { shape, ...quadrics, removable, targets, costs });

    // A collapse removes two triangles, and about one in four of those that are cheap enough is chosen.
    const needed = Math.ceil((list.count - wanted) / 2);
    const limit = await costAtShare(compute, costs, list, Math.min((8 * needed) / list.count + 0.02, 0.6));
    const chosen = await select(compute, { fans, targets, costs }, limit, round);
    if (chosen.length === 0) break;
    await compute.map(collapse, Math.min(chosen.length, needed), { shape, chosen, targets, ...quadrics, moved });
    compute.drop(fans.starts, fans.rim, chosen);
    const before = triangles;
    triangles = await survivors(compute, before, moved);
    compute.drop(before.list.connectivity, before.cellIds);
  }
  compute.drop(quadrics.vectors, quadrics.values, removable, targets, costs, moved);
  return triangles;
}

const fraction = parameterKind<number>('number', 'a number from 0 up to, but not including, 1', (given) =>
  typeof given === 'number' && given >= 0 && given < 1 ? given : undefined,
);

/**
 * Removes a share of a surface's triangles where that changes its shape least. Its topology and open edges stay.
 *
 * @example
 * const light = await skull.decimate(0.9);
 */
export const decimate = blockFilter({
  name: 'decimate',
  doc: "Removes a share of a surface's triangles where that changes its shape least. Its topology and open edges stay.",
  positional: ['reduction'],
  parameters: { reduction: fraction('The share to remove: 0.9 leaves a tenth.') },
  reach: 'whole',
  workload: geometryWorkload(800),

  async run(given, { compute, parameters: { reduction } }) {
    const surface = await asSurface(compute, given, { triangles: true });
    const before = surface.grid.polygons?.count;
    if (!before) return surface;
    const wanted = Math.round((1 - reduction) * before);
    const size = Math.max(...intervalsOf(given.grid).map(([low, high]) => high - low)) || 1;
    const { list, cellIds } = await thinOut(compute, surface, wanted, size);

    const lists: Record<string, CellList> = {};
    for (const kind of ['vertices', 'lines'] as const) {
      const own = surface.grid[kind];
      if (own) lists[kind] = { ...own, connectivity: await concatenate(compute, [own.connectivity]) };
    }
    const { points, pointIds } = await usedPoints(compute, surface.grid, [...Object.values(lists), list]);
    const grid = { kind: 'polydata', points, ...lists, polygons: list.count > 0 ? list : undefined } as const;
    const result = await dataOn(compute, surface, {
      grid,
      pointIds,
      cellIds: cellIds && (await cellIdsWith(compute, surface, [cellIds])),
    });
    const why =
      list.count > wanted
        ? ' No more can go without changing the topology, an open edge or which way a triangle faces.'
        : '';
    return {
      ...(await withFreshNormals(compute, result)),
      notes: [`Kept ${list.count} of ${before} triangles.${why}`],
    };
  },
});
