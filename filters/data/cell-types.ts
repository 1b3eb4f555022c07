/** VTK's numbers for the linear cell types. */
export const CellType = {
  empty: 0,
  vertex: 1,
  polyVertex: 2,
  line: 3,
  polyLine: 4,
  triangle: 5,
  triangleStrip: 6,
  polygon: 7,
  pixel: 8,
  quad: 9,
  tetrahedron: 10,
  voxel: 11,
  hexahedron: 12,
  wedge: 13,
  pyramid: 14,
  polyhedron: 42,
} as const;

export type CellTypeName = keyof typeof CellType;

/** The number of points, for the types where it is fixed. */
export const cellSizeOf: Readonly<Record<number, number | undefined>> = {
  [CellType.vertex]: 1,
  [CellType.line]: 2,
  [CellType.triangle]: 3,
  [CellType.pixel]: 4,
  [CellType.quad]: 4,
  [CellType.tetrahedron]: 4,
  [CellType.voxel]: 8,
  [CellType.hexahedron]: 8,
  [CellType.wedge]: 6,
  [CellType.pyramid]: 5,
};

export const cellTypeName = (type: number): string =>
  Object.entries(CellType).find(([, number]) => number === type)?.[0] ?? `VTK cell type ${type}`;
