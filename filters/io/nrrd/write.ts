// Writes one field of an image as NRRD.
import { affineOf, positionAt } from '../../data/affine.ts';
import type { Data } from '../../data/data.ts';
import { cellDimensionsOf, triple } from '../../data/grids.ts';
import { bytesOf } from '../../worklet/element-types.ts';
import { encodeExtras, EXTRAS } from '../assemble/extras.ts';
import { oneField } from '../assemble/one-field.ts';
import { gzipChunks } from '../compression/streams.ts';
import { textChunks } from '../files/text-writer.ts';
import type { Saving } from '../saving.ts';
import { spaceNames, typeNameOf } from './names.ts';

export async function write(path: string, data: Data, saving: Saving): Promise<void> {
  const { grid, frame, axisUnits } = data;
  const { ascii, compress } = saving.options;
  if (grid.kind !== 'image') throw new Error(`NRRD holds only images, and this dataset is ${grid.kind}.`);
  const field = oneField(data, saving.options.field);
  const { column, components, association } = field;

  // A cell field becomes an image of the cells' centres.
  const inCells = association === 'cell';
  const affine = affineOf(grid);
  const origin = positionAt(
    affine,
    triple((axis) => (inCells && grid.dimensions[axis] > 1 ? 0.5 : 0)),
  );
  const perAxis = (first: string | number, rest: readonly (string | number)[]): string =>
    [...(components > 1 ? [first] : []), ...rest].join(' ');
  const vector = (numbers: readonly number[]): string => `(${numbers.join(',')})`;
  const lines = [
    'NRRD0004',
    `type: ${typeNameOf(column.type)}`,
    `dimension: ${components > 1 ? 4 : 3}`,
    frame ? `space: ${spaceNames[frame]}` : 'space dimension: 3',
    `sizes: ${perAxis(components, inCells ? cellDimensionsOf(grid) : grid.dimensions)}`,
    `space directions: ${perAxis('none', affine.steps.map(vector))}`,
    `kinds: ${perAxis('vector', ['domain', 'domain', 'domain'])}`,
    'endian: little',
    `encoding: ${ascii ? 'ascii' : compress ? 'gzip' : 'raw'}`,
    `space origin: ${vector(origin)}`,
    ...(axisUnits ? [`space units: ${axisUnits.map((units) => JSON.stringify(units)).join(' ')}`] : []),
    `${EXTRAS}:=${encodeExtras(data, [field])}`,
  ];

  const values = column.view();
  async function* chunks(): AsyncGenerator<string | Uint8Array> {
    yield `${lines.join('\n')}\n\n`;
    yield* ascii ? textChunks(values, 6) : compress ? gzipChunks(bytesOf(values)) : [bytesOf(values)];
  }
  await saving.write(path, chunks());
}
