'use worklets';
// Integrals of a field, and of its square, over the cells of a dataset.
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { listOf } from '../locate/elements.ts';
import { constant } from '../worklet/intrinsics.ts';
import { type Domain, withPatch } from './domain.ts';
import { type Sums, totalsOf } from './totals.ts';

export interface Spread {
  readonly shift: number;
  readonly scale: number;
}

export interface Integrand {
  /** Undefined to measure the cells alone. */
  readonly values?: Column;
  readonly components: number;
  readonly onCells: boolean;
  /** With it, `(value - shift) * scale` and its square are integrated. */
  readonly spread?: Spread;
}

interface Source extends Integrand {
  readonly domain: Domain;
  /** Only cells of this rank add to the integrals. */
  readonly rank: number;
}

const RANKS = 4;

const terms: Sums<Source>['terms'] = ({ domain, rank, values, components, onCells, spread }, item, at, add, widen) => {
  const width = constant(components);
  const integrandAt = (id: number) => {
    const tuple = listOf(width, (k) => widen(values![width * id + k]));
    if (!spread) return tuple;
    const deviation = (tuple[0] - spread.shift) * spread.scale;
    return [deviation, deviation * deviation];
  };
  withPatch(domain, item, at, (patch) => {
    const counts = values !== undefined && patch.rank === constant(rank);
    let measure = widen(0);
    let parts = listOf(counts ? (spread ? 2 : width) : 0, () => widen(0));
    const include = (id: number, share: number) => {
      const integrand = integrandAt(id);
      parts = listOf(parts.length, (k) => parts[k] + share * integrand[k]);
    };
    patch.forEachShare((point, share) => {
      measure += share;
      if (counts && !onCells) include(point, share);
    });
    if (counts && onCells) include(Math.max(patch.cell, 0), measure);
    let isValid = counts && (!onCells || patch.cell >= 0);
    for (const part of parts) isValid &&= !isNaN(part);
    if (isNaN(measure)) return;
    const kept = listOf(parts.length, (k) => (isValid ? parts[k] : 0));
    add([...listOf(RANKS, (each) => (each === patch.rank ? measure : 0)), isValid ? measure : 0, ...kept]);
  });
};

export interface Moments {
  /** Of the cells of each rank: their number for vertices, then length, area and volume. */
  readonly measures: number[];
  /** The measure of the cells that the integrals cover. */
  readonly covered: number;
  readonly integrals: number[];
}

export async function momentsOf(
  compute: Compute,
  domain: Domain,
  rank: number,
  integrand: Integrand,
): Promise<Moments> {
  const width = RANKS + 1 + (integrand.spread ? 2 : integrand.components);
  const source = { ...integrand, domain, rank };
  const totals = await totalsOf(compute, { shape: domain.shape, width, source, terms });
  const [covered, ...integrals] = totals.slice(RANKS).map((total) => total * domain.unit ** rank);
  return { measures: totals.slice(0, RANKS).map((total, each) => total * domain.unit ** each), covered, integrals };
}

export const rankOf = (domains: readonly Domain[]): number =>
  Math.max(0, ...domains.map((domain) => (domain.kind === 'mesh' ? domain.mesh.rank : domain.rank)));
