import type { Remote } from 'comlink';
import { Dataset } from '../../filters/index.ts';
import type { CompleteReply } from '../api.ts';
import type { Variables } from '../evaluate/variables.ts';
import type { Language, Suggestion } from './language.ts';
import { NAME, namesFromValues } from './values.ts';

export interface AssistantHost {
  /** Without it, completion knows only the values that exist. */
  startLanguage?(names: string[]): Remote<Language>;
  /** The names in a folder, with `/` after those of folders. */
  list(folder: string): Promise<string[]>;
  inspect(value: unknown): string;
}

/** JupyterLab gives up on a completion after a second. */
const PATIENCE_MS = 800;
const WHOLE_NAME = new RegExp(`^(?!__)${NAME}$`, 'u');
const NAME_AT_END = new RegExp(`${NAME}$`, 'u');
const TOKENS = /\/\/.*|\/\*[^]*?\*\/|(['"`])((?:\\.|(?!\1).)*)(\1)?/g;

/** Completion and help, from types, from the values that exist, and from the file system. */
export class Assistant {
  readonly #host: AssistantHost;
  readonly #variables: Variables;
  readonly #builtIn: string[];
  readonly #unlearned: string[] = [];
  #language: Remote<Language> | undefined;

  constructor(host: AssistantHost, variables: Variables, builtIn: string[]) {
    this.#host = host;
    this.#variables = variables;
    this.#builtIn = builtIn;
  }

  remember(cell: string): void {
    this.#unlearned.push(cell);
  }

  async complete(code: string, cursor: number): Promise<CompleteReply> {
    const before = textBefore(code, cursor);
    const fromTypes = await Promise.race([
      this.#types?.complete(code, before.length).catch(() => []) ?? [],
      new Promise<Suggestion[]>((resolve) => setTimeout(resolve, PATIENCE_MS, [])),
    ]);

    const string = openString(before);
    const typed = string ?? NAME_AT_END.exec(before.slice(-200))?.[0] ?? '';
    let found = fromTypes;
    if (string === undefined) {
      // Where the types know of no global, only a property fits: an option's name, for example.
      const propertiesOnly = fromTypes.length > 0 && !/\.\s*$/.test(before.slice(0, before.length - typed.length));
      const fromValues = propertiesOnly && fromTypes.length < 100 ? [] : namesFromValues(before, this.#variables);
      found = [...fromValues.map(typedAs('instance')), ...fromTypes].filter(({ text }) => WHOLE_NAME.test(text));
    } else {
      const start = before.slice(0, before.length - string.length - 1);
      if (/\b(read|save|from|import)\s*\(?\s*$/.test(start) || string.includes('/')) found = await this.#paths(string);
      else if (found.length === 0) found = [...this.#fields(code), ...(string ? await this.#paths(string) : [])];
    }

    const types = new Map(found.filter(({ text }) => text.startsWith(typed)).map(({ text, type }) => [text, type]));
    const matches = [...types.keys()].sort();
    const start = cursor - Array.from(typed).length;
    const described = matches.map((text) => ({ text, type: types.get(text), start, end: cursor }));
    return { matches, cursor_start: start, cursor_end: cursor, metadata: { _jupyter_types_experimental: described } };
  }

  async help(code: string, cursor: number): Promise<string | undefined> {
    const before = textBefore(code, cursor);
    const fromTypes = await this.#types?.help(code, before.length);
    const name = NAME_AT_END.exec(before.slice(-200))?.[0];
    const value = name && !before.endsWith(`.${name}`) ? this.#variables.get(name) : undefined;
    const fromValue = value === undefined || typeof value === 'function' ? undefined : this.#host.inspect(value);
    return [fromTypes, fromValue].filter(Boolean).join('\n\n') || undefined;
  }

  get #types(): Remote<Language> | undefined {
    this.#language ??= this.#host.startLanguage?.(this.#builtIn);
    void this.#language?.learn(this.#unlearned.splice(0));
    return this.#language;
  }

  async #paths(typed: string): Promise<Suggestion[]> {
    const folder = typed.slice(0, typed.lastIndexOf('/') + 1);
    const names = await this.#host.list(folder || '.').catch(() => []);
    const visible = names.filter((name) => !name.startsWith('.') || typed[folder.length] === '.');
    return visible.map((name) => folder + name).map(typedAs('path'));
  }

  /** The fields of the datasets that the cell names, or failing that, of every dataset in a variable. */
  #fields(code: string): Suggestion[] {
    const datasets = (names: string[]) =>
      this.#variables.declared
        .filter((name) => names.includes(name))
        .map((name) => this.#variables.get(name))
        .filter((value) => value instanceof Dataset);
    const named = datasets(code.match(new RegExp(NAME, 'gu')) ?? []);
    return (named.length > 0 ? named : datasets(this.#variables.declared))
      .flatMap((dataset) => dataset.fields.map((field) => field.name))
      .map(typedAs('property'));
  }
}

const typedAs = (type: string) => (text: string) => ({ text, type });
const textBefore = (code: string, codePoints: number) => Array.from(code).slice(0, codePoints).join('');

/** What has been typed of a string that is still open at the end of `before`. */
function openString(before: string): string | undefined {
  const last = [...before.matchAll(TOKENS)].at(-1);
  const open = last?.[1] && !last[3] && last.index + last[0].length === before.length;
  return open && !last[2].includes('${') ? last[2] : undefined;
}
