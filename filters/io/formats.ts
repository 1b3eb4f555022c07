// Every format, with how it is recognised. Each one's code is loaded on first use.
import type { Data } from '../data/data.ts';
import type { InputFile } from './files/file-system.ts';
import type { Reading } from './reading.ts';
import type { Saving } from './saving.ts';

export interface Reader {
  readonly extensions: readonly string[];
  /** Matches the start of a file, a character for each byte. It counts for more than the extension. */
  readonly signature?: RegExp;
  /** Matches the name of a file in a folder that is one dataset. */
  readonly member?: RegExp;
  /** The options of `read` that it uses, besides those that every format takes. */
  readonly options?: readonly string[];
  readonly load: () => Promise<{
    read?: (file: InputFile, reading: Reading) => Promise<Data>;
    readFolder?: (reading: Reading) => Promise<Data>;
  }>;
}

export interface Writer {
  readonly extensions: readonly string[];
  readonly options: readonly ('ascii' | 'compress' | 'field')[];
  /** Whether it holds every step of a series. */
  readonly series?: boolean;
  readonly load: () => Promise<{ write: (path: string, data: Data, saving: Saving) => Promise<void> }>;
}

const serialXml = ['.vti', '.vtr', '.vts', '.vtu', '.vtp'];
const parallelXml = serialXml.map((extension) => extension.replace('.', '.p'));
const arrow = ['.arrow', '.feather', '.arrows', '.ipc'];

export const readers = {
  'vtk-xml': {
    extensions: [...serialXml, ...parallelXml, '.vtm', '.vtmb', '.vtpd', '.vtpc', '.pvd'],
    signature: /^\W*(<[?!][^]*)?<VTKFile\s/,
    load: () => import('./vtk-xml/read.ts'),
  },
  'vtk-legacy': { extensions: ['.vtk'], signature: /^\W*# vtk DataFile/i, load: () => import('./vtk-legacy/read.ts') },
  series: { extensions: ['.series'], load: () => import('./series/read.ts') },
  hdf5: {
    extensions: ['.vtkhdf', '.h5', '.hdf5', '.hdf', '.he5', '.nc4'],
    signature: /^([^]{512})?\x89HDF\r\n/,
    options: ['axes'],
    load: () => import('./hdf5/read.ts'),
  },
  netcdf: {
    extensions: ['.nc', '.cdf'],
    signature: /^CDF\p{Cc}/u,
    options: ['axes'],
    load: () => import('./netcdf/read.ts'),
  },
  zarr: {
    extensions: ['.zarr'],
    member: /^(zarr\.json|\.zarray|\.zgroup)$/,
    options: ['axes'],
    load: () => import('./zarr/read.ts'),
  },
  nrrd: { extensions: ['.nrrd', '.nhdr'], signature: /^\W{0,3}NRRD00/, load: () => import('./nrrd/read.ts') },
  metaimage: { extensions: ['.mha', '.mhd'], load: () => import('./metaimage/read.ts') },
  nifti: {
    extensions: ['.nii', '.nii.gz', '.hdr', '.hdr.gz', '.img', '.img.gz'],
    load: () => import('./nifti/read.ts'),
  },
  // A DICOM file may also start like a TIFF.
  dicom: {
    extensions: ['.dcm', '.dicom', '.ima'],
    signature: /^[^]{128}DICM/,
    member: /\.(dcm|dicom|ima)$/i,
    options: ['series'],
    load: () => import('./dicom/read.ts'),
  },
  tiff: {
    extensions: ['.tif', '.tiff'],
    signature: /^(II[*+]\p{Cc}|MM\p{Cc}[*+])/u,
    member: /\.tiff?$/i,
    load: () => import('./tiff/read.ts'),
  },
  png: { extensions: ['.png'], signature: /^\x89PNG\r\n/, load: () => import('./png/read.ts') },
  npy: { extensions: ['.npy'], signature: /^\x93NUMPY/, options: ['axes'], load: () => import('./npy/read.ts') },
  bov: { extensions: ['.bov'], load: () => import('./bov/read.ts') },
  plot3d: {
    extensions: ['.xyz', '.x', '.g', '.grd', '.p3d', '.q', 'xyz.bin', 'q.bin'],
    options: ['q', 'gamma'],
    load: () => import('./plot3d/read.ts'),
  },
  raw: {
    extensions: ['.raw', '.raw.gz', '.bin', '.dat'],
    options: ['dimensions', 'type', 'components', 'byteOrder', 'offset', 'axes'],
    load: () => import('./raw/read.ts'),
  },
  arrow: { extensions: arrow, signature: /^ARROW1/, options: ['coordinates'], load: () => import('./arrow/read.ts') },
  csv: {
    extensions: ['.csv', '.tsv', '.txt'],
    options: ['coordinates', 'decimal'],
    load: () => import('./csv/read.ts'),
  },
  stl: { extensions: ['.stl'], load: () => import('./stl/read.ts') },
  ply: { extensions: ['.ply'], signature: /^\W{0,3}ply\s+(format|comment)/, load: () => import('./ply/read.ts') },
  obj: { extensions: ['.obj'], load: () => import('./obj/read.ts') },
} satisfies Record<string, Reader>;

export const writers: readonly Writer[] = [
  { extensions: serialXml, options: ['ascii', 'compress'], load: () => import('./vtk-xml/write.ts') },
  { extensions: ['.vtm'], options: ['ascii', 'compress'], load: () => import('./vtk-xml/write-composite.ts') },
  {
    extensions: ['.pvd'],
    options: ['ascii', 'compress'],
    series: true,
    load: () => import('./vtk-xml/write-composite.ts'),
  },
  { extensions: ['.vtk'], options: ['ascii'], load: () => import('./vtk-legacy/write.ts') },
  { extensions: ['.vtkhdf'], options: ['compress'], series: true, load: () => import('./vtkhdf/write.ts') },
  { extensions: ['.nrrd'], options: ['ascii', 'compress', 'field'], load: () => import('./nrrd/write.ts') },
  { extensions: ['.npy'], options: ['field'], load: () => import('./npy/write.ts') },
  { extensions: arrow, options: [], load: () => import('./arrow/write.ts') },
  { extensions: ['.csv'], options: [], load: () => import('./csv/write.ts') },
  { extensions: ['.stl'], options: ['ascii'], load: () => import('./stl/write.ts') },
  { extensions: ['.ply'], options: ['ascii'], load: () => import('./ply/write.ts') },
  { extensions: ['.glb', '.gltf'], options: [], load: () => import('./gltf/write.ts') },
];

const modules = new WeakMap<object, unknown>();

/** Importing a module again is slow enough to show in the time for a small file. */
export async function loaded<Module>(format: { load: () => Promise<Module> }): Promise<Module> {
  if (!modules.has(format)) modules.set(format, await format.load());
  return modules.get(format) as Module;
}
