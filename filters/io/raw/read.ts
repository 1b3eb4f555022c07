// Reads a brick of values that has no header.
import type { Data } from '../../data/data.ts';
import { byteSizeOf, elementTypes } from '../../worklet/element-types.ts';
import { asTriple } from '../assemble/grids.ts';
import type { InputFile } from '../files/file-system.ts';
import { nameOf } from '../files/paths.ts';
import type { Reading } from '../reading.ts';
import { checkedAxes, readImage } from '../volume/axes.ts';
import { arrayInFile } from '../volume/streamed.ts';
import { productOf } from '../volume/strides.ts';

export async function read(file: InputFile, reading: Reading): Promise<Data> {
  // Collections of volumes name them like skull_256x256x256_uint8.raw.
  const name = nameOf(reading.path).toLowerCase();
  const sizes = /(\d+)x(\d+)x(\d+)/.exec(name)?.slice(1).map(Number);
  const {
    dimensions = sizes && asTriple(sizes),
    type = elementTypes.find((candidate) => name.split(/[^a-z\d]/).includes(candidate)),
    components = 1,
    axes = 'zyx',
    byteOrder,
    offset,
  } = reading.options;
  if (!dimensions || !type) {
    throw new Error(
      "A raw file needs 'dimensions' and 'type', such as { dimensions: [256, 256, 128], type: 'uint8' }.",
    );
  }
  if (!/^(?=.*x)(?=.*y)(?=.*z)[xyzcf]{3,4}$/.test(axes)) {
    throw new Error("For a raw file, 'axes' orders x, y, z and perhaps c or f, slowest first.");
  }
  const letters = axes.length === 4 ? axes : `${axes}c`;
  const shape = letters.split('').map((letter) => dimensions['xyz'.indexOf(letter)] ?? components);

  const encoding = name.endsWith('.gz') ? 'gzip' : undefined;
  const needed = productOf(shape) * byteSizeOf(type);
  // Nothing else would show a wrong size or type.
  if (!encoding && offset === undefined && needed !== file.size) {
    const advice = needed < file.size ? " Give 'offset' if it has a header or more data." : '';
    const values = `${dimensions.join(' × ')}${components > 1 ? ` × ${components}` : ''} values of ${type}`;
    throw new Error(`It has ${file.size} bytes, but ${values} take ${needed}.${advice}`);
  }
  const array = await arrayInFile(
    reading,
    { type, shape, bigEndian: byteOrder === 'big' },
    { file, skip: offset, encoding },
  );
  return readImage(reading, array, checkedAxes(letters, shape));
}
