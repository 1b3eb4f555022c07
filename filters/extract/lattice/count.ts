'use worklets';
// Pass 2: the points that each word uses, and how many hexahedra or external faces it makes.
import type { Compute } from '../../device/compute.ts';
import { type Expansion, expansionOf } from '../../device/primitives/expand.ts';
import { tally } from '../../device/primitives/tally.ts';
import { type Inside, type Position, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { popCount } from '../../worklet/intrinsics.ts';
import type { Ids } from '../lists.ts';
import { shapeOf } from './classify.ts';

export interface Cells {
  readonly size: Position;
  readonly kept: Ids;
  /** For external faces: the cells that cover a face. They are the kept ones and their ghosts. */
  readonly solid?: Ids;
}

/** The faces of a word's cells that nothing covers, towards -x, +x, -y, +y, -z and +z. It needs a kept cell. */
export function exposedFaces({ size, kept, solid }: Inside<Cells>, id: number): readonly number[] {
  const [own, here] = [kept[id], solid![id]];
  return [
    own & ~((here << 1) | (solid![id - 1] >>> 31)),
    own & ~((here >>> 1) | (solid![id + 1] << 31)),
    own & ~solid![id - size.x],
    own & ~solid![id + size.x],
    own & ~solid![id - size.x * size.y],
    own & ~solid![id + size.x * size.y],
  ];
}

/** The eight cells around each of a word's points. Bit 0 of a position is a step back along x, and so on. */
function around(bits: Readonly<Values>, size: Position, id: number): readonly number[] {
  const pair = (row: number) => [bits[row], (bits[row] << 1) | (bits[row - 1] >>> 31)];
  return [...pair(id), ...pair(id - size.x), ...pair(id - size.x * size.y), ...pair(id - size.x * (size.y + 1))];
}

function pointsUsed({ size, kept, solid }: Inside<Cells>, id: number): number {
  const own = around(kept, size, id);
  const covering = solid && around(solid, size, id);
  let bits = 0;
  for (let cell = 0; cell < 8; cell++)
    bits |= covering ? own[cell] & ~(covering[cell ^ 1] & covering[cell ^ 2] & covering[cell ^ 4]) : own[cell];
  return bits;
}

const countPerWord = trustedWorklet(
  { cells: uniform<Cells>(), used: 'element', pointCounts: 'element', pieceCounts: 'element' },
  ({ cells, used, pointCounts, pieceCounts }, id, at) => {
    const points = Math.min(at.x, at.y, at.z) > 0 ? pointsUsed(cells, id) : 0;
    used[id] = points;
    pointCounts[id] = popCount(points);
    let pieces = 0;
    if (!cells.solid) pieces = popCount(cells.kept[id]);
    else if (cells.kept[id] !== 0) for (const faces of exposedFaces(cells, id)) pieces += popCount(faces);
    pieceCounts[id] = pieces;
  },
);

export interface Counts {
  /** A point's new id is its word's offset plus the number of used points before it in the word. */
  readonly used: Ids;
  readonly points: Expansion;
  readonly pieces: Expansion;
}

export async function count(compute: Compute, cells: Cells): Promise<Counts> {
  const words = cells.kept.length;
  const used = compute.allocate('int32', words);
  const { offsets, totals } = await tally(compute, words, 2, ([pointCounts, pieceCounts]) =>
    compute.map(countPerWord, shapeOf(cells.size), { cells, used, pointCounts, pieceCounts }),
  );
  return {
    used,
    points: expansionOf(compute, offsets.slice(0, words + 1), totals[0]),
    pieces: expansionOf(compute, offsets.slice(words), totals[1]),
  };
}
