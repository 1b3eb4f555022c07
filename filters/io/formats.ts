// Every format, with how it is recognised. Each one's code is loaded on first use.
import type { Data } from '../data/data.ts';
import type { InputFile } from './files/file-system.ts';
import type { Reading } from './reading.ts';
import type { Saving } from './saving.ts';

export interface Reader {
  readonly extensions: readonly string[];
  /** Matches the start of a file, a character for each byte. It counts for more than the extension. */
  readonly signature?: RegExp;
  /** The options of `read` that it uses, besides those that every format takes. */
  readonly options?: readonly string[];
  readonly load: () => Promise<{ read: (file: InputFile, reading: Reading) => Promise<Data> }>;
}

export interface Writer {
  readonly extensions: readonly string[];
  readonly options: readonly ('ascii' | 'compress')[];
  readonly load: () => Promise<{ write: (path: string, data: Data, saving: Saving) => Promise<void> }>;
}

const serialXml = ['.vti', '.vtr', '.vts', '.vtu', '.vtp'];

export const readers = {
  'vtk-xml': {
    extensions: [
      ...serialXml,
      ...serialXml.map((extension) => extension.replace('.', '.p')),
      '.vtm',
      '.vtmb',
      '.vtpd',
      '.vtpc',
      '.pvd',
    ],
    signature: /^\W*(<[?!][^]*)?<VTKFile\s/,
    load: () => import('./vtk-xml/read.ts'),
  },
  'vtk-legacy': { extensions: ['.vtk'], signature: /^\W*# vtk DataFile/i, load: () => import('./vtk-legacy/read.ts') },
  series: { extensions: ['.series'], load: () => import('./series/read.ts') },
} satisfies Record<string, Reader>;

export const writers: readonly Writer[] = [
  { extensions: serialXml, options: ['ascii', 'compress'], load: () => import('./vtk-xml/write.ts') },
  { extensions: ['.vtm', '.pvd'], options: ['ascii', 'compress'], load: () => import('./vtk-xml/write-composite.ts') },
  { extensions: ['.vtk'], options: ['ascii'], load: () => import('./vtk-legacy/write.ts') },
];
