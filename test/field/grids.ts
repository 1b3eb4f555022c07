// Small grids of every kind that fill one box, with a field that is a function of position.
import { CellType, curvilinear, image, polydata, rectilinear, unstructured } from 'isoflux';

export const range = (length, make = (at) => at) => Array.from({ length }, (_, at) => make(at));
export const triples = (flat) => range(flat.length / 3, (at) => Array.from(flat.slice(3 * at, 3 * at + 3)));

/** The largest difference. NaN equals only NaN. */
export function worst(actual, expected) {
  if (actual.length !== expected.length) return Infinity;
  return Array.from(actual).reduce((most, value, at) => {
    const gap = Object.is(value, expected[at]) ? 0 : Math.abs(value - expected[at]);
    return Math.max(most, Number.isNaN(gap) ? Infinity : gap);
  }, 0);
}

const N = 5;
const id = (i, j, k) => i + N * (j + N * k);
const indices = (layers) => range(N * N * layers, (at) => [at % N, Math.floor(at / N) % N, Math.floor(at / N / N)]);
const cellIndices = (layers) => indices(layers).filter(([i, j]) => i < N - 1 && j < N - 1);

/** The unit cube with its inner points moved, so that no cell is a box. */
const bent = (layers, amount = 0.05) =>
  indices(layers).map((index) =>
    index.map((along, axis) => {
      const t = along / (N - 1);
      const phase = 3 * index[(axis + 1) % 3] + 5 * index[(axis + 2) % 3] + axis;
      return t + amount * 4 * t * (1 - t) * Math.sin(phase);
    }),
  );

const hexahedra = cellIndices(N - 1).map(([i, j, k]) =>
  [k, k + 1].flatMap((z) => [id(i, j, z), id(i + 1, j, z), id(i + 1, j + 1, z), id(i, j + 1, z)]),
);
const quads = hexahedra.slice(0, (N - 1) ** 2).map((cell) => cell.slice(0, 4));
const split = (cell, parts) => parts.split(' ').map((part) => Array.from(part, (corner) => cell[+corner]));
const [TETRAHEDRA, WEDGES, PYRAMIDS] = ['0126 0236 0376 0746 0456 0516', '021465 032476', '01236 04516 03746'];

function mixed() {
  const ways = [
    ['hexahedron', '01234567'],
    ['voxel', '01324576'],
    ['wedge', WEDGES],
    ['pyramid', PYRAMIDS],
    ['tetrahedron', TETRAHEDRA],
  ];
  const cells = hexahedra.flatMap((cell, at) => split(cell, ways[at % 5][1]).map((ids) => [ways[at % 5][0], ids]));
  return { points: bent(N, 0), cells: cells.map(([, ids]) => ids), types: cells.map(([type]) => CellType[type]) };
}

const polyhedra = {
  faces: hexahedra.flatMap((cell) => split(cell, '0473 1265 0154 3762 0321 4567')),
  cellFaces: hexahedra.map((_, at) => range(6, (face) => 6 * at + face)),
};

const steps = [0, 0.1, 0.35, 0.8, 1];

/** Each fills the unit cube. */
export const solids = {
  image: [
    image,
    {
      dimensions: [5, 4, 3],
      origin: [1, 0, 0],
      spacing: [1 / 4, 1 / 3, 1 / 2],
      direction: [0, -1, 0, 1, 0, 0, 0, 0, 1],
    },
  ],
  rectilinear: [rectilinear, { x: steps, y: steps.toReversed(), z: [0, 0.4, 1] }],
  curvilinear: [curvilinear, { dimensions: [N, N, N], points: bent(N) }],
  tetrahedra: [
    unstructured,
    { points: bent(N), cells: hexahedra.flatMap((cell) => split(cell, TETRAHEDRA)), types: CellType.tetrahedron },
  ],
  mixed: [unstructured, mixed()],
  polyhedra: [unstructured, { points: bent(N), cells: hexahedra, types: CellType.polyhedron, polyhedra }],
};

/** Each fills the unit square at z = 0. */
export const sheets = {
  'flat image': [image, { dimensions: [5, 3], spacing: [1 / 4, 1 / 2] }],
  'flat curvilinear': [curvilinear, { dimensions: [N, N], points: bent(1) }],
  polydata: [
    polydata,
    {
      points: bent(1),
      polygons: [
        [0, 1, 2, 7, 6, 5],
        ...quads.slice(2, 8),
        ...quads.slice(8, 12).flatMap((cell) => split(cell, '012 023')),
      ],
      strips: [range(2 * N, (at) => id(at >> 1, N - 1 - (at & 1), 0))],
    },
  ],
};

/** `pointData` holds functions of x, y and z, and `cellData` functions of the id. */
export async function gridOf(
  kind,
  pointData = {},
  cellData = {},
  { Type = Float32Array, Points = Float64Array, shift = 0, scale = 1, ...rest } = {},
) {
  const [make, given] = { ...solids, ...sheets }[kind];
  const bare = make(given);
  const fieldsOf = (functions, items) =>
    Object.fromEntries(
      Object.entries(functions).map(([name, at]) => {
        const tuples = items.map((item) => [at(...item)].flat());
        const values = (name === 'vtkGhostType' ? Uint8Array : name === 'label' ? Int16Array : Type).from(
          tuples.flat(),
        );
        return [name, { values, components: tuples[0].length, ...(name === 'label' && { categorical: true }) }];
      }),
    );
  const place = (value) => shift + scale * value;
  const spec = { ...given };
  if (spec.points) spec.points = Points.from(spec.points.flat(), place);
  else if (spec.x) for (const axis of 'xyz') spec[axis] = spec[axis].map(place);
  else
    Object.assign(spec, {
      origin: (spec.origin ?? [0, 0, 0]).map(place),
      spacing: spec.spacing.map((step) => step * scale),
    });
  return make({
    ...spec,
    ...rest,
    pointData: fieldsOf(pointData, triples(await bare.points())),
    cellData: fieldsOf(
      cellData,
      range(bare.cellCount, (cell) => [cell]),
    ),
  });
}

/** The start of a Python snippet whose `input['files']` are VTK XML files. */
export const VTK = `
import numpy as np, vtk
from vtk.util.numpy_support import vtk_to_numpy, numpy_to_vtk
for name in ['vtkGradientFilter', 'vtkCellDataToPointData', 'vtkPointDataToCellData', 'vtkProbeFilter', 'vtkWarpVector']:
    vtk.vtkObjectFactory.SetAllEnableFlags(False, name)
def run(algorithm, data=None, **settings):
    if data is not None: algorithm.SetInputData(data)
    for name, value in settings.items(): getattr(algorithm, 'Set' + name)(value)
    algorithm.Update()
    return algorithm.GetOutputDataObject(0)
def flat(fields, name): return vtk_to_numpy(fields.GetArray(name)).astype(float).ravel()
grids = {kind: run(vtk.vtkXMLGenericDataObjectReader(), FileName=file) for kind, file in input['files'].items()}
`;

export async function saveAll(folder, grids) {
  const extensions = { image: 'vti', rectilinear: 'vtr', curvilinear: 'vts', unstructured: 'vtu', polydata: 'vtp' };
  const files = {};
  for (const [kind, grid] of Object.entries(grids))
    await grid.save((files[kind] = `${folder}/${kind}.${extensions[grid.kind]}`));
  return files;
}

/** The corners of a U with an area of 7, whose centre is in its notch. */
export const notched = '00 30 33 23 21 11 13 03'.split(' ').map((corner) => Array.from(corner, Number));
