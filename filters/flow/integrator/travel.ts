// Runs the integrator in rounds. Between them, particles that have stopped give up their lanes.
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { compact } from '../../device/primitives/compact.ts';
import { take } from '../../device/primitives/copy.ts';
import { integrate, type Section, type Stepping } from './integrate.ts';
import type { Journey, Leg } from './journey.ts';
import { allocateRows, type Particles, type Table, Word } from './particles.ts';

/** What one round has recorded. Item `i` has `recorded[i]` rows from row `i * room` on. */
export interface Round {
  readonly leg: Leg;
  readonly trail: Table;
  readonly room: number;
  /** With one more entry, for a scan. */
  readonly recorded: Column<'int32'>;
  /** Each item's particle, where that is not its own number. */
  readonly active?: Column<'int32'>;
}

export interface Recording {
  readonly section?: Section;
  /** The round's columns are freed afterwards. */
  onRound(round: Round): Promise<void>;
}

/** How many words a particle's row needs. */
export function strideFor({ snapshot, stepping }: Journey, section?: Section): number {
  const last = section
    ? Word.crossings
    : stepping.length
      ? Word.length
      : stepping.method.error
        ? Word.size
        : Word.status;
  return snapshot.flow.domain.words + last + 1;
}

/** Rounds are short enough for an interrupt to be met soon. */
const MOST_STEPS = { lattice: 512, mesh: 64 };
const FIRST_STEPS_ON_GPU = 128;
const FEW_PARTICLES = 256;
const FEWEST_STEPS = 32;
/** A larger field is mostly not in a core's caches. */
const CACHE_BYTES = 2 ** 24;
const TRAIL_ROWS = 2 ** 18;

const stepsNeeded = ({ steps, dt, time, method }: Stepping): number =>
  dt && time && !method.error ? Math.min(steps, Math.ceil(time / dt) + 1) : steps;

export async function travel(
  compute: Compute,
  journey: Journey,
  particles: Particles,
  recording?: Recording,
): Promise<void> {
  for await (const leg of journey.legs()) await travelLeg(compute, leg, particles, recording);
}

async function travelLeg(compute: Compute, leg: Leg, particles: Particles, recording?: Recording): Promise<void> {
  const { flow, stepping } = leg;
  const { words, stride } = particles;
  const section = recording?.section;
  const most = MOST_STEPS[flow.domain.kind];
  let wanted = Math.min(FIRST_STEPS_ON_GPU, most);
  const fieldBytes = flow.first.columns.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const looksAhead = compute.deviceName === 'workers' && fieldBytes > CACHE_BYTES;
  let active: Column<'int32'> | undefined;
  for (let [count, left] = [particles.count, stepsNeeded(stepping)]; count > 0;) {
    // A core takes a few particles further, since each round has its own cost.
    const longest = compute.deviceName === 'workers' ? most * Math.max(Math.floor(FEW_PARTICLES / count), 1) : wanted;
    const budget = Math.min(longest, left, recording ? Math.max(Math.floor(TRAIL_ROWS / count), 4) : Infinity);
    left -= budget;
    const moving = left > 0 ? compute.allocate('int32', count) : undefined;
    const room = budget + 1;
    const trail = recording && allocateRows(compute, flow, flow.domain.words + 2, count * room);
    const recorded = recording && compute.allocate('int32', count + 1);
    await compute.map(integrate, count, {
      flow,
      stepping,
      section,
      words,
      stride,
      active,
      budget,
      looksAhead,
      moving,
      trail: trail?.words,
      room,
      recorded,
    });
    await recording?.onRound({ leg, trail: trail!, room, recorded: recorded!, active });
    compute.drop(trail?.words, recorded);
    if (!moving) break;

    const survivors = await compact(compute, moving);
    const survived = survivors.length / count;
    wanted = survived > 0.9 ? Math.min(2 * wanted, most) : survived < 0.6 ? Math.max(wanted / 2, FEWEST_STEPS) : wanted;
    const next = active ? await take(compute, active, survivors) : survivors;
    compute.drop(moving, active, active && survivors);
    [active, count] = [next, next.length];
  }
  compute.drop(active);
}
