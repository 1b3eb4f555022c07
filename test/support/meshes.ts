// Plain loops over a surface, to check filters against.

export const minus = (a, b) => a.map((value, axis) => value - b[axis]);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

export const tuples = (values, size = 3) =>
  Array.from({ length: values.length / size }, (_, at) => Array.from(values.slice(size * at, size * (at + 1))));

/** Points as triples, and cells as lists of ids. */
export async function meshOf(dataset) {
  const { offsets, connectivity } = await dataset.cells();
  const cells = Array.from({ length: offsets.length - 1 }, (_, cell) =>
    Array.from(connectivity.subarray(offsets[cell], offsets[cell + 1])),
  );
  return { points: tuples(await dataset.points()), cells };
}

/** Twice a polygon's area, along its normal. */
export function areaVector({ points }, cell) {
  const [first, ...rest] = cell.map((id) => points[id]);
  const parts = rest.slice(1).map((point, at) => cross(minus(rest[at], first), minus(point, first)));
  return [0, 1, 2].map((axis) => parts.reduce((sum, part) => sum + part[axis], 0));
}

export const areaOf = (mesh) => mesh.cells.reduce((sum, cell) => sum + Math.hypot(...areaVector(mesh, cell)) / 2, 0);

/** Positive where the polygons face outwards. */
export const volumeOf = (mesh) =>
  mesh.cells.reduce(
    (sum, cell) => sum + dot(minus(mesh.points[cell[0]], mesh.points[0]), areaVector(mesh, cell)) / 6,
    0,
  );

/** In a watertight surface that is wound consistently, each edge is used once in each direction. */
export function edgeFaults({ cells }) {
  const uses = new Map();
  for (const cell of cells) {
    for (const [at, from] of cell.entries()) {
      const key = `${from} ${cell[(at + 1) % cell.length]}`;
      uses.set(key, (uses.get(key) ?? 0) + 1);
    }
  }
  const open = [...uses.keys()].filter((key) => !uses.has(key.split(' ').reverse().join(' '))).length;
  return { open, repeated: [...uses.values()].filter((count) => count > 1).length };
}

/** The largest difference between two lists. NaN matches only NaN. */
export function largestGap(a, b) {
  if (a.length !== b.length) return Infinity;
  let largest = 0;
  for (let at = 0; at < a.length; at++) {
    const gap = Object.is(a[at], b[at]) ? 0 : Math.abs(Number(a[at]) - Number(b[at]));
    largest = Math.max(largest, Number.isNaN(gap) ? Infinity : gap);
  }
  return largest;
}
