// Between a table and a cloud of points, with a row for each point.
import { vertexForEachPoint } from '../../data/build/cell-specs.ts';
import { polyGrid } from '../../data/build/cells.ts';
import { isNumeric } from '../../data/build/fields.ts';
import { type Data, type Field, GHOST_FIELD } from '../../data/data.ts';
import { pointsFrom } from '../../data/points.ts';
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import { allFieldsOf, type AnyField, dataFromFile } from '../assemble/fields.ts';
import type { Reading } from '../reading.ts';
import { copyStrided } from '../volume/strides.ts';

const vectorName = /^(points?_*|positions?|pos|xyz|coord(inate)?s)$/i;
const affix = '(points?|pos(ition)?|coord(inate)?s?)';
/** In order of preference. */
const spellings: ((axis: number) => string)[] = [
  (axis) => `${affix}[:_ ]${axis}`,
  (axis) => 'xyz'[axis],
  (axis) => `${affix}[:_. -]?${'xyz'[axis]}|${'xyz'[axis]}[:_. -]?${affix}`,
  (axis) => ['lon|long|lng|longitude|easting', 'lat|latitude|northing', 'z|alt|altitude|elevation|height|depth'][axis],
];

/** Which two or three of a table's names are its coordinates. A name may end with units in brackets. */
export function coordinatesAmong(names: readonly string[]): string[] | undefined {
  for (const spell of spellings) {
    const [x, y, z] = [0, 1, 2].map((axis) => {
      const pattern = new RegExp(`^[#/\\s]*(${spell(axis)})\\s*([[(].*[\\])])?\\s*$`, 'i');
      return names.find((name) => pattern.test(name));
    });
    if (x && y) return z ? [x, y, z] : [x, y];
  }
  return undefined;
}

/** One array from several of one length, which are used up. Missing components are zero. */
export function interleave(
  scope: Scope,
  parts: readonly Pick<Field, 'column' | 'components'>[],
  components: number,
): Column {
  const [first] = parts;
  if (first.components === components) return first.column;
  const count = first.column.length / first.components;
  const type = parts.every(({ column }) => column.type === first.column.type) ? first.column.type : 'float64';
  const joined = scope.zeros(type, count * components);
  let at = 0;
  for (const { column, components: width } of parts) {
    const values = column.type === type ? column.view() : Float64Array.from(column.view() as Float64Array, Number);
    copyStrided(values, [count, width], [width, 1], joined.write().subarray(at), [components, 1]);
    at += width;
  }
  scope.drop(...parts.map(({ column }) => column));
  return joined;
}

/** Joins `v:0`, `v:1` and so on, as ParaView writes the components of `v`. */
export function joinComponents(scope: Scope, fields: readonly AnyField[], separator: string): AnyField[] {
  const scalars = new Map(fields.filter(isNumeric).map((field) => [field.components === 1 && field.name, field]));
  const used = new Set<AnyField>();
  const joined = fields.map((field) => {
    const name = field.name.slice(0, -separator.length - 1);
    const parts: Field[] = [];
    for (let part; (part = scalars.get(name + separator + parts.length));) parts.push(part);
    if (parts[0] !== field || parts.length < 2) return field;
    for (const part of parts) used.add(part);
    return { ...field, name, components: parts.length, column: interleave(scope, parts, parts.length) };
  });
  return joined.filter((field) => !used.has(field));
}

export function dataFromTable({ scope, options }: Reading, columns: readonly AnyField[], fallback?: string[]): Data {
  const numeric = columns.filter(isNumeric).filter(({ association }) => association === 'point');
  const vector = numeric.find(
    ({ name, components }) => vectorName.test(name) && (components === 2 || components === 3),
  );
  const names =
    options.coordinates ?? (vector ? [vector.name] : coordinatesAmong(numeric.map(({ name }) => name))) ?? fallback;
  const axes = names?.flatMap((name) => numeric.find((field) => field.name === name) ?? []) ?? [];
  const rank = axes.reduce((sum, { components }) => sum + components, 0);
  if (axes.length !== names?.length || rank < 1 || rank > 3) {
    const choices = numeric.map(({ name }) => `'${name}'`).join(', ') || 'none';
    throw new Error(`Set 'coordinates' to the columns for x, y and z. The columns of numbers are: ${choices}.`);
  }
  const positions = interleave(scope, axes, 3);
  const gap = (positions.view() as Float64Array).findIndex((value) => !Number.isFinite(Number(value)));
  if (gap >= 0) throw new Error(`Data row ${Math.floor(gap / 3) + 1} has no ${'xyz'[gap % 3]} coordinate.`);
  const points = pointsFrom(scope, positions);
  const fields = columns.filter((field) => !axes.includes(field as Field));
  return dataFromFile(
    polyGrid(points, { vertices: vertexForEachPoint(scope, points.count) }),
    joinComponents(scope, fields, ':'),
  );
}

/** Refuses what a table of points would lose without a trace. */
export function checkTable(data: Data): void {
  if (data.grid.kind === 'multiblock')
    throw new Error('A table holds one grid, and this is a multiblock. Save its .merge().');
  const cellField = allFieldsOf(data, 'cell').find(({ name }) => name !== GHOST_FIELD);
  if (cellField) {
    throw new Error(
      `A table has a row for each point, and '${cellField.name}' is cell data. Convert it with .cellDataToPointData().`,
    );
  }
}
