// Copies the values of several pieces into the arrays of one dataset.
import { isNumeric } from '../../data/build/fields.ts';
import { type Data, type Field, GHOST_FIELD, type TextField } from '../../data/data.ts';
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import { isFloatType } from '../../worklet/element-types.ts';
import { allFieldsOf, type AnyField } from './fields.ts';

/** Where a piece's items go: `length` of them, from the piece's item `from` to the whole's item `to`. */
export interface Run {
  readonly piece: number;
  readonly from: number;
  readonly to: number;
  readonly length: number;
}

export interface Placement {
  readonly count: number;
  /** Later runs overwrite earlier ones. */
  readonly runs: readonly Run[];
}

const DUPLICATE = 1;

export const ghostFlagsOf = ({ fields }: Data, association: string): Uint8Array | undefined =>
  fields
    .find((field) => field.name === GHOST_FIELD && field.association === association)
    ?.column.as('uint8')
    .view();

/** The parts of a run that no other piece owns. */
export function* ownedRuns(run: Run, flags: Uint8Array | undefined): Generator<Run> {
  if (!flags) return yield run;
  for (let start = 0, end = 0; start < run.length; start = end + 1) {
    for (end = start; end < run.length && !(flags[run.from + end] & DUPLICATE);) end++;
    if (end > start) yield { piece: run.piece, from: run.from + start, to: run.to + start, length: end - start };
  }
}

/** A piece without the array gives NaN, or zero in integers. */
export function gatherColumn(
  scope: Scope,
  columns: readonly (Column | undefined)[],
  components: number,
  { count, runs }: Placement,
): Column {
  const types = new Set(columns.flatMap((column) => column?.type ?? []));
  const result = scope.allocate(types.size === 1 ? [...types][0] : 'float64', count * components);
  const values = result.write() as Float64Array;
  const sources = columns.map((column) => {
    const source = column?.view() as Float64Array | undefined;
    return source && column!.type !== result.type ? Float64Array.from(source, Number) : source;
  });
  for (const { piece, from, to, length } of runs) {
    const source = sources[piece]?.subarray(from * components, (from + length) * components);
    if (source) values.set(source, to * components);
    else values.fill(isFloatType(result.type) ? NaN : 0, to * components, (to + length) * components);
  }
  return result;
}

export function gatherFields(
  scope: Scope,
  pieces: readonly Data[],
  association: 'point' | 'cell',
  placement: Placement,
): AnyField[] {
  const lists = pieces.map((piece) => allFieldsOf(piece, association));
  const used = new Set(placement.runs.filter((run) => run.length > 0).map((run) => run.piece));
  return [...Map.groupBy(lists.flat(), (field) => field.name)].map(([name, [first]]) => {
    const parts = lists.map((fields, piece) => {
      const field = fields.find((candidate) => candidate.name === name);
      const fits = field
        ? field.components === first.components && isNumeric(field) === isNumeric(first)
        : name === GHOST_FIELD || !used.has(piece) || (isNumeric(first) && isFloatType(first.column.type));
      if (!fits)
        throw new Error(
          `The pieces disagree about the ${association} field '${name}': piece ${piece} ${field ? 'differs' : 'lacks it'}.`,
        );
      return field;
    });
    if (isNumeric(first)) {
      return {
        ...first,
        column: gatherColumn(
          scope,
          parts.map((part) => (part as Field | undefined)?.column),
          first.components,
          placement,
        ),
      };
    }
    const { components } = first;
    const values = Array.from({ length: placement.count * components }, () => '');
    for (const { piece, from, to, length } of placement.runs) {
      for (let at = 0; at < length * components; at++)
        values[to * components + at] = (parts[piece] as TextField).values[from * components + at];
    }
    return { ...first, values };
  });
}
