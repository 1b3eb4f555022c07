'use worklets';
// The cell and the interpolation weights at a position, on any kind of grid.
//
//     const locator = await locatorOf(compute, data, { owner });      // on the host; a worklet's uniform<Locator>()
//     let place = nowhere();                                          // within the worklet
//     place = locate(locator, position, place);                       // the last place is the hint
//     if (place.cell >= 0) forEachWeight(locator, place, (point, weight) => (value += weight * values[point]));
//
// Positions are float32 offsets from `locator.origin`. Beyond the grid's own arrays, a locator takes at most three
// bindings. Each call of `locate` is inlined, so call it from one place within a loop.
import { coordinatesOf } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import type { SingleGrid, Triple } from '../data/grids.ts';
import { isOnSphere } from '../data/metric.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import type { Inside } from '../worklet/define.ts';
import { i32 } from '../worklet/intrinsics.ts';
import { add, type Vec3, vec3 } from '../worklet/lanes.ts';
import { type Bins, buildBins, candidatesAt, nextCandidate } from './bins.ts';
import { shapeFunctions, sizeOf } from './elements.ts';
import { nowhere, type Place, placeInCell } from './fit.ts';
import { forEachLatticeWeight, type Lattice, latticeOf, placeInLattice } from './lattice.ts';
import { elementTypeOf, forEachPointOf, type Mesh, meshOf, withCell } from './mesh.ts';
import { perGrid } from './per-grid.ts';
import { skippedCellsOf } from './skipped.ts';

export { nowhere, type Place };

export type Locator = { readonly origin: Triple } & (
  | { readonly kind: 'lattice'; readonly lattice: Lattice; readonly skipped?: Column }
  | { readonly kind: 'mesh'; readonly mesh: Mesh; readonly bins: Bins }
);

export interface LocatorOptions {
  /** The filter, for errors. */
  readonly owner: string;
  /**
   * For an image or a rectilinear grid: the length after which each index axis repeats, or 0. Where it is about one
   * step more than the axis spans, a cell joins the last point to the first. Default: 360 for longitude.
   */
  readonly periods?: Triple;
}

const obtainBins = perGrid<Bins>();

/** Ghost and blanked cells are outside. A mesh's bins are built once, and kept for as long as its grid is. */
export async function locatorOf(compute: Compute, data: Data<SingleGrid>, options: LocatorOptions): Promise<Locator> {
  const { grid } = data;
  const skipped = await skippedCellsOf(compute, data);
  if (grid.kind === 'image' || grid.kind === 'rectilinear') {
    const { origin } = coordinatesOf(compute, grid);
    const { periods = [isOnSphere(data) ? 360 : 0, 0, 0] } = options;
    return { kind: 'lattice', origin, lattice: latticeOf(compute, grid, origin, periods), skipped };
  }
  const mesh = meshOf(compute, grid, options.owner, isOnSphere(data));
  const bins = await obtainBins(compute, grid, [skipped, mesh.wraps], (work) => buildBins(work, grid, mesh, skipped));
  return { kind: 'mesh', origin: grid.points.origin, mesh, bins };
}

// The rest runs within worklets.

function placeInMesh(mesh: Inside<Mesh>, bins: Inside<Bins>, position: Vec3, fine: Vec3, hint?: Place): Place {
  let place = nowhere();
  let cell = hint ? hint.cell : i32(-1);
  let left = { first: i32(-1), end: i32(0), tag: i32(0) };
  // One loop serves the hint and the candidates, so that the test is compiled once.
  while (isFinite(sizeOf(position))) {
    if (cell < 0) {
      if (left.first < 0) left = candidatesAt(bins, add(position, fine));
      const entry = nextCandidate(bins.entries, left);
      if (entry === left.end) break;
      [cell, left] = [bins.entries[2 * entry], { ...left, first: entry + 1 }];
    }
    place = placeInCell(mesh, cell, position, fine);
    if (place.cell >= 0) break;
    cell = -1;
  }
  return place;
}

/** `hint` is an earlier place nearby. `fine` is added to the position without being rounded to its precision. */
export function locate(locator: Inside<Locator>, position: Vec3, hint?: Place, fine: Vec3 = vec3(0)): Place {
  if (locator.kind === 'lattice') {
    const place = placeInLattice(locator.lattice, position, fine, hint);
    return locator.skipped && place.cell >= 0 && locator.skipped[place.cell] ? { ...place, cell: -1 } : place;
  }
  const { mesh, bins } = locator;
  if (!mesh.wraps) return placeInMesh(mesh, bins, position, fine, hint);
  // A cell across the seam lies partly before the grid's first longitude, or partly after the next turn.
  const first = position.x - 360 * Math.floor((position.x - bins.blocks.corner.x) / 360);
  for (let turn = i32(0); ; turn++) {
    const longitude = first + (turn === 2 ? -360 : 360 * turn);
    const place = placeInMesh(mesh, bins, vec3(longitude, position.y, position.z), fine, hint);
    if (place.cell >= 0 || turn === 2) return place;
  }
}

/** The weights of a place that is in a cell. They add up to 1. A polygon or a polyhedron may visit a point again. */
export function forEachWeight(
  locator: Inside<Locator>,
  place: Place,
  visit: (point: number, weight: number) => void,
): void {
  if (locator.kind === 'lattice') return forEachLatticeWeight(locator.lattice, place, visit);
  withCell(locator.mesh, place.cell, (cell) => {
    const functions = shapeFunctions(elementTypeOf(cell.type), place.local);
    forEachPointOf(locator.mesh, cell, place.at, (point, corner, share) => visit(point, share * functions[corner].w));
  });
}
