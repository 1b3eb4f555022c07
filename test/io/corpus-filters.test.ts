// The corpus's contours and thresholds, for the formats that are not VTK's own.
import { read } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { corpus } from '../support/index.ts';
import { expectNear } from './corpus-checks.ts';
import { withData } from './support.ts';

function areaOf({ grid: { points, polygons } }) {
  const [xyz, ids] = [points.offsets, polygons.connectivity].map((column) => column.view());
  let area = 0;
  for (let at = 0; at < 3 * polygons.count; at += 3) {
    const [a, b, c] = [3 * ids[at], 3 * ids[at + 1], 3 * ids[at + 2]];
    const cross = (i, j) =>
      (xyz[b + i] - xyz[a + i]) * (xyz[c + j] - xyz[a + j]) - (xyz[b + j] - xyz[a + j]) * (xyz[c + i] - xyz[a + i]);
    area += Math.hypot(cross(1, 2), cross(2, 0), cross(0, 1)) / 2;
  }
  return area;
}

// The reference reads only a part of the frog's last slices, as corpus.test.ts shows.
const entries = corpus.entries.filter(({ format, path }) => !format.startsWith('vtk') && !path.includes('frogtissue'));
// Where a surface is rough at the scale of a cell, its area depends on the diagonals along which polygons are cut.
const rough = /BallBinary|example_nifti2|tiff_stack/;
const cases = entries.flatMap((entry) =>
  (entry.blocks ?? [entry]).flatMap((answers, block) => (answers.contour ? [[entry.path, block, entry, answers]] : [])),
);

describe.skipIf(!corpus.present)('filters on the corpus', () => {
  test.for(cases)('%s, block %i', async ([name, block, entry, { contour, threshold }]) => {
    // The answers for plain arrays are in index space.
    const whole = await read(corpus.file(name), contour.grid?.startsWith('index') ? { spacing: 1 } : {});
    const data = entry.blocks ? whole.blocks[block].dataset : whole;
    const field = contour.array?.replace(/^\.$/, 'values') ?? 'values';

    const surface = await data.contour(contour.value, { field });
    expect([surface.cellCount, surface.pointCount]).toEqual([contour.triangles, contour.points]);
    // The reference drops the tilt of the gantry, which moves the surface but leaves its triangles.
    if (!Number(entry.notes.GantryDetectorTilt)) {
      expectNear(surface.bounds, contour.bounds, 'bounds', 1e-5);
      expectNear(await withData(surface, areaOf), contour.area, 'area', rough.test(name) ? 0.01 : 0.005);
    }
    const counts = [];
    for (const corners of ['all', 'any'])
      counts.push((await data.threshold(threshold.range, { field, corners })).cellCount);
    expect(counts).toEqual([threshold.cells, threshold.cellsAnyPoint]);
  });
});
