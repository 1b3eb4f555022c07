import { type Data, type Field } from '../../data/data.ts';
import { allFieldsOf } from './fields.ts';

/** The point or cell field for a format that holds only one. */
export function oneField(data: Data, chosen: string | undefined): Field {
  if (data.grid.kind === 'multiblock') throw new Error('The format holds one array, and this is a multiblock.');
  const all = allFieldsOf(data).filter(({ association }) => association !== 'dataset');
  const name = chosen ?? (all.length === 1 ? all[0].name : undefined);
  const field = data.fields.find((candidate) => candidate.name === name && candidate.association !== 'dataset');
  if (field) return field;
  if (all.length === 0) throw new Error('The format holds one point or cell field, and this dataset has none.');
  throw new Error(
    `The format holds one array of numbers. Set 'field' to one of: ${all.map((one) => one.name).join(', ')}.`,
  );
}
