'use worklets';
// Passes 3 and 4: how much each cut cell makes, and one vertex for each cut edge, however many cells have it.
import { allocateBlend, type Blend } from '../../data/carry.ts';
import { type Coordinates, pointAt } from '../../data/coordinates.ts';
import { floatTypeFor } from '../../data/scalars.ts';
import { cellAt } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { rankBits, setBitsOf } from '../../device/primitives/compact.ts';
import { wordsFor } from '../../device/primitives/pack.ts';
import { offsetIn, type Tally, tally } from '../../device/primitives/tally.ts';
import { MAX_LENGTH } from '../../device/scope.ts';
import { bitAt, type Ids } from '../../extract/lists.ts';
import { type DistinctPairs, distinctPairs } from '../../subdivide/pairs.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { atomicOr, constant, f32, i32 } from '../../worklet/intrinsics.ts';
import { mix, storeVec3 } from '../../worklet/vectors.ts';
import { crossing, type Level, levelOf } from '../crossing.ts';
import { depthOfPoint, type Probe } from '../depth.ts';
import { type CutCells, prefetchCell } from './cases.ts';
import { ROW } from './recipes.ts';

const countPerCell = trustedWorklet(
  { table: 'gather', rows: 'gather', counts: 'scatter', sections: 'constant' },
  ({ table, rows, counts, sections }, item) => {
    for (let section = 0; section < sections; section++)
      counts[section * rows.length + item] = table[rows[item] + section];
  },
);

export interface CountedCells extends CutCells {
  /** Its sections are the first numbers of a row. */
  readonly counts: Tally;
}

export async function counted(compute: Compute, cells: CutCells, sections: number): Promise<CountedCells> {
  const { table, rows } = cells;
  const count = ([counts]: Column<'int32'>[]) =>
    compute.map(countPerCell, rows.length, { table, rows, counts, sections });
  return { ...cells, counts: await tally(compute, rows.length, sections, count) };
}

/** How far apart a lattice's neighbouring points are, along each axis. */
type Strides = readonly number[];

/** In a lattice each point has eight keys: an edge along each axis in each direction, and one to itself. */
function keyOf(strides: Strides, from: number, to: number): number {
  const gap = Math.abs(to - from);
  return 8 * Math.min(from, to) + 2 * (i32(gap > 0) + i32(gap > strides[0]) + i32(gap > strides[1])) + i32(to < from);
}

function endsOf(strides: Strides, key: number): readonly [from: number, to: number] {
  const gap = [0, strides[0], strides[1], strides[2]][(key >> 1) & 3];
  return [(key >> 3) + (key & 1) * gap, (key >> 3) + (1 - (key & 1)) * gap];
}

/** The key of each edge of a lattice's first cell. Those of other cells follow from it. */
function firstKeysOf(compute: Compute, { run }: CutCells, strides: Strides): Ids | undefined {
  if (run.kind !== 'lattice') return undefined;
  const { point } = cellAt(run, 0);
  const ids = Array.from({ length: 8 }, (_, corner) => point(corner));
  const keys = compute.allocate('int32', 128);
  const values = keys.write();
  for (const [a, from] of ids.entries())
    for (const [b, to] of ids.entries()) values[a | (b << 4)] = keyOf(strides, from, to);
  return keys;
}

/** Lists each edge's two ends, or in a lattice its key, whose bit it also sets. */
const listEdges = trustedWorklet(
  {
    cells: uniform<CountedCells>(),
    strides: uniform<Strides | undefined>(),
    firstKeys: 'gather',
    uses: 'scatter',
    words: 'scatter',
  },
  ({ cells, strides, firstKeys, uses, words }, item) => {
    prefetchCell(cells.run, cells.ids[item]);
    const { point } = cellAt(cells.run, cells.ids[item]);
    const [row, first] = [cells.rows[item], offsetIn(cells.counts, constant(ROW.edges), item)];
    const count = cells.table[row + constant(ROW.edges)];
    for (let at = 0; at < count; at++) {
      const edge = cells.table[row + constant(ROW.first) + at];
      const [from, to] = [point(edge & 15), point(edge >> 4)];
      if (strides) {
        const key = (uses[first + at] = firstKeys ? 8 * point(0) + firstKeys[edge] : keyOf(strides, from, to));
        if (bitAt(words, key) === 0) atomicOr(words, key >> 5, 1 << key);
      } else {
        uses[2 * (first + at)] = from;
        uses[2 * (first + at) + 1] = to;
      }
    }
  },
);

const listBlends = trustedWorklet(
  {
    strides: uniform<Strides | undefined>(),
    uses: 'gather',
    firsts: 'element',
    values: 'gather',
    level: uniform<Level | undefined>(),
    probe: uniform<Probe | undefined>(),
    from: 'element',
    to: 'element',
    weights: 'element',
  },
  ({ strides, uses, firsts, values, level, probe, from, to, weights }, vertex) => {
    const first = firsts[vertex];
    const [below, above] = strides ? endsOf(strides, first) : [uses[2 * first], uses[2 * first + 1]];
    from[vertex] = below;
    to[vertex] = above;
    const valueAt = (point: number) => (probe ? depthOfPoint(probe, point) : values[point]);
    weights[vertex] = level ? crossing(level, valueAt(below), valueAt(above)) : 0.5;
  },
);

/** Bits for all of a lattice's keys cost less than a hash table once there is an edge for every so many points. */
const POINTS_PER_EDGE = 48;

function stridesFor({ run }: CutCells, pointCount: number, edges: number): Strides | undefined {
  if (run.kind !== 'lattice' || 8 * pointCount > MAX_LENGTH || POINTS_PER_EDGE * edges < pointCount) return undefined;
  return [1, run.points.x, run.points.x * run.points.y];
}

async function distinctKeys(compute: Compute, ids: Ids, words: Ids): Promise<DistinctPairs> {
  const { indices, offsets } = await setBitsOf(compute, words);
  await compute.map(rankBits, ids.length, { words, offsets, ids });
  compute.drop(words, offsets);
  return { ids, firsts: indices };
}

export interface Vertices {
  readonly blend: Blend;
  /** For each group of cells, the vertex on each edge of each cell's row. */
  readonly onEdges: readonly Column<'int32'>[];
}

/** A value of a field with one number for each point, or of the depth that a probe gives. */
export type Isovalue = { readonly value: number } & (
  | { readonly values: Column; readonly probe?: undefined }
  | { readonly values?: undefined; readonly probe: Probe }
);

/** Without a value, each vertex is in the middle of its edge. */
export async function shareVertices(
  compute: Compute,
  groups: readonly CountedCells[],
  pointCount: number,
  field?: Isovalue,
): Promise<Vertices> {
  let count = 0;
  const spans = groups.map(({ counts }) => [count, (count += counts.totals[ROW.edges])]);
  const strides = stridesFor(groups[0], pointCount, count);
  const width = strides ? 1 : 2;
  const uses = compute.allocate('int32', width * count);
  const words = strides && compute.zeros('int32', wordsFor(8 * pointCount));
  for (const [at, cells] of groups.entries()) {
    const firstKeys = strides && firstKeysOf(compute, cells, strides);
    await compute.map(listEdges, cells.rows.length, {
      cells,
      strides,
      firstKeys,
      uses: uses.slice(width * spans[at][0]),
      words,
    });
  }
  const { ids, firsts } = await (words ? distinctKeys(compute, uses, words) : distinctPairs(compute, uses, pointCount));

  const { values, probe } = field ?? {};
  const blend = allocateBlend(compute, firsts.length, values ? floatTypeFor(values) : 'float32');
  const level = field && levelOf(values?.type ?? 'float32', field.value);
  await compute.map(listBlends, firsts.length, { strides, uses, firsts, values, probe, level, ...blend });
  compute.drop(firsts, words ? undefined : uses);
  return { blend, onEdges: spans.map(([start, end]) => ids.slice(start, end)) };
}

export const placeVertices = trustedWorklet(
  { coordinates: uniform<Coordinates>(), from: 'element', to: 'element', weights: 'element', points: 'element' },
  ({ coordinates, from, to, weights, points }, vertex) => {
    const [start, end] = [pointAt(coordinates, from[vertex]), pointAt(coordinates, to[vertex])];
    // Vertices that tie with a sample must land on it exactly.
    storeVec3(points, vertex, weights[vertex] === 1 ? end : mix(start, end, f32(weights[vertex])));
  },
);
