'use worklets';
// The device finds the open edges. They are few, so the host chains and fills them.
import { type Points, type Triple, triple } from '../../data/grids.ts';
import type { Compute } from '../../device/compute.ts';
import { concatenate, take } from '../../device/primitives/copy.ts';
import { geometryWorkload } from '../../extract/extract.ts';
import { countUp, type Ids, indicesWhere, inside, joinLists, tabulate } from '../../extract/lists.ts';
import { dataOn } from '../../extract/subset.ts';
import { blockFilter } from '../../graph/plugin.ts';
import { trustedWorklet } from '../../worklet/define.ts';
import { EdgeKind, type HalfEdges, halfEdgesOf, isFaulty, kindOfEdge } from '../half-edges.ts';
import { withFreshNormals } from '../normals.ts';
import { asSurface, cellIdsWith, cornerAt, cornersOf, firstPolygonOf } from '../polygons.ts';
import type { Rim } from './fill.ts';
import { type Edge, loopsOf, nested } from './loops.ts';

const markPoints = trustedWorklet({ ids: 'element', marks: 'scatter' }, ({ ids, marks }, i) => {
  marks[ids[i]] = 1;
});

/** The two points, the polygon and the kind of each of these edges. */
async function readEdges(compute: Compute, edges: HalfEdges, which: Ids): Promise<number[][]> {
  const column = await tabulate(compute, 'int32', [which.length, 4], (at) => {
    const { point, next, polygon } = cornerAt(edges.corners, inside(which)[at]);
    return [point, next, polygon, kindOfEdge(edges, inside(which)[at])];
  });
  const values = await column.read();
  return Array.from({ length: which.length }, (_, at) => Array.from(values.subarray(4 * at, 4 * at + 4)));
}

/** The open edges, backwards as a cap needs them, between points that are numbered from 0. */
async function rimOf(compute: Compute, points: Points, edges: HalfEdges) {
  const { corners } = edges;
  const faulty = await readEdges(
    compute,
    edges,
    await indicesWhere(compute, corners.count, (corner) => isFaulty(edges, corner)),
  );
  if (faulty.some(([, , , kind]) => kind === EdgeKind.flipped))
    throw new RangeError('cap needs polygons that are wound alike. Call .normals({ orient: true }) first.');
  const found = faulty.filter(([, , , kind]) => kind === EdgeKind.open);
  const sources = [...new Set(found.flatMap(([from, to]) => [from, to]))];
  const numbers = new Map(sources.map((id, at) => [id, at]));
  const open = found.map(([from, to]): Edge => [numbers.get(to)!, numbers.get(from)!]);
  const polygons = new Map(found.map(([from, , polygon]) => [from, polygon]));

  const [ids, marks] = [compute.copyOf(Int32Array.from(sources)), compute.zeros('int32', points.count)];
  await compute.map(markPoints, ids.length, { ids, marks });
  const between = await indicesWhere(compute, ids.length && corners.count, (corner) => {
    const { point, next } = cornerAt(corners, corner);
    return (inside(marks)[point] & inside(marks)[next]) !== 0;
  });
  const keyOf = (a: number, b: number) => `${Math.min(a, b)} ${Math.max(a, b)}`;
  const joined = new Set(
    (await readEdges(compute, edges, between)).map(([a, b]) => keyOf(numbers.get(a)!, numbers.get(b)!)),
  );
  const flat = await (await take(compute, points.offsets, ids, 3)).read();
  const positions = sources.map((_, at) => triple((axis) => flat[3 * at + axis]));
  const rim: Rim = { positions, sources, isJoined: (a, b) => joined.has(keyOf(a, b)) };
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
    const edges = await halfEdgesOf(compute, await cornersOf(compute, grid));
    const { rim, open, polygons } = await rimOf(compute, grid.points, edges);
    compute.drop(edges.firsts, edges.others);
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
