import { image, implicit, polydata, unstructured } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { keptPieces } from '../../filters/clip/cases.ts';
import { shapes } from '../../filters/data/shapes.ts';
import { seededRandom } from '../support/index.ts';
import { edgeFaults, meshOf, volumeOf } from '../support/meshes.ts';
import { carryError, measureOf, meshOfKinds, range, sheet, sizesOf, solids, sum } from './grids.ts';

const field = 'f';
const KEEPS = ['below', 'above'];

async function unusedPoints(dataset) {
  return dataset.pointCount - new Set((await dataset.cells()).connectivity).size;
}

describe.each(Object.keys(solids))('clip of %s', (kind) => {
  const isUpright = !['inverted', 'mixed', 'curvilinear'].includes(kind);

  it('by a plane has the exact volume, in upright cells', async () => {
    const corner = await solids[kind]().clip({ normal: [1, 1, 1], origin: [-0.47, -0.5, -0.543] });
    const sizes = await sizesOf(corner);
    expect(sum(sizes.map(Math.abs))).toBeCloseTo(1.487 ** 3 / 6, 4);
    if (isUpright) expect(Math.min(...sizes)).toBeGreaterThan(0);
    expect(await carryError(corner)).toBeLessThan(1e-5);
    expect(await unusedPoints(corner)).toBe(0);
  });

  it('and its inverse add up to each cell, and their cells meet face to face', async () => {
    const random = seededRandom(3);
    const grid = solids[kind](() => random() - 0.5);
    const totals = new Float64Array(grid.cellCount);
    for (const keep of KEEPS) {
      const part = await grid.clip(0, { field, keep });
      const [sizes, ids] = [await sizesOf(part), await part.values('id')];
      for (const [at, size] of sizes.entries()) totals[ids[at]] += size;
      expect((await part.values(field)).every((value) => (keep === 'above' ? value : -value) > -1e-6)).toBe(true);
      // A face inside that two cells did not share would be counted here.
      const surface = await part.surface();
      const [{ points, cells }, levels] = [await meshOf(surface), await surface.values(field)];
      const isOnWall = (cell) => range(3).some((axis) => cell.every((id) => Math.abs(points[id][axis]) > 0.99999));
      expect(cells.filter((cell) => !isOnWall(cell) && cell.some((id) => Math.abs(levels[id]) > 1e-6))).toEqual([]);
    }
    expect(sum(totals.map(Math.abs))).toBeCloseTo(8, 4);
  });
});

describe('clip', () => {
  it('needs at most one centre in each case', () => {
    for (const shape of Object.values(shapes)) {
      for (const [above, side] of range(2 ** shape.corners.length).flatMap((above) =>
        KEEPS.map((side) => [above, side]),
      )) {
        const bases = keptPieces(shape, above, side).filter(({ nodes }) => nodes.includes('centre'));
        const cells = bases.map(({ nodes }) => nodes.slice(0, -1).map(String));
        expect(edgeFaults({ cells })).toEqual({ open: 0, repeated: 0 });
        const reached = new Set(cells[0]);
        for (const _ of cells)
          for (const cell of cells)
            if (cell.some((node) => reached.has(node))) cell.forEach((node) => reached.add(node));
        expect(reached.size).toBe(new Set(cells.flat()).size);
      }
    }
  });

  it('on a layer of points leaves no flat cells, and a box on the grid is exact', async () => {
    const grid = image({ dimensions: [5, 5, 5] });
    for (const keep of KEEPS) {
      const half = await grid.clip({ normal: 'y', keep });
      expect([half.pointCount, await sizesOf(half)]).toEqual([75, Array(32).fill(expect.closeTo(1))]);
    }
    expect((await grid.clip({ normal: 'y', origin: [0, 0, 0] })).pointCount).toBe(0);
    const box = implicit.box([1, 3, 0, 3, 1, 4]);
    expect((await grid.clip(box)).cellCount).toBe(18);
    expect(await measureOf(grid.clip(box, { keep: 'above' }))).toBeCloseTo(46, 4);
    expect(volumeOf(await meshOf(await grid.clip(box).surface()))).toBeCloseTo(18);
  });

  it('keeps polydata as polydata', async () => {
    const parts = await Promise.all(KEEPS.map((keep) => sheet().clip(0.2, { field, keep })));
    expect(parts.map(({ kind }) => kind)).toEqual(['polydata', 'polydata']);
    expect((await measureOf(parts[0])) + (await measureOf(parts[1]))).toBeCloseTo(4, 5);

    const mixed = polydata({
      points: [0, 0, 0, 2, 0, 0, 0, 2, 0],
      vertices: [[0, 1]],
      lines: [[2, 0, 1]],
      polygons: [[0, 1, 2]],
      cellData: { id: Int32Array.of(0, 1, 2) },
    });
    const left = await mixed.clip({ normal: 'x' });
    expect([...(await left.values('id'))]).toEqual([0, 1, 1, 2, 2]);
    expect(await sizesOf(left)).toEqual([0, 2, 1, 1, 0.5]);
    const cloud = unstructured({ points: [0, 0, 0, 2, 0, 0], cells: [], types: 'vertex' });
    expect((await cloud.clip({ normal: 'x' })).pointCount).toBe(1);
  });

  it('drops cells with NaN and ghost cells from both sides, with their points', async () => {
    const grid = meshOfKinds(['voxels'], {
      f: (x, y) => (x === -1 ? NaN : y + 0.1),
      cellData: { vtkGhostType: Uint8Array.from(range(216), (cell) => +(cell % 6 === 5)) },
    });
    for (const keep of KEEPS) {
      const part = await grid.clip(0, { field, keep });
      expect(await measureOf(part)).toBeCloseTo((8 / 3) * (keep === 'below' ? 0.9 : 1.1), 4);
      expect(await unusedPoints(part)).toBe(0);
    }
  });

  it('keeps float64 exact, and takes labels from the nearer end', async () => {
    const line = image({
      dimensions: [3, 1, 1],
      pointData: {
        f: Float64Array.of(1e9, 1e9 + 1, 1e9 + 2),
        label: { values: Int32Array.of(7, 9, 20), categorical: true },
      },
    });
    const part = await line.clip(1e9 + 1.25, { field });
    expect([...(await part.values(field))]).toEqual([1e9, 1e9 + 1, 1e9 + 1.25]);
    expect(await part.values('label')).toEqual(Int32Array.of(7, 9, 9));
  });

  it('says why it is empty, and names bad parameters', async () => {
    const grid = solids.image();
    expect((await grid.clip(-7, { field: 'linear' })).notes[1]).toMatch(/range is -6 to 6/);
    expect(() => grid.clip({ normal: 'x', invert: true })).toThrow(/keep: 'below'/);
    expect(() => grid.clip({ normal: 'x', keep: 'inside' })).toThrow(/'below', 'above'/);
    await expect(grid.clip(1, { normal: 'x' })).rejects.toThrow(/one value or one shape/);
    await expect(grid.clip({ field })).rejects.toThrow(/'field' needs 'value'/);
    await expect(grid.clip(0, { field: 'id' })).rejects.toThrow(/cellDataToPointData/);
  });
});
