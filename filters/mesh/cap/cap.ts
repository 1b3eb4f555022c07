'use worklets';
// The device finds the open edges. They are few, so the host chains and fills them.
import { type Points, type PolyGrid, type Triple, triple } from '../../data/grids.ts';
import type { Compute } from '../../device/compute.ts';
import { concatenate, take } from '../../device/primitives/copy.ts';
import { scramble } from '../../extract/equal-keys.ts';
import { geometryWorkload } from '../../extract/extract.ts';
import { countUp, indicesWhere, inside, joinLists, tabulate } from '../../extract/lists.ts';
import { dataOn } from '../../extract/subset.ts';
import { blockFilter } from '../../graph/plugin.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { EdgeKind, halfEdgesOf, kindOfEdge } from '../half-edges.ts';
import { withFreshNormals } from '../normals.ts';
import { forEachOwned, type Owners, ownersOf } from '../owners.ts';
import { asSurface, cellIdsWith, cornerAt, cornersOf, firstPolygonOf } from '../polygons.ts';
import type { Rim } from './fill.ts';
import { type Edge, keyOf, loopsOf, nested } from './loops.ts';

/** What is left at a point if the edges that leave it are not those that arrive. */
const addUpEdges = trustedWorklet(
  { owners: uniform<Owners>(), changeAt: uniform<(corner: number) => number>(), balance: 'scatter' },
  ({ owners, changeAt, balance }, item) =>
    forEachOwned(owners, item, (corner, point) => (balance[point] += changeAt(corner))),
);

/** Every edge at a point where the surface is open or changes its winding: its two points, a polygon, and its kind. */
async function edgesNearRim(compute: Compute, grid: PolyGrid): Promise<number[][]> {
  const all = await cornersOf(compute, grid);
  const owners = await ownersOf(compute, all.polygons.connectivity.as('int32'), all.pointCount);
  const balance = compute.zeros('int32', all.pointCount);
  function changeAt(corner: number): number {
    const { next, previous } = cornerAt(all, corner);
    return scramble(scramble(next + 1)) - scramble(scramble(previous + 1));
  }
  await compute.map(addUpEdges, owners.items, { owners, changeAt, balance });
  const subset = await indicesWhere(compute, all.count, (corner) => {
    const { point, next } = cornerAt(all, corner);
    return (inside(balance)[point] | inside(balance)[next]) !== 0;
  });
  const corners = { ...all, subset, count: subset.length };
  const edges = await halfEdgesOf(compute, corners);
  const distinct = await indicesWhere(compute, corners.count, (corner) => inside(edges.firsts)[corner] === corner);
  const column = await tabulate(compute, 'int32', [distinct.length, 4], (at) => {
    const { point, next, polygon } = cornerAt(corners, inside(distinct)[at]);
    return [point, next, polygon, kindOfEdge(edges, inside(distinct)[at])];
  });
  const rows = await column.read();
  return Array.from({ length: distinct.length }, (_, at) => [
    rows[4 * at],
    rows[4 * at + 1],
    rows[4 * at + 2],
    rows[4 * at + 3],
  ]);
}

/** The open edges, backwards as a cap needs them, between points that are numbered from 0. */
async function rimOf(compute: Compute, grid: PolyGrid) {
  const edges = await edgesNearRim(compute, grid);
  if (edges.some(([, , , kind]) => kind === EdgeKind.flipped))
    throw new RangeError('cap needs polygons that are wound alike. Call .normals({ orient: true }) first.');
  const found = edges.filter(([, , , kind]) => kind === EdgeKind.open);
  const sources = [...new Set(found.flatMap(([from, to]) => [from, to]))];
  const numbers = new Map(sources.map((id, at) => [id, at]));
  const open = found.map(([from, to]): Edge => [numbers.get(to)!, numbers.get(from)!]);
  const polygons = new Map(found.map(([from, , polygon]) => [from, polygon]));

  const joined = new Set<number>();
  for (const [from, to] of edges) {
    const [a, b] = [numbers.get(from), numbers.get(to)];
    if (a !== undefined && b !== undefined) joined.add(keyOf([a, b])).add(keyOf([b, a]));
  }
  const flat = await (await take(compute, grid.points.offsets, compute.copyOf(Int32Array.from(sources)), 3)).read();
  const positions = sources.map((_, at) => triple((axis) => flat[3 * at + axis]));
  const rim: Rim = { positions, sources, joined };
  return { rim, open, polygons };
}

async function withMorePoints(compute: Compute, points: Points, added: readonly Triple[]): Promise<Points> {
  const { count, origin, offsets, exact } = points;
  const world = Float64Array.from(added.flat(), (value, at) => value + origin[at % 3]);
  return {
    count: count + added.length,
    origin,
    offsets: await concatenate(compute, [offsets, compute.copyOf(Float32Array.from(added.flat()))]),
    exact: exact && (await concatenate(compute, [exact, compute.copyOf(world)])),
  };
}

/**
 * Closes the holes in a surface with triangles. A flat cut through a hollow shape gets a cap with a hole in it.
 *
 * @example
 * const half = await skull.clip({ normal: 'x' }).cap();
 */
export const cap = blockFilter({
  name: 'cap',
  doc: 'Closes the holes in a surface with triangles.',
  parameters: {},
  reach: 'whole',
  workload: geometryWorkload(30),

  async run(given, { compute }) {
    const surface = await asSurface(compute, given);
    const { grid } = surface;
    const { rim, open, polygons } = await rimOf(compute, grid);
    if (open.length === 0) return surface;

    const { fillHole } = await import('./fill.ts');
    const [loops, known] = [loopsOf(open), rim.sources.length];
    const triangles = nested(loops, rim.positions).flatMap((rings) => fillHole(rings, rim));
    const left = open.length - loops.reduce((sum, loop) => sum + loop.length, 0);
    const notes = [
      `Holes closed: ${loops.length}.`,
      ...(left > 0 ? [`Open edges that form no loop: ${left}. See .checkMesh().`] : []),
    ];

    const ids = Uint32Array.from(triangles.flat(), (point) =>
      point < known ? rim.sources[point] : grid.points.count + point - known,
    );
    const added = { count: triangles.length, size: 3, connectivity: compute.copyOf(ids) };
    const first = firstPolygonOf(grid);
    const beside = Int32Array.from(triangles, ([point]) => first + (polygons.get(rim.sources[point]) ?? 0));
    const cellIds = await cellIdsWith(compute, surface, [
      await countUp(compute, grid.polygons!.count, first),
      compute.copyOf(beside),
    ]);
    const hasNewPoints = rim.sources.length > known;
    const points = hasNewPoints ? await withMorePoints(compute, grid.points, rim.positions.slice(known)) : grid.points;
    const pointIds = hasNewPoints
      ? await concatenate(compute, [
          await countUp(compute, grid.points.count),
          compute.copyOf(Int32Array.from(rim.sources.slice(known))),
        ])
      : undefined;
    const closed = { ...grid, points, polygons: await joinLists(compute, [{ list: grid.polygons! }, { list: added }]) };
    return {
      ...(await withFreshNormals(compute, await dataOn(compute, surface, { grid: closed, pointIds, cellIds }))),
      notes,
    };
  },
});
