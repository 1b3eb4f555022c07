import { flatten, nestedStatements, operandsOf, type Statement } from './ir.ts';

/** Removes the definitions that nothing reads. Returns the ids of the locals that remain in use. */
export function prune(...lists: Statement[][]): Set<number> {
  const definitions = new Map<number, Statement[]>();
  const pending: Statement[] = [];
  for (const statement of flatten(lists.flat())) {
    if (isRemovable(statement)) {
      const { id } = statement.target;
      definitions.set(id, [...(definitions.get(id) ?? []), statement]);
    } else pending.push(statement);
  }

  const used = new Set<number>();
  for (let statement = pending.pop(); statement; statement = pending.pop()) {
    for (const operand of operandsOf(statement)) {
      if (operand.kind !== 'local' || used.has(operand.id)) continue;
      used.add(operand.id);
      pending.push(...(definitions.get(operand.id) ?? []));
    }
  }

  const sweep = (list: Statement[]): void => {
    let kept = 0;
    for (const statement of list) {
      nestedStatements(statement).forEach(sweep);
      if (!isRemovable(statement) || used.has(statement.target.id)) list[kept++] = statement;
    }
    list.length = kept;
  };
  lists.forEach(sweep);
  return used;
}

const isRemovable = (statement: Statement): statement is Extract<Statement, { kind: 'let' | 'assign' }> =>
  statement.kind === 'assign' || (statement.kind === 'let' && statement.value.op !== 'atomic');
