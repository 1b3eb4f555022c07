// The ways in which users give cells.
import type { Column } from '../../device/column.ts';
import type { Scope } from '../../device/scope.ts';
import { CellType, type CellTypeName } from '../cell-types.ts';
import type { CellList } from '../grids.ts';
import { columnOf, isArray, type Numbers } from './arrays.ts';
import { cellsFromLists, cellsWithOffsets, idsFrom, uniformCells } from './cell-lists.ts';

/** A list of ids for each cell, or all ids with one `size`, or all ids with `offsets` from 0 to their number. */
export type CellsSpec =
  | readonly ArrayLike<number>[]
  | { connectivity: Numbers; size: number; offsets?: undefined }
  | { connectivity: Numbers; offsets: Numbers; size?: undefined };

/** VTK's number or the name of a type, for all cells or for each. */
export type CellTypesSpec = number | CellTypeName | Numbers | readonly (number | CellTypeName)[];

export function cellListOf(scope: Scope, name: string, given: unknown, impliedSize?: number): CellList {
  if (Array.isArray(given) && given.every(isArray)) return cellsFromLists(scope, name, given as ArrayLike<number>[]);
  const spec = (isArray(given) ? { connectivity: given } : { ...(given as object) }) as Record<string, unknown>;
  const forms = `'${name}' must be a list of ids for each cell, { connectivity, size } or { connectivity, offsets }.`;
  if (!spec.connectivity || (spec.offsets !== undefined && spec.size !== undefined)) throw new TypeError(forms);

  const { column, components } = columnOf(scope, `'${name}'`, spec.connectivity);
  const connectivity = idsFrom(scope, name, column);
  if (spec.offsets !== undefined) {
    const offsets = idsFrom(scope, name, columnOf(scope, "'offsets'", spec.offsets).column);
    return cellsWithOffsets(scope, name, connectivity, offsets);
  }
  const size = spec.size ?? components ?? impliedSize;
  if (size === undefined) throw new TypeError(forms);
  return uniformCells(name, connectivity, size as number);
}

function typeNumber(type: unknown): number {
  if (typeof type === 'number') return type;
  if (typeof type === 'string' && Object.hasOwn(CellType, type)) return CellType[type as CellTypeName];
  throw new TypeError(
    `'types' must hold VTK's numbers or the names ${Object.keys(CellType).join(', ')}, not ${String(type)}.`,
  );
}

export function cellTypesOf(scope: Scope, given: CellTypesSpec): number | Column {
  if (!isArray(given)) return typeNumber(given);
  return columnOf(scope, "'types'", Array.isArray(given) ? given.map(typeNumber) : given).column;
}

export function vertexForEachPoint(scope: Scope, count: number): CellList {
  const connectivity = scope.allocate('uint32', count);
  const ids = connectivity.write();
  for (let point = 0; point < count; point++) ids[point] = point;
  return { count, connectivity, size: 1 };
}
