import { unstructured } from 'isoflux';
import { describe, expect, it } from 'vitest';
import { edgeFaults, meshOf, volumeOf } from '../support/meshes.ts';
import { measureOf, range } from './grids.ts';

/** Two prisms on an outline, one on the other. Their faces are wound either way. */
function prisms(outline) {
  const n = outline.length;
  const ring = (layer) => range(n).map((at) => layer * n + at);
  const sides = (layer) =>
    ring(layer).map((id, at) => [id, ring(layer).at(at - 1), ring(layer + 1).at(at - 1), id + n]);
  const points = range(3).flatMap((z) => outline.map(([x, y]) => [x, y, z]));
  const shifted = [...ring(1).slice(2), ...ring(1).slice(0, 2)].reverse();
  return unstructured({
    points,
    cells: [0, 1].map((layer) => [...ring(layer), ...ring(layer + 1)]),
    types: 'polyhedron',
    polyhedra: {
      faces: [ring(0), ring(1), ...sides(0), shifted, ring(2), ...sides(1)],
      cellFaces: [range(n + 2), range(n + 2).map((face) => face + n + 2)],
    },
    pointData: { f: Float32Array.from(points, ([x, y, z]) => x + 0.3 * y + 0.2 * z) },
  });
}

const pairs = (words) => words.split(' ').map((word) => Array.from(word, Number));

describe('polyhedra', () => {
  it.each([
    ['with points along their edges', '00 10 20 21 22 02', 4],
    ['that are concave', '00 40 44 23 04', 14],
    ['whose centre is on an edge', '00 20 21 11 12 02', 3],
  ])('%s are cut right', async (_, outline, area) => {
    const mesh = prisms(pairs(outline));
    expect(await measureOf(mesh.slice({ normal: 'z', origin: [0, 0, 0.3] }))).toBeCloseTo(area, 4);
    const [below, above] = ['below', 'above'].map((keep) => mesh.clip(1.45, { keep }));
    expect((await measureOf(below)) + (await measureOf(above))).toBeCloseTo(2 * area, 4);
    const closed = await meshOf(await mesh.contour(1.45, { cap: true }));
    expect(edgeFaults(closed)).toEqual({ open: 0, repeated: 0 });
    expect(volumeOf(closed)).toBeCloseTo(await measureOf(above), 4);
  });

  it('that fold round their centre are refused by name', async () => {
    const horseshoe = prisms(pairs('00 50 54 44 41 11 14 04'));
    await expect(horseshoe.contour(1)).rejects.toThrow(/polyhedron that is cell 1: some of its faces are hidden/);
  });
});
