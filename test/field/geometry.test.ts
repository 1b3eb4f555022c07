import { image, polydata } from 'isoflux';
import { expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';
import { python } from '../support/index.ts';
import { gridOf, range, triples, worst } from './grids.ts';

const vectors = [
  [1, 0, 0],
  [-2, 0, 0],
  [0, 3, 0],
  [1, 2, -2],
  [-1, 1e-4, 0],
];
const centres = range(5, (at) => [at, 2 * at, -at]);
const cloud = polydata({
  points: centres,
  pointData: { v: { values: Float32Array.from(vectors.flat()), components: 3 } },
});
const shape = {
  points: [
    [0, 0, 0],
    [1, 0.5, 0],
    [0, 1, 2],
    [1, 1, 1],
  ],
  polygons: [
    [0, 1, 2],
    [0, 1, 2, 3],
  ],
  lines: [[0, 3]],
};
const placement = { scale: [2, 1, 0.5], rotate: [10, 20, 30], translate: [1, 2, 3], centre: [0.5, 0, 0] };

const reference = await python(
  `
import numpy as np, vtk
from vtk.util.numpy_support import vtk_to_numpy, numpy_to_vtk
def cloud(points):
    made = vtk.vtkPolyData()
    made.SetPoints(vtk.vtkPoints())
    made.GetPoints().SetData(numpy_to_vtk(np.array(points, float), deep=True))
    return made
centres = cloud(input['centres'])
centres.GetPointData().SetVectors(numpy_to_vtk(np.array(input['vectors'], float), deep=True))
glyph = vtk.vtkGlyph3D()
glyph.SetInputData(centres)
glyph.SetSourceData(cloud(input['shape']))
glyph.SetScaleModeToScaleByVector()
glyph.SetScaleFactor(0.5)
glyph.Update()
map = vtk.vtkTransform()
map.PostMultiply()
map.Translate(-0.5, 0, 0); map.Scale(2, 1, 0.5); map.RotateX(10); map.RotateY(20); map.RotateZ(30); map.Translate(1.5, 2, 3)
output = dict(glyphs=vtk_to_numpy(glyph.GetOutput().GetPoints().GetData()).ravel(), matrix=[map.GetMatrix().GetElement(at // 4, at % 4) for at in range(16)])`,
  { centres, vectors, shape: shape.points },
);
const placed = (point, w = 1) =>
  range(3, (row) => [...point, w].reduce((sum, part, at) => sum + part * reference.matrix[4 * row + at], 0));

/** Positive for a closed surface of triangles that faces outwards. */
async function enclosed(surface) {
  const points = triples(await surface.points());
  return triples((await surface.cells()).connectivity).reduce((sum, ids) => {
    const [a, b, c] = ids.map((id) => points[id]);
    return (
      sum +
      range(3).reduce((det, k) => det + a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]), 0) /
        6
    );
  }, 0);
}

onEachDevice(() => {
  test.each(['image', 'rectilinear', 'tetrahedra'])(
    "transform moves %s by VTK's matrix, and turns its vectors",
    async (kind) => {
      const grid = await gridOf(kind, { v: () => [1, 2, 3], colour: () => [1, 0, 0] });
      const moved = await grid.transform({ ...placement, vectors: 'v' });
      expect(moved.kind).toBe(kind === 'rectilinear' ? 'curvilinear' : grid.kind);
      expect(
        worst(
          await moved.points(),
          triples(await grid.points()).flatMap((point) => placed(point)),
        ),
      ).toBeLessThan(1e-6);
      expect(worst((await moved.values('v')).slice(0, 3), placed([1, 2, 3], 0))).toBeLessThan(1e-6);
      expect(moved.notes).toEqual(["Not turned with the grid: 'colour'."]);
      expect(
        worst(await (await grid.transform({ matrix: reference.matrix })).points(), await moved.points()),
      ).toBeLessThan(1e-6);
    },
  );

  test('a mirrored surface still faces outwards, and keeps its shape far away', async () => {
    const ball = await polydata({ points: [0, 0, 0] }).glyph('sphere', { factor: 2 });
    const mirrored = await ball.transform({ scale: [-2, 1, 1] });
    expect(await enclosed(mirrored)).toBeCloseTo(2 * (await enclosed(ball)), 5);
    const expected = triples(await ball.points()).flatMap(([x, y, z]) =>
      [-x / 2, y, z].map((part) => part / Math.hypot(x / 2, y, z)),
    );
    expect(worst(await mirrored.values('GlyphNormals'), expected)).toBeLessThan(1e-6);
    const far = await ball.transform({ translate: [6e6, 0, 0] });
    expect(
      worst(
        (await far.points()).map((part, at) => (at % 3 ? part : part - 6e6)),
        await ball.points(),
      ),
    ).toBeLessThan(1e-6);
  });

  test('warp moves by vectors, or by scalars across a flat grid, and not by NaN', async () => {
    const moved = await cloud.warp(2);
    expect(
      worst(
        await moved.points(),
        centres.flatMap((point, at) => point.map((part, k) => part + 2 * vectors[at][k])),
      ),
    ).toBeLessThan(1e-6);
    const wall = image({ dimensions: [2, 1, 2], origin: [6e6, 0, 0], pointData: Float32Array.of(0.25, NaN, 2, 3) });
    expect([...(await (await wall.warp()).points())]).toEqual([6e6, 0.25, 0, 6e6 + 1, 0, 0, 6e6, 2, 1, 6e6 + 1, 3, 1]);
    expect((await wall.warp({ direction: [0, 0, -5] })).bounds.slice(4)).toEqual([-2, 0]);
  });

  test('glyphs are placed as in VTK, and carry the fields', async () => {
    const glyphs = await cloud.glyph(polydata(shape), { orient: 'v', factor: 0.5 });
    expect(worst(await glyphs.points(), reference.glyphs)).toBeLessThan(1e-5);
    expect(await glyphs.values('v')).toEqual(
      Float32Array.from(vectors.flatMap((vector) => range(4, () => vector).flat())),
    );
    const { connectivity, offsets } = await glyphs.cells();
    expect(connectivity.slice(offsets.at(-3))).toEqual(Uint32Array.of(16, 17, 18, 16, 17, 18, 19));
  });
});

test('a mirrored strip turns over', async () => {
  const strip = polydata({ points: [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0], strips: [[0, 1, 2, 3]] });
  expect([...(await (await strip.transform({ scale: [-1, 1, 1] })).cells()).connectivity]).toEqual([0, 0, 1, 2, 3]);
});

test('the solid glyphs are closed and face outwards', async () => {
  const one = polydata({ points: [0, 0, 0] });
  const volumes = [];
  for (const name of ['cube', 'cone', 'arrow', 'sphere'])
    volumes.push(await enclosed(await one.glyph(name, { orient: false, factor: 1 })));
  expect(
    worst(volumes.slice(0, 3), [1, Math.SQRT2 / 24, 1.5 * Math.sqrt(3) * (0.65 * 0.03 ** 2 + (0.35 * 0.01) / 3)]),
  ).toBeLessThan(1e-6);
  expect(volumes[3] / (Math.PI / 6)).toBeGreaterThan(0.85);
});

test('a large grid gets about as many glyphs as asked for, and none at NaN', async () => {
  const flow = image({ dimensions: [40, 40, 40] }).calculate('v', ({ x }) => [x < 20 ? NaN : 1, 0, 0]);
  const glyphs = await flow.glyph('line', { count: 1000 });
  expect(Math.abs(glyphs.cellCount - 500)).toBeLessThan(25);
  expect(glyphs.bounds[0]).toBe(20);
  expect(glyphs.bounds[1] - 39).toBeCloseTo((39 * Math.sqrt(3)) / 20, 4);
  expect(glyphs.notes[0]).toMatch(/of 64000 points/);
});

test('bad parameters are named', () => {
  expect(() => cloud.glyph('star')).toThrow(
    "'shape' must be one of 'arrow', 'cone', 'line', 'sphere', 'cube', or a dataset",
  );
  expect(() => cloud.transform({ scale: 0 })).toThrow(/'scale' must be a number that is not 0/);
  expect(() => cloud.transform({ matrix: range(16, () => 1) })).toThrow(/'matrix' must be an invertible 4 by 4/);
});
