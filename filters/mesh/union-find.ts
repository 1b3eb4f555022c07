'use worklets';
// Disjoint sets that all items join at once. A set's root is its least member, whatever the order of the unions.
import type { Compute } from '../device/compute.ts';
import type { Ids } from '../extract/lists.ts';
import { trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import { atomicClaim, i32 } from '../worklet/intrinsics.ts';

/** `gaps` holds how far back each member's parent is, and 0 for a root. The way there is halved. */
function rootOf(gaps: Values, member: number): number {
  let at = i32(member);
  for (let gap = gaps[at]; gap !== 0; gap = gaps[at]) {
    const further = gaps[at - gap];
    if (further !== 0) gaps[at] = gap + further;
    at -= gap + further;
  }
  return at;
}

function unite(gaps: Values, first: number, second: number): number {
  let [a, b] = [rootOf(gaps, first), rootOf(gaps, second)];
  while (a !== b) {
    [a, b] = [Math.min(a, b), Math.max(a, b)];
    const taken = atomicClaim(gaps, b, b - a);
    b = taken === 0 ? a : rootOf(gaps, b - taken);
  }
  return a;
}

/** What an item can do with the sets. */
export interface Sets {
  /** Gives the root of both, as far as it is known. */
  readonly unite: (a: number, b: number) => number;
  readonly parentOf: (member: number) => number;
}

type Link = (item: number, sets: Sets) => void;

const linkAll = trustedWorklet({ link: uniform<Link>(), gaps: 'scatter' }, ({ link, gaps }, item) => {
  link(item, { unite: (a, b) => unite(gaps, a, b), parentOf: (member) => member - gaps[member] });
});

const findRoots = trustedWorklet({ gaps: 'scatter', roots: 'element' }, ({ gaps, roots }, member) => {
  roots[member] = rootOf(gaps, member);
});

/** For each member, the least of its set, once each item of each pass has made its links. */
export async function rootsAfter(
  compute: Compute,
  members: number,
  ...passes: { items: number; link: Link }[]
): Promise<Ids> {
  const gaps = compute.zeros('int32', members);
  for (const { items, link } of passes) await compute.map(linkAll, items, { link, gaps });
  const roots = compute.allocate('int32', members);
  await compute.map(findRoots, members, { gaps, roots });
  compute.drop(gaps);
  return roots;
}
