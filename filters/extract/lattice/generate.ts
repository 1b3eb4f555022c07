'use worklets';
// Pass 3: the points, and the hexahedra or their external faces.
import { CellType } from '../../data/cell-types.ts';
import { idAt, indexOf, isMirrored, type LatticeCoordinates, pointAtIndex } from '../../data/coordinates.ts';
import { shapes } from '../../data/shapes.ts';
import { withoutLowest } from '../../device/primitives/compact.ts';
import { expand } from '../../device/primitives/expand.ts';
import { type Inside, type Position, trustedWorklet, uniform } from '../../worklet/define.ts';
import { constant, popCount, trailingZeros } from '../../worklet/intrinsics.ts';
import { storeVec3 } from '../../worklet/vectors.ts';
import { type Cells, type Counts, exposedFaces } from './count.ts';

export interface Extraction extends Cells, Counts {
  readonly coordinates: LatticeCoordinates;
}

/** The index of a word's first point, and so of its first cell. */
function startOf({ size }: Inside<Extraction>, word: number): Position {
  const { x, y, z } = indexOf(size, word);
  return { x: 32 * (x - 1), y: y - 1, z: z - 1 };
}

const cellIdAt = ({ coordinates: { size } }: Inside<Extraction>, at: Position): number =>
  idAt({ ...size, x: size.x - 1, y: size.y - 1 }, at);

export const placePoints = trustedWorklet(
  { job: uniform<Extraction>(), offsets: 'scatter', pointIds: 'scatter' },
  ({ job, offsets, pointIds }, item) => {
    expand(job.points, item, (word, skipped, first, end) => {
      const start = startOf(job, word);
      let bits = withoutLowest(job.used[word], skipped);
      for (let point = first; point < end; point++, bits &= bits - 1) {
        const at = { ...start, x: start.x + trailingZeros(bits) };
        storeVec3(offsets, point, pointAtIndex(job.coordinates, at));
        pointIds[point] = idAt(job.coordinates.size, at);
      }
    });
  },
);

/** The new id of a corner of the cell at a word's bit. Corners are numbered as a voxel's. */
function cornersIn({ size, used, points }: Inside<Extraction>, word: number): (bit: number, corner: number) => number {
  const rowAt = (id: number) => ({ start: points.offsets[id], bits: used[id] });
  const rows = [rowAt(word), rowAt(word + size.x), rowAt(word + size.x * size.y), rowAt(word + size.x * (size.y + 1))];
  return (bit, corner) => rows[corner >> 1].start + popCount(rows[corner >> 1].bits & ~((corner & 1 ? -2 : -1) << bit));
}

export const connectHexahedra = trustedWorklet(
  { job: uniform<Extraction>(), connectivity: 'scatter', cellIds: 'scatter' },
  ({ job, connectivity, cellIds }, item) => {
    const top = job.coordinates.kind !== 'curvilinear' && job.coordinates.mirrored ? 0 : 4;
    expand(job.pieces, item, (word, skipped, first, end) => {
      const cornerOf = cornersIn(job, word);
      const firstCell = cellIds ? cellIdAt(job, startOf(job, word)) : 0;
      let bits = withoutLowest(job.kept[word], skipped);
      for (let cell = first; cell < end; cell++, bits &= bits - 1) {
        const bit = trailingZeros(bits);
        for (const layer of [0, 4]) {
          const [near, far] = [cornerOf(bit, layer), cornerOf(bit, layer + 2)];
          const at = 8 * cell + (layer === top ? 4 : 0);
          connectivity[at] = near;
          connectivity[at + 1] = near + 1;
          connectivity[at + 2] = far + 1;
          connectivity[at + 3] = far;
        }
        if (cellIds) cellIds[cell] = firstCell + bit;
      }
    });
  },
);

const voxelFaces = shapes[CellType.voxel]!.faces;

export const connectFaces = trustedWorklet(
  { job: uniform<Extraction>(), connectivity: 'scatter', cellIds: 'scatter' },
  ({ job, connectivity, cellIds }, item) => {
    expand(job.pieces, item, (word, skipped, first, end) => {
      const [cornerOf, start, sides] = [cornersIn(job, word), startOf(job, word), exposedFaces(job, word)];
      let [face, toSkip] = [first, skipped];
      for (let side = 0; side < 6; side++) {
        let bits = withoutLowest(sides[side], Math.min(toSkip, 32));
        toSkip = Math.max(toSkip - popCount(sides[side]), 0);
        for (; bits !== 0 && face < end; face++, bits &= bits - 1) {
          const bit = trailingZeros(bits);
          const cell = { ...start, x: start.x + bit };
          const step = isMirrored(job.coordinates, cell) ? 3 : 1;
          for (let at = 0; at < 4; at++)
            connectivity[4 * face + ((step * at) & 3)] = cornerOf(bit, constant(voxelFaces[side][at]));
          if (cellIds) cellIds[face] = cellIdAt(job, cell);
        }
      }
    });
  },
);
