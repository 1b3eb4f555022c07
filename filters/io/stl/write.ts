// Writes triangles as STL.
import { type Data, leavesOf } from '../../data/data.ts';
import { worldPositions } from '../../data/points.ts';
import { roundingOf } from '../assemble/precision.ts';
import { dataViewOf } from '../files/bytes.ts';
import { SPACE, TextWriter } from '../files/text-writer.ts';
import { asSurface, trianglesOf } from '../mesh/surface.ts';
import type { Saving } from '../saving.ts';

interface Part {
  readonly positions: Float32Array | Float64Array;
  readonly ids: Uint32Array;
}

const BATCH = 4096;
/** The share of a surface's size that rounding may move a point by. */
const TOLERANCE = 1e-4;

export async function write(path: string, data: Data, saving: Saving): Promise<void> {
  const parts: Part[] = [];
  for (const leaf of leavesOf(data)) {
    const surface = asSurface(leaf, 'STL');
    const { points, vertices, lines } = surface.grid;
    if (vertices?.count || lines?.count)
      throw new Error('STL holds only triangles, and this has lines or vertices. Save it as .ply.');
    parts.push({ positions: await worldPositions(points), ids: trianglesOf(surface) });
  }
  if (
    !saving.options.ascii &&
    parts.some(({ positions }) => positions instanceof Float64Array && roundingOf(positions) > TOLERANCE)
  ) {
    throw new Error(
      'Binary STL holds float32, which would distort a surface this far from zero. Set ascii: true, or save it as .ply.',
    );
  }
  await saving.write(path, saving.options.ascii ? text(parts) : binary(parts));
}

/** The normal and then the three corners of each triangle, in batches. */
function* facetsOf({ positions, ids }: Part): Generator<Float64Array> {
  const facets = new Float64Array(12 * BATCH);
  for (let first = 0; first < ids.length; first += 3 * BATCH) {
    const count = Math.min(BATCH, (ids.length - first) / 3);
    for (let facet = 0; facet < count; facet++) fillFacet(facets, 12 * facet, positions, ids, first + 3 * facet);
    yield facets.subarray(0, 12 * count);
  }
}

function fillFacet(
  facets: Float64Array,
  at: number,
  positions: Part['positions'],
  ids: Uint32Array,
  first: number,
): void {
  for (let corner = 0; corner < 3; corner++) {
    for (let axis = 0; axis < 3; axis++) facets[at + 3 + 3 * corner + axis] = positions[3 * ids[first + corner] + axis];
  }
  const ux = facets[at + 6] - facets[at + 3];
  const uy = facets[at + 7] - facets[at + 4];
  const uz = facets[at + 8] - facets[at + 5];
  const vx = facets[at + 9] - facets[at + 3];
  const vy = facets[at + 10] - facets[at + 4];
  const vz = facets[at + 11] - facets[at + 5];
  const x = uy * vz - uz * vy;
  const y = uz * vx - ux * vz;
  const z = ux * vy - uy * vx;
  const scale = 1 / (Math.sqrt(x * x + y * y + z * z) || 1);
  facets[at] = x * scale;
  facets[at + 1] = y * scale;
  facets[at + 2] = z * scale;
}

function* binary(parts: readonly Part[]): Generator<string | Uint8Array> {
  yield 'Written by Isoflux'.padEnd(80);
  yield new Uint8Array(Uint32Array.of(parts.reduce((sum, { ids }) => sum + ids.length / 3, 0)).buffer);
  const bytes = new Uint8Array(50 * BATCH);
  for (const part of parts)
    for (const facets of facetsOf(part)) yield bytes.subarray(0, pack(facets, dataViewOf(bytes)));
}

function pack(facets: Float64Array, view: DataView): number {
  let to = 0;
  for (let from = 0; from < facets.length; to += 2) {
    for (let left = 12; left > 0; left--, to += 4) view.setFloat32(to, facets[from++], true);
  }
  return to;
}

function* text(parts: readonly Part[]): Generator<string | Uint8Array> {
  yield 'solid isoflux\n';
  const writer = new TextWriter();
  const facet = new Float64Array(12);
  for (const { positions, ids } of parts) {
    const single = positions instanceof Float32Array;
    yield* writer.rows(ids.length / 3, (row) => {
      fillFacet(facet, 0, positions, ids, 3 * row);
      for (let at = 0; at < 12; at += 3) {
        writer.ascii(at === 0 ? 'facet normal ' : at === 3 ? 'outer loop\nvertex ' : 'vertex ');
        writer.values(facet, at, at + 3, SPACE, single || at === 0);
        writer.endLine();
      }
      writer.ascii('endloop\nendfacet\n');
    });
  }
  yield 'endsolid isoflux\n';
}
