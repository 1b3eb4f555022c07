'use worklets';
// What a field is integrated over: the cells of one grid, and each point's share in each.
import { affineOf, cellVolumeOf } from '../data/affine.ts';
import { intervalsOf } from '../data/bounds.ts';
import { idAt, xyz } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { cellCountOf, cellDimensionsOf, type ImageGrid, type SingleGrid, type Triple, triple } from '../data/grids.ts';
import { assertLengths, type Metric, metricOf, seamOf, ticksOf } from '../data/metric.ts';
import { floatTable } from '../data/scalars.ts';
import { rankOfType } from '../data/shapes.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { listOf } from '../locate/elements.ts';
import { forEachShare, type Ruler, rulerOf } from '../locate/measure.ts';
import { type Mesh, meshOf, withCell } from '../locate/mesh.ts';
import { skippedCellsOf } from '../locate/skipped.ts';
import type { Inside, Position } from '../worklet/define.ts';
import { constant } from '../worklet/intrinsics.ts';
import { cross, magnitude } from '../worklet/vectors.ts';

/** Lengths are in multiples of `unit`, which keeps their cubes within float32. */
export type Domain = { readonly shape: Triple; readonly unit: number; readonly skipped?: Column } & (
  | {
      readonly kind: 'lattice';
      readonly rank: number;
      readonly points: Position;
      readonly cells: Position;
      /** Whether a cell joins the last longitude to the first. */
      readonly hasSeam: boolean;
      /** For each cell along an axis, the shares of its two ends. Undefined for an axis with one point. */
      readonly shares: Triple<Column | undefined>;
    }
  | { readonly kind: 'mesh'; readonly mesh: Mesh; readonly ruler: Ruler }
);

/** Of a rotated image: its axes laid straight, with the first shortened by as much as they lean together. */
function straightened(grid: ImageGrid): Triple<Float64Array> {
  const affine = affineOf(grid);
  const lengths = triple((axis) => Math.hypot(...affine.steps[axis]));
  const [first, ...others] = [0, 1, 2].filter((axis) => grid.dimensions[axis] > 1);
  const steps: number[] = [...lengths];
  if (others.length === 2) steps[first] = cellVolumeOf(affine) / (lengths[1] * lengths[2]);
  if (others.length === 1)
    steps[first] = magnitude(cross(xyz(affine.steps[first]), xyz(affine.steps[others[0]]))) / lengths[others[0]];
  return triple((axis) => Float64Array.from({ length: grid.dimensions[axis] }, (_, at) => at * steps[axis]));
}

/** The integrals of (1 - s) cos and of s cos along a step in latitude. */
function latitudeShares(from: number, to: number): [number, number] {
  const [low, high] = [from, to].map((degrees) => (degrees * Math.PI) / 180);
  const half = (high - low) / 2;
  const mean = (Math.cos(low + half) * Math.sin(half)) / half;
  const lean = Math.abs(half) < 1e-3 ? half / 6 : (Math.sin(half) - half * Math.cos(half)) / (2 * half * half);
  return [mean / 2 + Math.sin(low + half) * lean, mean / 2 - Math.sin(low + half) * lean];
}

function sharesAlong(ticks: Triple<Float64Array>, { sphere, scales }: Metric, unit: number, axis: number): number[] {
  const own = ticks[axis];
  const widths = Array.from(own.subarray(1), (tick, at) => Math.abs(tick - own[at]));
  if (sphere && axis === 0 && seamOf(own, 360)) widths.push(seamOf(own, 360));
  // A step in longitude shrinks with the cosine of the latitude.
  const narrowing = sphere && axis === 0 && ticks[1].length === 1 ? Math.cos((ticks[1][0] * Math.PI) / 180) : 1;
  return widths.flatMap((width, at) => {
    const ends = sphere && axis === 1 && ticks[0].length > 1 ? latitudeShares(own[at], own[at + 1]) : [0.5, 0.5];
    return ends.map((share) => (share * width * narrowing * scales[axis]) / unit);
  });
}

export async function domainOf(compute: Compute, data: Data<SingleGrid>, owner: string): Promise<Domain> {
  const { grid } = data;
  const metric = metricOf(data);
  assertLengths(data, owner);
  const longest = Math.max(...intervalsOf(grid).map(([low, high], axis) => (high - low) * metric.scales[axis]));
  const isExtreme = (longest > 0 && longest < 1e-3) || (longest > 1e6 && longest < Infinity);
  const unit = isExtreme ? 2 ** Math.round(Math.log2(longest)) : 1;
  const skipped = await skippedCellsOf(compute, data);
  const isEven = !metric.sphere && metric.scales.every((scale) => scale === 1);
  const ticks = ticksOf(grid) ?? (grid.kind === 'image' && isEven ? straightened(grid) : undefined);
  if (!ticks || !('dimensions' in grid)) {
    const mesh = meshOf(compute, grid, owner, metric.sphere);
    const ruler = rulerOf(metric, mesh.coordinates.origin, unit);
    return { kind: 'mesh', shape: [cellCountOf(grid), 1, 1], unit, skipped, mesh, ruler };
  }
  const type = compute.deviceName === 'workers' ? 'float64' : 'float32';
  const shares = triple((axis) =>
    ticks[axis].length > 1 ? floatTable(compute, type, sharesAlong(ticks, metric, unit, axis)) : undefined,
  );
  const cells = cellDimensionsOf(grid);
  const shape = triple((axis) => (shares[axis] ? shares[axis].length / 2 : cells[axis]));
  return {
    kind: 'lattice',
    shape,
    unit,
    skipped,
    rank: shares.filter(Boolean).length,
    points: xyz(grid.dimensions),
    cells: xyz(cells),
    hasSeam: shape[0] > cells[0],
    shares,
  };
}

// The rest runs within worklets.

export interface Patch {
  /** Known at compile time. */
  readonly rank: number;
  /** -1 for the one across the seam of longitude, which has no cell data. */
  readonly cell: number;
  forEachShare(visit: (point: number, share: number) => void): void;
}

/** Calls `use` for one item of the domain's shape, unless that cell is skipped. */
export function withPatch(domain: Inside<Domain>, item: number, at: Position, use: (patch: Patch) => void): void {
  const { skipped } = domain;
  if (domain.kind === 'mesh') {
    if (skipped && skipped[item]) return;
    const { mesh, ruler } = domain;
    return withCell(mesh, item, (cell) =>
      use({ rank: rankOfType(cell.type), cell: item, forEachShare: (visit) => forEachShare(mesh, ruler, cell, visit) }),
    );
  }
  const { points, cells, shares, hasSeam } = domain;
  const isSeam = hasSeam && at.x === cells.x;
  const cell = hasSeam ? idAt(cells, { ...at, x: Math.min(at.x, cells.x - 1) }) : item;
  if (skipped && skipped[cell]) return;
  const endsAlong = (axis: number, index: number, next: number): number[][] => {
    const own = shares[axis];
    return own ? listOf(2, (end) => [end === 0 ? index : next, own[2 * index + end]]) : [[0, 1]];
  };
  use({
    rank: constant(domain.rank),
    cell: isSeam ? -1 : cell,
    forEachShare(visit) {
      const [alongX, alongY] = [endsAlong(0, at.x, isSeam ? 0 : at.x + 1), endsAlong(1, at.y, at.y + 1)];
      for (const [z, inZ] of endsAlong(2, at.z, at.z + 1))
        for (const [y, inY] of alongY) for (const [x, inX] of alongX) visit(idAt(points, { x, y, z }), inZ * inY * inX);
    },
  });
}
