import type { Data, Field } from '../../data/data.ts';
import { chooseField, type FieldChoice, labelOf, withFields } from '../../data/fields.ts';
import { isStructured, type StructuredGrid } from '../../data/grids.ts';
import { metricOf } from '../../data/metric.ts';
import { floatTypeFor, scalarsOf } from '../../data/scalars.ts';
import { parameter } from '../../graph/parameters.ts';
import { blockFilter } from '../../graph/plugin.ts';
import { inParts } from '../blend.ts';
import { computingOn, nameParameter, refuseLabels } from '../choices.ts';
import { onStructured } from './structured.ts';
import { onMesh } from './unstructured.ts';

type Wanted = Record<'vorticity' | 'divergence' | 'qCriterion', boolean> & { field?: FieldChoice };

const needsVector = ({ vorticity, divergence, qCriterion }: Wanted): boolean => vorticity || divergence || qCriterion;

const chooseFor = (input: Data, wanted: Wanted) =>
  chooseField(input, wanted.field, { owner: 'gradient', shape: needsVector(wanted) ? 'vector' : undefined });

function perLength(units: string | undefined, length: string | undefined): string | undefined {
  if (!units || !length) return undefined;
  return /^(m\/s|m s-1|m s\*\*-1)$/.test(units) && length === 'm'
    ? '1/s'
    : `${/[/ ]/.test(units) ? `(${units})` : units}/${length}`;
}

/**
 * Adds the derivatives of a field as `Gradients`, in the order du/dx, du/dy, du/dz, dv/dx and so on. A vector can also
 * give `Vorticity`, `Divergence` and `Q-criterion`. On longitude and latitude they are per metre on the sphere.
 *
 * @example
 * const vortices = flow.gradient('velocity', { qCriterion: true, gradient: false }).contour(0.5, { field: 'Q-criterion' });
 */
export const gradient = blockFilter({
  name: 'gradient',
  doc: 'Adds the derivatives of a field, and for a vector its vorticity, divergence and Q-criterion.',
  positional: ['field'],
  parameters: {
    field: parameter.field('Default: the only field that fits, or the one that the file marks.', { optional: true }),
    gradient: parameter.boolean('Adds all the derivatives.', { default: true }),
    name: nameParameter('What to call them.', { default: 'Gradients' }),
    vorticity: parameter.boolean("Adds 'Vorticity'.", { default: false }),
    divergence: parameter.boolean("Adds 'Divergence'.", { default: false }),
    qCriterion: parameter.boolean("Adds 'Q-criterion', which is -tr(J²) / 2.", { default: false }),
  },
  reach: 'local',
  ghosts: 1,
  workload: (input, wanted) => computingOn(chooseFor(input, wanted).field, isStructured(input.grid) ? 3 : 200),

  async run(input, { compute, parameters: wanted }) {
    if (!wanted.gradient && !needsVector(wanted))
      throw new TypeError(
        "gradient has nothing to compute. Set 'gradient', 'vorticity', 'divergence' or 'qCriterion'.",
      );
    const chosen = chooseFor(input, wanted);
    refuseLabels(chosen.field, 'gradient');
    const column = await scalarsOf(compute, chosen);
    const components = chosen.component === undefined ? chosen.field.components : 1;
    const association = chosen.field.association as 'point' | 'cell';
    const [metric, type] = [metricOf(input), floatTypeFor(column)];
    const how = { association, metric, type, isVector: components === 2 || components === 3 };
    const differentiate = await (isStructured(input.grid)
      ? onStructured(compute, input as Data<StructuredGrid>, how)
      : onMesh(compute, input, how));

    const units = perLength(chosen.field.units, metric.units);
    const fieldFor = (isWanted: boolean, name: string, width: number, own = units): Field | undefined =>
      isWanted
        ? {
            name,
            association,
            components: width,
            units: own,
            column: compute.allocate(type, (width * column.length) / components),
          }
        : undefined;
    const all = fieldFor(wanted.gradient, wanted.name, 3 * components);
    const vorticity = fieldFor(wanted.vorticity, 'Vorticity', 3);
    const divergence = fieldFor(wanted.divergence, 'Divergence', 1);
    const qCriterion = fieldFor(wanted.qCriterion, 'Q-criterion', 1, units && `(${units})^2`);
    const derived = { vorticity: vorticity?.column, divergence: divergence?.column, qCriterion: qCriterion?.column };
    const fill = (values: Field['column'], width: number, result?: Field['column']) =>
      differentiate(values, width, { ...derived, gradient: result });
    await (all
      ? inParts(compute, { ...chosen.field, components, column }, all, fill, { most: 3 })
      : fill(column, components));

    const notes = [`Derivatives of ${labelOf(chosen)}${metric.sphere ? ', per metre on the sphere' : ''}.`];
    for (const [axis, scale] of metric.scales.entries()) {
      if (scale === 0 && isStructured(input.grid) && input.grid.dimensions[axis] > 1)
        notes.push(`${'xyz'[axis]} is not a length, so the derivatives are within each of its levels.`);
    }
    const made = [all, vorticity, divergence, qCriterion].filter((field) => field !== undefined);
    return { ...input, fields: withFields(input.fields, ...made), notes };
  },
});
