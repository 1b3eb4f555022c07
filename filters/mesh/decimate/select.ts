'use worklets';
// Pass 2: cheap proposals that can all be carried out at once.
import type { Compute } from '../../device/compute.ts';
import { scramble } from '../../extract/equal-keys.ts';
import { type Ids, indicesWhere, inside, tabulate } from '../../extract/lists.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { type Fans, forEachCorner } from '../fans.ts';
import { isNeighbour, NO_PROPOSAL } from './propose.ts';

const [CHOSEN, OUT] = [-1, 0x7fffffff];
const CONTESTS = 3;

/** A point is chosen if it comes before all of its neighbours, and is out once one of them is chosen (Luby, 1986). */
const contest = trustedWorklet(
  { fans: uniform<Fans>(), before: 'gather', after: 'element' },
  ({ fans, before, after }, point) => {
    const own = before[point];
    after[point] = own;
    if (own === CHOSEN || own === OUT) return;
    let least = before[fans.rim[2 * fans.starts[point]]];
    forEachCorner(fans, point, (next) => (least = Math.min(least, before[next])));
    after[point] = least === CHOSEN ? OUT : own < least ? CHOSEN : own;
  },
);

export interface Proposals {
  readonly fans: Fans;
  readonly targets: Ids;
  readonly costs: Ids;
}

/** The points to remove, none of which costs more than `limit`. */
export async function select(
  compute: Compute,
  { fans, targets, costs }: Proposals,
  limit: number,
  round: number,
): Promise<Ids> {
  const count = costs.length;
  // Costs within a factor of four draw lots, since a smooth slope of them would have few winners.
  let before = await tabulate(compute, 'int32', [count], (point) => {
    const cost = inside(costs)[point];
    return cost > limit || cost === NO_PROPOSAL
      ? OUT
      : (cost & 0x7f000000) | (scramble(scramble(point) + round) & 0xfffffe);
  });
  let after = compute.allocate('int32', count);
  for (let pass = 0; pass < CONTESTS; pass++) {
    await compute.map(contest, count, { fans, before, after });
    [before, after] = [after, before];
  }
  const [states, target, around] = [inside(before), inside(targets), inside(fans)];
  // Two points that are not neighbours can still give one target the same new edge. The later one gives way.
  const chosen = await indicesWhere(compute, count, (point) => {
    if (states[point] !== CHOSEN) return false;
    let isFirst = true;
    forEachCorner(around, target[point], (rival) => {
      if (rival < point && states[rival] === CHOSEN && isNeighbour(around, point, target[rival])) isFirst = false;
    });
    return isFirst;
  });
  compute.drop(before, after);
  return chosen;
}
