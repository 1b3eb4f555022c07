// Triangles that close one hole exactly: they use each of its edges once, and no other edge of the surface.
import earcut, { deviation, refine } from 'earcut';
import type { Triple } from '../../data/grids.ts';
import { type Edge, edgesOf, keyOf, loopsOf, meanOf, type Ring } from './loops.ts';

type Triangle = readonly number[];

/** The points of the holes' edges, to which more can be added. */
export interface Rim {
  readonly positions: Triple[];
  /** For each point, the one of the surface whose values it takes. */
  readonly sources: number[];
  /** The keys of the edges between them so far, in both directions. */
  readonly joined: Set<number>;
}

const reversed = ([from, to]: Edge): Edge => [to, from];
const inThrees = (ids: readonly number[]): Triangle[] =>
  Array.from({ length: ids.length / 3 }, (_, at) => ids.slice(3 * at, 3 * at + 3));

function addBetween({ positions, sources }: Rim, points: readonly number[]): number {
  sources.push(sources[points[0]]);
  return positions.push(meanOf(points.map((point) => positions[point]))) - 1;
}

/** The edges that have no opposite among the rest. */
function unmatched(edges: readonly Edge[]): Edge[] {
  const waiting = new Map<number, Edge[]>();
  for (const edge of edges) {
    if (waiting.get(keyOf(reversed(edge)))?.pop()) continue;
    waiting.set(keyOf(edge), [...(waiting.get(keyOf(edge)) ?? []), edge]);
  }
  return [...waiting.values()].flat();
}

/** Undefined where the rings cross themselves, seen from their plane. */
function inPlane(rings: readonly Ring[]): Triangle[] | undefined {
  const points = rings.flatMap(({ loop }) => loop);
  const flat = points.flatMap((point) => rings[0].project(point).slice(0, 2));
  let end = 0;
  const starts = rings.map(({ loop }) => (end += loop.length) - loop.length);
  const ids = earcut(flat, starts.slice(1));
  if (!(deviation(flat, starts.slice(1), 2, ids) < 1e-6)) return undefined;
  // Earcut leaves out points on straight stretches. Slivers take them back in, and flips then widen the slivers.
  const outline = rings.flatMap(({ loop }, ring) => edgesOf(loop.map((_, at) => starts[ring] + at)));
  const firstAt = new Map(points.map((point, at) => [point, at] as const).reverse());
  const welded = ([from, to]: Edge): Edge => [firstAt.get(points[from])!, firstAt.get(points[to])!];
  for (const gap of loopsOf(unmatched([...outline, ...inThrees(ids).flatMap(edgesOf).map(reversed)].map(welded))))
    for (let at = 2; at < gap.length; at++) ids.push(gap[0], gap[at - 1], gap[at]);
  const joined = ids.map((at) => firstAt.get(points[at])!);
  refine(joined, flat);
  const triangles = inThrees(joined.map((at) => points[at])).filter((triangle) => new Set(triangle).size === 3);
  const edges = triangles.flatMap(edgesOf);
  return new Set(edges.map(keyOf)).size === edges.length ? triangles : undefined;
}

/** A diagonal that the surface has as an edge already would get four triangles, so it gets a point in its middle. */
function avoidingEdges(triangles: Triangle[], rings: readonly Ring[], rim: Rim): Triangle[] {
  const outline = new Set(rings.flatMap(({ loop }) => edgesOf(loop)).map(keyOf));
  const middles = new Map<number, number>();
  function split(triangle: Triangle): Triangle[] {
    const at = edgesOf(triangle).findIndex((edge) => rim.joined.has(keyOf(edge)) && !outline.has(keyOf(edge)));
    if (at < 0) return [triangle];
    const [a, b, c] = [0, 1, 2].map((step) => triangle[(at + step) % 3]);
    const middle = middles.get(keyOf([b, a])) ?? addBetween(rim, [a, b]);
    middles.set(keyOf([a, b]), middle);
    return [...split([a, middle, c]), ...split([middle, b, c])];
  }
  const result = triangles.flatMap(split);
  // Holes that touch at two points could choose the same diagonal.
  for (const edge of result.flatMap(edgesOf)) rim.joined.add(keyOf(edge));
  return result;
}

export function fillHole(rings: readonly Ring[], rim: Rim): Triangle[] {
  const flat = inPlane(rings);
  if (flat) return avoidingEdges(flat, rings, rim);
  return rings.flatMap(({ loop }) => {
    const centre = addBetween(rim, loop);
    return edgesOf(loop).map((edge) => [...edge, centre]);
  });
}
