import type { Column } from '../device/column.ts';
import { type Data, GHOST_FIELD } from './data.ts';

/** The bits of VTK's ghost field that take a point or a cell out of every result. */
export const SKIPPED = { point: 2, cell: 1 | 8 | 32 } as const;

export const ghostFlagsOf = ({ fields }: Data, association: 'point' | 'cell'): Column | undefined =>
  fields.find(
    (field) => field.name === GHOST_FIELD && field.association === association && field.column.type === 'uint8',
  )?.column;
