// Small grids of every kind, with the random point field `level` and the cell field `id`.
import { curvilinear, image, polydata, rectilinear, unstructured } from 'isoflux';
import { seededRandom } from '../support/random.ts';

export const upTo = (count) => Array.from({ length: count }, (_, at) => at);

export function fieldsFor(points, cells, seed = 1) {
  const random = seededRandom(seed);
  return {
    pointData: { level: Float32Array.from(upTo(points), () => random()) },
    cellData: { id: Int32Array.from(upTo(cells)) },
  };
}

const sized = (dimensions) =>
  fieldsFor(
    dimensions.reduce((a, b) => a * b),
    dimensions.reduce((count, size) => count * Math.max(size - 1, 1), 1),
  );

export const latticePoints = ([nx, ny, nz], place = (x, y, z) => [x, y, z]) =>
  upTo(nx * ny * nz).map((id) => place(id % nx, Math.floor(id / nx) % ny, Math.floor(id / nx / ny)));

const SIDES = ['0462', '1375', '0154', '2673', '0231', '4576'].map((word) => Array.from(word, Number));

/** Unit cubes, cut up in turn as `styles` says. Wedges and tetrahedra fit only among their own kind. */
export function cubes(dimensions, styles, { place, extra = [] } = {}) {
  const [nx, ny] = dimensions;
  const points = latticePoints(dimensions, place);
  const [cells, types, faces, cellFaces] = [[], [], [], []];
  const add = (type, ids, own = []) => {
    types.push(type);
    cells.push(ids);
    cellFaces.push(own.map((face) => faces.push(face) - 1));
  };
  for (const [at, [x, y, z]] of latticePoints(dimensions.map((size) => size - 1)).entries()) {
    const corner = (bits) => x + (bits & 1) + nx * (y + ((bits >> 1) & 1) + ny * (z + (bits >> 2)));
    const ids = (word) => Array.from(word, (digit) => corner(+digit));
    const style = styles[at % styles.length];
    if (style === 'hexahedron') add(style, ids('01324576'));
    if (style === 'voxel') add(style, ids('01234567'));
    if (style === 'polyhedron') add(style, ids('01234567'), SIDES.map(ids));
    if (style === 'wedge') for (const word of ['013457', '032476']) add(style, ids(word));
    if (style === 'tetrahedron')
      for (const word of ['0137', '0327', '0267', '0647', '0457', '0517']) add(style, ids(word));
    if (style === 'pyramid') {
      const apex = points.push([0, 1, 2].map((axis) => (points[corner(0)][axis] + points[corner(7)][axis]) / 2)) - 1;
      for (const side of SIDES) add(style, [...ids(side).reverse(), apex]);
    }
  }
  for (const [type, ids] of extra) add(type, ids);
  const polyhedra = faces.length > 0 ? { faces, cellFaces } : undefined;
  return unstructured({ points, cells, types, polyhedra, ...fieldsFor(points.length, cells.length) });
}

const FLAT = {
  vertices: [[0], [1, 2]],
  lines: [
    [0, 6],
    [7, 8, 13, 14],
  ],
  polygons: [
    [0, 1, 6],
    [1, 2, 8, 7],
    [10, 11, 12, 17, 16],
  ],
  strips: [[2, 3, 7, 9, 13, 14]],
};

const uneven = (count, sign = 1) => upTo(count).map((at) => sign * (at + 0.1 * at * at));
const wavy = (x, y, z) => [x + 0.2 * Math.sin(y), y + 0.2 * Math.sin(z), z + 0.2 * Math.sin(x)];

export const grids = {
  image: () => image({ dimensions: [67, 5, 4], spacing: [0.5, 1, 2], ...sized([67, 5, 4]) }),
  'image of one word': () => image({ dimensions: [33, 3, 3], ...sized([33, 3, 3]) }),
  'mirrored image': () =>
    image({ dimensions: [32, 4, 3], direction: [0, 1, 0, 1, 0, 0, 0, 0, 1], ...sized([32, 4, 3]) }),
  'flat image': () => image({ dimensions: [1, 9, 8], ...sized([1, 9, 8]) }),
  'row of points': () => image({ dimensions: [1, 40, 1], ...sized([1, 40, 1]) }),
  rectilinear: () => rectilinear({ x: uneven(6), y: uneven(5, -1), z: uneven(4), ...sized([6, 5, 4]) }),
  curvilinear: () =>
    curvilinear({ dimensions: [6, 5, 4], points: latticePoints([6, 5, 4], wavy), ...sized([6, 5, 4]) }),
  tetrahedra: () => cubes([5, 5, 4], ['tetrahedron'], { place: wavy }),
  wedges: () => cubes([5, 5, 4], ['wedge']),
  'mixed cells': () =>
    cubes([6, 5, 4], ['hexahedron', 'pyramid', 'voxel', 'polyhedron'], {
      extra: [
        ['vertex', [3]],
        ['polyLine', [0, 7, 14]],
        ['line', [1, 40]],
        ['triangle', [0, 8, 50]],
        ['polygon', [0, 2, 9, 14, 12]],
        ['pixel', [0, 2, 12, 14]],
        ['triangleStrip', [0, 2, 12, 14, 24]],
      ],
    }),
  polydata: () => polydata({ points: latticePoints([5, 4, 1]), ...FLAT, ...fieldsFor(20, 8) }),
};
