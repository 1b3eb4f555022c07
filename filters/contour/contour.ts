import type { Field } from '../data/data.ts';
import { type ChosenField, chooseField, labelOf } from '../data/fields.ts';
import { cellCountOf, isStructured, pointCountOf } from '../data/grids.ts';
import { floatTypeFor, rangeOf } from '../data/scalars.ts';
import type { Compute } from '../device/compute.ts';
import { withoutSeams } from '../extract/weld.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { type Cut, needsOf, surfaceOf } from './cut.ts';
import { cutsAt, METHODS, onSimpleCells } from './methods.ts';
import { withMeanNormals } from './normals.ts';

const NEEDS = { owner: 'contour', shape: 'scalar', association: 'point' } as const;

/**
 * The surface where a point field equals a value, or on a 2D grid the lines.
 *
 * @example
 * const skin = await head.contour(500);
 * const shells = await volume.contour([1, 2, 3], { field: { name: 'velocity', component: 'magnitude' } });
 */
export const contour = blockFilter({
  name: 'contour',
  doc: 'The surface where a point field equals a value, or on a 2D grid the lines.',
  positional: ['value'],
  parameters: {
    value: parameter.numbers('The value, or several. A point that equals it counts as above.'),
    field: parameter.field('The point field. Default: the only scalar one, or the one that the file marks.', {
      optional: true,
    }),
    normals: parameter.boolean("Adds 'Normals', which point towards lower values.", { default: true }),
    cap: parameter.boolean("Closes the surface at the grid's walls, around what is above the value.", {
      default: false,
    }),
    method: parameter.choice(...METHODS)(
      "Default: 'flying-edges' on a structured grid, and otherwise 'marching-cubes'.",
      { optional: true },
    ),
  },
  reach: 'local',
  ghosts: 1,

  workload: (input, { field, value }) => ({
    columns: [chooseField(input, field, NEEDS).field.column],
    nanoseconds: value.length * (isStructured(input.grid) ? pointCountOf(input.grid) : 10 * cellCountOf(input.grid)),
    parts: value.length,
  }),

  async run(given, { compute, parameters: { value: levels, field, normals, cap, method } }) {
    const { input, chosen, values } = await onSimpleCells(
      compute,
      cap ? await withoutSeams(compute, given) : given,
      field,
      NEEDS,
    );
    // Interpolating the field itself would only give the value back, except on a cap.
    const isConstant = chosen.component === undefined && !chosen.field.categorical && !cap;
    const rest = isConstant ? { ...input, fields: input.fields.filter((other) => other !== chosen.field) } : input;

    const cuts: Cut[][] = [];
    for (const value of levels)
      cuts.push(await cutsAt(compute, input, { values, value, normals, cap, ...needsOf(rest) }, method));
    const bare = await surfaceOf(compute, rest, cuts.flat());
    const surface = normals && !cuts[0][0]?.normals ? await withMeanNormals(compute, bare) : bare;
    const notes = [`Contour of ${labelOf(chosen)} at ${levels.join(', ')}.`];
    if (surface.grid.points.count === 0) notes.push(await whyEmpty(compute, chosen, levels));
    return {
      ...surface,
      fields: isConstant ? [levelField(compute, chosen.field, levels, cuts), ...surface.fields] : surface.fields,
      notes,
    };
  },
});

/** It takes no memory until something reads it. */
function levelField(compute: Compute, field: Field, levels: readonly number[], cuts: readonly Cut[][]): Field {
  const counts = cuts.map((some) => some.reduce((sum, { points }) => sum + points.count, 0));
  const column = compute.deferred(
    floatTypeFor(field.column),
    counts.reduce((sum, count) => sum + count, 0),
    (values) => {
      let start = 0;
      for (const [at, count] of counts.entries()) values.fill(levels[at], start, (start += count));
    },
  );
  return { ...field, column };
}

async function whyEmpty(compute: Compute, chosen: ChosenField, levels: readonly number[]): Promise<string> {
  if (chosen.field.column.length === 0) return 'Empty: the input has no points.';
  const [low, high] = await rangeOf(compute, chosen);
  if (Number.isNaN(low)) return 'Empty: the field holds only NaN.';
  const range = [low, high].map((end) => +end.toPrecision(7)).join(' to ');
  if (levels.every((level) => level < low || level > high)) return `Empty: the value is outside the range ${range}.`;
  return `Empty: no valid cell has corners both below the value and at or above it. The range is ${range}.`;
}
