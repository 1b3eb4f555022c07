'use worklets';
// A place in an image or a rectilinear grid is a cell and a fraction of it, so a tiny step counts at any index.
// The cursor holds the cell's velocity as a polynomial, and reads memory only when a probe enters another cell.
import { idAt, indexOf } from '../../data/coordinates.ts';
import { lastAtMost } from '../../device/primitives/search.ts';
import type { Inside, Position, Values } from '../../worklet/define.ts';
import { clamp, floatBits, i32, prefetch, real, u32 } from '../../worklet/intrinsics.ts';
import { type Cursor, inTime, type Row, type Velocities, type Velocity, velocityAt } from './cursor.ts';
import type { Axis, Lattice } from './lattice.ts';
import {
  absolute,
  add,
  addScaled,
  combine,
  divide,
  isFiniteVector,
  lifted,
  magnitude,
  mapLanes,
  maximum,
  minimum,
  multiply,
  subtract,
  type Vector,
  vector,
} from './precision.ts';

/** In cells. Further on, a straight line misses too much of the path. */
const LOOK_AHEAD = 6;

/** The factors of 1, x, y, xy, z, xz, yz and xyz. */
type Polynomial = readonly Vector[];

function fit(corner: (index: number) => Vector): Polynomial {
  const edge = (low: Vector, high: Vector) => [low, subtract(high, low)];
  const face = ([a, b]: Polynomial, [c, d]: Polynomial) => [a, b, subtract(c, a), subtract(d, b)];
  const [a, b, c, d] = face(edge(corner(0), corner(1)), edge(corner(2), corner(3)));
  const [e, f, g, h] = face(edge(corner(4), corner(5)), edge(corner(6), corner(7)));
  return [a, b, c, d, subtract(e, a), subtract(f, b), subtract(g, c), subtract(h, d)];
}

function evaluate([a, b, c, d, e, f, g, h]: Polynomial, { x, y, z }: Vector): Vector {
  const near = addScaled(addScaled(a, b, x), addScaled(c, d, x), y);
  return addScaled(near, addScaled(addScaled(e, f, x), addScaled(g, h, x), y), z);
}

/** As unsigned bits, both NaN and negative numbers are above 1. */
const isWithinCell = ({ x, y, z }: Vector): boolean =>
  Math.max(u32(floatBits(x)), u32(floatBits(y)), u32(floatBits(z))) <= 0x3f800000;

/** Rounds lanes of less than 2^22. Added to 1.5 * 2^23, a float32 has them as its low bits, which beats converting. */
function indexIn(cell: Vector): Position {
  if (cell.w !== undefined)
    return { x: i32(Math.round(cell.x)), y: i32(Math.round(cell.y)), z: i32(Math.round(cell.z)) };
  const { x, y, z } = add(cell, 0xc00000);
  return { x: floatBits(x) - 0x4b400000, y: floatBits(y) - 0x4b400000, z: floatBits(z) - 0x4b400000 };
}

/** The ids of a cell's points, with x varying fastest. */
function cornersOf(grid: Inside<Lattice>, index: Position): (corner: number) => number {
  const { size } = grid;
  const first = idAt(size, index);
  const strideOf = (axis: Axis, stride: number) =>
    grid.periodic[axis] && index[axis] === size[axis] - 1 ? (1 - size[axis]) * stride : grid.mobile[axis] * stride;
  const [x, y, z] = [strideOf('x', 1), strideOf('y', size.x), strideOf('z', size.x * size.y)];
  return (corner) => first + (corner & 4 ? z : 0) + (corner & 2 ? y : 0) + (corner & 1 ? x : 0);
}

function storedCellAt({ storedCells }: Inside<Lattice>, index: Position): number {
  const along = (axis: Axis) => Math.min(index[axis], storedCells[axis] - 1);
  return idAt(storedCells, { x: along('x'), y: along('y'), z: along('z') });
}

/** Goes from a cell of a rectilinear axis to the one that is `distance` from its start. */
function walk(grid: Inside<Lattice>, axis: Axis, from: number, distance: number) {
  const [edges, periodic, last] = [grid.edges![axis], grid.periodic[axis], grid.cells[axis] - 1];
  let [index, laps, moved] = [i32(from), 0, real(0)];
  const width = () => edges[index + 1] - edges[index];
  // Beyond this, adding a cell's width might change nothing.
  const target = clamp(distance, -1e6 * width(), 1e6 * width());
  while (target - moved > width() && (periodic || index < last)) {
    moved += width();
    laps += +(index === last);
    index = index === last ? 0 : index + 1;
  }
  while (target - moved < 0 && (periodic || index > 0)) {
    laps -= +(index === 0);
    index = index === 0 ? last : index - 1;
    moved -= width();
  }
  return { index, laps, moved };
}

/** Says that a field with `width` values for each point will be read in the cell where a particle rests. */
export function prefetchCell(grid: Inside<Lattice>, values: Values, width: number, row: Row): void {
  const pointAt = cornersOf(grid, indexOf(grid.cells, row.whole(3)));
  for (let corner = 0; corner < 8; corner++) prefetch(values, width * pointAt(corner) + (corner & 1) * (width - 1));
}

export function latticeCursor(grid: Inside<Lattice>, velocities: Inside<Velocities>): Cursor {
  const { wide, first, second } = velocities;
  const { edges } = grid;
  const isPeriodic = grid.periodic.x || grid.periodic.y || grid.periodic.z;
  const canHide = grid.skipped !== undefined;
  const zero = vector(wide, 0, 0, 0);
  const none = [zero, zero, zero, zero, zero, zero, zero, zero];
  let [cell, laps, widths] = [zero, zero, vector(wide, 1, 1, 1)];
  /** The particle and the probe, as fractions of `cell`. The particle may be in another. */
  let [particle, probed] = [zero, zero];
  /** Within one cell, steps add up from `anchor`, where they are not rounded to the precision of a fraction near 1. */
  let [anchor, toParticle, toProbe] = [zero, zero, zero];
  let [inside, hidden] = [true, false];
  let [now, later]: Polynomial[] = [none, none];

  /** How many more cells may be entered before it is time to read ahead, and the bits of what was read. */
  let [readAhead, touched] = [real(0), i32(0)];

  function inCells(velocity: Vector, step: number): Vector {
    if (!grid.scale) {
      const coordinates = multiply(combine(grid.inverse, velocity), grid.mobile);
      return multiply(coordinates, step);
    }
    const scale = multiply(lifted(wide, grid.scale), step);
    return multiply(velocity, edges ? divide(scale, widths) : scale);
  }

  /** Also where a lane is NaN. */
  const bounded = (index: Vector) => minimum(maximum(zero, index), subtract(lifted(wide, grid.cells), 1));

  function enterCell(): void {
    const index = indexIn(cell);
    const pointAt = cornersOf(grid, index);
    const fitted = (velocity: Inside<Velocity>) => fit((corner) => velocityAt(velocity, pointAt(corner), wide));
    now = fitted(first);
    if (second) later = fitted(second);
    if (grid.skipped) hidden = grid.skipped[storedCellAt(grid, index)] !== 0;
    if (edges) widths = mapLanes(zero, (_, axis) => edges[axis][index[axis] + 1] - edges[axis][index[axis]]);
  }

  /** Enters the cell that holds the probe, or the nearest one. */
  function follow(): void {
    readAhead--;
    if (edges) {
      const before = widths;
      const distance = multiply(probed, before);
      const along = (axis: Axis) => walk(grid, axis, cell[axis], distance[axis]);
      const walks = { x: along('x'), y: along('y'), z: along('z') };
      const moved = mapLanes(zero, (_, axis) => walks[axis].moved);
      cell = mapLanes(zero, (_, axis) => walks[axis].index);
      laps = mapLanes(laps, (count, axis) => count + walks[axis].laps);
      enterCell();
      particle = divide(subtract(multiply(particle, before), moved), widths);
      probed = divide(subtract(distance, moved), widths);
      return;
    }
    const wanted = add(
      cell,
      mapLanes(probed, (lane) => Math.floor(lane)),
    );
    const turns = mapLanes(wanted, (index, axis) =>
      grid.periodic[axis] ? Math.floor((index + 0.5) / grid.cells[axis]) : 0,
    );
    const lapped = multiply(turns, grid.cells);
    const next = bounded(isPeriodic ? subtract(wanted, lapped) : wanted);
    const shift = subtract(isPeriodic ? add(next, lapped) : next, cell);
    [cell, laps, particle, probed] = [next, add(laps, turns), subtract(particle, shift), subtract(probed, shift)];
    enterCell();
  }

  /** For a probe beyond the nearest cell: one that is within `slack` of the walls is put between them. */
  function meetWalls(slack: Vector): void {
    const between = minimum(maximum(probed, grid.low), grid.high);
    const excess = absolute(subtract(probed, between));
    const fits = (axis: Axis) => excess[axis] === 0 || excess[axis] <= slack[axis];
    inside = fits('x') && fits('y') && fits('z');
    probed = inside ? between : minimum(maximum(probed, -1), 2);
  }

  function seek(slack: () => Vector): void {
    inside = true;
    if (isWithinCell(probed)) return;
    inside = isFiniteVector(probed);
    if (inside) {
      follow();
      if (!isWithinCell(probed)) meetWalls(slack());
      [anchor, toParticle, toProbe] = [particle, zero, subtract(probed, particle)];
    }
  }

  return {
    place(position) {
      const given = combine(grid.inverse, subtract(position, grid.corner));
      const coordinates = mapLanes(given, (value, axis) => value - (edges ? edges[axis][0] : 0));
      const isOnPlane = (axis: Axis) => grid.mobile[axis] === 1 || Math.abs(coordinates[axis]) <= grid.tolerance[axis];
      const laneAt = (value: number, axis: Axis) =>
        edges ? Math.max(lastAtMost(edges[axis], value, 0, grid.cells[axis]), 0) : 0;
      cell = mapLanes(given, laneAt);
      enterCell();
      const distance = mapLanes(given, (value, axis) => value - (edges ? edges[axis][i32(cell[axis])] : 0));
      probed = multiply(divide(distance, widths), grid.mobile);
      seek(() => divide(lifted(wide, grid.tolerance), widths));
      return inside && !hidden && isOnPlane('x') && isOnPlane('y') && isOnPlane('z');
    },

    probe(velocity, step) {
      const move = inCells(velocity, step);
      [probed, toProbe] = [add(particle, move), add(toParticle, move)];
      seek(() => {
        const nearby = add(add(absolute(now[0]), absolute(now[1])), add(absolute(now[2]), absolute(now[4])));
        return add(zero, magnitude(inCells(nearby, step * grid.leak)));
      });
    },

    velocity(time, otherwise) {
      const found = inTime(velocities, time, (isSecond) => evaluate(isSecond ? later : now, probed));
      return canHide && hidden ? otherwise : found;
    },

    isInside: () => (canHide ? inside && !hidden : inside),
    commit() {
      [particle, toParticle] = [add(anchor, toProbe), toProbe];
    },

    position(wrapped) {
      const within = edges
        ? mapLanes(multiply(probed, widths), (distance, axis) => edges[axis][i32(cell[axis])] + distance)
        : add(cell, probed);
      const coordinates = isPeriodic && !wrapped ? addScaled(within, laps, grid.lap) : within;
      return add(combine(grid.steps, coordinates), grid.corner);
    },

    lookAhead(velocity, step) {
      if (readAhead > 0) return;
      const course = inCells(velocity, step);
      const { x, y, z } = absolute(course);
      const reach = Math.max(x, y, z, 1e-20);
      const stride = multiply(course, 1 / reach);
      let spot = add(cell, subtract(probed, 0.5));
      for (let left = Math.min(reach, LOOK_AHEAD); left > 0; left--) {
        spot = addScaled(spot, stride, Math.min(left, 1));
        const pointAt = cornersOf(grid, indexIn(bounded(spot)));
        for (let corner = 0; corner < 8; corner++) {
          for (const field of second ? [first, second] : [first]) {
            // An edge along x may lie across two cache lines.
            touched |= floatBits(velocityAt(field, pointAt(corner), wide)[corner & 1 ? 'z' : 'x']);
          }
        }
      }
      readAhead = (0.7 * LOOK_AHEAD * (x + y + z)) / reach;
    },

    pace: (velocity) => magnitude(inCells(velocity, 1)),

    forEachCorner(visit) {
      const pointAt = cornersOf(grid, indexIn(cell));
      const share = (isHigh: number, fraction: number) => (isHigh ? fraction : 1 - fraction);
      for (let corner = 0; corner < 8; corner++) {
        visit(pointAt(corner), share(corner & 1, probed.x) * share(corner & 2, probed.y) * share(corner & 4, probed.z));
      }
    },

    cell: () => storedCellAt(grid, indexIn(cell)),

    save(row) {
      // This store is overwritten. It keeps the reads ahead from being optimised away.
      row.setWhole(3, touched);
      row.setVector(0, probed);
      row.setWhole(3, idAt(grid.cells, indexIn(cell)));
      if (isPeriodic) row.setVector(4, laps);
    },

    restore(row) {
      anchor = particle = probed = row.vector(0);
      cell = lifted(wide, indexOf(grid.cells, row.whole(3)));
      if (isPeriodic) laps = row.vector(4);
      enterCell();
    },
  };
}
