'use worklets';
// Pass 1: the kept cells of a volume, 32 along x to a word.
import { idAt, xyz } from '../../data/coordinates.ts';
import type { StructuredGrid } from '../../data/grids.ts';
import type { Compute } from '../../device/compute.ts';
import { wordsFor } from '../../device/primitives/pack.ts';
import { type Position, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import type { Ids } from '../lists.ts';
import type { Marks } from '../marks.ts';

/**
 * The grid of words. One stands for 32 points and for the cells that start at them. A layer of empty words comes first
 * along each axis, and the last points start no cells, so every cell has six neighbours to read.
 */
export function wordGridOf({ dimensions: [nx, ny, nz] }: StructuredGrid): Position {
  return { x: wordsFor(nx) + 1, y: ny + 1, z: nz + 1 };
}

export const shapeOf = ({ x, y, z }: Position): number[] => [x, y, z];

function overCorners(bits: Readonly<Values>, points: Position, word: Position, any: boolean): number {
  const size = { ...points, x: (points.x + 31) >> 5 };
  const join = (a: number, b: number) => (any ? a | b : a & b);
  const inFourRows = (id: number) =>
    join(join(bits[id], bits[id + size.x]), join(bits[id + size.x * size.y], bits[id + size.x * (size.y + 1)]));
  const id = idAt(size, word);
  const here = inFourRows(id);
  return join(here, (here >>> 1) | (inFourRows(word.x < size.x - 1 ? id + 1 : id) << 31));
}

const findKept = trustedWorklet(
  { marks: uniform<Marks>(), points: uniform<Position>(), kept: 'element' },
  ({ marks: { passing, valid, any, invert }, points, kept }, id, at) => {
    const word = { x: at.x - 1, y: at.y - 1, z: at.z - 1 };
    const cells = { x: (points.x + 30) >> 5, y: points.y - 1, z: points.z - 1 };
    let bits = 0;
    if (Math.min(word.x, word.y, word.z) >= 0 && word.x < cells.x && word.y < cells.y && word.z < cells.z) {
      bits = -1;
      if (passing?.point) bits = overCorners(passing.point, points, word, !!any);
      if (passing?.cell) bits = passing.cell[idAt(cells, word)];
      if (invert) bits = ~bits;
      if (valid?.point) bits &= overCorners(valid.point, points, word, false);
      if (valid?.cell) bits &= valid.cell[idAt(cells, word)];
      if (word.x === cells.x - 1) bits &= ~(-2 << ((points.x - 2) & 31));
    }
    kept[id] = bits;
  },
);

export async function classify(compute: Compute, grid: StructuredGrid, marks: Marks): Promise<Ids> {
  const size = wordGridOf(grid);
  const kept = compute.allocate('int32', size.x * size.y * size.z);
  await compute.map(findKept, shapeOf(size), { marks, points: xyz(grid.dimensions), kept });
  return kept;
}
