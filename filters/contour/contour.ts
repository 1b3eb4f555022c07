import type { Data, Field } from '../data/data.ts';
import { type ChosenField, chooseField, labelOf } from '../data/fields.ts';
import { isStructured, pointCountOf, type SingleGrid, type StructuredGrid } from '../data/grids.ts';
import { floatTypeFor, rangeOf, scalarsOf } from '../data/scalars.ts';
import type { Compute } from '../device/compute.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { type Cut, joinCuts, needsOf, surfaceOf } from './cut.ts';
import { flyingEdges } from './flying-edges/index.ts';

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
  },
  reach: 'local',
  ghosts: 1,

  workload: (input, { field, value }) => ({
    columns: [chooseField(input, field, NEEDS).field.column],
    nanoseconds: value.length * pointCountOf(input.grid),
    parts: value.length,
  }),

  async run(input, { compute, parameters: { value: levels, field, normals, cap } }) {
    const chosen = chooseField(input, field, NEEDS);
    const values = await scalarsOf(compute, chosen);
    // Interpolating the field itself would only give the value back, except on a cap.
    const isConstant = chosen.component === undefined && !chosen.field.categorical && !cap;
    const rest = isConstant ? { ...input, fields: input.fields.filter((other) => other !== chosen.field) } : input;

    const cuts: Cut[] = [];
    for (const value of levels)
      cuts.push(await flyingEdges(compute, structured(input), { values, value, normals, cap, ...needsOf(rest) }));
    const surface = await surfaceOf(compute, rest, await joinCuts(compute, cuts));
    const notes = [`Contour of ${labelOf(chosen)} at ${levels.join(', ')}.`];
    if (surface.grid.points.count === 0) notes.push(await whyEmpty(compute, chosen, levels));
    return {
      ...surface,
      fields: isConstant ? [levelField(compute, chosen.field, levels, cuts), ...surface.fields] : surface.fields,
      notes,
    };
  },
});

function structured(input: Data<SingleGrid>): Data<StructuredGrid> {
  if (!isStructured(input.grid)) throw new TypeError(`contour takes a structured grid, not ${input.grid.kind}.`);
  if (pointCountOf(input.grid) < 2) throw new RangeError('contour needs a grid with at least two points.');
  return input as Data<StructuredGrid>;
}

/** It takes no memory until something reads it. */
function levelField(compute: Compute, field: Field, levels: readonly number[], cuts: readonly Cut[]): Field {
  const counts = cuts.map(({ points }) => points.count);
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
  const [low, high] = await rangeOf(compute, chosen);
  if (Number.isNaN(low)) return 'Empty: the field holds only NaN.';
  const range = [low, high].map((end) => +end.toPrecision(7)).join(' to ');
  if (levels.every((level) => level < low || level > high)) return `Empty: the value is outside the range ${range}.`;
  return `Empty: no valid cell has corners both below the value and at or above it. The range is ${range}.`;
}
