// NRRD's words for our things.
import { type ElementType, elementTypes } from '../../worklet/element-types.ts';

const spellings: Record<ElementType, string[]> = {
  int8: ['signed char'],
  uint8: ['uchar', 'unsigned char'],
  int16: ['short', 'short int', 'signed short', 'signed short int'],
  uint16: ['ushort', 'unsigned short', 'unsigned short int'],
  int32: ['int', 'signed int'],
  uint32: ['uint', 'unsigned int'],
  int64: ['longlong', 'long long', 'long long int', 'signed long long', 'signed long long int'],
  uint64: ['ulonglong', 'unsigned long long', 'unsigned long long int'],
  float32: ['float'],
  float64: ['double'],
};

export const typeNameOf = (type: ElementType): string => spellings[type].find((name) => name !== 'signed char') ?? type;

export const types: Record<string, ElementType> = Object.fromEntries([
  ...elementTypes.map((type) => [type, type]),
  ...elementTypes.flatMap((type) => [`${type}_t`, ...spellings[type]].map((name) => [name, type])),
]);

export const spaceNames = { LPS: 'left-posterior-superior', RAS: 'right-anterior-superior' };
