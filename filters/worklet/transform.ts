import { parse } from '@babel/parser';
import type { Node, ObjectMethod } from '@babel/types';
import MagicString, { type SourceMap } from 'magic-string';
import { childrenOf, freeNames, type FunctionNode } from './syntax.ts';

const ATTACH = '__isofluxAttach';

// A function declaration is hoisted, so it can go last and leave every line where it was.
const HELPER = `
function ${ATTACH}(fn, name, source, captures) {
  if (name && !fn.name) Object.defineProperty(fn, 'name', { value: name });
  return Object.defineProperty(fn, Symbol.for('isoflux.source'), { value: { source, captures }, configurable: true });
}
`;

/** Words that are fine where they stand, but not as the body of a getter placed beside the function. */
const UNCAPTURABLE = new Set(['arguments', 'this', 'await', 'yield']);

/** Whether a library file opts in to the transform with the directive `'use worklets'`. */
export const declaresWorklets = (code: string): boolean => /^['"]use worklets['"]/m.test(code);

/**
 * Attaches to each function what `toString()` cannot give the worklet compiler: its position and the names that it
 * captures. TypeScript stays TypeScript, and line numbers do not change.
 */
export function attachWorkletSources(code: string, file: string): { code: string; map: SourceMap } {
  const output = new MagicString(code);
  const { program } = parse(code, {
    sourceType: 'module',
    plugins: ['typescript'],
    allowReturnOutsideFunction: true,
    allowUndeclaredExports: true,
    attachComment: false,
    errorRecovery: true,
  });

  function describe(node: FunctionNode, name: string): string {
    const { line, column } = node.loc!.start;
    const text =
      node.type === 'ObjectMethod'
        ? `function ${code.slice(node.key.end!, node.end!)}`
        : code.slice(node.start!, node.end!);
    const source = JSON.stringify(`${file}:${line}:${column}\n${text}`);
    const captures = [...freeNames(node)].filter((free) => !UNCAPTURABLE.has(free));
    return `${JSON.stringify(name)}, ${source}, { ${captures.map((free) => `${free}: () => ${free}`).join(', ')} }`;
  }

  function visit(node: Node, parent: Node, block: Node): void {
    const isBlock = node.type === 'BlockStatement' || node.type === 'TSModuleBlock';
    if (node.type === 'FunctionDeclaration' && couldBeWorklet(node) && node.id) {
      const start = firstStatementStart(block);
      const declaredInBlock = parent === block || parent.type.startsWith('Export');
      if (declaredInBlock) output.appendLeft(start, `;${ATTACH}(${node.id.name}, ${describe(node, '')});`);
    } else if (
      (node.type === 'ArrowFunctionExpression' || node.type === 'FunctionExpression') &&
      couldBeWorklet(node)
    ) {
      output.appendRight(node.start!, `(${ATTACH}(`);
      output.prependLeft(node.end!, `, ${describe(node, inferredName(parent))}))`);
    } else if (node.type === 'ObjectMethod' && isPlainMethod(node, code)) {
      output.appendRight(node.key.end!, `: ${ATTACH}(function `);
      output.prependLeft(node.end!, `, ${describe(node, inferredName(node))})`);
    }
    for (const child of childrenOf(node)) visit(child, node, isBlock ? node : block);
  }

  for (const statement of program.body) visit(statement, program, program);
  if (output.hasChanged()) output.append(HELPER);
  return {
    code: output.toString(),
    get map() {
      return output.generateMap({ source: file, hires: 'boundary', includeContent: true });
    },
  };
}

const couldBeWorklet = (node: FunctionNode): boolean => !node.async && !node.generator;

/** One that means the same as a property that holds a function. */
const isPlainMethod = (node: ObjectMethod, code: string): boolean =>
  node.kind === 'method' &&
  !node.computed &&
  couldBeWorklet(node) &&
  !/\bsuper\b/.test(code.slice(node.start!, node.end!));

const firstStatementStart = (block: Node): number => (block as { body: Node[] }).body[0].start!;

function inferredName(parent: Node): string {
  if (parent.type === 'VariableDeclarator' && parent.id.type === 'Identifier') return parent.id.name;
  return (parent.type === 'ObjectProperty' || parent.type === 'ObjectMethod') &&
    !parent.computed &&
    parent.key.type === 'Identifier'
    ? parent.key.name
    : '';
}
