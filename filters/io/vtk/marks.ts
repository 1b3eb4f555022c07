// What VTK's formats have no place for travels in a string array of the dataset, which VTK keeps and passes on.
import { isNumeric } from '../../data/build/fields.ts';
import { type Data, type Field, GHOST_FIELD } from '../../data/data.ts';
import type { Grid } from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';
import { allFieldsOf, type AnyField, dataFromFile } from '../assemble/fields.ts';
import type { Reading } from '../reading.ts';
import { readVolume, type Volume } from '../volume/volume.ts';

const MARKS = 'isoflux';
const TIME = 'TimeValue';

interface Marks extends Pick<Data, 'axisUnits' | 'frame' | 'timeUnits' | 'calendar'> {
  readonly version: 1;
  /** Each is `association:name`. */
  readonly categorical?: readonly string[];
}

const keyOf = ({ association, name }: AnyField): string => `${association}:${name}`;
const isDatasetField = (field: AnyField, name: string): boolean =>
  field.association === 'dataset' && field.name === name;

/** The units, frame and calendar that are set. */
export const aboutOf = ({ axisUnits, frame, timeUnits, calendar }: Partial<Data>): Partial<Data> =>
  Object.fromEntries(Object.entries({ axisUnits, frame, timeUnits, calendar }).filter(([, value]) => value));

/** The fields to write. */
export function markedFields(scope: Scope, data: Data): AnyField[] {
  const fields = allFieldsOf(data);
  const categorical = data.fields.filter((field) => field.categorical && field.name !== GHOST_FIELD).map(keyOf);
  if (categorical.length > 0 || Object.keys(aboutOf(data)).length > 0) {
    const marks: Marks = { version: 1, categorical, ...aboutOf(data) };
    fields.push({ name: MARKS, association: 'dataset', components: 1, values: [JSON.stringify(marks)] });
  }
  if (data.time !== undefined && !fields.some((field) => isDatasetField(field, TIME))) {
    fields.push({
      name: TIME,
      association: 'dataset',
      components: 1,
      column: scope.copyOf(Float64Array.of(data.time)),
    });
  }
  return fields;
}

function marksIn(field: AnyField): Marks | undefined {
  if (!isDatasetField(field, MARKS) || isNumeric(field) || !field.values[0]?.startsWith('{"version":'))
    return undefined;
  const marks = JSON.parse(field.values[0]) as Marks;
  const isStrings = (list: unknown = []): boolean =>
    Array.isArray(list) && list.every((item) => typeof item === 'string');
  const known =
    marks.version === 1 &&
    isStrings(marks.categorical) &&
    isStrings(marks.axisUnits) &&
    isStrings([marks.timeUnits ?? '', marks.calendar ?? '']) &&
    [undefined, 'LPS', 'RAS'].includes(marks.frame) &&
    (marks.axisUnits?.length ?? 3) === 3;
  return known ? marks : undefined;
}

/** Before VTK 6.3, ghosts had levels. Some programs store the flags in a wider type. */
function withGhostFlags(scope: Scope, field: Field): Field {
  const levels = field.name === 'vtkGhostLevels';
  if (!(levels || field.name === GHOST_FIELD) || field.association === 'dataset' || field.components !== 1)
    return field;
  const flags = { ...field, name: GHOST_FIELD, categorical: true };
  if (!levels && field.column.type === 'uint8') return flags;
  const values = Uint8Array.from(field.column.view() as Uint8Array, (value) => Number(levels ? value > 0 : value));
  return { ...flags, column: scope.copyOf(values) };
}

/** Like `readVolume`, for a file with marks. */
export async function readVtkVolume(reading: Reading, volume: Volume): Promise<Data> {
  const data = await readVolume(reading, { ...volume, ...aboutOf(volume.others?.map(marksIn).find(Boolean) ?? {}) });
  return { ...dataFromVtk(reading.scope, data.grid, allFieldsOf(data)), ...aboutOf(data) };
}

export function dataFromVtk(scope: Scope, grid: Grid, all: readonly AnyField[]): Data {
  const marks = all.map(marksIn).find(Boolean);
  const fields = all
    .filter((field) => !marksIn(field))
    .map((field) =>
      isNumeric(field)
        ? withGhostFlags(scope, marks?.categorical?.includes(keyOf(field)) ? { ...field, categorical: true } : field)
        : field,
    );
  const data = dataFromFile(grid, fields);
  const time = Number(data.fields.find((field) => isDatasetField(field, TIME))?.column.view()[0]);
  return { ...data, ...aboutOf(marks ?? {}), ...(Number.isFinite(time) && { time }) };
}
