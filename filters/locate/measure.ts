'use worklets';
// Lengths, areas and volumes of cells, and each point's share in them: the integral of its weight.
import { CellType } from '../data/cell-types.ts';
import { xyz } from '../data/coordinates.ts';
import { type Triple, triple } from '../data/grids.ts';
import type { Metric } from '../data/metric.ts';
import { rankOfType } from '../data/shapes.ts';
import { listAt } from '../data/topology.ts';
import type { Inside } from '../worklet/define.ts';
import { f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cross, dot, magnitude } from '../worklet/vectors.ts';
import { centreOf, type Element, isAffine, listOf, mappingAt, shapeFunctions, simplexAxesOf } from './elements.ts';
import { baseOf, forEachElement, forEachPointOf, isFan, type Mesh, type TypedCell } from './mesh.ts';

/** A metric as worklets see it. */
export interface Ruler {
  readonly sphere: boolean;
  /** Undefined where every scale is 1. */
  readonly scales?: Vec3;
  /** The latitude of the origin that positions are measured from. */
  readonly latitude: number;
}

/** It measures in multiples of `unit`. */
export function rulerOf({ sphere, scales }: Metric, origin: Triple, unit = 1): Ruler {
  const isPlain = scales.every((scale) => scale === unit) && !sphere;
  return { sphere, scales: isPlain ? undefined : xyz(triple((axis) => scales[axis] / unit)), latitude: origin[1] };
}

// The rest runs within worklets.

export const radiansAt = (ruler: Ruler, y: number): number => (ruler.latitude + y) * (Math.PI / 180);

/** Tangents as lengths, at a place whose y is given. */
export function measured(ruler: Ruler, tangents: Triple<Vec3>, y: number): Triple<Vec3> {
  if (!ruler.scales) return tangents;
  const scales = multiply(ruler.scales, vec3(ruler.sphere ? Math.cos(radiansAt(ruler, y)) : 1, 1, 1));
  return [multiply(tangents[0], scales), multiply(tangents[1], scales), multiply(tangents[2], scales)];
}

/** As long as the tangents' length, area or volume. It turns round when they change hands. */
export function extentOf(rank: number, [a, b, c]: Triple<Vec3>): Vec3 {
  if (rank < 2) return rank === 0 ? vec3(1, 0, 0) : a;
  return rank === 2 ? cross(a, b) : vec3(dot(cross(a, b), c), 0, 0);
}

const GAUSS = 0.5 - Math.sqrt(1 / 12);

/** Gauss points that integrate a weight over a solid exactly. */
function ruleFor(type: number): { points: number; weight: number; at: (point: number) => Vec3 } {
  const rank = rankOfType(type);
  if (isAffine(type)) return { points: 1, weight: [1, 1, 1 / 2, 1 / 6][rank], at: () => centreOf(type) };
  const along = (bit: number) => (bit === 0 ? GAUSS : 1 - GAUSS);
  if (simplexAxesOf(type) === 0)
    return {
      points: 1 << rank,
      weight: 1 / (1 << rank),
      at: (point: number) => vec3(along(point & 1), along(point & 2), along(point & 4)),
    };
  const across = (isNear: boolean) => (isNear ? 2 / 3 : 1 / 6);
  return {
    points: 6,
    weight: 1 / 12,
    at: (point: number) => vec3(across(point >> 1 === 1), across(point >> 1 === 2), along(point & 1)),
  };
}

/** Whether each edge is walked once in each direction, as it is when all faces are wound alike. */
function isWoundAlike({ polyhedra }: Inside<Mesh>, cell: TypedCell): boolean {
  const scramble = (point: number) => Math.imul(point ^ (Math.imul(point, 0x2c1b3c6d) >> 13), 0x297a2d39);
  const faces = listAt(polyhedra!.cellFaces, cell.id);
  let balance = i32(0);
  for (let face = i32(0); face < faces.size; face++) {
    const ring = listAt(polyhedra!.faces, faces.point(face));
    for (let edge = i32(0); edge < ring.size; edge++) {
      const [from, to] = [ring.point(edge), ring.point(edge + 1 < ring.size ? edge + 1 : 0)];
      balance += scramble(scramble(from) + to) - scramble(scramble(to) + from);
    }
  }
  return balance === 0;
}

/** The shares add up to the cell's measure, which is positive even if the cell is inverted. */
export function forEachShare(
  mesh: Inside<Mesh>,
  ruler: Ruler,
  cell: TypedCell,
  visit: (point: number, share: number) => void,
): void {
  const rank = rankOfType(cell.type);
  const { y } = baseOf(mesh, cell);
  const extentAt = (element: Element, local: Vec3) => {
    const { position, tangents } = mappingAt(element, local);
    return extentOf(rank, measured(ruler, tangents, y + position.y));
  };
  // The parts of a fan that face the other way cover a notch, and are subtracted.
  let facing = vec3(0);
  if (cell.type === CellType.polygon || (cell.type === CellType.polyhedron && isWoundAlike(mesh, cell)))
    forEachElement(mesh, cell, (element) => {
      facing = add(facing, extentAt(element, centreOf(element.type)));
    });

  forEachElement(mesh, cell, (element, which) => {
    const rule = ruleFor(element.type);
    let [total, shares] = [f32(0), listOf(element.corners.length, () => f32(0))];
    const addPoint = (point: number) => {
      const local = rule.at(point);
      const [extent, functions] = [extentAt(element, local), shapeFunctions(element.type, local)];
      const part = rule.weight * (rank === 3 ? extent.x : magnitude(extent));
      [total, shares] = [total + part, listOf(shares.length, (corner) => shares[corner] + part * functions[corner].w)];
    };
    if (isAffine(element.type)) addPoint(0);
    else for (let point = i32(0); point < rule.points; point++) addPoint(point);
    const isNotch = isFan(cell.type) && dot(extentAt(element, centreOf(element.type)), facing) < 0;
    const sign = total < 0 === isNotch ? 1 : -1;
    forEachPointOf(mesh, cell, which, (point, corner, share) => visit(point, sign * share * shares[corner]));
  });
}
