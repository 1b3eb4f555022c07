'use worklets';
// A two-level grid of bins over a mesh. Each coarse block is divided according to how many cells it holds, so that
// graded meshes are searched as fast as even ones.
import { intervalsOf, measureBounds } from '../data/bounds.ts';
import { idAt, xyz } from '../data/coordinates.ts';
import { cellCountOf, product, type SingleGrid, type Triple, triple } from '../data/grids.ts';
import { rankOfType } from '../data/shapes.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { type Inside, type Position, trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import { atomicAdd, clamp, constant, f32, i32 } from '../worklet/intrinsics.ts';
import { add, maximum, minimum, multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { sizeOf } from './elements.ts';
import { ROUNDING, THICKNESS } from './fit.ts';
import { type Groups, groupsOf } from './groups.ts';
import { baseOf, type Mesh, offsetFrom, withCell } from './mesh.ts';

const CELLS_PER_BLOCK = 256;
const CELLS_PER_BIN = 10;
/** An entry's tag has this many bits for each axis: the slices of the bin that the cell's box reaches. */
const SLICES = 10;

interface Blocks {
  readonly corner: Vec3;
  /** Blocks per unit of length. */
  readonly scale: Vec3;
  readonly size: Position;
  /** 1 for each axis along which blocks are divided, and otherwise 0. */
  readonly divided: Position;
  /** The bins along each divided axis of each block, and each block's first bin. */
  readonly divisions: Column<'int32'>;
  readonly firstBins: Column<'int32'>;
}

export interface Bins extends Groups {
  readonly blocks: Blocks;
}

interface Source {
  readonly mesh: Mesh;
  readonly skipped?: Column;
  readonly blocks: Blocks;
}

const each = (make: (axis: keyof Position) => number): Position => ({ x: make('x'), y: make('y'), z: make('z') });

const inBlocks = (blocks: Inside<Blocks>, position: Vec3): Vec3 =>
  multiply(subtract(position, blocks.corner), blocks.scale);

const blockAt = (blocks: Inside<Blocks>, spot: Vec3): Position =>
  each((axis) => clamp(i32(spot[axis]), 0, blocks.size[axis] - 1));

function viewOf(blocks: Inside<Blocks>, block: Position) {
  const id = idAt(blocks.size, block);
  const division = blocks.divisions[id];
  const size = each((axis) => (blocks.divided[axis] ? division : 1));
  const slices = each((axis) => constant(SLICES) * size[axis]);
  return {
    binAt: (at: Position) => blocks.firstBins[id] + idAt(size, at),
    sliceAt: (spot: Vec3) =>
      each((axis) => clamp(i32((spot[axis] - f32(block[axis])) * f32(slices[axis])), 0, slices[axis] - 1)),
  };
}

const binOf = (slice: Position): Position => each((axis) => i32((f32(slice[axis]) + 0.5) * (1 / SLICES)));

/** The slices of a bin from `low` to `high`, as bits. */
function tagOf(bin: Position, low: Position, high: Position): number {
  const slices = constant(SLICES);
  const bits = each((axis) => {
    const first = slices * bin[axis];
    return (2 << Math.min(high[axis] - first, slices - 1)) - (1 << Math.max(low[axis] - first, 0));
  });
  return bits.x | (bits.y << slices) | (bits.z << (2 * slices));
}

function forEachIndex(low: Position, high: Position, visit: (at: Position) => void): void {
  for (let z = i32(low.z); z <= high.z; z++)
    for (let y = i32(low.y); y <= high.y; y++) for (let x = i32(low.x); x <= high.x; x++) visit({ x, y, z });
}

/** Calls `use` with the box in which a cell may claim a position, measured in blocks. */
function withBox({ mesh, skipped, blocks }: Inside<Source>, id: number, use: (low: Vec3, high: Vec3) => void): void {
  if (skipped && skipped[id]) return;
  let [low, high, isValid] = [vec3(0), vec3(0), false];
  withCell(mesh, id, (cell) => {
    const base = baseOf(mesh, cell);
    let total = base;
    for (let corner = 1; corner < cell.size; corner++) {
      const offset = offsetFrom(mesh, base, cell.point(corner));
      [low, high, total] = [minimum(low, offset), maximum(high, offset), add(total, offset)];
    }
    const margin = rankOfType(cell.type) < 3 ? 2 * THICKNESS : 8 * ROUNDING;
    const padding = vec3(2 * ROUNDING * sizeOf(base) + margin * sizeOf(subtract(high, low)));
    [low, high] = [add(base, subtract(low, padding)), add(base, add(high, padding))];
    isValid = isFinite(total.x + total.y + total.z);
  });
  if (isValid) use(inBlocks(blocks, low), inBlocks(blocks, high));
}

/** Every few cells will do to estimate how crowded a block is. */
const countCells = trustedWorklet(
  { source: uniform<Source>(), counts: 'scatter', every: 'number' },
  ({ source, counts, every }, i) => {
    const { blocks } = source;
    withBox(source, i * every, (low, high) =>
      atomicAdd(counts, idAt(blocks.size, blockAt(blocks, multiply(add(low, high), 0.5))), every),
    );
  },
);

const divideBlocks = trustedWorklet(
  { divisions: 'element', binCounts: 'element', rank: 'constant' },
  ({ divisions, binCounts, rank }, i) => {
    const binsOf = (division: number) => (rank > 2 ? division : 1) * (rank > 1 ? division : 1) * division;
    let division = i32(1);
    while (rank > 0 && binsOf(division + 1) + binsOf(division) <= (2 * divisions[i]) / CELLS_PER_BIN) division++;
    divisions[i] = division;
    binCounts[i] = binsOf(division);
  },
);

function listBins(source: Inside<Source>, id: number, join: (bin: number, tag: number) => void): void {
  const { blocks } = source;
  withBox(source, id, (low, high) =>
    forEachIndex(blockAt(blocks, low), blockAt(blocks, high), (block) => {
      const { binAt, sliceAt } = viewOf(blocks, block);
      const [first, last] = [sliceAt(low), sliceAt(high)];
      forEachIndex(binOf(first), binOf(last), (bin) => join(binAt(bin), tagOf(bin, first, last)));
    }),
  );
}

/** Blocks that are about as long as they are wide. An axis that is shorter than one is not divided. */
function blockCountsFor(lengths: Triple, blocks: number): { size: Triple; divided: Triple } {
  for (let axes = [0, 1, 2].filter((axis) => lengths[axis] > 0); ;) {
    const side = (axes.reduce((volume, axis) => volume * lengths[axis], 1) / blocks) ** (1 / axes.length);
    const long = axes.filter((axis) => lengths[axis] > side / 4);
    if (long.length === axes.length) {
      const size = triple((axis) => (axes.includes(axis) ? Math.ceil(lengths[axis] / side) : 1));
      return { size, divided: triple((axis) => +axes.includes(axis)) };
    }
    axes = long;
  }
}

export async function buildBins(compute: Compute, grid: SingleGrid, mesh: Mesh, skipped?: Column): Promise<Bins> {
  await measureBounds(compute, { grid, fields: [] });
  const [cells, intervals] = [cellCountOf(grid), intervalsOf(grid)];
  const lengths = triple((axis) => intervals[axis][1] - intervals[axis][0]).map((length) =>
    Number.isFinite(length) ? length : 0,
  ) as unknown as Triple;
  const { size, divided } = blockCountsFor(lengths, Math.ceil((cells + 1) / CELLS_PER_BLOCK));
  const count = product(size);
  const table = compute.zeros('int32', 2 * count + 1);
  const blocks: Blocks = {
    corner: xyz(triple((axis) => (lengths[axis] && intervals[axis][0] - mesh.coordinates.origin[axis]) || 0)),
    scale: xyz(triple((axis) => lengths[axis] && size[axis] / lengths[axis])),
    size: xyz(size),
    divided: xyz(divided),
    divisions: table.slice(0, count),
    firstBins: table.slice(count),
  };
  const source = { mesh, skipped, blocks };
  const every = 7;
  await compute.map(countCells, Math.ceil(cells / every), { source, counts: blocks.divisions, every });
  const rank = divided[0] + divided[1] + divided[2];
  await compute.map(divideBlocks, count, { divisions: blocks.divisions, binCounts: blocks.firstBins, rank });
  const groups = await scanTotal(compute, blocks.firstBins);
  return { blocks, ...(await groupsOf(compute, { items: cells, groups, width: 2, source, list: listBins })) };
}

export interface Candidates {
  readonly first: number;
  readonly end: number;
  readonly tag: number;
}

/** Within a worklet: the entries whose cells may hold a position. */
export function candidatesAt({ blocks, starts }: Inside<Bins>, position: Vec3): Candidates {
  const spot = inBlocks(blocks, position);
  const { binAt, sliceAt } = viewOf(blocks, blockAt(blocks, spot));
  const slice = sliceAt(spot);
  const bin = binOf(slice);
  return { first: starts[binAt(bin)], end: starts[binAt(bin) + 1], tag: tagOf(bin, slice, slice) };
}

/** Within a worklet: the first entry from `first` on whose box holds the position, or `end`. */
export function nextCandidate(entries: Readonly<Values>, { first, end, tag }: Candidates): number {
  let at = first;
  while (at < end && (entries[2 * at + 1] & tag) !== tag) at++;
  return at;
}
