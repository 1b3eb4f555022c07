'use worklets';
// Fields made from the components of others.
import type { Data, Field } from '../data/data.ts';
import { type ChosenField, chooseField, type FieldChoice, withFields } from '../data/fields.ts';
import { floatTypeFor, scalarsOf } from '../data/scalars.ts';
import type { Compute } from '../device/compute.ts';
import { parameter, parameterKind } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { trustedWorklet } from '../worklet/define.ts';
import { storeTuple } from '../worklet/tuples.ts';
import { computingOn, nameParameter, namesParameter } from './choices.ts';

const field = parameter.field('Default: the only field with several components, or the vectors that the file marks.', {
  optional: true,
});

const choosePart = (input: Data, choice: FieldChoice | undefined, component: number | string, owner: string) =>
  chooseField(input, { ...(typeof choice === 'string' ? { name: choice } : choice), component }, { owner });

/** The result is marked as the scalars, so that the next filter takes it. */
async function withPart(
  compute: Compute,
  input: Data,
  chosen: ChosenField,
  suffix: string,
  name?: string,
): Promise<Data> {
  const { association, units, categorical } = chosen.field;
  const made: Field = {
    name: name ?? `${chosen.field.name}_${suffix}`,
    association,
    components: 1,
    column: await scalarsOf(compute, chosen),
    units,
    categorical: chosen.component === 'magnitude' ? undefined : categorical,
    role: 'scalars',
  };
  return { ...input, fields: withFields(input.fields, made) };
}

const componentParameter = parameterKind<number | string>('component', "a component's index or name", (given) =>
  typeof given === 'string' || Number.isInteger(given) ? (given as number | string) : undefined,
);

/**
 * Adds one component of a field as a field of its own.
 *
 * @example
 * const updraught = wind.component('z').contour(2);
 */
export const component = blockFilter({
  name: 'component',
  doc: 'Adds one component of a field as a field of its own.',
  positional: ['component'],
  parameters: {
    component: componentParameter("An index, 'x', 'y', 'z', or a name from the file."),
    field,
    name: nameParameter("Default: the field's name and the component, as in 'velocity_x'.", { optional: true }),
  },
  reach: 'local',
  workload: (input, given) => computingOn(choosePart(input, given.field, given.component, 'component').field, 0.5),
  run: (input, { compute, parameters: given }) =>
    withPart(
      compute,
      input,
      choosePart(input, given.field, given.component, 'component'),
      `${given.component}`,
      given.name,
    ),
});

/**
 * Adds the magnitude of a field.
 *
 * @example
 * const jet = wind.magnitude('velocity', { name: 'speed' }).contour(40);
 */
export const magnitude = blockFilter({
  name: 'magnitude',
  doc: 'Adds the magnitude of a field.',
  positional: ['field'],
  parameters: { field, name: nameParameter("Default: as in 'velocity_magnitude'.", { optional: true }) },
  reach: 'local',
  workload: (input, given) => computingOn(choosePart(input, given.field, 'magnitude', 'magnitude').field, 1),
  run: (input, { compute, parameters: given }) =>
    withPart(compute, input, choosePart(input, given.field, 'magnitude', 'magnitude'), 'magnitude', given.name),
});

const interleave = trustedWorklet(
  { u: 'element', v: 'element', w: 'element', result: 'element' },
  ({ u, v, w, result }, i) => {
    storeTuple(result, i, [u[i], v[i], w ? w[i] : 0]);
  },
);

function scalarsNamed(input: Data, names: readonly string[]): Field[] {
  if (names.length < 2 || names.length > 3)
    throw new RangeError(`vector: 'fields' must be two or three names, not ${names.length}.`);
  const needs = { owner: 'vector', shape: 'scalar' } as const;
  const association = chooseField(input, names[0], needs).field.association as 'point' | 'cell';
  return names.map((name) => chooseField(input, name, { ...needs, association }).field);
}

/**
 * Adds a vector field made of two or three scalar fields. With two, its z is 0.
 *
 * @example
 * const wind = weather.vector(['u', 'v'], { name: 'wind' });
 */
export const vector = blockFilter({
  name: 'vector',
  doc: 'Adds a vector field made of two or three scalar fields.',
  positional: ['fields'],
  parameters: {
    fields: namesParameter('Its x, y and perhaps z.'),
    name: nameParameter('The new field.', { default: 'vectors' }),
  },
  reach: 'local',
  workload(input, { fields }) {
    const columns = scalarsNamed(input, fields).map(({ column }) => column);
    return { columns, nanoseconds: 2 * columns[0].length };
  },
  async run(input, { compute, parameters: { fields, name } }) {
    const parts = scalarsNamed(input, fields);
    const [u, v, w] = parts.map(({ column }) => column);
    const types = parts.map(({ column }) => floatTypeFor(column));
    const result = compute.allocate(types.includes('float64') ? 'float64' : 'float32', 3 * u.length);
    await compute.map(interleave, u.length, { u, v, w, result });
    const [{ association, units }] = parts;
    const shared = parts.every((part) => part.units === units) ? units : undefined;
    const made: Field = { name, association, components: 3, column: result, units: shared, role: 'vectors' };
    return { ...input, fields: withFields(input.fields, made) };
  },
});
