'use worklets';
// Pass 4: the edge that each vertex lies on.
import { idAt } from '../../data/coordinates.ts';
import { withoutLowest } from '../../device/primitives/compact.ts';
import { expand, type Expansion } from '../../device/primitives/expand.ts';
import { type Inside, type Position, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { i32, popCount, trailingZeros } from '../../worklet/intrinsics.ts';
import { crossing, type Level } from '../crossing.ts';
import { inDataset, type Lattice } from './lattice.ts';
import { type BitGrid, cutEdges, wordAt } from './words.ts';

/** An edge is its first point's x and y, and then z with the axis in the two lowest bits. */
export const listEdges = trustedWorklet(
  { grid: uniform<BitGrid>(), vertices: uniform<Expansion>(), edges: 'scatter' },
  ({ grid, vertices, edges }, item) => {
    expand(vertices, item, (id, skipped, first, end) => {
      const word = wordAt(grid, id);
      const [alongX, alongY, alongZ] = cutEdges(grid, word);
      const [startOfY, startOfZ] = [popCount(alongX), popCount(alongX) + popCount(alongY)];
      let bits = skipped < startOfY ? alongX : skipped < startOfZ ? alongY : alongZ;
      bits = withoutLowest(bits, skipped - (skipped < startOfY ? 0 : skipped < startOfZ ? startOfY : startOfZ));
      for (let vertex = first; vertex < end; vertex++) {
        const rank = vertex - first + skipped;
        const axis = i32(rank >= startOfY) + i32(rank >= startOfZ);
        const fresh = axis === 1 ? alongY : alongZ;
        bits = bits === 0 ? fresh : bits;
        edges[3 * vertex] = 32 * word.x + trailingZeros(bits);
        edges[3 * vertex + 1] = word.y;
        edges[3 * vertex + 2] = 4 * word.z + axis;
        bits &= bits - 1;
      }
    });
  },
);

export interface CutEdge {
  /** The dataset's indices. On a cap they are the same point. */
  readonly from: Position;
  readonly to: Position;
  readonly fromValue: number;
  readonly toValue: number;
  readonly weight: number;
  /** In the bit grid: the first point, and 1 along the edge's axis. */
  readonly start: Position;
  readonly step: Position;
}

export function edgeOf(
  lattice: Inside<Lattice>,
  edges: Readonly<Values>,
  vertex: number,
  values: Readonly<Values>,
  level: Level,
): CutEdge {
  const { size } = lattice.coordinates;
  const packed = edges[3 * vertex + 2];
  const start = { x: edges[3 * vertex], y: edges[3 * vertex + 1], z: packed >> 2 };
  const step = { x: i32((packed & 3) === 0), y: packed & 1, z: (packed >> 1) & 1 };
  const from = inDataset(lattice, size, start);
  const to = inDataset(lattice, size, { x: start.x + step.x, y: start.y + step.y, z: start.z + step.z });
  const [fromValue, toValue] = [values[idAt(size, from)], values[idAt(size, to)]];
  return { from, to, fromValue, toValue, weight: crossing(level, fromValue, toValue), start, step };
}

/** For carrying other fields. */
export const listBlends = trustedWorklet(
  {
    lattice: uniform<Lattice>(),
    level: uniform<Level>(),
    values: 'gather',
    edges: 'element',
    from: 'element',
    to: 'element',
    weights: 'element',
  },
  ({ lattice, level, values, edges, from, to, weights }, vertex) => {
    const edge = edgeOf(lattice, edges, vertex, values, level);
    from[vertex] = idAt(lattice.coordinates.size, edge.from);
    to[vertex] = idAt(lattice.coordinates.size, edge.to);
    weights[vertex] = edge.weight;
  },
);
