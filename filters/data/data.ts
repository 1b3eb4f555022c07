// A dataset as filters, readers and views see it: an immutable tree of plain data, with columns at its leaves.
import { Column } from '../device/column.ts';
import { Scope } from '../device/scope.ts';
import type { DeviceName } from '../device/settings.ts';
import type { Grid, SingleGrid, Triple } from './grids.ts';

export type Association = 'point' | 'cell' | 'dataset';

/** What a file marks a field as. */
export type Role = 'scalars' | 'vectors' | 'normals' | 'tensors' | 'textureCoordinates';

export interface Field {
  readonly name: string;
  readonly association: Association;
  readonly components: number;
  /** The components of one point or cell are adjacent. */
  readonly column: Column;
  readonly units?: string;
  /** Ids or labels, which no filter may blend. */
  readonly categorical?: boolean;
  readonly role?: Role;
  readonly componentNames?: readonly string[];
}

/** Strings, which are stored and saved but not computed on. */
export interface TextField {
  readonly name: string;
  readonly association: Association;
  readonly components: number;
  readonly values: readonly string[];
}

export interface Data<G extends Grid = Grid> {
  readonly grid: G;
  readonly fields: readonly Field[];
  readonly texts?: readonly TextField[];
  readonly axisUnits?: Triple<string>;
  /** The patient frame of medical data. */
  readonly frame?: 'LPS' | 'RAS';
  /** Pieces of one mesh meet at points that are kept apart, because their values differ. No wall stands there. */
  readonly seams?: boolean;
  /** What the summary must say, such as the field that was used or why the result is empty. */
  readonly notes?: readonly string[];
  /** Every step of the series that this belongs to, ascending, and this one's. */
  readonly times?: readonly number[];
  readonly time?: number;
  /** Such as `s`, or CF's `days since 2001-1-1`, which counts in `calendar`. */
  readonly timeUnits?: string;
  readonly calendar?: string;
  /** What an analysis found. It has no grid or fields besides. */
  readonly answer?: unknown;
  /** What computed it. */
  readonly device?: DeviceName;
}

/** VTK's uint8 flags for duplicate and hidden points and cells. */
export const GHOST_FIELD = 'vtkGhostType';

/** The datasets within `data` that are not multiblocks. */
export function leavesOf(data: Data): Data<SingleGrid>[] {
  if (data.grid.kind !== 'multiblock') return [data as Data<SingleGrid>];
  return data.grid.blocks.flatMap((block) => (block.data ? leavesOf(block.data) : []));
}

/** Every column within a tree of plain data. */
export function columnsIn(tree: unknown, found: Column[] = []): Column[] {
  if (tree instanceof Column) found.push(tree);
  else if (typeof tree === 'object' && tree && !ArrayBuffer.isView(tree)) {
    for (const member of Object.values(tree)) columnsIn(member, found);
  }
  return found;
}

/** Keeps the columns of a finished dataset alive and unchanged until the scope is released. */
export function hold(data: Data, scope = new Scope()): Scope {
  for (const column of columnsIn(data)) scope.keep(column).storage.sealed = true;
  return scope;
}
