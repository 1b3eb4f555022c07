'use worklets';
// Pass 1: for each point, the cheapest neighbour that it can move onto.
import { type Inside, trustedWorklet, uniform } from '../../worklet/define.ts';
import { f32, floatBits, i32 } from '../../worklet/intrinsics.ts';
import { add, subtract, vec3 } from '../../worklet/lanes.ts';
import { cross, dot } from '../../worklet/vectors.ts';
import { type Fans, forEachCorner } from '../fans.ts';
import { errorAt, loadQuadric } from './quadrics.ts';
import { MOST_TRIANGLES, type Shape, stepBetween, triangleCountAt } from './start.ts';

/** Costs are compared as the bits of floats. This one is infinite. */
export const NO_PROPOSAL = 0x7f800000;

/** How much a step's length counts beside its error, so that flat parts thin out evenly. */
const LENGTH_WEIGHT = 1e-4;

export function isNeighbour(fans: Inside<Fans>, point: number, other: number): boolean {
  let found = 0;
  forEachCorner(fans, point, (next) => (found |= i32(next === other)));
  return found !== 0;
}

/** The link condition: both ends of the edge have only the far points of its two triangles in common. */
function keepsTopology(fans: Inside<Fans>, point: number, target: number): boolean {
  const own = triangleCountAt(fans, point);
  if (own + triangleCountAt(fans, target) - 4 > MOST_TRIANGLES) return false;
  let [left, right, others] = [i32(0), i32(0), i32(0)];
  forEachCorner(fans, point, (next, previous) => {
    left = next === target ? previous : left;
    right = previous === target ? next : right;
  });
  const isOther = (id: number) => id !== left && id !== right && id !== target;
  // One bit for each of the other neighbours rules most points out without a search.
  forEachCorner(fans, point, (next) => (others |= i32(isOther(next)) << (next & 31)));
  const isShared = (id: number) => ((others >> (id & 31)) & 1) !== 0 && isOther(id) && isNeighbour(fans, point, id);
  let isSafe = left !== right;
  forEachCorner(fans, target, (next, previous) => {
    const closesTetrahedron = own === 3 && !isOther(next) && !isOther(previous);
    if (closesTetrahedron || isShared(next) || isShared(previous)) isSafe = false;
  });
  return isSafe;
}

/** No triangle may turn by more than about 70 degrees, or become a sliver unless it was thinner. */
function keepsShape(shape: Inside<Shape>, point: number, target: number): boolean {
  const step = stepBetween(shape, point, target);
  let isSafe = true;
  let [normal, fromNothing] = [vec3(0), vec3(0)];
  forEachCorner(shape.fans, point, (next, previous) => {
    const [a, b] = [stepBetween(shape, point, next), stepBetween(shape, point, previous)];
    const [u, v] = [subtract(a, step), subtract(b, step)];
    const [before, after] = [cross(a, b), cross(u, v)];
    const [was, is, agreement] = [dot(before, before), dot(after, after), dot(before, after)];
    const isFine =
      agreement * Math.abs(agreement) >= 0.12 * was * is && is >= Math.min(was, 1e-4 * (dot(u, u) + dot(v, v)) ** 2);
    if (!isFine && next !== target && previous !== target) isSafe = false;
    normal = add(normal, before);
    if (was === 0) fromNothing = add(fromNothing, after);
  });
  return isSafe && dot(normal, fromNothing) >= 0;
}

export const propose = trustedWorklet(
  {
    shape: uniform<Shape>(),
    vectors: 'gather',
    values: 'gather',
    removable: 'element',
    targets: 'element',
    costs: 'element',
  },
  ({ shape, vectors, values, removable, targets, costs }, point) => {
    const { fans } = shape;
    const [first, count] = [fans.starts[point], triangleCountAt(fans, point)];
    targets[point] = point;
    costs[point] = NO_PROPOSAL;
    if (removable[point] === 0 || count === 0) return;
    const quadric = loadQuadric({ vectors, values }, point);
    const weight = LENGTH_WEIGHT * dot(quadric.squares, vec3(1));
    // A cost's lowest bits give way to its neighbour's rank, so that one minimum finds both.
    for (let refused = i32(-1); ;) {
      let best = i32(NO_PROPOSAL);
      for (let rank = 0; rank < count; rank++) {
        const next = fans.rim[2 * (first + rank)];
        const step = stepBetween(shape, point, next);
        const cost = f32(Math.max(errorAt(quadric, step), 0) + values[next] + weight * dot(step, step));
        const entry = (floatBits(cost) & 0x7fffffe0) | rank;
        best = entry > refused ? Math.min(best, entry) : best;
      }
      if (best === NO_PROPOSAL) return;
      const target = fans.rim[2 * (first + (best & 31))];
      if (keepsShape(shape, point, target) && keepsTopology(fans, point, target)) {
        targets[point] = target;
        costs[point] = best;
        return;
      }
      refused = best;
    }
  },
);
