import { parse, parseExpression, type ParseError, type ParserOptions } from '@babel/parser';
import { transform } from 'sucrase';

// Earlier cells declare names too, so an export need not be declared in this one.
const javascript: ParserOptions = { sourceType: 'module', allowUndeclaredExports: true, attachComment: false };
const typescript: ParserOptions = { ...javascript, plugins: ['typescript'] };

export class CellSyntaxError extends SyntaxError {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

export const parseJavaScript = (code: string) => parse(code, javascript).program;

/** Keeps every line where it is. */
export const stripTypes = (code: string): string =>
  transform(code, { transforms: ['typescript'], disableESTransforms: true, keepUnusedImports: true }).code;

/** The cell as a valid TypeScript module, with the same lines. */
export function asModule(cell: string): string {
  // The semicolon keeps a lone string from being read as a directive.
  const code = isObjectLiteral(cell) ? `(${cell}\n)` : `;${cell}`;
  let statements;
  try {
    statements = parse(code, typescript).program.body;
  } catch (error) {
    if (!isParseError(error)) throw error;
    throw new CellSyntaxError(error.message.replace(/ \(\d+:\d+\)$/, ''), error.loc.line);
  }
  for (const statement of statements) {
    const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    if (node?.type === 'TSModuleDeclaration' && !node.declare) {
      throw new CellSyntaxError('A cell cannot hold a namespace. Use an object or a module.', node.loc!.start.line);
    }
  }
  return code;
}

/** Whether a console should run the text or wait for more of it. */
export function completeness(cell: string): 'complete' | 'incomplete' | 'invalid' {
  if (isObjectLiteral(cell)) return 'complete';
  try {
    parse(cell, typescript);
    return 'complete';
  } catch (error) {
    if (!isParseError(error)) throw error;
    const unfinished = ['UnterminatedTemplate', 'UnterminatedComment'].includes(error.reasonCode);
    return unfinished || error.loc.index >= cell.trimEnd().length ? 'incomplete' : 'invalid';
  }
}

function isObjectLiteral(cell: string): boolean {
  if (!cell.trimStart().startsWith('{')) return false;
  try {
    return parseExpression(cell, typescript).type === 'ObjectExpression';
  } catch {
    return false;
  }
}

function isParseError(error: unknown): error is ParseError {
  return error instanceof SyntaxError && 'reasonCode' in error;
}
