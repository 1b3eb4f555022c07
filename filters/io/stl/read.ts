// Reads STL, binary or text, and joins the corners that are at one position.
import { uniformCells } from '../../data/build/cell-lists.ts';
import { polyGrid } from '../../data/build/cells.ts';
import type { Data } from '../../data/data.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Scope } from '../../device/scope.ts';
import { Growing } from '../assemble/id-lists.ts';
import { narrowest } from '../assemble/precision.ts';
import { firstAtSamePosition } from '../assemble/weld.ts';
import { asciiOf, dataViewOf } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { checkAvailable } from '../files/streams.ts';
import { scanNumbers } from '../files/text.ts';
import type { Reading } from '../reading.ts';
import { copyStrided } from '../volume/strides.ts';

const HEADER = 84;
const FACET = 50;
const BATCH = 2 ** 14;
const [LOWER_CASE, LETTER_E, LETTER_V] = [32, 101, 118];

export async function read(file: InputFile, { scope }: Reading): Promise<Data> {
  const start = new Cursor(file).peek(512);
  const count = start.length < HEADER ? 0 : dataViewOf(start).getUint32(80, true);
  // A binary file may start with "solid" too.
  const isText = file.size !== HEADER + FACET * count && /^\W*solid/i.test(asciiOf(start)) && !start.includes(0, 80);
  return welded(
    scope,
    isText ? textCorners(Cursor.atText(file)) : await binaryCorners(new Cursor(file, HEADER), count),
  );
}

async function binaryCorners(cursor: Cursor, declared: number): Promise<Float32Array> {
  // Some programs leave the count at zero.
  const count = declared || Math.ceil(cursor.remaining / FACET);
  checkAvailable(cursor, FACET * count);
  const corners = new Uint16Array(18 * count);
  const batch = new Uint16Array((FACET / 2) * Math.min(count, BATCH));
  for (let first = 0; first < count; first += BATCH) {
    const facets = Math.min(BATCH, count - first);
    await cursor.read(new Uint8Array(batch.buffer, 0, FACET * facets));
    copyStrided(batch.subarray(6), [facets, 18], [FACET / 2, 1], corners.subarray(18 * first));
  }
  return new Float32Array(corners.buffer);
}

function textCorners(cursor: Cursor): Float32Array | Float64Array {
  const corners = new Growing(Float64Array);
  const corner = new Float64Array(3);
  let [inSolid, inFacet] = [false, 0];
  for (let first; (first = cursor.skipSpace()) !== undefined;) {
    const letter = first | LOWER_CASE;
    if (inSolid && letter !== LETTER_V && letter !== LETTER_E) cursor.skipWord();
    else if (letter === LETTER_V && cursor.accept('vertex')) {
      scanNumbers(cursor, corner);
      for (let axis = 0; axis < 3; axis++) corners.push(corner[axis]);
      inFacet++;
    } else if (cursor.accept('endfacet')) {
      if (inFacet !== 3) throw cursor.error(`A facet has ${inFacet} vertices, not 3.`);
      inFacet = 0;
    } else if (!inSolid || cursor.accept('endsolid')) {
      inSolid = /^solid/i.test(cursor.line() ?? '');
    } else cursor.skipWord();
  }
  if (inSolid || inFacet > 0) throw new Error("The file is truncated: it ends before 'endsolid'.");
  return narrowest(corners.values);
}

/** As in VTK, a triangle with two corners at one position is left out. */
function welded(scope: Scope, corners: Float32Array | Float64Array): Data {
  const ids = firstAtSamePosition(corners);
  let [points, kept] = [0, 0];
  for (let corner = 0; corner < ids.length; corner++) {
    if (ids[corner] < corner) ids[corner] = ids[ids[corner]];
    else {
      for (let axis = 0; axis < 3; axis++) corners[3 * points + axis] = corners[3 * corner + axis];
      ids[corner] = points++;
    }
  }
  for (let at = 0; at < ids.length; at += 3) {
    const a = ids[at];
    const b = ids[at + 1];
    const c = ids[at + 2];
    if (a === b || b === c || c === a) continue;
    ids[kept++] = a;
    ids[kept++] = b;
    ids[kept++] = c;
  }
  const polygons = uniformCells('facets', scope.copyOf(ids.subarray(0, kept)), 3);
  return { grid: polyGrid(pointsFrom(scope, scope.copyOf(corners.subarray(0, 3 * points))), { polygons }), fields: [] };
}
