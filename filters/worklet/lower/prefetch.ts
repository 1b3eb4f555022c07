// A long worklet has few loads under way at once, so it waits for each cache miss in turn. The few statements that
// lead to its prefetches are run first, for a block of items, where many misses overlap.
import { type Definition, operandsOf, type Program } from '../ir.ts';
import { addressIn } from './arrays.ts';
import type { Builder } from './builder.ts';
import { convert } from './conversions.ts';
import { member } from './members.ts';
import { binary } from './operators.ts';
import { type Builtin, literal, UNDEFINED } from './values.ts';

/** Their indices wait in an item's scratch space. */
const MAX_PLACES = 16;

export const prefetch: Builtin['call'] = (b: Builder, [array, index]) => {
  if (b.checked) return UNDEFINED;
  const last = binary(b, 'max', binary(b, '-', member(b, array, 'length'), literal(1)), literal(0));
  const address = array.kind === 'array' && addressIn(b, array, binary(b, 'min', convert(b, index, 'u32'), last));
  if (!address || address.kind !== 'indexed' || b.prefetched.push(address) > MAX_PLACES)
    b.fail(`prefetch() takes a gather array, up to ${MAX_PLACES} times.`);
  return UNDEFINED;
};

export function warmUpOf(b: Builder): Program['warmUp'] {
  if (b.prefetched.length === 0) return undefined;
  const needed = new Set(b.prefetched.flatMap(({ index }) => (index.kind === 'local' ? index.id : [])));
  const definitions: Definition[] = [];
  for (const statement of [...b.program.prologue, ...b.program.body].reverse()) {
    if (statement.kind !== 'let' || statement.value.op === 'atomic' || !needed.delete(statement.target.id)) continue;
    definitions.unshift(statement);
    for (const operand of operandsOf(statement)) if (operand.kind === 'local') needed.add(operand.id);
  }
  if (needed.size > 0)
    b.fail('prefetch() must stand outside any branch or loop, with an index that no variable leads to.');
  return { definitions, places: b.prefetched };
}
