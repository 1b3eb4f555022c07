'use worklets';
// Winds on longitude and latitude. Velocities are vectors in space, so that a pole is a place like any other, and the
// grid's own cursor is moved by the angles between the particle and the probe, so that a tiny step counts.
import { EARTH_RADIUS as RADIUS } from '../../data/metric.ts';
import type { Inside } from '../../worklet/define.ts';
import { real } from '../../worklet/intrinsics.ts';
import type { Vec3 } from '../../worklet/lanes.ts';
import type { Cursor } from './cursor.ts';
import { addScaled, dot, magnitude, multiply, type Vector, vector } from './precision.ts';

const RADIAN = 180 / Math.PI;

export interface Sphere {
  /** What positions count from. */
  readonly origin: Vec3;
  /** The least longitude, counted from there. */
  readonly west: number;
  /** The units of z in one metre, or 0 where particles stay on their level. */
  readonly zPerMetre: number;
}

export interface Frame {
  readonly east: Vector;
  readonly north: Vector;
  readonly up: Vector;
}

export function frameAt({ origin }: Inside<Sphere>, position: Vector): Frame {
  const wide = position.w !== undefined;
  const [longitude, latitude] = [(position.x + origin.x) / RADIAN, (position.y + origin.y) / RADIAN];
  const [sinX, cosX, sinY, cosY] = [Math.sin(longitude), Math.cos(longitude), Math.sin(latitude), Math.cos(latitude)];
  return {
    east: vector(wide, -sinX, cosX, 0),
    north: vector(wide, -sinY * cosX, -sinY * sinX, cosY),
    up: vector(wide, cosY * cosX, cosY * sinX, sinY),
  };
}

/** How longitude, latitude and z change with a displacement in space. No large terms cancel. */
function changeBy(sphere: Inside<Sphere>, { east, north, up }: Frame, metres: Vector): Vector {
  const [a, b, c] = [dot(metres, east) / RADIUS, dot(metres, north) / RADIUS, dot(metres, up) / RADIUS];
  const [sin, cos] = [up.z, north.z];
  // Seen along the Earth's axis, the probe is at (outward, a).
  const outward = (1 + c) * cos - b * sin;
  const fromAxis = Math.hypot(a, outward);
  const bulge = outward > 0 ? (a * a) / (fromAxis + outward) : fromAxis - outward;
  const squares = 2 * c + a * a + b * b + c * c;
  const angle = (y: number, x: number) => (y === 0 && x >= 0 ? real(0) : RADIAN * Math.atan2(y, x));
  return vector(
    metres.w !== undefined,
    angle(a, outward),
    angle(b - bulge * sin, 1 + c + bulge * cos),
    (sphere.zPerMetre * RADIUS * squares) / (1 + Math.sqrt(1 + squares)),
  );
}

export function sphereCursor(sphere: Inside<Sphere>, grid: Cursor, wide: boolean): Cursor {
  const zero = vector(wide, 0, 0, 0);
  let probed: Frame = { east: zero, north: zero, up: zero };
  let particle = probed;
  return {
    ...grid,
    lookAhead: undefined,
    place({ x, y, z }) {
      // The margin keeps a seed on the western wall from being sent around the globe.
      return grid.place(vector(wide, x - 360 * Math.floor((x - sphere.west + 1e-3) / 360), y, z));
    },
    probe(velocity, step) {
      grid.probe(changeBy(sphere, particle, multiply(velocity, step)), 1);
      probed = frameAt(sphere, grid.position(true));
    },
    velocity(time, otherwise) {
      const wind = grid.velocity(time, zero);
      const inSpace = addScaled(addScaled(multiply(probed.east, wind.x), probed.north, wind.y), probed.up, wind.z);
      return grid.isInside() ? inSpace : otherwise;
    },
    commit() {
      grid.commit();
      particle = probed;
    },
    pace(velocity) {
      // Cells that narrow towards a pole hold no more detail for it.
      const degrees = (magnitude(velocity) * RADIAN * Math.SQRT1_2) / RADIUS;
      return grid.pace(vector(wide, degrees, degrees, dot(velocity, probed.up) * sphere.zPerMetre));
    },
    restore(row) {
      grid.restore(row);
      particle = probed = frameAt(sphere, grid.position(true));
    },
  };
}
