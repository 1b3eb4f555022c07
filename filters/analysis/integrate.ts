import { type Field, leavesOf } from '../data/data.ts';
import { cellCountOf } from '../data/grids.ts';
import { metricOf } from '../data/metric.ts';
import { NARROW, partOf } from '../field/blend.ts';
import { assertNames, blendable, carrying, labelledFields, namesParameter } from '../field/choices.ts';
import { analysis } from '../graph/analysis.ts';
import { type Domain, domainOf } from './domain.ts';
import { momentsOf, rankOf } from './moments.ts';

export interface Integrals {
  /** Of the lines, of the surface cells and of the solid cells. */
  length: number;
  area: number;
  volume: number;
  /** Of a length, where the axes have units. */
  units?: string;
  /** Of each field over the cells of the highest dimension: a number, or one for each component. */
  integrals: Record<string, number | number[]>;
  /** The part of those cells, by measure, where each field is not NaN. */
  coverage: Record<string, number>;
}

interface Sum {
  covered: number;
  readonly integrals: number[];
}

/**
 * Length, area and volume, and the integral of each field.
 *
 * @example
 * const { volume, integrals } = await ocean.integrate('salinity');
 */
export const integrate = analysis({
  name: 'integrate',
  doc: 'Length, area and volume, and the integral of each field.',
  positional: ['fields'],
  parameters: { fields: namesParameter('Default: every field that is not categorical.', { optional: true }) },
  workload(input, { fields: names }) {
    const fields = leavesOf(input).flatMap((leaf) => blendable(leaf, names));
    return carrying(fields, 15 * Math.max(fields.length, 1) * cellCountOf(input.grid));
  },

  async run(input, { compute, parameters: { fields: names } }): Promise<Integrals> {
    assertNames(input, names, 'integrate');
    const leaves = leavesOf(input).map((leaf) => ({ ...leaf, axisUnits: leaf.axisUnits ?? input.axisUnits }));
    const domains: Domain[] = [];
    for (const leaf of leaves) domains.push(await domainOf(compute, leaf, 'integrate'));
    const rank = rankOf(domains.filter((_, at) => cellCountOf(leaves[at].grid) > 0));
    const sums = new Map<string, Sum>();

    async function addField(domain: Domain, label: string, field: Field): Promise<number[]> {
      const sum = sums.getOrInsertComputed(label, () => ({ covered: 0, integrals: [] }));
      const parts = [];
      for (let first = 0; first < field.components; first += NARROW) {
        const components = Math.min(NARROW, field.components - first);
        const values = await partOf(compute, field, first, components);
        parts.push(
          await momentsOf(compute, domain, rank, { values, components, onCells: field.association === 'cell' }),
        );
      }
      parts.flatMap((part) => part.integrals).forEach((own, k) => (sum.integrals[k] = (sum.integrals[k] ?? 0) + own));
      sum.covered += Math.min(...parts.map(({ covered }) => covered));
      return parts[0].measures;
    }

    const measures = [0, 0, 0, 0];
    for (const [at, domain] of domains.entries()) {
      let own: number[] | undefined;
      for (const [label, field] of labelledFields(blendable(leaves[at], names)))
        own = await addField(domain, label, field);
      own ??= (await momentsOf(compute, domain, rank, { components: 0, onCells: false })).measures;
      own.forEach((measure, each) => (measures[each] += measure));
    }

    const [, length, area, volume] = measures;
    const { units } = metricOf(leaves[0] ?? input);
    const each = <T>(pick: (sum: Sum) => T) => Object.fromEntries([...sums].map(([label, sum]) => [label, pick(sum)]));
    return {
      length,
      area,
      volume,
      ...(units && { units }),
      integrals: each(({ integrals }) => (integrals.length > 1 ? integrals : integrals[0])),
      coverage: each(({ covered }) => covered && covered / measures[rank]),
    };
  },
});
