'use worklets';
// Whether a cell holds a position, and where, within worklets.
import { CellType } from '../data/cell-types.ts';
import { rankOfType } from '../data/shapes.ts';
import type { Inside, Position } from '../worklet/define.ts';
import { i32 } from '../worklet/intrinsics.ts';
import { add, maximum, minimum, multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { dot } from '../worklet/vectors.ts';
import {
  centreOf,
  combination,
  dualsOf,
  type Element,
  isAffine,
  mappingAt,
  simplexAxesOf,
  sizeOf,
} from './elements.ts';
import { baseOf, forEachElement, isFan, type Mesh, withCell } from './mesh.ts';

export interface Place {
  /** -1 where there is no cell. */
  readonly cell: number;
  /** On an image or a rectilinear grid, the index of the cell's first point. Otherwise, which element of the cell. */
  readonly at: Position;
  /** Parametric coordinates, from 0 to 1. */
  readonly local: Vec3;
}

export const nowhere = (): Place => ({ cell: i32(-1), at: { x: i32(0), y: i32(0), z: i32(0) }, local: vec3(0) });

/** How far float32 may have moved a position, for its size. */
export const ROUNDING = 2 ** -22;
/** How far off a surface or a line a position may be, for the size of the cell. */
export const THICKNESS = 1e-3;

const MAX_STEPS = 16;
/** A step of Newton's method that leaves an error of about its square. */
const CONVERGED = 1e-3;
const MOST_SLACK = 0.02;

function clampTo(type: number, local: Vec3): Vec3 {
  const { x, y, z } = minimum(vec3(1), maximum(vec3(0), local));
  const axes = simplexAxesOf(type);
  if (axes === 0) return vec3(x, y, z);
  const shrink = 1 / Math.max(axes === 3 ? x + y + z : x + y, 1);
  return multiply(vec3(x, y, z), vec3(shrink, shrink, axes === 3 ? shrink : 1));
}

/** Where Newton's method ends, with what it knew at its last step. */
function solve(element: Element, target: Vec3) {
  const rank = rankOfType(element.type);
  const stepFrom = (from: Vec3) => {
    const { position, tangents } = mappingAt(element, from);
    const [duals, miss] = [dualsOf(rank, tangents), subtract(target, position)];
    const change = vec3(dot(duals[0], miss), dot(duals[1], miss), dot(duals[2], miss));
    const offSurface = rank < 3 ? sizeOf(subtract(miss, combination(rank, tangents, change))) : 0;
    return { local: add(from, change), duals, offSurface, error: isAffine(element.type) ? 0 : sizeOf(change) };
  };
  if (isAffine(element.type)) return stepFrom(vec3(0));
  let local = centreOf(element.type);
  for (let steps = i32(1); ; steps++) {
    const step = stepFrom(local);
    // The map is singular at a pyramid's apex and on a collapsed edge.
    const isSingular = !isFinite(step.error);
    if (!isSingular) local = step.local;
    if (isSingular || step.error < CONVERGED || step.error > 50 || steps === MAX_STEPS) return { ...step, local };
  }
}

/** `holds` allows for `rounding`, and for a part of a fan `deeply` holds even without it. */
function fitElement(element: Element, target: Vec3, rounding: number, isPart: boolean) {
  const { type, corners } = element;
  const { local, duals, offSurface, error } = solve(element, target);
  // Most candidates are plainly outside or plainly inside.
  const rank = rankOfType(type);
  const counted = vec3(1, 1, simplexAxesOf(type) === 3 ? 1 : 0);
  const isWithin = (margin: Vec3) => {
    const room = add(minimum(local, subtract(vec3(1), local)), margin);
    const isInBox = (rank < 1 || room.x >= 0) && (rank < 2 || room.y >= 0) && (rank < 3 || room.z >= 0);
    return isInBox && (simplexAxesOf(type) === 0 || dot(subtract(local, margin), counted) <= 1);
  };
  if (rank === 3 && error < CONVERGED && isFinite(local.x + local.y + local.z)) {
    if (!isWithin(vec3(MOST_SLACK)) && type !== CellType.pyramid) return { local, holds: false, deeply: false };
    if (!isPart && isWithin(vec3(0))) return { local, holds: true, deeply: true };
  }
  const size = sizeOf(corners[corners.length - 1]) + sizeOf(corners[corners.length >> 1]);
  const tolerance = rounding + 4 * ROUNDING * size;
  // As a parametric distance. It is limited so that a flat cell does not claim its whole plane.
  const slackAlong = (dual: Vec3) => Math.min(tolerance * sizeOf(dual), MOST_SLACK);
  const slack = vec3(slackAlong(duals[0]), slackAlong(duals[1]), slackAlong(duals[2]));
  const isSolved =
    isFinite(sizeOf(local) + error) && error < CONVERGED + sizeOf(slack) && offSurface <= tolerance + THICKNESS * size;
  const clamped = clampTo(type, local);
  const isNearCorner = () =>
    !isAffine(type) && sizeOf(subtract(mappingAt(element, clamped).position, target)) <= tolerance;
  return {
    local: clamped,
    holds: (isSolved && isWithin(slack)) || isNearCorner(),
    deeply: isSolved && isWithin(multiply(slack, -1)),
  };
}

export function placeInCell(mesh: Inside<Mesh>, id: number, position: Vec3, fine: Vec3): Place {
  let place = nowhere();
  withCell(mesh, id, (cell) => {
    const target = add(subtract(position, baseOf(mesh, cell)), fine);
    let [isOnBorder, isCovered] = [false, false];
    forEachElement(mesh, cell, (element, at) => {
      const { local, holds, deeply } = fitElement(element, target, ROUNDING * sizeOf(position), isFan(cell.type));
      if (!holds) return;
      place = { cell: id, at, local };
      if (!isFan(cell.type)) return;
      // A fan covers a notch in its cell an even number of times.
      if (deeply) isCovered = !isCovered;
      else isOnBorder = true;
    });
    if (isFan(cell.type) && !isCovered && !isOnBorder) place = nowhere();
  });
  return place;
}
