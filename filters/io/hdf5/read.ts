// Reads what is stored in HDF5: VTKHDF, NetCDF-4 and plain datasets.
import type { Data } from '../../data/data.ts';
import { readNamedArrays } from '../cf/read.ts';
import type { NamedArray } from '../cf/variables.ts';
import type { InputFile } from '../files/file-system.ts';
import type { Reading } from '../reading.ts';
import { arrayOf, attributesOf, datasetIn, groupIn, withHdf5 } from './library.ts';

export const read = (file: InputFile, reading: Reading): Promise<Data> =>
  withHdf5(file, async (root) => {
    const vtk = groupIn(root, 'VTKHDF');
    if (vtk) return (await import('../vtkhdf/read.ts')).readVtkHdf(vtk, reading);

    const arrays = root.paths().flatMap((name): NamedArray[] => {
      const dataset = datasetIn(root, name);
      const array = dataset && arrayOf(dataset, reading.job.signal);
      if (!array) return [];
      const attributes = attributesOf(dataset);
      if (String(attributes.get('NAME')).startsWith('This is a netCDF dimension but not')) return [];
      const labels = 'DIMENSION_LABELS' in dataset.attrs ? dataset.get_dimension_labels() : [];
      const scaled = 'DIMENSION_LIST' in dataset.attrs;
      const dimensions = array.shape.map((_, axis) => {
        if (axis === 0 && attributes.get('CLASS') === 'DIMENSION_SCALE') return name;
        return (scaled && dataset.get_attached_scales(axis)[0]?.slice(1)) || labels[axis] || undefined;
      });
      return [{ name, array, attributes, dimensions, prefilled: scaled }];
    });
    return readNamedArrays(reading, arrays);
  });
