// What a file holds, from its headers.
import { isNumeric } from '../data/build/fields.ts';
import type { Association, Data } from '../data/data.ts';
import { cellCountOf, type Grid, type ImageGrid, isStructured, pointCountOf, type Triple } from '../data/grids.ts';
import { Scope } from '../device/scope.ts';
import { parseParameters } from '../graph/parameters.ts';
import type { ElementType } from '../worklet/element-types.ts';
import { allFieldsOf } from './assemble/fields.ts';
import { type InspectOptions, type ReadOptions, readParameters } from './options.ts';
import { readPath } from './read.ts';

export interface FieldOutline {
  readonly name: string;
  readonly association: Association;
  readonly type: ElementType | 'string';
  readonly components: number;
  readonly units?: string;
}

export interface Outline
  extends
    Pick<Data, 'times' | 'time' | 'timeUnits' | 'calendar' | 'axisUnits' | 'frame' | 'notes'>,
    Partial<Pick<ImageGrid, 'origin' | 'spacing' | 'direction'>> {
  readonly kind: Grid['kind'];
  readonly dimensions?: Triple;
  readonly pointCount: number;
  readonly cellCount: number;
  /** The memory that the fields of one step take once they are read. */
  readonly fieldBytes: number;
  readonly fields: readonly FieldOutline[];
  /** Each of `times` in the file's calendar. */
  readonly dates?: readonly string[];
  readonly blocks?: readonly { readonly name: string; readonly outline?: Outline }[];
}

/** Lists the fields, size and times of what `read` would give with the same arguments, without reading the data. */
export async function inspect(path: string, options: InspectOptions = {}): Promise<Outline> {
  const given = parseParameters({ name: 'inspect', parameters: readParameters }, { ...options, path }) as ReadOptions;
  const scope = new Scope();
  try {
    const data = await readPath(path, { scope, options: given, outline: true });
    const times = data.times ?? (data.time === undefined ? undefined : [data.time]);
    const clock = times && data.timeUnits ? (await import('./cf/calendar.ts')).clockOf(data) : undefined;
    return { ...outlineOf(data), ...(clock && { dates: times?.map(clock.dateAt) }) };
  } finally {
    scope.release();
  }
}

const defined = <T extends object>(record: T): T =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined && value?.length !== 0)) as T;

function outlineOf(data: Data): Outline {
  const { grid, times, time, timeUnits, calendar, axisUnits, frame, notes } = data;
  const blocks =
    grid.kind === 'multiblock'
      ? grid.blocks.map(({ name, data: block }) => (block ? { name, outline: outlineOf(block) } : { name }))
      : undefined;
  const sizes = [
    ...data.fields.map(({ column }) => column.byteLength),
    ...(blocks?.map(({ outline }) => outline?.fieldBytes ?? 0) ?? []),
  ];
  const fields = allFieldsOf(data).map((field): FieldOutline => {
    const { name, association, components } = field;
    const content = isNumeric(field) ? { type: field.column.type, units: field.units } : { type: 'string' as const };
    return defined({ name, association, components, ...content });
  });
  return {
    kind: grid.kind,
    ...(isStructured(grid) && { dimensions: grid.dimensions }),
    ...(grid.kind === 'image' && { origin: grid.origin, spacing: grid.spacing, direction: grid.direction }),
    pointCount: pointCountOf(grid),
    cellCount: cellCountOf(grid),
    fieldBytes: sizes.reduce((sum, size) => sum + size, 0),
    fields,
    ...defined({ times, time, timeUnits, calendar, axisUnits, frame, notes, blocks }),
  };
}
