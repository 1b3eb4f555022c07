// A dataset in words.
import type { ElementType } from '../worklet/element-types.ts';
import { intervalsOf } from './bounds.ts';
import { type Association, type Data, leavesOf, type Role } from './data.ts';
import { cellCountOf, pointCountOf } from './grids.ts';

export interface FieldInfo {
  readonly name: string;
  readonly association: Association;
  readonly type: ElementType | 'string';
  readonly components: number;
  readonly units?: string;
  /** Ids or labels, which no filter blends. */
  readonly categorical?: boolean;
  /** What the file marks it as. */
  readonly role?: Role;
  readonly componentNames?: readonly string[];
}

const withoutUndefined = <T extends object>(record: T): T =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T;

/** Those of all blocks, each once. */
export function fieldInfosOf(data: Data): FieldInfo[] {
  const found = new Map<string, FieldInfo>();
  for (const { fields, texts = [] } of new Set([data, ...leavesOf(data)])) {
    const infos: FieldInfo[] = [
      ...fields.map(({ column, ...field }) =>
        withoutUndefined({ ...field, type: column.type, componentNames: field.componentNames?.slice() }),
      ),
      ...texts.map(({ name, association, components }) => ({ name, association, components, type: 'string' as const })),
    ];
    for (const info of infos)
      if (!found.has(`${info.association} ${info.name}`)) found.set(`${info.association} ${info.name}`, info);
  }
  return [...found.values()];
}

const rounded = (value: number): number => +value.toPrecision(10);

export function notesOf(data: Data): string[] {
  const { times, time } = data;
  const isEmpty = pointCountOf(data.grid) === 0;
  // A block that is empty beside others that are not needs no explanation.
  const parts = [data, ...leavesOf(data).filter(({ grid }) => isEmpty || pointCountOf(grid) > 0)];
  const notes = [...new Set(parts.flatMap((part) => part.notes ?? []))];
  if (data.frame) notes.push(`Positions are in the patient's ${data.frame} frame.`);
  if (time === undefined) return notes;
  if (!times || times.length < 2) return [...notes, `At time ${rounded(time)}.`];
  return [
    ...notes,
    `The first of ${times.length} steps, from time ${rounded(time)} to ${rounded(times.at(-1)!)}. Choose another with .atTime(t).`,
  ];
}

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

export function summaryOf(data: Data): string {
  const { grid, device } = data;
  const size =
    'dimensions' in grid
      ? ` ${grid.dimensions.join(' × ')}`
      : grid.kind === 'multiblock'
        ? ` of ${counted(grid.blocks.length, 'block')}`
        : '';
  const bounds = intervalsOf(grid).map((ends, axis) =>
    `${'xyz'[axis]} ${ends.map((end) => +end.toPrecision(7)).join(' to ')} ${data.axisUnits?.[axis] ?? ''}`.trim(),
  );
  const fields = fieldInfosOf(data).map(({ name, association, type, components, units }) =>
    [`${name}: ${association}`, components > 1 ? `${components} × ${type}` : type, units].filter(Boolean).join(', '),
  );
  return [
    `${grid.kind}${size}: ${counted(pointCountOf(grid), 'point')}, ${counted(cellCountOf(grid), 'cell')}${device ? `, from ${device}` : ''}`,
    ...(pointCountOf(grid) > 0 ? [bounds.join(', ')] : []),
    ...fields,
    ...notesOf(data),
  ].join('\n  ');
}
