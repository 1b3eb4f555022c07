// TypeScript's language service over a notebook. Each cell that has run is a module, and imports the names that it
// does not declare from the latest cell that did.
import ts from 'typescript-6';

export interface Suggestion {
  text: string;
  /** JupyterLab picks an icon by it. */
  type: string;
}

interface Cell {
  file: string;
  /** The length of what precedes the user's text. */
  offset: number;
  declared: Set<string>;
}

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  lib: ['lib.esnext.d.ts', 'lib.webworker.d.ts'],
  allowImportingTsExtensions: true,
  allowJs: true,
  noEmit: true,
  strict: true,
};

const ICONS: Record<string, string | undefined> = {
  method: 'function',
  function: 'function',
  class: 'class',
  property: 'property',
  getter: 'property',
  keyword: 'keyword',
};

export class Language {
  readonly #folder: string;
  /** The module that each name comes from. */
  readonly #homes: Map<string, string>;
  readonly #files = new Map<string, { text: string; version: number }>();
  readonly #service: ts.LanguageService;
  #cellCount = 0;

  /** `scope` is the module whose exports, `names`, every cell sees. */
  constructor(folder: string, scope: string, names: string[]) {
    this.#folder = folder.replaceAll('\\', '/');
    this.#homes = new Map(names.map((name) => [name, scope]));
    const read = (file: string) => this.#files.get(file)?.text ?? ts.sys.readFile(file);
    this.#service = ts.createLanguageService({
      getCompilationSettings: () => ({ ...OPTIONS, paths: { isoflux: [scope] } }),
      getScriptFileNames: () => [this.#path('current')],
      getScriptVersion: (file) => String(this.#files.get(file)?.version ?? ts.sys.getModifiedTime?.(file)?.getTime()),
      getScriptSnapshot(file) {
        const text = read(file);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
      getCurrentDirectory: () => this.#folder,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      fileExists: (file) => this.#files.has(file) || ts.sys.fileExists(file),
      readFile: read,
      realpath: (file) => ts.sys.realpath?.(file) ?? file,
    });
  }

  /** Adds cells that have run, oldest first. */
  learn(cells: string[]): void {
    for (const code of cells) {
      const { file, declared } = this.#write(String(this.#cellCount++), code, (name) => code.includes(name));
      for (const name of declared) this.#homes.set(name, file);
    }
  }

  complete(code: string, cursor: number): Suggestion[] {
    const { file, offset } = this.#write('current', code);
    const entries = this.#service.getCompletionsAtPosition(file, offset + cursor, {})?.entries ?? [];
    // A value of unknown type gets every word of the file, as a warning.
    return entries
      .filter(({ kind }) => kind !== ts.ScriptElementKind.warning)
      .map(({ name, kind }) => ({ text: name, type: ICONS[kind] ?? 'instance' }));
  }

  /** The declaration and documentation of the name at the cursor, or else of the call around it. */
  help(code: string, cursor: number): string | undefined {
    const { file, offset } = this.#write('current', code);
    const text = ts.displayPartsToString;
    const describe = (declaration: string, { documentation, tags = [] }: Documented) =>
      [declaration, text(documentation), ...tags.map((tag) => `${tag.name}:\n${text(tag.text)}`)]
        .filter(Boolean)
        .join('\n\n');

    const name = this.#service.getQuickInfoAtPosition(file, offset + cursor, 2000);
    if (name?.displayParts?.length) return describe(text(name.displayParts), name);
    const calls = this.#service.getSignatureHelpItems(file, offset + cursor, undefined);
    const call = calls?.items[calls.selectedItemIndex];
    if (!call) return undefined;
    const parameters = call.parameters.map((parameter) => text(parameter.displayParts)).join(', ');
    return describe(text(call.prefixDisplayParts) + parameters + text(call.suffixDisplayParts), call);
  }

  #path(name: string): string {
    return `${this.#folder}/__cell-${name}.ts`;
  }

  #write(name: string, code: string, wanted: (name: string) => boolean = () => true): Cell {
    const file = this.#path(name);
    const declared = new Set(ts.createSourceFile(file, code, ts.ScriptTarget.ESNext).statements.flatMap(declaredNames));
    const imports = [...this.#homes]
      .filter(([variable]) => !declared.has(variable) && wanted(variable))
      .map(([variable, home]) => `import { ${variable} } from ${JSON.stringify(home)};`);
    const prelude = `${imports.join('')} export { ${[...declared].join()} };\n`;
    this.#files.set(file, { text: prelude + code, version: (this.#files.get(file)?.version ?? 0) + 1 });
    return { file, offset: prelude.length, declared };
  }
}

type Documented = Pick<ts.QuickInfo, 'documentation' | 'tags'>;

function declaredNames(node: ts.Node | undefined): string[] {
  if (!node) return [];
  if (ts.isIdentifier(node)) return node.text ? [node.text] : [];
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.flatMap(declaredNames);
  if (ts.isImportDeclaration(node)) {
    return [node.importClause?.name, node.importClause?.namedBindings].flatMap(declaredNames);
  }
  const inner = node as { name?: ts.Node; elements?: readonly ts.Node[] };
  return (inner.elements ?? [inner.name]).flatMap(declaredNames);
}
