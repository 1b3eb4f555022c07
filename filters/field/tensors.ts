'use worklets';
// Invariants of the symmetric part of a tensor.
import type { Data, Field } from '../data/data.ts';
import { chooseField, type FieldChoice, withFields } from '../data/fields.ts';
import { floatTypeFor } from '../data/scalars.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { listOf } from '../locate/elements.ts';
import { trustedWorklet, uniform, type Values } from '../worklet/define.ts';
import { constant, i32, real } from '../worklet/intrinsics.ts';
import { storeTuple } from '../worklet/tuples.ts';
import { computingOn, nameParameter } from './choices.ts';

/** xx, yy, zz, xy, yz and xz, which is VTK's order. */
type Symmetric = readonly number[];

type Invariant = (tensor: Symmetric, negligible: number) => number[];

const PAIRS = ['xx', 'yy', 'zz', 'xy', 'yz', 'xz'];

/** Where each entry is stored, and its mirror image. Names such as `S12` or `XY` overrule VTK's order. */
function layoutOf({ components, componentNames = [] }: Field): number[][] {
  if (components === 9)
    return [
      [0, 0],
      [4, 4],
      [8, 8],
      [1, 3],
      [5, 7],
      [2, 6],
    ];
  const pairs = componentNames.map((name) =>
    Array.from(name.slice(-2).toLowerCase(), (axis) => 'xyz'[+axis - 1] ?? axis)
      .sort()
      .join(''),
  );
  const isNamed = PAIRS.every((pair) => pairs.includes(pair));
  return PAIRS.map((pair, at) => (isNamed ? [pairs.indexOf(pair), pairs.indexOf(pair)] : [at, at]));
}

const stressOf = ([xx, yy, zz, xy, yz, xz]: Symmetric): number[] => [
  Math.sqrt(0.5 * ((xx - yy) ** 2 + (yy - zz) ** 2 + (zz - xx) ** 2) + 3 * (xy * xy + yz * yz + xz * xz)),
];

/** A Jacobi rotation that clears xy. The axes then move round by one, so that three of these make a sweep. */
function rotate([xx, yy, zz, xy, yz, xz]: Symmetric): Symmetric {
  const half = (yy - xx) / 2;
  const reach = Math.abs(half) + Math.sqrt(half * half + xy * xy);
  const tangent = reach > 1e-18 ? (half < 0 ? -xy : xy) / reach : 0;
  const cosine = 1 / Math.sqrt(1 + tangent * tangent);
  const sine = tangent * cosine;
  // What is this small no longer matters, and would soon be a denormal, which is slow.
  const kept = (entry: number) => (Math.abs(entry) < 1e-17 ? 0 : entry);
  return [yy + tangent * xy, zz, xx - tangent * xy, kept(sine * xz + cosine * yz), kept(cosine * xz - sine * yz), 0];
}

/** Unlike the closed form, rotations stay accurate where two values are equal. */
function principalOf(tensor: Symmetric, negligible: number): number[] {
  let turned = tensor;
  for (let step = i32(0); step < 24; step++) {
    if (Math.abs(turned[3]) + Math.abs(turned[4]) + Math.abs(turned[5]) < negligible) break;
    turned = rotate(turned);
  }
  const [a, b, c] = turned;
  return [Math.max(a, b, c), Math.max(Math.min(a, b), Math.min(Math.max(a, b), c)), Math.min(a, b, c)];
}

const reduceTensor = trustedWorklet(
  {
    tensors: 'element',
    result: 'element',
    components: 'constant',
    layout: uniform<number[][]>(),
    invariant: uniform<Invariant>(),
    negligible: 'number',
  },
  ({ tensors, result, components, layout, invariant, negligible }, i) => {
    const entry = (values: Values, at: number) => real(values[components * i + constant(at)]);
    const tensor = listOf(6, (k) =>
      components === 9 && k > 2
        ? (entry(tensors, layout[k][0]) + entry(tensors, layout[k][1])) / 2
        : entry(tensors, layout[k][0]),
    );
    // Scaled, so that the squares neither overflow nor vanish.
    let size = real(1e-36);
    for (const part of tensor) size += Math.abs(part);
    const inverse = 1 / size;
    const found = invariant(
      listOf(6, (k) => tensor[k] * inverse),
      negligible,
    );
    storeTuple(
      result,
      i,
      listOf(found.length, (k) => (isNaN(size) ? NaN : found[k] * size)),
    );
  },
);

function chooseTensor(input: Data, choice: FieldChoice | undefined, owner: string): Field {
  const tensors = input.fields.filter(({ components }) => components === 6 || components === 9);
  const marked = tensors.filter(({ role }) => role === 'tensors');
  const fields = choice !== undefined || tensors.length === 0 ? input.fields : marked.length > 0 ? marked : tensors;
  const { field } = chooseField({ ...input, fields }, choice, { owner });
  if (tensors.includes(field)) return field;
  throw new TypeError(`${owner} needs a tensor of 6 or 9 components, and '${field.name}' has ${field.components}.`);
}

function tensorFilter(owner: string, doc: string, invariant: Invariant, componentNames?: string[]) {
  return blockFilter({
    name: owner,
    doc,
    positional: ['field'],
    parameters: {
      field: parameter.field('Nine components row by row, or xx, yy, zz, xy, yz, xz. Default: the only tensor.', {
        optional: true,
      }),
      name: nameParameter('The new field.', { default: owner }),
    },
    reach: 'local',
    workload: (input, { field }) => computingOn(chooseTensor(input, field, owner), componentNames ? 5 : 1),
    async run(input, { compute, parameters: { field: choice, name } }) {
      const field = chooseTensor(input, choice, owner);
      const { column: tensors, components, association, units } = field;
      const [count, width] = [tensors.length / components, componentNames?.length ?? 1];
      const result = compute.allocate(floatTypeFor(tensors), width * count);
      await compute.map(reduceTensor, count, {
        tensors,
        result,
        components,
        layout: layoutOf(field),
        invariant,
        negligible: result.type === 'float64' ? 1e-16 : 2e-8,
      });
      const role = width === 1 ? 'scalars' : undefined;
      return {
        ...input,
        fields: withFields(input.fields, {
          name,
          association,
          components: width,
          column: result,
          units,
          componentNames,
          role,
        }),
      };
    },
  });
}

/**
 * Adds the von Mises stress of a tensor field, as `vonMises`.
 *
 * @example
 * const yielding = part.vonMises('stress').threshold([250e6, Infinity]);
 */
export const vonMises = tensorFilter('vonMises', 'Adds the von Mises stress of a tensor field.', stressOf);

/**
 * Adds the eigenvalues of a tensor field's symmetric part, descending, as `principalValues`.
 *
 * @example
 * const tension = part.principalValues('stress').component('max', { field: 'principalValues' });
 */
export const principalValues = tensorFilter(
  'principalValues',
  "Adds the eigenvalues of a tensor field's symmetric part, descending.",
  principalOf,
  ['max', 'middle', 'min'],
);
