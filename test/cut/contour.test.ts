import { image, multiblock, polydata, unstructured } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { sample } from '../../bench/harness/samples.ts';
import { seededRandom } from '../support/index.ts';
import { areaOf, areaVector, dot, edgeFaults, largestGap, meshOf, tuples, volumeOf } from '../support/meshes.ts';
import { carryError, measureOf, meshOfKinds, range, sheet, solids, sum, wavy } from './grids.ts';

const field = 'f';
const CLOSED = { open: 0, repeated: 0 };
const ball = (x, y, z) => 0.8 - Math.hypot(x, y, z);

describe.each(Object.keys(solids))('contour of %s', (kind) => {
  it('is closed around a ball, faces outwards and carries fields', async () => {
    const surface = await solids[kind](ball).contour(0.01, { field });
    const mesh = await meshOf(surface);
    expect(edgeFaults(mesh)).toEqual(CLOSED);
    // Its vertices lie within the ball, and the cells are a third of a unit wide.
    const filled = volumeOf(mesh) / ((4 / 3) * Math.PI * 0.79 ** 3);
    expect(filled > 0.85 && filled < 1).toBe(true);
    expect(await carryError(surface)).toBeLessThan(1e-5);
    const normals = tuples(await surface.values('Normals'));
    expect(Math.min(...normals.map((normal, at) => dot(normal, mesh.points[at])))).toBeGreaterThan(0.65);
  });

  it('is watertight on noise when capped, and encloses what the other side does not', async () => {
    const random = seededRandom(5);
    const grid = solids[kind](() => random() - 0.5);
    const mesh = await meshOf(await grid.contour(0, { field, cap: true, method: 'marching-cubes' }));
    expect(edgeFaults(mesh)).toEqual(CLOSED);
    expect(volumeOf(mesh)).toBeGreaterThan(2);
    expect(volumeOf(await meshOf(await grid.contour(-1, { field, cap: true })))).toBeCloseTo(8, 4);
  });
});

describe.each(['image', 'mirrored image', 'rectilinear', 'curvilinear'])('the two methods on %s', (kind) => {
  it('give the same vertices, normals and cells, also beside NaN', async () => {
    const grid = solids[kind]((x, y, z) => (Math.hypot(x - 0.2, y, z) < 0.3 ? NaN : wavy(x, y, z)));
    const [edges, cubes] = await Promise.all(
      ['flying-edges', 'marching-cubes'].map(async (method) => {
        const surface = await grid.contour([0.2, 0.9], { field, method });
        const [mesh, normals] = [await meshOf(surface), tuples(await surface.values('Normals'))];
        const moments = range(3).map((axis) => sum(normals.map((normal, at) => normal[axis] * sum(mesh.points[at]))));
        return { area: areaOf(mesh), points: mesh.points.length, ids: (await surface.values('id')).sort(), moments };
      }),
    );
    expect([cubes.points, cubes.ids]).toEqual([edges.points, edges.ids]);
    expect(cubes.area / edges.area).toBeCloseTo(1, 2);
    expect(largestGap(cubes.moments, edges.moments)).toBeLessThan(1e-3);
  });
});

describe('contour', () => {
  it('gives lines on triangles, quads, strips and concave polygons, and closes them with a cap', async () => {
    const slope = (x, y) => x + 0.5 * y;
    const lines = await sheet(slope).contour(0.1, { field });
    expect(await measureOf(lines)).toBeCloseTo(Math.hypot(1, 2), 5);
    expect(lines.pointCount).toBe(lines.cellCount + 1);
    const { points, cells } = await meshOf(await sheet(slope).contour(0.1, { field, cap: true }));
    expect(cells.map(([from]) => from).sort((a, b) => a - b)).toEqual(range(points.length));
    expect(sum(cells.map(([a, b]) => (points[b][0] * points[a][1] - points[a][0] * points[b][1]) / 2))).toBeCloseTo(
      1.8,
    );
  });

  it('gives vertices, lines and triangles for cells of mixed rank, with their cell data', async () => {
    const mesh = unstructured({
      points: [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1],
      cells: [[0, 1, 2, 3], [0], [0, 1, 2], [1, 0, 2], []],
      types: ['tetrahedron', 'vertex', 'triangle', 'polyLine', 'empty'],
      pointData: { f: Float32Array.of(1, 0, 0, 0) },
      cellData: { id: Int32Array.from(range(5)) },
    });
    const result = await mesh.contour([0.25, 0.5]);
    expect([...(await result.cells()).types]).toEqual([1, 1, 1, 1, 3, 3, 5, 5]);
    expect([...(await result.values('id'))]).toEqual([3, 3, 3, 3, 2, 2, 0, 0]);
    const levels = await result.values('f');
    expect(tuples(await result.points()).map((point, at) => sum(point) + levels[at])).toEqual(Array(14).fill(1));
  });

  it('leaves out ghost cells, with no cap against them', async () => {
    const flags = Uint8Array.from(range(216), (cell) => +(cell % 6 >= 3));
    const half = meshOfKinds(['voxels'], { f: ball, cellData: { vtkGhostType: flags } });
    const whole = meshOfKinds(['voxels'], { f: ball });
    const area = await measureOf(whole.contour(-0.3, { field, cap: true }));
    expect(await measureOf(half.contour(-0.3, { field, cap: true }))).toBeCloseTo(area / 2, 1);
  });

  it.each([
    ['alike', () => meshOfKinds(['inverted'], { f: ball, n: 18 })],
    ['not alike', () => meshOfKinds(['inverted', 'hexahedra'], { f: ball, n: 18 })],
    ['curvilinear', async () => (await sample('curvilinear', 18)).transform({ scale: [-1, 1, 1] })],
  ])('is wound the same when a large grid is cut again, with cells that are %s', async (kind, make) => {
    const grid = await make();
    const cut = async () =>
      meshOf(await grid.contour(0.1, { field: kind === 'curvilinear' ? 'gyroid' : field, cap: true }));
    const first = await cut();
    expect(volumeOf(first)).toBeGreaterThan(1);
    expect((await cut()).cells).toEqual(first.cells);
  });

  it('caps a structured grid only at its own walls', async () => {
    const flags = Uint8Array.of(0, 1);
    const grid = image({
      dimensions: [3, 2, 2],
      pointData: { f: new Float32Array(12) },
      cellData: { vtkGhostType: flags },
    });
    expect(await measureOf(grid.contour(-1, { cap: true, method: 'marching-cubes' }))).toBe(5);
  });

  it('moves with a grid that is far from the origin', async () => {
    const by = [6e6, -5e6, 4e5];
    const far = meshOfKinds(['tetrahedra'], { move: (point) => point.map((value, axis) => value + by[axis]) });
    const [moved, near] = [await far.contour(0.2, { field }), await solids.tetrahedra().contour(0.2, { field })];
    const back = (await moved.points()).map((value, at) => value - by[at % 3]);
    expect(largestGap(back, await near.points())).toBeLessThan(1e-6);
  });

  it('keeps normals finite and the surface closed where samples tie', async () => {
    const surface = await solids.tetrahedra((...point) => Math.round(3 * ball(...point))).contour(1, { field });
    const mesh = await meshOf(surface);
    expect(mesh.cells.some((cell) => Math.hypot(...areaVector(mesh, cell)) === 0)).toBe(true);
    expect(edgeFaults(mesh)).toEqual(CLOSED);
    expect(tuples(await surface.values('Normals')).every((n) => Math.abs(Math.hypot(...n) - 1) < 1e-5)).toBe(true);
  });

  it('gives a valid empty result for one point or none', async () => {
    const pointData = (count) => ({ f: new Float32Array(count) });
    const blocks = [
      image({ dimensions: [1, 1, 1], pointData: pointData(1) }),
      polydata({ points: [0, 0, 0, 1, 1, 1], pointData: pointData(2) }),
      polydata({ points: new Float32Array(), pointData: pointData(0) }),
      unstructured({ points: new Float32Array(), cells: [], types: 'tetrahedron', pointData: pointData(0) }),
    ];
    for (const grid of [...blocks, multiblock(blocks)]) {
      for (const result of [
        grid.contour(1),
        grid.slice({ normal: 'x', origin: [5, 0, 0] }),
        grid.clip(-1),
        grid.contourLabels(),
      ]) {
        const { pointCount, cellCount } = await result;
        expect([pointCount, cellCount]).toEqual([0, 0]);
      }
    }
  });

  it('names what it cannot do', async () => {
    await expect(solids.wedges().contour(0, { field, method: 'flying-edges' })).rejects.toThrow(/'marching-cubes'/);
    expect(() => solids.wedges().contour(0, { method: 'fast' })).toThrow(/'flying-edges', 'marching-cubes'/);
    const prism = unstructured({
      points: new Float32Array(30),
      cells: [range(10)],
      types: 15,
      pointData: { f: new Float32Array(10) },
    });
    await expect(prism.contour(1)).rejects.toThrow('contour cannot handle VTK cell type 15');
  });
});
