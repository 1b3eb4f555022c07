// Datasets in messages. Each is `{ kind, ...spec }`, with the spec that the constructor of that kind takes.
import { affineOf } from '../../filters/data/affine.ts';
import { isNumeric } from '../../filters/data/build/fields.ts';
import { columnsIn, type Data } from '../../filters/data/data.ts';
import { type CellList, polyCellKinds, type SingleGrid } from '../../filters/data/grids.ts';
import { worldPositions } from '../../filters/data/points.ts';
import type { Scope } from '../../filters/device/scope.ts';
import { dataNode } from '../../filters/graph/node.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { curvilinear, Dataset, image, polydata, rectilinear, unstructured } from '../../filters/index.ts';
import { allFieldsOf } from '../../filters/io/assemble/fields.ts';
import { idsAndOffsets } from '../../filters/io/assemble/id-lists.ts';

export type Spec =
  | { kind: SingleGrid['kind'] }
  | { kind: 'multiblock'; blocks: { name: string; data?: Spec | null }[] };

const constructors = { image, rectilinear, curvilinear, unstructured, polydata };

export function datasetOf(given: Spec): Dataset {
  if (given.kind === 'multiblock') {
    const members = given.blocks.map(({ data }) => data && datasetOf(data));
    const blocks = given.blocks.map(({ name }, at) => ({ name, data: members[at]?.[NODE].data }));
    return new Dataset(dataNode({ grid: { kind: 'multiblock', blocks }, fields: [] }));
  }
  const { kind, ...spec } = given;
  return constructors[kind](spec as never);
}

/** The arrays are valid while `data` and `scope` are held. */
export async function specOf(data: Data, scope: Scope): Promise<object> {
  const { grid } = data;
  if (grid.kind === 'multiblock') {
    const blocks = [];
    for (const { name, data: block } of grid.blocks)
      blocks.push({ name, data: block ? await specOf(block, scope) : null });
    return { kind: grid.kind, blocks };
  }
  for (const { storage } of columnsIn(data)) await storage.moveToHost();
  const [pointData, cellData, fieldData] = (['point', 'cell', 'dataset'] as const).map((association) =>
    Object.fromEntries(
      allFieldsOf(data, association).map((field) => {
        const { name, components } = field;
        return [
          name,
          isNumeric(field)
            ? { values: field.column.view(), components, role: field.role, componentNames: field.componentNames }
            : field,
        ];
      }),
    ),
  );
  return { kind: grid.kind, ...(await geometryOf(grid, scope)), pointData, cellData, fieldData };
}

async function geometryOf(grid: SingleGrid, scope: Scope): Promise<object> {
  if (grid.kind === 'image') {
    return {
      dimensions: grid.dimensions,
      origin: affineOf(grid).corner,
      spacing: grid.spacing,
      direction: grid.direction,
    };
  }
  if (grid.kind === 'rectilinear') return { x: grid.axes[0], y: grid.axes[1], z: grid.axes[2] };
  const points = await worldPositions(grid.points);
  if (grid.kind === 'curvilinear') return { dimensions: grid.dimensions, points };
  const listOf = (cells: CellList): object => {
    const { ids, offsets } = idsAndOffsets(scope, cells);
    return { connectivity: ids, offsets };
  };
  if (grid.kind === 'polydata')
    return { points, ...Object.fromEntries(polyCellKinds.map((kind) => [kind, grid[kind] && listOf(grid[kind])])) };
  const { cells, types, polyhedra } = grid;
  return {
    points,
    cells: listOf(cells),
    types: typeof types === 'number' ? new Uint8Array(cells.count).fill(types) : types.view(),
    polyhedra: polyhedra && { faces: listOf(polyhedra.faces), cellFaces: listOf(polyhedra.cellFaces) },
  };
}
