'use worklets';
import { mapLeavesOf } from '../data/blocks.ts';
import { intervalsOf } from '../data/bounds.ts';
import { takeFields, takeTexts } from '../data/carry.ts';
import { xyz } from '../data/coordinates.ts';
import { type Data, type Field, GHOST_FIELD, leavesOf } from '../data/data.ts';
import { type ChosenField, chooseField, type FieldChoice, withFields } from '../data/fields.ts';
import { type CellList, pointCountOf, polyCellKinds, type PolyGrid, type SingleGrid } from '../data/grids.ts';
import { rangeOf, scalarsOf } from '../data/scalars.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { take } from '../device/primitives/copy.ts';
import { checkedTotal } from '../device/primitives/scan.ts';
import { surfaceOf } from '../extract/extract.ts';
import { type Ids, indicesWhere, inside } from '../extract/lists.ts';
import { pointsAt } from '../extract/subset.ts';
import type { Source } from '../graph/node.ts';
import { isSource, parameter, parameterKind } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { asOneGrid } from '../mesh/merge.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { constant, f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { directionOr, dot, loadVec3, storeVec3 } from '../worklet/vectors.ts';
import { carrying } from './choices.ts';
import { type GlyphName, glyphNamed, glyphNames } from './glyph-shapes.ts';
import { maskOf } from './visible.ts';

/** A glyph is turned by half a turn about the axis between x and its vector, as in VTK. A zero axis turns nothing. */
const findAxes = trustedWorklet(
  { vectors: 'element', axes: 'element', components: 'constant' },
  ({ vectors, axes, components }, i) => {
    const given = vec3(vectors[components * i], vectors[components * i + 1], components > 2 ? vectors[3 * i + 2] : 0);
    const { x, y, z } = directionOr(given, () => vec3(1, 0, 0));
    // The second form does not cancel.
    const between = vec3(x >= 0 ? 1 + x : (y * y + z * z) / (1 - x), y, z);
    storeVec3(axes, i, x > 0 && y === 0 && z === 0 ? vec3(0) : directionOr(between, () => vec3(0, 1, 0)));
  },
);

/** Each row of items is one glyph. Without `centres` it only turns. */
const placeShape = trustedWorklet(
  {
    shape: 'gather',
    centres: 'gather',
    axes: 'gather',
    sizes: 'gather',
    placed: 'element',
    origin: uniform<Vec3>(),
    factor: 'number',
  },
  ({ shape, centres, axes, sizes, placed, origin, factor }, i, { x, y }) => {
    const own = add(loadVec3(shape, x), origin);
    const axis = axes ? loadVec3(axes, y) : vec3(0);
    const turned = axes && dot(axis, axis) > 0.5 ? subtract(multiply(axis, 2 * dot(axis, own)), own) : own;
    const size = sizes ? factor * Math.abs(f32(sizes[y])) : factor;
    storeVec3(placed, i, centres ? add(loadVec3(centres, y), multiply(turned, size)) : turned);
  },
);

const repeatShifted = trustedWorklet(
  { own: 'gather', all: 'element', step: 'number' },
  ({ own, all, step }, i, { x, y }) => {
    all[i] = i32(own[x]) + step * y;
  },
);

const repeatEach = trustedWorklet({ ids: 'gather', all: 'element' }, ({ ids, all }, i, { y }) => {
  all[i] = ids[y];
});

async function repeated(compute: Compute, list: CellList, glyphs: number, points: number): Promise<CellList> {
  const { length } = list.connectivity;
  const [count, connectivity] = [list.count * glyphs, compute.allocate('uint32', checkedTotal(length * glyphs))];
  await compute.map(repeatShifted, [length, glyphs], { own: list.connectivity, all: connectivity, step: points });
  if (!list.offsets) return { count, size: list.size, connectivity };
  const offsets = compute.zeros('uint32', count + 1);
  await compute.map(repeatShifted, [list.count, glyphs], {
    own: list.offsets.slice(1),
    all: offsets.slice(1),
    step: length,
  });
  return { count, offsets, connectivity };
}

interface Choices {
  readonly orient?: ChosenField;
  readonly scale?: ChosenField;
}

type Switch = FieldChoice | false | undefined;

function choose(input: Data, shape: GlyphName | Data, orientBy: Switch, scaleBy: Switch): Choices {
  const needs = { owner: 'glyph', association: 'point' } as const;
  const hasDirection = shape === 'arrow' || shape === 'cone' || shape === 'line';
  const orient =
    orientBy !== false && (orientBy !== undefined || hasDirection)
      ? chooseField(input, orientBy, { ...needs, shape: 'vector' })
      : undefined;
  const by = scaleBy === false ? undefined : scaleBy === undefined ? orient : chooseField(input, scaleBy, needs);
  return { orient, scale: by && by.field.components > 1 ? { ...by, component: by.component ?? 'magnitude' } : by };
}

/** Multiples of the golden ratio spread evenly, where every nth point of a grid would make stripes. */
async function pickPoints(
  compute: Compute,
  input: Data<SingleGrid>,
  share: number,
  tested: readonly (Field | undefined)[],
): Promise<Ids> {
  const mask = inside(await maskOf(compute, input, 'point', { once: true }));
  const fields = inside(tested.filter((field) => field !== undefined));
  const limit = Math.ceil(share * 2 ** 24);
  return indicesWhere(compute, pointCountOf(input.grid), (id) => {
    if (Math.imul(id, 0x61c88647) >>> 8 >= limit || (mask && mask.flags[id] & mask.bits)) return false;
    for (const { column, components } of fields)
      for (let k = 0; k < constant(components); k++) if (!isFinite(column[components * id + k])) return false;
    return true;
  });
}

async function glyphsOn(
  compute: Compute,
  input: Data<SingleGrid>,
  shape: Data<PolyGrid>,
  { orient, scale }: Choices,
  factor: number,
  share: number,
): Promise<Data> {
  const sizes = scale && (await scalarsOf(compute, scale));
  const ids = await pickPoints(compute, input, share, [
    orient?.field,
    sizes && { ...scale.field, components: 1, column: sizes },
  ]);
  const [glyphs, own] = [ids.length, shape.grid.points];
  const count = checkedTotal(glyphs * own.count);
  const centres = await pointsAt(compute, input.grid, ids);
  const axes = orient && compute.allocate('float32', 3 * glyphs);
  if (orient) {
    const { column, components } = orient.field;
    await compute.map(findAxes, glyphs, { vectors: await take(compute, column, ids, components), axes, components });
  }
  async function place(part: Column, origin: Vec3, at?: Column, by?: Column): Promise<Column<'float32'>> {
    const placed = compute.allocate('float32', 3 * count);
    await compute.map(placeShape, [own.count, glyphs], {
      shape: part,
      centres: at,
      axes,
      sizes: by,
      placed,
      origin,
      factor,
    });
    return placed;
  }
  const offsets = await place(
    own.offsets,
    xyz(own.origin),
    centres.offsets,
    sizes && (await take(compute, sizes, ids)),
  );
  let grid: PolyGrid = { kind: 'polydata', points: { count, origin: centres.origin, offsets } };
  for (const kind of polyCellKinds) {
    const list = shape.grid[kind];
    if (list) grid = { ...grid, [kind]: await repeated(compute, list, glyphs, own.count) };
  }

  const owners = compute.allocate('int32', count);
  await compute.map(repeatEach, [own.count, glyphs], { ids, all: owners });
  const isCarried = ({ association, name }: Field | { association: string; name: string }) =>
    association === 'point' && name !== GHOST_FIELD;
  const carried = input.fields
    .filter(isCarried)
    .map((field) => (field.role === 'normals' ? { ...field, role: undefined } : field));
  const fields = [
    ...(await takeFields(compute, carried, owners)),
    ...input.fields.filter(({ association }) => association === 'dataset'),
  ];
  const normals = shape.fields.find(({ role, association }) => role === 'normals' && association === 'point');
  const turned = normals ? [{ ...normals, name: 'GlyphNormals', column: await place(normals.column, vec3(0)) }] : [];
  const total = pointCountOf(input.grid);
  const why =
    glyphs === 0
      ? 'Empty: no point has a finite value.'
      : share < 1
        ? `Glyphs at ${glyphs} of ${total} points. Raise 'count' for more.`
        : [];
  return {
    ...input,
    grid,
    fields: withFields(fields, ...turned),
    texts: input.texts && (await takeTexts(input.texts.filter(isCarried), owners)),
    notes: [why].flat(),
  };
}

const shapeParameter = parameterKind<GlyphName | Source, GlyphName | Data>(
  'choice',
  `one of ${glyphNames.map((name) => `'${name}'`).join(', ')}, or a dataset`,
  (given) => (isSource(given) ? (given as unknown as Data) : glyphNames.find((name) => name === given)),
  glyphNames,
);

const switchParameter = parameterKind<FieldChoice | false>('field', "a field's name, or false", (given) =>
  given === false ? given : parameter.field('').parse(given as FieldChoice),
);

/**
 * A small shape at each point, turned and scaled by its fields. The glyphs carry the point fields.
 *
 * @example
 * view(flow.slice({ normal: 'z' }).glyph('arrow'), { colorBy: 'velocity' });
 * const balls = atoms.glyph('sphere', { scale: 'radius', factor: 2 });
 */
export const glyph = datasetFilter({
  name: 'glyph',
  doc: 'A small shape at each point, turned and scaled by its fields.',
  positional: ['shape'],
  parameters: {
    shape: shapeParameter('Its x axis is turned along the vector.', { default: 'arrow' }),
    orient: switchParameter('A vector field. Default: the vectors for an arrow, a cone or a line.', { optional: true }),
    scale: switchParameter("A field, whose magnitude sets the size. Default: 'orient'.", { optional: true }),
    factor: parameter.positive('The size for a value of 1. Default: what makes the largest a twentieth of the data.', {
      optional: true,
    }),
    count: parameter.count('About how many glyphs to make at most.', { default: 5000 }),
  },
  reach: 'whole',
  workload: (input, { count }) =>
    carrying(
      leavesOf(input).flatMap(({ fields }) => fields),
      pointCountOf(input.grid) + 200 * Math.min(count, pointCountOf(input.grid)),
    ),

  async run(input, { compute, parameters: { shape: given, orient, scale, factor, count } }) {
    const shape = await surfaceOf(
      compute,
      await asOneGrid(compute, typeof given === 'string' ? glyphNamed(compute, given) : given),
    );
    let largest = 0;
    for (const leaf of factor ? [] : leavesOf(input)) {
      const by = choose(leaf, given, orient, scale).scale;
      largest = Math.max(largest, ...(by ? await rangeOf(compute, by) : [1]).filter(Number.isFinite).map(Math.abs));
    }
    const diagonal = Math.hypot(...intervalsOf(input.grid).map(([low, high]) => high - low)) || 20;
    const size = factor ?? diagonal / 20 / (largest || 1);
    const share = Math.min(count / pointCountOf(input.grid), 1) || 0;
    return mapLeavesOf(compute, input, (work, leaf) =>
      glyphsOn(work, leaf, shape, choose(leaf, given, orient, scale), size, share),
    );
  },
});
