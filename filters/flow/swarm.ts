'use worklets';
// Particles that move on frame by frame, for an animation. Between frames they are only positions on the host, so the
// field may change under them, and there is nothing to free.
import { intervalsOf } from '../data/bounds.ts';
import { xyz } from '../data/coordinates.ts';
import type { Data } from '../data/data.ts';
import { type Triple, triple } from '../data/grids.ts';
import { metricOf } from '../data/metric.ts';
import { type Progress, withDevice } from '../device/choose.ts';
import type { Compute } from '../device/compute.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { constant } from '../worklet/intrinsics.ts';
import type { Vec3 } from '../worklet/lanes.ts';
import { storeVec3 } from '../worklet/vectors.ts';
import { seedsFor, type SeedsValue } from './clouds.ts';
import { steadyJourney, workloadOf } from './integrator/journey.ts';
import { particleAt, Reason, Word } from './integrator/particles.ts';
import { release, seedAt, type Seeds } from './integrator/release.ts';
import { strideFor, travel } from './integrator/travel.ts';
import type { Options } from './options.ts';
import { jumpIn } from './polylines.ts';
import { cursorIn, type Flow, placesOf } from './sampler/flow.ts';
import { magnitude, subtract, vector } from './sampler/precision.ts';

const OWNER = 'particles';
/** A particle that needs more steps in one frame falls behind. */
const MOST_STEPS = 64;

const listSeeds = trustedWorklet(
  { seeds: uniform<Seeds>(), wide: 'boolean', positions: 'element' },
  ({ seeds, wide, positions }, i) => storeVec3(positions, i, seedAt(seeds, i % seeds.count, wide)),
);

const readState = trustedWorklet(
  {
    flow: uniform<Flow>(),
    words: 'gather',
    stride: 'constant',
    rows: 'element',
    shift: uniform<Vec3>(),
    hasMoved: 'boolean',
    positions: 'element',
    speeds: 'element',
  },
  ({ flow, words, stride, rows, shift, hasMoved, positions, speeds }, i) => {
    const particle = particleAt(flow, words, stride, rows ? rows[i] : i);
    const cursor = cursorIn(flow);
    cursor.restore(particle.place);
    storeVec3(positions, i, subtract(cursor.position(true), shift));
    const isAlive = particle.reason() === Reason.outOfTime || particle.reason() === Reason.outOfSteps;
    // The mean speed spares a second visit to the field.
    const speed = hasMoved
      ? particle.rest.real(constant(Word.length)) / particle.time()
      : magnitude(cursor.velocity(0, vector(flow.wide, 0, 0, 0)));
    speeds[i] = isAlive ? speed : NaN;
  },
);

export class Swarm {
  readonly count: number;
  /** What positions count from. */
  origin: Triple = [0, 0, 0];
  readonly positions: Float32Array;
  /** NaN for a particle that has stopped, or is outside. */
  readonly speeds: Float32Array;
  /** The length of the field's diagonal, as speeds measure it. */
  diagonal = 1;
  /** A particle that has moved further than this in one frame has crossed a periodic seam. 0 if there is none. */
  jump = 0;
  /** Of the speeds, where they are known. */
  units?: string;
  readonly #homes: Float32Array;

  constructor(count: number) {
    this.count = count;
    [this.positions, this.#homes, this.speeds] = [3, 3, 1].map((width) => new Float32Array(width * count));
  }

  /** Gives the particles the seeds in turn as their homes, and puts them there. */
  async settle(field: Data, given: SeedsValue, options: Options, progress: Progress): Promise<void> {
    await withDevice(undefined, progress, async (compute) => {
      const { snapshot } = await steadyJourney(compute, field, options, OWNER);
      const seeds = await seedsFor(compute, snapshot, given);
      if (seeds.count === 0) throw new RangeError(`${OWNER} has no seeds.`);
      const positions = compute.allocate('float32', 3 * this.count);
      await compute.map(listSeeds, this.count, { seeds, wide: snapshot.flow.wide, positions });
      this.#homes.set(await positions.read());
      this.positions.set(this.#homes);
      this.origin = snapshot.flow.domain.origin;
      const { scales } = metricOf(field);
      const lengths = intervalsOf(field.grid).map(
        ([low, high], axis) => (high - low) * (snapshot.flow.sphere ? scales[axis] : 1),
      );
      [this.diagonal, this.jump] = [Math.hypot(...lengths), jumpIn(snapshot.flow)];
      this.units = snapshot.flow.sphere ? 'm/s' : undefined;
    });
    await this.advance(field, 0, options, progress);
  }

  sendHome(particle: number): void {
    for (let at = 3 * particle; at < 3 * particle + 3; at++) this.positions[at] = this.#homes[at];
  }

  /** Moves the particles from the first of `span` up to its second. */
  advance(field: Data, time: number, given: Options, progress: Progress, span = [0, this.count]): Promise<void> {
    const options = {
      ...given,
      method: 'rk4' as const,
      cellsPerStep: 2,
      // No particle goes so far, but it makes each measure its path.
      length: 1e38,
      time: time || undefined,
      steps: time && MOST_STEPS,
    };
    const workload = workloadOf(field, { ...options, steps: 1 }, span[1] - span[0], OWNER);
    return withDevice(workload, progress, (compute) => this.#advance(compute, field, options, span));
  }

  async #advance(compute: Compute, field: Data, options: Options, [first, end]: number[]): Promise<void> {
    const count = end - first;
    const journey = await steadyJourney(compute, field, options, OWNER);
    const { flow } = journey.snapshot;
    const shift = xyz(triple((axis) => this.origin[axis] - flow.domain.origin[axis]));
    const seeds = {
      count,
      values: compute.copyOf(this.positions.subarray(3 * first, 3 * end)),
      scale: xyz([1, 1, 1]),
      shift,
    };
    const particles = await release(compute, journey.snapshot, seeds, { stride: strideFor(journey), sorted: true });
    await travel(compute, journey, particles);
    const state = { positions: compute.allocate('float32', 3 * count), speeds: compute.allocate('float32', count) };
    const { words, stride, rows } = particles;
    const hasMoved = options.time !== undefined;
    await compute.map(readState, count, {
      flow: hasMoved ? placesOf(flow) : flow,
      words,
      stride,
      rows,
      ...state,
      shift,
      hasMoved,
    });
    const [positions, speeds] = [await state.positions.read(), await state.speeds.read()];
    this.positions.set(positions, 3 * first);
    this.speeds.set(speeds, first);
  }
}
