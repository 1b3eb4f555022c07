'use worklets';
// Pass 1: which points are above the value. It is the only pass over the whole field.
import { idAt } from '../../data/coordinates.ts';
import { SKIPPED } from '../../data/ghosts.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { allocateWords, pack, wordsFor } from '../../device/primitives/pack.ts';
import { type Position, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { constant } from '../../worklet/intrinsics.ts';
import { inDataset, type Lattice } from './lattice.ts';
import { atAllCorners, type BitGrid, cutEdges, existingCells, rowsAround, wordBeside } from './words.ts';

export const shapeOf = ({ x, y, z }: Position): number[] => [x, y, z];

/** Moves every bit one point along each axis. Around them go zeros, or with `ones`, ones. */
const addBorder = trustedWorklet(
  { bits: 'gather', bordered: 'element', points: uniform<Position>(), rank: 'constant', ones: 'boolean' },
  ({ bits, bordered, points, rank, ones }, i, at) => {
    const words = (points.x + 31) >> 5;
    const [y, z] = [rank > 1 ? at.y - 1 : 0, rank > 2 ? at.z - 1 : 0];
    const read = (x: number) => {
      if (x < 0 || x >= words || y < 0 || y >= points.y || z < 0 || z >= points.z) return 0;
      const word = bits[x + words * (y + points.y * z)];
      return ones ? ~word & (x < words - 1 ? -1 : ~(-2 << (points.x - 1))) : word;
    };
    const moved = (read(at.x) << 1) | (read(at.x - 1) >>> 31);
    bordered[i] = ones ? ~moved : moved;
  },
);

function layoutOf({ points, rank, capped }: Lattice): Omit<BitGrid, 'above'> {
  const [rowLength, y, z] = shapeOf(points).map((count, axis) => (capped && axis < rank ? count + 2 : count));
  return { rank, rowLength, size: { x: wordsFor(rowLength), y, z } };
}

async function packPoints(
  compute: Compute,
  lattice: Lattice,
  values: Column,
  value: number,
  metNaN?: Column<'int32'>,
): Promise<Column<'int32'>> {
  const { points, rank } = lattice;
  const bits = await pack(compute, values, value, { rowLength: points.x, metNaN });
  if (!lattice.capped) return bits;
  const { size } = layoutOf(lattice);
  const bordered = allocateWords(compute, size.x * size.y * size.z);
  await compute.map(addBorder, shapeOf(size), { bits, bordered, points, rank, ones: value === -Infinity });
  compute.drop(bits);
  return bordered;
}

export async function classify(
  compute: Compute,
  lattice: Lattice,
  values: Column,
  value: number,
  metNaN: Column<'int32'>,
): Promise<BitGrid> {
  return { ...layoutOf(lattice), above: await packPoints(compute, lattice, values, value, metNaN) };
}

export interface GhostFlags {
  readonly pointFlags?: Column;
  readonly cellFlags?: Column;
}

function unflagged(
  lattice: Parameters<typeof inDataset>[0],
  size: Position,
  flags: Readonly<Values>,
  skipped: number,
  word: Position,
): number {
  let bits = 0;
  for (let bit = 0; bit < 32; bit++) {
    const { x, y, z } = inDataset(lattice, size, { ...word, x: 32 * word.x + bit });
    const id = idAt(size, { x: Math.min(x, size.x - 1), y: Math.min(y, size.y - 1), z: Math.min(z, size.z - 1) });
    bits |= (flags[id] & skipped ? 0 : 1) << bit;
  }
  return bits;
}

const dropHiddenPoints = trustedWorklet(
  { lattice: uniform<Lattice>(), pointFlags: 'gather', numbers: 'element' },
  ({ lattice, pointFlags, numbers }, i, at) => {
    numbers[i] &= unflagged(lattice, lattice.coordinates.size, pointFlags, constant(SKIPPED.point), at);
  },
);

const findValidCells = trustedWorklet(
  {
    grid: uniform<BitGrid>(),
    lattice: uniform<Lattice>(),
    numbers: 'gather',
    cellFlags: 'gather',
    validCells: 'element',
  },
  ({ grid, lattice, numbers, cellFlags, validCells }, id, at) => {
    const cells = atAllCorners(rowsAround(grid, numbers, { id, ...at })) & existingCells(grid, { id, ...at });
    validCells[id] = cellFlags
      ? cells & unflagged(lattice, lattice.cells, cellFlags, constant(SKIPPED.cell), at)
      : cells;
  },
);

const findValidEdges = trustedWorklet(
  { grid: uniform<BitGrid>(), validCells: 'gather', validEdges: 'element' },
  ({ grid, validCells, validEdges }, id, at) => {
    const word = { id, ...at };
    const cellsAt = (dx: number, dy: number, dz: number) => {
      const other = wordBeside(grid, word, dx, dy, dz);
      return other.x < 0 || other.y < 0 || other.z < 0 ? 0 : validCells[other.id];
    };
    const onBothSides = (dy: number, dz: number) =>
      cellsAt(0, dy, dz) | (cellsAt(0, dy, dz) << 1) | (cellsAt(-1, dy, dz) >>> 31);
    const [alongX, alongY, alongZ] = cutEdges(grid, word);
    validEdges[3 * id] = alongX & (cellsAt(0, 0, 0) | cellsAt(0, -1, 0) | cellsAt(0, 0, -1) | cellsAt(0, -1, -1));
    validEdges[3 * id + 1] = alongY & (onBothSides(0, 0) | onBothSides(0, -1));
    validEdges[3 * id + 2] = alongZ & (onBothSides(0, 0) | onBothSides(-1, 0));
  },
);

/** Leaves out the cells that are ghosts or have a NaN or hidden corner, and the vertices that only they would use. */
export async function withoutInvalidCells(
  compute: Compute,
  grid: BitGrid,
  lattice: Lattice,
  values: Column,
  { pointFlags, cellFlags }: GhostFlags,
): Promise<BitGrid> {
  const shape = shapeOf(grid.size);
  const numbers = await packPoints(compute, lattice, values, -Infinity);
  if (pointFlags) await compute.map(dropHiddenPoints, shape, { lattice, pointFlags, numbers });
  const validCells = compute.allocate('int32', numbers.length);
  await compute.map(findValidCells, shape, { grid, lattice, numbers, cellFlags, validCells });
  compute.drop(numbers);
  const validEdges = compute.allocate('int32', 3 * validCells.length);
  await compute.map(findValidEdges, shape, { grid, validCells, validEdges });
  return { ...grid, validCells, validEdges };
}
