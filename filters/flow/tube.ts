// Lines as surfaces.
import { intervalsOf } from '../data/bounds.ts';
import type { Data } from '../data/data.ts';
import { chooseField } from '../data/fields.ts';
import type { PolyGrid } from '../data/grids.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { directionParameter } from './options.ts';
import { sweep, type Twist } from './sweep.ts';

function withLines(input: Data, owner: string): Data<PolyGrid> {
  if (input.grid.kind === 'polydata') return input as Data<PolyGrid>;
  throw new TypeError(`${owner} takes polydata with lines, such as streamlines, and not ${input.grid.kind}.`);
}

const diagonalOf = ({ grid }: Data): number => Math.hypot(...intervalsOf(grid).map(([low, high]) => high - low)) || 1;

/**
 * A tube of triangles around each line, with the line's fields.
 *
 * @example
 * const tubes = await flow.streamlines(seeds.random(50)).tube({ radius: 0.02 });
 */
export const tube = blockFilter({
  name: 'tube',
  doc: "A tube of triangles around each line, with the line's fields.",
  parameters: {
    radius: parameter.positive("Default: 1/400 of the input's diagonal.", { optional: true }),
    sides: parameter.count('How many sides it has.', { default: 8 }),
    cap: parameter.boolean('Closes its ends.', { default: true }),
  },
  run(input, { compute, parameters: { radius = diagonalOf(input) / 400, sides, cap } }) {
    if (sides < 3) throw new RangeError(`tube: 'sides' must be 3 or more, not ${sides}.`);
    return sweep(compute, withLines(input, 'tube'), { corners: sides, radius, capped: cap }, [0, 0, 1]);
  },
});

function twistOf(input: Data, name: string): Twist {
  const needs = { owner: 'ribbon', association: 'point' } as const;
  const { field } = chooseField(input, name, { ...needs, shape: 'vector' });
  if (field.components !== 3) throw new TypeError(`ribbon: 'vorticity' needs three components, and '${name}' has two.`);
  return {
    vorticity: field.column,
    times: chooseField(input, 'IntegrationTime', { ...needs, shape: 'scalar' }).field.column,
  };
}

/**
 * A flat band along each line. With `vorticity` it twists as the flow does.
 *
 * @example
 * const bands = await flow.streamlines(seeds.random(20)).ribbon({ width: 0.1 });
 */
export const ribbon = blockFilter({
  name: 'ribbon',
  doc: "A flat band along each line. With 'vorticity' it twists as the flow does.",
  parameters: {
    width: parameter.positive("Default: 1/100 of the input's diagonal.", { optional: true }),
    normal: directionParameter('What it faces at the start of a line, as nearly as it can.', { default: 'z' }),
    vorticity: parameter.string("The point field that holds the flow's vorticity.", { optional: true }),
  },
  run(input, { compute, parameters: { width = diagonalOf(input) / 100, normal, vorticity } }) {
    const twist = vorticity === undefined ? undefined : twistOf(input, vorticity);
    return sweep(compute, withLines(input, 'ribbon'), { corners: 2, radius: width / 2, capped: false }, normal, twist);
  },
});
