// Parameters as people type them: on a command line, or into a box in ParaView.
import { runInThisContext } from 'node:vm';
import type { Parameter, Parameters } from '../../filters/graph/parameters.ts';
import { read } from '../../filters/index.ts';

export const kebabCase = (name: string): string => name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text;
  }
}

/** The first meaning of the text that the parameter takes. If it takes none, checking the result says why. */
export function valueOf(parameter: Parameter, text: string): unknown {
  if (parameter.kind === 'function') return runInThisContext(`(${text})`);
  const items = text.split(',').map((item) => item.trim());
  const [whole, list] = [fromJson(text), items.map(fromJson)];
  const meanings = /^(names|strings)$/.test(parameter.kind)
    ? [typeof whole === 'object' ? whole : items, text]
    : [whole, text, list, items];
  const found = meanings.find((meaning) => parameter.parse(meaning) !== undefined);
  return found ?? (parameter.kind.startsWith('dataset') ? read(text) : items.length > 1 ? list : whole);
}

interface Declared {
  readonly name: string;
  readonly parameters: Parameters;
  readonly positional?: readonly string[];
}

/** Takes one step's words from the front of `words`, up to the one that `startsNext` knows. */
export function takeParameters(
  { name: owner, parameters, positional = [] }: Declared,
  words: string[],
  startsNext: (word: string) => boolean = () => false,
): Record<string, unknown> {
  const given: Record<string, unknown> = {};
  const nameOf = (flag: string | undefined): string | undefined =>
    Object.keys(parameters).find((name) => name === flag || kebabCase(name) === flag);
  while (words.length > 0) {
    const waiting = positional.find((name) => !(name in given));
    const needed = waiting !== undefined && !parameters[waiting].optional && words[0] !== '-o';
    if (startsNext(words[0]) && !needed) break;
    const word = words.shift()!;
    const [, flag, inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const negated = flag?.startsWith('no-') ? nameOf(flag.slice(3)) : undefined;
    const name = flag ? (nameOf(flag) ?? negated) : waiting;
    if (!name) {
      const flags = Object.keys(parameters)
        .filter((other) => other !== 'path')
        .map((other) => `--${kebabCase(other)}`);
      throw new Error(
        `'${word}' is not a filter, or an option of ${owner}. It takes: ${flags.join(', ') || 'nothing'}.`,
      );
    }
    const isSwitch = flag && inline === undefined && (negated || parameters[name].kind === 'boolean');
    const text = isSwitch ? String(!negated) : flag ? (inline ?? words.shift()) : word;
    if (text === undefined) throw new Error(`${word} needs a value: ${parameters[name].expected}.`);
    given[name] = valueOf(parameters[name], text);
  }
  return given;
}
