// From an image's field to a picture or a volume.
import { affineOf, indexGradientsOf, positionAt } from '../../filters/data/affine.ts';
import { cellDimensionsOf, product, type ImageGrid } from '../../filters/data/grids.ts';
import type { ViewOptions } from '../../filters/scene/options.ts';
import { along, dot, triple, type Curve, type Raster, type Triple } from '../../filters/scene/scene.ts';
import type { Coloring, Shading } from './coloring.ts';

/** What WebGL 2 takes on nearly every machine, and what still draws quickly. */
const LONGEST_SIDE = { picture: 4096, volume: 1024 };
const MOST_SAMPLES = 256 ** 3;

/** The places of an image's point or cell values. A flat axis comes last, which leaves their order as it is. */
export function latticeOf(grid: ImageGrid, cells: boolean): Omit<Raster, 'shades'> {
  const affine = affineOf(grid);
  const flat = triple((axis) => Number(grid.dimensions[axis] === 1));
  const order = [0, 1, 2].sort((a, b) => flat[a] - flat[b]);
  const counts = cells ? cellDimensionsOf(grid) : grid.dimensions;
  return {
    dimensions: triple((axis) => counts[order[axis]]),
    origin: [
      ...positionAt(
        affine,
        triple((axis) => (cells && !flat[axis] ? 0.5 : 0)),
      ),
    ],
    steps: order.map((axis) => [...affine.steps[axis]]) as Raster['steps'],
    blocky: cells,
  };
}

export function rasterOf(
  grid: ImageGrid,
  { association, shade, categorical }: Shading,
): { raster: Raster; reduced: boolean } {
  const full = latticeOf(grid, association === 'cell');
  const dimensions = reducedDimensions(full.dimensions);
  // The first and last samples stay where they are, and those between take the nearest value.
  const strides = triple((axis) => (full.dimensions[axis] - 1) / (dimensions[axis] - 1) || 1);
  const [xs, ys, zs] = dimensions.map((count, axis) =>
    new Uint32Array(count).map((_, at) => Math.round(at * strides[axis])),
  );
  const shades = new Uint8ClampedArray(product(dimensions));
  let next = 0;
  for (const z of zs) {
    for (const y of ys) {
      const row = full.dimensions[0] * (y + full.dimensions[1] * z);
      // NaN is stored as 0.
      for (let x = 0; x < xs.length; x++) shades[next++] = 1 + 254 * shade(row + xs[x]);
    }
  }
  const steps = full.steps.map((step, axis) => along([0, 0, 0], step, strides[axis])) as Raster['steps'];
  return {
    raster: { ...full, dimensions, steps, shades: new Uint8Array(shades.buffer), nearest: categorical || full.blocky },
    reduced: shades.length < product(full.dimensions),
  };
}

/** Shortens the longest sides first. */
function reducedDimensions(dimensions: Triple): Triple {
  let longest = LONGEST_SIDE[dimensions[2] > 1 ? 'volume' : 'picture'];
  const capped = () => triple((axis) => Math.min(dimensions[axis], longest));
  while (product(capped()) > MOST_SAMPLES) longest--;
  return capped();
}

/** The point nearest to a position, and the cell around it. */
export function sampleAt(grid: ImageGrid, position: Triple): { point: number; cell: number } {
  const affine = affineOf(grid);
  const indices = indexGradientsOf(affine).map((gradient) =>
    dot([...gradient], along(position, [...affine.corner], -1)),
  );
  const idOf = (counts: readonly number[], round: (index: number) => number) =>
    indices.reduceRight(
      (id, index, axis) => id * counts[axis] + Math.min(Math.max(round(index), 0), counts[axis] - 1),
      0,
    );
  return { point: idOf(grid.dimensions, Math.round), cell: idOf(cellDimensionsOf(grid), Math.floor) };
}

/** The user's opacities, or else ones that hide the commonest values and show the rare. */
export function curveOf({ shades }: Raster, opacity: ViewOptions['opacity'], coloring: Coloring): Curve {
  if (typeof opacity === 'object') {
    const corners: Curve = opacity.map(([value, alpha]) => [coloring.shadeOf(value) || 0, alpha]);
    return corners.sort((a, b) => a[0] - b[0]);
  }
  const counts = new Uint32Array(256);
  for (let at = 0; at < shades.length; at += 1 + (shades.length >> 18)) counts[shades[at]]++;
  const total = counts.subarray(1).reduce((sum, count) => sum + count);
  const quantile = (share: number) => {
    let sum = 0;
    return (
      Math.max(
        counts.subarray(1).findIndex((count) => (sum += count) >= share * total),
        0,
      ) / 254
    );
  };
  const [bottom, middle, top] = [quantile(0.02), quantile(0.5), quantile(0.995)];
  if (bottom === top && middle > 0.1)
    return [
      [0, 0.1],
      [1, 0.1],
    ];
  // A field that is mostly high has its features at the low end.
  if (middle > 0.75)
    return [
      [0, 0.8],
      [Math.min(bottom, middle / 2), 0.3],
      [middle - 0.03, 0],
      [1, 0],
    ];
  const start = Math.min(Math.max(quantile(0.6) + 0.03, 0.08), 0.8);
  return [
    [0, 0],
    [start, 0],
    [(start + Math.max(top, start + 0.15)) / 2, 0.16],
    [1, 0.8],
  ];
}
