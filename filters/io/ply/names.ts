// PLY's words for our things.
import type { Role } from '../../data/data.ts';

export const typeNames = {
  int8: 'char',
  uint8: 'uchar',
  int16: 'short',
  uint16: 'ushort',
  int32: 'int',
  uint32: 'uint',
  float32: 'float',
  float64: 'double',
} as const;

export type PlyType = keyof typeof typeNames;

/** The properties that make one field, with the name that VTK gives it. */
export const conventions: readonly { name: string; role?: Role; properties: readonly string[] }[] = [
  { name: 'Normals', role: 'normals', properties: ['nx', 'ny', 'nz'] },
  { name: 'RGBA', properties: ['red', 'green', 'blue', 'alpha'] },
  { name: 'RGB', properties: ['red', 'green', 'blue'] },
  { name: 'RGB', properties: ['diffuse_red', 'diffuse_green', 'diffuse_blue'] },
  { name: 'TCoords', role: 'textureCoordinates', properties: ['texture_u', 'texture_v'] },
  { name: 'TCoords', role: 'textureCoordinates', properties: ['u', 'v'] },
  { name: 'TCoords', role: 'textureCoordinates', properties: ['s', 't'] },
];
