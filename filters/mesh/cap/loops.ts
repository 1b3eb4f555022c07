// The loops around a surface's holes, and which of them lie within each other in one plane.
import { type Triple, triple } from '../../data/grids.ts';

export type Edge = readonly [from: number, to: number];

/** Exact for up to 2^26 points, and for most a small integer, which sets find fastest. */
export const keyOf = ([from, to]: Edge): number => (from < to ? to * to + from : from * (from + 1) + to);

/** Chains directed edges into loops that pass no point twice. Edges that lead nowhere are left out. */
export function loopsOf(edges: readonly Edge[]): number[][] {
  const leaving = Map.groupBy(edges, ([from]) => from);
  const loops: number[][] = [];
  for (const [start] of edges) {
    const [path, places] = [[start], new Map([[start, 0]])];
    while (path.length > 0) {
      const next = leaving.get(path.at(-1)!)?.pop()?.[1];
      if (next === undefined) places.delete(path.pop()!);
      else if (!places.has(next)) places.set(next, path.push(next) - 1);
      else {
        loops.push(path.slice(places.get(next)));
        for (const point of path.splice(places.get(next)! + 1)) places.delete(point);
      }
    }
  }
  return loops;
}

export const edgesOf = (loop: readonly number[]): Edge[] =>
  loop.map((from, at) => [from, loop[(at + 1) % loop.length]]);

const dot = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a: Triple, b: Triple): Triple => triple((axis) => a[axis] - b[axis]);
const cross = (a: Triple, b: Triple): Triple =>
  triple((axis) => a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3]);
const unit = (a: Triple): Triple => triple((axis) => a[axis] / Math.hypot(...a));

export const meanOf = (points: readonly Triple[]): Triple =>
  triple((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);

/** A loop and the plane that fits it. Seen along that plane's axes it runs anticlockwise. */
export interface Ring {
  readonly loop: readonly number[];
  readonly area: number;
  readonly normal: Triple;
  /** A point's two coordinates in the plane, and its height above it. */
  readonly project: (point: number) => Triple;
  /** How far a point may be from the plane and still be in it. */
  readonly slack: number;
}

function ringOf(loop: readonly number[], positions: readonly Triple[]): Ring {
  const centre = meanOf(loop.map((point) => positions[point]));
  const spoke = (point: number) => minus(positions[point], centre);
  const sum = meanOf(edgesOf(loop).map(([from, to]) => cross(spoke(from), spoke(to))));
  const area = (Math.hypot(...sum) * loop.length) / 2;
  const normal = area > 0 ? unit(sum) : ([0, 0, 1] as const);
  const across = unit(cross(normal, Math.abs(normal[0]) < 0.5 ? [1, 0, 0] : [0, 1, 0]));
  const axes = [across, cross(normal, across), normal];
  const project = (point: number) => triple((axis) => dot(spoke(point), axes[axis]));
  const height = loop.reduce((most, point) => Math.max(most, Math.abs(project(point)[2])), 0);
  const size = Math.sqrt(area);
  return { loop, area, normal, project, slack: Math.min(2 * height, 0.01 * size) + 1e-5 * size };
}

function encloses(outer: Ring, inner: Ring): boolean {
  if (inner.area >= outer.area || inner.loop.some((point) => Math.abs(outer.project(point)[2]) > outer.slack))
    return false;
  // The middle of an edge, since two loops may touch at a point.
  const [x, y] = meanOf(inner.loop.slice(0, 2).map(outer.project));
  const crossings = edgesOf(outer.loop).filter((ends) => {
    const [a, b] = ends.map(outer.project);
    return a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1]);
  });
  return crossings.length % 2 === 1;
}

/** Not along any plane's normal that is likely to occur. */
const SWEEP: Triple = [1, Math.SQRT1_2, Math.LOG10E];

/** Each cap's outer ring, followed by its holes. A cut through a hollow shape has such holes. */
export function nested(loops: readonly number[][], positions: readonly Triple[]): Ring[][] {
  const rings = loops.map((loop) => {
    const along = loop.map((point) => dot(positions[point], SWEEP));
    return {
      ...ringOf(loop, positions),
      from: along.reduce((a, b) => Math.min(a, b)),
      to: along.reduce((a, b) => Math.max(a, b)),
    };
  });
  const caps = new Map<Ring, Ring[]>();
  let reaching: typeof rings = [];
  for (const ring of rings.sort((a, b) => a.from - b.from || b.area - a.area)) {
    reaching = reaching.filter(({ to }) => to >= ring.from);
    const parent = reaching.findLast((other) => other.to >= ring.to && encloses(other, ring));
    if (parent && caps.has(parent) && dot(parent.normal, ring.normal) <= 0) caps.get(parent)!.push(ring);
    else caps.set(ring, [ring]);
    reaching.push(ring);
  }
  return [...caps.values()];
}
