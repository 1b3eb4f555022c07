// Reads unstructured grids and polydata from VTKHDF. The partitions and the steps follow each other in every array.
import { cellsWithOffsets, idsFrom } from '../../data/build/cell-lists.ts';
import type { PolyCells } from '../../data/build/cells.ts';
import type { Data } from '../../data/data.ts';
import { type CellList, polyCellKinds, type SingleGrid } from '../../data/grids.ts';
import { pointsFrom } from '../../data/points.ts';
import type { AnyField } from '../assemble/fields.ts';
import { polydataFromFile, unstructuredFromFile } from '../assemble/grids.ts';
import { IdLists } from '../assemble/id-lists.ts';
import { unreadCells, unreadMesh } from '../assemble/outline.ts';
import { joinPieces } from '../assemble/pieces.ts';
import { datasetIn, type Group, groupIn } from '../hdf5/library.ts';
import { readNumbers } from '../volume/arrays.ts';
import { sectionNames } from '../vtk-xml/names.ts';
import { dataFromVtk } from '../vtk/marks.ts';
import { cellNames, type ListNames, polyCellNames, polyhedronNames } from './names.ts';
import { nameFrom, type Source } from './source.ts';

interface ListReader {
  readonly firstCell: number;
  /** The cells of a partition. They must be asked for in order. */
  next(part: number): Promise<CellList>;
}

async function listReader(source: Source, parent: Group, names: ListNames, column = 0): Promise<ListReader> {
  const { scope, job } = source.reading;
  const firstCell = (await source.stepValue(names.firstCell, column)) ?? 0;
  const [counts, firstPart] = [
    await readNumbers(scope, source.array(names.count, parent)),
    (await source.stepValue('PartOffsets')) ?? 0,
  ];
  // Each partition has one offset more than it has cells. Where steps share their cells, those are stored once.
  const shared = source.array(names.offsets, parent).shape[0] < counts.reduce((sum, count) => sum + count + 1, 0);
  let earlier = shared ? 0 : firstPart;
  for (let cells = 0; shared && cells < firstCell && earlier < counts.length;) cells += counts[earlier++];
  let [offset, id] = [firstCell + earlier, (await source.stepValue(names.firstId, column)) ?? 0];
  return {
    firstCell,
    async next(part) {
      const count = await source.numberAt(names.count, part, parent);
      const idCount = await source.numberAt(names.idCount, part, parent);
      const [firstOffset, firstId] = [offset, id];
      offset += count + 1;
      id += idCount;
      if (job.outline || count === 0) return job.outline ? unreadCells(count) : new IdLists().finish(scope);
      const offsets = idsFrom(scope, names.offsets, await source.rows(names.offsets, firstOffset, count + 1, parent));
      const ids = idsFrom(scope, names.ids, await source.rows(names.ids, firstId, idCount, parent));
      return cellsWithOffsets(scope, names.ids, ids, offsets);
    },
  };
}

export async function readMesh(source: Source, kind: 'polydata' | 'unstructured'): Promise<Data> {
  const { group, reading, steps } = source;
  const { scope, job } = reading;
  const firstPart = (await source.stepValue('PartOffsets')) ?? 0;
  const stored = source.array('NumberOfPoints').shape[0];
  const partCount =
    (await source.stepValue('NumberOfParts')) ??
    (steps ? Math.ceil(stored / source.array('Values', steps).shape[0]) : stored);

  const lists = new Map<string, ListReader>();
  if (kind === 'unstructured') {
    lists.set('cells', await listReader(source, group, cellNames));
    for (const [key, names] of Object.entries(polyhedronNames)) {
      if (datasetIn(group, names.ids)?.shape?.[0]) lists.set(key, await listReader(source, group, names));
    }
  }
  for (const [column, cellKind] of kind === 'polydata' ? polyCellKinds.entries() : []) {
    const parent = groupIn(group, polyCellNames[cellKind]);
    if (parent && datasetIn(parent, cellNames.count))
      lists.set(cellKind, await listReader(source, parent, cellNames, column));
  }
  const ownLists = [...lists].filter(([key]) => !(key in polyhedronNames));
  const starts = {
    point: (await source.stepValue('PointOffsets')) ?? 0,
    cell: ownLists.reduce((sum, [, list]) => sum + list.firstCell, 0),
  };

  const shared = await source.datasetFields();
  const pieces: Data[] = [];
  const passed = { point: 0, cell: 0 };
  for (let part = firstPart; part < firstPart + partCount; part++) {
    const found: Record<string, CellList> = {};
    for (const [key, list] of lists) found[key] = await list.next(part);
    const counts = {
      point: await source.numberAt('NumberOfPoints', part),
      cell: ownLists.reduce((sum, [key]) => sum + found[key].count, 0),
    };

    let grid: SingleGrid = unreadMesh(kind, counts.point, counts.cell);
    if (!job.outline) {
      const positions = await source.rows('Points', starts.point + passed.point, counts.point);
      if (positions.length !== 3 * counts.point) throw new Error('The points must have 3 components.');
      const points = pointsFrom(scope, positions);
      const { cells, faces, cellFaces } = found;
      const types = cells && (await source.rows('Types', starts.cell + passed.cell, counts.cell));
      grid = cells
        ? unstructuredFromFile(scope, { points, cells, types, polyhedra: faces && cellFaces && { faces, cellFaces } })
        : polydataFromFile(scope, points, found as PolyCells);
    }
    const fields: AnyField[] = [];
    for (const association of ['point', 'cell'] as const) {
      for (const { name } of source.datasetsOf(association).filter((array) => reading.wants(nameFrom(array.name)))) {
        const first = (await source.stepValue(`${sectionNames[association]}Offsets/${name}`)) ?? starts[association];
        fields.push(await source.field(association, name, first + passed[association], counts[association]));
      }
      passed[association] += counts[association];
    }
    pieces.push(dataFromVtk(scope, grid, [...fields, ...shared]));
  }
  if (pieces.length === 0) throw new Error('It has no partitions.');
  return joinPieces(reading, pieces);
}
