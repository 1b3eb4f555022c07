// Checks that fields fit their grid.
import { type Data, type Field, GHOST_FIELD, type Role, type TextField } from '../data.ts';
import { cellCountOf, type Grid, pointCountOf } from '../grids.ts';

export const UNNAMED = 'values';

export const isNumeric = (field: Field | TextField): field is Field => 'column' in field;

export const fitsRole = (role: Role, components: number): boolean =>
  ({ scalars: [components], vectors: [3], normals: [3], tensors: [6, 9], textureCoordinates: [1, 2, 3] })[
    role
  ].includes(components);

export function checkedData<G extends Grid>(grid: G, all: readonly (Field | TextField)[]): Data<G> {
  for (const field of all) checkField(grid, field);
  const fields = all.filter(isNumeric);
  const texts = all.filter((field): field is TextField => !isNumeric(field));
  return texts.length > 0 ? { grid, fields, texts } : { grid, fields };
}

function checkField(grid: Grid, field: Field | TextField): void {
  const { name, association, components } = field;
  const label = `The ${association} field '${name}'`;
  const { length } = isNumeric(field) ? field.column : field.values;
  if (!name) throw new TypeError(`A ${association} field has an empty name.`);
  if (!Number.isInteger(components) || components < 1)
    throw new RangeError(`${label} cannot have ${components} components.`);

  const counts = { point: pointCountOf(grid), cell: cellCountOf(grid), dataset: Math.ceil(length / components) };
  const count = counts[association];
  if (length !== count * components) {
    const items = `${count} ${association === 'dataset' ? 'tuple' : association}s${components > 1 ? ` of ${components} components` : ''}`;
    const other = association === 'point' ? 'cell' : 'point';
    let advice = '';
    if (length === counts[other] * components) advice = ` It would fit as ${other}Data.`;
    else if (length > 0 && length % count === 0) advice = ` It would fit as { values, components: ${length / count} }.`;
    throw new RangeError(`${label} has ${length} values, but ${items} need ${count * components}.${advice}`);
  }
  if (!isNumeric(field)) return;

  if (field.componentNames && field.componentNames.length !== components) {
    throw new RangeError(`${label} has ${components} components, but ${field.componentNames.length} component names.`);
  }
  if (field.role && !fitsRole(field.role, components)) {
    throw new RangeError(`${label} cannot be ${field.role} with ${components} components.`);
  }
  if (name === GHOST_FIELD && association !== 'dataset' && (field.column.type !== 'uint8' || components !== 1)) {
    throw new TypeError(`${label} holds VTK's ghost flags, so it must be uint8 with one component.`);
  }
}
