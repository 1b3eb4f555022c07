// Variables. One that holds a tuple or an object is a variable for each of its numbers.
import { isVector, type Type } from '../ir.ts';
import type { Builder } from './builder.ts';
import { convert, needOf, toVector } from './conversions.ts';
import { fromParts, partsOf } from './members.ts';
import { describe, isOperand, type Place, type Value } from './values.ts';

export const newPlace = (site: string): Place => ({ kind: 'place', site });

/** Records that the variable or array at `site` holds `value`, and gives its type. */
export function typeAt(b: Builder, site: string, value: Value, current?: Type): Type {
  const need = needOf(b, value, current);
  const joined = b.types.record(site, need);
  if (!joined) b.fail(`This held another kind of value before, and cannot now hold ${describe(value)}.`);
  if (joined === 'mixed') {
    b.types.conflict ??= b.locate(
      'This is given both signed and unsigned integers. Convert them with i32(x) or u32(x).',
    );
  }
  return b.types.assume(site, need);
}

/** `fresh` says that nothing reads the value that was there. */
export function assign(b: Builder, place: Place, value: Value, fresh = false): void {
  const { variable } = place;
  const isVectorValue = isOperand(value) && isVector(value.type);
  if (variable && isVector(variable.type)) value = toVector(b, value, variable.type);
  const found = place.parts && isVectorValue ? lanesAsParts(b, place, value) : partsOf(b, value);
  if (!found && !place.parts) {
    const type = typeAt(b, place.site, value, variable?.type);
    place.variable ??= b.variable(type);
    return b.emit({ kind: 'assign', target: place.variable, value: convert(b, value, place.variable.type), fresh });
  }
  if (found && !variable && !place.parts) {
    place.parts = new Map([...found.parts.keys()].map((key) => [key, newPlace(`${place.site}.${key}`)]));
    place.isTuple = found.isTuple;
  }
  if (
    !found ||
    found.parts.size !== place.parts?.size ||
    [...found.parts.keys()].some((key) => !place.parts!.has(key))
  ) {
    b.fail('This must have the same members as the value that was here before.');
  }
  for (const [key, part] of found.parts) assign(b, place.parts.get(key)!, part, fresh);
}

function lanesAsParts(b: Builder, place: Place, vector: Value): ReturnType<typeof partsOf> {
  const parts = new Map([...place.parts!.keys()].map((key, lane) => [key, b.lane(toVector(b, vector), lane)]));
  return { isTuple: !!place.isTuple, parts };
}

/** The present value, which later assignments leave alone. */
export function read(b: Builder, { variable, parts, isTuple }: Place): Value {
  if (variable) return b.define(variable.type, { op: 'copy', args: [variable] });
  if (!parts) b.fail('This variable has no value yet.');
  return fromParts(!!isTuple, new Map([...parts].map(([key, part]) => [key, read(b, part)])));
}
