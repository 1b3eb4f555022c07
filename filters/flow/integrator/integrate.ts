'use worklets';
// The integrator: one item moves one particle for a bounded number of steps.
import { type Body, trustedWorklet, uniform } from '../../worklet/define.ts';
import { clamp, constant, i32, real } from '../../worklet/intrinsics.ts';
import type { Vec3 } from '../../worklet/lanes.ts';
import type { Cursor } from '../sampler/cursor.ts';
import { cursorIn, type Flow } from '../sampler/flow.ts';
import { prefetchCell } from '../sampler/lattice-cursor.ts';
import { addScaled, dot, isFiniteVector, magnitude, multiply, subtract, vector } from '../sampler/precision.ts';
import { MOVING, particleAt, type ParticleRow, Reason, Word } from './particles.ts';
import { attempt, courseOf, lastPartWhere, type Scheme, type Step } from './step.ts';

export interface Stepping extends Scheme {
  /** The step in time, or with an adaptive method the longest. */
  readonly dt?: number;
  /** Without `dt`, how many cells a step crosses. */
  readonly cellsPerStep: number;
  /** The error that an adaptive step may have, in cells. */
  readonly tolerance: number;
  readonly steps: number;
  readonly time?: number;
  readonly length?: number;
  /** Undefined in a flow that changes, where a particle at rest may move again. */
  readonly terminalSpeed?: number;
}

/** A plane at whose crossings particles are recorded, where they otherwise are after each step. */
export interface Section {
  readonly origin: Vec3;
  readonly normal: Vec3;
  /** The distance at which the plane repeats, or 0. */
  readonly period: number;
  /** 1 counts crossings towards the normal, -1 those against it, and 0 both. */
  readonly side: number;
  readonly crossings: number;
}

/** A remainder of this part of a step joins the step before it. */
const SLIVER = 1e-3;

function heightOver({ origin, normal, period }: Section, cursor: Cursor): number {
  const height = dot(subtract(cursor.position(true), origin), normal);
  return period ? height - period * Math.floor(height / period + 0.5) : height;
}

function isCounted({ side, period }: Section, before: number, after: number): boolean {
  const crosses = (side >= 0 && before < 0 && after >= 0) || (side <= 0 && before > 0 && after <= 0);
  return crosses && (!period || Math.abs(after - before) < period / 2);
}

/** `active` lists the rows. Each item has `room` for so many rows of `trail`, and says how many it `recorded`. */
const SIGNATURE = {
  flow: uniform<Flow>(),
  stepping: uniform<Stepping>(),
  section: uniform<Section | undefined>(),
  words: 'scatter',
  stride: 'constant',
  active: 'element',
  budget: 'number',
  looksAhead: 'boolean',
  moving: 'element',
  trail: 'scatter',
  room: 'number',
  recorded: 'element',
} as const;

export const integrate = trustedWorklet(SIGNATURE, (args, item) => {
  const { flow, words, stride, active, looksAhead } = args;
  const particle = particleAt(flow, words, stride, active ? active[item] : item);
  if (looksAhead && flow.domain.kind === 'lattice') {
    const { columns, components } = flow.first;
    prefetchCell(flow.domain, columns[0], columns.length > 1 ? 1 : components, particle.place);
  }
  move(args, particle, item);
});

function move(args: Parameters<Body<typeof SIGNATURE>>[0], particle: ParticleRow, item: number): void {
  const { flow, stepping, section, budget, looksAhead, moving, trail, room, recorded } = args;
  const { dt, sign, tolerance, terminalSpeed } = stepping;
  const isAdaptive = stepping.method.error !== undefined;
  const isEven = dt !== undefined && !isAdaptive;
  if (moving) moving[item] = 0;
  if (recorded) recorded[item] = 0;
  if (particle.reason() !== MOVING && particle.reason() !== Reason.outOfTime) return;

  const cursor = cursorIn(flow);
  cursor.restore(particle.place);
  const [startTime, startSteps] = [particle.time(), particle.steps()];
  const lastStep = Math.min(startSteps + i32(budget), i32(stepping.steps));
  let [time, steps, reason, records] = [startTime, startSteps, i32(0), i32(0)];
  let proposed = isAdaptive ? particle.rest.real(constant(Word.size)) : real(0);
  let length = stepping.length === undefined ? real(0) : particle.rest.real(constant(Word.length));
  let crossings = section ? particle.rest.whole(constant(Word.crossings)) : i32(0);
  let height = section ? heightOver(section, cursor) : real(0);
  let velocity = cursor.velocity(time, vector(flow.wide, 0, 0, 0));

  function record(at: number): void {
    const row = particleAt(flow, trail, constant(flow.domain.words) + 2, item * room + records++);
    cursor.save(row.place);
    row.setProgress(at, section ? crossings : steps, MOVING);
  }

  /** Moves the particle to where the cursor probes, which is `part` of a step on. */
  function accept(step: Step, part: number, endTime: number): void {
    cursor.commit();
    steps++;
    time = endTime;
    if (stepping.length !== undefined) length += magnitude(step.mean) * step.size * part;
    if (!section) return trail ? record(time) : undefined;
    const before = height;
    height = heightOver(section, cursor);
    // A seed on the plane may be rounded to either side of it.
    if (!isCounted(section, before, height) || (steps === 1 && Math.abs(before) < SLIVER * Math.abs(height))) return;
    const lookBack = (back: number) =>
      cursor.probe(
        addScaled(multiply(courseOf(step, part), -part), courseOf(step, part - back), part - back),
        sign * step.size,
      );
    const back = lastPartWhere(lookBack, () => heightOver(section, cursor) * before <= 0, part);
    record(time - back * step.size);
    cursor.probe(step.mean, 0);
    if (++crossings >= section.crossings) reason = Reason.outOfSteps;
  }

  if (stepping.time !== undefined && time >= stepping.time) reason = Reason.outOfTime;
  if (trail && !section && steps === 0 && reason === MOVING) record(time);
  let step: Step = { first: velocity, mean: velocity, last: velocity, size: real(0), error: velocity };
  let isCut = false;
  while (reason === MOVING && steps < lastStep) {
    if (terminalSpeed !== undefined && dot(velocity, velocity) <= terminalSpeed * terminalSpeed) {
      reason = Reason.stagnation;
      break;
    }
    const longest = dt === undefined ? stepping.cellsPerStep / Math.max(cursor.pace(velocity), 1e-30) : real(dt);
    const wanted = isAdaptive && proposed > 0 ? Math.min(proposed, longest) : longest;
    const isLast = stepping.time !== undefined && stepping.time - time <= wanted * (1 + SLIVER);
    const ahead = wanted * real(lastStep - steps);
    if (looksAhead)
      cursor.lookAhead?.(
        velocity,
        sign * (stepping.time === undefined ? ahead : Math.min(ahead, stepping.time - time)),
      );
    step = attempt(cursor, stepping, velocity, time, isLast ? stepping.time! - time : wanted);

    if (isAdaptive) {
      const [excess, moved] = [cursor.pace(step.error) * (step.size / tolerance), cursor.pace(step.mean) * step.size];
      // A step that meets NaN is shortened too, so that the particle gets as near as it can.
      const growth = isFinite(excess) ? clamp(0.9 / Math.sqrt(Math.sqrt(excess + 1e-9)), 0.2, 4) : 0.25;
      const isTooLong = !isFinite(excess) || excess > 1 || (dt === undefined && moved > 4 * stepping.cellsPerStep);
      if (
        isTooLong &&
        step.size > 1e-4 * Math.min(longest, flow.second ? flow.second.duration : Infinity) &&
        isFiniteVector(velocity)
      ) {
        proposed = step.size * Math.min(growth, 0.7);
        cursor.probe(velocity, 0);
        continue;
      }
      if (!isLast) proposed = step.size * growth;
      // Near a sink the steps stop growing, and the particle would hover within the tolerance for ever.
      if (terminalSpeed !== undefined && !isLast && wanted < longest && growth < 2 && moved < 2 * tolerance)
        reason = Reason.stagnation;
    }

    isCut =
      !cursor.isInside() ||
      (stepping.length !== undefined && length + magnitude(step.mean) * step.size >= stepping.length);
    if (isCut) break;
    // Even steps are counted, and not added up, so that rounding does not drift.
    const endTime = isEven ? startTime + real(steps + 1 - startSteps) * dt : time + step.size;
    velocity = step.last;
    if (isLast) reason = Reason.outOfTime;
    accept(step, 1, isLast ? stepping.time! : endTime);
  }

  // Outside the loop, a GPU's threads do this together.
  if (isCut && !isFiniteVector(step.mean)) {
    cursor.probe(vector(flow.wide, 0, 0, 0), 0);
    reason = Reason.notANumber;
  } else if (isCut) {
    const allowed =
      stepping.length === undefined ? real(2) : (stepping.length - length) / (magnitude(step.mean) * step.size);
    const cut = step;
    const part = lastPartWhere(
      (at) => cursor.probe(courseOf(cut, at), sign * at * cut.size),
      () => cursor.isInside(),
      Math.min(allowed, 1),
    );
    reason = part >= Math.min(allowed, 1) && allowed < 1 + SLIVER ? Reason.outOfLength : Reason.outOfDomain;
    if (part > 1e-5) accept(cut, part, time + part * cut.size);
  }
  if (reason === MOVING && steps >= stepping.steps) reason = Reason.outOfSteps;

  cursor.save(particle.place);
  particle.setProgress(time, steps, reason);
  if (isAdaptive) particle.rest.setReal(constant(Word.size), proposed);
  if (stepping.length !== undefined) particle.rest.setReal(constant(Word.length), length);
  if (section) particle.rest.setWhole(constant(Word.crossings), crossings);
  if (moving) moving[item] = reason === MOVING ? 1 : 0;
  if (recorded) recorded[item] = records;
}
