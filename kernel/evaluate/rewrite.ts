// Turns a cell's module into the body of an async function, line for line. Its top-level declarations become
// assignments to the notebook's variables, and its loops and awaits learn to stop.
import type * as t from '@babel/types';
import MagicString from 'magic-string';
import { childrenOf } from '../../filters/worklet/syntax.ts';
import { parseJavaScript } from './syntax.ts';

/** What rewritten code finds under the name `__cell`. */
export interface CellRuntime {
  /** Loads a module, and checks that it exports `names`. */
  import(specifier: string, options?: ImportCallOptions, names?: string[]): Promise<unknown>;
  wait(value: unknown, cell: string, line: number): Promise<unknown>;
  each(items: AsyncIterable<unknown> | Iterable<unknown>): AsyncIterable<unknown>;
  halt(): never;
}

export interface RewrittenCell {
  /** An expression for an async function. It returns the cell's value in an array, so that it is not awaited. */
  code: string;
  declared: string[];
}

const POLL = 'if (__stop[0] !== 0) __cell.halt();';
const WORKLET_HELPER = '__isofluxAttach';

export function rewriteCell(javascript: string, name: string): RewrittenCell {
  return new Rewriter(javascript, name).rewrite();
}

class Rewriter {
  readonly #source: string;
  readonly #name: string;
  readonly #text: MagicString;
  readonly #declared = new Set<string>();
  #hoisted = '';

  constructor(source: string, name: string) {
    this.#source = source;
    this.#name = name;
    this.#text = new MagicString(source);
  }

  rewrite(): RewrittenCell {
    const statements = parseJavaScript(this.#source).body.filter(
      (node) => node.type !== 'EmptyStatement' && !(node.type === 'FunctionDeclaration' && isWorkletHelper(node)),
    );
    for (const statement of statements) this.#topLevel(statement, statement === statements.at(-1));
    return {
      code: `(async function () {${this.#hoisted}${this.#text.toString()}\n})\n//# sourceURL=${this.#name}`,
      declared: [...this.#declared],
    };
  }

  #topLevel(node: t.Node, last: boolean): void {
    switch (node.type) {
      case 'ImportDeclaration':
        return this.#import(node);
      case 'ExportAllDeclaration':
        return this.#replace(node.start!, node.end!, ';');
      case 'ExportNamedDeclaration':
        this.#replace(node.start!, node.declaration?.start ?? node.end!, ';');
        if (node.declaration) this.#topLevel(node.declaration, false);
        return;
      case 'ExportDefaultDeclaration': {
        const { declaration } = node;
        const named = declaration.type.endsWith('Declaration') && 'id' in declaration && declaration.id;
        this.#replace(node.start!, parenthesisedStart(declaration), named ? ';' : ';0, ');
        if (named) return this.#topLevel(declaration, false);
        this.#wrap(node.start!, node.end!, '', ';');
        return this.#visit(declaration, node, false);
      }
      case 'FunctionDeclaration': {
        // A nameless function takes its name from the assignment, and its calls to itself see a later definition.
        const id = node.id!;
        this.#declared.add(id.name);
        this.#hoisted += `__define_${id.name}();`;
        this.#wrap(node.start!, node.end!, `function __define_${id.name}() { ${id.name} = `, '}');
        this.#replace(id.start!, id.end!, '');
        break;
      }
      case 'ClassDeclaration':
        this.#declared.add(node.id!.name);
        this.#wrap(node.start!, node.end!, `${node.id!.name} = `, ';');
        break;
      case 'VariableDeclaration':
        if (node.kind === 'let' || node.kind === 'const') this.#assign(node, undefined);
        break;
      case 'ExpressionStatement':
        if (last) this.#wrap(node.start!, this.#endWithoutSemicolon(node), 'return [(', ')];');
        break;
    }
    this.#visit(node, undefined, false);
  }

  #visit(node: t.Node, parent: t.Node | undefined, inFunction: boolean): void {
    switch (node.type) {
      case 'VariableDeclaration':
        if (node.kind === 'var' && !inFunction) this.#assign(node, parent);
        break;
      case 'ForOfStatement':
      case 'ForInStatement':
      case 'ForStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
        this.#wrap(node.body.start!, node.body.end!, `{${POLL}`, '}');
        if (node.type === 'ForOfStatement' && node.await) {
          this.#wrap(node.right.start!, node.right.end!, '__cell.each((', '))');
        }
        break;
      case 'AwaitExpression':
        this.#wrap(node.start! + 'await'.length, node.end!, ' __cell.wait((', `), ${this.#place(node)})`);
        break;
      case 'ImportExpression':
        this.#replace(node.start!, node.start! + 'import'.length, '__cell.import');
        break;
    }
    const inside = inFunction || 'params' in node || node.type === 'StaticBlock';
    for (const child of childrenOf(node)) this.#visit(child, node, inside);
  }

  #assign(node: t.VariableDeclaration, parent: t.Node | undefined): void {
    for (const { id } of node.declarations) for (const name of boundNames(id)) this.#declared.add(name);
    const keywordEnd = node.start! + node.kind.length;
    if (parent && 'left' in parent && parent.left === node) return this.#replace(node.start!, keywordEnd, '');

    const inLoopHead = parent?.type === 'ForStatement' && parent.init === node;
    const end = this.#endWithoutSemicolon(node);
    this.#replace(node.start!, keywordEnd, 'void (');
    this.#wrap(node.start!, end, '', inLoopHead || end < node.end! ? ')' : ');');
    for (const { init, start, end } of node.declarations) {
      if (!init && node.kind === 'let') this.#wrap(start!, end!, '', ' = undefined');
    }
  }

  #import(node: t.ImportDeclaration): void {
    const bindings = node.specifiers.map((specifier) => ({
      local: specifier.local.name,
      exported:
        specifier.type === 'ImportSpecifier'
          ? keyText(specifier.imported)
          : specifier.type === 'ImportDefaultSpecifier'
            ? 'default'
            : undefined,
    }));
    const attributes = Object.fromEntries((node.attributes ?? []).map(({ key, value }) => [keyText(key), value.value]));
    const request = [node.source.value, { with: attributes }, bindings.flatMap(({ exported }) => exported ?? [])];
    const assignments = bindings.map(({ local, exported }) => {
      this.#declared.add(local);
      return `${local} = __module${exported === undefined ? '' : `[${JSON.stringify(exported)}]`};`;
    });
    const load = `await __cell.wait(__cell.import(...${JSON.stringify(request)}), ${this.#place(node)})`;
    this.#replace(node.start!, node.end!, `{ const __module = ${load}; ${assignments.join(' ')} }`);
  }

  /** Outer nodes must be wrapped before inner ones. */
  #wrap(start: number, end: number, before: string, after: string): void {
    this.#text.appendRight(start, before).prependLeft(end, after);
  }

  #replace(start: number, end: number, text: string): void {
    this.#text.update(start, end, text + this.#source.slice(start, end).replace(/[^\n]/g, ''));
  }

  #endWithoutSemicolon(node: t.Node): number {
    return node.end! - (this.#source[node.end! - 1] === ';' ? 1 : 0);
  }

  #place(node: t.Node): string {
    return `${JSON.stringify(this.#name)}, ${node.loc!.start.line}`;
  }
}

const isWorkletHelper = (node: t.FunctionDeclaration) => node.id?.name === WORKLET_HELPER;
const keyText = (key: t.Identifier | t.StringLiteral) => (key.type === 'Identifier' ? key.name : key.value);
const parenthesisedStart = (node: t.Node) => (node.extra?.parenStart as number | undefined) ?? node.start!;

function boundNames(pattern: t.Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap(boundNames);
    case 'ObjectProperty':
      return boundNames(pattern.value);
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    default:
      return [];
  }
}
