// Seeded datasets of every kind, with awkward values and names.
import {
  buildCurvilinear,
  buildImage,
  buildPolydata,
  buildRectilinear,
  buildUnstructured,
} from '../../filters/data/build.ts';
import { cellCountOf, pointCountOf } from '../../filters/data/grids.ts';
import { elementTypes, typedArrayOf } from '../../filters/worklet/element-types.ts';

export const kinds = ['image', 'rectilinear', 'curvilinear', 'unstructured', 'polydata'];
export const extensions = {
  image: '.vti',
  rectilinear: '.vtr',
  curvilinear: '.vts',
  unstructured: '.vtu',
  polydata: '.vtp',
};

const names = ['pressure', 'two words', 'température °C', 'a<b & "c"', '100%', '密度', 'LOOKUP_TABLE', "it's"];
const list = (length, make) => Array.from({ length }, (_, at) => make(at));

/** Values from the whole range of a type. With `tame`, floats are finite and survive being printed by VTK. */
export function randomValues(random, type, length, tame = false) {
  const Type = typedArrayOf[type];
  if (!type.startsWith('float')) {
    const bytes = Uint8Array.from({ length: length * Type.BYTES_PER_ELEMENT }, () => random.integer(0, 255));
    return new Type(bytes.buffer);
  }
  if (tame) return Type.from({ length }, () => random.integer(-400, 400) / 4);
  return Type.from({ length }, () =>
    random() < 0.05 ? random.pick([NaN, Infinity, 0]) : (random() - 0.5) * 10 ** random.integer(-30, 30),
  );
}

function randomFields(random, count, tame) {
  const fields = {};
  for (const name of names.filter(() => random() < 0.4)) {
    const components = random.pick([1, 1, 2, 3, 9]);
    fields[name] = { values: randomValues(random, random.pick(elementTypes), count * components, tame), components };
    if (random() < 0.3) fields[name].units = random.pick(['m/s', 'kg m⁻³']);
    if (random() < 0.3) fields[name].componentNames = list(components, (at) => `part ${at}`);
  }
  if (random() < 0.5) fields.level = { values: randomValues(random, 'float32', count, tame), role: 'scalars' };
  if (random() < 0.5)
    fields.wind = { values: randomValues(random, 'float64', 3 * count, tame), components: 3, role: 'vectors' };
  if (random() < 0.3 && count > 0) fields.label = list(count, () => random.pick([...names, 'x'.repeat(70)]));
  return fields;
}

function randomCells(random, pointCount) {
  const distinct = (length) => list(length, (at) => (at * 3 + random.integer(0, 2)) % pointCount);
  const sizes = {
    1: 1,
    2: 3,
    3: 2,
    4: 4,
    5: 3,
    6: 5,
    7: 5,
    8: 4,
    9: 4,
    10: 4,
    11: 8,
    12: 8,
    13: 6,
    14: 5,
    24: 10,
    42: 4,
  };
  const choices = random() < 0.3 ? [10] : Object.keys(sizes).map(Number);
  const types = list(random.integer(1, 30), () => random.pick(choices));
  const cells = types.map((type) => distinct(sizes[type]));
  const faces = [];
  const cellFaces = cells.map(([a, b, c, d], cell) =>
    types[cell] === 42
      ? [
          [a, c, b],
          [a, b, d],
          [b, c, d],
          [c, a, d],
        ].map((face) => faces.push(face) - 1)
      : [],
  );
  return { cells, types, ...(faces.length > 0 && { polyhedra: { faces, cellFaces } }) };
}

/** `aligned` keeps images parallel to the axes, and `solid` keeps structured grids from being flat. */
export function randomData(scope, random, kind, { tame = false, aligned = false, solid = false } = {}) {
  const dimensions = list(3, () => random.integer(solid ? 2 : 1, 5));
  const number = () => random.integer(-40, 40) / 8;
  const pointsOf = (count) => randomValues(random, random.pick(['float32', 'float64']), 3 * count, true);
  const polyCells = (least) =>
    list(random.integer(0, 6), () => list(least + random.integer(0, 2), () => random.integer(0, 39)));
  const axis = (length, sign = random.pick([1, -1])) =>
    list(length, (at) => sign * (at + random.integer(0, 7) / 8 + 1));
  const [build, spec] = {
    image: () => [
      buildImage,
      {
        dimensions,
        origin: list(3, number),
        spacing: list(3, () => number() || 1),
        direction: aligned || random() < 0.5 ? undefined : [0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, random.pick([1, -1])],
      },
    ],
    rectilinear: () => [buildRectilinear, { x: axis(dimensions[0]), y: axis(dimensions[1]), z: axis(dimensions[2]) }],
    curvilinear: () => [buildCurvilinear, { dimensions, points: pointsOf(dimensions.reduce((a, b) => a * b)) }],
    unstructured: () => [buildUnstructured, { points: pointsOf(40), ...randomCells(random, 40) }],
    polydata: () => [
      buildPolydata,
      {
        points: pointsOf(40),
        vertices: polyCells(1),
        lines: polyCells(2),
        polygons: polyCells(3),
        strips: polyCells(3),
      },
    ],
  }[kind]();
  const { grid } = build(scope, spec);
  const data = build(scope, {
    ...spec,
    pointData: randomFields(random, pointCountOf(grid), tame),
    cellData: randomFields(random, cellCountOf(grid), tame),
    fieldData: { about: ['first line\nsecond', 'é'], counts: randomValues(random, 'int32', 3) },
  });
  return grid.start && random() < 0.5 ? { ...data, grid: { ...data.grid, start: [2, -3, 5] } } : data;
}
