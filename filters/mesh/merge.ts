'use worklets';
import { intervalsOf, measureBounds } from '../data/bounds.ts';
import { xyz } from '../data/coordinates.ts';
import { type Data, type Field, leavesOf, type TextField } from '../data/data.ts';
import {
  type CellList,
  isStructured,
  pointCountOf,
  type Points,
  polyCellKinds,
  type PolyGrid,
  type SingleGrid,
  triple,
  type UnstructuredGrid,
} from '../data/grids.ts';
import { localOrigin } from '../data/points.ts';
import { cellAt, type CellRun, cellRunsOf } from '../data/topology.ts';
import type { Compute } from '../device/compute.ts';
import { concatenate } from '../device/primitives/copy.ts';
import { cellsMarked, geometryWorkload, withoutGhosts } from '../extract/extract.ts';
import { typesOf } from '../extract/listed/cells.ts';
import { fill, inside, joinLists } from '../extract/lists.ts';
import type { Source } from '../graph/node.ts';
import { isSource, parameterKind } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';
import { f64 } from '../worklet/intrinsics.ts';
import { joinFields } from './merge-fields.ts';

type Part = Data<PolyGrid | UnstructuredGrid>;

/** A run of one part's cells, and where that part's points start. */
interface Piece {
  readonly data: Part;
  readonly run: Exclude<CellRun, { kind: 'lattice' }>;
  readonly list: CellList;
  readonly shift: number;
}

async function joinPoints(compute: Compute, parts: readonly Part[]): Promise<Points> {
  const all = parts.map(({ grid }) => grid.points);
  const count = all.reduce((sum, points) => sum + points.count, 0);
  let [{ origin }] = all;
  const sharesOrigin = all.every((points) => points.origin.every((value, axis) => value === origin[axis]));
  const offsets = sharesOrigin
    ? await concatenate(
        compute,
        all.map((points) => points.offsets),
      )
    : compute.allocate('float32', 3 * count);
  if (sharesOrigin && !all.some((points) => points.exact)) return { count, origin, offsets };

  const exact = compute.allocate('float64', 3 * count);
  let start = 0;
  for (const points of all) {
    const [given, base] = [inside(points.exact ?? points.offsets), xyz(points.exact ? [0, 0, 0] : points.origin)];
    const worldAt = (at: number) => [
      f64(given[3 * at]) + base.x,
      f64(given[3 * at + 1]) + base.y,
      f64(given[3 * at + 2]) + base.z,
    ];
    await fill(compute, exact.slice(3 * start), points.count, worldAt);
    start += points.count;
  }
  if (!sharesOrigin) {
    const grid = { kind: 'polydata', points: { count, origin, offsets, exact } } as const;
    await measureBounds(compute, { grid, fields: [] });
    const intervals = intervalsOf(grid);
    origin = localOrigin(
      triple((axis) => intervals[axis][0]),
      triple((axis) => intervals[axis][1]),
    );
    const [world, base] = [inside(exact), xyz(origin)];
    await fill(compute, offsets, count, (at) => [
      world[3 * at] - base.x,
      world[3 * at + 1] - base.y,
      world[3 * at + 2] - base.z,
    ]);
  }
  return { count, origin, offsets, exact };
}

async function joinPolyhedra(compute: Compute, pieces: readonly Piece[]): Promise<UnstructuredGrid['polyhedra']> {
  const [faces, cellFaces] = [[], []] as { list: CellList; shift?: number }[][];
  let faceCount = 0;
  for (const { data, run, shift } of pieces) {
    const own = data.grid.kind === 'unstructured' ? data.grid.polyhedra : undefined;
    const none = { count: run.count, connectivity: compute.allocate('uint32', 0), size: 0 };
    cellFaces.push({ list: own?.cellFaces ?? none, shift: faceCount });
    if (own) faces.push({ list: own.faces, shift });
    faceCount += own?.faces.count ?? 0;
  }
  return faces.length > 0
    ? { faces: await joinLists(compute, faces), cellFaces: await joinLists(compute, cellFaces) }
    : undefined;
}

async function joinUnstructured(compute: Compute, points: Points, pieces: readonly Piece[]): Promise<UnstructuredGrid> {
  const cells = await joinLists(compute, pieces);
  const grid = { kind: 'unstructured', points, cells, polyhedra: await joinPolyhedra(compute, pieces) } as const;
  const [only, ...rest] = new Set(pieces.map(({ run }) => ('types' in run ? run.types : undefined)));
  if (typeof only === 'number' && rest.length === 0) return { ...grid, types: only, distinctTypes: [only] };
  const types = compute.allocate('uint8', cells.count);
  let start = 0;
  for (const { run } of pieces) {
    await fill(compute, types.slice(start), run.count, (id) => cellAt(inside(run), id).type);
    start += run.count;
  }
  return { ...grid, ...(await typesOf(compute, types)) };
}

function checkSameSpace(leaves: readonly Data[]): void {
  for (const [what, values] of [
    ['frames', leaves.map(({ frame }) => frame)],
    ['axis units', leaves.map(({ axisUnits }) => axisUnits?.join(', '))],
  ] as const) {
    const distinct = new Set(values.filter(Boolean));
    if (distinct.size > 1)
      throw new TypeError(`merge: the inputs have different ${what}: ${[...distinct].join(' and ')}.`);
  }
}

async function mergeAll(compute: Compute, inputs: readonly Data[]): Promise<Data<SingleGrid>> {
  const leaves = inputs.flatMap(leavesOf).filter(({ grid }) => pointCountOf(grid) > 0);
  checkSameSpace(leaves);
  const parts: Part[] = [];
  for (const leaf of leaves) {
    const part = await withoutGhosts(compute, leaf);
    parts.push((isStructured(part.grid) ? await cellsMarked(compute, part, {}) : part) as Part);
  }
  const about = {
    ...inputs[0],
    frame: leaves.find(({ frame }) => frame)?.frame,
    axisUnits: leaves.find(({ axisUnits }) => axisUnits)?.axisUnits,
  };
  if (parts.length === 0) {
    const points = { count: 0, origin: [0, 0, 0], offsets: compute.allocate('float32', 0) } as const;
    return leavesOf(inputs[0])[0] ?? { ...about, grid: { kind: 'polydata', points } };
  }

  let end = 0;
  let pieces = parts.flatMap((data) => {
    const shift = (end += data.grid.points.count) - data.grid.points.count;
    return cellRunsOf(data.grid).flatMap((run) =>
      run.kind !== 'lattice' && run.count > 0 ? { data, run, list: run.list, shift } : [],
    );
  });
  const points = await joinPoints(compute, parts);
  let grid: SingleGrid = { kind: 'polydata', points };
  if (pieces.some(({ run }) => run.kind === 'unstructured')) grid = await joinUnstructured(compute, points, pieces);
  else {
    const byKind = polyCellKinds.map((kind) => pieces.filter(({ run }) => run.kind === kind));
    for (const some of byKind)
      if (some.length > 0) grid = { ...grid, [some[0].run.kind]: await joinLists(compute, some) };
    pieces = byKind.flat();
  }

  const onPoints = await joinFields(
    compute,
    parts.map((data) => ({ data, first: 0, count: data.grid.points.count })),
    'point',
  );
  const onCells = await joinFields(
    compute,
    pieces.map(({ data, run }) => ({ data, first: run.first, count: run.count })),
    'cell',
  );
  const ofDatasets = <F extends Field | TextField>(all: F[]) =>
    all
      .filter(({ association }) => association === 'dataset')
      .filter((field, at, kept) => kept.findIndex(({ name }) => name === field.name) === at);
  const fields = [
    ...onPoints.fields,
    ...onCells.fields,
    ...ofDatasets([...inputs, ...leaves].flatMap((data) => data.fields)),
  ];
  const texts = [
    ...onPoints.texts,
    ...onCells.texts,
    ...ofDatasets([...inputs, ...leaves].flatMap((data) => data.texts ?? [])),
  ];
  return { ...about, grid, fields, texts: texts.length > 0 ? texts : undefined, notes: undefined };
}

/** A multiblock's blocks as one grid. Any other dataset stays as it is. */
export async function asOneGrid(compute: Compute, input: Data): Promise<Data<SingleGrid>> {
  if (input.grid.kind !== 'multiblock') return input as Data<SingleGrid>;
  const merged = await mergeAll(compute, [input]);
  await measureBounds(compute, merged);
  return merged;
}

const datasets = parameterKind<Source | readonly Source[], Data[]>(
  'datasets',
  'a Dataset or a Pipeline, or a list of them',
  (given) => {
    const list: unknown[] = Array.isArray(given) ? given : [given];
    return list.every(isSource) ? (list as unknown as Data[]) : undefined;
  },
);

/**
 * Puts datasets, or the blocks of a multiblock, into one grid. Follow it with `clean` to join them where they touch.
 *
 * @example
 * const both = await skull.merge(jaw);
 * const whole = await blocks.merge().clean();
 */
export const merge = datasetFilter({
  name: 'merge',
  doc: 'Puts datasets, or the blocks of a multiblock, into one grid.',
  positional: ['others'],
  parameters: { others: datasets('What comes after this dataset.', { optional: true }) },
  reach: 'whole',
  workload: geometryWorkload(3),
  run: (input, { compute, parameters: { others = [] } }) => mergeAll(compute, [input, ...others]),
});
