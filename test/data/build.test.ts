import { FixedSizeList, Field, Float32, Int32, vectorFromArray } from 'apache-arrow';
import { curvilinear, image, polydata, rectilinear, unstructured } from 'isoflux';
import { describe, expect, test } from 'vitest';

const tetrahedron = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1];
const faces = [
  [0, 2, 1],
  [0, 1, 3],
  [1, 2, 3],
  [2, 0, 3],
];

describe('datasets from memory', () => {
  test('an image takes dimensions, or a shape in either order', () => {
    const geometry = { origin: [1, 2, 3], spacing: 2, pointData: new Uint8Array(24) };
    for (const size of [{ dimensions: [4, 3, 2] }, { shape: [2, 3, 4] }, { shape: [4, 3, 2], order: 'F' }]) {
      expect(image({ ...size, ...geometry }).bounds).toEqual([1, 7, 2, 6, 3, 5]);
    }
    const turned = image({
      dimensions: [3, 2],
      direction: [
        [0, -1, 0],
        [1, 0, 0],
        [0, 0, 1],
      ],
    });
    expect(turned.bounds).toEqual([-1, 0, 0, 2, 0, 0]);
  });

  test('fields keep their type, are copied, and come as arrays, rows or Arrow vectors', async () => {
    const counts = Int16Array.of(1, 2);
    const pairs = vectorFromArray(
      [
        [0, 0],
        [1, 2],
        [3, 4],
      ],
      new FixedSizeList(2, new Field('item', new Float32())),
    );
    const data = image({
      dimensions: [2],
      pointData: {
        counts,
        rows: [
          [1, 2, 3],
          [4, 5, 6],
        ],
        gaps: vectorFromArray([null, 1.5]),
        pairs: pairs.slice(1),
      },
      cellData: { values: Uint8Array.of(7, 8), components: 2, units: 'm' },
    });
    counts[0] = 9;
    expect(await data.values('counts')).toEqual(Int16Array.of(1, 2));
    expect(await data.values('rows')).toEqual(Float64Array.of(1, 2, 3, 4, 5, 6));
    expect(await data.values('gaps')).toEqual(Float64Array.of(NaN, 1.5));
    expect(await data.values('pairs')).toEqual(Float32Array.of(1, 2, 3, 4));
    expect(data.fields.at(-1)).toMatchObject({ name: 'values', association: 'cell', components: 2, units: 'm' });
  });

  test('the other kinds', async () => {
    expect(rectilinear({ x: [3, 2, 0], z: Float32Array.of(1, 5) })).toMatchObject({
      cellCount: 2,
      bounds: [0, 3, 0, 0, 1, 5],
    });
    const far = [6e6 + 0.001, 0, 0, 6e6 + 0.002, 1, 0];
    expect([...(await curvilinear({ dimensions: [2], points: far }).points())]).toEqual(far);
    expect(polydata({ points: tetrahedron }).cellCount).toBe(4);
    expect(
      polydata({ points: tetrahedron, polygons: faces, lines: { connectivity: [0, 1, 2], offsets: [0, 3] } }).cellCount,
    ).toBe(5);
    expect(unstructured({ points: tetrahedron, cells: [0, 1, 2, 1, 2, 3], types: 'triangle' }).cellCount).toBe(2);
    const mixed = {
      cells: [
        [0, 1],
        [0, 1, 2, 3],
      ],
      types: ['line', 42],
      polyhedra: { faces, cellFaces: [[], [0, 1, 2, 3]] },
    };
    expect(unstructured({ points: tetrahedron, ...mixed }).cellCount).toBe(2);
  });

  const mesh = (spec) => unstructured({ points: tetrahedron, cells: [[0, 1, 2, 3]], types: 10, ...spec });
  test.for(
    [
      [() => image({ dimensions: [2], pointdata: [] }), "no option 'pointdata'"],
      [() => image({ dimensions: [2], shape: [2] }), "either 'dimensions' or 'shape'"],
      [() => image({ dimensions: [2.5] }), 'whole numbers'],
      [() => image({ dimensions: [2], spacing: 0 }), 'not zero'],
      [() => image({ dimensions: [2], direction: [1, 0, 0, 1, 0, 0, 0, 0, 1] }), 'singular'],
      [() => image({ dimensions: [3], pointData: { a: [1, 2] } }), 'would fit as cellData'],
      [() => image({ dimensions: [2], pointData: { a: new Uint8Array(6) } }), 'components: 3'],
      [() => image({ dimensions: [2], pointData: { a: [1, null] } }), 'null at index 1'],
      [() => image({ dimensions: [2], pointData: { a: vectorFromArray([1, null], new Int32()) } }), 'has nulls'],
      [() => image({ dimensions: [2], pointData: { a: { values: [1, 2], role: 'vectors' } } }), 'cannot be vectors'],
      [() => rectilinear({ x: [0, 2, 1] }), '1 at index 2 follows 2'],
      [() => curvilinear({ dimensions: [3], points: tetrahedron }), 'needs 3 points, not 4'],
      [() => polydata({ points: [0, 0] }), 'x, y and z'],
      [() => polydata({ points: tetrahedron, polygons: [[0, 1]] }), 'fewer than 3'],
      [() => polydata({ points: tetrahedron, lines: { connectivity: [0, 1, 2], offsets: [0, 2] } }), 'from 0 to 3'],
      [() => mesh({ cells: [[0, 1, 2, 4]] }), 'refers to point 4'],
      [() => mesh({ cells: Int32Array.of(0, 1, 2, -1) }), 'refers to point -1'],
      [() => mesh({ cells: [[0, 1, 2, 0.5]] }), 'not a valid index'],
      [() => mesh({ types: 'hexahedron' }), 'needs 8'],
      [() => mesh({ types: 'cube' }), 'not cube'],
      [() => mesh({ types: 200 }), 'not a VTK cell type'],
      [() => mesh({ types: 42 }), 'faces are missing'],
      [() => mesh({ types: 42, polyhedra: { faces, cellFaces: [[0, 1, 2, 4]] } }), 'refers to face 4'],
    ].map(([make, message]) => [message, make]),
  )('bad input is refused: %s', ([message, make]) => {
    expect(make).toThrow(message);
  });
});
