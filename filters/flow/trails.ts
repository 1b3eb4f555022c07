'use worklets';
// Gathers what particles record, round by round, and at the end puts each one's points together. Memory follows the
// points that are made, and not seeds times steps.
import type { Data, Field } from '../data/data.ts';
import type { Points } from '../data/grids.ts';
import { floatTypeFor } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { withFields } from '../data/fields.ts';
import type { Section } from './integrator/integrate.ts';
import type { Journey } from './integrator/journey.ts';
import { fieldsToSample, readOut, sampleAt, timeField } from './integrator/read-out.ts';
import { release, type Released, type Seeds } from './integrator/release.ts';
import { type Round, strideFor, travel } from './integrator/travel.ts';
import { concatenate } from '../device/primitives/copy.ts';

/** The points of one round. */
interface Piece {
  readonly owners: Column<'int32'>;
  /** Each one's number within its trail. */
  readonly ranks: Column<'int32'>;
  readonly columns: readonly (Column | undefined)[];
}

const listRecords = trustedWorklet(
  { starts: 'gather', active: 'gather', firstOwner: 'number', rows: 'scatter', owners: 'scatter', totals: 'scatter' },
  ({ starts, active, firstOwner, rows, owners, totals }, row, { x: record, y: item }) => {
    const count = starts[item + 1] - starts[item];
    if (record >= count) return;
    const owner = firstOwner + (active ? active[item] : item);
    rows[starts[item] + record] = row;
    owners[starts[item] + record] = owner;
    if (record === 0) totals[owner] += count;
  },
);

const dropShort = trustedWorklet({ totals: 'element', fewest: 'number' }, ({ totals, fewest }, i) => {
  totals[i] = totals[i] < fewest ? 0 : totals[i];
});

const placeTuples = trustedWorklet(
  { from: 'gather', owners: 'element', ranks: 'element', starts: 'gather', width: 'constant', to: 'scatter' },
  ({ from, owners, ranks, starts, width, to }, i) => {
    const at = starts[owners[i]] + ranks[i];
    if (at < starts[owners[i] + 1]) for (let k = 0; k < width; k++) to[width * at + k] = from[width * i + k];
  },
);

export interface Trails extends Pick<Released, 'count' | 'outside'> {
  readonly points: Points;
  readonly fields: Field[];
  /** Each point's trail: its seed's number, plus the number of seeds for each journey before its own. */
  readonly owners: Column<'int32'>;
  /** Each trail's first point, and then the end. */
  readonly starts: Column<'int32'>;
  readonly reasons: Column<'uint8'>;
}

export interface TrailOptions {
  readonly wrap: boolean;
  readonly section?: Section;
  /** Whether the input's fields are sampled. */
  readonly sampled: boolean;
}

/** The journeys are through the same grid. A trail of one step's points that has not moved is left out. */
export async function trailsOf(
  compute: Compute,
  journeys: readonly Journey[],
  seeds: Seeds,
  options: TrailOptions,
): Promise<Trails> {
  const { snapshot } = journeys[0];
  const { flow } = snapshot;
  const { wrap, section } = options;
  const fields = options.sampled ? fieldsToSample(snapshot.data as Data) : [];
  const starts = compute.zeros('int32', journeys.length * seeds.count + 1);
  const pieces: Piece[] = [];
  const reasons: Column<'uint8'>[] = [];
  let outside!: Column<'int32'>;

  for (const [index, journey] of journeys.entries()) {
    const { sign } = journey.stepping;
    async function onRound({ leg, trail, room, recorded, active }: Round): Promise<void> {
      const count = await scanTotal(compute, recorded);
      const [rows, owners] = [compute.allocate('int32', count), compute.allocate('int32', count)];
      await compute.map(listRecords, [room, recorded.length - 1], {
        starts: recorded,
        active,
        firstOwner: index * seeds.count,
        rows,
        owners,
        totals: starts,
      });
      const records = { ...trail, count, rows };
      const read = await readOut(compute, flow, records, { wrap, sign });
      const columns = [
        read.points.offsets,
        read.points.exact,
        read.times,
        owners,
        ...(await sampleAt(compute, leg, fields, records)),
      ];
      pieces.push({ owners, ranks: read.steps, columns });
      compute.drop(rows, read.reasons);
    }
    const particles = await release(compute, snapshot, seeds, { stride: strideFor(journey, section), sorted: false });
    await travel(compute, journey, particles, { section, onRound });
    reasons.push((await readOut(compute, flow, particles, { wrap, sign })).reasons);
    compute.drop(particles.words);
    outside = particles.outside;
  }

  await compute.map(dropShort, starts.length - 1, { totals: starts, fewest: section ? 1 : 2 });
  const count = await scanTotal(compute, starts);
  async function joined<C extends Column>(at: number, type: C['type'], components: number): Promise<C> {
    const whole = compute.allocate(type, components * count);
    const bitsOf = (column: Column) => (/32|64/.test(type) ? column.as('int32') : column);
    for (const { owners, ranks, columns } of count > 0 ? pieces : []) {
      const width = components * (type.endsWith('64') ? 2 : 1);
      await compute.map(placeTuples, owners.length, {
        from: bitsOf(columns[at]!),
        owners,
        ranks,
        starts,
        width,
        to: bitsOf(whole),
      });
      if (columns[at] !== owners) compute.drop(columns[at]);
    }
    return whole as C;
  }

  const offsets = await joined<Column<'float32'>>(0, 'float32', 3);
  const exact = flow.wide ? await joined<Column<'float64'>>(1, 'float64', 3) : undefined;
  const times = await joined(2, flow.wide ? 'float64' : 'float32', 1);
  const sampled: Field[] = [];
  for (const [at, field] of fields.entries()) {
    const type = field.categorical || field.association === 'cell' ? field.column.type : floatTypeFor(field.column);
    const role = field.association === 'point' && field.role !== 'normals' ? field.role : undefined;
    sampled.push({ ...field, association: 'point', role, column: await joined(4 + at, type, field.components) });
  }
  return {
    count: seeds.count,
    outside,
    points: { count, origin: flow.domain.origin, offsets, exact },
    fields: withFields(sampled, timeField(times)),
    owners: await joined<Column<'int32'>>(3, 'int32', 1),
    starts,
    reasons: await concatenate(compute, reasons),
  };
}
