// Which field a filter works on, and fields on a result.
import { type Association, type Data, type Field, GHOST_FIELD } from './data.ts';

/** A field's name, or what else tells it apart. `component` is an index, a component's name, or `'magnitude'`. */
export type FieldChoice =
  | string
  | { readonly name?: string; readonly association?: 'point' | 'cell'; readonly component?: number | string };

export interface ChosenField {
  readonly field: Field;
  /** Undefined where the field is used whole. */
  readonly component?: number | 'magnitude';
}

export interface Needs {
  /** The filter, for errors. */
  readonly owner: string;
  /** A scalar may be one component of a field, or its magnitude. A vector has two or three components. Default: any. */
  readonly shape?: 'scalar' | 'vector';
  /** Default: either, with point fields first. */
  readonly association?: 'point' | 'cell';
}

const conversionTo = { point: '.cellDataToPointData()', cell: '.pointDataToCellData()' };

const describe = ({ name, association, components }: Field): string =>
  `'${name}' (${association}${components > 1 ? `, ${components} components` : ''})`;

const listed = (fields: readonly Field[]): string => fields.map(describe).join(', ') || 'none';

const isGridField = ({ association }: { association: Association }): boolean => association !== 'dataset';

export function chooseField({ fields: all }: Data, choice: FieldChoice | undefined, needs: Needs): ChosenField {
  const { name, association, component } =
    typeof choice === 'string' ? ({ name: choice } as Exclude<FieldChoice, string>) : (choice ?? {});
  const { owner, shape } = needs;
  const fields = all.filter(isGridField);
  const fits = ({ components }: Field) =>
    component !== undefined
      ? components > 1
      : shape === 'scalar'
        ? components === 1
        : !shape || components === 2 || components === 3;

  let candidates = fields.filter((field) => (association ?? field.association) === field.association);
  candidates = candidates.filter((field) =>
    name === undefined ? field.name !== GHOST_FIELD && fits(field) : field.name === name,
  );
  if (candidates.length === 0) {
    const wanted = name === undefined ? `${shape ?? ''} field` : `field '${name}'`;
    const advice =
      name === undefined && shape === 'scalar' && fields.length > 0
        ? " Choose a component with field: { name, component: 'magnitude' }."
        : '';
    throw new TypeError(
      `${owner} found no ${`${association ?? ''} ${wanted.trim()}`.trim()}. The fields are: ${listed(fields)}.${advice}`,
    );
  }
  const prefer = (test: (field: Field) => boolean) => candidates.some(test) && (candidates = candidates.filter(test));
  prefer((field) => field.association === needs.association);
  prefer(({ role }) => role === (shape === 'vector' || component !== undefined ? 'vectors' : 'scalars'));
  if (candidates.every((field) => field.name === candidates[0].name)) prefer((field) => field.association === 'point');
  prefer(({ role }) => role !== 'normals' && role !== 'textureCoordinates');
  if (candidates.length > 1) throw new TypeError(`${owner} needs 'field': one of ${listed(candidates)}.`);

  const [field] = candidates;
  if (needs.association && field.association !== needs.association) {
    throw new TypeError(
      `${owner} needs ${needs.association} data, and '${field.name}' is ${field.association} data. Convert it with ${conversionTo[needs.association]}.`,
    );
  }
  if (component !== undefined && shape !== 'vector') return { field, component: componentOf(field, component, owner) };
  if (component === undefined && fits(field)) return { field };
  throw new TypeError(
    shape === 'scalar'
      ? `${owner} needs one value per ${field.association}, and '${field.name}' has ${field.components}. Choose with field: { name: '${field.name}', component: 'magnitude' }, or a component's index.`
      : `${owner} needs a whole vector field, not ${component === undefined ? '' : 'a component of '}${describe(field)}. The fields are: ${listed(fields)}.`,
  );
}

function componentOf(
  { name, components, componentNames }: Field,
  component: number | string,
  owner: string,
): ChosenField['component'] {
  if (component === 'magnitude') return component;
  const names = componentNames ?? ['x', 'y', 'z'].slice(0, components <= 3 ? components : 0);
  const index = typeof component === 'string' ? names.indexOf(component) : component;
  if (index >= 0 && index < components) return components > 1 ? index : undefined;
  const choices = [`0 to ${components - 1}`, ...[...names, 'magnitude'].map((word) => `'${word}'`)];
  throw new RangeError(`${owner}: '${name}' has no component ${component}. Choose from ${choices.join(', ')}.`);
}

/** As a summary names it. */
export const labelOf = ({ field, component }: ChosenField): string =>
  component === undefined
    ? `'${field.name}'`
    : `${component === 'magnitude' ? 'the magnitude' : `component ${component}`} of '${field.name}'`;

/** `fields` with `added`, which replace those of the same name and association, and take over their roles. */
export function withFields(fields: readonly Field[], ...added: Field[]): Field[] {
  const rivals = (field: Field) => added.filter(({ association }) => association === field.association);
  const kept = fields.filter((field) => !rivals(field).some(({ name }) => name === field.name));
  return [
    ...kept.map((field) =>
      field.role && rivals(field).some(({ role }) => role === field.role) ? { ...field, role: undefined } : field,
    ),
    ...added,
  ];
}

export const fieldsOn = ({ fields }: Data, association: Association): Field[] =>
  fields.filter((field) => field.association === association);
