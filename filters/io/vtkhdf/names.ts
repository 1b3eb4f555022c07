// VTKHDF's names for our things, where they differ from those of VTK's XML.
export const polyCellNames = { vertices: 'Vertices', lines: 'Lines', polygons: 'Polygons', strips: 'Strips' } as const;

/** The datasets that hold one list of cells, and those in `Steps` that say where each step's share of them starts. */
export interface ListNames {
  readonly ids: string;
  readonly offsets: string;
  readonly count: string;
  readonly idCount: string;
  readonly firstCell: string;
  readonly firstId: string;
}

export const cellNames: ListNames = {
  ids: 'Connectivity',
  offsets: 'Offsets',
  count: 'NumberOfCells',
  idCount: 'NumberOfConnectivityIds',
  firstCell: 'CellOffsets',
  firstId: 'ConnectivityIdOffsets',
};

export const polyhedronNames: Record<'faces' | 'cellFaces', ListNames> = {
  faces: {
    ids: 'FaceConnectivity',
    offsets: 'FaceOffsets',
    count: 'NumberOfFaces',
    idCount: 'NumberOfFaceConnectivityIds',
    firstCell: 'FaceOffsetsOffsets',
    firstId: 'FaceConnectivityOffsets',
  },
  cellFaces: {
    ids: 'PolyhedronToFaces',
    offsets: 'PolyhedronOffsets',
    count: 'NumberOfCells',
    idCount: 'NumberOfPolyhedronToFaceIds',
    firstCell: 'CellOffsets',
    firstId: 'PolyhedronToFaceIdOffsets',
  },
};

/** VTK passes over attributes that it does not know, so what the format lacks is kept in these. */
export const UNITS = 'Units';
export const COMPONENT_NAMES = 'ComponentNames';
export const BLOCK_NAME = 'BlockName';
