'use worklets';
// The greatest stretch of a flow map, by central differences between the particles of a structured grid.
import { idAt, xyz } from '../data/coordinates.ts';
import type { Triple } from '../data/grids.ts';
import { EARTH_RADIUS, metricOf } from '../data/metric.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { type Inside, trustedWorklet, uniform } from '../worklet/define.ts';
import { atomicAdd, clamp, real } from '../worklet/intrinsics.ts';
import type { Vec3 } from '../worklet/lanes.ts';
import type { Ends } from './advect.ts';
import { Reason } from './integrator/particles.ts';
import { seedAt, type Seeds } from './integrator/release.ts';
import type { Snapshot } from './sampler/flow.ts';
import { addScaled, dot, magnitude, multiply, subtract, type Vector } from './sampler/precision.ts';
import { frameAt, type Sphere } from './sampler/sphere.ts';

interface Space {
  readonly wide: boolean;
  readonly size: Vec3;
  readonly sphere?: Sphere;
  /** The length of a unit of each axis. */
  readonly scales: Vec3;
  /** A shorter separation is rounding error. */
  readonly negligible: number;
}

function inSpace({ sphere, scales }: Inside<Space>, position: Vector): Vector {
  if (!sphere) return multiply(position, scales);
  const height = sphere.zPerMetre ? position.z / (sphere.zPerMetre * EARTH_RADIUS) : 0;
  return multiply(frameAt(sphere, position).up, 1 + height);
}

/** The separation of two particles at the start and at the end. */
interface Arm {
  readonly before: Vector;
  readonly after: Vector;
}

/** Without its parts along `others`, and scaled to unit length at the start. An arm with nothing left is zero. */
function orthonormal(arm: Arm, others: readonly Arm[], negligible: number): Arm {
  let { before, after } = arm;
  for (const other of others) {
    const along = -dot(before, other.before);
    [before, after] = [addScaled(before, other.before, along), addScaled(after, other.after, along)];
  }
  const length = magnitude(before);
  const scale = length > negligible + 1e-5 * magnitude(arm.before) ? 1 / length : 0;
  return { before: multiply(before, scale), after: multiply(after, scale) };
}

/** The largest eigenvalue of the matrix of the vectors' dot products. */
function largestSquare(a: Vector, b: Vector, c: Vector): number {
  const mean = (dot(a, a) + dot(b, b) + dot(c, c)) / 3;
  const [xx, yy, zz] = [dot(a, a) / mean - 1, dot(b, b) / mean - 1, dot(c, c) / mean - 1];
  const [xy, xz, yz] = [dot(a, b) / mean, dot(a, c) / mean, dot(b, c) / mean];
  const spread = Math.sqrt((xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz)) / 6) + 1e-12;
  const determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz);
  // The largest root of r^3 - 3r = target lies between 1 and 2, where the cubic rises.
  const target = determinant / spread ** 3;
  let [root, half] = [real(1.5), real(0.25)];
  for (let left = 40; left > 0; left--)
    [root, half] = [root + (root * (root * root - 3) < target ? half : -half), half / 2];
  return mean * (1 + spread * root);
}

const findRates = trustedWorklet(
  {
    space: uniform<Space>(),
    starts: uniform<Seeds>(),
    ends: uniform<Seeds>(),
    reasons: 'gather',
    keepsExits: 'boolean',
    time: 'number',
    rates: 'element',
    lost: 'scatter',
  },
  ({ space, starts, ends, reasons, keepsExits, time, rates, lost }, i, at) => {
    const { size, wide, negligible } = space;
    const arrived = (id: number) =>
      reasons[id] === Reason.outOfTime ||
      reasons[id] === Reason.stagnation ||
      (keepsExits && reasons[id] === Reason.outOfDomain);
    let isKnown = arrived(i);
    function armAlong(axis: keyof Vec3): Arm {
      const neighbour = (step: number) => idAt(size, { ...at, [axis]: clamp(at[axis] + step, 0, size[axis] - 1) });
      const [low, high] = [neighbour(-1), neighbour(1)];
      const between = (points: Inside<Seeds>) =>
        subtract(inSpace(space, seedAt(points, high, wide)), inSpace(space, seedAt(points, low, wide)));
      const before = between(starts);
      // Levels of pressure are no distance apart, and do not bear on each other.
      isKnown &&= magnitude(before) <= negligible || (arrived(low) && arrived(high));
      return { before, after: between(ends) };
    }
    const a = orthonormal(armAlong('x'), [], negligible);
    const b = orthonormal(armAlong('y'), [a], negligible);
    const c = orthonormal(armAlong('z'), [a, b], negligible);
    rates[i] = isKnown ? Math.log(largestSquare(a.after, b.after, c.after)) / (2 * time) : NaN;
    if (!isKnown) atomicAdd(lost, 0, 1);
  },
);

export async function stretchRatesOf(
  compute: Compute,
  { data, flow: { wide, sphere, domain } }: Snapshot,
  dimensions: Triple,
  starts: Seeds,
  { points, reasons }: Ends,
  { time, exits }: { time: number; exits: string },
): Promise<{ rates: Column; undefinedCount: number }> {
  const space = {
    wide,
    sphere,
    size: xyz(dimensions),
    scales: xyz(metricOf(data).scales),
    negligible: sphere ? 3e-7 : 0,
  };
  const shift = points.exact ? { x: -domain.origin[0], y: -domain.origin[1], z: -domain.origin[2] } : xyz([0, 0, 0]);
  const ends = { count: points.count, values: points.exact ?? points.offsets, scale: xyz([1, 1, 1]), shift };
  const [rates, lost] = [compute.allocate(wide ? 'float64' : 'float32', points.count), compute.zeros('int32', 1)];
  await compute.map(findRates, dimensions, {
    space,
    starts,
    ends,
    reasons,
    keepsExits: exits === 'stop',
    time,
    rates,
    lost,
  });
  return { rates, undefinedCount: (await lost.read())[0] };
}
