import { checkedData, fitsRole, isNumeric, UNNAMED } from '../../data/build/fields.ts';
import type { Association, Data, Field, TextField } from '../../data/data.ts';
import type { Grid } from '../../data/grids.ts';

export type AnyField = Field | TextField;

export const allFieldsOf = ({ fields, texts = [] }: Data, association?: Association): AnyField[] =>
  [...fields, ...texts].filter((field) => field.association === (association ?? field.association));

/** Gives each field a name of its own, and each role to the first field that claims it and fits. */
export function dataFromFile<G extends Grid>(grid: G, fields: readonly AnyField[]): Data<G> {
  const taken = new Set<string>();
  const claim = (key: string): boolean => !taken.has(key) && !!taken.add(key);
  const distinct = fields.map((given) => {
    const field = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as AnyField;
    const wanted = field.name || UNNAMED;
    let name = wanted;
    for (let copy = 2; !claim(`name ${field.association} ${name}`); copy++) name = `${wanted} (${copy})`;
    if (!isNumeric(field)) return { ...field, name };
    const { role, ...rest } = field;
    return role && fitsRole(role, field.components) && claim(`${role} ${field.association}`)
      ? { ...field, name }
      : { ...rest, name };
  });
  return checkedData(grid, distinct);
}
