import { curvilinear, image, rectilinear, unstructured } from 'isoflux';
import { hold } from '../../filters/data/data.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { registerSource } from '../../filters/pipeline.ts';
import { meshOf, tuples } from '../support/meshes.ts';

export const evenly = (count, low, high) =>
  Array.from({ length: count }, (_, at) => low + ((high - low) * at) / (count - 1 || 1));

export const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

/** The greatest distance between the points of two lists. */
export function farthest(ours, theirs) {
  if (ours.length !== theirs.length) throw new Error(`${ours.length} points are compared with ${theirs.length}.`);
  return Math.max(...ours.map((point, at) => distance(point, theirs[at])));
}

export const pointsOf = async (source) => tuples(await (await source).points());

export const latticePoints = (xs, ys, zs) => zs.flatMap((z) => ys.flatMap((y) => xs.map((x) => [x, y, z])));

export function sampled(points, velocity, Type = Float32Array) {
  const values = Type.from(points.flatMap((point) => velocity(...point)));
  return { values, components: values.length / points.length };
}

/** An image over [x0, x1, y0, y1, z0, z1]. */
export function imageOver(dimensions, bounds, velocity, { Type = Float32Array, pointData = {}, ...rest } = {}) {
  const axes = dimensions.map((count, axis) => evenly(count, bounds[2 * axis], bounds[2 * axis + 1]));
  return image({
    dimensions,
    origin: axes.map(([first]) => first),
    spacing: axes.map((axis) => (axis.length > 1 ? axis[1] - axis[0] : 1)),
    pointData: { velocity: sampled(latticePoints(...axes), velocity, Type), ...pointData },
    ...rest,
  });
}

export const CUBE = [-1, 1, -1, 1, -1, 1];

/** It is linear, so every grid holds it exactly, and only the integrator errs. */
export const helix = (x, y) => [-y, x, 0.1];
export const alongHelix = ([x, y, z], t) => [
  x * Math.cos(t) - y * Math.sin(t),
  x * Math.sin(t) + y * Math.cos(t),
  z + 0.1 * t,
];

/** The cube from -1 to 1, as a kind of grid with cells of unequal size. `x` limits it along that axis. */
export function cubeAs(kind, velocity, x = [-1, -0.7, -0.2, 0, 0.3, 0.5, 1]) {
  const [y, z] = [
    [1, 0.6, 0.1, -0.4, -1],
    [-1, -0.1, 0.4, 1],
  ];
  const straight = latticePoints(x, y, z);
  if (kind === 'rectilinear') return rectilinear({ x, y, z, pointData: { velocity: sampled(straight, velocity) } });
  const points = straight.map(([a, b, c]) => [
    a,
    b + 0.15 * (1 - b * b) * Math.sin(3 * a + c),
    c + 0.1 * (1 - c * c) * a * b,
  ]);
  const pointData = { velocity: sampled(points, velocity) };
  if (kind === 'curvilinear') return curvilinear({ dimensions: [x.length, y.length, z.length], points, pointData });
  const firsts = latticePoints(...[x, y, z].map((axis) => [...axis.keys()].slice(0, -1)));
  const idOf = ([i, j, k], bits) => i + (bits & 1) + x.length * (j + ((bits >> 1) & 1) + y.length * (k + (bits >> 2)));
  const paths = [
    [1, 3],
    [3, 2],
    [2, 6],
    [6, 4],
    [4, 5],
    [5, 1],
  ];
  const cells = firsts.flatMap((first) => paths.map((path) => [0, ...path, 7].map((bits) => idOf(first, bits))));
  return unstructured({ points, cells, types: 'tetrahedron', pointData });
}

/** A series that makes each step when it is asked for. `made` lists the velocity's storage for each. */
export function seriesOf(times, stepAt, about = {}, made = []) {
  function run({ compute, request }) {
    const time = times.findLast((other) => other <= (request.time ?? -Infinity)) ?? times[0];
    const { data } = stepAt(time)[NODE];
    hold(data, compute);
    const fields = data.fields.map((field) => ({ ...field, column: compute.copyOf(field.column.view()) }));
    made.push(fields[0].column.storage);
    return Promise.resolve({ ...data, fields, times, time, ...about });
  }
  return registerSource({ name: 'testSeries', doc: '', parameters: {}, run })();
}

/** Each line's points. */
export async function linesIn(dataset) {
  const { points, cells } = await meshOf(dataset);
  return cells.map((cell) => cell.map((id) => points[id]));
}

export const valuesOf = async (source, name) => Array.from(await (await source).values(name));
