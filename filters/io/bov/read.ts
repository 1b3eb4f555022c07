// Reads VisIt's "brick of values": a header of text that names a raw file.
import { UNNAMED } from '../../data/build/fields.ts';
import type { Data } from '../../data/data.ts';
import { triple } from '../../data/grids.ts';
import type { ElementType } from '../../worklet/element-types.ts';
import { asTriple } from '../assemble/grids.ts';
import { Cursor, quote } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { Header } from '../files/header.ts';
import type { Reading } from '../reading.ts';
import { arrayInFile } from '../volume/streamed.ts';
import { readVolume } from '../volume/volume.ts';

const types: Record<string, ElementType> = {
  byte: 'uint8',
  char: 'uint8',
  short: 'int16',
  int: 'int32',
  float: 'float32',
  floats: 'float32',
  double: 'float64',
  doubles: 'float64',
};

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  const header = new Header();
  const cursor = Cursor.atText(file);
  for (
    let line;
    (line = cursor
      .line()
      ?.replace(/(^|\s)#.*/, '')
      .trim()) !== undefined;
  ) {
    if (line && !header.add(line.replace(/^(DATA|BRICK|BYTE) /i, '$1_'), ':'))
      throw new Error(`${quote(line)} is not a header line.`);
  }
  const sizes = header.sizes('DATA_SIZE', 3);
  const name = header.required('DATA_FILE');
  const bricklet = header.numbers('DATA_BRICKLETS', 3) ?? sizes;
  if (bricklet.join() !== sizes.join() && !header.choice('DIVIDE_BRICK', { true: true, false: false }, 'false')) {
    throw new Error('A brick that is stored as several bricklets is not supported.');
  }
  const components = /^complex$/i.test(header.text('DATA_COMPONENTS') ?? '') ? 2 : header.count('DATA_COMPONENTS', 1);
  const layout = {
    type: header.choice('DATA_FORMAT', types, 'float'),
    shape: [...sizes.toReversed(), components],
    bigEndian: header.choice('DATA_ENDIAN', { little: false, big: true }, 'little'),
  };
  const encoding = /\.gz$/i.test(name) ? 'gzip' : undefined;
  const array = await arrayInFile(reading, layout, { file: name, skip: header.count('BYTE_OFFSET', 0), encoding });

  const association = header.choice('CENTERING', { zonal: 'cell', nodal: 'point' } as const, 'nodal');
  const dimensions = triple((axis) => sizes[axis] + Number(association === 'cell' && sizes[axis] > 1));
  const lengths = header.numbers('BRICK_SIZE', 3);
  const spacing = triple((axis) => (lengths && dimensions[axis] > 1 ? lengths[axis] / (dimensions[axis] - 1) : 1));
  const variable = header.text('VARIABLE')?.replace(/^"(.*)"$/, '$1') || UNNAMED;
  return readVolume(reading, {
    lattice: { kind: 'image', dimensions, spacing, origin: asTriple(header.numbers('BRICK_ORIGIN', 3) ?? []) },
    variables: [{ name: variable, association, array, axes: ['z', 'y', 'x', 'c'] }],
    times: header.numbers('TIME', 1),
  });
}
