// Small grids of every kind over about the same box, and plain measures of what is cut from them.
import { curvilinear, image, polydata, rectilinear, unstructured } from 'isoflux';
import { shapes } from '../../filters/data/shapes.ts';
import { areaVector, cross, dot, meshOf, minus } from '../support/meshes.ts';

export const range = (count) => Array.from({ length: count }, (_, at) => at);
export const wavy = (x, y, z) => Math.sin(3 * x + 0.3) * Math.cos(2 * y) + Math.sin(2.5 * z + y) + 0.3 * x;
export const linear = (x, y, z) => x + 2 * y + 3 * z;

const fieldsAt = (points, cells, f) => ({
  pointData: {
    f: Float32Array.from(points, (point) => f(...point)),
    linear: Float32Array.from(points, (point) => linear(...point)),
  },
  cellData: { id: Int32Array.from(range(cells)) },
});

const productOf = ([xs, ys, zs]) => zs.flatMap((z) => ys.flatMap((y) => xs.map((x) => [x, y, z])));
const even = (n) => range(n).map((at) => (2 * at) / (n - 1) - 1);

/** Moves the inside of the box from -1 to 1, and leaves its walls. */
function bent([x, y, z]) {
  const room = 0.15 * (1 - x * x) * (1 - y * y) * (1 - z * z);
  return [x + room * Math.sin(3 * y), y + room * Math.cos(2 * z), z + room * Math.sin(4 * x)];
}

const digits = (words) => words.split(' ').map((word) => Array.from(word, Number));
const hexahedron = shapes[12];

/** The cells that fill a hexahedron, whose centre is point 8. */
const fillings = {
  tetrahedra: digits('0126 0236 0376 0746 0456 0516').map((nodes) => [10, nodes]),
  voxels: [[11, [0, 1, 3, 2, 4, 5, 7, 6]]],
  hexahedra: [[12, range(8)]],
  inverted: [[12, [4, 5, 6, 7, 0, 1, 2, 3]]],
  wedges: digits('012456 023467').map((nodes) => [13, nodes]),
  pyramids: hexahedron.faces.map((face) => [14, [...face.toReversed(), 8]]),
  polyhedra: [[42, range(8)]],
};

/** `kinds` take turns along x. */
export function meshOfKinds(kinds, { n = 7, f = wavy, move = (point) => point, keep = () => true, ...extra } = {}) {
  const points = productOf([even(n), even(n), even(n)]).map(kinds[0] === 'voxels' ? (point) => point : bent);
  const [cells, types, faces, cellFaces] = [[], [], [], []];
  for (const [i, j, k] of productOf([range(n - 1), range(n - 1), range(n - 1)]).filter((at) => keep(...at))) {
    const ids = hexahedron.corners.map(([x, y, z]) => i + x + n * (j + y + n * (k + z)));
    const kind = kinds[i % kinds.length];
    const centre = range(3).map((axis) => ids.reduce((sum, id) => sum + points[id][axis] / 8, 0));
    if (kind === 'pyramids') ids.push(points.push(centre) - 1);
    for (const [type, nodes] of fillings[kind]) {
      types.push(type);
      cells.push(nodes.map((node) => ids[node]));
      cellFaces.push(type === 42 ? hexahedron.faces.map((face) => faces.push(face.map((at) => ids[at])) - 1) : []);
    }
  }
  return unstructured({
    points: Float64Array.from(points.flatMap(move)),
    cells,
    types,
    ...(faces.length > 0 && { polyhedra: { faces, cellFaces } }),
    ...fieldsAt(points, cells.length, f),
    ...extra,
  });
}

const stretched = (n) => even(n).map((value) => (value + value ** 3) / 2);

/** Grids that fill the box from -1 to 1. */
export const solids = {
  image: (f = wavy) =>
    image({
      dimensions: [35, 9, 8],
      origin: [-1, -1, -1],
      spacing: [2 / 34, 2 / 8, 2 / 7],
      ...fieldsAt(productOf([even(35), even(9), even(8)]), 34 * 8 * 7, f),
    }),
  'mirrored image': (f = wavy) =>
    image({
      dimensions: [8, 9, 7],
      origin: [-1, -1, -1],
      spacing: [2 / 7, 2 / 8, 2 / 6],
      direction: [0, 1, 0, 1, 0, 0, 0, 0, 1],
      ...fieldsAt(
        productOf([even(8), even(9), even(7)]).map(([x, y, z]) => [y, x, z]),
        7 * 8 * 6,
        f,
      ),
    }),
  rectilinear(f = wavy) {
    const [x, y, z] = [stretched(12), stretched(8).reverse(), even(9)];
    return rectilinear({ x, y, z, ...fieldsAt(productOf([x, y, z]), 11 * 7 * 8, f) });
  },
  curvilinear(f = wavy) {
    const points = productOf([even(9), even(8), even(7).reverse()]).map(bent);
    return curvilinear({ dimensions: [9, 8, 7], points, ...fieldsAt(points, 8 * 7 * 6, f) });
  },
  ...Object.fromEntries(Object.keys(fillings).map((kind) => [kind, (f) => meshOfKinds([kind], { f })])),
  mixed: (f) => meshOfKinds(['hexahedra', 'wedges', 'pyramids', 'inverted'], { f }),
};

/** The square from -1 to 1, as rows of triangles, quads, strips and concave polygons. */
export function sheet(f = wavy, n = 9) {
  const points = productOf([even(n), even(n), [0]]);
  const [polygons, strips] = [[], []];
  const at = (i, j) => i + n * j;
  for (const i of range(n - 1)) {
    polygons.push([at(i, 0), at(i + 1, 0), at(i + 1, 1)], [at(i, 0), at(i + 1, 1), at(i, 1)]);
    for (let j = 3; j < n - 2; j++) polygons.push([at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)]);
    if (i % 2 === 1) continue;
    polygons.push(digits('01 11 21 22 23 13 12 02').map(([di, j]) => at(i + di, j)));
    polygons.push([at(i, 2), at(i + 1, 2), at(i + 1, 3), at(i, 3)]);
  }
  strips.push(range(n).flatMap((i) => [at(i, n - 1), at(i, n - 2)]));
  return polydata({ points, polygons, strips, ...fieldsAt(points, polygons.length + 1, f) });
}

/** The signed volume of each solid cell, with bilinear faces, or the area of each flat one, or each line's length. */
export async function sizesOf(dataset) {
  const [mesh, { types }] = [await meshOf(dataset), await dataset.cells()];
  return mesh.cells.map((cell, at) => {
    const corners = cell.map((id) => minus(mesh.points[id], mesh.points[cell[0]]));
    if (types[at] < 5) return Math.hypot(...corners.at(-1));
    if (types[at] < 10) return Math.hypot(...areaVector(mesh, cell)) / 2;
    let volume = 0;
    for (const face of shapes[types[at]].faces.map((loop) => loop.map((corner) => corners[corner]))) {
      const middle = range(3).map((axis) => face.reduce((sum, corner) => sum + corner[axis], 0) / face.length);
      for (const [k, corner] of face.entries()) volume += dot(middle, cross(face.at(k - 1), corner)) / 6;
    }
    return volume;
  });
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const measureOf = async (pipeline) => sum((await sizesOf(await pipeline)).map(Math.abs));

/** How far a carried linear field is from its formula. */
export async function carryError(dataset) {
  const [{ points }, values] = [await meshOf(dataset), await dataset.values('linear')];
  return points.reduce((most, point, at) => Math.max(most, Math.abs(linear(...point) - values[at])), 0);
}
