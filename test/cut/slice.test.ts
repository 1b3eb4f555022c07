import { image, implicit, multiblock } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { sample } from '../../bench/harness/samples.ts';
import { handles } from '../../kernel/views/handles.ts';
import { seededRandom } from '../support/index.ts';
import { areaOf, areaVector, dot, edgeFaults, largestGap, meshOf, volumeOf } from '../support/meshes.ts';
import { carryError, measureOf, meshOfKinds, range, sheet, solids, sum } from './grids.ts';

const facing = (mesh, normal) => sum(mesh.cells.map((cell) => dot(areaVector(mesh, cell), normal) / 2));
const AXES = { x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1] };

describe.each(Object.keys(solids))('slice of %s', (kind) => {
  it('by a diagonal plane is a hexagon that faces along the normal', async () => {
    const cut = await solids[kind]().slice({ normal: [1, 1, 1] });
    expect(facing(await meshOf(cut), Array(3).fill(Math.sqrt(1 / 3)))).toBeCloseTo(3 * Math.sqrt(3), 4);
    expect(await measureOf(cut)).toBeCloseTo(3 * Math.sqrt(3), 4);
    expect(await carryError(cut)).toBeLessThan(1e-5);
  });

  it('on a wall gives that wall, whichever way it faces', async () => {
    const grid = solids[kind]();
    for (const [wall, sign] of [
      [-1, 1],
      [1, 1],
      [-1, -1],
      [1, -1],
    ]) {
      for (const axis of Object.values(AXES)) {
        const normal = axis.map((value) => sign * value);
        const cut = await grid.slice({ normal, origin: [wall, wall, wall] });
        expect(facing(await meshOf(cut), normal)).toBeCloseTo(4, 4);
        expect(await carryError(cut)).toBeLessThan(1e-5);
      }
    }
    expect(volumeOf(await meshOf(await grid.slice({ bounds: [-1, 1, -1, 1, -1, 1] })))).toBeCloseTo(8, 4);
  });
});

describe('slice', () => {
  it.each(['image', 'mirrored image', 'rectilinear'])('of %s by a plane equals that by its function', async (kind) => {
    const [grid, random] = [solids[kind](), seededRandom(2)];
    for (let trial = 0; trial < 20; trial++) {
      const [a, b, c, d] = range(4).map(() => 2 * random() - 1);
      const plane = await grid.slice({ normal: [a, b, c], origin: [d * a, d * b, d * c] });
      const general = await grid.slice((x, y, z) => a * x + b * y + c * z - d * (a * a + b * b + c * c));
      expect([plane.pointCount, (await plane.values('id')).sort()]).toEqual([
        general.pointCount,
        (await general.values('id')).sort(),
      ]);
      const [ours, theirs] = [await meshOf(plane), await meshOf(general)];
      expect(edgeFaults(ours)).toEqual(edgeFaults(theirs));
      expect(facing(ours, [a, b, c])).toBeCloseTo(facing(theirs, [a, b, c]), 4);
      expect(sum(await plane.values('f'))).toBeCloseTo(sum(await general.values('f')), 2);
    }
  });

  it('takes spheres, cylinders and boxes, also far from the origin', async () => {
    const [x, y, z] = [6e6, 5e6, 100];
    const grid = image({ dimensions: [41, 41, 41], origin: [x - 1, y - 1, z - 1], spacing: [0.05, 0.05, 0.05] });
    const spheres = await meshOf(await grid.slice(implicit.sphere([x, y, z], 0.5), { offsets: [0, 0.4] }));
    expect(edgeFaults(spheres)).toEqual({ open: 0, repeated: 0 });
    expect(volumeOf(spheres) / ((4 / 3) * Math.PI * (0.5 ** 3 + 0.9 ** 3))).toBeCloseTo(1, 2);
    expect((await measureOf(grid.slice({ radius: 0.8, axis: 'y' }))) / (3.2 * Math.PI)).toBeCloseTo(1, 2);
    expect(await measureOf(grid.slice(implicit.box([x - 0.5, x + 0.5, y, y + 0.5, z, z + 0.25])))).toBeCloseTo(1.75, 4);
    const own = await grid.slice((u, v, w) => Math.hypot(u - x, v - y, w - z) - 0.9);
    expect((await measureOf(own)) / (4 * Math.PI * 0.81)).toBeCloseTo(1, 2);
  });

  it.each(['hexahedra', 'curvilinear'])('of large %s is the same once the grid has boxes', async (kind) => {
    const knives = [{ normal: 'z' }, { normal: [3, 1, -2] }, { radius: 2.1 }, { bounds: [-1, 2, -2, 1, 0, 9] }];
    const volume = await sample(kind, 49);
    await volume.slice({ normal: 'x' });
    for (const knife of knives) {
      const [fresh, used] = [await (await sample(kind, 49)).slice(knife), await volume.slice(knife)];
      expect(fresh.cellCount).toBeGreaterThan(1000);
      expect(largestGap(await used.points(), await fresh.points())).toBe(0);
      expect(used.cellCount).toBe(fresh.cellCount);
    }
  });

  it('makes several slices at once', async () => {
    const grid = solids.image();
    expect(await measureOf(grid.slice({ normal: ['x', 'y', '-z'] }))).toBeCloseTo(12, 4);
    const heightsOf = async (cut) => [
      ...new Set((await meshOf(await cut)).points.map((point) => +point[2].toFixed(5))),
    ];
    expect(await heightsOf(grid.slice({ normal: 'z', count: 4 }))).toEqual([-0.75, -0.25, 0.25, 0.75]);
    expect(await heightsOf(grid.slice({ normal: '-z', origin: [0, 0, 0.5], offsets: [0, 1, 9] }))).toEqual([0.5, -0.5]);
  });

  it('gives a step in the boundary once, whichever way it faces', async () => {
    const step = meshOfKinds(['voxels'], { keep: (i, j, k) => i >= 3 || j >= 3 || k >= 3 });
    for (const normal of ['z', '-z']) expect(await measureOf(step.slice({ normal }))).toBeCloseTo(4, 5);
  });

  it('gives lines through a surface, and all of one that lies in the plane', async () => {
    const flat = image({ dimensions: [5, 1, 3], pointData: { f: new Float32Array(15) } });
    expect([await measureOf(flat.slice({ normal: 'x' })), await measureOf(flat.slice({ normal: 'y' }))]).toEqual([
      2, 8,
    ]);
    for (const normal of ['x', '-x'])
      expect(await measureOf(sheet().slice({ normal, origin: [1, 0, 0] }))).toBeCloseTo(2);
    expect(areaOf(await meshOf(await sheet().slice({ normal: 'z' })))).toBeCloseTo(4);
  });

  it('leaves out blanked cells and their points', async () => {
    const grid = image({
      dimensions: [4, 2, 2],
      cellData: { vtkGhostType: Uint8Array.of(0, 0, 32), id: Int32Array.of(5, 6, 7) },
    });
    const cut = await grid.slice({ normal: 'z' });
    expect([cut.pointCount, ...(await cut.values('id'))]).toEqual([6, 5, 5, 6, 6]);
  });

  it('places one plane through all blocks, and follows a handle', async () => {
    const blocks = multiblock([0, 1, 2].map((x) => image({ dimensions: [2, 2, 2], origin: [x, 0, 0] })));
    expect((await blocks.slice({ normal: 'x' })).bounds).toEqual([1.5, 1.5, 0, 1, 0, 1]);
    const plane = handles.plane([0.5, 0, 0]);
    const [cut, half] = [blocks.slice(plane), blocks.clip(plane, { keep: 'above' })];
    expect((await cut).bounds[0]).toBe(0.5);
    plane.origin.value = [2.25, 0, 0];
    expect([(await cut).bounds[0], (await half).bounds[0]]).toEqual([2.25, 2.25]);
  });

  it('says why it is empty, and names bad parameters', async () => {
    const grid = solids.image();
    expect((await grid.slice({ normal: 'z', origin: [0, 0, 5] })).notes[1]).toMatch(
      /bounds are \[-1, 1, -1, 1, -1, 1]/,
    );
    expect(() => grid.slice({ normal: 'w' })).toThrow(/'normal' must be 'x', 'y', 'z'/);
    expect(() => grid.slice({ normal: [0, 0, 0] })).toThrow(/not zero/);
    await expect(grid.slice()).rejects.toThrow(/needs one of a plane/);
    await expect(grid.slice({ normal: 'z', radius: 1 })).rejects.toThrow(/given normal, radius/);
    await expect(grid.slice({ radius: 1, count: 2 })).rejects.toThrow(/'count' is for planes/);
  });
});
