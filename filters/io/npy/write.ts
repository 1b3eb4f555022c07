// Writes the values of one field as NumPy's `.npy`.
import type { Data } from '../../data/data.ts';
import { cellDimensionsOf, isStructured } from '../../data/grids.ts';
import { byteSizeOf, bytesOf } from '../../worklet/element-types.ts';
import { oneField } from '../assemble/one-field.ts';
import type { Saving } from '../saving.ts';

export function write(path: string, data: Data, saving: Saving): Promise<void> {
  const { grid } = data;
  const { column, components, association } = oneField(data, saving.options.field);
  const sizes = isStructured(grid) && (association === 'cell' ? cellDimensionsOf(grid) : grid.dimensions);
  const shape = [
    ...(sizes ? sizes.toReversed() : [column.length / components]),
    ...(components > 1 ? [components] : []),
  ];
  const description = `<${column.type[0]}${byteSizeOf(column.type)}`;
  const text = `{'descr': '${description}', 'fortran_order': False, 'shape': (${shape.join(', ')},), }`;
  // With the ten bytes before it, the header fills two cache lines.
  const header = `${text.padEnd(117)}\n`;
  return saving.write(path, [
    Uint8Array.of(0x93),
    'NUMPY',
    Uint8Array.of(1, 0, header.length, 0),
    header,
    bytesOf(column.view()),
  ]);
}
