// The legacy format's words for our things.
import type { Role } from '../../data/data.ts';
import type { SingleGrid } from '../../data/grids.ts';
import type { ElementType } from '../../worklet/element-types.ts';
import { decodeText, encodeText } from '../files/bytes.ts';

export const typeNames: Record<ElementType, string> = {
  int8: 'signed_char',
  uint8: 'unsigned_char',
  int16: 'short',
  uint16: 'unsigned_short',
  int32: 'int',
  uint32: 'unsigned_int',
  int64: 'vtktypeint64',
  uint64: 'vtktypeuint64',
  float32: 'float',
  float64: 'double',
};

export const kindNames: Record<SingleGrid['kind'], string> = {
  image: 'STRUCTURED_POINTS',
  rectilinear: 'RECTILINEAR_GRID',
  curvilinear: 'STRUCTURED_GRID',
  unstructured: 'UNSTRUCTURED_GRID',
  polydata: 'POLYDATA',
};

export const polyCellNames = {
  vertices: 'VERTICES',
  lines: 'LINES',
  polygons: 'POLYGONS',
  strips: 'TRIANGLE_STRIPS',
} as const;

export const roleNames: Record<Role, string> = {
  scalars: 'SCALARS',
  vectors: 'VECTORS',
  normals: 'NORMALS',
  tensors: 'TENSORS',
  textureCoordinates: 'TEXTURE_COORDINATES',
};

/** Names are single words, so spaces and the like are written as `%20`. */
export const encodeWord = (text: string): string =>
  text.replaceAll(/[^!#$&-~]+/g, (run) =>
    Array.from(encodeText(run), (byte) => `%${byte.toString(16).padStart(2, '0').toUpperCase()}`).join(''),
  );

export const decodeWord = (word: string): string =>
  word.replaceAll(/(%[\da-f]{2})+/gi, (run) =>
    decodeText(Uint8Array.from(run.slice(1).split('%'), (digits) => Number.parseInt(digits, 16))),
  );
