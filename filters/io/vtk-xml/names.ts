// VTK's XML names for our things.
import type { Association, Role } from '../../data/data.ts';
import type { SingleGrid } from '../../data/grids.ts';
import type { ElementType } from '../../worklet/element-types.ts';

export const typeNames: Record<ElementType, string> = {
  int8: 'Int8',
  uint8: 'UInt8',
  int16: 'Int16',
  uint16: 'UInt16',
  int32: 'Int32',
  uint32: 'UInt32',
  int64: 'Int64',
  uint64: 'UInt64',
  float32: 'Float32',
  float64: 'Float64',
};

export const roleNames: Record<Role, string> = {
  scalars: 'Scalars',
  vectors: 'Vectors',
  normals: 'Normals',
  tensors: 'Tensors',
  textureCoordinates: 'TCoords',
};

export const sectionNames: Record<Association, string> = { point: 'PointData', cell: 'CellData', dataset: 'FieldData' };

export const polyCellNames = { vertices: 'Verts', lines: 'Lines', polygons: 'Polys', strips: 'Strips' } as const;

export const kindNames: Record<SingleGrid['kind'], string> = {
  image: 'ImageData',
  rectilinear: 'RectilinearGrid',
  curvilinear: 'StructuredGrid',
  unstructured: 'UnstructuredGrid',
  polydata: 'PolyData',
};

export const extensions: Record<SingleGrid['kind'], string> = {
  image: '.vti',
  rectilinear: '.vtr',
  curvilinear: '.vts',
  unstructured: '.vtu',
  polydata: '.vtp',
};

/** The order of their points changed with version 2.1 of the format. */
export const LAGRANGE_HEXAHEDRON = 72;

export const inverse = <K extends string>(names: Record<K, string>): Record<string, K> =>
  Object.fromEntries(Object.entries<string>(names).map(([ours, theirs]) => [theirs, ours as K]));
