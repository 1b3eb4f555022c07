// Applies a region, a stride and the like to datasets whose format had to be read whole.
import { isNumeric } from '../../data/build/fields.ts';
import type { Data, TextField } from '../../data/data.ts';
import { cellDimensionsOf, isStructured, type StructuredGrid } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import { allFieldsOf } from '../assemble/fields.ts';
import type { Reading } from '../reading.ts';
import { decodedArray } from './arrays.ts';
import { cellsOf, type Lattice, selectionOf } from './lattice.ts';
import { readVariable, readVolume, type Variable } from './volume.ts';

type Stored = Pick<Variable, 'array' | 'axes'>;

export async function reshape(data: Data, reading: Reading): Promise<Data> {
  const { grid, fields, texts: _, times, time, ...about } = data;
  if (reading.job.reshaped.has(grid)) return data;
  if (grid.kind === 'multiblock') {
    const blocks = [];
    for (const block of grid.blocks)
      blocks.push({ ...block, data: block.data && (await reshape(block.data, reading)) });
    return { ...data, grid: { ...grid, blocks } };
  }
  if (!isStructured(grid)) {
    throw new Error(`'region', 'stride', 'origin', 'spacing' and 'frame' are for structured grids, not ${grid.kind}.`);
  }

  const lattice = latticeOf(grid, reading);
  const points = selectionOf(reading, lattice);
  const others = allFieldsOf(data, 'dataset');
  for (const field of allFieldsOf(data)) {
    if (isNumeric(field) || field.association === 'dataset' || !reading.wants(field.name)) continue;
    const indices = reading.scope.copyOf(Uint32Array.from(field.values.keys()));
    const space = field.association === 'cell' ? cellsOf(lattice, points) : points;
    const kept = await readVariable(reading, inMemory(grid, { ...field, column: indices }), space);
    others.push({ ...field, values: Array.from(kept.view() as Uint32Array, (at) => field.values[at]) } as TextField);
  }
  const variables = fields
    .filter(({ association }) => association !== 'dataset')
    .map(({ column, components, ...marks }) => ({ ...marks, ...inMemory(grid, { ...marks, column, components }) }));
  return { ...(await readVolume(reading, { ...about, lattice, variables, others })), times, time };
}

function inMemory(grid: StructuredGrid, field: { association: string; components: number; column: Column }): Stored {
  const { association, components, column } = field;
  const [nx, ny, nz] = association === 'cell' ? cellDimensionsOf(grid) : grid.dimensions;
  return {
    array: decodedArray(column.type, [nz, ny, nx, components], () => column.view()),
    axes: ['z', 'y', 'x', 'c'],
  };
}

function latticeOf(grid: StructuredGrid, reading: Reading): Lattice {
  if (grid.kind !== 'curvilinear') return grid;
  const column = grid.points.exact ?? grid.points.offsets;
  const stored = inMemory(grid, { association: 'point', components: 3, column });
  return { ...grid, positions: (slices) => readVariable(reading, stored, slices) };
}
