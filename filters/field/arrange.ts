// Choosing, renaming, marking and joining fields. None of these copies any values.
import { mapLeavesOf } from '../data/blocks.ts';
import { fitsRole } from '../data/build/fields.ts';
import { type Data, type Field, GHOST_FIELD, leavesOf, type TextField } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import { cellCountOf, pointCountOf, type SingleGrid, type Triple } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { parameter, parameterKind } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { isPlainData } from '../worklet/source.ts';
import { assertNames, inSeriesOf, namesParameter } from './choices.ts';
import { isSameGrid } from './same-grid.ts';

type Named = Field | TextField;

/** Changes a dataset and each of its blocks. */
async function everywhere(compute: Compute, input: Data, change: (data: Data) => Data): Promise<Data> {
  const result = await mapLeavesOf(compute, input, (_, leaf) => Promise.resolve(change(leaf)));
  return input.grid.kind === 'multiblock' ? change(result) : result;
}

const keeping = (compute: Compute, input: Data, isKept: (field: Named) => boolean): Promise<Data> =>
  everywhere(compute, input, (data) => ({
    ...data,
    fields: data.fields.filter(isKept),
    texts: data.texts?.filter(isKept),
  }));

const noWork = { reach: 'local', workload: () => undefined } as const;

/**
 * Keeps only some fields, so that later filters carry less. Ghost flags stay.
 *
 * @example
 * const lean = simulation.select(['pressure', 'velocity']);
 */
export const select = datasetFilter({
  name: 'select',
  doc: 'Keeps only some fields, so that later filters carry less. Ghost flags stay.',
  positional: ['fields'],
  parameters: { fields: namesParameter('The fields to keep.') },
  ...noWork,
  run(input, { compute, parameters: { fields } }) {
    assertNames(input, fields, 'select');
    return keeping(compute, input, ({ name }) => fields.includes(name) || name === GHOST_FIELD);
  },
});

/**
 * Removes fields.
 *
 * @example
 * const faceted = surface.drop('Normals');
 */
export const drop = datasetFilter({
  name: 'drop',
  doc: 'Removes fields.',
  positional: ['fields'],
  parameters: { fields: namesParameter('The fields to remove.') },
  ...noWork,
  run(input, { compute, parameters: { fields } }) {
    assertNames(input, fields, 'drop');
    return keeping(compute, input, ({ name }) => !fields.includes(name));
  },
});

const renamingParameter = parameterKind<Readonly<Record<string, string>>>(
  'names',
  "{ oldName: 'newName' }",
  (given) => {
    const isName = (name: unknown) => typeof name === 'string' && name !== '' && name !== GHOST_FIELD;
    return isPlainData(given) && !Array.isArray(given) && Object.values(given).every(isName)
      ? (given as Record<string, string>)
      : undefined;
  },
);

function assertDistinct({ fields, texts = [] }: Data, owner: string, advice: string): void {
  const all: Named[] = [...fields, ...texts];
  const twice = all.find((field, at) =>
    all.slice(0, at).some(({ name, association }) => name === field.name && association === field.association),
  );
  if (twice)
    throw new TypeError(`${owner} would give two ${twice.association} fields called '${twice.name}'. ${advice}`);
}

/**
 * Gives fields new names.
 *
 * @example
 * const named = volume.rename({ values: 'density' });
 */
export const rename = datasetFilter({
  name: 'rename',
  doc: 'Gives fields new names.',
  positional: ['names'],
  parameters: { names: renamingParameter('Each old name, with its new one.') },
  ...noWork,
  async run(input, { compute, parameters: { names } }) {
    assertNames(input, Object.keys(names), 'rename');
    const renamed = <F extends Named>(field: F): F =>
      Object.hasOwn(names, field.name) ? { ...field, name: names[field.name] } : field;
    const result = await everywhere(compute, input, (data) => ({
      ...data,
      fields: data.fields.map(renamed),
      texts: data.texts?.map(renamed),
    }));
    for (const data of [result, ...leavesOf(result)]) assertDistinct(data, 'rename', 'Remove one with .drop() first.');
    return result;
  },
});

const unitsParameter = parameterKind<Triple<string>>('names', 'three strings', (given) =>
  Array.isArray(given) && given.length === 3 && given.every((units) => typeof units === 'string')
    ? (given as unknown as Triple<string>)
    : undefined,
);

/**
 * Sets what is known about a field or about the axes. It converts nothing.
 *
 * @example
 * const labelled = volume.mark('tissue', { categorical: true });
 * const globe = grid.mark({ axisUnits: ['degrees_east', 'degrees_north', 'hPa'] });
 */
export const mark = datasetFilter({
  name: 'mark',
  doc: 'Sets what is known about a field or about the axes. It converts nothing.',
  positional: ['field'],
  parameters: {
    field: parameter.string("The field's name.", { optional: true }),
    units: parameter.string("The field's units.", { optional: true }),
    categorical: parameter.boolean('Whether it holds labels, which no filter blends.', { optional: true }),
    role: parameter.choice(
      'scalars',
      'vectors',
      'normals',
      'tensors',
      'textureCoordinates',
    )('Makes it the default of its kind.', { optional: true }),
    axisUnits: unitsParameter('The units of x, y and z.', { optional: true }),
  },
  ...noWork,
  run(input, { compute, parameters: { field: name, axisUnits, ...marks } }) {
    if ((name === undefined) !== (Object.keys(marks).length === 0) || (name ?? axisUnits) === undefined)
      throw new TypeError('Call it as mark(field, { units, categorical, role }), or as mark({ axisUnits }).');
    assertNames(input, name === undefined ? [] : [name], 'mark');
    return everywhere(compute, input, (data) => {
      const marked = data.fields.filter((field) => field.name === name).map((field) => ({ ...field, ...marks }));
      const misfit = marked.find(({ role, components }) => role && !fitsRole(role, components));
      if (misfit)
        throw new RangeError(`mark: '${name}' cannot be ${misfit.role} with ${misfit.components} components.`);
      const placeOf = (field: Field) =>
        data.fields.findIndex((old) => old.name === field.name && old.association === field.association);
      const fields = withFields(data.fields, ...marked).sort((a, b) => placeOf(a) - placeOf(b));
      return { ...data, fields, axisUnits: axisUnits ?? data.axisUnits };
    });
  },
});

const sizeOf = ({ grid }: Data<SingleGrid>): string =>
  `${grid.kind} with ${'dimensions' in grid ? grid.dimensions.join(' × ') : pointCountOf(grid)} points and ${cellCountOf(grid)} cells`;

/**
 * Adds the fields of another dataset on the same grid.
 *
 * @example
 * const change = before.join(after, { suffix: '2' }).calculate('change', ({ t, t2 }) => t2 - t);
 */
export const join = datasetFilter({
  name: 'join',
  doc: 'Adds the fields of another dataset on the same grid.',
  positional: ['other'],
  parameters: {
    other: parameter.dataset('A dataset with the same points and cells.'),
    suffix: parameter.string('Added to each of its names that is taken.', { optional: true }),
  },
  reach: 'whole',
  workload: () => undefined,
  async run(input, { compute, parameters: { other, suffix = '' } }) {
    const [own, others] = [leavesOf(input), leavesOf(other)];
    const advice = 'Interpolate one onto the other with .sample().';
    if (own.length !== others.length)
      throw new RangeError(`join needs the same blocks, not ${own.length} and ${others.length}. ${advice}`);
    for (const [at, leaf] of own.entries()) {
      const sizes = [leaf, others[at]].map(sizeOf);
      if (await isSameGrid(leaf.grid, others[at].grid)) continue;
      const how = sizes[0] === sizes[1] ? 'their points or cells differ' : `these are ${sizes.join(', and ')}`;
      throw new RangeError(`join needs one grid, and ${how}. ${advice}`);
    }
    const joined = await mapLeavesOf(compute, input, (_, leaf) =>
      Promise.resolve(joinFields(leaf, others.shift()!, suffix)),
    );
    for (const leaf of leavesOf(joined)) assertDistinct(leaf, 'join', "Give a 'suffix', or use .rename().");
    return inSeriesOf(input, other, joined);
  },
});

function joinFields(own: Data, other: Data, suffix: string): Data {
  const taken: Named[] = [...own.fields, ...(own.texts ?? [])];
  const isTaken = (field: Named) =>
    taken.some(({ name, association }) => name === field.name && association === field.association);
  const adopt = <F extends Named>(fields: readonly F[] = []): F[] =>
    fields
      .filter(
        (field) =>
          !isTaken(field) || (field.name !== GHOST_FIELD && (field.association !== 'dataset' || suffix !== '')),
      )
      .map((field) => (isTaken(field) ? { ...field, name: field.name + suffix } : field));
  const isOutranked = (field: Field) =>
    own.fields.some(({ role, association }) => role === field.role && association === field.association);
  const fields = adopt(other.fields).map((field) => (isOutranked(field) ? { ...field, role: undefined } : field));
  const texts = [...(own.texts ?? []), ...adopt(other.texts)];
  return { ...own, fields: [...own.fields, ...fields], texts: texts.length > 0 ? texts : undefined };
}
